//! The CPU time of a server with many players on loopback, and what they cost the relay.
//!
//! The server, the players and the service each have a process. The paths take turns.

use std::thread::sleep;
use std::time::{Duration, Instant};

use netcore_iroh::Iroh;
use netcore_iroh_trials::Certificate;

use crate::Result;
use crate::child::{Child, Stage};

const PATHS: [&str; 3] = ["quic", "iroh", "iroh, relayed"];

#[derive(clap::Args)]
pub(crate) struct Options {
    #[arg(long, default_value_t = 100)]
    players: u32,
    /// How long each path is measured in a round.
    #[arg(long, default_value_t = 8)]
    seconds: u64,
    #[arg(long, default_value_t = 3)]
    rounds: usize,
}

/// Totals of the processes so far, or their growth in a second.
#[derive(Clone, Copy)]
struct Counters {
    server_cpu: f64,
    relay_cpu: f64,
    frames: f64,
    /// What the game sent and received, without the headers of its transport.
    bytes: f64,
}

struct Measurement {
    per_second: Counters,
    /// What the players added to the service's.
    relay_memory: f64,
}

impl Counters {
    fn read(host: &mut Child, service: &mut Child) -> Result<Self> {
        Ok(Self {
            server_cpu: host.ask_for("cpu")?,
            relay_cpu: service.ask_for("cpu")?,
            frames: host.ask_for("frames")?,
            bytes: host.ask_for("bytes")?,
        })
    }

    fn growth_since(self, before: Self, seconds: f64) -> Self {
        Self {
            server_cpu: (self.server_cpu - before.server_cpu) / seconds,
            relay_cpu: (self.relay_cpu - before.relay_cpu) / seconds,
            frames: (self.frames - before.frames) / seconds,
            bytes: (self.bytes - before.bytes) / seconds,
        }
    }
}

impl Options {
    pub(crate) fn run(self) -> Result {
        let mut results = PATHS.map(|_| Vec::new());
        for _ in 0..self.rounds.max(1) {
            for (path, results) in PATHS.into_iter().zip(&mut results) {
                results.push(self.measure(path)?);
            }
        }
        let median = |results: &[Measurement], figure: fn(&Measurement) -> f64| {
            let mut figures: Vec<_> = results.iter().map(figure).collect();
            figures.sort_by(f64::total_cmp);
            figures[figures.len() / 2]
        };
        let tick = |it: &Measurement| it.per_second.server_cpu / it.per_second.frames;
        let players = f64::from(self.players);
        println!(
            "| Path | Server, a tick | Over QUIC | Ticks a second | A player's bytes a second | \
             Relay, share of one core | Relay, memory a player |\n|---|--:|--:|--:|--:|--:|--:|"
        );
        for (path, measured) in PATHS.into_iter().zip(&results) {
            println!(
                "| {path} | {:.2} ms | {:.2}× | {:.1} | {:.0} | {:.1}% | {:.0} kB |",
                median(measured, tick) * 1000.0,
                median(measured, tick) / median(&results[0], tick),
                median(measured, |it| it.per_second.frames),
                median(measured, |it| it.per_second.bytes) / players,
                median(measured, |it| it.per_second.relay_cpu) * 100.0,
                median(measured, |it| it.relay_memory) / players / 1000.0,
            );
        }
        Ok(())
    }

    fn measure(&self, path: &str) -> Result<Measurement> {
        let certificate = Certificate::new("127.0.0.1");
        let stage = Stage { service: "127.0.0.1:0", certificate: certificate.folder() };
        let mut service = Child::start(stage, None, &["service", "--for-crowd"])?;
        let address = service.ask("address")?;
        let stage = Stage { service: &address, ..stage };
        let listen = if path == "quic" { "127.0.0.1:0" } else { Iroh::ADDRESS };
        let mut host = Child::start(stage, None, &["host", listen])?;
        let url = host.ask("url")?;
        let idle_memory = service.resident_bytes()?;

        let players = self.players.to_string();
        let mut role = vec!["guests", &players, &url];
        role.extend(path.ends_with("relayed").then_some("--relay-only"));
        let mut guests = Child::start(stage, None, &role)?;
        guests.until("state", Duration::from_secs(90), |state| state == path)?;
        sleep(Duration::from_secs(2));

        let start = Instant::now();
        let before = Counters::read(&mut host, &mut service)?;
        sleep(Duration::from_secs(self.seconds));
        let seconds = start.elapsed().as_secs_f64();
        let per_second = Counters::read(&mut host, &mut service)?.growth_since(before, seconds);
        guests.until("state", Duration::from_secs(1), |state| state == path)?;
        Ok(Measurement { per_second, relay_memory: service.resident_bytes()? - idle_memory })
    }
}
