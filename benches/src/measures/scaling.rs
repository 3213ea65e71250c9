//! Time and memory with ten times the entities, the changes or the clients, and all else the same.

use std::time::Duration;

use netcore_harness::{Job, Row, Size, Workload};
use serde::Serialize;

use super::memory::server_bytes;
use crate::Result;
use crate::game::simulate;
use crate::report::{Bound, Report, Table, Target, megabytes, time};
use crate::settings::Settings;

/// The clients' work makes the largest runs slow, so they are cut short.
const PATIENCE: Duration = Duration::from_secs(4);
/// The same for every size, as buffers may grow with the ticks.
const TICKS_FOR_MEMORY: u32 = 30;

/// What grows, and how.
type Axis = (&'static str, fn(&mut Size));

const ENTITIES: Axis = ("entities", |size| size.entities *= 10);
const CLIENTS: Axis = ("clients", |size| size.clients *= 10);
const CHANGES: Axis = ("changes", |size| {
    size.walks *= 10;
    size.hurts *= 10;
});

/// In `royale` more clients are more entities and more changes too. `capacity` shows that.
const RUNS: [(Workload, &[Axis]); 2] =
    [(Workload::Swarm, &[ENTITIES, CHANGES, CLIENTS]), (Workload::Royale, &[ENTITIES, CHANGES])];

#[derive(Serialize)]
struct Point {
    name: String,
    row: Row,
    server_bytes: f64,
}

impl Point {
    fn take(name: String, job: &Job) -> Result<Self> {
        let row = simulate(&Job { patience: Some(PATIENCE), ..*job })?;
        Ok(Self { name, row, server_bytes: server_bytes(job, TICKS_FOR_MEMORY)? })
    }
}

pub(super) fn measure(settings: &Settings) -> Result<Report> {
    let (mut points, mut targets) = (Vec::new(), Vec::new());
    for (workload, axes) in RUNS {
        let base = Point::take(workload.to_string(), &settings.job(workload))?;
        let (base_time, base_bytes) = (base.row.server_median_ms, base.server_bytes);
        points.push(base);
        for &(axis, grow) in axes {
            let name = format!("{workload}, ten times the {axis}");
            let point = Point::take(name, &settings.resized(workload, grow))?;
            for (what, growth) in [
                ("time", point.row.server_median_ms / base_time),
                ("memory", point.server_bytes / base_bytes),
            ] {
                let measure = format!("{}: {what}", point.name);
                targets.push(Target::new(measure, growth, Bound::AtMost(12.0)));
            }
            points.push(point);
        }
    }
    let mut table = Table::new(["Workload", "Server, median", "Server memory"]);
    for Point { name, row, server_bytes } in &points {
        table.add([name.clone(), time(row.server_median_ms), megabytes(*server_bytes)]);
    }
    Ok(Report::new(points, vec![table], targets))
}
