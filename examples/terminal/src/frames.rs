//! The clock of every main loop: `for dt in frames { .. }`.

use std::io;
use std::time::{Duration, Instant};

use netcore::StopSignal;

const FRAME: Duration = Duration::from_micros(16_667);
/// After a longer stall the game runs slow, and does not jump.
const LONGEST_FRAME: Duration = Duration::from_millis(100);

/// Sleeps until each frame is due, and gives its length. It ends when the process is asked to stop,
/// so that the loop can say goodbye and put the terminal back.
pub struct Frames {
    last: Instant,
    stop: StopSignal,
}

impl Frames {
    /// Starts the clock, and listens for the signals that stop a process.
    pub fn start() -> io::Result<Self> {
        Ok(Self { last: Instant::now(), stop: StopSignal::install()? })
    }
}

impl Iterator for Frames {
    type Item = Duration;

    fn next(&mut self) -> Option<Duration> {
        std::thread::sleep(FRAME.saturating_sub(self.last.elapsed()));
        let dt = std::mem::replace(&mut self.last, Instant::now()).elapsed();
        (!self.stop.is_raised()).then_some(dt.min(LONGEST_FRAME))
    }
}
