//! Many clients, each with its own socket and QUIC connection, play match after match.

use std::time::Duration;

use netcore::prelude::*;

use crate::gathering::Gathering;
use crate::player::Player;
use crate::squad::{Squad, game};
use crate::{Result, memory};

/// The game is stopped and compared this often, and at the end.
const ROUND: u64 = 60;

#[derive(clap::Args)]
pub(crate) struct Options {
    #[arg(long, default_value_t = 200)]
    clients: usize,
    /// Of play. Joining and comparing take their time besides.
    #[arg(long, default_value_t = 600)]
    seconds: u64,
}

impl Options {
    pub(crate) fn run(self) -> Result {
        let server = GameInstance::dedicated_at(game(), "127.0.0.1:0", "/Lobby?countdown=1")?;
        let mut squad = Squad::default();
        squad.add(
            &game(),
            &server.join_url().ok_or("the server has no URL")?,
            self.clients,
            Player::rambler,
        )?;
        let mut gathering = Gathering::new(server, squad);
        let took = gathering.play_until_in_match()?;
        println!("{} clients are in the first match after {took:.1?}", self.clients);

        for played in (0..self.seconds).step_by(ROUND as usize) {
            let length = ROUND.min(self.seconds - played);
            let rate = gathering.play_for(Duration::from_secs(length))?;
            // A world that is between two maps has nothing to compare.
            gathering.play_until_in_match()?;
            let took = gathering.converge()?;
            println!(
                "{:>4} s: {rate:.1} frames a second, converged in {took:.2?}, {} MiB at most",
                played + length,
                memory::peak_mebibytes()?
            );
        }
        let connections = gathering.stats().connections;
        let sent: u64 = connections.iter().map(|connection| connection.bytes_sent).sum();
        println!(
            "Nobody was dropped: {} connections, {} MB sent, {}",
            connections.len(),
            sent / 1_000_000,
            gathering.summary()?
        );
        Ok(())
    }
}
