//! A value's samples over time. A client draws from one and a server rewinds by one, so both find
//! the same value at the same time.

use std::collections::VecDeque;

use netcore_derive::NetValue;
use netcore_runtime::wire::prefetch;

use super::Interpolate;
use super::interpolate::blend;

/// The most samples that one field keeps.
pub(super) const MAX_SAMPLES: usize = 1024;
/// After a longer gap, a value without a velocity is taken to have rested.
const SHORTEST_REST: f64 = 0.25;
/// After a longer gap, any value is.
const LONGEST_OUTAGE: f64 = 2.0;
/// A gap of this many updates may be loss.
const LOST_UPDATES: f64 = 3.0;
const PERIOD_UNIT: f64 = 0.01;

/// Counts teleports, so that a lost update hides none.
#[derive(NetValue, Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) struct Teleports(u8);

impl Teleports {
    /// A count that none near this one equals, so the way to any of those is a jump.
    pub(super) fn unrelated(self) -> Self {
        Self(self.0.wrapping_add(128))
    }

    pub(super) fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }

    pub(super) fn since(self, earlier: Self) -> usize {
        self.0.wrapping_sub(earlier.0).into()
    }
}

/// What is sent beside a value.
#[derive(NetValue, Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) struct Stamp {
    /// The low bits of the time at which the server had the value.
    millis: u16,
    /// The time between the actor's updates, by which it is drawn later than others.
    period: u8,
    pub(super) teleports: Teleports,
}

impl Stamp {
    #[inline]
    pub(super) fn set(&mut self, time: f64, period: f64) {
        self.millis = nearest_whole(time * 1e3).max(0) as u16;
        self.period = nearest_whole(period / PERIOD_UNIT).min(u8::MAX.into()) as u8;
    }

    /// The time that it stands for, within half a minute of `near`.
    #[inline]
    pub(super) fn time(self, near: f64) -> f64 {
        time_near(self.millis, near)
    }

    /// How far its time can lie after the send that carries it. A tick's result holds for a moment
    /// up to two ticks ahead. The period is a tick at least, or else that is under two of the
    /// period's units.
    #[inline]
    pub(super) fn greatest_lead(self) -> f64 {
        2.0 * (self.period() + 2.0 * PERIOD_UNIT)
    }

    #[inline]
    pub(super) fn period(self) -> f64 {
        f64::from(self.period) * PERIOD_UNIT
    }
}

/// The time within half a minute of `near` whose milliseconds have these low bits.
#[inline]
pub(super) fn time_near(millis: u16, near: f64) -> f64 {
    let near = nearest_whole(near * 1e3);
    (near as f64 + f64::from(millis.wrapping_sub(near as u16) as i16)) / 1e3
}

/// Rounds a number that is not negative. `f64::round` is a library call on most targets.
#[inline]
fn nearest_whole(number: f64) -> i64 {
    (number + 0.5) as i64
}

#[derive(Debug, Clone)]
pub(super) struct Sample<T> {
    pub(super) time: f64,
    pub(super) teleports: Teleports,
    pub(super) value: T,
}

/// In the order of time.
#[derive(Debug)]
pub(super) struct Timeline<T>(VecDeque<Sample<T>>);

impl<T> Default for Timeline<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> Timeline<T> {
    /// Prefetches the oldest samples, which are drawn, and the newest.
    #[inline]
    pub(super) fn prefetch(&self) {
        for sample in self.0.iter().take(3).chain(self.0.back()) {
            prefetch(&sample.time);
            prefetch(&sample.value);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }
}

impl<T: Interpolate> Timeline<T> {
    pub(super) fn newest(&self) -> Option<&Sample<T>> {
        self.0.back()
    }

    /// Adds a sample to those that come every `interval` while the value changes. Returns the time
    /// from which the timeline now reads differently.
    pub(super) fn push(&mut self, sample: Sample<T>, interval: f64) -> f64 {
        let Some(last) = self.0.back_mut() else {
            self.0.push_back(sample);
            return f64::NEG_INFINITY;
        };
        let gap = sample.time - last.time;
        let mut since = last.time;
        if gap <= 0.0 {
            *last = Sample { time: since, ..sample };
            return since;
        }
        let may_coast = || gap <= LONGEST_OUTAGE && last.value.extrapolate(0.0).is_some();
        if gap > SHORTEST_REST.max(interval * LOST_UPDATES) && !may_coast() {
            since = sample.time - interval;
            let end_of_rest = Sample { time: since, ..last.clone() };
            self.0.push_back(end_of_rest);
        }
        self.0.push_back(sample);
        while self.0.len() > MAX_SAMPLES {
            self.0.pop_front();
        }
        since
    }

    /// Drops what no reading from `time` on needs.
    pub(super) fn forget_before(&mut self, time: f64) {
        while self.0.get(1).is_some_and(|second| second.time <= time) {
            self.0.pop_front();
        }
    }

    /// Drops all but the newest `count` samples.
    pub(super) fn keep_last(&mut self, count: usize) {
        self.0.drain(..self.0.len().saturating_sub(count));
    }

    /// Drops all but the newest sample.
    pub(super) fn keep_newest(&mut self) {
        self.keep_last(1);
    }

    /// Drops the samples from before the newest teleport.
    pub(super) fn forget_before_teleport(&mut self) {
        let Some(newest) = self.newest().map(|sample| sample.teleports) else { return };
        if let Some(last_before) = self.0.iter().rposition(|sample| sample.teleports != newest) {
            self.0.drain(..=last_before);
        }
    }

    /// The value at `time`. Beyond either end, it is that end's.
    pub(super) fn at(&self, time: f64) -> Option<Sample<T>> {
        // A client has just forgotten all but one of the samples before `time`.
        let next = match self.0.get(1) {
            Some(second) if second.time > time => 1,
            _ => self.0.partition_point(|sample| sample.time <= time),
        };
        let from = self.0.get(next.saturating_sub(1))?;
        let is_on_the_way = |to: &&Sample<T>| {
            to.teleports == from.teleports && from.time.is_finite() && to.time > from.time
        };
        let value = match self.0.get(next).filter(is_on_the_way) {
            Some(to) => blend(&from.value, &to.value, (time - from.time) / (to.time - from.time)),
            None => from.value.clone(),
        };
        Some(Sample { time, teleports: from.teleports, value })
    }
}
