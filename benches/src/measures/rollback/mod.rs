//! What it costs a client to roll 200 actors back by 12 ticks, on netcore and on lightyear.

mod game;

use std::process::{Command, Stdio};
use std::time::Duration;

use netcore::PredictedBy;
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::game::{Frame, Match, Motion};
use super::peers::peers_program;
use crate::report::{Report, Table, factor, median, megabytes, time};
use crate::settings::Settings;
use crate::{Result, heap};

/// One more than lightyear's. On a link that is equally slow both ways, the number is always odd.
const REPLAYED_TICKS: u32 = 13;
/// Each way. It gives rollbacks of `REPLAYED_TICKS`.
const LATENCY: Duration = Duration::from_millis(75);
const FRAMES: usize = 4000;

/// Medians of a client's time.
#[derive(Serialize, Deserialize)]
struct Figures {
    workload: Motion,
    /// A frame whose update was predicted right.
    quiet_frame_us: f64,
    rollback_frame_us: f64,
    #[serde(alias = "simulate_12_ticks_us")]
    simulate_us: f64,
}

impl Figures {
    fn rollback_us(&self) -> f64 {
        self.rollback_frame_us - self.quiet_frame_us
    }
}

pub(super) fn measure(settings: &Settings) -> Result<Report> {
    let lightyear = on_lightyear(settings)?;
    let netcore = lightyear.iter().map(|peer| on_netcore(peer.workload));
    let netcore = netcore.collect::<Result<Vec<_>>>()?;
    let history_bytes = heap_of(PredictedBy::Everyone) - heap_of(PredictedBy::Nobody);

    let mut table = Table::new([
        "Workload",
        "Library",
        "Frame, predicted right",
        "The rollback",
        "Over `simulate`",
        "Over netcore's",
    ]);
    for (ours, peer) in netcore.iter().zip(&lightyear) {
        for (library, figures) in [("netcore", ours), ("lightyear", peer)] {
            table.add([
                format!("`{:?}`", figures.workload).to_lowercase(),
                library.into(),
                time(figures.quiet_frame_us / 1e3),
                time(figures.rollback_us() / 1e3),
                factor(figures.rollback_us() / figures.simulate_us),
                factor(figures.rollback_us() / ours.rollback_us()),
            ]);
        }
    }
    let mut memory = Table::new(["Figure", "netcore"]);
    memory.add([
        "The heap that predicting adds for a client, history included".into(),
        megabytes(history_bytes),
    ]);
    let figures =
        json!({ "netcore": netcore, "lightyear": lightyear, "history_bytes": history_bytes });
    Ok(Report::new(figures, vec![table, memory]))
}

fn on_netcore(workload: Motion) -> Result<Figures> {
    let mut running = Match::start(workload, PredictedBy::Everyone, LATENCY);
    let frames: Vec<Frame> = (0..FRAMES).map(|_| running.step()).collect();
    let median_us = |replayed_ticks, part: fn(&Frame) -> Duration| {
        let chosen =
            frames.iter().filter(|it| (it.first_ticks, it.replayed_ticks) == (1, replayed_ticks));
        median(chosen.map(|frame| part(frame).as_secs_f64() * 1e6))
            .ok_or("no frame was of the kind to time")
    };
    Ok(Figures {
        workload,
        quiet_frame_us: median_us(0, |frame| frame.time)?,
        rollback_frame_us: median_us(REPLAYED_TICKS, |frame| frame.time)?,
        simulate_us: median_us(REPLAYED_TICKS, |frame| frame.simulating)?,
    })
}

fn on_lightyear(settings: &Settings) -> Result<Vec<Figures>> {
    let mut command = Command::new(peers_program(settings)?);
    let output = command.arg("lightyear-rollback").stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err("lightyear's rollback was not measured".into());
    }
    let lines = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    Ok(lines.collect::<serde_json::Result<_>>()?)
}

/// What a second client adds to the heap.
fn heap_of(predicted_by: PredictedBy) -> f64 {
    let mut running = Match::start(Motion::Drift, predicted_by, LATENCY);
    let before = heap::bytes_in_use();
    running.add_client(LATENCY);
    heap::bytes_in_use() as f64 - before as f64
}
