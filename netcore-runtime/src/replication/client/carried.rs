//! Copies that a client keeps through seamless travel. The new map's spawn of such an actor takes
//! over the copy, in place of making one.

use super::ClientReplicator;
use super::state::MemoryAccount;
use crate::limits::Limits;
use crate::wire::NetId;
use crate::world::{EndPlay, World};

impl ClientReplicator {
    /// Starts a map in which every copy that `world` has is left from the last.
    pub(crate) fn carrying(world: &World) -> Self {
        let mut replicator = Self::default();
        for slot in world.store().living().filter(|&slot| !world.store().is_original(slot)) {
            replicator.init_replica(world, slot);
            replicator.watch_references(world, slot);
            if world.store()[slot].actor == slot {
                replicator.carried.insert(world.store()[slot].id);
            }
        }
        replicator
    }

    /// As [`ClientReplicator::carrying`], after `self`. What the copies hold goes on counting.
    pub(crate) fn carry_over(&mut self, world: &World, limits: &Limits) {
        let mut next = Self { memory: MemoryAccount::new(limits), ..Self::carrying(world) };
        for slot in world.store().living().filter(|&slot| !world.store().is_original(slot)) {
            next.replicas[slot].memory_use = std::mem::take(&mut self.replicas[slot].memory_use);
            next.memory.add(&next.replicas[slot].memory_use);
        }
        *self = next;
    }

    /// Whether any carried copy has yet to be heard of in this map.
    pub(crate) fn awaits_carried(&self) -> bool {
        !self.carried.is_empty()
    }

    /// Ends a carried copy that the server will not send.
    pub(crate) fn disown(&mut self, world: &mut World, id: NetId) {
        // This client may have predicted its destruction.
        world.store_mut().begin_server_events();
        if let Some(copy) = self.carried.take(&id).and_then(|id| world.store().find(id)) {
            self.forget_subtree(world, copy);
            world.end_when_free(copy, EndPlay::Travel);
        }
        world.store_mut().end_server_events();
    }
}
