//! The trials of `netcore-trials`, and its command line.
#![cfg(target_os = "linux")]

mod blocked;
mod child;
mod crash;
mod crowd;
mod frames;
mod gathering;
mod memory;
mod network;
mod outage;
mod player;
mod siege;
mod squad;

use std::process::ExitCode;

use clap::Parser;

type Result<T = (), E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// Tries netcore on real sockets. Build it with `--release`.
#[derive(Parser)]
enum Trial {
    /// Many clients play on loopback. Nobody may be dropped, and all must converge.
    Crowd(crowd::Options),
    /// A match between two network namespaces, with loss, delay and a partition. It needs root.
    Outage(outage::Options),
    /// A player whose UDP is blocked joins over WebSocket, and the link is cut. It needs root.
    Blocked(blocked::Options),
    /// Honest clients play while others flood, send garbage, never acknowledge and hang.
    Siege(siege::Options),
    /// A server is killed outright.
    Crash(crash::Options),
    #[command(hide = true)]
    Doomed(crash::Doomed),
    #[command(hide = true)]
    Honest(siege::Honest),
    #[command(hide = true)]
    Hostile(siege::Hostile),
}

/// Runs the trial that the command line names.
pub fn run() -> ExitCode {
    let result = match Trial::parse() {
        Trial::Crowd(options) => options.run(),
        Trial::Outage(options) => options.run(),
        Trial::Blocked(options) => options.run(),
        Trial::Siege(options) => options.run(),
        Trial::Crash(options) => options.run(),
        Trial::Doomed(role) => role.run(),
        Trial::Honest(role) => role.run(),
        Trial::Hostile(role) => role.run(),
    };
    let result = result.inspect_err(|error| eprintln!("error: {error}"));
    if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
