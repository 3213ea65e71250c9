//! A set of one type's fields, by index.

use crate::wire::ones;

/// Nearly every type fits the first word.
#[derive(Debug, Default, Clone)]
pub(crate) struct FieldSet {
    first: u64,
    more: Vec<u64>,
}

impl FieldSet {
    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.assign(0);
    }

    /// Makes it the fields whose bits are set in `mask`.
    #[inline(always)]
    pub(crate) fn assign(&mut self, mask: u64) {
        self.first = mask;
        self.more.clear();
    }

    /// The members below 64.
    #[inline(always)]
    pub(crate) fn mask(&self) -> u64 {
        self.first
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, index: usize) {
        self.insert_if(index, true);
    }

    /// It does not branch on `is_member`, which is hard to predict.
    #[inline(always)]
    pub(crate) fn insert_if(&mut self, index: usize, is_member: bool) {
        if index < 64 {
            self.first |= u64::from(is_member) << index;
        } else if is_member {
            self.insert_far(index);
        }
    }

    #[cold]
    fn insert_far(&mut self, index: usize) {
        self.more.resize(self.more.len().max(index / 64), 0);
        self.more[index / 64 - 1] |= 1 << (index % 64);
    }

    pub(crate) fn remove(&mut self, index: usize) {
        if index < 64 {
            self.first &= !(1 << index);
        } else if let Some(word) = self.more.get_mut(index / 64 - 1) {
            *word &= !(1 << (index % 64));
        }
        // `is_empty` counts on the last word having a member.
        while self.more.last() == Some(&0) {
            self.more.pop();
        }
    }

    #[inline(always)]
    pub(crate) fn contains(&self, index: usize) -> bool {
        let word = match index / 64 {
            0 => self.first,
            at => self.more.get(at - 1).copied().unwrap_or(0),
        };
        word >> (index % 64) & 1 == 1
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.first == 0 && self.more.is_empty()
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        let more: u32 = self.more.iter().map(|word| word.count_ones()).sum();
        (self.first.count_ones() + more) as usize
    }

    /// In ascending order.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        let more = self.more.iter().zip(1..);
        ones(self.first)
            .chain(more.flat_map(|(&word, at)| ones(word).map(move |bit| at * 64 + bit)))
    }
}
