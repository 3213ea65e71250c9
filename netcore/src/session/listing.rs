//! A session as others see it.
//!
//! Every `Listing` has passed `Listing::try_from`, whether it was made here or read from the network.
//! So its text is safe to show, and it fits in one datagram.

use std::collections::BTreeMap;
use std::fmt;
use std::net::{IpAddr, SocketAddr};

use netcore_runtime::url::{Url, WEBSOCKET};
use serde::{Deserialize, Serialize};

use super::SessionError;
use super::text::{clean, clean_name, is_word};

const MAX_PROPERTIES: usize = 16;
const MAX_KEY_BYTES: usize = 32;
/// Of all keys and values together.
const MAX_PROPERTY_BYTES: usize = 512;
const MAX_HOST_BYTES: usize = 128;
/// What the longest host takes with a port and a whole public key.
const MAX_URL_BYTES: usize = MAX_HOST_BYTES + ":65535?key=".len() + 128;
/// The property that lists the earlier builds which a server accepts. As a property it reaches
/// players through every backend.
const ACCEPTS_KEY: &str = "netcore-accepts";

/// How far a session's match has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SessionState {
    /// The match has not started.
    #[default]
    Waiting,
    /// The match is being played.
    InProgress,
    /// The match is over. Another may follow.
    Ended,
}

impl fmt::Display for SessionState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Waiting => "waiting",
            Self::InProgress => "in progress",
            Self::Ended => "ended",
        })
    }
}

/// A session as others see it. Its text is bounded, and has no control characters.
///
/// A backend carries it with `serde`, in any format. Reading one checks it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "ListingFields", into = "ListingFields")]
pub struct Listing(Box<ListingFields>);

/// The order of these is part of the LAN format, and their names of the directory's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct ListingFields {
    pub(super) game: String,
    pub(super) build_id: String,
    pub(super) name: String,
    pub(super) map: String,
    // Without this, serde would take a missing field for `None`.
    #[serde(deserialize_with = "Option::deserialize")]
    pub(super) url: Option<Url>,
    pub(super) state: SessionState,
    pub(super) advertised: bool,
    pub(super) dedicated: bool,
    pub(super) join_in_progress: bool,
    pub(super) invites: bool,
    pub(super) players: u32,
    pub(super) public_slots: u32,
    pub(super) private_slots: u32,
    pub(super) free_public_slots: u32,
    pub(super) free_private_slots: u32,
    pub(super) properties: BTreeMap<String, String>,
}

impl Listing {
    /// The name of the [`Game`](crate::Game).
    pub fn game(&self) -> &str {
        &self.0.game
    }

    /// The game's version, unless the settings give another id.
    pub fn build_id(&self) -> &str {
        &self.0.build_id
    }

    /// Whether players of a build can join: it is the session's own, or one that its game accepts.
    pub fn accepts(&self, build_id: &str) -> bool {
        let mut accepted = self.property(ACCEPTS_KEY).into_iter().flat_map(|list| list.split(' '));
        build_id == self.build_id() || accepted.any(|id| id == without_spaces(build_id))
    }

    /// The name that its host gave it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The server's map. Empty for a game without maps.
    pub fn map(&self) -> &str {
        &self.0.map
    }

    /// The server's host, port and key. `None` on a transport that has no URLs. Until a backend has
    /// replaced it, the host of a server that listens on every address is `0.0.0.0` or `::`.
    pub fn url(&self) -> Option<&Url> {
        self.0.url.as_ref()
    }

    /// How far the match has come.
    pub fn state(&self) -> SessionState {
        self.0.state
    }

    /// Whether searches show it.
    pub fn is_advertised(&self) -> bool {
        self.0.advertised
    }

    /// Whether the server has no player of its own.
    pub fn is_dedicated(&self) -> bool {
        self.0.dedicated
    }

    /// Whether it has no public slots, so that every player needs an invite.
    pub fn is_private(&self) -> bool {
        self.0.public_slots == 0
    }

    /// Whether new players may join while the match is in progress.
    pub fn allows_join_in_progress(&self) -> bool {
        self.0.join_in_progress
    }

    /// Whether invites can be made and used.
    pub fn allows_invites(&self) -> bool {
        self.0.invites
    }

    /// The players who hold slots. Spectators hold none.
    pub fn players(&self) -> u32 {
        self.0.players
    }

    /// All of its slots, public and private.
    pub fn slots(&self) -> u32 {
        self.0.public_slots.saturating_add(self.0.private_slots)
    }

    /// The slots that anyone may take.
    pub fn public_slots(&self) -> u32 {
        self.0.public_slots
    }

    /// The slots that are kept for invited players.
    pub fn private_slots(&self) -> u32 {
        self.0.private_slots
    }

    /// How many more players could join without an invite.
    pub fn free_slots(&self) -> u32 {
        self.0.free_public_slots
    }

    /// How many more than that could join with one.
    pub fn free_private_slots(&self) -> u32 {
        self.0.free_private_slots
    }

    /// The value of one of its properties.
    pub fn property(&self, key: &str) -> Option<&str> {
        self.0.properties.get(key).map(String::as_str)
    }

