//! Rollback beside the other features.

use std::time::Duration;

use netcore::prelude::*;
use netcore::replay::{Playback, Recording, Replay};
use netcore::sim::Sim;

use crate::pitch::{
    self, Ball, Bolt, Controls, Diary, FIRE, Hero, add_ball, assert_never_rolled_back, chase,
    joined, walk,
};
use crate::{clean_link, join, ms, usual_link};

#[test]
fn each_player_of_a_split_screen_predicts_the_ball_and_their_bolts() {
    let (mut sim, client, first) = joined(usual_link(), 1);
    sim.client(client).add_local_player("name=Bo").unwrap();
    let ball = add_ball(&mut sim, Vec2::new(-1.0, 4.0));
    let guest = sim.client(client).controllers()[1];
    let second = sim.client(client).pawn_of(guest).unwrap().cast::<Hero>();
    sim.client(client).set_input(second, FIRE);
    sim.step();
    assert_eq!(sim.client(client).iter::<Bolt>().count(), 1);
    for _ in 0..300 {
        chase(sim.client(client), first, ball, 0.2);
        chase(sim.client(client), second, ball, -0.2);
        sim.step();
    }
    assert_never_rolled_back(sim.client(client));
}

#[test]
fn carried_actors_are_predicted_again_in_the_next_map() {
    let game = pitch::game().map("Here", Map::new()).map("There", Map::new());
    let game =
        game.carry(|world, actors| actors.extend(world.refs::<Ball>().iter().map(|it| it.id())));
    let mut sim = Sim::dedicated(game, 1);
    let (client, hero) = join::<Hero>(&mut sim, usual_link());
    let ball = add_ball(&mut sim, Vec2::X * 3.0);
    sim.client(client).set_input(hero, Controls { walk: Vec2::X, ..FIRE });
    sim.run_for(ms(1000));
    sim.server().server_travel(Travel::to("/There").seamless()).unwrap();
    sim.run_for(ms(4000));

    assert_eq!(sim.client(client).map_name(), Some("There"));
    let diary = Diary::of(sim.client(client));
    assert_eq!(diary.began.len(), diary.ended.len());
    let hero = sim.client(client).local_pawn::<Hero>().unwrap();
    let rollbacks = sim.client(client).rollbacks();
    let before = *sim.server().get(ball).unwrap().at;
    for _ in 0..150 {
        chase(sim.client(client), hero, ball, 0.2);
        sim.step();
    }
    assert_ne!(*sim.server().get(ball).unwrap().at, before);
    assert_eq!(sim.client(client).rollbacks(), rollbacks);
}

#[test]
fn a_ball_in_a_level_is_predicted() {
    let game = pitch::game().level("pitch", |level| {
        level.place(Ball { at: (Vec2::X * 3.0).into(), velocity: Vec2::ZERO });
    });
    let mut sim = Sim::dedicated(game, 1);
    let (client, hero) = join::<Hero>(&mut sim, usual_link());
    let ball = sim.server().single::<Ball>().unwrap();
    sim.client(client).set_input(hero, walk(Vec2::X));
    sim.run_for(ms(1000));
    assert!(sim.client(client).get(ball).unwrap().at.x > sim.server().get(ball).unwrap().at.x);
    assert_never_rolled_back(sim.client(client));
}

#[test]
fn a_replay_plays_the_servers_game_with_its_effects_and_simulates_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.netreplay");
    let (mut sim, client, hero) = joined(clean_link(), 1);
    let ball = add_ball(&mut sim, Vec2::X * 3.0);
    let recording = Recording::start(sim.server(), &path).unwrap();
    sim.client(client).set_input(hero, Controls { walk: Vec2::X, ..FIRE });
    sim.run_for(ms(1000));
    sim.client(client).set_input(hero, Controls::default());
    sim.run_for(ms(3000));
    recording.finish().unwrap();

    let mut playback = Playback::new(pitch::game(), Replay::open(&path).unwrap()).unwrap();
    for _ in 0..150 {
        playback.tick(Sim::FRAME).unwrap();
    }
    let world = playback.world();
    assert_eq!(*world.get(ball).unwrap().at.shown(), *sim.server().get(ball).unwrap().at);
    assert_eq!(Diary::of(world).bangs.len(), Diary::of(sim.server()).bangs.len());
    assert!(Diary::of(world).first_runs.is_empty());
}

