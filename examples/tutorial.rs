//! Players race for coins.

use std::time::Duration;

use netcore::prelude::*;

#[derive(Replicate, Default)]
struct Runner {
    #[replicated(location, precision = 0.01)]
    position: Vec2,
    #[replicated(cond = OwnerOnly, notify = on_rep_coins)]
    coins: u32,
    heading: Vec2,
}

#[derive(Replicate, Default)]
struct Coin {
    #[replicated(location)]
    position: Vec2,
}

impl Actor for Coin {}

#[rpcs]
impl Runner {
    /// Sent every frame, so a lost call does not matter.
    #[rpc(server, validate)]
    fn steer(&mut self, heading: Vec2) {
        self.heading = heading;
    }

    fn steer_validate(&self, heading: &Vec2) -> bool {
        heading.length() <= 1.001
    }

    fn on_rep_coins(&mut self, old: u32) {
        println!("picked up {}, and now have {}", self.coins - old, self.coins);
    }
}

impl Actor for Runner {
    fn tick(&mut self, ctx: &mut Ctx<Self>, dt: Duration) {
        if !ctx.is_server() {
            return;
        }
        self.position += self.heading * 5.0 * dt.as_secs_f32();
        if let Some((coin, at)) = nearest_coin(ctx, self.position)
            && at.distance(self.position) < 0.5
        {
            ctx.destroy(coin);
            self.coins += 1;
        }
    }
}

fn nearest_coin(world: &World, from: Vec2) -> Option<(NetRef<Coin>, Vec2)> {
    let coins = world.iter::<Coin>().map(|(id, coin)| (id, coin.position));
    coins.min_by(|a, b| a.1.distance(from).total_cmp(&b.1.distance(from)))
}

fn game() -> Game {
    Game::new("coins")
        .actor::<Runner>()
        .actor::<Coin>()
        .on_start(|world| {
            if world.is_server() {
                for index in 0..10u8 {
                    world.spawn(Coin { position: Vec2::from_angle(index.into()) * 4.0 });
                }
            }
        })
        .on_join(|world, controller| {
            let runner = world.spawn(Runner::default());
            world.possess(controller, runner);
        })
        .system(Phase::PostTick, |world, _| play(world))
}

/// Stands in for a keyboard: steers this machine's runner to the nearest coin.
fn play(world: &mut World) {
    let Some(runner) = world.local_pawn::<Runner>() else { return };
    let Some(from) = world.get(runner).map(|runner| runner.position) else { return };
    let way = nearest_coin(world, from).map_or(Vec2::ZERO, |(_, at)| at - from);
    world.rpc(runner).steer(way.clamp_length_max(1.0));
}

#[test]
fn every_coin_is_picked_up_once_on_a_bad_link() {
    use netcore::sim::{Link, Sim};

    let mut sim = Sim::dedicated(game(), 1);
    let near = sim.connect(Link::perfect());
    let far = sim.connect(Link::perfect().latency(Duration::from_millis(80)).loss(0.2));
    sim.run_for(Duration::from_secs(30));

    // Each client sees the coins of its own runner only.
    let mut coins_seen_by =
        |client| sim.client(client).iter::<Runner>().map(|(_, runner)| runner.coins).sum::<u32>();
    assert_eq!(coins_seen_by(near) + coins_seen_by(far), 10);
    sim.assert_converged();
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut instance = match std::env::args().nth(1) {
        Some(url) => GameInstance::connect(game(), &url)?,
        None => GameInstance::dedicated(game(), "127.0.0.1:7777")?,
    };
    if let Some(url) = instance.join_url() {
        println!("join with: cargo run -- '{url}'");
    }
    let frame = Duration::from_secs(1) / 30;
    loop {
        instance.tick(frame);
        if let Some(reason) = instance.disconnect_reason() {
            return Err(reason.to_string().into());
        }
        std::thread::sleep(frame);
    }
}
