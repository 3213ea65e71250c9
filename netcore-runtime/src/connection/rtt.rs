//! The round-trip time, smoothed as TCP smooths it. It includes the wait for each end's next frame.

use std::time::Duration;

/// Allows for a frame of the other end that runs long.
const SLOW_FRAME: Duration = Duration::from_millis(50);
/// A longer wait for an ack is a stall, and no measure of the other end's pace.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub(crate) struct RttEstimator {
    smoothed: Duration,
    variation: Duration,
    measured: bool,
    /// The longest recent wait for an ack. An end with long frames acknowledges many packets at
    /// once, and only the newest of them is a sample of the round trip.
    slowest: Duration,
}

impl Default for RttEstimator {
    fn default() -> Self {
        let guess = Duration::from_millis(150);
        Self { smoothed: guess, variation: guess / 4, measured: false, slowest: Duration::ZERO }
    }
}

impl RttEstimator {
    pub(super) fn add(&mut self, sample: Duration) {
        if std::mem::replace(&mut self.measured, true) {
            self.variation = (self.variation * 3 + self.smoothed.abs_diff(sample)) / 4;
            self.smoothed = (self.smoothed * 7 + sample) / 8;
        } else {
            self.smoothed = sample;
            self.variation = sample / 2;
        }
    }

    pub(super) fn add_wait(&mut self, wait: Duration) {
        self.slowest = wait.min(LONGEST_WAIT).max(self.slowest * 7 / 8);
    }

    pub(crate) fn get(&self) -> Duration {
        self.smoothed
    }

    /// How long to wait for an ack: less for a packet that a later one has `overtaken`.
    pub(super) fn loss_delay(&self, overtaken: bool) -> Duration {
        let loss_delay = self.smoothed * 9 / 8 + self.variation * 3;
        if overtaken {
            loss_delay
        } else {
            (loss_delay + self.variation).max(self.slowest) + SLOW_FRAME
        }
    }
}
