//! One connection's tracked actors in one array, with an index by slot.

use std::ops::{Index, IndexMut};

use super::actor::TrackedActor;
use crate::interest::{Moment, SlotIndex, SlotWord};
use crate::wire::{Slot, Tick, prefetch_at, prefetch_whole};

/// A place in a [`TrackedTable`]. It holds until the actor is removed, or the table is compacted or
/// shrinks.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TrackedIndex(u32);

#[derive(Debug, Default)]
pub(crate) struct TrackedTable {
    index: SlotIndex,
    /// The slot of each entry. `None` at a free place.
    slots: Vec<Option<Slot>>,
    entries: Vec<TrackedActor>,
    free: Vec<TrackedIndex>,
}

impl TrackedTable {
    pub(crate) fn prefetch_buffers(&self) {
        self.index.prefetch_directory();
        prefetch_at(&self.entries, 0);
    }

    /// In no particular order.
    pub(crate) fn slots(&self) -> impl Iterator<Item = Slot> {
        self.slots.iter().flatten().copied()
    }

    #[inline(always)]
    pub(crate) fn find(&self, actor: Slot) -> Option<TrackedIndex> {
        self.index.get(actor).map(|at| TrackedIndex(at as u32))
    }

    #[inline]
    pub(crate) fn contains(&self, actor: Slot) -> bool {
        self.find(actor).is_some()
    }

    #[inline(always)]
    pub(crate) fn get(&self, actor: Slot) -> Option<&TrackedActor> {
        self.entries.get(self.index.get(actor)?)
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, actor: Slot) -> Option<&mut TrackedActor> {
        self.entries.get_mut(self.index.get(actor)?)
    }

    /// The members of `word` that are tracked.
    #[inline]
    pub(crate) fn intersect(&self, word: SlotWord) -> SlotWord {
        self.index.intersect(word)
    }

    /// Calls `found` with the place of each of these actors that is tracked.
    #[inline(always)]
    pub(crate) fn find_each(&self, actors: SlotWord, mut found: impl FnMut(Slot, TrackedIndex)) {
        for actor in actors.slots() {
            if let Some(at) = self.find(actor) {
                found(actor, at);
            }
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, at: TrackedIndex) {
        prefetch_at(&self.entries, at.0 as usize);
    }

    /// Prefetches what `find` will read.
    #[inline(always)]
    pub(crate) fn prefetch_index(&self, actor: Slot) {
        self.index.prefetch(actor);
    }

    /// Prefetches the entry. Call `prefetch_index` some time before.
    #[inline(always)]
    pub(crate) fn prefetch_entry_of(&self, actor: Slot) {
        if let Some(TrackedIndex(at)) = self.find(actor) {
            prefetch_at(&self.entries, at as usize);
            prefetch_at(&self.slots, at as usize);
        }
    }

    /// Prefetches the entry's extras. Call `prefetch_entry_of` some time before.
    pub(crate) fn prefetch_extras_of(&self, actor: Slot) {
        if let Some(entry) = self.get(actor) {
            prefetch_whole(entry.extras());
        }
    }

    /// Prefetches the places that the next `count` entries will get.
    #[inline]
    pub(crate) fn prefetch_free(&self, count: usize) {
        for &TrackedIndex(at) in self.free.iter().rev().take(count) {
            prefetch_at(&self.entries, at as usize);
            prefetch_at(&self.slots, at as usize);
        }
    }

    pub(crate) fn reserve(&mut self, count: usize) {
        let more = count.saturating_sub(self.free.len());
        self.slots.reserve(more);
        self.entries.reserve(more);
    }

    #[inline]
    pub(crate) fn insert(&mut self, actor: Slot, entry: TrackedActor) -> &mut TrackedActor {
        debug_assert!(!self.contains(actor), "an actor is tracked once on a connection");
        let at = match self.free.pop() {
            Some(at) => {
                self.slots[at.0 as usize] = Some(actor);
                self[at] = entry;
                at
            }
            None => {
                self.slots.push(Some(actor));
                self.entries.push(entry);
                TrackedIndex(self.entries.len() as u32 - 1)
            }
        };
        self.index.set(actor, at.0 as usize);
        &mut self[at]
    }

    #[inline]
    pub(crate) fn remove(&mut self, actor: Slot) -> Option<TrackedActor> {
        let at = TrackedIndex(self.index.remove(actor)? as u32);
        self.slots[at.0 as usize] = None;
        self.free.push(at);
        Some(std::mem::replace(
            &mut self[at],
            TrackedActor::new(Tick::NEVER, None, Moment::default()),
        ))
    }

    /// Closes the gaps, and sorts the entries by slot. A send visits them in that order, and memory
    /// is several times as fast when it is read from front to back.
    pub(crate) fn compact(&mut self) {
        let len = self.index.renumber();
        for at in 0..self.entries.len() {
            // Each swap puts one entry where it belongs.
            while let Some(place) = self.slots[at].and_then(|actor| self.index.get(actor))
                && place != at
            {
                self.slots.swap(at, place);
                self.entries.swap(at, place);
            }
        }
        self.slots.truncate(len);
        self.entries.truncate(len);
        self.free.clear();
    }

    /// Frees the space that a join took, when every relevant actor was tracked at once.
    #[inline]
    pub(super) fn shrink(&mut self) {
        let len = self.entries.len() - self.free.len();
        if self.entries.capacity() > 8 * len + 4096 || self.index.pages() > 8 * len + 256 {
            let old = std::mem::take(self);
            for (actor, entry) in old.slots.into_iter().zip(old.entries) {
                if let Some(actor) = actor {
                    self.insert(actor, entry);
                }
            }
        }
    }
}

impl Index<TrackedIndex> for TrackedTable {
    type Output = TrackedActor;

    #[inline(always)]
    fn index(&self, at: TrackedIndex) -> &TrackedActor {
        &self.entries[at.0 as usize]
    }
}

impl IndexMut<TrackedIndex> for TrackedTable {
    #[inline(always)]
    fn index_mut(&mut self, at: TrackedIndex) -> &mut TrackedActor {
        &mut self.entries[at.0 as usize]
    }
}
