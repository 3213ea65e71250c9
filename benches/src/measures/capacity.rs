//! How many `royale` players one core serves: the count is doubled until the 99th percentile tick
//! no longer fits in a thirtieth of a second, and the gap is then halved.

use netcore_harness::{FRAME, Job, Row, Stage, Workload};
use serde_json::json;

use crate::Result;
use crate::game::{Lossless, Simulated};
use crate::heap::bytes_in_use;
use crate::report::{Report, Table, count, time};
use crate::settings::Settings;

const FEWEST_PLAYERS: usize = 256;
/// A server's limit on connections.
const MOST_PLAYERS: usize = 8_192;
/// The clients' worlds are in this process too. Past this, the count is not doubled again.
const ENOUGH_MEMORY: usize = 6_000_000_000;
const MOST_TICKS: u32 = 100;
/// The search ends when the gap is one part in this many.
const PRECISION: usize = 16;

fn fits(row: &Row) -> bool {
    row.server_p99_ms <= FRAME.as_secs_f64() * 1e3
}

pub(super) fn measure(settings: &Settings) -> Result<Report> {
    let mut rows = Vec::new();
    let mut served = 0;
    let mut too_many = None;
    let mut players = settings.scaled(FEWEST_PLAYERS);
    let limit = loop {
        let job = settings.resized(Workload::Royale, |size| size.clients = players);
        let job = Job { ticks: job.ticks.min(MOST_TICKS), ..job };
        let mut stage = Stage::<Simulated<Lossless>>::new(&job)?;
        let row = stage.measure()?;
        if fits(&row) {
            served = players;
        } else {
            too_many = Some(players);
        }
        rows.push(row);
        players = match too_many {
            Some(too_many) if too_many - served <= (served / PRECISION).max(1) => break "the tick",
            Some(too_many) => served.midpoint(too_many),
            None if served * 2 > settings.scaled(MOST_PLAYERS) => break "the limit on connections",
            None if bytes_in_use() > ENOUGH_MEMORY => break "the memory of the clients",
            None => served * 2,
        };
    };

    rows.sort_by_key(|row| row.size.clients);
    let mut tried = Table::new(["Players", "Server, median", "Server, 99th", "Bytes", "Fits"]);
    for row in &rows {
        tried.add([
            count(row.size.clients as f64),
            time(row.server_median_ms),
            time(row.server_p99_ms),
            count(row.bytes),
            if fits(row) { "yes" } else { "no" }.into(),
        ]);
    }
    let mut answer = Table::new(["Players on one core", "Bound by"]);
    answer.add([format!("**{}**", count(served as f64)), limit.into()]);
    let figures = json!({ "players": served, "bound_by": limit, "runs": rows });
    Ok(Report::new(figures, vec![answer, tried]))
}
