//! Shots are judged by what the shooter saw.

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::seeds::seeds;

use crate::runner::{Order, Runner, SPEED, at, game, head, join, joined, shown};
use crate::{ms, slow_links};

const RADIUS: f32 = 0.4;

/// The misses of 20 shots at a player who runs in a circle.
fn hunt(
    link: Link,
    seed: u64,
    shoot: impl Fn(&mut World, NetRef<Runner>, Vec2),
) -> Vec<(f32, f32)> {
    let (mut sim, hunter, pawn) = joined(link, seed);
    let (prey, target) = join::<Runner>(&mut sim, link);
    for frame in 0..330 {
        sim.client(prey).set_input(target, head(Vec2::from_angle(frame as f32 / 30.0)));
        sim.client(hunter).set_input(pawn, Order::default());
        if (90..290).contains(&frame) && frame % 10 == 0 {
            let aim = shown(sim.client(hunter), target);
            shoot(sim.client(hunter), pawn, aim);
        }
        sim.step();
    }
    sim.run_for(ms(1000));
    sim.server().get(pawn).unwrap().misses.clone()
}

fn by_rpc(world: &mut World, pawn: NetRef<Runner>, aim: Vec2) {
    let view = world.view_time();
    world.rpc(pawn).shoot(aim, view);
}

fn by_input(world: &mut World, pawn: NetRef<Runner>, aim: Vec2) {
    world.set_input(pawn, Order { shot: Some(aim), ..Order::default() });
    world.set_input(pawn, Order::default());
}

fn report(title: &str, misses: &[(f32, f32)]) -> (usize, usize) {
    let hits = misses.iter().filter(|miss| miss.0 < RADIUS).count();
    let plain_hits = misses.iter().filter(|miss| miss.1 < RADIUS).count();
    let worst = misses.iter().map(|miss| miss.0).fold(0.0, f32::max);
    let nearest = misses.iter().map(|miss| miss.1).fold(f32::MAX, f32::min);
    println!(
        "{title}: of {} shots {hits} hit, off by {worst} at most; without, {plain_hits}, off by \
         {nearest} at least",
        misses.len()
    );
    (hits, plain_hits)
}

#[test]
fn a_shot_at_where_a_running_target_is_seen_hits_with_compensation_and_misses_without() {
    for link in slow_links() {
        for shoot in [by_rpc, by_input] {
            let misses: Vec<_> = seeds(2).flat_map(|seed| hunt(link, seed, shoot)).collect();
            assert_eq!(misses.len(), seeds(2).count() * 20);
            assert_eq!(report("no loss", &misses), (misses.len(), 0));
            assert!(misses.iter().all(|miss| miss.0 < 0.02));
        }
    }
}

#[test]
fn shots_in_the_input_still_hit_under_loss_and_jitter() {
    for link in slow_links() {
        let link = link.loss(0.1).jitter(ms(20));
        let misses: Vec<_> = seeds(5).flat_map(|seed| hunt(link, seed, by_input)).collect();
        let (hits, plain_hits) = report("10% loss", &misses);
        assert!(hits * 100 >= seeds(5).count() * 20 * 98 && plain_hits == 0);
    }
}

/// A client, its pawn, and a target that the server runs along `x`.
fn range(mut sim: Sim) -> (Sim, ClientId, NetRef<Runner>, NetRef<Runner>) {
    let (client, pawn) = join::<Runner>(&mut sim, slow_links()[1]);
    let target = sim.server().spawn(Runner::default());
    sim.server().set_input(target, head(Vec2::X));
    sim.run_for(ms(3000));
    (sim, client, pawn, target)
}

fn rewound(sim: &Sim, target: NetRef<Runner>, view: ViewTime) -> Vec2 {
    sim.server_ref().rewind(&sim.server_ref().get(target).unwrap().at, view)
}

#[test]
fn a_stale_view_reaches_no_further_than_the_window_and_a_future_one_is_the_present() {
    let (mut sim, client, _, target) = range(Sim::dedicated(game(), 1));
    let stale = sim.client(client).view_time();
    sim.run_for(ms(5000));
    let back = (at(sim.server(), target) - rewound(&sim, target, stale)).x / SPEED;
    assert!((0.78..0.82).contains(&back), "{back}");

    let future = sim.client(client).view_time();
    let (mut young, _, _, target) = range(Sim::dedicated(game(), 1));
    assert_eq!(rewound(&young, target, future), at(young.server(), target));
}

#[test]
fn a_target_with_a_low_update_rate_is_rewound_by_its_own_delay() {
    let (mut sim, client, _, target) = range(Sim::dedicated(game(), 1));
    sim.server().configure(target, |settings| settings.update_hz(5.0));
    sim.run_for(ms(2000));
    let view = sim.client(client).view_time();
    let seen = shown(sim.client(client), target);
    sim.run_for(ms(100));
    assert!(rewound(&sim, target, view).distance(seen) < 0.02);
}

#[test]
fn a_teleport_is_rewound_to_either_end_and_never_between() {
    let (mut sim, client, _, target) = range(Sim::dedicated(game(), 1));
    sim.server().get_mut(target).unwrap().at.teleport(Vec2::Y * 100.0);
    for _ in 0..100 {
        sim.step_by(ms(7));
        let view = sim.client(client).view_time();
        let seen = shown(sim.client(client), target);
        assert!([0.0, 100.0].contains(&seen.y));
        assert!([0.0, 100.0].contains(&rewound(&sim, target, view).y));
    }
}

#[test]
fn a_host_hits_what_it_sees() {
    let mut sim = Sim::listen(game(), 1);
    let (client, target) = join::<Runner>(&mut sim, slow_links()[0]);
    sim.client(client).set_input(target, head(Vec2::X));
    sim.run_for(ms(1000));
    let view = sim.server().view_time();
    assert!(shown(sim.server(), target).x > 3.0);
    assert_eq!(rewound(&sim, target, view), shown(sim.server(), target));
}
