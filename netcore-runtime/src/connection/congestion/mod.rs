//! Finds the rate that the path carries. Times are in seconds, and rates in bytes a second.
//!
//! A bottleneck shows in one of two ways. A deep queue delays packets ([`delay`]), and a shallow one
//! drops those that follow others closely ([`overflow`]). Other loss never lowers the rate. News of
//! either takes a round trip, so a [`window`] bounds what is sent meanwhile.
//!
//! | Phase | The rate | Ends when | Next |
//! |---|---|---|---|
//! | `Growing` | rises, ever faster, up to the budget | the delay shows a queue of ours | `Draining` |
//! | `Draining` | is below what gets through | the queue is gone | `Growing`, from just below the capacity |
//! | | | slowing down does not help, so the path is longer | `Growing`, from the rate before |
//! | any | | a queue overflows | `Growing`, from just below what got through |
//! | any | | a light sender's burst overflows one | `Searching`, from there |
//! | `Searching` | rises fast, as the path may carry far more | as `Growing` does | |
//!
//! A step in latency looks like a queue at first. So a sender that is application-limited, or has met
//! no deep queue of late, is *patient*: it slows down only if the delay keeps rising ([`trend`]).

mod delay;
mod drain;
mod overflow;
mod return_path;
mod rounds;
mod throughput;
mod trend;
mod usual_rate;
mod window;

use std::time::Duration;

use tracing::trace;

use self::delay::Delay;
use self::drain::{Drain, DrainOutcome};
use self::overflow::OverflowDetector;
pub(super) use self::overflow::PacketOutcome;
use self::return_path::ReturnPath;
pub(super) use self::return_path::Timestamp;
use self::rounds::{AckSample, Round, Rounds};
use self::throughput::Throughput;
use self::trend::{Trend, Trending};
use self::usual_rate::UsualRate;
use self::window::Window;
use super::sent::AckSummary;

const LEAST_RATE: f64 = 400.0;
/// The limit of a connection without a budget.
const UNLIMITED: f64 = 1e10;
/// The share of the capacity that is sent once a queue is gone.
const RESUME_SHARE: f64 = 0.86;
/// The growth in a second: at first, its rise with the square of the time, and at most.
const FIRST_GROWTH: f64 = 0.1;
const GROWTH_RISE: f64 = 0.5;
const MOST_GROWTH: f64 = 2.0;
/// A search grows as if it had been growing for this long.
const SEARCH_AGE: f64 = 1.5;
/// The share of the growth that is left while the delay hints at a queue.
const DELAYED_GROWTH: f64 = 0.6;
/// The share of the tolerance from which it does.
const HINT: f64 = 0.13;
/// The share of the growth that is left behind a shallow queue, where too much means loss.
const SHALLOW_GROWTH: f64 = 0.3;
/// On a longer round trip the rate grows more slowly, as news of a queue takes longer.
const BRISK_RTT: f64 = 0.2;
/// A round counts for no more than this much growth, as a long one means that acks were missing.
const LONGEST_ROUND: f64 = 0.3;
/// What the window has held back is made up for with this share more, and for at most this long.
const CATCH_UP: f64 = 0.3;
const MOST_POSTPONED: f64 = 0.12;
/// The weight that earlier rounds keep in the recent throughput.
const RECENT_MEMORY: f64 = 0.36;
/// About how many rounds the share of random loss is taken over.
const LOSS_MEMORY: f64 = 16.0;
/// A sender that has not spent a frame's allowance for this long is application-limited.
const LIGHT_AFTER: f64 = 0.5;
/// How long a deep queue, and a queue that overflowed, are remembered.
const DEEP_QUEUE_MEMORY: f64 = 20.0;
const OVERFLOW_MEMORY: f64 = 10.0;

#[derive(Debug)]
pub(super) struct Congestion {
    limit: f64,
    rate: f64,
    usual: UsualRate,
    phase: CongestionPhase,
    rounds: Rounds,
    delay: Delay,
    return_path: ReturnPath,
    trend: Trend,
    window: Window,
    overflow: OverflowDetector,
    /// The share of bytes that arrive while there is no queue.
    arriving: f64,
    /// The bytes that the window has held back, and that may still be made up for.
    postponed: f64,
    /// What got through in the last rounds.
    recent: Throughput,
    /// When a frame last spent its allowance.
    full_at: f64,
    /// When the path last proved to have a deep queue, and when any queue last overflowed.
    deep_queue_at: f64,
    overflow_at: f64,
}

