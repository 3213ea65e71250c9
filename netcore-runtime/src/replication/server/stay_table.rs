//! One client's stays, side by side, with a small index by slot.

use super::stay::Stay;
use crate::interest::SlotIndex;
use crate::wire::{Slot, prefetch_at};

#[derive(Debug, Default)]
pub(super) struct StayTable {
    index: SlotIndex,
    slots: Vec<Slot>,
    stays: Vec<Stay>,
}

impl StayTable {
    /// In no particular order.
    #[inline]
    pub(super) fn slots(&self) -> &[Slot] {
        &self.slots
    }

    #[inline]
    pub(super) fn contains(&self, actor: Slot) -> bool {
        self.index.get(actor).is_some()
    }

    #[inline]
    pub(super) fn get(&self, actor: Slot) -> Option<&Stay> {
        self.stays.get(self.index.get(actor)?)
    }

    #[inline]
    pub(super) fn get_mut(&mut self, actor: Slot) -> Option<&mut Stay> {
        self.stays.get_mut(self.index.get(actor)?)
    }

    /// Visits the stays whose slots are `wanted`.
    #[inline]
    pub(super) fn filter_mut(
        &mut self,
        wanted: impl Fn(Slot) -> bool,
    ) -> impl Iterator<Item = (Slot, &mut Stay)> {
        self.slots.iter().copied().zip(&mut self.stays).filter(move |&(actor, _)| wanted(actor))
    }

    pub(super) fn reserve(&mut self, count: usize) {
        self.slots.reserve(count);
        self.stays.reserve(count);
    }

    /// The actor has no stay yet.
    #[inline]
    pub(super) fn insert(&mut self, actor: Slot, stay: Stay) -> &mut Stay {
        let at = self.stays.len();
        self.index.set(actor, at);
        self.slots.push(actor);
        self.stays.push(stay);
        &mut self.stays[at]
    }

    #[inline]
    pub(super) fn remove(&mut self, actor: Slot) -> Option<Stay> {
        let at = self.index.remove(actor)?;
        self.slots.swap_remove(at);
        self.slots.get(at).inspect(|&&moved| self.index.set(moved, at));
        Some(self.stays.swap_remove(at))
    }

    /// Asks for the first few stays, which is all of them on most connections.
    #[inline]
    pub(super) fn prefetch(&self) {
        for (at, &actor) in self.slots.iter().enumerate().take(16) {
            self.index.prefetch(actor);
            prefetch_at(&self.stays, at);
        }
    }

    /// Gives back the space that a join took, and says whether it did.
    #[inline]
    pub(super) fn shrink(&mut self) -> bool {
        let len = self.stays.len();
        let is_roomy = self.stays.capacity() > 8 * len + 4096 || self.index.pages() > 8 * len + 256;
        if is_roomy {
            self.index = SlotIndex::of(&self.slots);
            self.slots.shrink_to(2 * len);
            self.stays.shrink_to(2 * len);
        }
        is_roomy
    }
}
