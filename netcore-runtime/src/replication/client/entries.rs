//! What a client knows about each of the server's slots.

use crate::interest::Standing;
use crate::replication::Tick;
use crate::wire::{Slot, prefetch_at};
use crate::world::Place;

/// It outlives the actor, so that a late packet brings nothing back to life. It is one cache line,
/// with all that a plain update needs.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Entry {
    /// The tick of the newest record applied.
    pub(super) latest: Tick,
    /// The tick at which the present stay began.
    pub(super) since: Tick,
    /// The actor in this world.
    pub(super) copy: Option<Place>,
    /// The standing that the copy has been given.
    pub(super) applied: Standing,
    /// The newest standing heard of, with its tick. It may come before the spawn that it corrects.
    heard: (Tick, Standing),
}

impl Entry {
    pub(super) fn of(copy: Place) -> Self {
        Self { copy: Some(copy), ..Self::default() }
    }

    /// Takes in the standing of some tick, and returns the newest.
    #[inline]
    pub(super) fn hear(&mut self, tick: Tick, standing: Standing) -> Standing {
        if tick >= self.heard.0 {
            self.heard = (tick, standing);
        }
        self.heard.1
    }
}

const PAGE: usize = 256;
const VACANT: u32 = u32::MAX;

/// Slots come in ascending order, so arrays are kinder to the cache than a hash table. Pages keep
/// the memory in proportion to what the client has seen.
#[derive(Default)]
pub(super) struct Entries {
    pages: Vec<Option<Box<[u32; PAGE]>>>,
    entries: Vec<Entry>,
}

impl Entries {
    #[inline]
    fn index_of(&self, slot: Slot) -> Option<usize> {
        let index = self.pages.get(slot.index() / PAGE)?.as_ref()?[slot.index() % PAGE];
        (index != VACANT).then_some(index as usize)
    }

    #[inline]
    pub(super) fn get(&self, slot: Slot) -> Option<&Entry> {
        self.entries.get(self.index_of(slot)?)
    }

    #[inline]
    pub(super) fn prefetch(&self, slot: Slot) {
        self.index_of(slot).inspect(|&index| prefetch_at(&self.entries, index));
    }

    /// Asks for what leads to the slot's entry.
    #[inline]
    pub(super) fn prefetch_index(&self, slot: Slot) {
        if let Some(Some(page)) = self.pages.get(slot.index() / PAGE) {
            prefetch_at(&page[..], slot.index() % PAGE);
        }
    }

    /// The slot's entry, which is made if there is none.
    #[inline]
    pub(super) fn open(&mut self, slot: Slot) -> &mut Entry {
        let index = self.index_of(slot).unwrap_or_else(|| self.add(slot));
        &mut self.entries[index]
    }

    fn add(&mut self, slot: Slot) -> usize {
        if self.pages.len() <= slot.index() / PAGE {
            self.pages.resize(slot.index() / PAGE + 1, None);
        }
        let page = self.pages[slot.index() / PAGE].get_or_insert_with(|| Box::new([VACANT; PAGE]));
        page[slot.index() % PAGE] = self.entries.len() as u32;
        self.entries.push(Entry::default());
        self.entries.len() - 1
    }
}
