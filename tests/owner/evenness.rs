//! Everyone sees an owner walk evenly. `-- --nocapture` prints the shares.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::Sim;

use crate::camp::{Camp, Camper, FRAME, SPEED, game, jittery, ms, slow};

/// A machine's time and what it drew, in each of its frames.
struct Drawn(Vec<(Duration, Vec2)>);

fn recording_game() -> Game {
    game().system(Phase::PostTick, |world, _| {
        let at = world.iter::<Camper>().next().map(|(_, camper)| *camper.at.shown());
        let now = world.elapsed();
        if let Some((Drawn(drawn), at)) = world.resource_mut().zip(at) {
            drawn.push((now, at));
        }
    })
}

/// The share of frames that are more than 25% off `SPEED`.
fn share_off(world: &World) -> f64 {
    let Drawn(drawn) = world.resource().unwrap();
    assert!(drawn.len() > 200);
    let is_off = |pair: &&[(Duration, Vec2)]| {
        let speed = (pair[1].1 - pair[0].1).x / (pair[1].0 - pair[0].0).as_secs_f32();
        (speed / SPEED - 1.0).abs() > 0.25
    };
    drawn.windows(2).filter(is_off).count() as f64 / (drawn.len() - 1) as f64
}

#[test]
fn at_most_two_frames_in_a_hundred_are_off_speed() {
    let rates =
        [[60, 60, 60], [144, 30, 60], [30, 60, 144], [90, 20, 90], [24, 144, 30], [61, 60, 59]];
    for (rates @ [owner_hz, host_hz, other_hz], seed) in rates.into_iter().zip(0..) {
        let mut camp = Camp::on(Sim::listen(recording_game(), seed), jittery());
        camp.sim.set_client_rate(camp.owner, owner_hz);
        camp.sim.set_server_rate(host_hz);
        camp.sim.set_client_rate(camp.other, other_hz);
        camp.sim.run_for(ms(2000));
        camp.write(|it| it.velocity = Vec2::X * SPEED);
        // By then the first step has reached everyone.
        camp.sim.run_for(ms(500));
        camp.sim.server().insert_resource(Drawn(Vec::new()));
        camp.sim.client(camp.other).insert_resource(Drawn(Vec::new()));
        let sent = camp.sim.bytes_from(camp.owner);
        camp.sim.run_for(ms(20_000));

        let shares = [camp.sim.server_ref(), camp.sim.client_ref(camp.other)].map(share_off);
        let [ahead, on_host, on_other] = camp.read(|it| it.at.shown().x / SPEED * 1e3);
        println!(
            "{rates:?} Hz: off {:.2?}%, behind by {:.0} and {:.0} ms, {} bytes a second",
            shares.map(|share| share * 100.0),
            ahead - on_host,
            ahead - on_other,
            (camp.sim.bytes_from(camp.owner) - sent) / 20,
        );
        assert!(shares.iter().all(|share| *share <= 0.02), "{shares:?} at {rates:?}");
        assert!(ahead - on_host < 220.0, "the host is {} ms behind", ahead - on_host);
    }
}

#[test]
fn a_walk_starts_and_stops_at_its_own_speed() {
    let mut camp = Camp::new(slow(), 1);
    for rest in [200, 10, 4] {
        camp.watch(rest);
        camp.write(|it| it.velocity = Vec2::X * SPEED);
        let walking = camp.watch(30);
        camp.write(|it| it.velocity = Vec2::ZERO);
        let stopping = camp.watch(30);
        let step = SPEED * FRAME.as_secs_f32();
        let on_host: Vec<f32> = walking[1].iter().chain(&stopping[1]).map(|it| it.x).collect();
        assert!(on_host.iter().all(|moved| (0.0..step * 1.15).contains(moved)), "{on_host:?}");
        let moving = on_host.iter().filter(|moved| **moved > 0.0).count();
        assert!((28..=33).contains(&moving), "{on_host:?}");
    }
    let [own, host, other] = camp.read(|it| *it.at.shown());
    assert_eq!([host, other], [own; 2]);
}

#[test]
fn the_owners_teleport_is_a_jump_for_everyone() {
    let mut camp = Camp::new(jittery(), 2);
    camp.write(|it| it.velocity = Vec2::X * SPEED);
    camp.watch(60);
    camp.write(|it| it.at.teleport(Vec2::new(it.at.x, 100.0)));
    for moves in &camp.watch(60)[1..] {
        let rises: Vec<f32> = moves.iter().map(|it| it.y).filter(|rise| *rise != 0.0).collect();
        assert_eq!(rises, [100.0]);
    }
}

#[test]
fn the_walk_is_even_again_after_a_stall_of_the_owner() {
    let mut camp = Camp::on(Sim::listen(recording_game(), 3), jittery());
    camp.write(|it| it.velocity = Vec2::X * SPEED);
    camp.watch(60);
    camp.sim.set_stalled(camp.owner, true);
    camp.watch(120);
    camp.sim.set_stalled(camp.owner, false);
    camp.watch(60);
    camp.sim.server().insert_resource(Drawn(Vec::new()));
    camp.watch(300);
    assert!(share_off(camp.sim.server_ref()) <= 0.02);
}
