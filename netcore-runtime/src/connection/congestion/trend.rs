//! Tells a queue that grows from a path that has become longer, without slowing down.
//!
//! A sender that outruns a bottleneck sees the delay rise round after round. A change of latency
//! raises it once, and then it is level. Times are in seconds.

use super::LEAST_RATE;
use super::delay::Delay;
use super::rounds::Round;

/// So many rises show a queue. One step in latency can fall into two rounds.
const RISES: u32 = 3;
/// A smaller rise may be a spike that swells gradually, and is cheaper to wait out.
const LEAST_QUEUE: f64 = 0.25;
/// A delay that has not risen for this long is the path's own.
const LEVEL_AFTER: f64 = 1.0;

#[derive(Debug, Clone, Copy)]
pub(super) enum Trending {
    Unclear,
    /// The path has become longer.
    Level,
    /// A queue has been growing since the round trip was `base`.
    Rising {
        base: f64,
    },
}

#[derive(Debug, Default)]
pub(super) struct Trend {
    /// The delay at the last rise.
    peak: f64,
    rises: u32,
    level_for: f64,
    creep: Option<Creep>,
}

/// A queue that grows very slowly passes for a longer path, but does so time after time.
#[derive(Debug, Clone, Copy)]
struct Creep {
    first_base: f64,
    last_base: f64,
    steps: u32,
}

impl Trend {
    pub(super) fn on_no_queue(&mut self, base: f64) {
        let creep = self.creep.filter(|creep| base > (creep.first_base + creep.last_base) / 2.0);
        *self = Self { creep, ..Self::default() };
    }

    /// Adds a round whose delay is above the tolerance.
    pub(super) fn add(&mut self, round: &Round, delay: &Delay) -> Trending {
        // A sender that sends next to nothing cannot slow down.
        let is_idle = round.sent < LEAST_RATE * (round.sent_until - round.sent_from);
        if round.least_delay > self.peak + delay.tolerance() / 2.0 {
            self.peak = round.least_delay;
            self.rises += u32::from(!is_idle);
            self.level_for = 0.0;
        } else {
            self.level_for += round.length;
        }

        let base = self.creep.map_or(delay.base(), |creep| creep.first_base);
        if self.rises >= RISES && round.least_delay - base > LEAST_QUEUE {
            return Trending::Rising { base };
        }
        if self.level_for < LEVEL_AFTER {
            return Trending::Unclear;
        }
        let steps = self.creep.map_or(0, |creep| creep.steps) + u32::from(!is_idle);
        if steps >= RISES {
            return Trending::Rising { base };
        }
        let creep = Creep { first_base: base, last_base: round.least_rtt, steps };
        *self = Self { creep: Some(creep), ..Self::default() };
        Trending::Level
    }
}
