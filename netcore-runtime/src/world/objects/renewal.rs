//! Gives a new map the slots of the old one, under ids that the old one never had.

use super::{Life, Objects};
use crate::wire::{NetId, Slot};

/// A slot this near the end of its generations does not pass its age on to others.
const WORN: u32 = (1 << 31) - (1 << 24);
/// The most age that is taken over from a server, whose ids could be anything.
const MAX_FOREIGN_AGE: u32 = 1 << 24;

impl Objects {
    /// On a server whose dead are buried: drops the slots above the last living object, so that
    /// levels get runs of new ones. No other slot is handed out until `reuse_dead_slots`.
    pub(in crate::world) fn make_room_for_levels(&mut self) {
        let stays = |at: usize| {
            self.objects[at].life != Life::Dead
                || self.next_ids[at].is_none_or(|id| id.age() >= WORN)
        };
        let len = (0..self.objects.len()).rfind(|&at| stays(at)).map_or(0, |last| last + 1);
        self.first_age =
            self.next_ids.drain(len..).flatten().map(NetId::age).fold(self.first_age, u32::max);
        self.objects.truncate(len);
        self.details.truncate(len);
        self.free.clear();
    }

    /// The id that the next new slot gets.
    pub(crate) fn next_new_id(&self) -> NetId {
        NetId::aged(Slot(self.objects.len() as u32), self.first_age)
    }

    /// Frees the dead slots that `make_room_for_levels` left, the lowest first.
    pub(crate) fn reuse_dead_slots(&mut self) {
        let is_free =
            |&at: &usize| self.objects[at].life == Life::Dead && self.next_ids[at].is_some();
        self.free =
            (0..self.objects.len()).rev().filter(is_free).map(|at| Slot(at as u32)).collect();
    }

    /// An age beyond that of every id that this table has held.
    pub(in crate::world) fn unused_age(&self) -> u32 {
        let own = self.next_ids.iter().flatten().map(|id| id.age()).filter(|&age| age < WORN);
        let foreign =
            if self.objects.is_empty() { 0 } else { self.oldest_copy.min(MAX_FOREIGN_AGE) + 1 };
        own.fold(self.first_age.max(foreign), u32::max)
    }

    /// Call it on an empty table.
    pub(in crate::world) fn start_at_age(&mut self, age: u32) {
        self.first_age = age;
    }
}
