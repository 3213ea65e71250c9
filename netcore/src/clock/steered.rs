//! A clock that follows a jumpy estimate by running a little faster or slower.

/// An error is worked off over this many seconds. A clock that is further ahead stands still.
const SETTLING: f64 = 0.5;

#[derive(Debug, Clone, Copy)]
pub(crate) struct SteeredClock {
    /// The local time at which it read `reading`.
    since: f64,
    reading: f64,
    error: f64,
}

impl SteeredClock {
    pub(crate) fn new(local: f64, reading: f64) -> Self {
        Self { since: local, reading, error: 0.0 }
    }

    /// It never falls as `local` rises.
    pub(crate) fn at(&self, local: f64) -> f64 {
        let passed = (local - self.since).max(0.0);
        self.reading + (passed + self.error * (passed / SETTLING).min(1.0)).max(0.0)
    }

    /// Heads for what it should read now. If it is far behind, it jumps there.
    pub(crate) fn steer(&mut self, local: f64, target: f64) {
        let reading = self.at(local);
        *self = match target - reading {
            error if error > SETTLING => Self::new(local, target),
            error => Self { since: local, reading, error: error.max(-SETTLING) },
        };
    }
}
