//! On the owner, the values of one field that the server may lack. Times are in microseconds.

use std::collections::VecDeque;

use netcore_runtime::world::CallSize;
use smallvec::SmallVec;

use super::channel::{REPEATS, TimedValue};
use super::rules::Packed;

pub(super) struct Outgoing {
    is_interpolated: bool,
    /// The value that the field had at the last sampling. `None` if that could not be sent.
    last: Option<Packed>,
    /// A newer one.
    unsampled: Option<Packed>,
    /// The last few samples with their times, oldest first.
    samples: VecDeque<(u64, Packed)>,
    /// Since when it has had a sample that no reliable call has carried.
    pub(super) uncommitted_since: Option<u64>,
}

impl Outgoing {
    /// For a field that has just been given the server's value.
    pub(super) fn new(taken: Option<Packed>, is_interpolated: bool) -> Self {
        Self {
            is_interpolated,
            last: taken,
            unsampled: None,
            samples: VecDeque::new(),
            uncommitted_since: None,
        }
    }

    pub(super) fn has_values(&self) -> bool {
        self.unsampled.is_some() || self.uncommitted_since.is_some()
    }

    /// Has the last value sent, as if it had just been written.
    pub(super) fn resend(&mut self) {
        if self.unsampled.is_none() {
            self.unsampled.clone_from(&self.last);
        }
    }

    /// Returns whether the value differs from the one before.
    pub(super) fn note_value(&mut self, value: Packed) -> bool {
        let is_changed = self.unsampled.as_ref().or(self.last.as_ref()) != Some(&value);
        if is_changed {
            self.unsampled = Some(value);
        }
        is_changed
    }

    /// Dates the value, if there is a new one. Returns whether there is. The last call was at `before`.
    pub(super) fn sample(&mut self, before: u64, now: u64) -> bool {
        let Some(value) = self.unsampled.take() else { return false };
        let has_rested = self.samples.back().is_none_or(|(time, _)| *time < before);
        let old = self.last.replace(value.clone());
        if has_rested || !self.is_interpolated {
            self.samples.clear();
        }
        // Without this, the server would spread the first step over the whole rest.
        if has_rested && self.is_interpolated {
            self.samples.extend(old.map(|old| (before, old)));
        }
        if self.samples.len() == REPEATS {
            self.samples.pop_front();
        }
        self.samples.push_back((now, value));
        self.uncommitted_since.get_or_insert(now);
        true
    }

    /// The newest `count` samples for a batch that is sent `now`, and what they add to it.
    pub(super) fn newest(
        &self,
        count: usize,
        now: u64,
    ) -> (SmallVec<[TimedValue; REPEATS]>, CallSize) {
        let samples = self.samples.iter().skip(self.samples.len().saturating_sub(count));
        let size = samples.clone().fold(CallSize::default(), |size, (_, value)| size + value.size);
        let values = samples.map(|(time, value)| TimedValue {
            age: u32::try_from(now.saturating_sub(*time)).unwrap_or(u32::MAX),
            value: value.wire.clone(),
        });
        (values.collect(), size)
    }
}
