//! A ship sails steadily. Its updates come unevenly, but a client draws it moving evenly.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

#[derive(Replicate, Default)]
struct Ship {
    #[replicated(location)]
    movement: Interpolated<Movement>,
}

impl Actor for Ship {
    fn tick(&mut self, ctx: &mut Ctx<Self>, dt: Duration) {
        if ctx.is_server() {
            let Movement { location, velocity, .. } = &mut *self.movement;
            *location += *velocity * dt.as_secs_f32();
        }
    }
}

fn main() {
    let game = Game::new("ships").actor::<Ship>();
    let mut sim = Sim::dedicated(game, 1);
    let client = sim.connect(Link::perfect().jitter(Duration::from_millis(80)).loss(0.2));
    let movement = Movement { velocity: Vec3::X * 30.0, ..Movement::default() };
    let ship = sim.server().spawn(Ship { movement: movement.into() });
    sim.run_for(Duration::from_secs(10));

    println!("  server  newest   shown");
    for _ in 0..15 {
        sim.step();
        let real = sim.server().get(ship).unwrap().movement.location.x;
        let copy = &sim.client(client).get(ship).unwrap().movement;
        println!("{real:8.1}{:8.1}{:8.1}", copy.location.x, copy.shown().location.x);
    }
}
