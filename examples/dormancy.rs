//! Three chests gain gold and are carried out of view: one awake, and two dormant.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

#[derive(Replicate, Default)]
struct Chest {
    #[replicated(location)]
    at: Vec2,
    #[replicated]
    gold: u32,
}

impl Actor for Chest {}

fn main() {
    let game = Game::new("dormancy").actor::<Chest>().relevancy_grace(Duration::ZERO);
    let mut sim = Sim::dedicated(game, 1);
    let client = sim.connect(Link::perfect());
    let dormant = ActorSettings::new().dormancy(Dormancy::DormantAll);
    let chests = [ActorSettings::new(), dormant, dormant.manual_flush()]
        .map(|settings| sim.server().spawn_with(Chest::default(), Spawn::new().settings(settings)));

    println!("gold on the client         awake dormant  manual");
    let show = |sim: &mut Sim, event: &str| {
        sim.settle();
        print!("{event:<24}");
        for chest in chests {
            let gold = sim.client(client).get(chest).map(|chest| chest.gold.to_string());
            print!("{:>8}", gold.as_deref().unwrap_or("gone"));
        }
        println!();
    };
    show(&mut sim, "joined");

    for (_, mut chest) in sim.server().iter_mut::<Chest>() {
        chest.gold = 5;
    }
    show(&mut sim, "5 gold in each");
    sim.server().flush_dormancy(chests[2]);
    show(&mut sim, "flush_dormancy");

    for (_, mut chest) in sim.server().iter_mut::<Chest>() {
        chest.at.x = 50_000.0;
    }
    show(&mut sim, "out of view");
}
