//! Lowers the rate when a queue builds on the path, which shows as a rising round-trip time.
//! Loss alone never lowers it: on a radio link, loss says nothing about the load.
//!
//! While there is a queue the bottleneck is busy, so what gets through is its capacity. The sender
//! stays well below that until the queue is gone, resumes just below it, and then speeds up, gently
//! at first. If slowing down does not shorten the round trip, it was no queue of ours but a longer
//! path, and the rate goes back. Times are in seconds, and rates in bytes a second.

use std::time::Duration;

use super::delay::Delay;
use super::packet::MAX_PACKET_BYTES;
use super::rounds::{Round, Rounds};

const LEAST_RATE: f64 = MAX_PACKET_BYTES as f64;
/// A queue is drained in about this time, plus two round trips.
const DRAIN_TIME: f64 = 0.5;
/// The least and the greatest share of the capacity that is sent meanwhile.
const DRAIN_SHARES: (f64, f64) = (0.3, 0.85);
/// The share of the capacity that is sent once the queue is gone.
const RESUME_SHARE: f64 = 0.92;
/// The growth in a second: at first, its rise with the square of the time, and at most.
const GROWTH: (f64, f64, f64) = (0.04, 0.03, 0.7);
/// On a longer round trip the rate grows more slowly, as news of a queue takes longer.
const BRISK_RTT: f64 = 0.2;
/// A round counts for no more than this much growth, as a long one means that acks were missing.
const LONGEST_ROUND: f64 = 0.5;
/// A rate of which less than this share gets through has outrun the path, or is not used.
const LAGGING: f64 = 0.8;
/// A delay that slowing down has not moved for this long is the path's own.
const FUTILE_AFTER: f64 = 0.7;
/// A queue has not drained unless the round trip has fallen by this much.
const LEAST_FALL: f64 = 0.01;
/// The weight that earlier rounds keep in the estimate of the capacity.
const CAPACITY_MEMORY: f64 = 0.7;
/// About how many rounds the share of random loss is taken over.
const LOSS_MEMORY: f64 = 16.0;

#[derive(Debug)]
pub(super) struct Congestion {
    limit: f64,
    rate: f64,
    rounds: Rounds,
    delay: Delay,
    /// The share of bytes that arrive while there is no queue.
    arriving: f64,
    /// For how long next to nothing has been sent.
    idle_for: f64,
    phase: Phase,
}

#[derive(Debug, Clone, Copy)]
enum Phase {
    Growing { age: f64 },
    Draining(Drain),
}

#[derive(Debug, Clone, Copy, Default)]
struct Drain {
    since: f64,
    rate_before: f64,
    /// The rate to go on with if the rest of the delay is the path's own.
    resume_at: f64,
    /// The sums of the recent rounds.
    sent: f64,
    acked: f64,
    length: f64,
    peak_rtt: f64,
    /// The round trip when it last moved, and for how long it has not.
    level_rtt: f64,
    level_for: f64,
}

impl Congestion {
    pub(super) fn new(limit: f64, now: Duration) -> Self {
        Self {
            limit,
            rate: limit,
            rounds: Rounds::new(now.as_secs_f64()),
            delay: Delay::new(),
            arriving: 1.0,
            idle_for: 0.0,
            phase: Phase::Growing { age: 0.0 },
        }
    }

    pub(super) fn rate(&self) -> f64 {
        self.rate
    }

    pub(super) fn on_frame(&mut self, length: f64) {
        self.delay.add_frame(length);
    }

    pub(super) fn on_sent(&mut self, now: Duration, bytes: usize) {
        self.rounds.on_sent(now.as_secs_f64(), bytes as f64);
    }

