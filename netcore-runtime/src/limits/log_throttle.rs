//! Keeps a peer from filling the log.

use std::fmt;
use std::time::Duration;

/// So many lines may come at once, and after that one for each `GAP`.
const BURST: u32 = 20;
const GAP: Duration = Duration::from_secs(1);

/// Lets through 20 lines of one kind at once, and then one a second.
#[derive(Debug, Clone, Default)]
pub struct LogThrottle {
    /// When the lines so far will have been paid for.
    paid_at: Duration,
    held_back: u64,
}

/// How many lines were left out before this one. It prints as the end of a line, or as nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HeldBack(u64);

impl LogThrottle {
    /// One that has let nothing through yet.
    pub const fn new() -> Self {
        Self { paid_at: Duration::ZERO, held_back: 0 }
    }

    /// `Some` if a line may be written at `now`, which counts from any fixed start.
    pub fn admit(&mut self, now: Duration) -> Option<HeldBack> {
        let paid_at = self.paid_at.max(now) + GAP;
        if paid_at > now + GAP * BURST {
            self.held_back += 1;
            return None;
        }
        self.paid_at = paid_at;
        Some(HeldBack(std::mem::take(&mut self.held_back)))
    }
}

impl fmt::Display for HeldBack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            0 => Ok(()),
            lines => write!(f, " ({lines} more like this were held back)"),
        }
    }
}
