//! Whether entities that do not change cost anything.

use netcore_harness::{Stage, Workload};

use crate::Result;
use crate::game::{Lossless, Simulated};
use crate::report::{Bound, Report, Table, Target, count, time};
use crate::settings::Settings;

/// What counts as the same time, as a few microseconds are never twice the same.
const SAME: Bound = Bound::AtMost(1.25);

pub(super) fn measure(settings: &Settings) -> Result<Report> {
    let mut small = Stage::<Simulated<Lossless>>::new(&settings.job(Workload::Idle))?;
    let mut large = Stage::new(&settings.resized(Workload::Idle, |size| size.entities *= 10))?;
    let [small, large] = Stage::measure_by_turns([&mut small, &mut large])?;
    let mut table = Table::new(["Entities", "Server, median"]);
    for row in [&small, &large] {
        table.add([count(row.size.entities as f64), time(row.server_median_ms)]);
    }
    let growth = large.server_median_ms / small.server_median_ms;
    let target = Target::new("idle: server time with ten times the entities", growth, SAME);
    Ok(Report::new([small, large], vec![table], vec![target]))
}
