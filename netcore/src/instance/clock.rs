//! The time by which an instance's connections go.

use std::cell::Cell;
use std::time::Duration;

use web_time::Instant;

/// The real time since an instance started, until a test takes it over.
pub(super) struct RealClock {
    /// `None` once it is advanced by hand.
    started: Option<Instant>,
    /// A test goes on from here, so that its run does not depend on how long the start took.
    last_read: Cell<Duration>,
}

impl RealClock {
    pub(super) fn start() -> Self {
        Self { started: Some(Instant::now()), last_read: Cell::default() }
    }

    pub(super) fn elapsed(&self) -> Duration {
        if let Some(started) = self.started {
            self.last_read.set(started.elapsed());
        }
        self.last_read.get()
    }

    pub(super) fn advance(&mut self, by: Duration) {
        self.started = None;
        self.last_read.set(self.last_read.get().saturating_add(by));
    }

    pub(super) fn is_real(&self) -> bool {
        self.started.is_some()
    }
}
