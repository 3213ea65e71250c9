//! A ball that every client predicts.

use netcore::prelude::*;
use netcore::sim::Sim;
use netcore_test_support::seeds::seeds;

use crate::pitch::{
    self, Ball, Controls, Diary, Hero, add_ball, assert_never_rolled_back, chase, joined, walk,
};
use crate::{clean_link, join, ms, usual_link};

#[test]
fn the_ball_moves_in_the_frame_of_the_touch() {
    let (mut sim, client, hero) = joined(usual_link(), 1);
    let ball = add_ball(&mut sim, Vec2::X * 3.0);
    sim.client(client).set_input(hero, walk(Vec2::X));
    sim.run_until(|sim| sim.client(client).get(hero).unwrap().at.x > 2.0);
    assert!(sim.client(client).get(ball).unwrap().at.x > 3.0);
    assert_eq!(sim.server().get(ball).unwrap().at.x, 3.0);
    sim.step();
    assert!(sim.client(client).get(ball).unwrap().at.shown().x > 3.0);
}

#[test]
fn a_minute_of_dribbling_alone_has_no_rollback() {
    for seed in seeds(4) {
        let (mut sim, client, hero) = joined(usual_link(), seed);
        let ball = add_ball(&mut sim, Vec2::X * 3.0);
        let replayed = Diary::of(sim.client(client)).replayed_ticks;
        let mut rolled = 0.0;
        for frame in 0..1800 {
            let before = *sim.server().get(ball).unwrap().at;
            chase(sim.client(client), hero, ball, (frame as f32 / 20.0).sin() * 0.3);
            sim.step();
            rolled += sim.server().get(ball).unwrap().at.distance(before);
        }
        assert!(rolled > 200.0, "{rolled}");
        assert_never_rolled_back(sim.client(client));
        assert_eq!(Diary::of(sim.client(client)).replayed_ticks, replayed);

        sim.client(client).set_input(hero, Controls::default());
        sim.settle();
        sim.assert_converged();
    }
}

#[test]
fn every_pair_of_frame_rates_runs_each_tick_once_and_has_no_rollback() {
    for (client_hz, server_hz) in [(20, 144), (144, 20), (60, 60), (500, 30), (59, 61)] {
        let mut sim = Sim::dedicated(pitch::game(), 1);
        sim.set_server_rate(server_hz);
        let (client, hero) = join::<Hero>(&mut sim, clean_link());
        sim.set_client_rate(client, client_hz);
        let ball = add_ball(&mut sim, Vec2::X * 3.0);
        sim.run_for(ms(2000));
        Diary::of(sim.client(client)).first_runs.clear();
        for _ in 0..300 {
            chase(sim.client(client), hero, ball, 0.2);
            sim.step();
        }
        assert_never_rolled_back(sim.client(client));
        let ticks = &Diary::of(sim.client(client)).first_runs;
        assert!((590..610).contains(&ticks.len()), "{} at {client_hz} Hz", ticks.len());
        assert!(ticks.windows(2).all(|pair| pair[1] == pair[0] + 1));
    }
}

#[test]
fn one_simulate_gives_the_same_game_on_every_kind_of_machine() {
    const START: Vec2 = Vec2::new(3.0, 0.3);
    let play = |sim: &mut Sim, client: Option<_>| {
        let ball = add_ball(sim, START);
        let give = |sim: &mut Sim, controls| {
            let world = match client {
                Some(client) => sim.client(client),
                None => sim.server(),
            };
            let hero = world.local_pawn::<Hero>().unwrap();
            world.set_input(hero, controls);
        };
        give(sim, walk(Vec2::X));
        sim.run_for(ms(500));
        give(sim, Controls::default());
        sim.run_for(ms(3000));
        *sim.server().get(ball).unwrap().at
    };
    let on_host = play(&mut Sim::listen(pitch::game(), 1), None);
    assert!(on_host.x > 7.0);
    let mut alone = GameInstance::standalone(pitch::game());
    let ball = alone.world().spawn(Ball { at: START.into(), velocity: Vec2::ZERO });
    let hero = alone.world().local_pawn::<Hero>().unwrap();
    for frame in 0..105 {
        alone.world().set_input(hero, walk(if frame < 15 { Vec2::X } else { Vec2::ZERO }));
        alone.tick(Sim::FRAME);
    }
    assert_eq!(*alone.world().get(ball).unwrap().at, on_host);
    let (mut sim, client, _) = joined(clean_link(), 1);
    assert_eq!(play(&mut sim, Some(client)), on_host);
}

