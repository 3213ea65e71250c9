//! The server's clock on clients.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links;

use crate::ms;

fn joined(link: Link, seed: u64) -> (Sim, ClientId) {
    let mut sim = Sim::dedicated(Game::new("timed").server_clock().server_clock(), seed);
    sim.step_by(Duration::from_secs(1000));
    let client = sim.connect(link);
    while sim.client(client).local_controller().is_none() {
        assert_eq!(sim.client(client).server_time(), Duration::ZERO);
        sim.step();
    }
    (sim, client)
}

fn error(sim: &Sim, client: ClientId) -> Duration {
    sim.client_ref(client).server_time().abs_diff(sim.server_ref().server_time())
}

#[test]
fn it_is_about_right_on_joining_and_then_right_and_smooth_under_jitter_and_loss() {
    for seed in 0..20 {
        let (mut sim, client) = joined(links::bad().latency(ms(150)), seed);
        assert!(error(&sim, client) < ms(2000));
        sim.run_for(ms(8000));
        for _ in 0..600 {
            let before = sim.client(client).server_time();
            sim.step();
            let pace = (sim.client(client).server_time() - before).div_duration_f64(Sim::FRAME);
            assert!((0.9..1.1).contains(&pace), "{pace}");
            assert!(error(&sim, client) <= ms(35), "{:?}", error(&sim, client));
        }
        assert!((ms(300)..ms(500)).contains(&sim.client(client).ping().unwrap()));
    }
}

#[test]
fn it_never_goes_back_through_stalls_outages_and_changes_of_latency() {
    let (mut sim, client) = joined(Link::perfect().latency(ms(400)), 1);
    let mut latest = Duration::ZERO;
    for (link, is_stalled) in [
        (Link::perfect(), false),
        (Link::perfect(), true),
        (Link::perfect().loss(1.0), false),
        (links::bad(), false),
        (Link::perfect().latency(ms(700)), false),
    ] {
        sim.set_link(client, link);
        sim.set_stalled(client, is_stalled);
        for _ in 0..150 {
            sim.step();
            assert!(sim.client(client).server_time() >= latest);
            latest = sim.client(client).server_time();
        }
        assert!(is_stalled || error(&sim, client) < ms(35), "{:?}", error(&sim, client));
    }
}

#[test]
fn a_game_with_the_clock_still_settles_and_pays_little() {
    links::on_both_links(|link, seed| {
        let (mut sim, client) = joined(link, seed);
        sim.settle();
        sim.assert_converged();
        sim.run_for(ms(3000));
        let before = sim.bytes_to(client);
        sim.run_for(ms(10_000));
        let with = sim.bytes_to(client) - before;

        let mut sim = Sim::dedicated(Game::new("untimed"), seed);
        let client = sim.connect(link);
        sim.settle();
        let before = sim.bytes_to(client);
        sim.run_for(ms(10_000));
        assert!(with < sim.bytes_to(client) - before + 400);
    });
}

#[test]
fn it_waits_for_a_paused_server_and_catches_up_with_one_that_skips() {
    let mut pair = crate::pair::Pair::joined(Game::new("timed").server_clock(), 3);
    let mut latest = Duration::ZERO;
    for (server_pace, client_pace, within) in
        [(0.0, 1.0, 2000), (1.0, 1.0, 35), (1.0, 0.0, 11_000), (1.0, 1.0, 35), (0.5, 0.5, 35)]
    {
        for _ in 0..300 {
            pair.run(1, server_pace, client_pace);
            assert!(pair.client.world().server_time() >= latest);
            latest = pair.client.world().server_time();
        }
        let error = latest.abs_diff(pair.server.world().server_time());
        assert!(error < ms(within), "{error:?} at paces {server_pace} and {client_pace}");
    }
}
