//! `netcore find`: lists the sessions on the local network or in a directory.

use std::io::{Write, stdout};
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use clap::value_parser;
use netcore::Game;
use netcore::session::{Compare, Directory, FoundSession, Lan, Search, Sessions};
use serde_json::{Value, json};

use crate::{Result, table};

/// Longer signs first, so that `<=` is not read as `<`.
const SIGNS: [(&str, Compare); 7] = [
    ("==", Compare::Equal),
    ("!=", Compare::NotEqual),
    ("<=", Compare::LessOrEqual),
    (">=", Compare::GreaterOrEqual),
    ("=", Compare::Equal),
    ("<", Compare::Less),
    (">", Compare::Greater),
];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Ask this directory, not the local network
    #[arg(long, value_name = "URL", conflicts_with_all = ["lan", "ports"])]
    directory: Option<String>,
    /// Where to ask on the local network: a broadcast address or one machine, and the first port
    #[arg(long, value_name = "ADDRESS", value_parser = lan_address, default_value_t = Lan::BROADCAST)]
    lan: SocketAddr,
    /// How many ports to ask on the local network [default: 8]
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u16).range(1..=64))]
    ports: Option<u16>,
    /// Only this game
    #[arg(long, value_name = "NAME")]
    game: Option<String>,
    /// Only this build
    #[arg(long, value_name = "ID")]
    build: Option<String>,
    /// Only this map
    #[arg(long, value_name = "NAME")]
    map: Option<String>,
    /// Only with this many free slots
    #[arg(long, value_name = "COUNT", default_value_t = 0)]
    free: u32,
    /// Only with such a property, as in mode=flags or 'skill<=1200'; may be repeated
    #[arg(long = "where", value_name = "FILTER", value_parser = filter)]
    filters: Vec<PropertyFilter>,
    /// The most sessions to show
    #[arg(long, value_name = "COUNT", default_value_t = 100)]
    #[arg(value_parser = value_parser!(u8).range(1..=100))]
    limit: u8,
    /// How long to wait for answers [default: 600 on the local network, 5000 for a directory]
    #[arg(long, value_name = "MILLISECONDS", value_parser = value_parser!(u64).range(1..=60_000))]
    timeout: Option<u64>,
}

/// One `--where`.
#[derive(Clone)]
struct PropertyFilter {
    key: String,
    compare: Compare,
    value: String,
}

fn lan_address(text: &str) -> std::result::Result<SocketAddr, &'static str> {
    let with_port = |ip: IpAddr| SocketAddr::new(ip, Lan::BROADCAST.port());
    (text.parse().or_else(|_| text.parse().map(with_port)))
        .map_err(|_| "write an IP address, with or without a port, as in 192.168.1.255:14001")
}

fn filter(text: &str) -> std::result::Result<PropertyFilter, &'static str> {
    let (key, rest) = text.split_at(text.find(['=', '!', '<', '>']).unwrap_or(0));
    let split = |&(sign, compare): &(&str, Compare)| Some((compare, rest.strip_prefix(sign)?));
    match SIGNS.iter().find_map(split) {
        Some((compare, value)) if !key.trim().is_empty() => Ok(PropertyFilter {
            key: key.trim().to_owned(),
            compare,
            value: value.trim().to_owned(),
        }),
        _ => Err("write a key, one of = != < <= > >=, and a value, as in mode=flags"),
    }
}

impl Arguments {
    fn sessions(&self) -> Result<Sessions> {
        let game = Game::new(self.game.as_deref().unwrap_or("netcore"));
        let timeout = self.timeout.map(Duration::from_millis);
        if let Some(url) = &self.directory {
            let mut directory = Directory::new(url)?;
            if let Some(timeout) = timeout {
                directory = directory.timeout(timeout);
            }
            return Ok(Sessions::new(&game, directory));
        }
        let mut lan = Lan::at(self.lan);
        if let Some(ports) = self.ports {
            lan = lan.ports(ports);
        }
        if let Some(timeout) = timeout {
            lan = lan.timeout(timeout);
        }
        Ok(Sessions::new(&game, lan))
    }

    fn search(&self) -> Search {
        let mut search = Search::new().any_build().limit(self.limit.into()).free_slots(self.free);
        if self.game.is_none() {
            search = search.any_game();
        }
        if let Some(build) = &self.build {
            search = search.build_id(build);
        }
        if let Some(map) = &self.map {
            search = search.map(map);
        }
        for PropertyFilter { key, compare, value } in &self.filters {
            search = search.filter(key, *compare, value);
        }
        search
    }
}

pub(crate) async fn run(arguments: Arguments, json: bool) -> Result {
    let found = arguments.sessions()?.find(arguments.search()).await?;
    if json {
        writeln!(stdout(), "{}", found.iter().map(as_json).collect::<Value>())?;
    } else if found.is_empty() {
        let place = arguments.directory.unwrap_or_else(|| arguments.lan.to_string());
        eprintln!("No session was found at {place}.");
    } else {
        let head = ["NAME", "GAME", "BUILD", "MAP", "STATE", "PLAYERS", "FREE", "PING", "URL"];
        let rows: Vec<_> = found.iter().map(as_row).collect();
        table::write(&mut stdout().lock(), head, &rows)?;
    }
    Ok(())
}

fn as_json(found: &FoundSession) -> Value {
    let ping = found.ping().map(|ping| ping.as_micros() as f64 / 1000.0);
    json!({ "id": found.id(), "ping_ms": ping, "listing": found.listing() })
}

fn as_row(found: &FoundSession) -> [String; 9] {
    let listing = found.listing();
    [
        listing.name().to_owned(),
        listing.game().to_owned(),
        listing.build_id().to_owned(),
        listing.map().to_owned(),
        listing.state().to_string(),
        format!("{}/{}", listing.players(), listing.slots()),
        if listing.is_private() { "private".to_owned() } else { listing.free_slots().to_string() },
        found.ping().map(|ping| format!("{} ms", ping.as_millis())).unwrap_or_default(),
        listing.url().map(ToString::to_string).unwrap_or_default(),
    ]
}
