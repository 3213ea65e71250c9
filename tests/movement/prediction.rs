//! The owner predicts, and the server corrects.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links;
use netcore_test_support::seeds::seeds;

use crate::runner::{Order, Runner, SPEED, at, game, head, join, joined, shown};
use crate::{ms, slow_links};

#[test]
fn the_pawn_moves_in_the_frame_of_its_input_and_an_undisturbed_run_has_no_corrections() {
    for (link, seed) in slow_links().into_iter().flat_map(|it| seeds(10).map(move |n| (it, n))) {
        let (mut sim, client, pawn) = joined(link.loss(0.1), seed);
        let mut rng = fastrand::Rng::with_seed(seed);
        for _ in 0..300 {
            let heading = Vec2::from_angle(rng.f32() * 7.0);
            let before = (at(sim.client(client), pawn), shown(sim.client(client), pawn));
            assert!(sim.client(client).set_input(pawn, head(heading)));
            sim.step();
            assert!((at(sim.client(client), pawn) - before.0).dot(heading) > 0.09);
            assert_ne!(shown(sim.client(client), pawn), before.1);
        }
        sim.client(client).set_input(pawn, Order::default());
        sim.settle();
        sim.assert_converged();
        assert_eq!(at(sim.client(client), pawn), at(sim.server(), pawn));
        assert_eq!(sim.client(client).corrections(pawn), 0);
    }
}

#[test]
fn a_push_from_the_server_is_corrected_once_and_smoothly() {
    for (link, seed) in slow_links().into_iter().flat_map(|it| seeds(10).map(move |n| (it, n))) {
        let (mut sim, client, pawn) = joined(link.loss(0.1), seed);
        sim.client(client).set_input(pawn, head(Vec2::X));
        sim.run_for(ms(1000));
        sim.server().get_mut(pawn).unwrap().at.y += 2.000_123;
        for _ in 0..30 {
            let before = shown(sim.client(client), pawn);
            sim.step();
            let moved = shown(sim.client(client), pawn) - before;
            assert!((0.17..0.21).contains(&moved.x) && (0.0..0.5).contains(&moved.y), "{moved}");
        }
        assert_eq!(shown(sim.client(client), pawn).y, 2.0);
        assert_eq!(sim.client(client).corrections(pawn), 1);

        sim.client(client).set_input(pawn, Order::default());
        sim.settle();
        assert_eq!(at(sim.client(client), pawn), at(sim.server(), pawn));
    }
}

#[test]
fn a_teleport_is_not_smoothed() {
    let (mut sim, client, pawn) = joined(links::bad(), 1);
    sim.run_for(ms(1000));
    sim.server().get_mut(pawn).unwrap().at.teleport(Vec2::splat(50.0));
    for _ in 0..30 {
        sim.step();
        assert!([0.0, 50.0].contains(&shown(sim.client(client), pawn).x));
    }
    assert_eq!(shown(sim.client(client), pawn).x, 50.0);
}

#[test]
fn the_server_runs_each_input_once_and_in_order() {
    let awful = links::bad().loss(0.4).burst_loss(0.01, 5);
    for (link, seed) in
        [links::bad(), awful].into_iter().flat_map(|it| seeds(5).map(move |n| (it, n)))
    {
        let (mut sim, client, pawn) = joined(link, seed);
        for mark in 1..=300 {
            sim.client(client).set_input(pawn, Order { mark, ..head(Vec2::X) });
            sim.step();
        }
        sim.client(client).set_input(pawn, Order::default());
        sim.run_for(ms(2000));
        let marks = |world: &World| {
            world
                .get(pawn)
                .unwrap()
                .log
                .iter()
                .copied()
                .filter(|&mark| mark > 0)
                .collect::<Vec<_>>()
        };
        assert!(marks(sim.client_ref(client)).len() > 550);
        assert_eq!(marks(sim.server_ref()), marks(sim.client_ref(client)));
    }
}

#[test]
fn every_pair_of_frame_rates_gives_the_same_speed_and_no_corrections() {
    for (client_hz, server_hz) in [(20, 144), (144, 20), (5, 60), (60, 5), (1000, 30), (59, 61)] {
        let mut sim = Sim::dedicated(game(), 1);
        sim.set_server_rate(server_hz);
        let (client, pawn) = join::<Runner>(&mut sim, slow_links()[1]);
        sim.set_client_rate(client, client_hz);
        sim.run_for(ms(4000));
        sim.client(client).set_input(pawn, head(Vec2::X));
        sim.run_for(ms(4000));
        sim.client(client).set_input(pawn, Order::default());
        sim.run_for(ms(2000));
        let run = at(sim.server(), pawn).x / (4.0 * SPEED);
        assert!((0.98..1.02).contains(&run), "{run} at {client_hz} and {server_hz} Hz");
        assert_eq!(sim.client(client).corrections(pawn), 0);
    }
}

