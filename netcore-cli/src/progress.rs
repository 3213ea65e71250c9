//! A line on standard error that says how far long work has got.

use std::io::{IsTerminal, stderr};
use std::time::{Duration, Instant};

/// Work that takes less than this shows nothing.
const EVERY: Duration = Duration::from_millis(250);

/// It shows only on a terminal, and is wiped when dropped.
pub(crate) struct Progress {
    label: &'static str,
    /// `None` if it is not to show.
    due: Option<Instant>,
    is_drawn: bool,
}

impl Progress {
    pub(crate) fn new(label: &'static str) -> Self {
        Self { label, due: stderr().is_terminal().then(|| Instant::now() + EVERY), is_drawn: false }
    }

    pub(crate) fn show(&mut self, done: Duration, all: Duration) {
        if self.due.is_some_and(|due| Instant::now() >= due) {
            let percent = done.as_nanos() * 100 / all.as_nanos().max(1);
            eprint!("\r{}: {percent:3}%", self.label);
            self.due = Some(Instant::now() + EVERY);
            self.is_drawn = true;
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.is_drawn {
            eprint!("\r{:1$}\r", "", self.label.len() + ": 100%".len());
        }
    }
}
