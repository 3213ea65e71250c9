//! Empties a queue on the path, and measures the bottleneck meanwhile.
//!
//! While the delay rises or falls, the bottleneck is busy, so what gets through is its capacity.
//! While the delay is level, what gets through may be no more than what was sent. That can raise the
//! estimate but not lower it, or slowing down would be its own reason to slow down further.

use super::delay::Delay;
use super::rounds::Round;
use super::throughput::Throughput;

/// The share of the capacity that is sent meanwhile.
const DRAIN_SHARE: f64 = 0.48;
/// A delay that slowing down has not moved for this long is the path's own.
const FUTILE_AFTER: f64 = 0.7;
/// The delay has moved once it has changed by this many times the tolerance.
const MOVE: f64 = 1.05;
/// A queue is gone once it is under this share of the tolerance.
const GONE: f64 = 0.8;
/// In the estimate of the capacity, the weight of the rounds before the queue, and the weight that
/// earlier rounds keep. A radio link pauses all the time, so one round says little.
const PRIOR: f64 = 3.2;
const CAPACITY_MEMORY: f64 = 0.68;
/// A delay that falls by this many times the time spent slowing down was no queue of ours.
const HICCUP: f64 = 3.5;

#[derive(Debug, Clone, Copy)]
pub(super) enum DrainOutcome {
    /// There is still a queue. `rate` drains it.
    Draining {
        rate: f64,
    },
    Drained {
        capacity: f64,
    },
    /// The delay went away by itself. `rate` is the one from before.
    Hiccup {
        rate: f64,
    },
    /// What is left of the delay is the path's own.
    LongerPath {
        rate: f64,
    },
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Drain {
    since: f64,
    rate_before: f64,
    capacity: f64,
    /// The rounds in which the bottleneck was busy, the older with less weight.
    busy: Throughput,
    /// The rounds since the delay last moved.
    level: Throughput,
    level_rtt: f64,
    /// For how long packets that were sent at a lower rate have shown that delay.
    futile_for: f64,
    peak_rtt: f64,
}

impl Drain {
    /// `recent` is what got through just before.
    pub(super) fn new(now: f64, rate: f64, recent: Throughput) -> Self {
        let busy = recent.scaled(PRIOR);
        Self {
            since: now,
            rate_before: rate,
            busy,
            level_rtt: f64::NEG_INFINITY,
            ..Self::default()
        }
    }

    /// `arriving` is the share of bytes that random loss spares.
    pub(super) fn add(&mut self, round: &Round, delay: &Delay, arriving: f64) -> DrainOutcome {
        let queue = round.least_delay - delay.base();
        self.peak_rtt = self.peak_rtt.max(round.least_rtt);
        let fall = self.peak_rtt - round.least_rtt;
        let throughput = Throughput::of(round, arriving);
        if queue < GONE * delay.tolerance() {
            let slowed_for = (round.sent_until - self.since).max(0.0);
            return if fall > HICCUP * slowed_for + delay.tolerance() {
                DrainOutcome::Hiccup { rate: self.rate_before }
            } else {
                DrainOutcome::Drained { capacity: self.capacity.max(throughput.rate()) }
            };
        }

        self.level = self.level + throughput;
        let has_moved = (round.least_rtt - self.level_rtt).abs() > MOVE * delay.tolerance();
        // The delay of a full queue cannot rise.
        if has_moved || self.level.has_overflowed() {
            self.busy = self.busy.scaled(CAPACITY_MEMORY) + std::mem::take(&mut self.level);
            self.capacity = self.busy.rate();
            self.level_rtt = round.least_rtt;
            self.futile_for = 0.0;
        } else {
            self.capacity = self.capacity.max(self.level.rate());
            if round.sent_from >= self.since {
                self.futile_for += round.length.min(FUTILE_AFTER / 3.0);
            }
        }
        if self.futile_for >= FUTILE_AFTER {
            let had_queue = fall > delay.tolerance();
            let rate = if had_queue { self.capacity } else { self.rate_before };
            return DrainOutcome::LongerPath { rate };
        }
        DrainOutcome::Draining { rate: self.capacity * DRAIN_SHARE }
    }
}
