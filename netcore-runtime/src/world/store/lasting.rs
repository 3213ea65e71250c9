//! The lasting ids of a server's objects.
//!
//! A spawned object is *given* one when game code asks, or by a snapshot. A level's actor has one by
//! its place in its *roster*: the list of that level's actors of one type, as they were built.

use rustc_hash::FxHashMap;

use super::Store;
use super::objects::LevelIndex;
use crate::schema::TypeIndex;
use crate::wire::{LastingId, NetId, Slot};

#[derive(Debug, Default)]
pub(super) struct LastingIds {
    /// It ends at the last object that has had one.
    by_slot: Vec<LastingId>,
    given: FxHashMap<LastingId, NetId>,
    /// By the id of the first actor in each. The destroyed stay listed.
    rosters: FxHashMap<LastingId, Vec<NetId>>,
    /// The keys of `rosters`, by the level's index and the type.
    first_ids: FxHashMap<(Option<u16>, TypeIndex), LastingId>,
    /// The number of the next id to give. It is random at first, and counts up.
    next: Option<u128>,
    /// A mix of the restored ids, which is added to `next`. A simulated restart with the same seed
    /// would otherwise give out the ids of the run before.
    offset: u128,
}

impl LastingIds {
    #[inline]
    fn of(&self, slot: Slot) -> Option<LastingId> {
        self.by_slot.get(slot.index()).copied().filter(|id| !id.is_nothing())
    }

    fn set(&mut self, slot: Slot, id: LastingId) {
        if self.by_slot.len() <= slot.index() {
            self.by_slot.resize(slot.index() + 1, LastingId::default());
        }
        self.by_slot[slot.index()] = id;
    }

    #[inline]
    pub(super) fn forget(&mut self, slot: Slot, object: NetId) {
        let Some(id) = self.of(slot) else { return };
        self.by_slot[slot.index()] = LastingId::default();
        // A snapshot may have given the id to another object since this one ended.
        if self.given.get(&id) == Some(&object) {
            self.given.remove(&id);
        }
    }

    /// For a change of map. A carried actor belongs to no level from then on.
    pub(super) fn forget_levels(&mut self) {
        self.rosters.clear();
        self.first_ids.clear();
        self.given.retain(|id, _| id.place().is_none());
        for id in self.by_slot.iter_mut().filter(|id| id.place().is_some()) {
            *id = LastingId::default();
        }
    }
}

impl Store {
    /// Adds an actor to the roster of its level and type.
    pub(in crate::world) fn note_placed(&mut self, actor: Slot) {
        if !self.is_server() {
            return;
        }
        let class = self.objects[actor].class;
        let level = self.objects.details(actor).level;
        let first = self.lasting.first_ids.entry((level.map(|level| level.0), class));
        let first = *first.or_insert_with(|| {
            let level = level.map_or("", |level| &self.catalog.levels[level.index()].name);
            LastingId::first_placed(level, self.catalog.schema[class].name)
        });
        let roster = self.lasting.rosters.entry(first).or_default();
        let id = first.at_place(roster.len() as u32);
        roster.push(self.objects[actor].id);
        self.lasting.set(actor, id);
    }

    /// Empties a level's rosters, as it is built or unloaded.
    pub(super) fn clear_rosters(&mut self, level: LevelIndex) {
        for class in (0..self.catalog.classes.len()).map(|index| TypeIndex(index as u16)) {
            if let Some(first) = self.lasting.first_ids.remove(&(Some(level.0), class)) {
                self.lasting.rosters.remove(&first);
            }
        }
    }

    /// How many actors of a type a level was built with, and the id of the first.
    pub(in crate::world) fn roster(
        &self,
        level: LevelIndex,
        class: TypeIndex,
    ) -> Option<(LastingId, u32)> {
        let first = *self.lasting.first_ids.get(&(Some(level.0), class))?;
        Some((first, self.lasting.rosters.get(&first)?.len() as u32))
    }

    /// The id that an object was given or placed with.
    #[inline]
    pub(in crate::world) fn own_lasting_id(&self, slot: Slot) -> Option<LastingId> {
        self.lasting.of(slot)
    }

    /// As `own_lasting_id`, but a level's static subobject has one that follows from its actor's.
    pub(in crate::world) fn lasting_id(&self, slot: Slot) -> Option<LastingId> {
        self.lasting.of(slot).or_else(|| {
            let mut statics = self.static_lasting_ids(self.objects[slot].actor);
            statics.find(|&(part, _)| part == slot).map(|(_, id)| id)
        })
    }

    /// Empty unless the actor is a level's.
    fn static_lasting_ids(&self, actor: Slot) -> impl Iterator<Item = (Slot, LastingId)> {
        let actor_id = self.lasting.of(actor).filter(|id| id.place().is_some());
        let parts = &self.objects.details(actor).parts;
        parts.iter().enumerate().map_while(move |(place, &part)| {
            let actor_id = actor_id.filter(|_| self.objects.details(part).is_static)?;
            let class = self.objects[part].class;
            let earlier = parts[..place].iter().filter(|&&it| self.objects[it].class == class);
            Some((part, actor_id.of_static(self.schema()[class].name, earlier.count() as u32)))
        })
    }

    /// As `lasting_id`, but gives the object one if it has none.
    pub(in crate::world) fn require_lasting_id(
        &mut self,
        slot: Slot,
        random: impl FnOnce() -> u128,
    ) -> LastingId {
        if let Some(id) = self.lasting_id(slot) {
            return id;
        }
        let mut next = self.lasting.next.unwrap_or_else(random);
        loop {
            let id = LastingId::spawned(next.wrapping_add(self.lasting.offset));
            next = next.wrapping_add(1);
            if !id.is_nothing() && !self.lasting.given.contains_key(&id) {
                self.lasting.next = Some(next);
                self.give_lasting_id(slot, id);
                self.watchers.note(&self.objects, || std::iter::once(slot));
                return id;
            }
        }
    }

    /// Gives an object the id that it was saved with. False if a living object has that.
    pub(in crate::world) fn restore_lasting_id(&mut self, slot: Slot, id: LastingId) -> bool {
        if let Some(holder) = self.find_lasting(id) {
            return holder == slot;
        }
        self.lasting.forget(slot, self.objects[slot].id);
        self.lasting.offset = self.lasting.offset.rotate_left(61).wrapping_add(id.to_bits());
        self.give_lasting_id(slot, id);
        true
    }

    fn give_lasting_id(&mut self, slot: Slot, id: LastingId) {
        self.lasting.set(slot, id);
        self.lasting.given.insert(id, self.objects[slot].id);
    }

    /// The slot of the living object that has this id.
    pub(in crate::world) fn find_lasting(&self, id: LastingId) -> Option<Slot> {
        if let Some(slot) = self.lasting.given.get(&id).and_then(|&it| self.objects.find(it)) {
            return Some(slot);
        }
        let place = id.place()?;
        if id == id.at_place(place) {
            let roster = self.lasting.rosters.get(&id.at_place(0))?;
            return self.objects.find(*roster.get(place as usize)?);
        }
        let mut statics = self.static_lasting_ids(self.find_lasting(id.at_place(place))?);
        statics.find(|&(_, of_part)| of_part == id).map(|(part, _)| part)
    }
}
