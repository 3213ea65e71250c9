//! A client builds thousands of barrels for itself, and is told only what happened to them.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

#[derive(Replicate, Default)]
struct Barrel {
    #[replicated(location)]
    at: Vec2,
    #[replicated]
    is_burning: bool,
}

impl Actor for Barrel {}

fn row_of_barrels(level: &mut LevelBuilder<'_>, y: f32) {
    for x in 0..2_000_u16 {
        level.place(Barrel { at: Vec2::new(x.into(), y), is_burning: false });
    }
}

fn main() {
    let game = Game::new("levels")
        .actor::<Barrel>()
        .level("yard", |level| row_of_barrels(level, 0.0))
        .streamed_level("cellar", |level| row_of_barrels(level, -10.0));
    let mut sim = Sim::dedicated(game, 1);

    let in_yard = sim.server().iter::<Barrel>().filter(|(_, barrel)| barrel.at.y == 0.0);
    let yard: Vec<_> = in_yard.map(|(id, _)| id).collect();
    sim.server().get_mut(yard[0]).unwrap().is_burning = true;
    sim.server().destroy(yard[1]);

    let client = sim.connect(Link::perfect());
    let show = |sim: &mut Sim, event: &str| {
        sim.settle();
        let barrels = || sim.client_ref(client).iter::<Barrel>();
        let all = barrels().count();
        let burning = barrels().filter(|it| it.1.is_burning).count();
        println!(
            "{event}: {all} barrels, {burning} burning, {} bytes so far",
            sim.bytes_to(client)
        );
    };
    show(&mut sim, "The client joins late");

    sim.client(client).load_level("cellar");
    show(&mut sim, "It loads the cellar");

    sim.server().tear_off(yard[0]);
    sim.server().destroy(yard[0]);
    show(&mut sim, "The server tears off the burning barrel, and destroys its own");
    println!("The client's role for that barrel is {:?}", sim.client(client).role(yard[0]));
}
