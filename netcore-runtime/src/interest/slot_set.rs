//! A set of slots, at one bit each.

use bitvec::vec::BitVec;

use crate::wire::{Slot, ones};

/// `bitvec` holds the bits. The hot loops work on its words, which measured several times faster.
#[derive(Debug, Default, Clone)]
pub(crate) struct SlotSet(BitVec<usize>);

const WORD: usize = usize::BITS as usize;

/// The members of a set that share one of its words. A list of these is a sparse set, which is
/// quick to intersect with a [`SlotSet`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct SlotWord {
    at: usize,
    pub(crate) bits: usize,
}

impl SlotWord {
    /// Appends the words of ascending slots.
    pub(crate) fn gather(slots: &[Slot], words: &mut Vec<Self>) {
        let to_word = |slots: &[Slot]| Self { at: slots[0].index() / WORD, bits: 0 }.only(slots);
        words.extend(slots.chunk_by(|a, b| a.index() / WORD == b.index() / WORD).map(to_word));
    }

    /// This word with only these members.
    #[inline]
    pub(crate) fn only(self, slots: &[Slot]) -> Self {
        Self { bits: slots.iter().fold(0, |bits, slot| bits | 1 << (slot.index() % WORD)), ..self }
    }

    /// In ascending order.
    #[inline]
    pub(crate) fn slots(self) -> impl Iterator<Item = Slot> {
        ones(self.bits as u64).map(move |bit| Slot((self.at * WORD + bit) as u32))
    }

    /// How many members come before `slot`, which belongs in this word.
    #[inline]
    pub(crate) fn rank(self, slot: Slot) -> usize {
        (self.bits & !(usize::MAX << (slot.index() % WORD))).count_ones() as usize
    }
}

impl SlotSet {
    /// Asks for the set's first 16,384 slots.
    #[cfg(feature = "rayon")]
    pub(crate) fn prefetch(&self) {
        self.0.as_raw_slice().iter().step_by(8).take(32).for_each(crate::wire::prefetch);
    }

    /// The members of `word` that are in this set too.
    #[inline]
    pub(crate) fn intersect(&self, word: SlotWord) -> SlotWord {
        let own = self.0.as_raw_slice().get(word.at).copied().unwrap_or(0);
        SlotWord { bits: word.bits & own, ..word }
    }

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

    pub(crate) fn count(&self) -> usize {
        self.0.count_ones()
    }

    /// In ascending order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Slot> {
        let words = self.0.as_raw_slice().iter().enumerate();
        words.flat_map(|(at, &bits)| SlotWord { at, bits }.slots())
    }
}
