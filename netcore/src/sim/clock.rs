//! When each simulated machine runs.

use std::time::Duration;

/// When a machine runs its frames.
#[derive(Debug, Clone, Copy)]
pub(super) struct MachineClock {
    /// `None` for one frame at the end of each step.
    pub(super) period: Option<Duration>,
    pub(super) is_stalled: bool,
    last_frame: Duration,
}

impl MachineClock {
    pub(super) fn new(now: Duration) -> Self {
        Self { period: None, is_stalled: false, last_frame: now }
    }

    /// The times of its frames in the step from `start` to `end`.
    pub(super) fn frames(self, start: Duration, end: Duration) -> impl Iterator<Item = Duration> {
        let first = self.period.map_or(end, |period| (self.last_frame + period).max(start));
        let times = std::iter::successors(Some(first), move |&time| Some(time + self.period?));
        times.take_while(move |&time| time <= end && !self.is_stalled)
    }

    /// Starts a frame, and returns its `dt`.
    pub(super) fn advance(&mut self, now: Duration) -> Duration {
        now - std::mem::replace(&mut self.last_frame, now)
    }
}
