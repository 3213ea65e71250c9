//! Empties a world between maps, apart from the actors that are carried over.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{ALL_MARKS, Catalog, EndPlay, Origin, Recipients, Touch, World, level};
use crate::wire::{NetId, Slot};

/// How often actors that were spawned by an `end_play` are ended in their turn.
const END_ROUNDS: usize = 16;

impl World {
    /// Those of `listed` that can be carried, and the players' controllers.
    pub(crate) fn carriable(&self, listed: Vec<NetId>) -> FxHashSet<NetId> {
        let actors = listed.into_iter().filter_map(|id| self.objects.find(self.actor_of(id)?));
        let can_go = |&actor: &Slot| {
            let is_placed = self.objects.details(actor).origin == Origin::Placed;
            if is_placed {
                self.warn_misuse(
                    "carry",
                    actor,
                    "a level's actor ends with its map; carry a spawned one",
                );
            }
            !is_placed
        };
        let listed = actors.filter(can_go).map(|actor| self.objects[actor].id);
        listed.chain(self.viewers().map(|player| player.controller)).collect()
    }

    /// Ends every actor but the `kept`.
    pub(crate) fn end_all_but(&mut self, kept: &FxHashSet<NetId>, reason: EndPlay) {
        let is_ending = |world: &World, actor: Slot| !kept.contains(&world.objects[actor].id);
        for _ in 0..END_ROUNDS {
            if !self.objects.living_actors().any(|actor| is_ending(self, actor)) {
                break;
            }
            // Controllers go last, so that the others still know whose they are.
            self.end_all(reason, |world, actor| {
                is_ending(world, actor) && !world.objects.details(actor).is_player
            });
            self.end_all(reason, is_ending);
        }
        self.players.list.retain(|player| self.objects.find(player.controller).is_some());
    }

    /// Drops what the map that has ended leaves behind: its resources, and its calls.
    pub(crate) fn forget_map(&mut self) {
        self.resources.end_map();
        self.warn_of_calls_behind_travel();
        self.outbox.get_mut().clear();
    }

    /// Takes on the levels of another map, of which none is built.
    pub(crate) fn change_catalog(&mut self, catalog: Arc<Catalog>) {
        self.levels = level::Levels::new(catalog.levels.len());
        self.catalog = catalog;
        for actor in self.objects.living_actors().collect::<Vec<_>>() {
            self.objects.details_mut(actor).level = None;
        }
    }

    /// On a server that is about to replicate afresh: forgets the dead, and makes the living look
    /// as if they had just been spawned.
    pub(crate) fn restart_replication(&mut self) {
        let mut touched = Vec::new();
        self.drain_touches(&mut touched);
        // No client is left to tell, but the order stands.
        for (actor, _) in touched.into_iter().filter(|(_, touch)| touch.has(Touch::TORN_OFF)) {
            self.objects.details_mut(actor).torn_off = true;
        }
        for slot in std::mem::take(&mut self.journal.dead) {
            self.free_dead(slot);
        }
        self.objects.make_room_for_levels();
        self.marks = Default::default();
        for slot in self.objects.living().collect::<Vec<_>>() {
            self.marks.cover(slot);
            self.marks.add(slot, ALL_MARKS);
            if self.objects[slot].actor == slot {
                self.touch(slot, Touch::SPAWNED);
            }
        }
        let mut outbox = self.outbox.borrow_mut();
        for call in outbox.calls.extract_if(.., |call| !self.contains(call.target)) {
            if call.reliable && matches!(call.recipients, Recipients::Client(_)) {
                self.warn_of_call_held_in_vain(&call);
            }
        }
    }
}
