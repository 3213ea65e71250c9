//! How many may connect and join, and how long they may take.

use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

use super::{SECOND, over};
use crate::probe::*;

fn from(sim: &mut Sim, address: &str, link: Link) -> ClientId {
    let client = sim.connect(link);
    sim.set_address(client, address.parse().unwrap());
    client
}

#[test]
fn connections_are_counted_in_all_and_by_address_until_they_end() {
    on_both_links(|link, seed| {
        let limits = Limits::new().connections(6).connections_per_address(2);
        let mut sim = Sim::dedicated(game().limits(limits), seed);
        let near = over(Limit::ConnectionsPerAddress);
        let cases = [
            ("127.0.0.1:1", None),
            ("[::ffff:127.0.0.1]:2", None),
            ("127.0.0.1:3", near.clone()),
            ("[2001:db8::1]:1", None),
            ("[2001:db8::2]:1", None),
            ("[2001:db8::3]:1", near),
            ("[2001:db8:0:1::1]:1", None),
            ("192.0.2.1:1", None),
            ("192.0.2.2:1", over(Limit::Connections)),
        ];
        let clients = cases.clone().map(|(address, _)| from(&mut sim, address, link));
        sim.settle();
        assert_eq!(clients.map(|it| sim.disconnect_reason(it)), cases.map(|(_, reason)| reason));

        sim.disconnect(clients[0]);
        sim.settle();
        from(&mut sim, "127.0.0.1:4", link);
        sim.settle();
        assert_eq!(sim.server().controllers().len(), 6);
    });
}

#[test]
fn those_who_hang_in_joining_take_only_the_places_for_joining_and_not_for_long() {
    on_both_links(|link, seed| {
        let limits = Limits::new().joining(3).joining_per_address(2).hello_timeout(3 * SECOND);
        let mut sim = Sim::dedicated(game().limits(limits), seed);
        for _ in 0..3 {
            from(&mut sim, "192.0.2.1:1", link);
            sim.settle();
        }
        let hanging = [1, 1, 1, 2, 3].map(|host| {
            let client = from(&mut sim, &format!("192.0.2.{host}:1"), link);
            sim.intercept(client, |way, packet| packet.retain(|_| way == Direction::ToClient));
            client
        });
        sim.run_for(4 * SECOND);
        let late = Limit::HelloTimeout;
        let near = Limit::JoiningPerAddress;
        let expected = [late, late, near, late, Limit::Joining].map(over);
        assert_eq!(hanging.map(|client| sim.disconnect_reason(client)), expected);

        from(&mut sim, "192.0.2.1:1", link);
        sim.settle();
        assert_eq!(sim.server().controllers().len(), 4);
    });
}

#[test]
fn by_default_128_join_at_once_from_one_address_and_any_number_from_loopback() {
    for (address, players) in [("192.0.2.1:1", 128), ("127.0.0.1:1", 130)] {
        let mut sim = Sim::dedicated(Game::new("party"), 0);
        for _ in 0..130 {
            _ = from(&mut sim, address, Link::perfect());
        }
        sim.run_for(Sim::FRAME * 4);
        assert_eq!(sim.server().controllers().len(), players);
    }
}

#[test]
fn the_time_to_load_can_be_set() {
    let mut sim = Sim::dedicated(game().limits(Limits::new().load_timeout(SECOND)), 0);
    let client = sim.connect(Link::perfect());
    sim.step();
    sim.set_stalled(client, true);
    sim.run_for(SECOND * 11 / 10);
    assert_eq!(sim.disconnect_reason(client), over(Limit::LoadTimeout));
}

#[test]
fn endless_refusals_do_not_fill_the_log() {
    let logs = Logs::capture();
    let mut sim = Sim::dedicated(game().limits(Limits::new().local_players(1)), 0);
    let client = sim.connect_with(game(), Link::perfect());
    for _ in 0..60 {
        sim.client(client).add_local_player("").unwrap();
        sim.run_for(Sim::FRAME * 10);
    }
    assert!((20..=41).contains(&logs.matching(&["Limits::local_players"]).len()));
    assert!(!logs.matching(&["Limits::local_players", "2 more like this"]).is_empty());
}
