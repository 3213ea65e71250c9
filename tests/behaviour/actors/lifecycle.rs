//! Spawning, destroying, and switching replication on and off.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::probe::*;

#[derive(Replicate, Default)]
struct Marker {}

impl Actor for Marker {}

#[test]
fn notifies_run_before_begin_play_and_end_play_says_why() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game().relevancy_grace(Duration::ZERO), link, seed);
        let mut story = |name: &str, end: &dyn Fn(&mut Sim, NetRef<Probe>)| {
            let actor = sim.server().spawn(Probe { value: 4, ..probe(name) });
            sim.settle();
            end(&mut sim, actor);
            sim.settle();
            assert!(!sim.client(client).contains(actor));
            events(sim.client(client))
        };
        assert_eq!(
            story("a", &|sim, actor| sim.server().destroy(actor)),
            ["a value 0 to 4", "a begins", "a ends Destroyed"]
        );
        let hide = ActorSettings::only_relevant_to_owner;
        assert_eq!(
            story("b", &|sim, actor| sim.server().configure(actor, hide))[2],
            "b ends NoLongerRelevant"
        );
        assert_eq!(story("c", &|sim, _| sim.disconnect(client))[2], "c ends Disconnected");
    });
}

#[test]
fn spawn_and_destroy_in_one_tick_shows_nothing_unless_a_reliable_call_came_between() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game(), link, seed);
        let world = sim.server();
        let [silent, loud] = ["silent", "loud"].map(|name| world.spawn(probe(name)));
        world.get_mut(loud).unwrap().value = 3;
        world.rpc(silent).flash(1);
        world.rpc(loud).announce(2);
        world.destroy(silent);
        world.destroy(loud);
        sim.settle();
        assert_eq!(
            events(sim.client(client)),
            ["loud value 0 to 3", "loud begins", "loud announce 2", "loud ends Destroyed"]
        );
        sim.assert_converged();
    });
}

/// Takes the next step's packet to the client off the link, to be let in later.
fn hold_back(sim: &mut Sim, client: ClientId) -> Vec<u8> {
    let held = Rc::new(RefCell::new(Vec::new()));
    let pocket = held.clone();
    sim.intercept(client, move |direction, packet| {
        if direction == Direction::ToClient {
            *pocket.borrow_mut() = std::mem::take(packet);
        }
    });
    sim.step();
    sim.intercept(client, |_, _| {});
    assert!(!held.borrow().is_empty());
    held.take()
}

/// Sends `late` in place of each of the next second's packets.
fn let_in(sim: &mut Sim, client: ClientId, late: Vec<u8>) {
    sim.intercept(client, move |direction, packet| {
        if direction == Direction::ToClient {
            packet.clone_from(&late);
        }
    });
    sim.run_for(Duration::from_secs(1));
    sim.intercept(client, |_, _| {});
}

#[test]
fn a_late_packet_neither_undoes_a_newer_one_nor_revives_an_actor_nor_hits_its_successor() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game(), link, seed);
        let actor = sim.server().spawn(probe("old"));
        let spawn = hold_back(&mut sim, client);
        sim.settle();
        let [first, second] = [1, 2].map(|value| {
            sim.server().get_mut(actor).unwrap().value = value;
            hold_back(&mut sim, client)
        });
        sim.server().get_mut(actor).unwrap().value = 3;
        settle_and_forget(&mut sim, &[client]);
        let_in(&mut sim, client, first);
        assert_eq!(events(sim.client(client)), NOTHING);

        sim.server().destroy(actor);
        sim.settle();
        let_in(&mut sim, client, spawn);
        assert_eq!(events(sim.client(client)), ["old ends Destroyed"]);

        placed(&mut sim, &[client], probe("new"));
        let_in(&mut sim, client, second);
        sim.settle();
        assert_eq!(events(sim.client(client)), NOTHING);
        assert_eq!(sim.disconnect_reason(client), None);
        sim.assert_converged();
    });
}

#[test]
fn an_actor_replaced_in_every_tick_leaves_one_copy_and_no_live_old_reference() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game(), link, seed);
        let mut all = vec![sim.server().spawn(probe("0"))];
        for number in 1..100 {
            sim.server().destroy(all[number - 1]);
            all.push(sim.server().spawn(probe(&number.to_string())));
            sim.step();
            for (number, &actor) in all.iter().enumerate() {
                let copy = sim.client(client).get(actor);
                assert!(copy.is_none_or(|copy| copy.name == number.to_string()));
            }
        }
        sim.settle();
        let last = all.pop().unwrap();
        assert_eq!(sim.client(client).refs::<Probe>(), [last]);
        assert!(all.iter().all(|&old| sim.server().get(old).is_none()));
        let events = events(sim.client(client));
        let count = |word| events.iter().filter(|event| event.contains(word)).count();
        assert_eq!(count("begins"), count("ends") + 1);
    });
}

#[test]
fn an_actor_without_fields_reaches_a_late_joiner() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game().actor::<Marker>(), seed);
        let marker = sim.server().spawn(Marker {});
        sim.run_for(Duration::from_secs(5));
        let client = sim.connect(link);
        sim.settle();
        assert_eq!(sim.client(client).refs::<Marker>(), [marker]);
    });
}

#[test]
fn starting_replication_sends_an_actor_and_stopping_freezes_its_copies() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game(), link, seed);
        let actor = sim.server().spawn_local(Probe { value: 1, ..probe("a") });
        let mut after = |change: &dyn Fn(&mut World)| {
            change(sim.server());
            sim.settle();
            sim.run_for(Duration::from_secs(7));
            events(sim.client(client))
        };
        assert_eq!(after(&|_| {}), NOTHING);
        assert_eq!(
            after(&|world| world.set_replicates(actor, true)),
            ["a value 0 to 1", "a begins"]
        );
        assert_eq!(after(&|world| world.set_replicates(actor, false)), NOTHING);
        assert_eq!(after(&|world| world.get_mut(actor).unwrap().value = 2), NOTHING);
        assert_eq!(after(&|world| world.set_replicates(actor, true)), ["a value 1 to 2"]);
        assert_eq!(after(&|world| world.set_replicates(actor, false)), NOTHING);
        assert_eq!(after(&|world| world.destroy(actor)), ["a ends Destroyed"]);
    });
}

#[test]
fn an_order_about_a_destroyed_actor_does_nothing() {
    let (mut sim, [client]) = joined(game(), Link::perfect(), 0);
    let gone = placed(&mut sim, &[client], probe("gone"));
    let controller = sim.controller(client);
    sim.server().destroy(gone);
    sim.settle();
    let heir = owned(&mut sim, &[client], probe("heir"));

    let world = sim.server();
    world.destroy(gone);
    world.clear_owner(gone);
    world.set_owner(heir, gone);
    world.possess(controller, gone);
    world.possess(gone, heir);
    world.set_dormancy(gone, Dormancy::DormantAll);
    world.flush_dormancy(gone);
    world.kick(gone, "for nothing");
    assert!(world.get_mut(gone).is_none());
    sim.settle();
    assert_eq!(events(sim.server()), NOTHING);
    assert_eq!(sim.server().owner(heir), Some(controller.id()));
    assert_eq!(sim.server().dormancy(heir), Some(Dormancy::Awake));
    assert_eq!(sim.disconnect_reason(client), None);
}

#[test]
#[should_panic(expected = "add `.actor::<Marker>()`")]
fn spawning_an_unlisted_type_panics_with_the_cure() {
    GameInstance::standalone(game()).world().spawn(Marker {});
}
