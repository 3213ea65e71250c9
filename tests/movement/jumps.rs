//! What each machine draws of a predicted pawn: even motion, and nothing between the ends of a jump.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::seeds::seeds;

use crate::ms;
use crate::runner::{self, Runner, SPEED, head, join, shown};

const ROOM_LENGTH: f32 = 4.0;
const ROOM_SPACING: f32 = 100.0;

/// Walks along `x` through rooms that lie apart in `y`. The end of each is a portal to the next.
#[derive(Replicate, Default)]
struct Walker {
    #[replicated(location, precision = 0.001)]
    at: Interpolated<Vec2>,
    /// Whether it says so in `stepped`, and not in `step`.
    #[replicated]
    declares_late: bool,
}

impl Actor for Walker {}

impl Predict for Walker {
    type Input = bool;
    type State = Vec2;

    fn state(&mut self) -> &mut Interpolated<Vec2> {
        &mut self.at
    }

    fn step(&self, at: &mut Vec2, &walks: &bool, step: Step) {
        at.x += if walks { SPEED * step.dt } else { 0.0 };
        if at.x > ROOM_LENGTH {
            *at = Vec2::new(0.0, at.y + ROOM_SPACING);
            if !self.declares_late {
                step.mark_teleport();
            }
        }
    }

    fn stepped(world: &mut World, pawn: NetRef<Self>, stepped: Stepped<Self>) {
        let mut walker = world.get_mut(pawn).unwrap();
        if walker.declares_late && stepped.after.y != stepped.before.y {
            let now = *walker.at;
            walker.at.teleport(now);
        }
    }
}

/// Two guests of a listen server fight over a walker, which the server also moves. `stepped`
/// cannot declare the jumps of a smoothed correction, so with `declares_late` nothing causes one.
fn walk_through_rooms(seed: u64, declares_late: bool) {
    let mut sim = Sim::listen(Game::new("rooms").predict::<Walker>(), seed);
    let link = Link::perfect().latency(ms(40)).jitter(ms(20)).loss(0.05);
    let guests = [sim.connect(link), sim.connect(link)];
    let walker = sim.server().spawn(Walker { declares_late, ..Walker::default() });
    sim.settle();
    let mut rng = fastrand::Rng::with_seed(seed);
    let frame = Duration::from_secs(1) / [30, 60, 144][seed as usize % 3];
    for index in 0..1500 {
        let controller = sim.controller(guests[rng.usize(..2)]);
        let world = sim.server();
        let place = *world.get(walker).unwrap().at;
        match rng.u16(..300) {
            _ if index % 150 == 0 => world.possess(controller, walker),
            0..4 if !declares_late => world.possess(controller, walker),
            4 if !declares_late => world.unpossess(controller),
            5..7 => world.get_mut(walker).unwrap().at.teleport(place + Vec2::Y * ROOM_SPACING),
            7..11 if !declares_late => {
                world.get_mut(walker).unwrap().at.x = rng.f32() * ROOM_LENGTH
            }
            _ => {}
        }
        sim.server().set_input(walker, true);
        for guest in guests {
            sim.client(guest).set_input(walker, true);
        }
        sim.step_by(frame);
        let worlds = [sim.server_ref(), sim.client_ref(guests[0]), sim.client_ref(guests[1])];
        for (machine, world) in worlds.into_iter().enumerate() {
            let y = world.get(walker).unwrap().at.shown().y;
            let off = y - (y / ROOM_SPACING).round() * ROOM_SPACING;
            assert!(off.abs() < 0.01, "seed {seed}, frame {index}: machine {machine} draws {y}");
        }
    }
    assert!(sim.server().get(walker).unwrap().at.y > 5.0 * ROOM_SPACING);
}

#[test]
fn no_machine_draws_a_pawn_between_two_rooms() {
    for seed in seeds(12) {
        walk_through_rooms(seed, false);
    }
}

#[test]
fn a_teleport_in_stepped_is_not_drawn_on_its_way_either() {
    for seed in seeds(12) {
        walk_through_rooms(seed, true);
    }
}

#[test]
fn a_pawn_that_is_teleported_and_then_released_does_not_go_back() {
    for frames_between in 0..8 {
        let (mut sim, client, pawn) = runner::joined(Link::perfect().latency(ms(60)), 1);
        let controller = sim.controller(client);
        sim.client(client).set_input(pawn, head(Vec2::Y));
        sim.run_for(ms(2000));
        sim.server().get_mut(pawn).unwrap().at.teleport(Vec2::X * 500.0);
        let mut path = Vec::new();
        for frame in 0..20 {
            if frame == frames_between {
                sim.server().unpossess(controller);
            }
            sim.step();
            path.push(shown(sim.client(client), pawn).x);
        }
        path.dedup();
        assert_eq!(path, [0.0, 500.0]);
    }
}

/// The speed of the pawn on the host's screen in each of so many frames.
fn speeds_on_host(sim: &mut Sim, pawn: NetRef<Runner>, hz: u32, frames: u32) -> Vec<f32> {
    let frame = Duration::from_secs(1) / hz;
    let speed = |_| {
        let before = shown(sim.server(), pawn).x;
        sim.step_by(frame);
        (shown(sim.server(), pawn).x - before) / frame.as_secs_f32()
    };
    (0..frames).map(speed).collect()
}

#[test]
fn a_host_sees_a_guest_move_evenly_under_loss_and_stop_without_a_jolt() {
    for (host_hz, guest_hz) in [(60, 60), (144, 60), (144, 30), (60, 144), (30, 60)] {
        let mut speeds = Vec::new();
        for seed in seeds(2) {
            let mut sim = Sim::listen(runner::game(), seed);
            let link = Link::perfect().latency(ms(40)).jitter(ms(20)).loss(0.05);
            let (guest, pawn) = join::<Runner>(&mut sim, link);
            sim.set_client_rate(guest, guest_hz);
            sim.client(guest).set_input(pawn, head(Vec2::X));
            speeds_on_host(&mut sim, pawn, host_hz, 5 * host_hz);
            speeds.extend(speeds_on_host(&mut sim, pawn, host_hz, 10 * host_hz));

            let controller = sim.controller(guest);
            sim.server().unpossess(controller);
            for speed in speeds_on_host(&mut sim, pawn, host_hz, host_hz) {
                assert!((-0.1..1.6 * SPEED).contains(&speed), "{speed} after the release");
            }
        }
        // A longer run of losses than any before it still stops the pawn.
        let is_uneven = |speed: &&f32| !(0.5 * SPEED..1.3 * SPEED).contains(*speed);
        let uneven = speeds.iter().filter(is_uneven).count();
        println!("host {host_hz} Hz, guest {guest_hz} Hz: {uneven} of {} uneven", speeds.len());
        assert!(uneven <= speeds.len() / 5000);
    }
}

#[test]
fn on_a_steady_link_a_host_draws_a_guest_a_step_late_at_most() {
    let mut sim = Sim::listen(runner::game(), 1);
    let (guest, pawn) = join::<Runner>(&mut sim, Link::perfect().latency(ms(40)));
    sim.client(guest).set_input(pawn, head(Vec2::X));
    speeds_on_host(&mut sim, pawn, 60, 180);
    let behind = runner::at(sim.server(), pawn).x - shown(sim.server(), pawn).x;
    assert!((0.0..0.11).contains(&behind), "{behind}");
}
