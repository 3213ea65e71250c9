//! One long game, whose live heap is measured by the hour.
//!
//! One client stays on the first server throughout. A change of map starts its connection's
//! counters and the server's tables afresh, which would hide a leak, so that server travels only in
//! the first two hours and at the very end. A second server travels all day.
//!
//! `game` has the machines and the checks, `traffic` the random moves, and `counters` reads
//! packets.

mod counters;
mod game;
mod traffic;

use std::fmt;
use std::time::Duration;

use self::game::{SoakGame, Totals};
use crate::breach::{Breach, uphold};

/// How far the heap may rise, for the buffers that still reach new peaks.
const TOLERANCE: i64 = 32 << 10;

/// The outcome of a soak. It prints as its totals, and how often each counter wrapped.
#[derive(Debug)]
pub struct SoakReport {
    /// The size of the live heap at the end of each hour.
    live_bytes: Vec<i64>,
    totals: Totals,
}

impl SoakReport {
    /// Compares the last quarter of the hours with the second. The first is for warming up.
    ///
    /// # Errors
    /// If the heap has grown.
    pub fn check_memory(&self) -> Result<(), Breach> {
        let hours = self.live_bytes.len();
        let quarter = (self.live_bytes.len() / 4).max(1);
        let mean = |hours: &[i64]| hours.iter().take(quarter).sum::<i64>() / quarter as i64;
        let [early, late] = [quarter, hours - quarter].map(|from| mean(&self.live_bytes[from..]));
        uphold!(FlatMemory, late <= early + TOLERANCE, "it grew from {early} to {late} bytes");
        Ok(())
    }
}

impl fmt::Display for SoakReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.totals.fmt(f)
    }
}

/// Plays `hours` hours, each of `length` simulated time, and tells `report` the live bytes after
/// each.
///
/// # Errors
/// If the client that stays is dropped, misses a reliable call, or has not converged after an hour.
pub fn soak(
    seed: u64,
    hours: u32,
    length: Duration,
    mut report: impl FnMut(u32, i64),
) -> Result<SoakReport, Breach> {
    let mut soak_game = None;
    let mut live = 0;
    let mut live_bytes = Vec::new();
    for hour in 1..=hours {
        let mut outcome = Ok(());
        live += allocation_counter::measure(|| {
            let soak_game = soak_game.get_or_insert_with(|| SoakGame::new(seed));
            outcome = soak_game.play_hour(length, hour <= 2);
        })
        .bytes_current;
        outcome.map_err(|breach| breach.context(format_args!("in hour {hour}")))?;
        report(hour, live);
        live_bytes.push(live);
    }
    let totals = soak_game.unwrap_or_else(|| SoakGame::new(seed)).finish()?;
    Ok(SoakReport { live_bytes, totals })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_soak_sees_the_counters_that_start_near_their_wrap_cross_it() {
        let report = soak(0, 1, Duration::from_secs(20), |_, _| {}).unwrap();
        let down = &report.totals.counters[0];
        let wraps =
            [down.packets.wraps, down.ticks.wraps, down.reliable.wraps, down.unreliable.wraps];
        assert!(!wraps.contains(&0), "{report}");
    }

    #[test]
    fn a_slow_leak_fails_and_warming_up_does_not() {
        let check = |bytes: fn(i64) -> i64| {
            let live_bytes = (0..24).map(bytes).collect();
            SoakReport { live_bytes, totals: Totals::default() }.check_memory().is_ok()
        };
        assert!(check(|hour| hour.min(5) * 100_000));
        assert!(!check(|hour| 1_000_000 + hour * 3_600));
    }
}
