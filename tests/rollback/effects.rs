//! Effects run once on each machine.

use netcore::prelude::*;
use netcore::sim::Sim;
use netcore_test_support::seeds::seeds;

use crate::pitch::{self, Bang, Controls, Diary, FIRE, Hero, add_ball, fire, joined};
use crate::{clean_link, join, ms, usual_link};

#[test]
fn each_machine_runs_each_effect_once_however_often_its_tick_is_replayed() {
    for seed in seeds(6) {
        let (mut sim, client, hero) = joined(usual_link().jitter(ms(20)), seed);
        let (watcher, _) = join::<Hero>(&mut sim, usual_link());
        let ball = add_ball(&mut sim, Vec2::X * 10.0);
        sim.client(client).set_input(hero, FIRE);
        sim.step();
        assert_eq!(Diary::of(sim.client(client)).bangs.len(), 1);
        for frame in 0..150 {
            sim.server().get_mut(ball).unwrap().at.y = frame as f32 / 50.0;
            sim.step();
        }
        sim.client(client).set_input(hero, Controls::default());
        sim.settle();

        let bangs = Diary::of(sim.server()).bangs.len();
        assert!(bangs > 40 && Diary::of(sim.client(client)).replayed_ticks > 1000);
        for machine in [client, watcher] {
            let diary = Diary::of(sim.client(machine));
            assert_eq!((diary.bangs.len(), diary.cancelled), (bangs, 0), "seed {seed}");
        }
    }
}

#[test]
fn an_effect_that_the_server_did_not_have_is_cancelled_once() {
    for seed in seeds(6) {
        let (mut sim, client, hero) = joined(usual_link(), seed);
        sim.server().get_mut(hero).unwrap().is_stunned = true;
        fire(&mut sim, client, hero);
        sim.settle();
        let diary = Diary::of(sim.client(client));
        assert_eq!((diary.bangs.len(), diary.cancelled), (1, 1));
    }
}

#[test]
fn an_effect_that_a_client_failed_to_predict_runs_on_the_servers_word() {
    let (mut sim, client, hero) = joined(clean_link(), 1);
    sim.client(client).get_mut(hero).unwrap().is_stunned = true;
    fire(&mut sim, client, hero);
    assert_eq!(Diary::of(sim.client(client)).bangs.len(), 0);
    sim.settle();
    assert_eq!(Diary::of(sim.client(client)).bangs.len(), 1);
}

#[test]
fn a_watcher_runs_an_effect_when_its_moment_is_drawn() {
    let (mut sim, client, hero) = joined(clean_link(), 1);
    let (watcher, _) = join::<Hero>(&mut sim, clean_link());
    fire(&mut sim, client, hero);
    sim.settle();
    let on_server = Diary::of(sim.server()).bangs[0];
    let on_watcher = Diary::of(sim.client(watcher)).bangs[0];
    assert!(on_watcher.abs_diff(on_server) <= Sim::FRAME, "{on_watcher:?} for {on_server:?}");
}

#[test]
fn a_call_in_a_tick_is_made_only_when_that_first_runs() {
    let game = pitch::game().simulate(|tick| {
        for hero in tick.refs::<Hero>() {
            if !tick.is_server() {
                let dispatch = tick.rpc(hero).aim_at(NetRef::default());
                assert_eq!(dispatch.is_dropped(), tick.is_replay());
            }
        }
    });
    let mut sim = Sim::dedicated(game, 1);
    let (client, hero) = join::<Hero>(&mut sim, clean_link());
    sim.server().get_mut(hero).unwrap().at.x = 3.0;
    sim.run_for(ms(500));
    assert_eq!(sim.client(client).rollbacks(), 1);
}

#[test]
#[should_panic(expected = "add `.effect::<rollback::pitch::Bang>()`")]
fn an_effect_that_is_not_listed_names_the_cure() {
    let game = Game::new("silent").simulate(|tick| tick.effect(NetId::default(), Bang));
    GameInstance::standalone(game).tick(ms(20));
}

#[derive(Replicate, Default)]
struct Train {
    #[replicated(location, predicted, precision = 0.001)]
    at: Interpolated<Vec2>,
}

impl Actor for Train {
    fn settings() -> ActorSettings {
        ActorSettings::new().predicted_by(PredictedBy::Everyone)
    }
}

/// Each track ends in a portal to the start of the next.
fn run_trains(tick: &mut Tick<'_>) {
    for train in tick.refs::<Train>() {
        let mut train = tick.get_mut(train).unwrap();
        train.at.x += 0.1;
        if train.at.x > 4.0 {
            let start = Vec2::new(0.0, train.at.y + 100.0);
            train.at.teleport(start);
        }
    }
}

#[test]
fn a_jump_in_a_tick_is_never_drawn_on_its_way() {
    let sides = [PredictedBy::Everyone, PredictedBy::Nobody];
    for seed in seeds(9) {
        let mut sim = Sim::listen(Game::new("tracks").actor::<Train>().simulate(run_trains), seed);
        let client = sim.connect(usual_link().jitter(ms(20)));
        let train = sim.server().spawn(Train::default());
        sim.run_for(ms(2000));
        let mut rng = fastrand::Rng::with_seed(seed);
        let frame = ms(1000) / [30, 60, 144][seed as usize % 3];
        for index in 0..1500 {
            match rng.u8(..100) {
                0..3 => sim.server().get_mut(train).unwrap().at.x = rng.f32() * 4.0,
                3 => sim.server().configure(train, |it| it.predicted_by(sides[rng.usize(..2)])),
                _ => {}
            }
            sim.step_by(frame);
            for world in [sim.server_ref(), sim.client_ref(client)] {
                let y = world.get(train).unwrap().at.shown().y;
                assert!(
                    (y - (y / 100.0).round() * 100.0).abs() < 0.01,
                    "seed {seed}, frame {index}: {y}"
                );
            }
        }
    }
}

#[test]
#[should_panic = "has the name and the fields of another"]
fn two_effects_that_look_alike_are_refused() {
    #[derive(NetValue)]
    struct Bang;

    impl netcore::Effect for Bang {
        fn run(&self, _: &mut World, _: NetId) {}
    }

    _ = crate::pitch::game().effect::<Bang>();
}
