//! Every workload on netcore and on its peers, each of which runs in a process of its own.

mod chart;
mod comparison;
mod results;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use netcore_harness::{Job, Row, Workload};

use self::results::{PEERS, Results};
use crate::game::simulate;
use crate::report::Report;
use crate::settings::Settings;
use crate::{Result, cargo};

/// How long a peer's ticks are measured, if it is too slow for all of them.
const PATIENCE: Duration = Duration::from_secs(6);

pub(super) fn measure(settings: &Settings) -> Result<Report> {
    let program = match &settings.peers_program {
        Some(program) => program.clone(),
        None => {
            cargo::build("peers", true)?.remove("netcore-peers").ok_or("no peers were built")?
        }
    };
    let mut all = Vec::<Results>::new();
    for workload in Workload::ALL {
        let job = settings.job(workload);
        eprintln!("{workload} on netcore");
        let mut results = Results { netcore: simulate(&job)?, peers: Default::default() };
        if workload == Workload::SwarmQuantised {
            let lossless = all.iter().find(|other| other.netcore.workload == Workload::Swarm);
            results.peers = lossless.ok_or("swarm runs first")?.peers.clone();
        } else {
            for peer in PEERS {
                let row = run_peer(&program, peer, &Job { patience: Some(PATIENCE), ..job })?;
                results.peers.extend(row.map(|row| (peer, row)));
            }
        }
        all.push(results);
    }
    let tables = vec![comparison::table(&all), comparison::ticks(&all)];
    let mut report = Report::new(&all, tables, comparison::targets(&all));
    report.chart = Some(chart::draw(&all));
    Ok(report)
}

/// A peer that fails says why, and has no figure.
fn run_peer(program: &Path, peer: &str, job: &Job) -> Result<Option<Row>> {
    eprintln!("{} on {peer}", job.workload);
    let mut command = Command::new(program);
    command.args([peer, &serde_json::to_string(job)?]).stderr(Stdio::inherit());
    let output = command.output().map_err(|error| format!("{}: {error}", program.display()))?;
    Ok(output.status.success().then(|| serde_json::from_slice(&output.stdout)).transpose()?)
}
