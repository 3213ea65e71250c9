//! What a client knows about each of the server's slots.

use crate::interest::{OwnerFlags, SlotIndex};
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
    /// The subobject that was last updated, which spares looking it up by its id. It may be gone.
    pub(super) last_part: Option<Slot>,
    /// The standing that the copy has been given.
    pub(super) applied: OwnerFlags,
    /// The newest standing heard of, with its tick. It may come before the spawn that it corrects.
    heard: (Tick, OwnerFlags),
}

impl Entry {
    pub(super) fn of(copy: Place) -> Self {
        Self { copy: Some(copy), ..Self::default() }
    }

    /// Takes in the standing of some tick, and returns the newest.
    #[inline]
    pub(super) fn hear(&mut self, tick: Tick, owner_flags: OwnerFlags) -> OwnerFlags {
        if tick >= self.heard.0 {
            self.heard = (tick, owner_flags);
        }
        self.heard.1
    }
}

#[derive(Default)]
pub(super) struct Entries {
    pub(super) index: SlotIndex,
    entries: Vec<Entry>,
}

impl Entries {
    #[inline(always)]
    pub(super) fn get(&self, slot: Slot) -> Option<&Entry> {
        self.entries.get(self.index.get(slot)?)
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, slot: Slot) {
        self.index.get(slot).inspect(|&at| prefetch_at(&self.entries, at));
    }

    /// About how much memory it takes.
    #[inline]
    pub(super) fn bytes(&self) -> usize {
        self.entries.capacity() * size_of::<Entry>() + self.index.bytes()
    }

    /// The slot's entry, which is made if there is none.
    #[inline(always)]
    pub(super) fn open(&mut self, slot: Slot) -> &mut Entry {
        let at = self.index.get(slot).unwrap_or_else(|| self.add(slot));
        &mut self.entries[at]
    }

    fn add(&mut self, slot: Slot) -> usize {
        self.index.set(slot, self.entries.len());
        self.entries.push(Entry::default());
        self.entries.len() - 1
    }
}
