//! Keeps a loop to 30 frames a second by the real clock.

use std::time::{Duration, Instant};

use crate::Result;

const FRAME: Duration = Duration::from_nanos(33_333_333);
/// How long anything that should happen may take, so that a busy machine is slow but does not fail.
const PATIENCE: Duration = Duration::from_secs(60);

/// What a check still lacks, if anything.
pub(crate) type Verdict = Result<(), String>;

/// Sleeps until each frame is due, and gives its length. A late loop does not catch up.
pub(crate) fn endless() -> impl Iterator<Item = Duration> {
    let mut last = Instant::now();
    std::iter::repeat_with(move || {
        std::thread::sleep(FRAME.saturating_sub(last.elapsed()));
        std::mem::replace(&mut last, Instant::now()).elapsed()
    })
}

pub(crate) fn lasting(length: Duration) -> impl Iterator<Item = Duration> {
    let end = Instant::now() + length;
    endless().take_while(move |_| Instant::now() < end)
}

/// Runs frames until one has a good verdict, and tells how long that took. When patience runs out,
/// it fails with the last verdict.
pub(crate) fn until(mut frame: impl FnMut(Duration) -> Result<Verdict>) -> Result<Duration> {
    let start = Instant::now();
    let mut verdict = Ok(());
    for dt in lasting(PATIENCE) {
        verdict = frame(dt)?;
        if verdict.is_ok() {
            break;
        }
    }
    verdict?;
    Ok(start.elapsed())
}

pub(crate) fn expect(holds: bool, otherwise: &str) -> Verdict {
    holds.then_some(()).ok_or_else(|| otherwise.into())
}
