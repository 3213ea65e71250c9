//! A set of stream offsets, as sorted ranges that neither overlap nor touch.

use std::collections::VecDeque;
use std::ops::Range;

#[derive(Debug, Default)]
pub(crate) struct Ranges(VecDeque<Range<u64>>);

impl Ranges {
    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    /// How many offsets it has.
    pub(super) fn bytes(&self) -> u64 {
        self.0.iter().map(|range| range.end - range.start).sum()
    }

    pub(crate) fn insert(&mut self, new: Range<u64>) {
        let first = self.0.partition_point(|range| range.end < new.start);
        let last = self.0.partition_point(|range| range.start <= new.end);
        let merged = self.0.drain(first..last);
        let merged = merged.fold(new, |all, one| all.start.min(one.start)..all.end.max(one.end));
        self.0.insert(first, merged);
    }

    /// Removes what continues `prefix`, and returns where that ends.
    pub(super) fn extend_prefix(&mut self, mut prefix: u64) -> u64 {
        while let Some(range) = self.0.front().filter(|range| range.start <= prefix) {
            prefix = prefix.max(range.end);
            self.0.pop_front();
        }
        prefix
    }

    /// Removes up to `max` offsets from the start.
    pub(super) fn take_first(&mut self, max: u64) -> Option<Range<u64>> {
        let first = self.0.front_mut()?;
        let taken = first.start..first.end.min(first.start + max);
        first.start = taken.end;
        if first.is_empty() {
            self.0.pop_front();
        }
        Some(taken)
    }
}
