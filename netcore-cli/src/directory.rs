//! `netcore directory`: runs the service that lists sessions.

use std::io::{Write, stderr, stdout};
use std::net::SocketAddr;
use std::time::Duration;

use clap::value_parser;
use netcore_directory::__parts::stop_signal;
use netcore_directory::{AddressRange, Config, Server};
use serde_json::json;
use tracing::Level;

use crate::Result;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Where to listen; 0.0.0.0:7780 lets other machines in
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7780")]
    bind: SocketAddr,
    /// How long a listing stays without a heartbeat
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..=3600))]
    #[arg(default_value_t = Config::default().expiry.as_secs())]
    expiry: u64,
    /// The most sessions in all
    #[arg(long, value_name = "COUNT", default_value_t = Config::default().max_listings)]
    max_listings: usize,
    /// The most sessions of one address
    #[arg(long, value_name = "COUNT", default_value_t = Config::default().max_listings_per_address)]
    max_listings_per_address: usize,
    /// The most open connections in all
    #[arg(long, value_name = "COUNT", default_value_t = Config::default().max_connections)]
    max_connections: usize,
    /// The most open connections of one address
    #[arg(long, value_name = "COUNT")]
    #[arg(default_value_t = Config::default().max_connections_per_address)]
    max_connections_per_address: usize,
    /// The most requests of one address in a second
    #[arg(long, value_name = "COUNT", default_value_t = Config::default().max_requests_per_second)]
    max_requests_per_second: u32,
    /// The most wrong join codes that one address may try in a minute
    #[arg(long, value_name = "COUNT")]
    #[arg(default_value_t = Config::default().max_wrong_codes_per_minute)]
    max_wrong_codes_per_minute: u32,
    /// The most join codes that one address may get in a minute
    #[arg(long, value_name = "COUNT", default_value_t = Config::default().max_new_codes_per_minute)]
    max_new_codes_per_minute: u32,
    /// A reverse proxy whose X-Forwarded-For is believed, or a range such as 10.0.0.0/8; may be repeated
    #[arg(long, value_name = "IP")]
    trust_proxy: Vec<AddressRange>,
    /// A host that may list any address, without the limits of one address, or a range; may be repeated
    #[arg(long, value_name = "IP")]
    trust_host: Vec<AddressRange>,
    /// Log each new listing
    #[arg(long, short)]
    verbose: bool,
}

pub(crate) async fn run(arguments: Arguments, json: bool) -> Result {
    let level = if arguments.verbose { Level::DEBUG } else { Level::INFO };
    tracing_subscriber::fmt().with_writer(stderr).with_max_level(level).init();

    let mut config = Config::default();
    config.expiry = Duration::from_secs(arguments.expiry);
    config.max_listings = arguments.max_listings;
    config.max_listings_per_address = arguments.max_listings_per_address;
    config.max_connections = arguments.max_connections;
    config.max_connections_per_address = arguments.max_connections_per_address;
    config.max_requests_per_second = arguments.max_requests_per_second;
    config.max_wrong_codes_per_minute = arguments.max_wrong_codes_per_minute;
    config.max_new_codes_per_minute = arguments.max_new_codes_per_minute;
    config.trusted_proxy_ranges = arguments.trust_proxy;
    config.trusted_host_ranges = arguments.trust_host;
    let server = Server::bind(arguments.bind, config).await.map_err(|cause| {
        format!("cannot listen on {}: {cause}; give another address with --bind", arguments.bind)
    })?;

    let stop = stop_signal()?;
    let url = format!("http://{}", server.local_addr());
    if json {
        writeln!(stdout(), "{}", json!({ "url": url }))?;
    } else if server.local_addr().ip().is_loopback() {
        writeln!(stdout(), "The directory is at {url}, for this machine only (see --bind).")?;
    } else {
        writeln!(stdout(), "The directory is at {url}.")?;
    }
    tokio::select! {
        never = server.run() => match never {},
        () = stop => Ok(()),
    }
}
