//! A match over a bad link of the kernel's, which is cut for a while.

use std::time::Duration;

use netcore::Stats;
use netcore::prelude::*;

use crate::Result;
use crate::frames::expect;
use crate::gathering::Gathering;
use crate::network::{Network, SERVER_ADDRESS, Side};
use crate::player::Player;
use crate::squad::{Squad, game};

#[derive(clap::Args)]
pub(crate) struct Options {
    #[arg(long, default_value_t = 8)]
    clients: usize,
    /// In percent, each way.
    #[arg(long, default_value_t = 20)]
    loss: u8,
    /// In milliseconds, each way. It varies by a fifth.
    #[arg(long, default_value_t = 50)]
    delay: u32,
    /// In seconds.
    #[arg(long, default_value_t = 10)]
    partition: u64,
    /// Of play before the partition, and again after it.
    #[arg(long, default_value_t = 30)]
    seconds: u64,
}

impl Options {
    pub(crate) fn run(self) -> Result {
        let network = Network::build(self.delay)?;
        network.set_loss(self.loss)?;
        let mut gathering = self.start(&network)?;
        println!("In the match after {:.1?}", gathering.play_until_in_match()?);
        gathering.play_for(Duration::from_secs(self.seconds))?;
        println!("Before the partition: {}", describe(&gathering.stats()));

        network.set_loss(100)?;
        // What was on its way still arrives.
        let drained = Duration::from_millis(500);
        gathering.play_for(drained)?;
        let heard = packets_received(&gathering.stats());
        gathering.play_for(Duration::from_secs(self.partition).saturating_sub(drained))?;
        expect(packets_received(&gathering.stats()) == heard, "the partition let packets through")?;
        network.set_loss(self.loss)?;
        println!("Converged {:.2?} after the partition", gathering.converge()?);

        gathering.play_for(Duration::from_secs(self.seconds))?;
        println!("At the end: {}", describe(&gathering.stats()));
        println!("Converged in {:.2?}", gathering.converge()?);
        println!("Nobody was dropped: {}", gathering.summary()?);
        Ok(())
    }

    /// A socket stays in the namespace of the thread that made it. So both sides can be in this one
    /// process, to be compared, while all that they say crosses the link.
    fn start(&self, network: &Network) -> Result<Gathering> {
        network.enter(Side::Clients)?;
        // This starts netcore's network thread here, which makes the clients' sockets.
        drop(GameInstance::dedicated(game(), "127.0.0.1:0")?);
        network.enter(Side::Server)?;
        let address = format!("{SERVER_ADDRESS}:7777");
        let server = GameInstance::dedicated_at(game(), address, "/Lobby?seconds=3600")?;
        network.enter(Side::Clients)?;
        let mut squad = Squad::default();
        squad.add(
            &game(),
            &server.join_url().ok_or("the server has no URL")?,
            self.clients,
            Player::hunter,
        )?;
        Ok(Gathering::new(server, squad))
    }
}

fn packets_received(stats: &Stats) -> u64 {
    stats.connections.iter().map(|connection| connection.packets_received).sum()
}

fn describe(stats: &Stats) -> String {
    let connections = &stats.connections;
    let count = connections.len().max(1) as u32;
    let ping = connections.iter().map(|connection| connection.ping).sum::<Duration>() / count;
    let loss = connections.iter().map(|connection| connection.loss).sum::<f32>() / count as f32;
    format!("the server sees a ping of {ping:.0?} and {:.0}% loss", loss * 100.0)
}
