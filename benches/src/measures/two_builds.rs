//! `battle` with clients of one build, and with half of them on an earlier one.

use netcore_harness::{Row, Workload, battle};

use crate::Result;
use crate::game::{TwoBuildBattle, simulate};
use crate::report::{Report, Table, count, factor, time};
use crate::settings::Settings;

pub(super) fn measure(settings: &Settings) -> Result<Report> {
    let job = settings.job(Workload::Battle);
    let mut alone = Vec::new();
    let mut mixed = Vec::new();
    for _ in 0..settings.rounds {
        alone.push(simulate(&job)?);
        mixed.push(battle::run::<TwoBuildBattle>(&job)?);
    }
    let [one, two] = [alone, mixed].map(middle_round);

    let mut table = Table::new(["Builds", "Server, median", "Over one", "99th", "Bytes"]);
    for (builds, row) in [("1", &one), ("2", &two)] {
        table.add([
            builds.into(),
            time(row.server_median_ms),
            factor(row.server_median_ms / one.server_median_ms),
            time(row.server_p99_ms),
            count(row.bytes),
        ]);
    }
    Ok(Report::new([one, two], vec![table]))
}

/// There is one round at least.
fn middle_round(mut rounds: Vec<Row>) -> Row {
    rounds.sort_by(|a, b| a.server_median_ms.total_cmp(&b.server_median_ms));
    rounds.swap_remove(rounds.len() / 2)
}
