//! The clock of every main loop: `for dt in frames { .. }`.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

const FRAME: Duration = Duration::from_micros(16_667);
/// After a longer stall the game runs slow, and does not jump.
const LONGEST_FRAME: Duration = Duration::from_millis(100);

/// Sleeps until each frame is due, and gives its length. It ends when the process is asked to stop,
/// so that the loop can say goodbye and put the terminal back.
pub(crate) struct Frames {
    last: Instant,
    is_stopped: Arc<AtomicBool>,
}

impl Frames {
    pub(crate) fn start() -> io::Result<Self> {
        let is_stopped = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, is_stopped.clone())?;
        }
        Ok(Self { last: Instant::now(), is_stopped })
    }
}

impl Iterator for Frames {
    type Item = Duration;

    fn next(&mut self) -> Option<Duration> {
        std::thread::sleep(FRAME.saturating_sub(self.last.elapsed()));
        let dt = std::mem::replace(&mut self.last, Instant::now()).elapsed();
        (!self.is_stopped.load(Ordering::Relaxed)).then_some(dt.min(LONGEST_FRAME))
    }
}
