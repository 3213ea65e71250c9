//! What a session needs to know of the instance that holds it.

use std::collections::BTreeMap;
use std::sync::Arc;

use netcore_runtime::url::Url;

use super::invite::Code;
use super::{SessionPlayer, SessionState};

/// Where an instance is in the network.
#[derive(Clone, Default, PartialEq)]
pub(super) enum InstanceStatus {
    /// No instance has these sessions.
    #[default]
    Detached,
    Offline,
    Serving(ServerStatus),
    /// A client, from its first attempt to connect until it gives up. The server is `host:port`,
    /// where the transport has such a thing.
    Client {
        server: Option<String>,
    },
}

impl InstanceStatus {
    /// Whether waiting would change nothing about a `create`.
    pub(super) fn is_final_for_create(&self) -> bool {
        matches!(self, Self::Serving(_) | Self::Detached)
    }
}

/// A server's side of a listing.
#[derive(Clone, PartialEq)]
pub(super) struct ServerStatus {
    /// With the address that the socket is bound to, even a wildcard.
    pub(super) url: Option<Url>,
    pub(super) is_dedicated: bool,
    pub(super) map: String,
    /// `None` while there is no match to follow.
    pub(super) state: Option<SessionState>,
    pub(super) player_limit: Option<u32>,
    pub(super) players: Arc<SlotHolders>,
    /// For players who have left. Each takes a slot.
    pub(super) held_places: usize,
}

/// The players who hold slots, each with the invite that it showed.
pub(super) type SlotHolders = BTreeMap<SessionPlayer, Option<SlotClaim>>;

/// A player's claim to a private slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SlotClaim {
    AtTheHost,
    Invite(Code),
}

/// Someone who asks to log in, or a spectator who asks to play.
pub(super) struct SlotRequest {
    pub(super) shown: Option<SlotClaim>,
    /// It has been in this game, and proves that with its token.
    pub(super) is_returning: bool,
    /// Not so a spectator, nor a player who has one: on an older connection, or before a hard travel.
    pub(super) needs_slot: bool,
}
