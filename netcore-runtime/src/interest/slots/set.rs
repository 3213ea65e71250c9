//! A set of slots, at one bit each.

use crate::wire::{Slot, ones};

/// The hot loops work on its words, a [`SlotWord`] at a time.
#[derive(Debug, Default, Clone)]
pub(crate) struct SlotSet(Vec<usize>);

pub(super) const WORD: usize = usize::BITS as usize;

/// Some slots, gathered in any order and then read a word at a time. Each connection can so find its
/// own among a frame's actors without looking at the others one by one.
#[derive(Debug, Default)]
pub(crate) struct SlotList {
    slots: Vec<Slot>,
    words: Vec<SlotWord>,
}

impl SlotList {
    /// Replaces its slots.
    pub(crate) fn fill(&mut self, slots: impl IntoIterator<Item = Slot>) {
        self.slots.clear();
        self.slots.extend(slots);
        self.slots.sort_unstable();
        self.words.clear();
        SlotWord::gather(&self.slots, &mut self.words);
    }

    /// In ascending order, with any repeats.
    pub(crate) fn slots(&self) -> &[Slot] {
        &self.slots
    }

    pub(crate) fn words(&self) -> &[SlotWord] {
        &self.words
    }
}

/// The members of a set that share one of its words. A list of these is a sparse set, which is
/// quick to intersect with a [`SlotSet`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct SlotWord {
    pub(crate) at: usize,
    pub(crate) bits: usize,
}

impl SlotWord {
    /// The word of one slot.
    #[inline(always)]
    pub(crate) fn of(slot: Slot) -> Self {
        Self { at: slot.index() / WORD, bits: 1 << (slot.index() % WORD) }
    }

    /// The word that `slot` belongs in, without any member.
    #[inline(always)]
    pub(crate) fn around(slot: Slot) -> Self {
        Self { at: slot.index() / WORD, bits: 0 }
    }

    /// Whether two slots belong in the same word.
    #[inline(always)]
    pub(crate) fn are_together(a: Slot, b: Slot) -> bool {
        a.index() / WORD == b.index() / WORD
    }

    /// The slot belongs in this word.
    #[inline(always)]
    pub(crate) fn insert(&mut self, slot: Slot) {
        self.bits |= 1 << (slot.index() % WORD);
    }

    /// Appends the words of ascending slots.
    pub(crate) fn gather(slots: &[Slot], words: &mut Vec<Self>) {
        let to_word = |slots: &[Slot]| Self::around(slots[0]).only(slots);
        words.extend(slots.chunk_by(|&a, &b| Self::are_together(a, b)).map(to_word));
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
    pub(crate) fn prefetch_member(&self, slot: Slot) {
        crate::wire::prefetch_at(&self.0, slot.index() / WORD);
    }

    /// Prefetches the set's first 16,384 slots.
    #[cfg(feature = "rayon")]
    pub(crate) fn prefetch(&self) {
        self.0.iter().step_by(8).take(32).for_each(crate::wire::prefetch);
    }

    /// The members of `word` that are in this set too.
    #[inline]
    pub(crate) fn intersect(&self, word: SlotWord) -> SlotWord {
        let own = self.0.get(word.at).copied().unwrap_or(0);
        SlotWord { bits: word.bits & own, ..word }
    }

    /// Removes the members of `word`, and returns those that were in the set.
    #[inline]
    pub(crate) fn take(&mut self, word: SlotWord) -> SlotWord {
        let taken = self.intersect(word);
        if taken.bits != 0 {
            self.0[word.at] &= !word.bits;
        }
        taken
    }

    #[inline]
    pub(crate) fn contains(&self, slot: Slot) -> bool {
        let word = self.0.get(slot.index() / WORD);
        word.is_some_and(|word| word >> (slot.index() % WORD) & 1 == 1)
    }

    /// Whether the slot is new to the set.
    #[inline]
    pub(crate) fn insert(&mut self, slot: Slot) -> bool {
        self.set(slot, true)
    }

    #[cold]
    fn grow(&mut self, slot: Slot) {
        self.0.resize(slot.index() / WORD + 1, 0);
    }

    /// Whether the slot was in the set.
    #[inline]
    pub(crate) fn remove(&mut self, slot: Slot) -> bool {
        self.set(slot, false)
    }

    /// Inserts or removes the slot, and says whether that changed the set.
    #[inline]
    pub(crate) fn set(&mut self, slot: Slot, is_in: bool) -> bool {
        let bit = 1 << (slot.index() % WORD);
        match self.0.get_mut(slot.index() / WORD) {
            Some(word) => {
                let new = if is_in { *word | bit } else { *word & !bit };
                std::mem::replace(word, new) != new
            }
            None if is_in => {
                self.grow(slot);
                self.0[slot.index() / WORD] = bit;
                true
            }
            None => false,
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// In ascending order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Slot> {
        let words = self.0.iter().enumerate();
        words.flat_map(|(at, &bits)| SlotWord { at, bits }.slots())
    }
}