    /// Each property's key and value, in the order of the keys.
    pub fn properties(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.properties.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// For a backend: the same listing, with `ip` as the host of its URL. On a network of the
    /// game's own, a host that is no IP address stays.
    #[must_use]
    pub fn at(mut self, ip: IpAddr) -> Self {
        self.0.url = self.0.url.and_then(|url| with_host(&url, ip.to_canonical()));
        self
    }

    /// The host of its URL, unless that is a name.
    pub fn ip(&self) -> Option<IpAddr> {
        self.url()?.host().parse().ok()
    }

    /// Whether the match's state and the kinds of slots let a newcomer in.
    pub(super) fn check_entry(&self, has_invite: bool) -> Result<(), SessionError> {
        match (self.is_private(), has_invite, self.0.invites) {
            (true, false, _) => Err(SessionError::InviteRequired),
            (true, true, false) => Err(SessionError::InvitesOff),
            _ if self.0.state == SessionState::InProgress && !self.0.join_in_progress => {
                Err(SessionError::InProgress)
            }
            _ => Ok(()),
        }
    }

    /// Whether a slot is free for a player.
    pub(super) fn check_room(&self, has_invite: bool) -> Result<(), SessionError> {
        match (self.0.free_public_slots, self.0.free_private_slots) {
            (1.., _) => Ok(()),
            (0, 1..) if self.0.invites => {
                has_invite.then_some(()).ok_or(SessionError::InviteRequired)
            }
            (0, _) => Err(SessionError::Full),
        }
    }
}

impl TryFrom<ListingFields> for Listing {
    type Error = SessionError;

    fn try_from(mut fields: ListingFields) -> Result<Self, SessionError> {
        for name in [&mut fields.game, &mut fields.build_id, &mut fields.name, &mut fields.map] {
            *name = clean_name(name);
        }
        check_properties(&mut fields.properties).map_err(SessionError::Invalid)?;
        if let Some(url) = &fields.url {
            // Any other option would be the host's word in the mouth of a joining player.
            let fits = |url: &Url| {
                url.host().len() <= MAX_HOST_BYTES && url.to_string().len() <= MAX_URL_BYTES
            };
            let bare = Some(url.bare()).filter(fits);
            fields.url = Some(bare.ok_or_else(|| {
                SessionError::Invalid(format!(
                    "a session's URL needs a host of at most {MAX_HOST_BYTES} bytes, and at most \
                     {MAX_URL_BYTES} in all"
                ))
            })?);
        }
        Ok(Self(Box::new(fields)))
    }
}

impl From<Listing> for ListingFields {
    fn from(listing: Listing) -> Self {
        *listing.0
    }
}

/// The property that says which earlier builds are accepted, if any is.
pub(super) fn accepts_property(build_ids: &[String]) -> Option<(String, String)> {
    let list: Vec<String> = build_ids.iter().map(|id| without_spaces(id)).collect();
    (!list.is_empty()).then(|| (ACCEPTS_KEY.into(), list.join(" ")))
}

fn without_spaces(build_id: &str) -> String {
    build_id.replace(' ', "_")
}

fn check_properties(properties: &mut BTreeMap<String, String>) -> Result<(), String> {
    let mut bytes = 0;
    for (key, value) in &mut *properties {
        if !is_word(key, MAX_KEY_BYTES) {
            return Err(format!(
                "{:?} is no property key; use 1 to {MAX_KEY_BYTES} ASCII letters, digits, '_' and '-'",
                clean_name(key)
            ));
        }
        *value = clean(value, usize::MAX);
        bytes += key.len() + value.len();
    }
    if properties.len() > MAX_PROPERTIES || bytes > MAX_PROPERTY_BYTES {
        return Err(format!(
            "the session has {} properties of {bytes} bytes; keep to {MAX_PROPERTIES} properties \
             and {MAX_PROPERTY_BYTES} bytes",
            properties.len()
        ));
    }
    Ok(())
}

/// Whether the URL's host is a name or an address on the internet, and not an id of a network's own.
pub(super) fn has_internet_host(url: &Url) -> bool {
    url.network().is_none_or(|network| network == WEBSOCKET) || url.host().parse::<IpAddr>().is_ok()
}

/// Whether a key in one URL would mean the same in the other.
pub(super) fn can_share_key(a: &Url, b: &Url) -> bool {
    has_internet_host(a) == has_internet_host(b)
}

/// `url`, with the key of `keyed` if that has one.
pub(super) fn with_key_of(keyed: &Url, url: &Url) -> Option<Url> {
    match keyed.option("key") {
        Some(key) => url.bare().with_option("key", key).ok(),
        None => Some(url.bare()),
    }
}

pub(super) fn with_host(url: &Url, ip: IpAddr) -> Option<Url> {
    if !has_internet_host(url) {
        return Some(url.bare());
    }
    let scheme = url.network().map(|name| format!("netcore+{name}://")).unwrap_or_default();
    let address = SocketAddr::new(ip, url.port());
    format!("{scheme}{address}{}", url.bare().options()).parse().ok()
}