#[derive(Debug, Clone, Copy)]
enum CongestionPhase {
    Growing { age: f64 },
    Searching,
    Draining(Drain),
}

impl Congestion {
    pub(super) fn new(budget: Option<u32>) -> Self {
        let limit = budget.map_or(UNLIMITED, f64::from);
        Self {
            limit,
            rate: limit,
            usual: UsualRate::default(),
            phase: CongestionPhase::Growing { age: 0.0 },
            rounds: Rounds::default(),
            delay: Delay::new(),
            return_path: ReturnPath::new(),
            trend: Trend::default(),
            window: Window::default(),
            overflow: OverflowDetector::default(),
            arriving: 1.0,
            postponed: 0.0,
            recent: Throughput::default(),
            full_at: f64::NEG_INFINITY,
            deep_queue_at: f64::NEG_INFINITY,
            overflow_at: f64::NEG_INFINITY,
        }
    }

    /// `None` on a connection without a budget, unless its path has overflowed.
    #[inline]
    pub(super) fn rate(&self) -> Option<f64> {
        (self.rate < UNLIMITED).then_some(self.rate)
    }

    /// Starts a frame that is `length` long, and returns the bytes that it may send.
    pub(super) fn start_frame(&mut self, now: Duration, length: f64, in_flight: u64) -> f64 {
        let now = now.as_secs_f64();
        self.delay.add_frame(length);
        let load = window::SenderLoad {
            rate: self.rate,
            in_flight: in_flight as f64,
            is_patient: self.is_patient(now),
        };
        let due = self.rate * length;
        let wanted = due + self.postponed.min(CATCH_UP * due);
        let allowance = wanted.min(self.window.room(now, &load, &self.delay));
        self.postponed = (self.postponed + due - allowance).clamp(0.0, MOST_POSTPONED * self.rate);
        allowance
    }

    /// Notes that this frame has spent its allowance.
    pub(super) fn on_full_frame(&mut self, now: Duration) {
        let now = now.as_secs_f64();
        if self.is_light(now) && !matches!(self.phase, CongestionPhase::Draining(_)) {
            // What a light sender happened to send is no measure of the path.
            self.rounds = Rounds::default();
            self.recent = Throughput::default();
        }
        self.full_at = now;
    }

    /// Whether the path has of late dropped packets for following others.
    pub(super) fn has_shallow_queue(&self, now: Duration) -> bool {
        now.as_secs_f64() - self.overflow_at < OVERFLOW_MEMORY
    }

    fn is_light(&self, now: f64) -> bool {
        now - self.full_at > LIGHT_AFTER
    }

    fn is_patient(&self, now: f64) -> bool {
        let is_healthy = now - self.deep_queue_at > DEEP_QUEUE_MEMORY;
        self.is_light(now) || (is_healthy && !self.window.is_starting(now))
    }

    pub(super) fn on_acks(&mut self, now: Duration, acks: &AckSummary) {
        let now = now.as_secs_f64();
        self.rounds.on_acked(acks.bytes as f64);
        let Some(newest) = &acks.newest else { return };
        self.window.on_ack(now, newest.span.as_secs_f64());
        let (Some(rtt), Some(timestamp)) = (acks.rtt, acks.timestamp) else { return };

        let measured = rtt.as_secs_f64();
        let rtt = self.return_path.discount(now, measured, timestamp);
        self.window.on_held_up_ack(now, measured - rtt);
        self.delay.add(rtt);
        let sample = AckSample {
            sent_at: newest.sent_at.as_secs_f64(),
            sent_through: newest.sent_through as f64,
            rtt,
            explained: self.delay.explained(newest, self.rate),
        };
        if rtt - self.delay.base() < self.delay.tolerance() {
            self.window.on_prompt_ack(acks.bytes as f64);
        }
        if let Some(round) = self.rounds.add(sample, self.delay.tolerance()) {
            self.on_round(now, &round);
        }
    }

