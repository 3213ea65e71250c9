//! One client's stays, side by side, with a small index by slot.

use rustc_hash::FxHashMap;

use super::stay::Stay;
use crate::wire::Slot;

#[derive(Debug, Default)]
pub(super) struct StayTable {
    index: FxHashMap<Slot, u32>,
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
        self.index.contains_key(&actor)
    }

    #[inline]
    pub(super) fn get(&self, actor: Slot) -> Option<&Stay> {
        self.stays.get(*self.index.get(&actor)? as usize)
    }

    #[inline]
    pub(super) fn get_mut(&mut self, actor: Slot) -> Option<&mut Stay> {
        self.stays.get_mut(*self.index.get(&actor)? as usize)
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
        self.index.reserve(count);
        self.slots.reserve(count);
        self.stays.reserve(count);
    }

    /// The actor has no stay yet.
    #[inline]
    pub(super) fn insert(&mut self, actor: Slot, stay: Stay) -> &mut Stay {
        let at = self.stays.len();
        self.index.insert(actor, at as u32);
        self.slots.push(actor);
        self.stays.push(stay);
        &mut self.stays[at]
    }

    #[inline]
    pub(super) fn remove(&mut self, actor: Slot) -> Option<Stay> {
        let at = self.index.remove(&actor)?;
        self.slots.swap_remove(at as usize);
        if let Some(moved) = self.slots.get(at as usize).and_then(|slot| self.index.get_mut(slot)) {
            *moved = at;
        }
        Some(self.stays.swap_remove(at as usize))
    }

    /// Gives back the space that a join took, and says whether it did.
    #[inline]
    pub(super) fn shrink(&mut self) -> bool {
        let len = self.stays.len();
        let is_roomy = self.stays.capacity() > 8 * len + 4096;
        if is_roomy {
            self.index.shrink_to(2 * len);
            self.slots.shrink_to(2 * len);
            self.stays.shrink_to(2 * len);
        }
        is_roomy
    }
}
