//! A late input of a `Predict`, and a correction that changes what a tick has spawned.

use netcore::prelude::*;
use netcore::sim::Sim;

use crate::{clean_link, join, ms};

#[derive(Replicate, Default)]
struct Soldier {
    #[replicated(location, precision = 0.001)]
    at: Interpolated<Vec2>,
    #[replicated(predicted)]
    has_launcher: bool,
    #[replicated(predicted)]
    shots: u32,
}

impl Actor for Soldier {}

impl Predict for Soldier {
    /// The trigger.
    type Input = bool;
    type State = Vec2;

    fn state(&mut self) -> &mut Interpolated<Vec2> {
        &mut self.at
    }

    fn step(&self, _: &mut Vec2, _: &bool, _: Step<'_>) {}
}

#[derive(Replicate, Default)]
struct Bullet {
    #[replicated(predicted)]
    flown: u8,
}

impl Actor for Bullet {}

#[derive(Replicate, Default)]
struct Rocket {
    #[replicated(predicted)]
    fuel: u64,
}

impl Actor for Rocket {}

fn shoot(tick: &mut Tick<'_>) {
    for id in tick.refs::<Soldier>() {
        if !tick.input(id) {
            continue;
        }
        tick.get_mut(id).unwrap().shots += 1;
        if tick.get(id).unwrap().has_launcher {
            let rocket = tick.spawn(id, Rocket::default());
            tick.get_mut(rocket).unwrap().fuel = 9;
        } else {
            let bullet = tick.spawn(id, Bullet::default());
            tick.get_mut(bullet).unwrap().flown = 1;
        }
    }
}

fn range() -> Sim {
    let game = Game::new("range").predict::<Soldier>().actor::<Bullet>().actor::<Rocket>();
    let game = game.simulate(shoot).on_join(|world, controller| {
        let soldier = world.spawn(Soldier::default());
        world.possess(controller, soldier);
    });
    Sim::dedicated(game, 1)
}

#[test]
fn simulate_gets_a_press_of_a_predict_that_comes_late() {
    let mut sim = range();
    let (client, soldier) = join::<Soldier>(&mut sim, clean_link());
    sim.set_link(client, clean_link().loss(1.0));
    sim.client(client).set_input(soldier, true);
    sim.step();
    sim.client(client).set_input(soldier, false);
    sim.run_for(ms(200));
    sim.set_link(client, clean_link());
    sim.run_for(ms(1000));
    assert!(sim.server().get(soldier).unwrap().shots > 0);
    assert!(sim.server().get(soldier).unwrap().shots <= 2, "a frame has two ticks");
}

#[test]
fn a_replay_that_spawns_another_type_gets_an_actor_of_that_type() {
    let mut sim = range();
    let (client, soldier) = join::<Soldier>(&mut sim, clean_link());
    sim.server().get_mut(soldier).unwrap().has_launcher = true;
    sim.client(client).set_input(soldier, true);
    sim.step();
    sim.client(client).set_input(soldier, false);
    assert!(sim.client(client).iter::<Bullet>().count() > 0);
    sim.run_for(ms(1000));
    assert_eq!(sim.client(client).iter::<Bullet>().count(), 0);
    assert_eq!(sim.client(client).refs::<Rocket>().len(), sim.server().refs::<Rocket>().len());
    sim.assert_converged();
}
