//! Inputs that are late, unknown or short.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

use crate::pitch::{self, Controls, Diary, FIRE, Hero, SPEED, fire, joined, walk};
use crate::{clean_link, join, ms};

/// The inputs that a machine's ticks have had for any hero.
#[derive(Default)]
struct Seen(Vec<Controls>);

fn watching_game() -> Game {
    pitch::game().on_start(|world| world.insert_resource(Seen::default())).simulate(|tick| {
        for hero in tick.refs::<Hero>() {
            let input = tick.input(hero);
            tick.resource_mut::<Seen>().unwrap().0.push(input);
        }
    })
}

fn take_seen(world: &mut World) -> Vec<Controls> {
    std::mem::take(&mut world.resource_mut::<Seen>().unwrap().0)
}

#[test]
fn another_players_walk_is_predicted_and_only_a_held_button_is_repeated() {
    let mut sim = Sim::dedicated(watching_game(), 1);
    let (client, hero) = join::<Hero>(&mut sim, clean_link());
    let (watcher, _) = join::<Hero>(&mut sim, clean_link());
    sim.server().configure(hero, |settings| settings.predicted_by(PredictedBy::Everyone));
    sim.client(client).set_input(hero, walk(Vec2::Y * 0.5));
    sim.run_for(ms(1500));
    let rollbacks = sim.client(watcher).rollbacks();
    sim.run_for(ms(1000));
    assert_eq!(sim.client(watcher).rollbacks(), rollbacks);
    assert!(
        sim.client(watcher).get(hero).unwrap().at.shown().y > sim.server().get(hero).unwrap().at.y
    );

    for _ in 0..5 {
        fire(&mut sim, client, hero);
        sim.run_for(ms(100));
    }
    sim.run_for(ms(1000));
    assert!(take_seen(sim.client(watcher)).iter().all(|input| !input.fire));
    sim.client(client).set_input(hero, FIRE);
    sim.run_for(ms(1000));
    assert!(take_seen(sim.client(watcher)).contains(&FIRE));
}

#[test]
fn in_an_outage_the_server_repeats_the_walk_for_half_a_second_and_not_the_press() {
    let mut sim = Sim::dedicated(watching_game(), 1);
    let (client, hero) = join::<Hero>(&mut sim, clean_link());
    sim.client(client).set_input(hero, Controls { walk: Vec2::X, fire: true });
    sim.step();
    sim.set_stalled(client, true);
    sim.run_for(ms(3000));
    assert_eq!(take_seen(sim.server()).iter().filter(|input| input.fire).count(), 2);
    let walked = sim.server().get(hero).unwrap().at.x / SPEED;
    assert!((0.5..0.6).contains(&walked), "{walked} s");
}

#[test]
fn a_press_that_arrives_too_late_for_its_tick_is_not_lost() {
    let (mut sim, client, hero) = joined(clean_link(), 1);
    sim.set_link(client, clean_link().loss(1.0));
    fire(&mut sim, client, hero);
    sim.run_for(ms(200));
    sim.set_link(client, clean_link());
    sim.settle();
    sim.assert_converged();
    assert_eq!(Diary::of(sim.server()).began.len(), 1);
}

#[test]
fn with_frames_shorter_than_ticks_an_input_shows_at_once_and_no_press_is_lost() {
    let frame = ms(1000) / 240;
    let mut sim = Sim::listen(pitch::game(), 1);
    let (client, hero) = join::<Hero>(&mut sim, Link::perfect().latency(ms(30)));
    for round in 0..20 {
        for _ in 0..60 + round {
            sim.step_by(frame);
        }
        let before = *sim.client(client).get(hero).unwrap().at.shown();
        // The walk uses up the early tick, so the shot has to wait for the next.
        for controls in [walk(Vec2::X * 0.1), FIRE, Controls::default()] {
            sim.client(client).set_input(hero, controls);
            sim.step_by(frame);
            assert_ne!(*sim.client(client).get(hero).unwrap().at.shown(), before);
        }
    }
    sim.run_for(ms(1000));
    assert_eq!(Diary::of(sim.server()).began.len(), 20);
}

#[test]
fn a_client_learns_no_input_of_a_pawn_that_it_does_not_predict() {
    let bytes_for = |is_steering: bool, settings: fn(ActorSettings) -> ActorSettings| {
        let (mut sim, client, hero) = joined(clean_link(), 1);
        let (watcher, _) = join::<Hero>(&mut sim, clean_link());
        sim.server().get_mut(hero).unwrap().is_stunned = true;
        sim.server().configure(hero, settings);
        sim.run_for(ms(8000));
        let connection = sim.server_ref().owning_connection(sim.controller(watcher)).unwrap();
        let sent = |sim: &Sim| sim.stats().connection(connection).unwrap().bytes_sent;
        let before = sent(&sim);
        for frame in 0..60 {
            let heading = if is_steering { Vec2::from_angle(frame as f32) } else { Vec2::ZERO };
            sim.client(client).set_input(hero, walk(heading));
            sim.step();
        }
        sent(&sim) - before
    };
    let shared: fn(ActorSettings) -> ActorSettings = |it| it.predicted_by(PredictedBy::Everyone);
    let far: fn(ActorSettings) -> ActorSettings =
        |it| it.predicted_by(PredictedBy::Everyone).cull_distance(1.0);
    assert!(bytes_for(true, shared) > bytes_for(false, shared));
    assert_eq!(bytes_for(true, far), bytes_for(false, far));
    assert_eq!(bytes_for(true, |it| it), bytes_for(false, |it| it));
}

#[test]
#[should_panic(expected = "add `.driven::<Hero>()`")]
fn an_input_for_a_type_that_is_not_driven_names_the_cure() {
    let mut instance = GameInstance::standalone(Game::new("idle").actor::<Hero>().simulate(|_| {}));
    let hero = instance.world().spawn(Hero::default());
    instance.world().set_input(hero, FIRE);
}

#[test]
fn a_teleport_is_drawn_at_once_although_the_input_changes_in_every_frame() {
    const PORTAL: f32 = 3.0;
    let game = pitch::game().simulate(|tick| {
        for (_, mut hero) in tick.iter_mut::<Hero>().filter(|(_, hero)| hero.at.x > PORTAL) {
            hero.at.teleport(Vec2::X * -15.0);
        }
    });
    let game = game.on_frame(|world| {
        let sway = (world.elapsed().as_secs_f32() * 40.0).sin();
        if let Some(hero) = world.local_pawn::<Hero>() {
            world.set_input(hero, walk(Vec2::new(1.0, sway)));
        }
    });
    let mut sim = Sim::dedicated(game, 1);
    let (client, hero) = join::<Hero>(&mut sim, clean_link());
    sim.set_client_rate(client, 144);
    sim.run_until(|sim| sim.client(client).get(hero).unwrap().at.x > 0.0);
    sim.run_until(|sim| sim.client(client).get(hero).unwrap().at.x < -10.0);
    sim.step();
    assert!(sim.client(client).get(hero).unwrap().at.shown().x < -10.0);
}
