//! A number for each of some slots.
//!
//! Slots are visited in ascending order, so arrays are far kinder to the cache than a hash table.
//! Pages keep the memory in proportion to what is in the index.

use super::set::WORD;
use crate::interest::SlotWord;
use crate::wire::{Slot, prefetch_at};

/// A multiple of [`WORD`], so that a word's slots are on one page.
const PAGE: usize = 64;
const NONE: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(crate) struct SlotIndex {
    /// For each `PAGE` slots, their page and how many numbers it has.
    directory: Vec<(u32, u32)>,
    pages: Vec<[u32; PAGE]>,
    free: Vec<u32>,
}

impl SlotIndex {
    pub(crate) fn prefetch_directory(&self) {
        prefetch_at(&self.directory, 0);
    }

    #[inline(always)]
    fn page(&self, slot: Slot) -> Option<&[u32; PAGE]> {
        self.pages.get(self.directory.get(slot.index() / PAGE)?.0 as usize)
    }

    #[inline(always)]
    pub(crate) fn get(&self, slot: Slot) -> Option<usize> {
        let number = self.page(slot)?[slot.index() % PAGE];
        (number != NONE).then_some(number as usize)
    }

    /// The members of `word` that have a number.
    #[inline]
    pub(crate) fn intersect(&self, word: SlotWord) -> SlotWord {
        let mut found = SlotWord { bits: 0, ..word };
        if let Some(page) = self.page(Slot((word.at * WORD) as u32)) {
            for slot in word.slots().filter(|slot| page[slot.index() % PAGE] != NONE) {
                found.insert(slot);
            }
        }
        found
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, slot: Slot) {
        if let Some(page) = self.page(slot) {
            prefetch_at(&page[..], slot.index() % PAGE);
        }
    }

    #[inline]
    pub(crate) fn set(&mut self, slot: Slot, number: usize) {
        if self.page(slot).is_none() {
            self.add_page(slot.index() / PAGE);
        }
        let (page, count) = &mut self.directory[slot.index() / PAGE];
        let old =
            std::mem::replace(&mut self.pages[*page as usize][slot.index() % PAGE], number as u32);
        *count += u32::from(old == NONE);
    }

    fn add_page(&mut self, at: usize) {
        self.directory.resize(self.directory.len().max(at + 1), (NONE, 0));
        self.directory[at].0 = self.free.pop().unwrap_or_else(|| {
            self.pages.push([NONE; PAGE]);
            self.pages.len() as u32 - 1
        });
    }

    #[inline]
    pub(crate) fn remove(&mut self, slot: Slot) -> Option<usize> {
        let number = self.get(slot)?;
        let (page, count) = &mut self.directory[slot.index() / PAGE];
        self.pages[*page as usize][slot.index() % PAGE] = NONE;
        *count -= 1;
        if *count == 0 {
            self.free.push(std::mem::replace(page, NONE));
        }
        Some(number)
    }

    /// Numbers the slots from zero in their order, and returns how many they are.
    pub(crate) fn renumber(&mut self) -> usize {
        let mut count = 0;
        for &(page, _) in &self.directory {
            for number in self.pages.get_mut(page as usize).into_iter().flatten() {
                let is_used = *number != NONE;
                *number = if is_used { count } else { NONE };
                count += u32::from(is_used);
            }
        }
        count as usize
    }

    /// The memory that it holds, in pages.
    #[inline]
    pub(crate) fn pages(&self) -> usize {
        self.pages.capacity()
    }

    /// The same in bytes.
    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.pages() * size_of::<[u32; PAGE]>()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use fastrand::Rng;

    use super::SlotIndex;
    use crate::wire::Slot;

    #[test]
    fn it_answers_as_a_map_does_and_reuses_its_pages() {
        let mut rng = Rng::with_seed(1);
        let mut index = SlotIndex::default();
        let mut map = HashMap::new();
        for step in 0..100_000 {
            // Few slots to a page, so that pages often empty.
            let slot = Slot(rng.u32(..20) * 640 + rng.u32(62..66));
            if rng.u8(..3) == 0 {
                index.set(slot, step);
                map.insert(slot, step);
            } else {
                assert_eq!(index.remove(slot), map.remove(&slot), "step {step}");
            }
            let other = Slot(rng.u32(..22) * 640 + rng.u32(60..68));
            assert_eq!(index.get(other), map.get(&other).copied(), "step {step}");
        }
        assert!(index.pages.len() <= 40);
    }
}