#[test]
fn a_push_from_the_server_is_one_rollback_and_is_drawn_as_a_glide() {
    for seed in seeds(6) {
        let (mut sim, client, _) = joined(usual_link(), seed);
        let ball = add_ball(&mut sim, Vec2::X * 5.0);
        sim.server().get_mut(ball).unwrap().velocity = Vec2::Y * 6.0;
        for _ in 0..60 {
            let before = sim.client(client).get(ball).unwrap().at.shown().y;
            sim.step();
            let moved = sim.client(client).get(ball).unwrap().at.shown().y - before;
            assert!((0.0..0.6).contains(&moved), "{moved}");
        }
        assert_eq!(sim.client(client).rollbacks(), 1);
        assert_eq!(sim.client(client).corrections(ball), 1);
        assert_eq!(
            *sim.client_ref(client).get(ball).unwrap().at.shown(),
            *sim.server_ref().get(ball).unwrap().at
        );
    }
}

#[test]
fn a_teleport_from_the_server_is_not_drawn_on_its_way() {
    let (mut sim, client, _) = joined(usual_link(), 1);
    let ball = add_ball(&mut sim, Vec2::X * 5.0);
    sim.server().get_mut(ball).unwrap().at.teleport(Vec2::X * 15.0);
    for _ in 0..30 {
        sim.step();
        assert!([5.0, 15.0].contains(&sim.client(client).get(ball).unwrap().at.shown().x));
    }
    assert_eq!(sim.client(client).get(ball).unwrap().at.shown().x, 15.0);
}

#[test]
fn a_kick_that_the_server_never_made_is_found_out_though_no_update_follows_from_it() {
    for seed in seeds(6) {
        let (mut sim, client, hero) = joined(usual_link(), seed);
        let ball = add_ball(&mut sim, Vec2::X * 1.05);
        sim.server().get_mut(hero).unwrap().is_stunned = true;
        sim.client(client).set_input(hero, walk(Vec2::X));
        sim.step();
        sim.client(client).set_input(hero, Controls::default());
        sim.step();
        assert!(sim.client(client).get(ball).unwrap().at.x > 1.2);

        sim.run_for(ms(500));
        assert_eq!(sim.client(client).get(ball).unwrap().at.x, 1.05, "seed {seed}");
        assert_eq!(sim.client(client).get(hero).unwrap().at.x, 0.0);
    }
}

#[test]
fn actors_at_rest_cost_no_updates() {
    let (mut sim, _, _) = joined(clean_link(), 1);
    add_ball(&mut sim, Vec2::X * 5.0);
    let before = sim.stats().connections[0].actors_sent;
    sim.run_for(ms(3000));
    assert_eq!(sim.stats().connections[0].actors_sent, before);
}

/// The size of each change to the ball's predicted place that its motion does not explain.
#[test]
fn with_four_players_fighting_for_the_ball_no_correction_is_drawn_as_a_jump() {
    const FRAME: f32 = 1.0 / 60.0;
    let mut corrections = Vec::new();
    let mut longest_stride = 0.0_f32;
    for seed in seeds(2) {
        let mut sim = Sim::dedicated(pitch::game(), seed);
        let players = [(); 4].map(|()| join::<Hero>(&mut sim, usual_link()));
        for (_, hero) in players {
            sim.server().configure(hero, |settings| settings.predicted_by(PredictedBy::Everyone));
        }
        let ball = add_ball(&mut sim, Vec2::new(-4.0, 3.0));
        let (watched, _) = players[0];
        for frame in 0..3600 {
            for (index, (client, hero)) in players.into_iter().enumerate() {
                chase(
                    sim.client(client),
                    hero,
                    ball,
                    (frame as f32 / 30.0 + index as f32).sin() * 0.4,
                );
            }
            let rollbacks = sim.client(watched).corrections(ball);
            let Ball { at, velocity } = sim.client(watched).get(ball).unwrap();
            let (expected, drawn) = (**at + *velocity * FRAME, *at.shown());
            sim.step_by(std::time::Duration::from_secs_f32(FRAME));
            let at = &sim.client_ref(watched).get(ball).unwrap().at;
            longest_stride = longest_stride.max(at.shown().distance(drawn));
            if sim.client_ref(watched).corrections(ball) > rollbacks {
                corrections.push(at.distance(expected));
            }
        }
        for (client, hero) in players {
            sim.client(client).set_input(hero, Controls::default());
        }
        sim.settle();
        sim.assert_converged();
    }
    corrections.sort_by(f32::total_cmp);
    let [median, p95, most] =
        [50, 95, 100].map(|share| corrections[(corrections.len() - 1) * share / 100]);
    println!(
        "{} corrections of the ball a minute: {median:.2} m at the median, {p95:.2} m at the 95th \
         percentile, {most:.2} m at most. Its longest move on screen in a frame: {longest_stride:.2} m",
        corrections.len() / seeds(2).count()
    );
    assert!(most > 1.0 && longest_stride < 0.6, "{most} and {longest_stride}");
}
