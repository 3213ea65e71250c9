//! Asks the server why three doors look as they do on a client, and what they have cost.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

#[derive(Replicate, Default)]
struct Door {
    #[replicated(location)]
    at: Vec2,
    #[replicated]
    open: bool,
    #[replicated(cond = OwnerOnly)]
    code: u16,
}

impl Actor for Door {}

fn main() {
    let mut sim = Sim::dedicated(Game::new("diagnostics").actor::<Door>().detailed_stats(), 1);
    let visitor = sim.connect(Link::perfect().latency(Duration::from_millis(60)).loss(0.1));
    let landlord = sim.connect(Link::perfect());
    sim.settle();

    let held = ActorSettings::new().dormancy(Dormancy::DormantAll).manual_flush();
    let landlord = sim.controller(landlord);
    let world = sim.server();
    let doors = [
        world.spawn(Door { at: Vec2::new(18_200.0, 0.0), ..Door::default() }),
        world.spawn_with(Door::default(), Spawn::new().settings(held)),
        world.spawn_with(Door::default(), Spawn::new().owner(landlord)),
    ];
    sim.settle();
    for (_, mut door) in sim.server().iter_mut::<Door>() {
        door.open = true;
    }
    sim.run_for(Duration::from_secs(5));

    for door in doors {
        println!("Door{}: {}\n", door.id(), sim.explain(door, visitor));
    }
    print!("{}", sim.stats());
}
