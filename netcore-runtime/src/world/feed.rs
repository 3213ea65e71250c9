//! The change feed, for a renderer or an engine that mirrors the world.

use super::{DisconnectReason, EndPlay, Life, TravelError, World};
use crate::wire::NetId;

/// How many changes wait to be read before further ones are lost.
const MAX_CHANGES: usize = 1 << 20;

/// Something that happened in the world. See [`World::drain_changes`].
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

#[derive(Debug)]
pub(crate) struct Feed(Option<Vec<Change>>);

impl Feed {
    pub(crate) fn new(is_on: bool) -> Self {
        Self(is_on.then(Vec::new))
    }

    #[inline]
    pub(crate) fn is_on(&self) -> bool {
        self.0.is_some()
    }

    #[inline]
    pub(crate) fn push(&mut self, change: Change) {
        match &mut self.0 {
            Some(changes) if changes.len() < MAX_CHANGES => changes.push(change),
            Some(changes) if changes.len() == MAX_CHANGES => changes.push(Change::Overflowed),
            _ => {}
        }
    }
}

impl World {
    /// Turns the change feed on, and empties it.
    #[doc(hidden)]
    pub fn restart_feed(&mut self) {
        self.feed = Feed::new(true);
    }

    /// Takes what has happened since the last call, in order.
    ///
    /// # Panics
    /// If the game does not say `Game::change_feed`.
    #[track_caller]
    pub fn drain_changes(&mut self) -> Vec<Change> {
        let changes = self.feed.0.as_mut();
        std::mem::take(changes.expect("the change feed is off: add `.change_feed()` to the `Game`"))
    }

    /// The objects that this machine may have changed since its last send, in no order and some of
    /// them twice. That takes in what interpolation and prediction move, which the feed never
    /// reports, and a server's writes, which it reports only at their update rate.
    pub fn written_objects(&self) -> Vec<NetId> {
        let marked = self.marks.marked();
        let slots = marked.iter().chain(self.journal.touched());
        let living = slots.map(|&slot| &self.objects[slot]).filter(|it| it.life != Life::Dead);
        living.map(|object| object.id).collect()
    }
}
