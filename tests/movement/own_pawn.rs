//! A player's own pawn keeps the guarantees of any other actor, and follows the server's time.

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::seeds::seeds;

use crate::ms;
use crate::pair::Pair;
use crate::runner::{self, Runner, SPEED, at, head, join, shown};

/// The server keeps `at.y` equal to `lane`. The player moves along `x` alone.
#[derive(Replicate, Default)]
struct Swimmer {
    #[replicated(location, precision = 0.001)]
    at: Interpolated<Vec2>,
    #[replicated(notify = on_lane)]
    lane: u8,
    /// The lane and the `y` that each callback saw.
    seen: Vec<(u8, f32)>,
}

impl Actor for Swimmer {}

impl Predict for Swimmer {
    type Input = f32;
    type State = Vec2;

    fn state(&mut self) -> &mut Interpolated<Vec2> {
        &mut self.at
    }

    fn step(&self, at: &mut Vec2, push: &f32, step: Step) {
        at.x += push.clamp(-1.0, 1.0) * SPEED * step.dt;
    }
}

#[rpcs]
impl Swimmer {
    fn on_lane(&mut self) {
        self.seen.push((self.lane, self.at.y));
    }

    #[rpc(multicast, reliable)]
    fn moved_to(&mut self, lane: u8) {
        self.seen.push((lane, self.at.y));
    }
}

fn pool(link: Link, seed: u64) -> (Sim, ClientId, NetRef<Swimmer>) {
    let game = Game::new("pool").predict::<Swimmer>().on_join(|world, controller| {
        let swimmer = world.spawn(Swimmer::default());
        world.possess(controller, swimmer);
    });
    let mut sim = Sim::dedicated(game, seed);
    let (client, pawn) = join(&mut sim, link);
    (sim, client, pawn)
}

fn move_to_lane(world: &mut World, pawn: NetRef<Swimmer>, lane: u8, is_teleport: bool) {
    let mut swimmer = world.get_mut(pawn).unwrap();
    let place = swimmer.at.with_y(lane.into());
    swimmer.lane = lane;
    if is_teleport {
        swimmer.at.teleport(place);
    } else {
        *swimmer.at = place;
    }
    world.rpc(pawn).moved_to(lane);
}

#[test]
fn its_place_agrees_with_its_other_fields_in_notifies_calls_and_between_frames() {
    for (seed, update_hz) in seeds(8).zip([None, Some(10.0)].into_iter().cycle()) {
        let link = Link::perfect().latency(ms(50)).jitter(ms(20)).loss(0.05);
        let (mut sim, client, pawn) = pool(link, seed);
        if let Some(hz) = update_hz {
            sim.server().configure(pawn, |settings| settings.update_hz(hz));
        }
        let mut rng = fastrand::Rng::with_seed(seed);
        for lane in 1..=30 {
            sim.client(client).set_input(pawn, f32::from(rng.i8(-1..=1)));
            move_to_lane(sim.server(), pawn, lane, rng.bool());
            for _ in 0..45 {
                sim.step_by(ms(1000) / 60);
                let copy = sim.client(client).get(pawn).unwrap();
                assert_eq!(copy.at.y, f32::from(copy.lane), "seed {seed}");
            }
        }
        let seen = &sim.client(client).get(pawn).unwrap().seen;
        assert_eq!(seen.len(), 60);
        assert!(seen.iter().all(|&(lane, y)| f32::from(lane) == y), "seed {seed}: {seen:?}");
    }
}

#[test]
fn a_correction_keeps_the_inputs_that_are_still_on_their_way() {
    let (mut sim, client, pawn) = pool(Link::perfect().latency(ms(100)), 1);
    sim.client(client).set_input(pawn, 1.0);
    sim.run_for(ms(2000));
    move_to_lane(sim.server(), pawn, 1, false);
    for _ in 0..30 {
        let before = sim.client(client).get(pawn).unwrap().at.x;
        sim.step();
        let stride = sim.client(client).get(pawn).unwrap().at.x - before;
        assert!((stride - 0.2).abs() < 0.002, "{stride}");
    }
    assert_eq!(sim.client(client).corrections(pawn), 1);
}

#[test]
fn a_pawn_that_is_moved_and_taken_away_is_at_its_new_place_for_the_next_call() {
    let (mut sim, client, pawn) = pool(Link::perfect().latency(ms(50)), 1);
    sim.run_for(ms(1000));
    let controller = sim.controller(client);
    sim.server().unpossess(controller);
    move_to_lane(sim.server(), pawn, 7, true);
    sim.run_for(ms(1000));
    assert_eq!(sim.client(client).get(pawn).unwrap().seen, [(7, 7.0); 2]);
}

#[test]
fn a_pawn_whose_movement_is_not_replicated_is_still_corrected() {
    let (mut sim, client, pawn) = pool(Link::perfect().latency(ms(50)), 1);
    sim.server().configure(pawn, |settings| settings.replicates_movement(false));
    sim.client(client).set_input(pawn, 1.0);
    sim.run_for(ms(1000));
    for lane in [1, 2] {
        move_to_lane(sim.server(), pawn, lane, false);
        sim.run_for(ms(200));
        assert_eq!(sim.client(client).get(pawn).unwrap().at.y, f32::from(lane));
    }
}

