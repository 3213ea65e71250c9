//! Connections that are idle, old, starved or oddly paced.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link, Sim};
use netcore_test_support::links::{bad, on_both_links};

use crate::probe::*;

/// Plays for `steps`: a write and a reliable call each way in every one. Then all must have arrived.
fn play(sim: &mut Sim, client: ClientId, steps: u32, mut step: impl FnMut(&mut Sim, u32)) {
    let actor = owned(sim, &[client], probe("a"));
    for n in 0..steps {
        sim.server().get_mut(actor).unwrap().value = n;
        sim.server().rpc(actor).tell(n);
        sim.client(client).rpc(actor).ask(n);
        step(sim, n);
    }
    sim.settle();
    assert_eq!(sim.disconnect_reason(client), None);
    assert!(numbers(sim.server(), actor).into_iter().eq(0..steps));
    assert!(numbers(sim.client(client), actor).into_iter().eq(0..steps));
    sim.assert_converged();
}

#[test]
fn an_idle_connection_costs_under_24_bytes_a_tick_and_stays_up() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game(), link, seed);
        for _ in 0..100 {
            sim.server().spawn(probe("still"));
        }
        sim.settle();
        let before = [sim.bytes_to(client), sim.bytes_from(client)];
        for _ in 0..1800 {
            sim.step();
        }
        let sent = [sim.bytes_to(client) - before[0], sim.bytes_from(client) - before[1]];
        assert!(sent.iter().all(|&bytes| bytes < 24 * 1800), "{sent:?}");
        assert_eq!(sim.disconnect_reason(client), None);
    });
}

#[test]
fn a_client_joins_and_plays_at_90_percent_loss() {
    for seed in 0..3 {
        let (mut sim, [client]) = joined(game(), bad().loss(0.9), seed);
        play(&mut sim, client, 300, |sim, _| sim.step());
    }
}

#[test]
fn order_and_values_hold_past_65_536_packets_and_calls() {
    for link in [Link::perfect(), bad()] {
        let (mut sim, [client]) = joined(game(), link, 1);
        let untouched = placed(&mut sim, &[], Probe { value: 1, ..probe("untouched") });
        play(&mut sim, client, 66_000, |sim, _| sim.step());
        assert!(sim.stats().connections[0].packets_sent > 65_536);
        sim.server().get_mut(untouched).unwrap().value = 2;
        sim.settle();
        assert_eq!(sim.client(client).get(untouched).unwrap().value, 2);
    }
}

#[test]
fn a_client_that_stalls_for_ten_seconds_catches_up_to_the_present() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game(), link, seed);
        let clock = placed(&mut sim, &[], probe("clock"));
        play(&mut sim, client, 400, |sim, n| {
            sim.set_stalled(client, (30..330).contains(&n));
            sim.server().get_mut(clock).unwrap().value = n;
            sim.step();
            assert!(n < 375 || sim.client(client).get(clock).unwrap().value > n - 20);
        });
    });
}

#[test]
fn memory_stays_bounded_while_most_acks_are_lost_for_an_hour() {
    for link in [Link::perfect(), bad()] {
        lose_most_acks_for_an_hour(link);
    }
}

fn lose_most_acks_for_an_hour(link: Link) {
    let (mut sim, [client]) = joined(game(), link, 1);
    let mut rng = fastrand::Rng::with_seed(1);
    sim.intercept(client, move |direction, packet| {
        if direction == Direction::ToServer && rng.f32() < 0.85 {
            packet.clear();
        }
    });
    let clock = placed(&mut sim, &[], probe("clock"));
    let mut passer_by = sim.server().spawn(probe(""));
    let mut run_minutes = |minutes: u32| {
        for n in 0..minutes * 600 {
            sim.server().get_mut(clock).unwrap().value += 1;
            if n % 5 == 0 {
                sim.server().destroy(passer_by);
                passer_by = sim.server().spawn(probe(""));
            }
            sim.step_by(Duration::from_millis(100));
            events(sim.server());
            events(sim.client(client));
        }
    };
    run_minutes(10);
    let growth = allocation_counter::measure(|| run_minutes(50)).bytes_current;
    // Queues still reach new peaks. A leak of 10 bytes a frame would be over this by itself.
    assert!(growth < 300_000, "it grew by {growth} bytes");
    assert_eq!(sim.disconnect_reason(client), None);
    assert!(sim.client(client).get(clock).unwrap().value > 36_000 - 100);
}

#[test]
fn the_two_ends_tick_at_different_rates() {
    for (server_hz, client_hz) in [(20, 144), (144, 20)] {
        on_both_links(|link, seed| {
            let (mut sim, [client]) = joined(game(), link, seed);
            sim.set_server_rate(server_hz);
            sim.set_client_rate(client, client_hz);
            play(&mut sim, client, 150, |sim, _| sim.step());
        });
    }
}

#[test]
fn a_frame_may_take_no_time_or_five_seconds() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game(), link, seed);
        play(&mut sim, client, 120, |sim, n| match n % 40 {
            10..20 => sim.step_by(Duration::ZERO),
            25 => sim.step_by(Duration::from_secs(5)),
            _ => sim.step(),
        });
    });
}

#[test]
fn a_server_that_hangs_past_the_timeout_keeps_a_client_that_waited() {
    let mut sim = Sim::dedicated(game().timeout(Duration::from_secs(1)), 0);
    let client = sim.connect_with(game(), Link::perfect());
    sim.settle();
    let actor: NetRef<Probe> = owned(&mut sim, &[client], probe("a"));
    sim.set_client_rate(client, 30);
    sim.step_by(Duration::from_secs(5));
    sim.client(client).rpc(actor).ask(1);
    sim.settle();
    assert_eq!(numbers(sim.server(), actor), [1]);
}

#[test]
fn a_peer_with_long_frames_is_not_taken_for_a_lossy_link() {
    for hz in [1, 2, 5, 10] {
        let (mut sim, [client]) = joined(game(), Link::perfect(), 0);
        sim.set_client_rate(client, hz);
        let mut lost = Vec::new();
        play(&mut sim, client, 600, |sim, _| {
            sim.step();
            lost.push(sim.stats().connections[0].packets_lost);
        });
        assert_eq!(lost[599], lost[90], "at {hz} Hz");
    }
}
