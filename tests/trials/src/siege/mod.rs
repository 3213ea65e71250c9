//! Times a server's ticks in calm and under siege, in turns, as a machine's speed drifts.
//!
//! This process is the server alone. The honest players are a second, and the hostile ones a third.

mod handshakes;
mod honest;
mod hostile;
mod intruder;
mod link;
mod timings;

use std::time::Duration;

use arena_game::Stage;
use netcore::prelude::*;

pub(crate) use self::honest::Honest;
pub(crate) use self::hostile::Hostile;
use self::timings::Timings;
use crate::child::Child;
use crate::frames::{self, expect};
use crate::squad::game;
use crate::{Result, memory};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Honest ones. Another joins during each siege.
    #[arg(long, default_value_t = 32)]
    clients: usize,
    /// How many are kept hanging at once.
    #[arg(long, default_value_t = 1000)]
    handshakes: usize,
    /// How many times calm and siege take turns.
    #[arg(long, default_value_t = 3)]
    rounds: u32,
    /// Of each siege. A calm lasts half as long.
    #[arg(long, default_value_t = 30)]
    seconds: u64,
    /// The cap on the server's memory.
    #[arg(long, default_value_t = 256)]
    mebibytes: u64,
}

struct Host {
    /// Dropped before the server, whose leaving it would report.
    honest: Child,
    server: GameInstance,
}

impl Options {
    pub(crate) fn run(self) -> Result {
        let lobby = "/Lobby?countdown=0?seconds=3600";
        let server = GameInstance::dedicated_at(game(), "127.0.0.1:0", lobby)?;
        let port = server.local_addr().ok_or("the server has no address")?.port().to_string();
        let honest = Child::start(&["honest", &port])?;
        let mut hostile = Child::start(&["hostile", &port, &self.handshakes.to_string()])?;
        // Only now, or the other two would inherit it.
        memory::cap(self.mebibytes)?;

        let mut host = Host { honest, server };
        host.honest.tell(&self.clients.to_string())?;
        host.await_honest()?;
        frames::until(|dt| {
            host.server.tick(dt);
            Ok(expect(Stage::of(host.server.world()) == Some(Stage::Fight), "no match began"))
        })?;

        let length = Duration::from_secs(self.seconds);
        let mut calm = Timings::default();
        let mut besieged = Timings::default();
        for round in 1..=self.rounds {
            if round > 1 {
                // What the last siege left behind times out.
                host.measure(Duration::from_secs(21), &mut Timings::default())?;
            }
            host.measure(length / 2, &mut calm)?;
            hostile.tell("start")?;
            host.measure(length / 2, &mut besieged)?;
            host.honest.tell("1")?;
            host.measure(length / 2, &mut besieged)?;
            let joined = host.await_honest()?;
            hostile.tell("stop")?;
            println!("Siege {round}: an honest newcomer was in the match after {joined}");
            let report = host.await_line(|_| hostile.said.poll())?;
            for line in report.split('\t') {
                println!("  {line}");
            }
        }
        host.honest.tell("0")?;
        host.await_honest()?;

        println!("\n{}", Timings::table(&calm, &besieged));
        let peak = memory::peak_mebibytes()?;
        let cap = self.mebibytes;
        println!("No honest client was dropped. The server took {peak} MiB of its cap of {cap}.");
        Ok(())
    }
}

impl Host {
    fn measure(&mut self, length: Duration, timings: &mut Timings) -> Result {
        timings.during(|timings| {
            for dt in frames::lasting(length) {
                timings.tick(|| self.server.tick(dt));
            }
        })
    }

    fn await_honest(&mut self) -> Result<String> {
        self.await_line(|host| host.honest.said.poll())
    }

    fn await_line(&mut self, poll: impl Fn(&Self) -> Result<Option<String>>) -> Result<String> {
        let mut line = None;
        frames::until(|dt| {
            self.server.tick(dt);
            line = poll(self)?;
            Ok(expect(line.is_some(), "the other process did not answer"))
        })?;
        Ok(line.unwrap_or_default())
    }
}
