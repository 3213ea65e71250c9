//! The change feed, for a renderer or an engine that mirrors the world.

use super::Instance;
use super::travel::TravelError;
use crate::wire::NetId;
use crate::world::players::DisconnectReason;
use crate::world::types::EndPlay;

/// How many changes wait to be read before further ones are lost.
const MAX_CHANGES: usize = 1 << 20;

/// Something that happened in the world. See [`World::drain_changes`](crate::world::World::drain_changes).
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// An actor or subobject began play.
    Spawned(NetId),
    /// A replicated field, the owner or the role of an object changed. A server reports it when it
    /// sends the change. An object that does not replicate is reported whenever it was written to.
    Changed(NetId),
    /// An object ended play.
    Removed(NetId, EndPlay),
    /// A player joined, and this is their controller. A client learns only of its own.
    Joined(NetId),
    /// On a server, the player with this controller left.
    Left(NetId, DisconnectReason),
    /// This client lost its server, other than by travel.
    Disconnected(DisconnectReason),
    /// This map of the game's has been built, and its `on_start` is about to run.
    MapStarted(String),
    /// A travel failed, or a split-screen player was refused.
    TravelFailed(TravelError),
    /// Over a million changes went unread, and later ones were lost. Read the whole world again.
    Overflowed,
}

/// The unread changes. `None` while the feed is off.
#[derive(Debug)]
pub(super) struct Feed(Option<Vec<Change>>);

impl Feed {
    pub(super) fn new(is_on: bool) -> Self {
        Self(is_on.then(Vec::new))
    }
}

impl Instance {
    #[inline]
    pub(crate) fn has_feed(&self) -> bool {
        self.feed.0.is_some()
    }

    /// Adds to the feed, if it is on.
    #[inline]
    pub(crate) fn report(&mut self, change: Change) {
        match &mut self.feed.0 {
            Some(changes) if changes.len() < MAX_CHANGES => changes.push(change),
            Some(changes) if changes.len() == MAX_CHANGES => changes.push(Change::Overflowed),
            _ => {}
        }
    }

    pub(in crate::world) fn restart_feed(&mut self) {
        self.feed = Feed::new(true);
    }

    #[track_caller]
    pub(in crate::world) fn drain_changes(&mut self) -> Vec<Change> {
        let changes = self.feed.0.as_mut();
        std::mem::take(changes.expect("the change feed is off: add `.change_feed()` to the `Game`"))
    }
}
