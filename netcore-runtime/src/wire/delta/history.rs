//! The recent values of fields, to know how far a client's value can be from the present one.
//!
//! A field is stored as words: its [`FieldVersion`], and then its lanes. When it changes, those
//! words are copied to the log of that tick, so each version leads to the one before it. All
//! objects share the logs, whose size therefore follows how much changes and not how much there is.

use std::collections::VecDeque;

use crate::wire::{Tick, prefetch_at};

/// A client that is further behind than the logs reach gets numbers whole. They cover at most this
/// many ticks.
const MOST_TICKS: usize = 64;
/// Past this many words in all, they cover only as few as `FEWEST_TICKS`.
const USUAL_WORDS: usize = 1 << 20;
const FEWEST_TICKS: usize = 16;
/// Actors are written in the order in which they were logged, so these words further on in a log
/// are soon needed too.
const WORDS_AHEAD: usize = 64;
const OFFSET_BITS: u32 = 22;
/// The offset of a value that was not logged.
const NOT_LOGGED: usize = (1 << OFFSET_BITS) - 1;

/// When a field last changed, and where that tick's log has the value that it replaced.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct FieldVersion(pub(crate) u64);

impl FieldVersion {
    /// For a first value, or a field without lanes.
    #[inline]
    pub(crate) fn unlogged(tick: Tick) -> Self {
        Self::new(tick, NOT_LOGGED)
    }

    #[inline]
    fn new(tick: Tick, offset: usize) -> Self {
        Self(tick.0 << OFFSET_BITS | offset as u64)
    }

    /// `NEVER` for a field that has not had a value that could be sent.
    #[inline]
    pub(crate) fn tick(self) -> Tick {
        Tick(self.0 >> OFFSET_BITS)
    }

    #[inline]
    fn offset(self) -> usize {
        self.0 as usize & NOT_LOGGED
    }
}

#[derive(Debug, Default)]
pub(crate) struct History {
    /// The tick of `current`.
    tick: Tick,
    current: Vec<u64>,
    /// The logs of the ticks before, newest first.
    earlier: VecDeque<Vec<u64>>,
    /// The words in `earlier`.
    words: usize,
    /// Empty logs, so that a steady game allocates nothing.
    spare: Vec<Vec<u64>>,
}

impl History {
    /// Call it for each tick in turn.
    pub(crate) fn begin_tick(&mut self, tick: Tick) {
        self.tick = tick;
        let expected = self.current.len();
        self.words += expected;
        self.earlier.push_front(std::mem::take(&mut self.current));
        while self.earlier.len() >= MOST_TICKS
            || (self.earlier.len() >= FEWEST_TICKS && self.words > USUAL_WORDS)
        {
            let Some(mut oldest) = self.earlier.pop_back() else { break };
            self.words -= oldest.len();
            oldest.clear();
            // The room that a burst took is given back.
            if self.spare.len() < 3 && oldest.capacity() <= 8 * expected + 4096 {
                self.spare.push(oldest);
            }
        }
        self.current = self.spare.pop().unwrap_or_default();
        if self.current.capacity() < expected + expected / 8 {
            self.current.reserve_exact(expected + expected / 2);
        }
    }

    /// Logs the words of a field that is about to change, and returns its new version.
    #[inline(always)]
    pub(crate) fn log(&mut self, field: &[u64]) -> FieldVersion {
        let offset = self.current.len();
        if offset + field.len() >= NOT_LOGGED {
            return FieldVersion::unlogged(self.tick);
        }
        self.current.extend_from_slice(field);
        FieldVersion::new(self.tick, offset)
    }

    /// The earlier values that a field has had since `baseline`.
    #[inline(always)]
    pub(crate) fn since(&self, field: &[u64], baseline: Tick) -> EarlierValues<'_> {
        EarlierValues { history: self, version: FieldVersion(field[0]), len: field.len(), baseline }
    }
}

/// Gives the lanes of each value, newest first, as far as the logs go back.
pub(crate) struct EarlierValues<'a> {
    history: &'a History,
    version: FieldVersion,
    len: usize,
    baseline: Tick,
}

impl EarlierValues<'_> {
    /// Whether every value has been given.
    #[inline(always)]
    pub(crate) fn has_reached_baseline(&self) -> bool {
        self.version.tick() <= self.baseline
    }
}

impl<'a> Iterator for EarlierValues<'a> {
    type Item = &'a [u64];

    #[inline(always)]
    fn next(&mut self) -> Option<&'a [u64]> {
        if self.has_reached_baseline() {
            return None;
        }
        let log = match self.history.tick.since(self.version.tick()) as usize {
            0 => &self.history.current,
            age => self.history.earlier.get(age - 1)?,
        };
        let offset = self.version.offset();
        let replaced = log.get(offset..offset + self.len)?;
        for line in 0..self.len.div_ceil(8) {
            prefetch_at(log, offset + WORDS_AHEAD + 8 * line);
        }
        self.version = FieldVersion(replaced[0]);
        Some(&replaced[1..])
    }
}

#[cfg(test)]
mod tests {
    use super::{FieldVersion, History, Tick};

    fn change(history: &mut History, field: &mut [u64; 2], value: u64) {
        *field = [history.log(field).0, value];
    }

    #[test]
    fn every_value_since_the_baseline_is_visited_or_the_search_is_refused() {
        for pause in [1, 63, 64, 65_534, 65_535, 65_536, 70_000] {
            let mut history = History::default();
            let mut field = [FieldVersion::unlogged(Tick::FIRST).0, 1000];
            let first = Tick::FIRST.next();
            let second = first.plus(pause);
            history.begin_tick(first);
            change(&mut history, &mut field, 15);
            for ticks in 1..=pause {
                history.begin_tick(first.plus(ticks));
            }
            change(&mut history, &mut field, 10);

            let values_since = |baseline| {
                let mut earlier = history.since(&field, baseline);
                let values: Vec<_> = earlier.by_ref().map(|old| old[0]).collect();
                earlier.has_reached_baseline().then_some(values)
            };
            assert_eq!(values_since(second), Some(vec![]));
            assert_eq!(values_since(second.previous()), Some(vec![15]));
            assert_eq!(values_since(first.previous()), (pause < 64).then(|| vec![15, 1000]));
            assert_eq!(values_since(Tick::FIRST.previous()), None, "before its first value");
        }
    }

    #[test]
    fn a_busy_world_keeps_fewer_ticks() {
        let mut history = History::default();
        for ticks in 0..100 {
            history.begin_tick(Tick::FIRST.plus(ticks));
            history.log(&vec![0; 200_000]);
        }
        assert_eq!(history.earlier.len() + 1, super::FEWEST_TICKS);
    }
}
