//! A set of slots, at one bit each.

use bitvec::vec::BitVec;

use crate::wire::Slot;

/// `bitvec` holds the bits. The hot loops work on its words, which measured several times faster.
#[derive(Debug, Default, Clone)]
pub(crate) struct SlotSet(BitVec<usize>);

const WORD: usize = usize::BITS as usize;

impl SlotSet {
    #[inline]
    pub(crate) fn contains(&self, slot: Slot) -> bool {
        let word = self.0.as_raw_slice().get(slot.index() / WORD);
        word.is_some_and(|word| word >> (slot.index() % WORD) & 1 == 1)
    }

    /// Whether the slot is new to the set.
    #[inline]
    pub(crate) fn insert(&mut self, slot: Slot) -> bool {
        if slot.index() >= self.0.len() {
            self.0.resize((slot.index() + 1).next_multiple_of(WORD), false);
        }
        let is_new = !self.contains(slot);
        self.0.as_raw_mut_slice()[slot.index() / WORD] |= 1 << (slot.index() % WORD);
        is_new
    }

    /// Whether the slot was in the set.
    #[inline]
    pub(crate) fn remove(&mut self, slot: Slot) -> bool {
        let was_in = self.contains(slot);
        if was_in {
            self.0.as_raw_mut_slice()[slot.index() / WORD] &= !(1 << (slot.index() % WORD));
        }
        was_in
    }

    /// Inserts or removes the slot, and says whether that changed the set.
    #[inline]
    pub(crate) fn set(&mut self, slot: Slot, is_in: bool) -> bool {
        let bit = 1 << (slot.index() % WORD);
        match self.0.as_raw_mut_slice().get_mut(slot.index() / WORD) {
            Some(word) => {
                let new = if is_in { *word | bit } else { *word & !bit };
                std::mem::replace(word, new) != new
            }
            None => is_in && self.insert(slot),
        }
    }

    /// In ascending order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Slot> {
        self.0.as_raw_slice().iter().enumerate().flat_map(|(at, &word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            let rests = rests.take_while(|&rest| rest != 0);
            rests.map(move |rest| Slot((at * WORD) as u32 + rest.trailing_zeros()))
        })
    }
}
