//! A reliable call that travel or a close cuts off is logged, and one that gets through is not.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

use crate::probe::*;

fn dead() -> Link {
    Link::perfect().loss(1.0)
}

/// While a machine has it, it does not finish loading a map.
struct Loader;

/// A game of two maps, with a probe that its client owns and that seamless travel carries.
fn voyage(link: Link, seed: u64) -> (Sim, ClientId, NetRef<Probe>) {
    let load = |world: &mut World| match world.resource::<Loader>() {
        Some(_) => Loading::Pending,
        None => Loading::Done,
    };
    let game = game()
        .map("Here", Map::new())
        .map("There", Map::new().load(load))
        .carry(|world, actors| actors.extend(world.iter::<Probe>().map(|(probe, _)| probe.id())));
    let (mut sim, [client]) = joined(game, link, seed);
    let probe = owned(&mut sim, &[client], probe("carried"));
    (sim, client, probe)
}

fn both_ways() -> [Travel; 2] {
    [Travel::to("/There"), Travel::to("/There").seamless()]
}

fn ran(world: &mut World, rpc: &str) -> usize {
    events(world).iter().filter(|event| event.contains(rpc)).count()
}

#[test]
fn calls_from_before_travel_or_a_close_run_and_are_not_warned_of() {
    let logs = Logs::capture();
    on_both_links(|link, seed| {
        for travel in both_ways().map(Some).into_iter().chain([None]) {
            let (mut sim, client, probe) = voyage(link, seed);
            sim.server().rpc(probe).tell(1);
            match travel {
                Some(travel) => sim.server().server_travel(travel).unwrap(),
                None => sim.server().kick(probe, "bye"),
            }
            sim.settle();
            assert_eq!(ran(sim.client(client), "tell"), 1);
        }
    });
    logs.assert_silent();
}

#[test]
fn a_call_while_the_map_is_being_left_is_warned_of_on_either_side() {
    on_both_links(|link, seed| {
        for travel in both_ways() {
            let link = link.latency(Duration::from_millis(100));
            let logs = Logs::capture();
            let (mut sim, client, probe) = voyage(link, seed);
            sim.server().server_travel(travel).unwrap();
            step_until(&mut sim, |sim| sim.client(client).destination().is_some());
            logs.assert_silent();
            sim.server().rpc(probe).tell(1);
            sim.client(client).rpc(probe).ask(2);
            sim.settle();
            logs.assert_once(&["Probe::tell", "may be lost", "its map was being left"]);
            logs.assert_once(&["Probe::ask", "may be lost", "its map was being left"]);
        }
    });
}

#[test]
fn a_server_that_leaves_a_silent_client_behind_says_so() {
    let logs = Logs::capture();
    let (mut sim, client, _) = voyage(Link::perfect(), 0);
    sim.set_link(client, dead());
    sim.server().server_travel(Travel::to("/There").seamless()).unwrap();
    step_until(&mut sim, |sim| sim.server().map_name() == Some("There"));
    logs.assert_once(&["1 of its clients did not answer", "may be lost"]);
}

#[test]
fn the_call_of_a_client_that_missed_the_notice_of_travel_is_warned_of() {
    for travel in both_ways() {
        let logs = Logs::capture();
        let (mut sim, client, probe) = voyage(Link::perfect(), 0);
        sim.set_link(client, dead());
        sim.client(client).rpc(probe).ask(1);
        sim.server().server_travel(travel).unwrap();
        step_until(&mut sim, |sim| sim.server().map_name() == Some("There"));
        sim.set_link(client, Link::perfect());
        sim.settle();
        assert_eq!(ran(sim.server(), "ask"), 0);
        logs.assert_once(&["a call of Probe::ask"]);
    }
}

#[test]
fn calls_that_cross_as_both_sides_close_are_warned_of() {
    on_both_links(|link, seed| {
        let link = link.latency(Duration::from_millis(100));
        let logs = Logs::capture();
        let (mut sim, client, probe) = voyage(link, seed);
        sim.server().rpc(probe).tell(1);
        sim.server().kick(probe, "bye");
        sim.client(client).rpc(probe).ask(2);
        sim.disconnect(client);
        sim.settle();
        assert_eq!((ran(sim.server(), "ask"), ran(sim.client(client), "tell")), (0, 0));
        for rpc in ["Probe::tell", "Probe::ask"] {
            assert!(!logs.matching(&[rpc]).is_empty(), "{rpc}, seed {seed}");
        }
    });
}

#[test]
fn a_call_that_is_held_for_a_loading_client_in_vain_is_warned_of() {
    let spoilers: [fn(&mut Sim, ClientId, NetRef<Probe>); 3] = [
        |sim, _, probe| sim.server().destroy(probe),
        |sim, _, _| sim.server().server_travel(Travel::to("/Here").seamless()).unwrap(),
        |sim, client, _| sim.disconnect(client),
    ];
    for spoil in spoilers {
        let logs = Logs::capture();
        let (mut sim, client, probe) = voyage(Link::perfect(), 0);
        sim.client(client).insert_resource(Loader);
        sim.server().server_travel(Travel::to("/There").seamless()).unwrap();
        sim.run_for(Duration::from_secs(1));
        sim.server().rpc(probe).tell(1);
        sim.step();
        logs.assert_silent();
        spoil(&mut sim, client, probe);
        sim.run_for(Duration::from_secs(1));
        sim.client(client).remove_resource::<Loader>();
        sim.settle();
        assert_eq!(ran(sim.client(client), "tell"), 0);
        logs.assert_once(&["Probe::tell", "was dropped", "waited for a client to load"]);
    }
}

#[test]
fn a_call_that_a_close_gives_up_is_warned_of_on_either_side() {
    let logs = Logs::capture();
    let (mut sim, client, probe) = voyage(Link::perfect(), 0);
    sim.set_link(client, dead());
    sim.server().rpc(probe).tell(1);
    sim.server().kick(probe, "bye");
    sim.client(client).rpc(probe).ask(2);
    sim.disconnect(client);
    sim.run_for(Duration::from_secs(1));
    logs.assert_silent();
    sim.run_for(Duration::from_secs(2));
    logs.assert_once(&["Probe::tell", "may be lost", "before the other side confirmed"]);
    logs.assert_once(&["Probe::ask", "may be lost", "before the other side confirmed"]);
}

#[test]
fn a_call_that_still_waits_for_a_limit_as_its_client_leaves_is_warned_of() {
    let game = game().limits(Limits::new().client_calls_per_second(10));
    let logs = Logs::capture();
    let (mut sim, [client]) = joined(game, Link::perfect(), 0);
    let probe = owned(&mut sim, &[client], probe("asked"));
    for number in 0..1000 {
        sim.client(client).rpc(probe).ask(number);
    }
    sim.disconnect(client);
    sim.settle();
    assert!(ran(sim.server(), "ask") < 1000);
    logs.assert_once(&["Probe::ask", "was dropped", "ended before it ran"]);
}
