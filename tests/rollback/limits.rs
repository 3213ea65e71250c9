//! The window, hitches, damaged packets and allocations.

use netcore::prelude::*;
use netcore::sim::{Direction, Link, Sim};
use netcore_test_support::logs::Logs;
use netcore_test_support::seeds::seeds;

use crate::pitch::{self, Controls, Diary, FIRE, Hero, SPEED, add_ball, chase, joined, walk};
use crate::{clean_link, join, ms};

#[test]
fn beyond_the_window_a_client_snaps_to_the_server_and_says_so_once() {
    let logs = Logs::capture();
    let mut sim = Sim::dedicated(pitch::game().rollback_window(ms(300)), 1);
    let (client, hero) = join::<Hero>(&mut sim, Link::perfect().latency(ms(300)));
    let replayed = Diary::of(sim.client(client)).replayed_ticks;
    sim.client(client).set_input(hero, walk(Vec2::X));
    sim.run_for(ms(2000));
    assert!(sim.client(client).recent_rollbacks().iter().all(|rollback| rollback.is_snap));
    assert_eq!(Diary::of(sim.client(client)).replayed_ticks, replayed);
    assert!(sim.server().get(hero).unwrap().at.x > 1.4 * SPEED);
    sim.client(client).set_input(hero, Controls::default());
    sim.settle();
    sim.assert_converged();
    logs.assert_once(&["beyond the rollback window of 300ms"]);
}

#[test]
fn a_hitch_of_any_length_costs_a_bounded_number_of_ticks() {
    for millis in [300, 700, 2000, 15_000] {
        let (mut sim, client, hero) = joined(clean_link(), 1);
        let ball = add_ball(&mut sim, Vec2::X * 3.0);
        sim.client(client).set_input(hero, walk(Vec2::X));
        sim.run_for(ms(500));
        sim.set_stalled(client, true);
        sim.run_for(ms(millis));
        sim.set_stalled(client, false);

        let mut ticks_in_frames = Vec::new();
        for _ in 0..90 {
            *Diary::of(sim.client(client)) = Diary::default();
            chase(sim.client(client), hero, ball, 0.2);
            sim.step();
            let diary = Diary::of(sim.client(client));
            ticks_in_frames.push(diary.first_runs.len() as u64 + diary.replayed_ticks);
        }
        assert!(ticks_in_frames.iter().all(|&ticks| ticks <= 140), "{ticks_in_frames:?}");
        assert!(
            ticks_in_frames[30..].iter().all(|&ticks| ticks <= 3),
            "{millis}: {ticks_in_frames:?}"
        );
    }
}

#[test]
fn a_client_keeps_up_when_its_link_gets_slower_or_faster() {
    let (mut sim, client, hero) = joined(clean_link(), 1);
    let ball = add_ball(&mut sim, Vec2::X * 3.0);
    for one_way in [200, 20, 110] {
        sim.set_link(client, Link::perfect().latency(ms(one_way)));
        let mut rollbacks = 0;
        for frame in 0..300 {
            if frame == 150 {
                rollbacks = sim.client(client).rollbacks();
            }
            chase(sim.client(client), hero, ball, 0.2);
            sim.step();
        }
        assert_eq!(sim.client(client).rollbacks(), rollbacks);
        let newest = |world: &mut World| *Diary::of(world).first_runs.last().unwrap();
        let lead = (newest(sim.client(client)) - newest(sim.server())) * 1000 / 60;
        assert!((one_way..one_way + 200).contains(&lead), "{lead} ms ahead at {one_way} ms");
    }
}

#[test]
fn damaged_packets_cause_no_panic_and_buy_no_distance_and_no_bolt() {
    for seed in seeds(60) {
        let (mut sim, client, hero) = joined(Link::perfect(), seed);
        add_ball(&mut sim, Vec2::X * 3.0);
        let mut rng = fastrand::Rng::with_seed(seed);
        let damaged = [Direction::ToServer, Direction::ToClient][seed as usize % 2];
        sim.intercept(client, move |direction, packet| {
            if direction == damaged && packet.len() > 12 && rng.u8(..4) == 0 {
                let at = rng.usize(12..packet.len());
                packet[at] ^= 1 << rng.u8(..8);
            }
        });
        sim.client(client).set_input(hero, Controls { walk: Vec2::X, ..FIRE });
        for frame in 1..90 {
            sim.step();
            let Some(hero) = sim.server_ref().get(hero) else { break };
            assert!(hero.at.length() <= SPEED * frame as f32 / 30.0 + 0.1);
            assert!(Diary::of(sim.server()).began.len() <= frame / 3 + 1);
        }
    }
}

#[test]
fn a_frame_without_a_mismatch_allocates_nothing() {
    let (mut sim, client, hero) = joined(clean_link(), 1);
    let ball = add_ball(&mut sim, Vec2::X * 3.0);
    Diary::of(sim.client(client)).first_runs.reserve(10_000);
    let mut allocations = 0;
    for frame in 0..900 {
        let mut counted =
            allocation_counter::measure(|| chase(sim.client(client), hero, ball, 0.2));
        sim.step_observed(Sim::FRAME, |machine, run| match machine {
            Some(_) => counted += allocation_counter::measure(run),
            None => run(),
        });
        allocations += if frame >= 600 { counted.count_total } else { 0 };
    }
    assert_eq!(allocations, 0);
}
