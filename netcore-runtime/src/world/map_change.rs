//! What a change of map does to a world, apart from ending its actors.

use rustc_hash::FxHashSet;

use crate::wire::{NetId, Slot};
use crate::world::World;
use crate::world::calls::{CallError, Recipients};
use crate::world::store::Origin;

impl World {
    /// Those of `listed` that can be carried, and the players' controllers.
    pub(crate) fn carriable(&self, listed: Vec<NetId>) -> FxHashSet<NetId> {
        let actors = listed.into_iter().filter_map(|id| self.store.find_actor(id));
        let can_go = |&actor: &Slot| {
            let is_placed = self.store.details(actor).origin == Origin::Placed;
            if is_placed {
                self.store.warn_misuse(
                    "carry",
                    actor,
                    "a level's actor ends with its map; carry a spawned one",
                );
            }
            !is_placed
        };
        let listed = actors.filter(can_go).map(|actor| self.store[actor].id);
        listed.chain(self.players.present(&self.store).map(|player| player.controller)).collect()
    }

    /// Drops what the map that has ended leaves behind: its resources, and its calls.
    pub(crate) fn forget_map(&mut self) {
        self.fail_requests(CallError::MapEnded);
        self.instance.resources_mut().end_map();
        self.warn_of_calls_behind_travel();
        for call in &self.outbox().calls {
            self.fail_request(call, CallError::MapEnded);
        }
        self.outbox.get_mut().clear();
    }

    /// On a server that is about to replicate a new map: makes the living objects look as if they
    /// had just been spawned, and drops the calls on the others.
    pub(crate) fn restart_replication(&mut self) {
        self.store.restart_replication();
        let mut outbox = self.outbox.borrow_mut();
        for call in outbox.calls.extract_if(.., |call| !self.contains(call.target)) {
            if call.reliable && matches!(call.recipients, Recipients::Client(_)) {
                self.warn_of_call_held_in_vain(&call);
            }
        }
    }
}
