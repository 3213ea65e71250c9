//! The `swarm` command.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{Parser, Subcommand};
use netcore_swarm::{Failure, play_seeds, shrink, soak};

const COMMAND: &str = "cargo run --profile swarm -p netcore-swarm --";
/// A run of this many seeds must exercise every kind of event. If it does not, the swarm is broken.
const ENOUGH_SEEDS: u64 = 1_000;

/// Plays random games on bad networks, and checks netcore's guarantees after every frame.
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Arguments {
    /// The seeds to play: a count, or a range such as 500..600
    #[arg(long, default_value = "1000", value_parser = parse_seeds)]
    seeds: Range<u64>,
    /// Play this seed alone. If it fails, print the fewest moves that bring the failure about
    #[arg(long, conflicts_with = "seeds")]
    seed: Option<u64>,
    /// How many seeds to play at once [default: one for each core]
    #[arg(long)]
    threads: Option<NonZeroUsize>,
    /// Stop after this many seeds have failed
    #[arg(long, default_value = "20")]
    max_failures: NonZeroUsize,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Play one long game, and fail if its memory grows
    Soak {
        /// Simulated hours
        #[arg(long, default_value_t = 24, value_parser = clap::value_parser!(u32).range(8..))]
        hours: u32,
        /// The seed of its moves and its network
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
}

fn parse_seeds(text: &str) -> Result<Range<u64>, &'static str> {
    let (start, end) = text.split_once("..").unwrap_or(("0", text));
    match (start.parse(), end.parse()) {
        (Ok(start), Ok(end)) if start < end => Ok(start..end),
        _ => Err("write a count, such as 1000, or a range that is not empty, such as 500..600"),
    }
}

fn play_many(Arguments { seeds, threads, max_failures, .. }: Arguments) -> bool {
    let cores = || std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let started = Instant::now();
    let threads = threads.unwrap_or_else(cores);
    let batch = play_seeds(seeds.clone(), threads, max_failures.get(), |seed, breach| {
        println!("seed {seed} fails: {breach}\n    rerun: {COMMAND} --seed {seed}");
    });
    println!("{batch}");
    if !batch.failures.is_empty() {
        let failed: Vec<u64> = batch.failures.iter().map(|&(seed, _)| seed).collect();
        println!("these seeds fail: {failed:?}");
        return false;
    }
    println!("seeds {seeds:?} pass, in {:.1?} on {threads} threads", started.elapsed());
    let idle = batch.idle();
    for what in idle.iter() {
        println!("never exercised: {what}");
    }
    idle.is_empty() || seeds.end - seeds.start < ENOUGH_SEEDS
}

fn play_one(seed: u64) -> bool {
    let failure = shrink(seed);
    match &failure {
        Some(Failure { transcript, breach }) => {
            println!("{}\nseed {seed} fails: {breach}", transcript.join("\n"))
        }
        None => println!("seed {seed} passes"),
    }
    failure.is_none()
}

fn play_long(hours: u32, seed: u64) -> bool {
    let report = |hour, bytes| println!("hour {hour:>2}: {bytes:>9} bytes live");
    let outcome = soak(seed, hours, Duration::from_secs(3600), report);
    let outcome = outcome.and_then(|summary| {
        println!("\n{summary}");
        summary.check_memory()
    });
    match &outcome {
        Ok(()) => println!("memory is flat"),
        Err(breach) => println!(
            "the soak fails: {breach}\n    rerun: {COMMAND} soak --hours {hours} --seed {seed}"
        ),
    }
    outcome.is_ok()
}

fn main() -> ExitCode {
    let has_passed = match Arguments::parse() {
        Arguments { command: Some(Command::Soak { hours, seed }), .. } => play_long(hours, seed),
        Arguments { seed: Some(seed), .. } => play_one(seed),
        arguments => play_many(arguments),
    };
    if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
