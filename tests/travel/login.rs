//! What a server knows of its players, and how one takes its own place again.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::voyage::*;

#[test]
fn a_server_knows_each_players_address_options_and_ping() {
    let mut sim = Sim::listen(game(), 1);
    let client = sim.connect_with_options("Name=Al & team=red", Link::perfect().latency(ms(100)));
    let address = "203.0.113.9:4000".parse().unwrap();
    sim.set_address(client, address);
    sim.run_for(ms(5000));

    let controller = sim.controller(client);
    let world = sim.server_ref();
    let pawn = world.pawn_of(controller).unwrap();
    assert_eq!(world.address_of(pawn), Some(address));
    assert_eq!(world.login_options(pawn).unwrap().to_string(), "?name=Al?team=red");
    for ping in [world.ping_of(pawn), sim.client_ref(client).ping_of(pawn)] {
        assert!((ms(200)..ms(280)).contains(&ping.unwrap()), "{ping:?}");
    }
    let own = world.local_controller().unwrap();
    assert_eq!((world.address_of(own), world.ping_of(own)), (None, None));
}

#[test]
fn a_second_login_with_a_live_token_replaces_the_first() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let first = sim.connect_with_options("name=Al", link);
        let other = sim.connect(link);
        sim.settle();
        let token = sim.client(first).reconnect_token().unwrap();
        assert_ne!(sim.client(other).reconnect_token(), Some(token));
        assert!(!format!("{token:?}").contains(&token.to_string()));

        let second = sim.connect_with_options(&format!("token={token}"), link);
        sim.settle();
        sim.assert_converged();
        assert_eq!(sim.disconnect_reason(first), Some(DisconnectReason::Replaced));
        assert_eq!(take_log(sim.server()), ["Al left: Replaced"]);
        assert_eq!(sim.client(second).reconnect_token(), Some(token));
        assert!(!sim.server_ref().login_options(sim.controller(second)).unwrap().contains("token"));
    });
}

#[test]
fn a_client_that_was_cut_off_takes_its_own_place_before_the_server_has_noticed() {
    let mut sim = Sim::dedicated(game(), 1);
    let client = sim.connect_with_options("name=Al", Link::perfect());
    sim.settle();
    sim.set_link(client, Link::perfect().loss(1.0));
    sim.disconnect(client);
    sim.run_for(ms(6000));
    sim.set_link(client, Link::perfect());
    sim.client(client).reconnect().unwrap();
    sim.run_for(ms(500));
    assert_eq!(take_log(sim.server()), ["Al left: Replaced"]);
    assert_eq!(sim.server().controllers(), [sim.controller(client)]);
}

#[test]
fn a_made_up_token_is_never_given_back() {
    let mut sim = Sim::dedicated(game(), 1);
    let token = "0123456789abcdef0123456789abcdef";
    let client = sim.connect_with_options(&format!("token={token}"), Link::perfect());
    sim.settle();
    assert_ne!(sim.client(client).reconnect_token().unwrap().to_string(), token);
}

#[test]
fn of_many_who_present_one_token_at_once_one_is_left() {
    let mut sim = Sim::dedicated(game(), 1);
    let first = sim.connect(Link::perfect());
    sim.settle();
    let options = format!("token={}", sim.client(first).reconnect_token().unwrap());
    for _ in 0..3 {
        sim.connect_with_options(&options, Link::perfect());
    }
    sim.settle();
    assert_eq!(sim.server().controllers().len(), 1);
}

#[test]
fn a_client_that_never_finishes_loading_is_dropped() {
    let mut sim = Sim::dedicated(game().timeout(ms(1000)), 1);
    let client = sim.connect(Link::perfect());
    sim.client(client).insert_resource(SlowDisk(u32::MAX));
    sim.run_for(ms(2900));
    assert_eq!(sim.disconnect_reason(client), None);
    sim.run_for(ms(400));
    assert_eq!(
        sim.disconnect_reason(client),
        Some(DisconnectReason::OverLimit(Limit::LoadTimeout))
    );
}