#[test]
fn a_pawn_that_a_later_system_holds_in_place_stays_there_for_its_owner() {
    let hold = |world: &mut World, _| {
        for pawn in world.refs::<Runner>() {
            if world.is_server() {
                world.get_mut(pawn).unwrap().at.x = 0.0;
            }
        }
    };
    let mut sim = Sim::dedicated(runner::game().system(Phase::PostTick, hold), 1);
    let (client, pawn) = join::<Runner>(&mut sim, Link::perfect().latency(ms(50)));
    sim.client(client).set_input(pawn, head(Vec2::X));
    sim.run_for(ms(3000));
    assert!(at(sim.client(client), pawn).x < 0.2 * SPEED);
}

#[test]
fn a_pawn_that_is_teleported_away_and_straight_back_is_whole_and_never_between() {
    for seed in seeds(4) {
        let (mut sim, client, pawn) = pool(Link::perfect().latency(ms(50)).loss(0.2), seed);
        sim.run_for(ms(1000));
        for frame in 0..600 {
            if frame % 20 < 2 {
                move_to_lane(sim.server(), pawn, [100, 0][frame % 20], true);
            }
            sim.step_by(ms(1000) / 60);
            let copy = sim.client(client).get(pawn).unwrap();
            assert_eq!([copy.at.y, copy.at.shown().y], [f32::from(copy.lane); 2], "seed {seed}");
        }
    }
}

/// A player who holds a key, two frames from the server each way.
fn running_pair(seed: u64) -> (Pair, NetRef<Runner>) {
    let mut pair = Pair::joined(runner::game(), 2);
    pair.loss = 0.05;
    pair.rng = fastrand::Rng::with_seed(seed);
    let pawn = pair.client.world().local_pawn::<Runner>().unwrap();
    pair.client.world().set_input(pawn, head(Vec2::X));
    pair.run(60, 1.0, 1.0);
    (pair, pawn)
}

/// In seconds of running.
fn lead(pair: &mut Pair, pawn: NetRef<Runner>) -> f32 {
    (shown(pair.client.world(), pawn).x - at(pair.server.world(), pawn).x) / SPEED
}

#[test]
fn it_keeps_to_a_pause_and_to_slow_motion_on_the_server_without_a_correction() {
    for (speed, longest_lead) in [(0.0, 0.3), (0.1, 0.35), (0.25, 0.35), (0.5, 0.3), (0.85, 0.5)] {
        let mut most = 0.0_f32;
        for seed in seeds(3) {
            let (mut pair, pawn) = running_pair(seed);
            for _ in 0..300 {
                pair.run(1, speed, 1.0);
                most = most.max(lead(&mut pair, pawn));
            }
            pair.run(150, 1.0, 1.0);
            let before = at(pair.client.world(), pawn).x;
            pair.run(30, 1.0, 1.0);
            assert!(at(pair.client.world(), pawn).x - before > 0.9 * SPEED);
            assert_eq!(pair.client.world().corrections(pawn), 0, "at a speed of {speed}");
        }
        println!("at a speed of {speed}, {most} s ahead at most");
        assert!(most < longest_lead);
    }
}

#[test]
fn it_keeps_to_a_paused_server_that_is_advanced_frame_by_frame() {
    let (mut pair, pawn) = running_pair(1);
    for _ in 0..40 {
        pair.run(15, 0.0, 1.0);
        pair.run(1, 1.0, 1.0);
        assert!(lead(&mut pair, pawn) < 0.35);
    }
    assert_eq!(pair.client.world().corrections(pawn), 0);
}

#[test]
fn it_is_moved_by_a_server_that_is_paused() {
    let (mut pair, pawn) = running_pair(1);
    pair.run(30, 0.0, 1.0);
    pair.server.world().get_mut(pawn).unwrap().at.teleport(Vec2::Y * 9.0);
    pair.run(30, 0.0, 1.0);
    assert_eq!(shown(pair.client.world(), pawn).y, 9.0);
}

#[test]
fn it_stands_after_a_second_without_an_answer_and_goes_on_with_the_next() {
    let link = Link::perfect().latency(ms(50));
    let (mut sim, client, pawn) = runner::joined(link, 1);
    sim.client(client).set_input(pawn, head(Vec2::X));
    sim.run_for(ms(1000));
    let before = at(sim.client(client), pawn).x;
    sim.set_link(client, link.loss(1.0));
    sim.run_for(ms(4000));
    let walked = (at(sim.client(client), pawn).x - before) / SPEED;
    assert!((0.95..1.15).contains(&walked), "{walked} s");

    sim.set_link(client, link);
    sim.run_for(ms(3000));
    assert!(at(sim.server(), pawn).x - before > 2.5 * SPEED);
}
