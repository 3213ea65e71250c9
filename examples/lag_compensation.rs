//! A hunter, 150 ms from the server, aims right at a running hare.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

#[derive(Replicate, Default)]
struct Hare {
    #[replicated(location, precision = 0.01)]
    at: Interpolated<Vec2>,
}

impl Actor for Hare {
    fn tick(&mut self, ctx: &mut Ctx<Self>, dt: Duration) {
        if ctx.is_server() {
            self.at.x += 8.0 * dt.as_secs_f32();
        }
    }
}

#[derive(Replicate, Default)]
struct Hunter {}

impl Actor for Hunter {}

#[rpcs]
impl Hunter {
    #[rpc(server, reliable)]
    fn shoot(&mut self, ctx: &mut Ctx<Self>, aim: Vec2, view: ViewTime) {
        for (_, hare) in ctx.iter::<Hare>() {
            println!("from where the hare is now:   {:.2} m", hare.at.distance(aim));
            println!(
                "from where the hunter saw it: {:.2} m",
                ctx.rewind(&hare.at, view).distance(aim)
            );
        }
    }
}

fn main() {
    let game = Game::new("hunt")
        .actor::<Hare>()
        .actor::<Hunter>()
        .lag_compensation(Duration::from_millis(600))
        .on_join(|world, controller| {
            let hunter = world.spawn(Hunter {});
            world.possess(controller, hunter);
        });
    let mut sim = Sim::dedicated(game, 1);
    let player = sim.connect(Link::perfect().latency(Duration::from_millis(150)));
    let hare = sim.server().spawn(Hare::default());
    sim.run_for(Duration::from_secs(3));

    let world = sim.client(player);
    let hunter = world.local_pawn::<Hunter>().unwrap();
    let aim = *world.get(hare).unwrap().at.shown();
    let view = world.view_time();
    world.rpc(hunter).shoot(aim, view);
    sim.run_for(Duration::from_secs(1));
}
