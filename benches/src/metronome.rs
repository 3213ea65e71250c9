//! Keeps a loop to 30 ticks a second by the real clock.

use std::time::Instant;

use netcore_harness::FRAME;

pub(crate) struct Metronome {
    next: Instant,
}

impl Metronome {
    pub(crate) fn start() -> Self {
        Self { next: Instant::now() }
    }

    /// Sleeps until the next tick. A loop that is late does not catch up.
    pub(crate) fn wait(&mut self) {
        let now = Instant::now();
        std::thread::sleep(self.next.saturating_duration_since(now));
        self.next = self.next.max(now) + FRAME;
    }
}
