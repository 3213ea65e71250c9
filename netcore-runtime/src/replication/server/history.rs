//! The recent values of lanes, to know how far a client's value can be from the present one.
//!
//! All objects share one log, so its size follows how much changes, not how much there is.

use std::collections::VecDeque;

use crate::replication::Tick;
use crate::wire::{Lane, prefetch};

/// A connection further behind than this many ticks gets numbers whole.
const TICKS: usize = 64;
const MAX_ENTRIES: usize = 1 << 21;

/// Leads to an object's most recent change of a lane.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct HistoryLink {
    /// Zero, which the log starts after, if there is none.
    position: u64,
    tick: Tick,
}

#[derive(Debug)]
struct Entry {
    replaced: u64,
    /// How far back the object's entry before this one is, in entries and in ticks. One that is too
    /// far for these has left the log, and still seems to have.
    earlier: (u32, u16),
    lane: u16,
}

#[derive(Debug)]
pub(super) struct History {
    entries: VecDeque<Entry>,
    /// The position of the first entry.
    start: u64,
    /// The position at which each recent tick began.
    tick_starts: VecDeque<u64>,
}

impl Default for History {
    fn default() -> Self {
        Self { entries: VecDeque::new(), start: 1, tick_starts: VecDeque::new() }
    }
}

impl History {
    fn end(&self) -> u64 {
        self.start + self.entries.len() as u64
    }

    pub(super) fn begin_tick(&mut self) {
        self.tick_starts.push_back(self.end());
        while self.tick_starts.len() > TICKS || self.entries.len() > MAX_ENTRIES {
            self.tick_starts.pop_front();
            let keep_from = self.tick_starts.front().copied().unwrap_or(self.end());
            self.entries.drain(..(keep_from - self.start) as usize);
            self.start = keep_from;
        }
    }

    #[inline]
    pub(super) fn record(
        &mut self,
        link: &mut HistoryLink,
        tick: Tick,
        lane: usize,
        replaced: u64,
    ) {
        let earlier = std::mem::replace(link, HistoryLink { position: self.end(), tick });
        let entries = u32::try_from(link.position - earlier.position).unwrap_or(u32::MAX);
        let ticks = u16::try_from(tick.0 - earlier.tick.0).unwrap_or(u16::MAX);
        self.entries.push_back(Entry { replaced, earlier: (entries, ticks), lane: lane as u16 });
    }

    #[inline]
    pub(super) fn prefetch(&self, link: HistoryLink) {
        self.entries
            .get(link.position.wrapping_sub(self.start) as usize)
            .inspect(|it| prefetch(*it));
    }

    /// Sets each lane's `reach` to its greatest distance from any value that it has had since
    /// `baseline`. False if the log does not go back that far.
    #[inline]
    pub(super) fn measure(
        &self,
        mut link: HistoryLink,
        baseline: Tick,
        (lanes, values): (&[Lane], &[u64]),
        reach: &mut [u64],
    ) -> bool {
        if lanes.len() > usize::from(u16::MAX) {
            return false;
        }
        while link.tick > baseline {
            let Some(index) = link.position.checked_sub(self.start) else { return false };
            let Entry { earlier, lane, replaced } = self.entries[index as usize];
            let lane = usize::from(lane);
            reach[lane] = reach[lane].max(lanes[lane].distance(values[lane], replaced));
            link.position -= u64::from(earlier.0);
            link.tick.0 -= u64::from(earlier.1);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::{History, HistoryLink};
    use crate::replication::Tick;
    use crate::wire::Lane;

    #[test]
    fn a_reach_covers_every_value_since_the_baseline_or_is_refused() {
        for pause in [1, 63, 64, 65_534, 65_535, 65_536, 70_000] {
            let (mut history, mut link) = (History::default(), HistoryLink::default());
            let (first, second) = (Tick::FIRST, Tick(Tick::FIRST.0 + pause));
            history.begin_tick();
            history.record(&mut link, first, 0, 1000);
            (0..pause).for_each(|_| history.begin_tick());
            history.record(&mut link, second, 0, 15);
            let reach_since = |baseline| {
                let mut reach = [0];
                let lanes = (&[Lane::Unsigned][..], &[10][..]);
                history.measure(link, baseline, lanes, &mut reach).then_some(reach[0])
            };
            assert_eq!(reach_since(second), Some(0));
            assert_eq!(reach_since(second.previous()), Some(5));
            assert_eq!(reach_since(first.previous()), (pause < 64).then_some(990), "{pause}");
        }
    }
}