/// Walks by a step of its own, and is a wall for the ball in the shared tick.
#[derive(Replicate, Default)]
struct Keeper {
    #[replicated(location, precision = 0.001)]
    at: Interpolated<Vec2>,
}

impl Actor for Keeper {}

impl Predict for Keeper {
    type Input = Vec2;
    type State = Vec2;

    const STEP: Duration = Duration::from_millis(25);

    fn state(&mut self) -> &mut Interpolated<Vec2> {
        &mut self.at
    }

    fn step(&self, at: &mut Vec2, heading: &Vec2, step: Step<'_>) {
        *at += *heading * 4.0 * step.dt;
    }
}

#[test]
fn a_predict_with_a_step_of_its_own_takes_part_in_the_shared_tick() {
    let game = Game::new("keepers").predict::<Keeper>().actor::<Ball>().simulate(|tick| {
        for (keeper, ball) in tick.refs::<Keeper>().into_iter().zip(tick.refs::<Ball>()) {
            let (keeper, mut ball) = tick.get_pair_mut(keeper, ball).unwrap();
            ball.at.x = ball.at.x.max(keeper.at.x + 1.0);
        }
    });
    let game = game.on_join(|world, controller| {
        let keeper = world.spawn(Keeper::default());
        world.possess(controller, keeper);
    });
    let mut sim = Sim::dedicated(game, 1);
    sim.replay_every_tick();
    let (client, keeper) = join::<Keeper>(&mut sim, usual_link());
    let ball = add_ball(&mut sim, Vec2::X * 3.0);
    sim.client(client).set_input(keeper, Vec2::X);
    sim.run_for(ms(200));
    for _ in 0..90 {
        let before = sim.client(client).shown_location(keeper).unwrap().x;
        sim.step();
        let speed = (sim.client(client).shown_location(keeper).unwrap().x - before) * 30.0;
        assert!((3.5..4.3).contains(&speed), "{speed}");
    }
    assert!(sim.server().get(ball).unwrap().at.x > 12.0);
    assert_never_rolled_back(sim.client(client));
}

#[derive(Default)]
struct Misses(Vec<f32>);

#[test]
fn a_shot_in_the_input_is_judged_by_what_the_player_saw_whether_that_was_predicted_or_not() {
    for predicted_by in [PredictedBy::Everyone, PredictedBy::Owner] {
        // The input's `walk` is the place at which the player aims.
        let game = pitch::game().lag_compensation(ms(800)).simulate(|tick| {
            let (Some(hero), Some(ball)) = (tick.single::<Hero>(), tick.single::<Ball>()) else {
                return;
            };
            tick.get_mut(ball).unwrap().velocity = Vec2::Y * 3.0;
            let input = tick.input(hero);
            if input.fire && tick.is_server() {
                let seen = tick.rewind(&tick.get(ball).unwrap().at, tick.view_of(hero));
                tick.resource_mut::<Misses>().unwrap().0.push(seen.distance(input.walk));
            }
        });
        let mut sim = Sim::dedicated(game, 1);
        sim.server().insert_resource(Misses::default());
        let (client, hero) = join::<Hero>(&mut sim, clean_link());
        let ball = add_ball(&mut sim, Vec2::new(15.0, -15.0));
        sim.server().configure(ball, |settings| settings.predicted_by(predicted_by));
        sim.run_for(ms(1500));
        for _ in 0..10 {
            let aim = *sim.client(client).get(ball).unwrap().at.shown();
            sim.client(client).set_input(hero, Controls { walk: aim, fire: true });
            sim.step();
            sim.client(client).set_input(hero, Controls::default());
            sim.run_for(ms(300));
        }
        let Misses(misses) = sim.server().resource().unwrap();
        assert!(misses.len() >= 10 && misses.iter().all(|&miss| miss < 0.06), "{misses:?}");
    }
}
