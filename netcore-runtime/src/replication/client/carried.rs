//! Copies that a client keeps through seamless travel. The new map's spawn of such an actor takes
//! over the copy, in place of making one.

use super::ClientReplicator;
use super::holdings::Holdings;
use super::replica::Replica;
use crate::limits::Limits;
use crate::wire::NetId;
use crate::world::{EndPlay, World};

impl ClientReplicator {
    /// Starts a map in which every copy that `world` has is left from the last.
    pub(crate) fn carrying(world: &World) -> Self {
        let mut replicator = Self::default();
        for slot in world.store().living().filter(|&slot| !world.store().is_original(slot)) {
            replicator.replicas.set(slot, Replica::new(world.store().type_at(slot)));
            replicator.held.add(world.store().place(slot), world.store().type_at(slot));
            // A target may come before the new map's first word of this copy.
            for (index, field) in world.store().type_at(slot).fields.iter().enumerate() {
                if field.is_watched {
                    let scratch = &mut replicator.encoders[0];
                    replicator.watches.update(world, slot, index, Vec::new(), scratch);
                }
            }
            if world.store()[slot].actor == slot {
                replicator.carried.insert(world.store()[slot].id);
            }
        }
        replicator
    }

    /// As [`ClientReplicator::carrying`], after `self`. What the copies hold goes on counting.
    pub(crate) fn carry_over(&mut self, world: &World, limits: &Limits) {
        let mut next = Self { holdings: Holdings::new(limits), ..Self::carrying(world) };
        for slot in world.store().living().filter(|&slot| !world.store().is_original(slot)) {
            next.replicas[slot].weight = std::mem::take(&mut self.replicas[slot].weight);
            next.holdings.add(&next.replicas[slot].weight);
        }
        *self = next;
    }

    /// Whether any carried copy has yet to be heard of in this map.
    pub(crate) fn awaits_carried(&self) -> bool {
        !self.carried.is_empty()
    }

    /// Ends a carried copy that the server will not send.
    pub(crate) fn disown(&mut self, world: &mut World, id: NetId) {
        if let Some(copy) = self.carried.take(&id).and_then(|id| world.store().find(id)) {
            self.forget_family(world, copy);
            world.end_when_free(copy, EndPlay::Travel);
        }
    }
}
