//! The server's memory: what is freed when it alone is dropped after a run.

use netcore_harness::{Job, Stage, Workload};
use serde_json::json;

use crate::Result;
use crate::game::Piped;
use crate::heap::bytes_in_use;
use crate::report::{Bound, Report, Target};
use crate::settings::Settings;

/// These ticks take real time. With as many to warm up, every buffer has reached its steady size.
const MOST_TICKS: u32 = 60;

pub(super) fn measure(settings: &Settings) -> Result<Report> {
    let bytes = server_bytes(&settings.job(Workload::Royale), MOST_TICKS)?;
    let target = Target::new("royale: server memory", bytes, Bound::UnderBytes(100e6));
    Ok(Report::new(json!({ "server_bytes": bytes }), Vec::new(), vec![target]))
}

pub(super) fn server_bytes(job: &Job, most_ticks: u32) -> Result<f64> {
    let mut stage = Stage::<Piped>::new(&Job { ticks: job.ticks.min(most_ticks), ..*job })?;
    stage.measure()?;
    let with_server = bytes_in_use();
    drop(stage.library.server);
    Ok(with_server as f64 - bytes_in_use() as f64)
}
