//! The stages of a login at both ends, and every change between them.
//!
//! The messages that cause the changes are listed in `control.rs`. The tables
//! stand in words in `docs/internals/state-machines.md`. A connection can end in any stage.

use crate::replication::Peer;

/// How far a client has got, as its server sees it.
#[expect(clippy::large_enum_variant, reason = "a box would be another cache miss in each pass")]
pub(crate) enum ServerStage {
    /// It has yet to send `Hello`.
    Greeting,
    /// Its schema differs, and it has been asked for it. The connection ends when that comes.
    Comparing,
    /// Its schema is right, and it has yet to say who it is.
    Greeted,
    /// It waits for the server to have a map, or for the verdict on its first player's login.
    Waiting,
    /// It has been welcomed, and loads the map.
    Loading,
    /// It has a controller, and is replicated to.
    Playing(Peer),
}

/// What moves a [`ServerStage`] on.
#[expect(clippy::large_enum_variant, reason = "an event is never stored")]
pub(crate) enum ServerEvent {
    SchemaMatched,
    SchemaDiffered,
    /// The client has sent its options and its token.
    Applied,
    /// The server has a map, and `pre_login` has agreed.
    Welcomed,
    /// The client has loaded the map, and its player is logged in.
    Admitted(Peer),
    /// The server has left the map, and keeps the connection.
    MapLeft,
}

impl ServerStage {
    /// The caller has checked the stage, as a message that comes out of turn ends the connection.
    pub(crate) fn advance(&mut self, event: ServerEvent) {
        let next = match (&*self, event) {
            (Self::Greeting, ServerEvent::SchemaMatched) => Self::Greeted,
            (Self::Greeting, ServerEvent::SchemaDiffered) => Self::Comparing,
            (Self::Greeted, ServerEvent::Applied) => Self::Waiting,
            (Self::Waiting, ServerEvent::Welcomed) => Self::Loading,
            (Self::Loading, ServerEvent::Admitted(peer)) => Self::Playing(peer),
            (Self::Loading | Self::Playing(_), ServerEvent::MapLeft) => Self::Waiting,
            _ => {
                debug_assert!(false, "no such transition from {}", self.name());
                return;
            }
        };
        tracing::trace!(from = %self.name(), to = %next.name(), "login stage changes");
        *self = next;
    }

    fn name(&self) -> &'static str {
        match self {
            Self::Greeting => "Greeting",
            Self::Comparing => "Comparing",
            Self::Greeted => "Greeted",
            Self::Waiting => "Waiting",
            Self::Loading => "Loading",
            Self::Playing(_) => "Playing",
        }
    }
}

/// How far a client has got, as it sees it itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ClientStage {
    /// It has yet to send `Hello`.
    New,
    /// It waits for `Welcome`.
    Waiting,
    /// It loads the map that `Welcome` named.
    Loading,
    /// It applies updates, and sends calls.
    Playing,
    /// The server has left the map, and has yet to say which actors are carried.
    BetweenMaps,
}

/// What moves a [`ClientStage`] on.
#[derive(Debug, Clone, Copy)]
pub(crate) enum ClientEvent {
    HelloSent,
    Welcomed,
    MapLoaded,
    /// A packet of a later epoch has come.
    EpochChanged,
    /// The server has named the next map, and the actors that are carried there.
    NextMapNamed,
}

impl ClientStage {
    /// The caller has checked the stage, as a message that comes out of turn ends the connection.
    pub(crate) fn advance(&mut self, event: ClientEvent) {
        let next = match (*self, event) {
            (Self::New, ClientEvent::HelloSent) => Self::Waiting,
            (Self::Waiting, ClientEvent::Welcomed) => Self::Loading,
            (Self::Loading, ClientEvent::MapLoaded) => Self::Playing,
            (_, ClientEvent::EpochChanged) => Self::BetweenMaps,
            (Self::BetweenMaps, ClientEvent::NextMapNamed) => Self::Waiting,
            _ => {
                debug_assert!(false, "no transition from {self:?} on {event:?}");
                return;
            }
        };
        tracing::trace!(from = ?self, to = ?next, "login stage changes");
        *self = next;
    }
}
