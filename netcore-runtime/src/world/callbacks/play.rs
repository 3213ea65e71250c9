//! The callbacks at the start and the end of an object's life, and at a change of its owner.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::wire::{NetId, Slot};
use crate::world::World;
use crate::world::instance::Change;
use crate::world::store::Life;
use crate::world::types::{EndPlay, Event};

/// How often actors that were spawned by an `end_play` are ended in their turn.
const END_ROUNDS: usize = 16;

impl World {
    /// Begins play for an object and those below it that have not, those first.
    pub(crate) fn begin(&mut self, slot: Slot) -> NetId {
        let id = self.store[slot].id;
        if self.store.details(slot).parts.is_empty() {
            self.begin_alone(slot);
            return id;
        }
        let mut subtree = self.store.subtree_ids(slot);
        subtree.rotate_left(1);
        for member in subtree {
            if let Some(slot) = self.store.find(member) {
                self.begin_alone(slot);
            }
        }
        id
    }

    fn begin_alone(&mut self, slot: Slot) {
        if self.store.start_playing(slot) {
            tracing::trace!(object = %self.store.label(slot), "begins play");
            self.instance.report(Change::Spawned(self.store[slot].id));
            self.fire(slot, Event::BeginPlay);
        }
    }

    /// Ends play for an object and those below it, none of which is busy.
    pub(super) fn end(&mut self, slot: Slot, reason: EndPlay) {
        if self.store[slot].life == Life::Ending {
            return;
        }
        tracing::trace!(object = %self.store.label(slot), ?reason, "ends play");
        for member in self.store.start_ending(slot) {
            self.fire(member, Event::EndPlay(reason));
            self.instance.report(Change::Removed(self.store[member].id, reason));
        }
        let id = self.store[slot].id;
        if !self.is_server() {
            for member in self.store.subtree(slot).collect::<SmallVec<[Slot; 4]>>() {
                self.forget_predicted_id(member);
            }
        }
        if reason == EndPlay::Unloaded {
            self.store.note_unloaded(slot);
        }
        for orphan in self.store.remove(slot) {
            self.announce_owner(orphan, Some(id));
        }
    }

    /// Ends play for every actor that `is_ending` picks.
    pub(crate) fn end_all(&mut self, reason: EndPlay, is_ending: impl Fn(&World, Slot) -> bool) {
        let actors = self.store.living_actors().filter(|&slot| is_ending(self, slot));
        for id in actors.map(|slot| self.store[slot].id).collect::<Vec<_>>() {
            if let Some(slot) = self.store.find(id) {
                self.end_when_free(slot, reason);
            }
        }
    }

    /// Ends every actor but the `kept`.
    pub(crate) fn end_all_but(&mut self, kept: &FxHashSet<NetId>, reason: EndPlay) {
        let is_ending = |world: &World, actor: Slot| !kept.contains(&world.store[actor].id);
        for _ in 0..END_ROUNDS {
            if !self.store.living_actors().any(|actor| is_ending(self, actor)) {
                break;
            }
            // Controllers go last, so that the others still know whose they are.
            self.end_all(reason, |world, actor| {
                is_ending(world, actor) && !world.store.details(actor).is_player
            });
            self.end_all(reason, is_ending);
        }
        self.players.remove_destroyed(&self.store);
    }

    pub(in crate::world) fn announce_owner(&mut self, actor: NetId, old: Option<NetId>) {
        let slot = self.store.find(actor);
        if let Some(slot) = slot.filter(|&slot| self.store[slot].life == Life::Playing) {
            self.fire(slot, Event::OwnerChanged(old));
            self.announce_controller(actor);
        }
    }

    /// Runs `unpossessed` and `possessed` by turns, as either may change the controller again.
    pub(crate) fn announce_controller(&mut self, pawn: NetId) {
        while let Some(slot) = self.store.find(pawn)
            && self.store[slot].life == Life::Playing
            && let Some(event) = self.store.take_possession_event(slot)
        {
            self.fire(slot, event);
        }
    }
}
