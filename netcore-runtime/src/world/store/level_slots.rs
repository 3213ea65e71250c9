//! The slots of a server's levels.
//!
//! A level's ids are a *range* of slots under one generation, so that a client need only be told the
//! first. A range stays its level's until the map ends. A level that is loaded again gets its old
//! range under the next generation. If some client has yet to confirm the end of an actor there, it
//! gets a further range, so no client can hold up a load.

use std::ops::Range;

use super::objects::{LevelIndex, Objects, WORN};
use crate::wire::{NetId, Slot};

#[derive(Debug)]
struct LevelRange {
    level: LevelIndex,
    slots: Range<u32>,
    /// How many of the slots have not been released.
    taken: usize,
}

/// In the order of their slots.
#[derive(Debug, Default)]
pub(super) struct LevelSlots(Vec<LevelRange>);

impl LevelSlots {
    /// Releases a slot to its range. False if it is in none.
    #[inline]
    pub(super) fn take_back(&mut self, slot: Slot) -> bool {
        let at = self.0.partition_point(|range| range.slots.end <= slot.0);
        let Some(range) = self.0.get_mut(at).filter(|range| range.slots.contains(&slot.0)) else {
            return false;
        };
        range.taken -= 1;
        true
    }
}

/// A range that a level is being built in. New objects get its slots, in their order.
pub(in crate::world) struct OpenRange {
    level: LevelIndex,
    pub(in crate::world) first: NetId,
    /// The slot behind an old range. A new one is at the end of the table, and grows with it.
    pub(in crate::world) end: Option<u32>,
    /// The place of an old range in the list.
    place: Option<usize>,
    /// The table's own free slots, which are set aside meanwhile.
    free: Vec<Slot>,
}

impl Objects {
    /// Follow it with `close_range`.
    pub(super) fn open_range(&mut self, level: LevelIndex, was_built: bool) -> OpenRange {
        let free = std::mem::take(&mut self.free);
        let Some((place, age)) = was_built.then(|| self.spare_range(level)).flatten() else {
            return OpenRange { level, first: self.next_new_id(), end: None, place: None, free };
        };
        let slots = self.level_slots.0[place].slots.clone();
        for slot in slots.clone().rev().map(Slot) {
            self.next_ids[slot.index()] = Some(NetId::aged(slot, age));
            self.free.push(slot);
        }
        let first = NetId::aged(Slot(slots.start), age);
        OpenRange { level, first, end: Some(slots.end), place: Some(place), free }
    }

    /// The place of a range of the level that is wholly released, and an age that is new to it.
    fn spare_range(&self, level: LevelIndex) -> Option<(usize, u32)> {
        let ranges = self.level_slots.0.iter().enumerate();
        let mut spare = ranges.filter(|(_, range)| range.level == level && range.taken == 0);
        spare.find_map(|(place, range)| {
            let ids = &self.next_ids[range.slots.start as usize..range.slots.end as usize];
            let age = ids.iter().map(|id| id.map_or(WORN, NetId::age)).max().unwrap_or(0);
            (age < WORN).then_some((place, age))
        })
    }

    /// Returns the range's slots.
    pub(super) fn close_range(&mut self, open: OpenRange) -> Range<u32> {
        let unused = std::mem::replace(&mut self.free, open.free).len();
        let slots = open.first.slot().0..open.end.unwrap_or(self.capacity() as u32);
        let range =
            LevelRange { level: open.level, slots: slots.clone(), taken: slots.len() - unused };
        match open.place {
            Some(place) => self.level_slots.0[place] = range,
            None => self.level_slots.0.push(range),
        }
        slots
    }
}
