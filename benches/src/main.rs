//! Measures netcore, alone and beside its peers. `docs/performance.md` has the method.

mod cargo;
mod game;
mod heap;
mod measures;
mod metronome;
mod report;
mod settings;

use std::collections::BTreeMap;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};
use netcore_harness::Workload;

use crate::measures::{Measure, bots, workloads};
use crate::report::{Target, page};
use crate::settings::Settings;

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// Measures netcore. Build it with `--release`.
#[derive(Parser)]
struct Options {
    #[command(subcommand)]
    command: Option<Command>,
    /// The workloads to run on netcore alone; all of them if none is given.
    #[arg(value_parser = workload_parser())]
    workloads: Vec<Workload>,
    #[command(flatten)]
    settings: Settings,
    /// Prints JSON in place of tables.
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Takes measures, and tells which targets are met.
    Measure {
        /// All of them if none is given.
        measures: Vec<Measure>,
        /// Leaves a measure out.
        #[arg(long, value_name = "MEASURE")]
        except: Vec<Measure>,
        /// Also replaces the tables and the chart of `docs/performance.md`.
        #[arg(long)]
        write: bool,
    },
    /// The second process of `loopback`.
    #[command(hide = true)]
    Bots { url: String, job: String },
}

fn workload_parser() -> impl TypedValueParser<Value = Workload> {
    PossibleValuesParser::new(Workload::ALL.map(Workload::name))
        .try_map(|name| serde_json::from_value(name.into()))
}

fn main() -> ExitCode {
    let result = run(Options::parse()).inspect_err(|error| eprintln!("error: {error}"));
    if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn run(Options { command, workloads, settings, json }: Options) -> Result<()> {
    match command {
        None => {
            let chosen = if workloads.is_empty() { &Workload::ALL[..] } else { &workloads };
            let rows = workloads::run(chosen, &settings)?;
            if json {
                println!("{}", serde_json::to_string_pretty(&rows)?);
            } else {
                print!("{}", workloads::table(&rows));
            }
            Ok(())
        }
        Some(Command::Measure { mut measures, except, write }) => {
            if measures.is_empty() {
                measures.extend(<Measure as clap::ValueEnum>::value_variants());
            }
            measures.retain(|measure| !except.contains(measure));
            take(&measures, &settings, json, write)
        }
        Some(Command::Bots { url, job }) => bots::run(&url, &serde_json::from_str(&job)?),
    }
}

fn take(measures: &[Measure], settings: &Settings, json: bool, write: bool) -> Result<()> {
    let mut reports = BTreeMap::new();
    for measure in measures {
        let (name, report) = (measure.name(), measure.take(settings)?);
        if !json {
            println!("## {name}\n\n{report}");
        }
        if write {
            page::update(&name, &report)?;
        }
        reports.insert(name, report);
    }
    let targets = reports.values().flat_map(|report| report.targets.clone());
    let (met, missed): (Vec<_>, Vec<_>) = targets.partition(|target| target.is_met);
    if json {
        println!("{}", serde_json::to_string_pretty(&reports)?);
    } else if reports.len() > 1 {
        println!("## {} of {} targets met", met.len(), met.len() + missed.len());
        if !missed.is_empty() {
            print!("\n{}", Target::table(&missed));
        }
    }
    Ok(())
}
