//! Levels that come and go, on the server and for single clients.

use super::{LevelOutline, ServerReplicator};
use crate::replication::server::peer::Peer;
use crate::wire::Slot;
use crate::world::{LevelIndex, World};

/// What has happened to one level in this map.
#[derive(Default)]
pub(super) struct LevelHistory {
    /// The placed actors of its present load that are gone.
    pub(super) gone: Vec<Slot>,
    /// The ids of its first load, once that has ended. A replay's map has those.
    pub(super) first_load: Option<LevelOutline>,
}

impl ServerReplicator {
    /// Notes that a client has built a level.
    pub(crate) fn load_level(&mut self, peer: &mut Peer, level: LevelIndex) {
        if !self.interest.has_level(peer.observer.connection, level) {
            self.interest.set_level(peer.observer.connection, level, true);
            peer.gone_before.extend(&self.levels[level.index()].gone);
        }
    }

    /// Stops sending a level to a client, if that has it. The client is to keep the level for as long
    /// as [`Peer::is_leaving`] says.
    pub(crate) fn unload_level(&mut self, world: &World, peer: &mut Peer, level: LevelIndex) {
        if self.interest.has_level(peer.observer.connection, level) {
            self.interest.set_level(peer.observer.connection, level, false);
            let placed = world.store().slots_of_level(level).collect();
            peer.start_leaving(level, placed, self.interest.in_level(level), &self.shadows);
        }
    }

    /// Lets go of the shadows of a level that the server has unloaded. No late joiner needs them now.
    pub(super) fn release_level(&mut self, world: &World, level: LevelIndex) {
        let first_load = self.outline_level(world, level);
        self.levels[level.index()] =
            LevelHistory { gone: Vec::new(), first_load: Some(first_load) };
        for slot in world.store().slots_of_level(level) {
            if self.shadows.get(slot).is_some_and(|shadow| shadow.placed) {
                self.shadows.unpin(slot);
            }
        }
    }
}
