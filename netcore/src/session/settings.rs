//! What a host decides about its session.

use std::collections::BTreeMap;
use std::fmt::Display;

use netcore_runtime::url::Url;

use super::text::clean_name;

/// What a host decides about its session. The rest of a [`Listing`](super::Listing) comes from the
/// running game.
///
/// ```
/// use netcore::session::SessionSettings;
///
/// let open = SessionSettings::new("Ann's game").public_slots(6).property("mode", "flags");
/// let closed = SessionSettings::new("Friends").private(4);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct SessionSettings {
    pub(super) name: String,
    pub(super) public_slots: Option<u32>,
    pub(super) private_slots: u32,
    pub(super) advertised: bool,
    pub(super) join_in_progress: bool,
    pub(super) invites: bool,
    pub(super) build_id: Option<String>,
    pub(super) url: Option<Url>,
    pub(super) properties: BTreeMap<String, String>,
}

impl SessionSettings {
    /// An advertised session that anyone may join at any time. The name can be any text: control
    /// characters are replaced, and it is cut at 64 bytes.
    pub fn new(name: &str) -> Self {
        Self {
            name: clean_name(name),
            public_slots: None,
            private_slots: 0,
            advertised: true,
            join_in_progress: true,
            invites: true,
            build_id: None,
            url: None,
            properties: BTreeMap::new(),
        }
    }

    /// Changes the name that searches show.
    pub fn name(mut self, name: &str) -> Self {
        self.name = clean_name(name);
        self
    }

    /// The slots that anyone may take. By default, what the private slots leave of the game's
    /// player limit, or of 16 if it has none.
    pub fn public_slots(mut self, slots: u32) -> Self {
        self.public_slots = Some(slots);
        self
    }

    /// The slots that only invited players and the host's own may take. None by default.
    pub fn private_slots(mut self, slots: u32) -> Self {
        self.private_slots = slots;
        self
    }

    /// Makes the session private: it has only these private slots, and is not advertised.
    pub fn private(self, slots: u32) -> Self {
        self.public_slots(0).private_slots(slots).advertised(false)
    }

    /// Whether searches show it. Hiding a session keeps nobody out who has the server's URL.
    pub fn advertised(mut self, on: bool) -> Self {
        self.advertised = on;
        self
    }

    /// Whether new players may join while the match is in progress.
    pub fn join_in_progress(mut self, on: bool) -> Self {
        self.join_in_progress = on;
        self
    }

    /// Whether invites can be made and used.
    pub fn invites(mut self, on: bool) -> Self {
        self.invites = on;
        self
    }

    /// Shows the session only to searches for this build, in place of the game's version.
    pub fn build_id(mut self, build_id: &str) -> Self {
        self.build_id = Some(clean_name(build_id));
        self
    }

    /// Advertises this host and port in place of the server's own: for a forwarded port, or a
    /// transport of your own. The server's key is added if it has none.
    pub fn url(mut self, url: Url) -> Self {
        self.url = Some(url);
        self
    }

    /// Sets a value that searches show and can filter by. A key is 1 to 32 ASCII letters, digits, `_`
    /// and `-`. A session has at most 16 properties, of 512 bytes together.
    pub fn property(mut self, key: &str, value: impl Display) -> Self {
        self.properties.insert(key.to_owned(), value.to_string());
        self
    }
}
