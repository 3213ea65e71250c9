//! Workloads on netcore and on its peers, each of which runs in a process of its own.

mod chart;
mod comparison;
mod results;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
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
/// The 64 clients of `battle` make each tick slow, and a budget takes a while to settle.
const BATTLE_PATIENCE: Duration = Duration::from_secs(12);

pub(super) fn measure_battle(settings: &Settings) -> Result<Report> {
    Ok(report(&run_rounds(&[Workload::Battle], settings, |job| Ok(simulate(job)?))?))
}

pub(super) fn measure_flat(settings: &Settings) -> Result<Report> {
    let workloads = settings.chosen(Workload::FLAT, |workload| workload.name())?;
    let all = run_rounds(&workloads, settings, |job| Ok(simulate(job)?))?;
    let mut report = report(&all);
    report.chart = Some(chart::draw(&all));
    Ok(report)
}

/// netcore runs in Bevy apps here, in a program of the plugin's workspace.
pub(super) fn measure_bevy(settings: &Settings) -> Result<Report> {
    let workloads = settings.chosen([Workload::Swarm, Workload::Battle], |it| it.name())?;
    let mut built = cargo::build("../netcore-bevy/bench", true)?;
    let program = built.remove("netcore-bevy-bench").ok_or("no Bevy benchmark was built")?;
    let run = |job: &Job| Ok(run_peer(&program, "netcore", job)?.ok_or("netcore failed in Bevy")?);
    Ok(report(&run_rounds(&workloads, settings, run)?))
}

fn report(all: &[Results]) -> Report {
    Report::new(all, vec![comparison::table(all), comparison::ticks(all)])
}

/// The program that runs the peers. It is built, unless the settings name one.
pub(super) fn peers_program(settings: &Settings) -> Result<PathBuf> {
    match &settings.peers_program {
        Some(program) => Ok(program.clone()),
        None => {
            Ok(cargo::build("peers", true)?.remove("netcore-peers").ok_or("no peers were built")?)
        }
    }
}

fn run_rounds(
    workloads: &[Workload],
    settings: &Settings,
    run_netcore: impl Fn(&Job) -> Result<Row>,
) -> Result<Vec<Results>> {
    let program = peers_program(settings)?;
    let mut all: Vec<_> = workloads.iter().copied().map(Results::new).collect();
    // A machine has slow minutes. In turns, they fall on every library and workload alike.
    for round in 1..=settings.rounds {
        eprintln!("round {round} of {}", settings.rounds);
        let mut lossless = None;
        for results in &mut all {
            let workload = results.workload;
            let job = settings.job(results.workload);
            eprintln!("{workload} on netcore");
            let netcore = run_netcore(&job)?;
            let peers = match workload {
                // No peer is quantised here, so their one run of `swarm` stands for both.
                Workload::Swarm | Workload::SwarmQuantised => match &lossless {
                    Some(rows) => BTreeMap::clone(rows),
                    None => lossless
                        .insert(run_peers(&program, &settings.job(Workload::Swarm))?)
                        .clone(),
                },
                _ => run_peers(&program, &job)?,
            };
            results.rounds.push(Round { netcore, peers });
        }
    }
    for results in all.iter_mut() {
        results.drop_failed_peers();
    }
    Ok(all)
}

fn run_peers(program: &Path, job: &Job) -> Result<BTreeMap<&'static str, Row>> {
    let patience = if job.workload == Workload::Battle { BATTLE_PATIENCE } else { PATIENCE };
    let job = Job { patience: Some(patience), ..*job };
    let mut rows = BTreeMap::new();
    for peer in PEERS {
        if let Some(row) = run_peer(program, peer, &job)? {
            rows.insert(peer, row);
        }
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
