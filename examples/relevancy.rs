//! A player walks past a row of trees. The client has only those nearby.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

#[derive(Replicate, Default)]
struct Walker {
    #[replicated(location)]
    position: Vec2,
}

impl Actor for Walker {}

#[derive(Replicate, Default)]
struct Tree {
    #[replicated(location)]
    position: Vec2,
}

impl Actor for Tree {
    fn settings() -> ActorSettings {
        ActorSettings::new().cull_distance(150.0)
    }
}

fn main() {
    let game = Game::new("forest").actor::<Walker>().actor::<Tree>();
    let mut sim = Sim::dedicated(game.relevancy_grace(Duration::from_secs(1)), 1);
    let client = sim.connect(Link::perfect());
    sim.settle();

    let trees: Vec<_> = (0..10)
        .map(|number| sim.server().spawn(Tree { position: Vec2::X * 100.0 * number as f32 }))
        .collect();
    let walker = sim.server().spawn(Walker::default());
    let controller = sim.controller(client);
    sim.server().possess(controller, walker);

    for x in [0.0, 100.0, 200.0, 300.0, 400.0] {
        sim.server().get_mut(walker).unwrap().position.x = x;
        sim.run_for(Duration::from_millis(700));
        let has = |&tree: &NetRef<Tree>| if sim.client(client).contains(tree) { 'T' } else { '.' };
        let row: String = trees.iter().map(has).collect();
        println!("at {x:3}: {row}  {}", sim.explain(trees[0], client));
    }
}
