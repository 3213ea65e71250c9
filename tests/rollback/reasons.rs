//! Why a client rolled back, and the check that a tick depends on nothing else.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::Sim;
use netcore_test_support::logs::Logs;
use netcore_test_support::seeds::seeds;

use crate::pitch::{self, Ball, Controls, Hero, add_ball, chase, joined};
use crate::{clean_link, join, ms, usual_link};

#[test]
fn a_rollback_names_the_tick_the_actor_the_field_and_both_values() {
    let (mut sim, client, hero) = joined(clean_link(), 1);
    sim.server().get_mut(hero).unwrap().ammo = 7;
    let written_at = sim.server().elapsed();
    sim.run_for(ms(500));

    let [rollback] = &sim.client(client).recent_rollbacks()[..] else { panic!("not one rollback") };
    assert_eq!((rollback.object, rollback.type_name), (hero.id(), "Hero"));
    assert_eq!(rollback.field.as_deref(), Some("ammo"));
    assert_eq!([&rollback.predicted, &rollback.server], ["200", "7"]);
    assert_eq!(rollback.time, written_at + Sim::FRAME);
    assert!((6..20).contains(&rollback.replayed_ticks) && !rollback.is_snap);
    let text = format!("`ammo` of Hero{} was 7 on the server, but predicted as 200", hero.id());
    assert!(rollback.to_string().contains(&text), "{rollback}");
}

#[test]
fn a_rollback_is_logged() {
    let logs = Logs::capture_at(tracing::Level::DEBUG);
    let (mut sim, _, hero) = joined(clean_link(), 1);
    sim.server().get_mut(hero).unwrap().ammo = 7;
    sim.run_for(ms(500));
    logs.assert_once(&["was 7 on the server, but predicted as 200"]);
}

#[test]
fn a_game_that_depends_only_on_what_is_rolled_back_passes_the_check() {
    for seed in seeds(3) {
        let mut sim = Sim::dedicated(pitch::game(), seed);
        sim.replay_every_tick();
        let players = [(); 2].map(|()| join::<Hero>(&mut sim, usual_link().jitter(ms(20))));
        for (_, hero) in players {
            sim.server().configure(hero, |settings| settings.predicted_by(PredictedBy::Everyone));
        }
        let ball = add_ball(&mut sim, Vec2::new(-4.0, 3.0));
        for _ in 0..300 {
            for (client, hero) in players {
                chase(sim.client(client), hero, ball, 0.2);
            }
            sim.step();
        }
        for (client, hero) in players {
            sim.client(client).set_input(hero, Controls::default());
        }
        sim.settle();
        sim.assert_converged();
    }
}

/// Plays with one more rule, which moves the ball by what `wind` says.
fn play_in_wind(game: Game, wind: fn(&mut Tick<'_>) -> f32) -> (Sim, netcore::sim::ClientId) {
    let game = game.on_start(|world| world.insert_resource(0_u32)).simulate(move |tick| {
        for ball in tick.refs::<Ball>() {
            let wind = wind(tick);
            tick.get_mut(ball).unwrap().at.y = wind.sin();
        }
    });
    let mut sim = Sim::dedicated(game, 1);
    sim.replay_every_tick();
    let (client, _) = join::<Hero>(&mut sim, clean_link());
    add_ball(&mut sim, Vec2::X * 5.0);
    (sim, client)
}

fn count_in_resource(tick: &mut Tick<'_>) -> f32 {
    let count = tick.resource_mut::<u32>().unwrap();
    *count += 1;
    *count as f32
}

#[test]
#[should_panic(expected = "`at` of Ball#")]
fn the_check_names_the_field_that_depends_on_a_resource() {
    play_in_wind(pitch::game(), count_in_resource);
}

#[test]
#[should_panic(expected = "`at` of Ball#")]
fn the_check_names_the_field_that_depends_on_the_frames_time() {
    play_in_wind(pitch::game(), |tick| tick.elapsed().as_secs_f32());
}

#[test]
fn the_ticks_own_time_is_the_same_everywhere() {
    let (mut sim, client) = play_in_wind(pitch::game(), |tick| tick.time().as_secs_f32());
    sim.run_for(Duration::from_secs(3));
    pitch::assert_never_rolled_back(sim.client(client));
}

#[test]
fn state_under_the_hooks_passes_the_check() {
    let save = |world: &World| *world.resource::<u32>().unwrap();
    let load = |world: &mut World, &count: &u32| world.insert_resource(count);
    let (mut sim, client) =
        play_in_wind(pitch::game().rollback_state(save, load), count_in_resource);
    let before = save(sim.client(client));
    sim.run_for(ms(1000));
    assert!((59..=61).contains(&(save(sim.client(client)) - before)));
}
