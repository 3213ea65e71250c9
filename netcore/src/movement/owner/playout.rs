//! Which moment of an owner's time the server plays, and how much of that time it believes.
//!
//! The server plays a little behind the newest values, by enough that the next one is nearly always
//! there. It needs no agreement between the clocks, as it goes by when batches arrive. Times are seconds.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::Duration;

use super::channel::{Batch, Delivery, seconds};
use crate::clock::SteeredClock;

/// The lateness of so many batches is kept.
const KEPT: usize = 32;
/// The share of them that the delay allows for.
const ON_TIME: f64 = 0.9;
/// The delay also covers the interval that is being played, and one to spare.
const INTERVALS: f64 = 2.0;
/// No value waits for longer, whatever its time says.
const LONGEST_WAIT: f64 = 1.0;
/// Steering for no larger error than this keeps the speed within a tenth of the owner's.
const MOST_STEERED: f64 = 0.05;
/// The errors that are steered away. A playhead that is further ahead has run out of values, and one
/// that is further behind would take too long, so either is set at once.
const STEERED: RangeInclusive<f64> = -0.1..=0.5;

/// How far an owner's time can get ahead of the server's. It allows for the steering.
const SLACK: f64 = 0.25;
/// An owner's clock may run faster than the server's by this factor.
const DRIFT: f64 = 1.01;

/// The playhead for all the fields of one client, which so stay in step.
#[derive(Debug, Default)]
pub(super) struct PlayoutClock {
    /// The time of the newest batch.
    newest: f64,
    /// How that came, until the frame's `advance`.
    arrival: Option<Delivery>,
    interval: f64,
    /// The server's time at each arrival, less the batch's.
    lateness: VecDeque<f64>,
    /// The server's time, less the moment to play.
    delay: f64,
    playhead: Option<SteeredClock>,
}

impl PlayoutClock {
    pub(super) fn note_arrival(&mut self, batch: &Batch, delivery: Delivery) {
        let sent = seconds(batch.sent);
        if sent > self.newest || self.playhead.is_none() {
            self.newest = sent;
            self.arrival = Some(delivery);
            self.interval = f64::from(batch.interval) / 1e3;
        }
    }

    /// Call it once a frame.
    pub(super) fn advance(&mut self, now: f64) {
        if let Some(delivery) = self.arrival.take() {
            self.measure(now, delivery);
        }
        if self.lateness.is_empty() {
            return;
        }
        let target = now - self.delay;
        let playhead = self.playhead.get_or_insert(SteeredClock::new(now, target));
        let reading = playhead.at(now);
        let error = target - reading;
        if !STEERED.contains(&error) {
            *playhead = SteeredClock::new(now, target);
        } else {
            playhead.steer(now, reading + error.clamp(-MOST_STEERED, MOST_STEERED));
        }
    }

    fn measure(&mut self, now: f64, delivery: Delivery) {
        let lateness = now - self.newest;
        if self.delay - lateness > LONGEST_WAIT {
            self.lateness.clear();
        }
        if delivery == Delivery::Reliable && !self.lateness.is_empty() {
            return;
        }
        if self.lateness.len() == KEPT {
            self.lateness.pop_front();
        }
        self.lateness.push_back(lateness);
        let mut sorted = Vec::from(self.lateness.clone());
        sorted.sort_unstable_by(f64::total_cmp);
        let usual = sorted[(sorted.len() as f64 * ON_TIME) as usize];
        self.delay = (usual + INTERVALS * self.interval).min(lateness + LONGEST_WAIT);
    }

    /// The moment to play. `None` before the first batch.
    pub(super) fn playhead(&self, now: f64) -> Option<f64> {
        Some(self.playhead?.at(now))
    }
}

/// Tells a validator how much time lies between two values of a field. That is the owner's time, but a
/// client cannot claim more of it than has passed on the server.
#[derive(Debug)]
pub(super) struct TimeAllowance {
    /// The owner's time of the value that the field has. `None` if that came from the server.
    pub(super) value_time: Option<f64>,
    /// The server's time up to which it has been claimed.
    claimed_until: f64,
}

impl TimeAllowance {
    pub(super) fn new(now: f64) -> Self {
        Self { value_time: None, claimed_until: now - SLACK }
    }

    /// The server has written the field, so the time before now leads nowhere.
    pub(super) fn restart(&mut self, now: f64) {
        self.claimed_until = self.claimed_until.max(now - SLACK);
    }

    /// The time from the field's value to one that the owner had at `time`.
    pub(super) fn claim(&mut self, time: f64, now: f64) -> Duration {
        let available = ((now - self.claimed_until) * DRIFT).max(0.0);
        let claimed = self.value_time.replace(time).map_or(available - SLACK, |last| time - last);
        let elapsed = claimed.clamp(0.0, available);
        self.claimed_until = (self.claimed_until + elapsed / DRIFT).max(now - SLACK);
        Duration::try_from_secs_f64(elapsed).unwrap_or_default()
    }
}
