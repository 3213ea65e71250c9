//! A player whose network blocks UDP joins over WebSocket. Then the kernel drops all that the link
//! carries for a while, again and again, so TCP backs off as it does on a real network.

use std::time::{Duration, Instant};

use netcore::prelude::*;

use crate::Result;
use crate::frames::{self, expect};
use crate::network::{Network, SERVER_ADDRESS, Side};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// In milliseconds, each way. It varies by a fifth.
    #[arg(long, default_value_t = 20)]
    delay: u32,
    /// How long each cut lasts, in milliseconds.
    #[arg(long, default_value_t = 2000)]
    cut: u64,
    #[arg(long, default_value_t = 10)]
    cuts: u32,
}

#[derive(Replicate, Default)]
struct Clock {
    #[replicated]
    frame: u64,
    /// Fills a packet in each frame.
    #[replicated]
    noise: String,
}

impl Actor for Clock {}

struct Pair {
    server: GameInstance,
    client: GameInstance,
    clock: NetRef<Clock>,
    frame: u64,
}

impl Pair {
    fn tick(&mut self, dt: Duration) -> Result {
        self.frame += 1;
        let noise = std::iter::repeat_with(fastrand::alphanumeric).take(1000).collect();
        let clock = Clock { frame: self.frame, noise };
        *self.server.world().get_mut(self.clock).ok_or("the clock is gone")? = clock;
        self.server.tick(dt);
        self.client.tick(dt);
        self.client.disconnect_reason().map_or(Ok(()), |reason| Err(reason.into()))
    }

    fn play_for(&mut self, time: Duration) -> Result {
        frames::lasting(time).try_for_each(|dt| self.tick(dt))
    }

    /// How many frames the client's state is behind the server's.
    fn lag(&self) -> u64 {
        self.frame - self.client.world_ref().get(self.clock).map_or(0, |clock| clock.frame)
    }

    fn until(&mut self, what: &str, is_so: impl Fn(&Self) -> bool) -> Result<Duration> {
        frames::until(|dt| self.tick(dt).map(|()| expect(is_so(self), what)))
    }
}

impl Options {
    pub(crate) fn run(self) -> Result {
        let network = Network::build(self.delay)?;
        let game = Game::new("blocked").actor::<Clock>().allow_websocket();
        network.enter(Side::Clients)?;
        // This starts netcore's network thread here, which makes the client's sockets.
        drop(GameInstance::dedicated(game.clone(), "127.0.0.1:0")?);
        network.enter(Side::Server)?;
        let mut server = GameInstance::dedicated(game.clone(), format!("{SERVER_ADDRESS}:7777"))?;
        let url = server.join_url().ok_or("the server has no URL")?;
        let clock = server.world().spawn(Clock::default());
        let client = GameInstance::connect(game.clone(), &url)?;
        let mut pair = Pair { server, client, clock, frame: 0 };
        let is_in = |pair: &Pair| pair.client.is_connected();
        println!("Joined over UDP in {:.2?}", pair.until("no join over UDP", is_in)?);

        pair.client = GameInstance::standalone(game.clone());
        network.block_udp()?;
        pair.client = GameInstance::connect(game, &url)?;
        println!("Joined with UDP blocked in {:.2?}", pair.until("no join over TCP", is_in)?);

        let mut times = Vec::new();
        for _ in 0..self.cuts {
            times.push(self.cut_once(&network, &mut pair)?);
        }
        times.sort_unstable();
        println!("Current state came this long after each cut ended: {times:.0?}");
        Ok(())
    }

    fn cut_once(&self, network: &Network, pair: &mut Pair) -> Result<Duration> {
        pair.play_for(Duration::from_millis(fastrand::u64(1500..2000)))?;
        let usual_lag = pair.lag();
        network.set_loss(100)?;
        pair.play_for(Duration::from_millis(self.cut))?;
        expect(pair.lag() > usual_lag + 1, "the cut let packets through")?;
        network.set_loss(0)?;
        let back = Instant::now();
        pair.until("the client never caught up", |pair| pair.lag() <= usual_lag + 1)?;
        Ok(back.elapsed())
    }
}
