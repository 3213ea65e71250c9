//! Packets, bytes, calls and decoded memory a second.

use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link, Sim};
use netcore_test_support::links::{bad, on_both_links};
use netcore_test_support::logs::Logs;

use super::{SECOND, deceived, over};
use crate::probe::*;

fn unbudgeted() -> Game {
    game().bandwidth(None).timeout(5 * SECOND)
}

/// Floods from a client for up to three seconds, and returns the most calls that ran in one frame.
fn flood(sim: &mut Sim, client: ClientId, call: impl Fn(&mut World, NetRef<Probe>)) -> usize {
    let actor = owned(sim, &[client], probe("a"));
    let mut most = 0;
    for _ in 0..90 {
        call(sim.client(client), actor);
        sim.step();
        let mut probe = sim.server().get_mut(actor).unwrap();
        most = most.max(probe.calls.drain(..).count() + probe.payloads.drain(..).count());
    }
    most
}

#[test]
fn a_client_that_ignores_a_rate_gets_little_through_and_is_refused() {
    type Call = fn(&mut World, NetRef<Probe>);
    let large: Call = |world, to| {
        for _ in 0..12 {
            world.rpc(to).toss_up(vec![0; 900]);
        }
    };
    let small: Call = |world, to| {
        for it in 0..100 {
            world.rpc(to).hint(it);
        }
    };
    for (strict, call, limit) in [
        (Limits::new().client_packets_per_second(30), large, Limit::ClientPacketsPerSecond),
        (Limits::new().client_bytes_per_second(20_000), large, Limit::ClientBytesPerSecond),
        (Limits::new().client_calls_per_second(30), small, Limit::ClientCallsPerSecond),
    ] {
        let (mut sim, client) =
            deceived(unbudgeted(), strict.clone(), Limits::new(), Direction::ToClient);
        assert!(flood(&mut sim, client, call) <= 61);
        assert_eq!(sim.disconnect_reason(client), over(limit));

        // The same calls from an unchanged client, whose own settings do not count.
        let mut sim = Sim::dedicated(unbudgeted().limits(strict), 1);
        let client = sim.connect_with(unbudgeted(), bad());
        sim.settle();
        assert!(flood(&mut sim, client, call) > 0);
        assert_eq!(sim.disconnect_reason(client), None);
    }
}

#[test]
fn a_server_that_ignores_a_rate_is_left() {
    for (strict, limit) in [
        (Limits::new().server_packets_per_second(30), Limit::ServerPacketsPerSecond),
        (Limits::new().server_bytes_per_second(20_000), Limit::ServerBytesPerSecond),
    ] {
        let mut honest = Sim::dedicated(unbudgeted(), 1);
        let client = honest.connect_with(unbudgeted().limits(strict.clone()), bad());
        honest.settle();
        let hostile = deceived(unbudgeted(), Limits::new(), strict, Direction::ToServer);
        for ((mut sim, client), reason) in [((honest, client), None), (hostile, over(limit))] {
            let actor = owned(&mut sim, &[client], probe("a"));
            for _ in 0..90 {
                for _ in 0..12 {
                    sim.server().rpc(actor).toss_down(vec![0; 900]);
                }
                sim.step();
            }
            assert_eq!(sim.disconnect_reason(client), reason);
        }
    }
}

#[test]
fn by_default_every_call_of_a_fast_client_runs_at_a_server_that_stalls() {
    let (mut sim, [client]) = joined(unbudgeted(), Link::perfect(), 0);
    let actor = owned(&mut sim, &[client], probe("a"));
    sim.set_server_rate(1);
    for number in 0..1500 {
        sim.client(client).rpc(actor).hint(number);
        sim.step_by(SECOND / 500);
    }
    sim.run_for(2 * SECOND);
    assert!(numbers(sim.server(), actor).into_iter().eq(0..1500));
}

#[test]
fn packets_that_the_link_holds_back_and_delivers_at_once_are_no_offence() {
    let game = unbudgeted().limits(Limits::new().client_packets_per_second(50));
    let (mut sim, [client]) = joined(game, Link::perfect(), 0);
    let actor = owned(&mut sim, &[client], probe("a"));
    for number in 0..400 {
        sim.set_link(client, Link::perfect().latency(SECOND / 100 * (400 - number)).duplicate(0.5));
        sim.client(client).rpc(actor).ask(number);
        sim.step_by(SECOND / 100);
    }
    sim.settle();
    assert_eq!(sim.disconnect_reason(client), None);
    assert!(numbers(sim.server(), actor).into_iter().eq(0..400));
}

#[test]
fn reliable_calls_past_the_rate_wait_until_their_queue_overflows() {
    on_both_links(|link, seed| {
        let limits = Limits::new().client_calls_per_second(100).reliable_queue_bytes(4000);
        let (mut sim, [client]) = joined(game().limits(limits), link, seed);
        let actor = owned(&mut sim, &[client], probe("a"));
        for number in 0..300 {
            sim.client(client).rpc(actor).ask(number);
        }
        sim.run_for(SECOND);
        assert!(numbers(sim.server(), actor).len() <= 64 + 104);
        sim.settle();
        assert!(numbers(sim.server(), actor).into_iter().eq(0..300));

        flood(&mut sim, client, |world, to| {
            for it in 0..20 {
                world.rpc(to).ask(it);
            }
        });
        let overflow = DisconnectReason::ReliableOverflow("Probe::ask".into());
        assert_eq!(sim.disconnect_reason(client), Some(overflow));
    });
}

#[test]
fn what_calls_decode_to_is_limited_in_sum() {
    let logs = Logs::capture();
    let limits = Limits::new().client_memory_per_second(5000);
    let (mut sim, [client]) = joined(game().limits(limits), Link::perfect(), 0);
    let actor = owned(&mut sim, &[client], probe("a"));
    let count = |sim: &mut Sim| sim.server().get(actor).unwrap().payloads.len();
    for _ in 0..30 {
        sim.client(client).rpc(actor).upload(vec![0; 1000]);
    }
    sim.run_for(SECOND);
    assert!((10..=16).contains(&count(&mut sim)));
    sim.client(client).rpc(actor).toss_up(vec![0; 10]);
    sim.settle();
    assert_eq!(count(&mut sim), 30);
    logs.assert_once(&["Probe::toss_up", "client_memory_per_second"]);
}
