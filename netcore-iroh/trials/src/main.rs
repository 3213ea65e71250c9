//! Tries and measures netcore-iroh by the real clock. The manual's pages on reliability and on
//! performance have the results.
//!
//! Each trial starts its own service, on loopback or in network namespaces that it made, and sends to
//! nothing else.

mod child;
mod internet;
mod latency;
mod load;
mod roles;
mod routers;

use std::io::stderr;
use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::EnvFilter;

type Result<T = (), E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// Tries and measures netcore-iroh, on Linux. Build it with `--release`.
#[derive(Parser)]
enum Trial {
    /// Friends join by a code from behind routers of several kinds. It needs root.
    Routers(routers::Options),
    /// The round trip of a datagram on loopback: over QUIC, over iroh, and through the relay.
    Latency(latency::Options),
    /// What many players cost a server and a relay, over QUIC and over iroh.
    Load(load::Options),
    #[command(hide = true)]
    Role(roles::Options),
}

fn main() -> ExitCode {
    let filter = EnvFilter::from_default_env();
    tracing_subscriber::fmt().with_writer(stderr).with_env_filter(filter).init();
    let result = match Trial::parse() {
        Trial::Routers(options) => options.run(),
        Trial::Latency(options) => options.run(),
        Trial::Load(options) => options.run(),
        Trial::Role(options) => options.run(),
    };
    let result = result.inspect_err(|error| eprintln!("error: {error}"));
    if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
