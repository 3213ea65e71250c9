//! Every workload on netcore and on its peers, each of which runs in a process of its own.

mod chart;
mod comparison;
mod results;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use netcore_harness::{Job, Row, Workload};

use self::results::{PEERS, Results, Round};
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
    let mut all = Workload::ALL.map(Results::new);
    // A machine has slow minutes. In turns, they fall on every library and workload alike.
    for round in 1..=settings.rounds {
        eprintln!("round {round} of {}", settings.rounds);
        let mut lossless = BTreeMap::new();
        for results in &mut all {
            let (workload, job) = (results.workload, settings.job(results.workload));
            eprintln!("{workload} on netcore");
            let netcore = simulate(&job)?;
            let peers = match workload {
                Workload::SwarmQuantised => lossless.clone(),
                _ => run_peers(&program, &job)?,
            };
            if workload == Workload::Swarm {
                lossless.clone_from(&peers);
            }
            results.rounds.push(Round { netcore, peers });
        }
    }
    all.iter_mut().for_each(Results::drop_failed_peers);
    let tables = vec![comparison::table(&all), comparison::ticks(&all)];
    let mut report = Report::new(&all, tables, comparison::targets(&all));
    report.chart = Some(chart::draw(&all));
    Ok(report)
}

fn run_peers(program: &Path, job: &Job) -> Result<BTreeMap<&'static str, Row>> {
    let (job, mut rows) = (Job { patience: Some(PATIENCE), ..*job }, BTreeMap::new());
    for peer in PEERS {
        rows.extend(run_peer(program, peer, &job)?.map(|row| (peer, row)));
    }
    Ok(rows)
}

/// A peer that fails says why, and has no figure.
fn run_peer(program: &Path, peer: &str, job: &Job) -> Result<Option<Row>> {
    eprintln!("{} on {peer}", job.workload);
    let mut command = Command::new(program);
    command.args([peer, &serde_json::to_string(job)?]).stderr(Stdio::inherit());
    let output = command.output().map_err(|error| format!("{}: {error}", program.display()))?;
    Ok(output.status.success().then(|| serde_json::from_slice(&output.stdout)).transpose()?)
}
