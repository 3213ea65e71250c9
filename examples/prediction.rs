//! A hero runs at once, though the server is 150 ms away, and is then shoved aside by the server.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

#[derive(Replicate, Default)]
struct Hero {
    #[replicated(location)]
    body: Interpolated<Character>,
}

impl Actor for Hero {}

impl CharacterMover for Hero {
    fn character(&mut self) -> &mut Interpolated<Character> {
        &mut self.body
    }
}

fn main() {
    let game = Game::new("heroes").predict::<Hero>().on_join(|world, controller| {
        let hero = world.spawn(Hero::default());
        world.possess(controller, hero);
    });
    let mut sim = Sim::dedicated(game, 1);
    let player = sim.connect(Link::perfect().latency(Duration::from_millis(150)).loss(0.1));
    sim.settle();
    let hero = sim.client(player).local_pawn::<Hero>().unwrap();

    sim.client(player).set_input(hero, CharacterInput::toward(Vec2::X));
    println!("      player        server  corrections");
    for frame in 0..24 {
        if frame == 10 {
            sim.server().get_mut(hero).unwrap().body.location.y += 1.0;
        }
        sim.step();
        let shown = sim.client(player).get(hero).unwrap().body.shown().location.truncate();
        let real = sim.server().get(hero).unwrap().body.location.truncate();
        println!("{shown:.2}  {real:.2}  {}", sim.client(player).corrections(hero));
    }
}
