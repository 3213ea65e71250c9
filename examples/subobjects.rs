//! A soldier swaps a weapon, and throws a grenade that exists for one tick.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

#[derive(Replicate, Default)]
struct Soldier;

impl Actor for Soldier {
    fn subobjects(subobjects: &mut StaticSubobjects) {
        subobjects.add(Hand);
    }
}

#[derive(Replicate, Default)]
struct Hand;

impl Subobject for Hand {}

#[derive(Replicate, Default)]
struct Weapon {
    #[replicated]
    name: String,
}

impl Subobject for Weapon {
    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        self.report(ctx, "appears");
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, _: EndPlay) {
        self.report(ctx, "is gone");
    }
}

#[rpcs]
impl Weapon {
    #[rpc(multicast, reliable)]
    fn fire(&mut self, ctx: &mut Ctx<Self>) {
        self.report(ctx, "goes off");
    }

    fn report(&self, world: &World, event: &str) {
        if !world.is_server() {
            println!("  client: the {} {event}", self.name);
        }
    }
}

fn main() {
    let game = Game::new("subobjects").actor::<Soldier>().subobject::<Hand>().subobject::<Weapon>();
    let mut sim = Sim::dedicated(game, 1);
    sim.connect(Link::perfect().latency(Duration::from_millis(50)).loss(0.2));
    let weapon = |name: &str| Weapon { name: name.into() };

    println!("server: spawns a soldier with a pistol in hand");
    let soldier = sim.server().spawn(Soldier);
    let hand = sim.server().subobject::<Hand>(soldier).unwrap();
    let pistol = sim.server().add_subobject(hand, weapon("pistol"));
    sim.settle();

    println!("server: swaps it for a rifle");
    sim.server().destroy(pistol);
    sim.server().add_subobject(hand, weapon("rifle"));
    sim.settle();

    println!("server: adds a grenade, fires it and removes it, all in one tick");
    let grenade = sim.server().add_subobject(soldier, weapon("grenade"));
    sim.server().rpc(grenade).fire();
    sim.server().destroy(grenade);
    sim.settle();
}
