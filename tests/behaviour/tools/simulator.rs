//! The simulator's own promises.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Direction, Link, Sim};
use netcore_test_support::links::bad;

use crate::probe::*;

fn every_packet(seed: u64) -> Vec<(Direction, Vec<u8>)> {
    let packets = Rc::new(RefCell::new(Vec::new()));
    let mut sim = Sim::listen(game().bandwidth(Some(4000)), seed);
    let clients = [(); 3].map(|()| sim.connect(bad()));
    for client in clients {
        let packets = packets.clone();
        sim.intercept(client, move |way, packet| packets.borrow_mut().push((way, packet.clone())));
    }
    sim.settle();
    for n in 0..150 {
        let client = clients[n as usize % 3];
        let controller = sim.controller(client);
        let world = sim.server();
        let actor = world.spawn(Probe { blob: noise(n as usize, 0), ..probe("a") });
        world.possess(controller, actor);
        world.rpc(actor).announce(n);
        for (_, mut actor) in world.iter_mut::<Probe>() {
            actor.value += n % 2;
        }
        sim.step();
    }
    sim.settle();
    let to_clients = packets
        .borrow()
        .iter()
        .filter(|(way, _)| *way == Direction::ToClient)
        .map(|(_, packet)| packet.len() as u64)
        .sum::<u64>();
    assert_eq!(clients.map(|client| sim.bytes_to(client)).iter().sum::<u64>(), to_clients);
    packets.take()
}

#[test]
fn a_seed_decides_every_byte() {
    let run = every_packet(7);
    assert!(run == every_packet(7));
    assert!(run != every_packet(8));
}

#[track_caller]
fn assert_panics_with(words: &[&str], work: impl FnOnce()) {
    let panic = catch_unwind(AssertUnwindSafe(work)).expect_err("it should have panicked");
    let message = panic.downcast::<String>().unwrap();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

#[test]
fn assert_converged_names_the_actor_the_field_both_values_and_the_seed() {
    let (mut sim, [client]) = joined(game(), Link::perfect(), 42);
    let actor = placed(&mut sim, &[], Probe { value: 17, ..probe("a") });
    let label = format!("Probe{}", actor.id());
    sim.client(client).get_mut(actor).unwrap().value = 18;
    let words = [&label, "`value`", "17 on the server", "18 on the client", "seed 42"];
    assert_panics_with(&words, || sim.assert_converged());

    sim.server().destroy(actor);
    assert_panics_with(&[&label, "not on the server"], || sim.assert_converged());
    sim.settle();
    sim.set_link(client, Link::perfect().loss(1.0));
    sim.server().spawn(probe("b"));
    sim.step();
    assert_panics_with(&["lacks Probe"], || sim.assert_converged());
}

#[test]
fn assert_converged_sees_changes_that_have_not_been_sent_yet() {
    let (mut sim, [_]) = joined(game(), Link::perfect(), 0);
    let actor = placed(&mut sim, &[], probe("a"));
    sim.server().get_mut(actor).unwrap().value = 1;
    assert_panics_with(&["`value`"], || sim.assert_converged());
    sim.settle();
    sim.server().spawn(probe("b"));
    assert_panics_with(&["Probe"], || sim.assert_converged());
}

#[test]
fn settle_names_what_never_comes_to_rest() {
    let restless = game().system(Phase::PreTick, |world, _| {
        for (_, mut actor) in world.iter_mut::<Probe>() {
            actor.value += 1;
        }
    });
    let (mut sim, [_]) = joined(restless, Link::perfect(), 42);
    sim.server().spawn(probe("a"));
    assert_panics_with(&["seed 42", "Probe", "run_for"], || sim.settle());
}

#[test]
fn settle_returns_though_a_client_sends_input_in_every_frame() {
    let game = game().system(Phase::PreTick, |world, _| {
        if let Some(pawn) = world.local_pawn::<Probe>() {
            world.rpc(pawn).hint(0);
        }
    });
    let (mut sim, [client]) = joined(game, bad(), 0);
    let pawn = sim.server().spawn(probe("pawn"));
    let controller = sim.controller(client);
    sim.server().possess(controller, pawn);
    sim.settle();
    assert!(!numbers(sim.server(), pawn).is_empty() && sim.now() < Duration::from_secs(10));
    sim.assert_converged();
}

#[test]
fn settle_waits_for_a_chain_of_unreliable_calls() {
    let slow = Link::perfect().latency(Duration::from_millis(900));
    let (mut sim, [client]) = joined(game(), slow, 0);
    let actor = owned(&mut sim, &[client], probe("a"));
    react(sim.client(client), "a whisper 1", |ctx| _ = ctx.rpc().hint(2));
    react(sim.server(), "a hint 2", |ctx| _ = ctx.rpc().whisper(3));
    sim.server().rpc(actor).whisper(1);
    sim.settle();
    assert_eq!(numbers(sim.client(client), actor), [1, 3]);
}

#[test]
fn asking_for_a_controller_too_early_says_what_to_do() {
    let mut sim = Sim::dedicated(game(), 0);
    let client = sim.connect(Link::perfect());
    assert_panics_with(&["call `settle`"], || _ = sim.controller(client));
}

#[test]
fn time_runs_at_30_ticks_a_second_and_latency_is_one_way() {
    let (mut sim, [client]) = joined(game(), Link::perfect(), 0);
    let actor = placed(&mut sim, &[], probe("a"));
    let start = sim.now();
    for _ in 0..30 {
        sim.step();
    }
    assert_eq!((sim.now() - start).as_millis(), 1000);
    assert_eq!(sim.server_ref().elapsed(), sim.now());

    sim.set_link(client, Link::perfect().latency(Duration::from_millis(490)));
    sim.server().get_mut(actor).unwrap().value = 1;
    assert_eq!(step_until(&mut sim, |sim| sim.client(client).get(actor).unwrap().value == 1), 16);
}

#[test]
fn a_link_loses_and_repeats_its_share_of_packets() {
    for (link, share) in [(Link::perfect().loss(0.2), 0.8), (Link::perfect().duplicate(0.5), 1.5)] {
        let mut sim = Sim::dedicated(game(), 0);
        let counter = Rc::new(RefCell::new(0));
        let client = sim.connect(link);
        let count = counter.clone();
        sim.intercept(client, move |way, _| {
            *count.borrow_mut() += u32::from(way == Direction::ToServer)
        });
        sim.run_for(Duration::from_secs(120));
        let sent = counter.take();
        let received = sim.stats().connection(sim.connection(client)).unwrap().packets_received;
        assert!((received as f64 / f64::from(sent) - share).abs() < 0.05, "{received} of {sent}");
    }
}

#[test]
fn jitter_reorders_packets_and_latency_does_not() {
    let slow = Link::perfect().latency(Duration::from_millis(50));
    let span = Duration::from_millis(200);
    for (link, is_ordered) in [(slow, true), (slow.jitter(span), false)] {
        let (mut sim, [client]) = joined(game(), link, 0);
        // Calls on one actor would hide it, as one that comes late is dropped.
        let actors: Vec<_> = (10..40).map(|n| sim.server().spawn(probe(&n.to_string()))).collect();
        settle_and_forget(&mut sim, &[client]);
        for actor in actors {
            sim.server().rpc(actor).flash(0);
            sim.step();
        }
        sim.settle();
        let heard = events(sim.client(client));
        assert_eq!((heard.len(), heard.is_sorted()), (30, is_ordered));
    }
}

#[test]
#[should_panic(expected = "`run_until` waited 600s in vain")]
fn run_until_gives_up() {
    Sim::dedicated(Game::new("empty"), 1).run_until(|_| false);
}
