//! How objects are added to the store and removed from it.
//!
//! An object's [`Life`] only moves forward: `Arriving`, `Playing`, `Ending`, `Dead`. It may skip
//! `Playing`, and a client's copy may be `Unshown` before it all, or `Withheld`
//! for a while in place of `Playing`. The callbacks between those steps
//! are run by the world.

use std::any::TypeId;

use smallvec::SmallVec;

use super::Store;
use super::journal::Touch;
use super::marks::ALL_MARKS;
use super::objects::{Details, Life, Origin};
use crate::schema::{BoxedValue, TypeIndex, TypeKind};
use crate::wire::{NetId, Slot};
use crate::world::types::{Actor, Spawn};

impl Store {
    /// Adds an actor, short of beginning play.
    #[track_caller]
    pub(in crate::world) fn prepare_actor<T: Actor>(&mut self, actor: T, spawn: &Spawn) -> Slot {
        let class = self.catalog.require(TypeId::of::<T>(), T::NAME, TypeKind::Actor);
        let level = spawn.level.as_deref().map(|name| self.require_level(name));
        let slot = self.insert_actor(None, class, Some(Box::new(actor)), Origin::Spawned);
        let details = self.objects.details_mut(slot);
        details.settings = spawn.settings.unwrap_or(details.settings);
        details.links.instigator = spawn.instigator;
        details.level = level;
        self.note_if_predictable(slot);
        let statics = self.static_subobjects(class);
        self.insert_statics(slot, statics, || None);
        if let Some(owner) = spawn.owner.and_then(|owner| self.objects.find(owner)) {
            self.link_owner(slot, Some(self.objects[owner].actor));
        }
        slot
    }

    pub(super) fn insert_actor(
        &mut self,
        id: Option<NetId>,
        class: TypeIndex,
        value: Option<BoxedValue>,
        origin: Origin,
    ) -> Slot {
        let slot = self.insert_object(id, class, value, origin);
        self.objects.details_mut(slot).settings = (self.catalog[class].settings)();
        self.touch(slot, Touch::SPAWNED);
        self.note_if_predictable(slot);
        slot
    }

    pub(super) fn insert_object(
        &mut self,
        id: Option<NetId>,
        class: TypeIndex,
        value: Option<BoxedValue>,
        origin: Origin,
    ) -> Slot {
        let slot = self.objects.insert(id, class);
        let occupant = (self.objects[slot].id, slot);
        self.objects[slot].row = self.columns[class.index()].insert(value, occupant);
        self.objects.details_mut(slot).origin = origin;
        self.marks.cover(slot);
        self.list_for_playback(self.objects.place(slot));
        self.predicted.population_changes += 1;
        self.remember_for_server_notifies(slot);
        slot
    }

    /// Moves an object on to `Playing`. False if it is past `Arriving` already.
    #[inline]
    pub(in crate::world) fn start_playing(&mut self, slot: Slot) -> bool {
        let is_arriving = self.objects[slot].life == Life::Arriving;
        if is_arriving {
            self.objects[slot].life = Life::Playing;
        }
        is_arriving
    }

    /// Moves an object and those below it on to `Ending`, and returns those that were playing.
    pub(in crate::world) fn start_ending(&mut self, slot: Slot) -> SmallVec<[Slot; 4]> {
        let mut playing: SmallVec<[Slot; 4]> = self.subtree(slot).collect();
        playing.retain(|&mut member| {
            std::mem::replace(&mut self.objects[member].life, Life::Ending) == Life::Playing
        });
        playing
    }

    /// Removes an object that has ended play, with those below it. Returns the actors that it owned.
    pub(in crate::world) fn remove(&mut self, slot: Slot) -> Vec<NetId> {
        debug_assert_eq!(
            self.objects[slot].life,
            Life::Ending,
            "an object ends before it is removed"
        );
        let subtree: SmallVec<[Slot; 4]> = self.subtree(slot).collect();
        let actor = self.objects[slot].actor;
        let orphans = if actor == slot { self.unlink(actor) } else { Vec::new() };
        self.predicted.population_changes += 1;
        if actor == slot {
            self.forget_predicted(actor);
            // Its subobjects stay listed, as they are part of its final state.
            self.touch(actor, Touch::DESTROYED);
        } else {
            self.unlist_parts(&subtree);
            self.touch(actor, Touch::STRUCTURE);
        }
        for &member in &subtree {
            self.unlist_late_part(member);
        }
        for member in subtree {
            self.objects[member].life = Life::Dead;
            self.columns[self.objects[member].class.index()].vacate(self.objects[member].row);
            for &group in &self.objects.details(member).groups {
                self.groups.remove(group, member);
            }
            if self.is_server() {
                self.journal.dead.push(member);
            } else {
                self.free_dead(member);
                self.objects.release(member);
            }
        }
        orphans
    }

    /// Drops what is left of a dead object.
    pub(crate) fn free_dead(&mut self, slot: Slot) {
        debug_assert_eq!(self.objects[slot].life, Life::Dead, "only the dead are freed");
        self.columns[self.objects[slot].class.index()].free(self.objects[slot].row);
        *self.objects.details_mut(slot) = Details::default();
        self.marks.clear(slot);
        self.server_notifies.forget(slot);
        self.lasting.forget(slot, self.objects[slot].id);
    }

    /// Lets a dead object's slot be used again. A server waits until no client knows the object.
    pub(crate) fn release_slot(&mut self, slot: Slot) {
        debug_assert_eq!(self.objects[slot].life, Life::Dead, "a living object keeps its slot");
        self.objects.release(slot);
    }

    /// On a server that is about to replicate afresh: forgets the dead, and makes the living look
    /// as if they had just been spawned.
    pub(in crate::world) fn restart_replication(&mut self) {
        let mut touched = Vec::new();
        self.drain_touches(&mut touched);
        // No client is left to tell, but the order stands.
        for (actor, _) in touched.into_iter().filter(|(_, touch)| touch.has(Touch::TORN_OFF)) {
            self.objects.details_mut(actor).torn_off = true;
        }
        for slot in std::mem::take(&mut self.journal.dead) {
            self.free_dead(slot);
        }
        self.journal.moved.clear();
        self.objects.make_room_for_levels();
        self.marks = Default::default();
        for slot in self.objects.living().collect::<Vec<_>>() {
            self.marks.cover(slot);
            self.marks.add(slot, ALL_MARKS);
            if self.objects[slot].actor == slot {
                self.touch(slot, Touch::SPAWNED);
            }
        }
    }

    /// Frees the dead slots that `restart_replication` kept back while levels were built.
    pub(crate) fn reuse_dead_slots(&mut self) {
        self.objects.reuse_dead_slots()
    }

    /// An age beyond that of every id that this store has held.
    pub(in crate::world) fn unused_age(&self) -> u32 {
        self.objects.unused_age()
    }

    /// Makes the ids of an empty store unlike those of the one before it.
    pub(in crate::world) fn start_at_age(&mut self, age: u32) {
        self.objects.start_at_age(age)
    }
}
