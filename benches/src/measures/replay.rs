//! What recording costs a tick, and what a seek costs anywhere in an hour.

use std::time::{Duration, Instant};

use netcore::prelude::*;
use netcore::replay::{Playback, Recording, Replay};
use netcore::sim::Sim;
use serde_json::json;

use crate::Result;
use crate::report::{Report, Table, megabytes, time};
use crate::settings::Settings;

const FRAME: Duration = Duration::from_millis(50);
/// With the default of `--ticks`, an hour.
const FRAMES_PER_TICK: u32 = 240;
const SEEKS: u32 = 100;

#[derive(Replicate, Default)]
struct Walker {
    #[replicated(location, precision = 0.01)]
    at: Vec3,
    #[replicated]
    health: u16,
}

impl Actor for Walker {}

fn milliseconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64() * 1e3)
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// The median tick. Each mover walks a circle of its own.
fn run(sim: &mut Sim, movers: &[NetRef<Walker>], frames: u32) -> Result<f64> {
    let tick = |frame| {
        for (index, &mover) in movers.iter().enumerate() {
            let angle = frame as f32 / (40.0 + index as f32);
            let mut walker = sim.server().get_mut(mover).ok_or("a walker is gone")?;
            walker.at = Vec2::from_angle(angle).extend(0.0) * 50.0;
        }
        milliseconds(|| {
            sim.step_by(FRAME);
            Ok(())
        })
    };
    Ok(median((0..frames).map(tick).collect::<Result<_>>()?))
}

pub(super) fn measure(settings: &Settings) -> Result<Report> {
    let game = Game::new("replay").actor::<Walker>();
    let file = tempfile::NamedTempFile::new()?;
    let mut sim = Sim::dedicated(game.clone(), 1);
    let all: Vec<_> =
        (0..settings.scaled(1000)).map(|_| sim.server().spawn(Walker::default())).collect();
    let movers = &all[..settings.scaled(64)];
    let plain = run(&mut sim, movers, settings.ticks)?;
    let recording = Recording::start(sim.server(), file.path())?;
    // The simulation does not wait for the clock.
    recording.set_queue_limit(usize::MAX);
    let recorded = run(&mut sim, movers, settings.ticks * FRAMES_PER_TICK)?;
    let bytes = recording.finish()?.bytes as f64;

    let open = milliseconds(|| Ok(Replay::open(file.path()).map(drop)?))?;
    let mut playback = Playback::new(game, Replay::open(file.path())?)?;
    let tenth = playback.duration() / 10;
    let mut seek_in = |tenths: u32| {
        // Backwards, so that each starts from a checkpoint.
        let times = (0..SEEKS).rev().map(|step| tenth * tenths + tenth * step / SEEKS);
        times.map(|to| milliseconds(|| Ok(playback.seek(to)?))).collect::<Result<_>>().map(median)
    };
    let first = seek_in(0)?;
    let middle = seek_in(5)?;
    let last = seek_in(9)?;

    let mut table = Table::new(["Figure", "Median"]);
    for (name, figure) in [
        ("A tick, not recording", time(plain)),
        ("A tick, recording", time(recorded)),
        ("The file", megabytes(bytes)),
        ("Opening it", time(open)),
        ("A seek in the first tenth", time(first)),
        ("A seek in the sixth tenth", time(middle)),
        ("A seek in the last tenth", time(last)),
    ] {
        table.add([name.into(), figure]);
    }
    let figures = json!({
        "tick_ms": plain, "recording_tick_ms": recorded, "bytes": bytes, "open_ms": open,
        "seek_ms": [first, middle, last],
    });
    Ok(Report::new(figures, vec![table]))
}
