//! Runs the workloads on the simulator, and prints what they cost. `docs/performance.md` has the method.

mod entity;
mod meter;
mod report;
mod workloads;

use clap::{Parser, ValueEnum};

use crate::workloads::{Size, Workload};

/// Measures netcore. Build it with `--release`.
#[derive(Parser)]
struct Options {
    /// The workloads to run; all of them if none is given.
    workloads: Vec<Workload>,
    /// Multiplies the number of entities and of calls.
    #[arg(long, default_value_t = 1.0, value_parser = parse_scale)]
    scale: f64,
    /// How many ticks are measured, after the warm-up.
    #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    ticks: u32,
    /// Prints JSON in place of a table.
    #[arg(long)]
    json: bool,
}

fn parse_scale(text: &str) -> Result<f64, String> {
    let scale = text.parse().ok().filter(|scale| (0.001..=100.0).contains(scale));
    scale.ok_or_else(|| "give a number from 0.001 to 100".into())
}

fn main() -> Result<(), serde_json::Error> {
    let Options { mut workloads, scale, ticks, json } = Options::parse();
    if workloads.is_empty() {
        workloads.extend(Workload::value_variants());
    }
    let rows = workloads.into_iter().map(|workload| workload.run(Size { scale, ticks }));
    if json {
        println!("{}", serde_json::to_string_pretty(&rows.collect::<Vec<_>>())?);
    } else {
        println!("{}", report::HEADING);
        rows.for_each(|row| println!("{row}"));
    }
    Ok(())
}