    /// Notes whether a packet arrived. Call it in the order of sending.
    #[inline]
    pub(super) fn on_outcome(&mut self, now: Duration, outcome: &PacketOutcome) {
        let Some(delivery_rate) = self.overflow.add(now, outcome) else { return };
        trace!(rate = self.rate, delivery_rate, "a queue on the path overflows");
        self.overflow_at = now.as_secs_f64();
        // A queue that overflows without showing as delay is shallow, and cannot be behind a later spike.
        let is_deep = matches!(self.phase, CongestionPhase::Draining(_));
        self.deep_queue_at = if is_deep { self.overflow_at } else { f64::NEG_INFINITY };
        self.trend = Trend::default();
        self.resume(self.rate.min(delivery_rate) * RESUME_SHARE);
        self.usual = UsualRate::default();
        // The link stood idle between a light sender's bursts, so what got through is only a lower bound.
        if self.is_light(self.overflow_at) {
            self.phase = CongestionPhase::Searching;
        }
    }

    fn on_round(&mut self, now: f64, round: &Round) {
        if self.rate().is_none() {
            return;
        }
        let has_queue = round.least_delay - self.delay.base() > self.delay.tolerance();
        match self.phase {
            CongestionPhase::Draining(drain) => self.drain(now, drain, round),
            _ if !has_queue => {
                self.trend.on_no_queue(self.delay.base());
                self.grow(now, round);
            }
            _ if !self.is_patient(now) => self.start_drain(now, round),
            _ => match self.trend.add(round, &self.delay) {
                Trending::Unclear => {}
                Trending::Level => self.delay.rebase(round.least_rtt),
                Trending::Rising { base } => {
                    self.delay.rebase(base);
                    self.start_drain(now, round);
                }
            },
        }
        let throughput = Throughput::of(round, self.arriving);
        self.recent = self.recent.scaled(RECENT_MEMORY) + throughput;
        self.usual.add(self.rate, round.length);
    }

    fn grow(&mut self, now: f64, round: &Round) {
        if round.sent > 0.0 {
            self.arriving += ((round.acked / round.sent).min(2.0) - self.arriving) / LOSS_MEMORY;
        }
        if self.rate == self.limit {
            return;
        }
        let mut step = round.length.min(LONGEST_ROUND);
        step *= (BRISK_RTT / self.delay.base()).min(1.0);
        if round.least_delay - self.delay.base() > HINT * self.delay.tolerance() {
            step *= DELAYED_GROWTH;
        }
        let mut age = SEARCH_AGE;
        if let CongestionPhase::Growing { age: phase_age } = &mut self.phase {
            if now - self.overflow_at < OVERFLOW_MEMORY {
                step *= SHALLOW_GROWTH;
            }
            age = *phase_age;
            *phase_age += step;
        }
        let growth = if self.is_light(now) {
            // A rate that is not used can queue nothing.
            MOST_GROWTH
        } else {
            (FIRST_GROWTH + GROWTH_RISE * age * age).min(MOST_GROWTH) + self.usual.pull(self.rate)
        };
        self.set_rate(self.rate * (1.0 + growth * step));
    }

    fn start_drain(&mut self, now: f64, round: &Round) {
        trace!(rate = self.rate, rtt = round.least_rtt, "a queue builds on the path");
        self.trend = Trend::default();
        self.drain(now, Drain::new(now, self.rate, self.recent), round);
    }

    fn drain(&mut self, now: f64, mut drain: Drain, round: &Round) {
        let outcome = drain.add(round, &self.delay, self.arriving);
        trace!(?outcome, rtt = round.least_rtt, "draining");
        match outcome {
            DrainOutcome::Draining { rate } => {
                self.set_rate(rate);
                self.phase = CongestionPhase::Draining(drain);
            }
            DrainOutcome::Drained { capacity } => {
                self.deep_queue_at = now;
                self.delay.on_drained();
                let caution = self.usual.on_capacity(capacity);
                self.resume(capacity * RESUME_SHARE * caution);
            }
            DrainOutcome::Hiccup { rate } => self.resume(rate),
            DrainOutcome::LongerPath { rate } => {
                self.delay.rebase(round.least_rtt);
                self.resume(rate);
            }
        }
    }

    fn resume(&mut self, rate: f64) {
        self.set_rate(rate);
        self.phase = CongestionPhase::Growing { age: 0.0 };
    }

    fn set_rate(&mut self, rate: f64) {
        debug_assert!(!rate.is_nan());
        self.rate = rate.max(LEAST_RATE).min(self.limit);
    }
}
