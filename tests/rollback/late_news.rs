//! A late input of a `Predict`, and corrections that change a spawn or follow a teleport.

use netcore::prelude::*;
use netcore::sim::Sim;

use netcore_test_support::seeds::seeds;

use crate::{clean_link, join, ms, usual_link};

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

#[derive(Replicate, Default)]
struct Puck {
    #[replicated(location, predicted, precision = 0.001)]
    at: Interpolated<Vec2>,
}

impl Actor for Puck {
    fn settings() -> ActorSettings {
        ActorSettings::new().predicted_by(PredictedBy::Everyone)
    }
}

/// The places at which a client draws a puck that teleports, and that only the server then pushes.
fn drawn_after_teleport(push: f32) -> Vec<Vec2> {
    let game = Game::new("rink").actor::<Puck>().simulate(move |tick| {
        for puck in tick.refs::<Puck>() {
            if tick.number() == 241 {
                tick.get_mut(puck).unwrap().at.teleport(Vec2::X * 50.0);
            }
            if tick.number() == 242 && tick.is_server() {
                tick.get_mut(puck).unwrap().at.y += push;
            }
        }
    });
    let mut sim = Sim::dedicated(game, 1);
    let client = sim.connect(clean_link());
    let puck = sim.server().spawn(Puck::default());
    sim.settle();
    let mut drawn = Vec::new();
    while sim.now() < ms(6000) {
        sim.step();
        drawn.push(*sim.client(client).get(puck).unwrap().at.shown());
    }
    drawn.dedup();
    drawn
}

#[test]
fn a_slight_correction_glides_after_a_teleport_that_was_predicted_right() {
    let drawn = drawn_after_teleport(2.0);
    assert!(drawn.len() > 4 && drawn[1..].iter().all(|at| at.x == 50.0), "{drawn:?}");
    assert_eq!(drawn_after_teleport(40.0), [Vec2::ZERO, Vec2::X * 50.0, Vec2::new(50.0, 40.0)]);
}

#[test]
fn a_correction_glides_if_the_paths_part_only_after_a_short_teleport() {
    let game = Game::new("rink").actor::<Puck>().simulate(|tick| {
        let number = tick.number();
        let drift = if tick.is_server() { 0.1 } else { 0.0 };
        for (_, mut puck) in tick.iter_mut::<Puck>() {
            match number {
                241 => puck.at.teleport(Vec2::X),
                243..260 => puck.at.y += drift,
                _ => {}
            }
        }
    });
    for seed in seeds(6) {
        let mut sim = Sim::dedicated(game.clone(), seed);
        let client = sim.connect(usual_link());
        let puck = sim.server().spawn(Puck::default());
        sim.settle();
        let mut drawn = Vec2::ZERO;
        while sim.now() < ms(6000) {
            sim.step();
            let next = *sim.client(client).get(puck).unwrap().at.shown();
            assert!([0.0, 1.0].contains(&next.x), "seed {seed}: {next} is on the way");
            assert!(next.y - drawn.y < 0.19, "seed {seed}: from {drawn} to {next}");
            drawn = next;
        }
        assert!(drawn.y > 1.6);
    }
}