#[test]
fn frames_shorter_than_a_step_answer_at_once_move_evenly_and_lose_no_press() {
    let frame = ms(1000) / 144;
    let mut sim = Sim::listen(game(), 1);
    let (client, pawn) = join::<Runner>(&mut sim, slow_links()[1]);
    for round in 0..20 {
        for _ in 0..30 + round {
            sim.step_by(frame);
        }
        sim.client(client).set_input(pawn, head(Vec2::X));
        for frames in 0..30 {
            let before = shown(sim.client(client), pawn).x;
            sim.step_by(frame);
            let speed = (shown(sim.client(client), pawn).x - before) / frame.as_secs_f32();
            // The first step may begin in the middle of the frame.
            let least = if frames < 5 { f32::MIN_POSITIVE } else { 0.9 * SPEED };
            assert!((least..SPEED * 1.01).contains(&speed), "{speed} in frame {frames}");
        }
        // The marks use up the early step, so the shot has to wait for the next.
        for (mark, shot) in [(1, None), (2, Some(Vec2::ZERO)), (3, None)] {
            sim.client(client).set_input(pawn, Order { mark, shot, ..Order::default() });
            sim.step_by(frame);
        }
    }
    sim.run_for(ms(1000));
    assert_eq!(sim.server().get(pawn).unwrap().misses.len(), 20);
    assert_eq!(sim.client(client).corrections(pawn), 0);
}

#[test]
fn after_an_outage_or_a_stall_the_server_is_soon_as_close_behind_as_before() {
    for (is_stall, millis) in [(false, 400), (false, 900), (false, 5000), (true, 400), (true, 5000)]
    {
        let link = slow_links()[1];
        let (mut sim, client, pawn) = joined(link, 1);
        sim.client(client).set_input(pawn, head(Vec2::X));
        sim.run_for(ms(1000));
        sim.set_stalled(client, is_stall);
        sim.set_link(client, if is_stall { link } else { link.loss(1.0) });
        sim.run_for(ms(millis));
        sim.set_stalled(client, false);
        sim.set_link(client, link);
        sim.run_for(ms(6000));

        let behind = (at(sim.client(client), pawn).x - at(sim.server(), pawn).x) / SPEED;
        assert!((0.05..0.2).contains(&behind), "{behind} s after {millis} ms");
        assert!(millis > 500 || sim.client(client).corrections(pawn) == 0);
    }
}

#[test]
fn others_see_the_pawn_move_evenly_although_its_inputs_come_unevenly() {
    for seed in seeds(5) {
        let (mut sim, client, pawn) = joined(links::bad().loss(0.1), seed);
        let (watcher, _) = join::<Runner>(&mut sim, Link::perfect());
        sim.client(client).set_input(pawn, head(Vec2::X));
        sim.run_for(ms(5000));
        let is_even = |_: &u32| {
            let before = shown(sim.client(watcher), pawn).x;
            sim.step();
            (0.16..0.24).contains(&(shown(sim.client(watcher), pawn).x - before))
        };
        let even = (0..300).filter(is_even).count();
        assert!(even >= 285, "{even}");
    }
}

#[derive(Replicate, Default)]
struct Plane {
    #[replicated(location)]
    movement: Interpolated<Movement>,
}

impl Actor for Plane {}

impl Predict for Plane {
    type Input = Movement;
    type State = Movement;

    fn state(&mut self) -> &mut Interpolated<Movement> {
        &mut self.movement
    }

    fn step(&self, plane: &mut Movement, stick: &Movement, step: Step) {
        plane.rotation = plane.rotation.slerp(stick.rotation, 0.1);
        plane.velocity = plane.rotation * stick.velocity;
        plane.location += plane.velocity * step.dt;
    }
}

#[test]
fn rounded_rotations_in_inputs_and_states_cause_no_corrections() {
    for seed in seeds(20) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut vector = || Vec3::from_array([(); 3].map(|()| rng.f32() * 2.0 - 1.0));
        let mut any = || Movement {
            rotation: Quat::from_scaled_axis(vector() * 2.0),
            velocity: vector(),
            ..Movement::at(vector())
        };
        let start = any();
        let game = Game::new("planes").predict::<Plane>().on_join(move |world, controller| {
            let plane = world.spawn(Plane { movement: start.into() });
            world.possess(controller, plane);
        });
        let mut sim = Sim::dedicated(game, seed);
        let (client, plane) = join::<Plane>(&mut sim, slow_links()[1].loss(0.1));
        for _ in 0..100 {
            sim.client(client).set_input(plane, any());
            sim.step();
        }
        assert_ne!(sim.server().get(plane).unwrap().movement.rotation, start.rotation);
        assert_eq!(sim.client(client).corrections(plane), 0);
    }
}
