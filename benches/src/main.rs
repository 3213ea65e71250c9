//! Measures netcore, alone and beside its peers. `docs/reference/performance.md` has the method.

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
use netcore_harness::{Staleness, Workload};

use crate::measures::against::{self, Revision};
use crate::measures::{Measure, bots, workloads};
use crate::report::{page, time};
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
    /// Takes measures.
    Measure(Measuring),
    /// The second process of `loopback`.
    #[command(hide = true)]
    Bots { url: String, job: String },
}

#[derive(clap::Args)]
struct Measuring {
    /// All of them if none is given.
    measures: Vec<Measure>,
    /// Leaves a measure out.
    #[arg(long, value_name = "MEASURE")]
    except: Vec<Measure>,
    /// Also replaces the tables and the chart of `docs/reference/performance.md`.
    #[arg(long)]
    write: bool,
    /// Compares this build with netcore at a git revision, on the same workloads and turn about.
    #[arg(long, value_name = "REVISION", conflicts_with = "write")]
    against: Option<String>,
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
                for Staleness { mean_ms, p99_ms } in rows.iter().filter_map(|row| row.staleness) {
                    println!(
                        "\nStaleness: {} on average, {} at the 99th",
                        time(mean_ms),
                        time(p99_ms)
                    );
                }
            }
            Ok(())
        }
        Some(Command::Measure(measuring)) => take(measuring, &settings, json),
        Some(Command::Bots { url, job }) => bots::run(&url, &serde_json::from_str(&job)?),
    }
}

fn take(measuring: Measuring, settings: &Settings, json: bool) -> Result<()> {
    let Measuring { mut measures, except, write, against } = measuring;
    if write && !settings.only.is_empty() {
        return Err("`--write` replaces whole tables, so leave out `--only`".into());
    }
    if measures.is_empty() {
        measures.extend(<Measure as clap::ValueEnum>::value_variants());
    }
    measures.retain(|measure| !except.contains(measure));
    let revision = against.as_deref().map(Revision::build).transpose()?;

    let mut reports = BTreeMap::new();
    for measure in measures {
        let name = measure.name();
        let report = match &revision {
            Some(revision) => against::compare(measure, revision, settings)?,
            None => measure.take(settings)?,
        };
        if !json {
            println!("## {name}\n\n{report}");
        } else if report.is_skipped() {
            eprint!("{name}: {report}");
        }
        if write && !report.is_skipped() {
            page::update(&name, &report)?;
        }
        reports.insert(name, report);
    }
    if json {
        println!("{}", serde_json::to_string_pretty(&reports)?);
    }
    Ok(())
}
