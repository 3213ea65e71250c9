//! The moments in an object's life at which game code runs.

use std::time::Duration;

use crate::wire::NetId;
use crate::world::store::NetRole;

/// Why an object is leaving this machine's world.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EndPlay {
    /// It was destroyed.
    Destroyed,
    /// It goes on at the server, but this client may no longer see it.
    NoLongerRelevant,
    /// The world is moving to another map.
    Travel,
    /// The client lost its server, or the server shut down.
    Disconnected,
    /// This client spawned it in a predicted tick, and the server did not.
    Refused,
    /// Its level was unloaded.
    Unloaded,
    /// A snapshot is restored in which it does not exist. Clients are told `Destroyed`.
    Reverted,
}

/// A callback to run.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Event {
    BeginPlay,
    Tick(Duration),
    EndPlay(EndPlay),
    PreReplication,
    OwnerChanged(Option<NetId>),
    RoleChanged(NetRole),
    Possessed(NetId),
    Unpossessed(NetId),
    ParentChanged(NetId),
}

/// A callback that would cost time every frame, were its default not noticed and skipped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::world) enum Hook {
    Tick,
    PreReplication,
}