    pub(super) fn on_acks(&mut self, now: Duration, bytes: usize, rtt: Option<Duration>) {
        let (now, rtt) = (now.as_secs_f64(), rtt.map(|rtt| rtt.as_secs_f64()));
        rtt.inspect(|&rtt| self.delay.add(rtt));
        let Some(round) = self.rounds.on_acks(now, bytes as f64, rtt, self.delay.tolerance())
        else {
            return;
        };
        let is_idle = round.sent < LEAST_RATE * round.length / 2.0;
        self.idle_for = if is_idle { self.idle_for + round.length } else { 0.0 };
        let burst = round.burst / self.rate.max(round.acked / round.length);
        let (rate, phase) = match (self.phase, self.delay.queue(round.least_rtt, burst)) {
            (Phase::Growing { age }, None) => self.grow(age, &round),
            // So little was sent that slowing down could not help.
            (Phase::Growing { .. }, Some(_)) if is_idle => {
                if self.idle_for > FUTILE_AFTER {
                    self.delay.rebase(round.least_rtt);
                }
                return;
            }
            (Phase::Growing { .. }, Some(queue)) => {
                self.delay.begin_queue(self.rate);
                let drain = Drain {
                    since: now,
                    rate_before: self.rate,
                    resume_at: self.rate,
                    ..Drain::default()
                };
                self.drain(drain, queue, &round)
            }
            (Phase::Draining(drain), Some(queue)) => self.drain(drain, queue, &round),
            (Phase::Draining(drain), None) => self.finish(drain, now, &round),
        };
        (self.rate, self.phase) = (rate.max(LEAST_RATE).min(self.limit), phase);
    }

    fn grow(&mut self, age: f64, round: &Round) -> (f64, Phase) {
        if round.sent > 0.0 {
            self.arriving += ((round.acked / round.sent).min(2.0) - self.arriving) / LOSS_MEMORY;
        }
        let step =
            round.length.min(LONGEST_ROUND) * (BRISK_RTT / self.delay.base()).min(1.0).sqrt();
        // A queue that is too short to be sure of, while less gets through than is allowed.
        let gets_through = round.acked / round.length / self.arriving.clamp(0.1, 1.0);
        let is_delayed = round.least_rtt - self.delay.base() > self.delay.tolerance() / 3.0;
        if is_delayed && gets_through < LAGGING * self.rate {
            return (self.rate, Phase::Growing { age });
        }
        let (first, rise, most) = GROWTH;
        let growth = (first + rise * age * age).min(most);
        (self.rate * (1.0 + growth * step), Phase::Growing { age: age + step })
    }

    fn drain(&mut self, mut drain: Drain, queue: f64, round: &Round) -> (f64, Phase) {
        drain.sent = drain.sent * CAPACITY_MEMORY + round.sent;
        drain.acked = drain.acked * CAPACITY_MEMORY + round.acked;
        drain.length = drain.length * CAPACITY_MEMORY + round.length;
        let (capacity, rtt, tolerance) =
            (self.capacity(&drain), round.least_rtt, self.delay.tolerance());
        drain.peak_rtt = drain.peak_rtt.max(rtt);

        let rise = rtt - drain.level_rtt;
        if round.sent_from < drain.since || rise < -tolerance / 3.0 || rise > tolerance {
            (drain.level_rtt, drain.level_for) = (rtt, 0.0);
            if drain.peak_rtt - rtt > tolerance {
                drain.resume_at = capacity * RESUME_SHARE;
            }
        } else {
            drain.level_for += round.length.min(FUTILE_AFTER / 3.0);
        }
        if drain.level_for >= FUTILE_AFTER {
            self.delay.rebase(rtt);
            return (drain.resume_at, Phase::Growing { age: 0.0 });
        }
        let share = 1.0 - queue / (DRAIN_TIME + 2.0 * self.delay.base());
        (capacity * share.clamp(DRAIN_SHARES.0, DRAIN_SHARES.1), Phase::Draining(drain))
    }

    /// The round trip shows no queue any more.
    fn finish(&mut self, drain: Drain, now: f64, round: &Round) -> (f64, Phase) {
        let (fall, growing) = (drain.peak_rtt - round.least_rtt, Phase::Growing { age: 0.0 });
        let slowed_for = now - round.least_rtt - drain.since;
        if fall >= LEAST_FALL && fall > slowed_for {
            // No queue drains that fast, so it was a hiccup of the path.
            (drain.rate_before, growing)
        } else if fall < LEAST_FALL || self.delay.is_in_doubt() {
            self.drain(drain, 0.0, round)
        } else {
            (self.capacity(&drain) * RESUME_SHARE, growing)
        }
    }

    /// Bytes that are lost at random took their turn at the bottleneck. Those that overflowed its
    /// queue did not.
    fn capacity(&self, drain: &Drain) -> f64 {
        drain.sent.min(drain.acked / self.arriving.clamp(0.1, 1.0)) / drain.length
    }
}
