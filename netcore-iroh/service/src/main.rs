//! `netcore-service`: runs the session directory and the relay.

use std::error::Error;
use std::io::{Write, stderr, stdout};
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use netcore_directory::__parts::stop_signal;
use netcore_directory::AddressRange;
use netcore_service::{CertificateFiles, Config, Service};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Runs the session directory and the relay that a netcore game's players need, at one URL.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// Where to listen, on TCP and UDP [default: 0.0.0.0:443 with a certificate, or 127.0.0.1:7780]
    #[arg(long, value_name = "ADDRESS")]
    bind: Option<SocketAddr>,
    /// The certificate chain, in PEM; without one, the service runs only on loopback
    #[arg(long, value_name = "FILE", requires = "key")]
    certificate: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "certificate")]
    key: Option<PathBuf>,
    /// The most sessions in the directory
    #[arg(long, value_name = "COUNT", default_value_t = Config::default().directory.max_listings)]
    max_listings: usize,
    /// The most connections to the relay; a host has one, and a guest up to two
    #[arg(long, value_name = "COUNT", default_value_t = Config::default().max_relay_clients)]
    max_relay_clients: usize,
    /// The most connections to the relay from one address
    #[arg(long, value_name = "COUNT")]
    #[arg(default_value_t = Config::default().max_relay_clients_per_address)]
    max_relay_clients_per_address: usize,
    /// The most that the relay reads from one host or guest in a second
    #[arg(long, value_name = "BYTES")]
    #[arg(default_value_t = Config::default().max_relay_bytes_per_second)]
    max_relay_bytes_per_second: NonZeroU32,
    /// A host that may list any address, without the directory's limits for one address, or a range;
    /// may be repeated
    #[arg(long, value_name = "IP")]
    trust_host: Vec<AddressRange>,
    /// Log each new listing, and each client of the relay
    #[arg(long, short)]
    verbose: bool,
}

#[tokio::main]
async fn main() -> ExitCode {
    match run(Arguments::parse()).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(stderr(), "netcore-service: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    // The relay warns of each client that vanishes and each packet that it drops, so anyone could
    // fill the log with those.
    let filter = match arguments.verbose {
        true => Targets::new().with_default(Level::DEBUG),
        false => Targets::new().with_default(Level::ERROR).with_target("netcore", Level::WARN),
    };
    let lines = tracing_subscriber::fmt::layer().with_writer(stderr);
    tracing_subscriber::registry().with(lines).with(filter).init();

    let mut config = Config::default();
    let files = arguments.certificate.zip(arguments.key);
    config.certificate = files.map(|(chain, key)| CertificateFiles::new(chain, key));
    config.directory.max_listings = arguments.max_listings;
    config.directory.trusted_host_ranges = arguments.trust_host;
    config.max_relay_clients = arguments.max_relay_clients;
    config.max_relay_clients_per_address = arguments.max_relay_clients_per_address;
    config.max_relay_bytes_per_second = arguments.max_relay_bytes_per_second;
    let usual = match config.certificate {
        Some(_) => ([0, 0, 0, 0], 443),
        None => ([127, 0, 0, 1], 7780),
    };
    let service = Service::bind(arguments.bind.unwrap_or(usual.into()), config).await?;

    let stop = stop_signal()?;
    let reach =
        if service.local_addr().ip().is_loopback() { ", for this machine only" } else { "" };
    writeln!(stdout(), "The directory and the relay are at {}{reach}.", service.url())?;
    tokio::select! {
        never = service.run() => match never {},
        () = stop => Ok(()),
    }
}
