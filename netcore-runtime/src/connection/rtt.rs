//! The round-trip time, smoothed as TCP smooths it. It includes the wait for each end's next frame.

use std::time::Duration;

/// Allows for a frame of the other end that runs long.
const SLOW_FRAME: Duration = Duration::from_millis(50);

#[derive(Debug)]
pub(crate) struct Rtt {
    smoothed: Duration,
    variation: Duration,
    measured: bool,
}

impl Default for Rtt {
    fn default() -> Self {
        let guess = Duration::from_millis(150);
        Self { smoothed: guess, variation: guess / 4, measured: false }
    }
}

impl Rtt {
    pub(super) fn add(&mut self, sample: Duration) {
        if std::mem::replace(&mut self.measured, true) {
            self.variation = (self.variation * 3 + self.smoothed.abs_diff(sample)) / 4;
            self.smoothed = (self.smoothed * 7 + sample) / 8;
        } else {
            (self.smoothed, self.variation) = (sample, sample / 2);
        }
    }

    pub(crate) fn get(&self) -> Duration {
        self.smoothed
    }

    /// How long to wait for an ack: less for a packet that a later one has `overtaken`.
    pub(super) fn patience(&self, overtaken: bool) -> Duration {
        let patience = self.smoothed * 9 / 8 + self.variation * 3;
        if overtaken { patience } else { patience + self.variation + SLOW_FRAME }
    }
}
