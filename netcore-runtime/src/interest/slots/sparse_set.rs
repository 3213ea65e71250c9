//! A set of slots that can be gone through without looking at every word.

use super::set::WORD;
use crate::interest::SlotWord;
use crate::wire::{Slot, ones};

/// As a [`SlotSet`](crate::interest::SlotSet), with a further bit for each word that is not empty.
#[derive(Debug, Default)]
pub(crate) struct SparseSlotSet {
    words: Vec<usize>,
    summary: Vec<usize>,
    /// How many of `words` are not empty.
    used_words: usize,
}

impl SparseSlotSet {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.used_words == 0
    }

    /// How many words `words` gives.
    #[inline]
    pub(crate) fn word_count(&self) -> usize {
        self.used_words
    }

    pub(crate) fn count(&self) -> usize {
        self.words().map(|word| word.bits.count_ones() as usize).sum()
    }

    /// The members of `word` that are in this set too.
    #[inline]
    pub(crate) fn intersect(&self, word: SlotWord) -> SlotWord {
        SlotWord { bits: word.bits & self.words.get(word.at).copied().unwrap_or(0), ..word }
    }

    /// The members of `word` that are not in this set.
    #[inline]
    pub(crate) fn lacking(&self, word: SlotWord) -> SlotWord {
        SlotWord { bits: word.bits & !self.intersect(word).bits, ..word }
    }

    #[inline]
    pub(crate) fn contains(&self, slot: Slot) -> bool {
        self.intersect(SlotWord::of(slot)).bits != 0
    }

    #[inline]
    pub(crate) fn insert(&mut self, slot: Slot) {
        self.insert_word(SlotWord::of(slot));
    }

    #[inline]
    pub(crate) fn insert_word(&mut self, word: SlotWord) {
        if word.bits == 0 {
            return;
        }
        if word.at >= self.words.len() {
            self.grow(word.at);
        }
        let own = &mut self.words[word.at];
        self.used_words += usize::from(*own == 0);
        *own |= word.bits;
        self.summary[word.at / WORD] |= 1 << (word.at % WORD);
    }

    #[cold]
    fn grow(&mut self, last_word: usize) {
        self.summary.resize(last_word / WORD + 1, 0);
        self.words.resize(self.summary.len() * WORD, 0);
    }

    #[inline]
    pub(crate) fn remove(&mut self, slot: Slot) {
        self.remove_word(SlotWord::of(slot));
    }

    #[inline]
    pub(crate) fn remove_word(&mut self, word: SlotWord) {
        let Some(own) = self.words.get_mut(word.at) else { return };
        let was_last = usize::from((*own != 0) & (*own & !word.bits == 0));
        *own &= !word.bits;
        self.used_words -= was_last;
        self.summary[word.at / WORD] &= !(was_last << (word.at % WORD));
    }

    /// The words that are not empty, ascending.
    #[inline]
    pub(crate) fn words(&self) -> impl Iterator<Item = SlotWord> {
        let summary = if self.is_empty() { &[] } else { &self.summary[..] };
        let places = summary
            .iter()
            .enumerate()
            .flat_map(|(group, &used)| ones(used as u64).map(move |bit| group * WORD + bit));
        places.map(|at| SlotWord { at, bits: self.words[at] })
    }

    /// In ascending order.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = Slot> {
        self.words().flat_map(SlotWord::slots)
    }

    /// Empties the set, and hands its words to `take` in ascending order.
    #[inline]
    pub(crate) fn drain(&mut self, mut take: impl FnMut(SlotWord)) {
        if std::mem::take(&mut self.used_words) == 0 {
            return;
        }
        for (group, used) in self.summary.iter_mut().enumerate() {
            for bit in ones(std::mem::take(used) as u64) {
                let at = group * WORD + bit;
                take(SlotWord { at, bits: std::mem::take(&mut self.words[at]) });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use fastrand::Rng;

    use super::SparseSlotSet;
    use crate::wire::Slot;

    #[test]
    fn it_answers_as_an_ordered_set_does() {
        let mut rng = Rng::with_seed(1);
        let mut set = SparseSlotSet::default();
        let mut model = BTreeSet::new();
        for step in 0..20_000 {
            let slot = Slot(rng.u32(..6) * 4096 + rng.u32(62..67));
            match rng.u8(..50) {
                0 => {
                    let mut drained = Vec::new();
                    set.drain(|word| drained.extend(word.slots()));
                    assert!(std::mem::take(&mut model).into_iter().eq(drained), "step {step}");
                }
                1..20 => {
                    set.insert(slot);
                    model.insert(slot);
                }
                _ => {
                    set.remove(slot);
                    model.remove(&slot);
                }
            }
            assert!(set.iter().eq(model.iter().copied()), "step {step}");
            assert_eq!((set.is_empty(), set.count()), (model.is_empty(), model.len()));
            assert_eq!(set.contains(slot), model.contains(&slot));
            assert_eq!(set.word_count(), set.words().count());
        }
    }
}
