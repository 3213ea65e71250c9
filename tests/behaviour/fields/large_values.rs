//! Fields, arguments and worlds that are far larger than a packet.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::{bad, on_both_links};
use netcore_test_support::logs::Logs;

use crate::probe::*;

const MEGABYTE: usize = 1 << 20;

/// Lets `send` start something large through 20% loss, and steps until it `has_arrived`. Meanwhile a
/// small actor changes in every tick, and must never be over a second and a half behind.
fn beside_small_updates(
    send: impl Fn(&mut Sim, ClientId, NetRef<Probe>, Vec<u8>),
    arrived: impl Fn(&Sim, ClientId, NetRef<Probe>) -> Option<Vec<u8>>,
) {
    let (mut sim, [client]) = joined(game(), bad(), 5);
    let [large, small] = ["large", "small"].map(|name| owned(&mut sim, &[client], probe(name)));
    let payload = noise(MEGABYTE, 1);
    send(&mut sim, client, large, payload.clone());
    let mut tick = 0;
    let steps = step_until(&mut sim, |sim| {
        let behind = tick - sim.client(client).get(small).unwrap().value;
        assert!(behind < 45, "{behind} ticks behind at tick {tick}");
        tick += 1;
        sim.server().get_mut(small).unwrap().value = tick;
        arrived(sim, client, large).is_some()
    });
    assert!(arrived(&sim, client, large) == Some(payload));
    // A megabyte takes 10 s at the default budget, and 13 s with a fifth lost.
    assert!(steps < 30 * 30, "it took {steps} ticks");
    sim.settle();
    sim.assert_converged();
}

fn only_payload(world: &World, actor: NetRef<Probe>) -> Option<Vec<u8>> {
    let payloads = &world.get(actor)?.payloads;
    assert!(payloads.len() <= 1);
    payloads.first().cloned()
}

#[test]
fn a_megabyte_field_arrives_whole() {
    beside_small_updates(
        |sim, _, actor, payload| sim.server().get_mut(actor).unwrap().set_blob(payload),
        |sim, client, actor| {
            Some(sim.client_ref(client).get(actor)?.blob.clone()).filter(|blob| !blob.is_empty())
        },
    );
}

#[test]
fn a_megabyte_argument_reaches_a_client_reliable_or_not() {
    let arrived = |sim: &Sim, client, actor| only_payload(sim.client_ref(client), actor);
    beside_small_updates(|sim, _, to, bytes| _ = sim.server().rpc(to).download(bytes), arrived);
    beside_small_updates(|sim, _, to, bytes| _ = sim.server().rpc(to).toss_down(bytes), arrived);
}

#[test]
fn a_megabyte_argument_reaches_the_server_reliable_or_not() {
    let arrived = |sim: &Sim, _, actor| only_payload(sim.server_ref(), actor);
    beside_small_updates(|sim, id, to, bytes| _ = sim.client(id).rpc(to).upload(bytes), arrived);
    beside_small_updates(|sim, id, to, bytes| _ = sim.client(id).rpc(to).toss_up(bytes), arrived);
}

#[test]
fn the_largest_argument_that_a_sender_accepts_is_accepted_by_the_receiver() {
    let (mut sim, [client]) = joined(game().bandwidth(None), Link::perfect(), 0);
    let actor = owned(&mut sim, &[client], probe("a"));
    let largest = vec![7; 4 * MEGABYTE - 6];
    assert!(!sim.client(client).rpc(actor).upload(largest.clone()).is_dropped());
    assert!(!sim.server().rpc(actor).toss_down(largest.clone()).is_dropped());
    sim.settle();
    assert!(only_payload(sim.server(), actor) == Some(largest.clone()));
    assert!(only_payload(sim.client(client), actor) == Some(largest));
}

#[test]
fn a_large_value_that_changes_every_tick_keeps_arriving_whole() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game(), link, seed);
        let actor = placed(&mut sim, &[client], Probe { blob: noise(20_000, 0), ..probe("a") });
        let mut seen = vec![0];
        for tick in 1..=240 {
            let mut original = sim.server().get_mut(actor).unwrap();
            original.value = tick;
            original.blob = noise(20_000, tick.into());
            sim.step();
            let copy = sim.client(client).get(actor).unwrap();
            if seen.last() != Some(&copy.value) {
                assert!(copy.blob == noise(20_000, copy.value.into()));
                seen.push(copy.value);
            }
        }
        assert!(seen.is_sorted() && seen.len() > 5, "{seen:?}");
        sim.settle();
        sim.assert_converged();
    });
}

#[test]
fn a_client_joins_ten_megabytes_through_a_send_buffer_that_keeps_filling() {
    for link in [Link::perfect(), bad()] {
        let mut sim = Sim::dedicated(game().bandwidth(None), 1);
        for n in 0..5000 {
            let len = if n < 6 { MEGABYTE } else { 800 };
            sim.server().spawn(Probe { blob: noise(len, n), ..probe("") });
        }
        let client = sim.connect(link.send_buffer(16));
        sim.run_for(Duration::from_secs(2));
        assert!(sim.bytes_to(client) <= 60 * 16 * 1150);
        sim.settle();
        assert_eq!(sim.disconnect_reason(client), None);
        let server = sim.server_ref();
        let client = sim.client_ref(client);
        assert!(server.iter::<Probe>().all(|(id, it)| client.get(id).unwrap().blob == it.blob));
    }
}

#[test]
fn calls_updates_and_transfers_take_turns_at_one_packet_a_frame() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game().bandwidth(None), link, seed);
        let small: Vec<_> = (0..4).map(|_| owned(&mut sim, &[client], probe("small"))).collect();
        let [loud, large] = ["loud", "large"].map(|name| owned(&mut sim, &[client], probe(name)));
        sim.set_link(client, link.send_buffer(1));
        sim.server().get_mut(large).unwrap().set_blob(noise(10_000, 0));
        for tick in 0..300 {
            sim.server().rpc(loud).download(vec![0; 2_000]);
            for &actor in &small {
                sim.server().get_mut(actor).unwrap().set_blob(noise(1_050, tick));
                sim.server().get_mut(actor).unwrap().set_value(tick as u32);
            }
            sim.step();
        }
        let world = sim.client(client);
        assert_eq!(world.get(large).unwrap().blob.len(), 10_000);
        assert!(world.get(loud).unwrap().payloads.len() > 30);
        assert!(small.iter().all(|&actor| world.get(actor).unwrap().value > 150));
    });
}

#[test]
fn a_flood_of_large_unreliable_calls_takes_turns_with_a_large_actor_and_warns_once() {
    on_both_links(|link, seed| {
        let logs = Logs::capture();
        let (mut sim, [client]) = joined(game(), link, seed);
        let [loud, large] = ["loud", "large"].map(|name| owned(&mut sim, &[client], probe(name)));
        for tick in 0..300 {
            sim.server().rpc(loud).toss_down(vec![0; 20_000]);
            sim.server().get_mut(large).unwrap().set_blob(noise(20_000, tick));
            sim.server().get_mut(large).unwrap().set_value(tick as u32);
            sim.step();
        }
        let world = sim.client(client);
        assert!(world.get(large).unwrap().value > 180);
        assert!(world.get(loud).unwrap().payloads.len() > 10);
        logs.assert_once(&["Probe::toss_down", "no room", "Game::bandwidth"]);
    });
}
