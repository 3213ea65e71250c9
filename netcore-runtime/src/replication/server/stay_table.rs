//! One client's stays, side by side, with a small index by slot.

use std::ops::{Index, IndexMut};

use super::stay::Stay;
use crate::interest::{Moment, SlotIndex, SlotWord};
use crate::wire::{Slot, Tick, prefetch_at, prefetch_whole};

/// Where a stay is in its table. It holds until the stay is removed or the table is compacted or
/// shrinks.
#[derive(Debug, Clone, Copy)]
pub(super) struct StayIndex(u32);

#[derive(Debug, Default)]
pub(super) struct StayTable {
    index: SlotIndex,
    /// The actor of each stay. `None` at a free place.
    slots: Vec<Option<Slot>>,
    stays: Vec<Stay>,
    free: Vec<StayIndex>,
}

impl StayTable {
    pub(super) fn prefetch_buffers(&self) {
        self.index.prefetch_directory();
        prefetch_at(&self.stays, 0);
    }

    /// In no particular order.
    pub(super) fn slots(&self) -> impl Iterator<Item = Slot> {
        self.slots.iter().flatten().copied()
    }

    #[inline(always)]
    pub(super) fn find(&self, actor: Slot) -> Option<StayIndex> {
        self.index.get(actor).map(|at| StayIndex(at as u32))
    }

    #[inline]
    pub(super) fn contains(&self, actor: Slot) -> bool {
        self.find(actor).is_some()
    }

    #[inline(always)]
    pub(super) fn get(&self, actor: Slot) -> Option<&Stay> {
        self.stays.get(self.index.get(actor)?)
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, actor: Slot) -> Option<&mut Stay> {
        self.stays.get_mut(self.index.get(actor)?)
    }

    /// The members of `word` that have a stay.
    #[inline]
    pub(super) fn intersect(&self, word: SlotWord) -> SlotWord {
        self.index.intersect(word)
    }

    /// Tells `found` where the stay of each of these actors is.
    #[inline(always)]
    pub(super) fn find_each(&self, actors: SlotWord, mut found: impl FnMut(Slot, StayIndex)) {
        for actor in actors.slots() {
            if let Some(at) = self.find(actor) {
                found(actor, at);
            }
        }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, at: StayIndex) {
        prefetch_at(&self.stays, at.0 as usize);
    }

    /// Asks for what `find` will read.
    #[inline(always)]
    pub(super) fn prefetch_index(&self, actor: Slot) {
        self.index.prefetch(actor);
    }

    /// It reads what `prefetch_index` asks for.
    #[inline(always)]
    pub(super) fn prefetch_stay_of(&self, actor: Slot) {
        if let Some(StayIndex(at)) = self.find(actor) {
            prefetch_at(&self.stays, at as usize);
            prefetch_at(&self.slots, at as usize);
        }
    }

    /// It reads the stay.
    pub(super) fn prefetch_terms_of(&self, actor: Slot) {
        if let Some(stay) = self.get(actor) {
            prefetch_whole(stay.terms());
        }
    }

    /// Asks for the places that the next `count` stays will get.
    #[inline]
    pub(super) fn prefetch_free(&self, count: usize) {
        for &StayIndex(at) in self.free.iter().rev().take(count) {
            prefetch_at(&self.stays, at as usize);
            prefetch_at(&self.slots, at as usize);
        }
    }

    pub(super) fn reserve(&mut self, count: usize) {
        let more = count.saturating_sub(self.free.len());
        self.slots.reserve(more);
        self.stays.reserve(more);
    }

    /// The actor has no stay yet.
    #[inline]
    pub(super) fn insert(&mut self, actor: Slot, stay: Stay) -> &mut Stay {
        debug_assert!(!self.contains(actor), "an actor has one stay on a client");
        let at = match self.free.pop() {
            Some(at) => {
                self.slots[at.0 as usize] = Some(actor);
                self[at] = stay;
                at
            }
            None => {
                self.slots.push(Some(actor));
                self.stays.push(stay);
                StayIndex(self.stays.len() as u32 - 1)
            }
        };
        self.index.set(actor, at.0 as usize);
        &mut self[at]
    }

    #[inline]
    pub(super) fn remove(&mut self, actor: Slot) -> Option<Stay> {
        let at = StayIndex(self.index.remove(actor)? as u32);
        self.slots[at.0 as usize] = None;
        self.free.push(at);
        Some(std::mem::replace(&mut self[at], Stay::new(Tick::NEVER, None, Moment::default())))
    }

    /// Moves the stays together, in the order of their slots. A send goes through them in that
    /// order, and memory is several times as fast when it is read from front to back.
    pub(super) fn compact(&mut self) {
        let len = self.index.renumber();
        for at in 0..self.stays.len() {
            // Each swap puts one stay where it belongs.
            while let Some(place) = self.slots[at].and_then(|actor| self.index.get(actor))
                && place != at
            {
                self.slots.swap(at, place);
                self.stays.swap(at, place);
            }
        }
        self.slots.truncate(len);
        self.stays.truncate(len);
        self.free.clear();
    }

    /// Gives back the space that a join took.
    #[inline]
    pub(super) fn shrink(&mut self) {
        let len = self.stays.len() - self.free.len();
        if self.stays.capacity() > 8 * len + 4096 || self.index.pages() > 8 * len + 256 {
            let old = std::mem::take(self);
            for (actor, stay) in old.slots.into_iter().zip(old.stays) {
                if let Some(actor) = actor {
                    self.insert(actor, stay);
                }
            }
        }
    }
}

impl Index<StayIndex> for StayTable {
    type Output = Stay;

    #[inline(always)]
    fn index(&self, at: StayIndex) -> &Stay {
        &self.stays[at.0 as usize]
    }
}

impl IndexMut<StayIndex> for StayTable {
    #[inline(always)]
    fn index_mut(&mut self, at: StayIndex) -> &mut Stay {
        &mut self.stays[at.0 as usize]
    }
}
