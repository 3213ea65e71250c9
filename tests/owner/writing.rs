//! The owner's values reach everyone, and nobody else's do.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::{bad, on_both_links};
use netcore_test_support::logs::Logs;

use crate::camp::{Camp, Camper, game, ms, slow, spawn_for};

#[test]
fn the_last_value_reaches_everyone() {
    on_both_links(|link, seed| {
        let logs = Logs::capture();
        let mut camp = Camp::new(link, seed);
        for round in 1..12_u8 {
            for step in 0..round {
                camp.write(|it| {
                    *it.at += Vec2::new(0.1, f32::from(step));
                    it.emote = round * 12 + step;
                    it.note = format!("{round}.{step}");
                });
                camp.sim.step();
            }
            let [written, ..] = camp.read(|it| (*it.at, it.emote, it.note.clone()));
            camp.settle();
            let all = camp.read(|it| (*it.at, it.emote, it.note.clone()));
            assert_eq!(all, [(); 3].map(|()| written.clone()));
        }
        logs.assert_silent();
    });
}

#[test]
fn a_write_during_an_outage_arrives_after_it() {
    let mut camp = Camp::new(slow(), 1);
    camp.sim.set_link(camp.owner, slow().loss(1.0));
    for emote in 1..=100 {
        camp.write(|it| (it.emote, it.at.x) = (emote, emote.into()));
        camp.sim.run_for(ms(60));
    }
    camp.sim.set_link(camp.owner, slow());
    camp.settle();
    assert_eq!(camp.read(|it| (it.emote, it.at.x)), [(100, 100.0); 3]);
}

#[test]
fn values_never_go_back_and_none_is_echoed_to_the_owner() {
    let mut camp = Camp::new(bad(), 2);
    let mut before = [0; 3];
    for emote in 1..150 {
        camp.write(|it| it.emote = emote);
        camp.overwrite(|it| it.health = emote);
        camp.sim.step();
        let now = camp.read(|it| it.emote);
        assert!(now[0] == emote && now[1] >= before[1] && now[2] >= before[2], "{now:?}");
        before = now;
    }
    let [own, _, other] = camp.read(|it| it.emotes.len());
    assert!(own == 0 && other > 20, "{own} and {other} notifies");
}

#[test]
fn another_clients_write_stays_there_until_the_next_update() {
    let mut camp = Camp::new(Link::perfect(), 3);
    camp.sim.client(camp.other).get_mut(camp.camper).unwrap().emote = 9;
    camp.sim.run_for(ms(1000));
    assert_eq!(camp.read(|it| it.emote), [0, 0, 9]);
    camp.write(|it| it.emote = 1);
    camp.settle();
    assert_eq!(camp.read(|it| it.emote), [1; 3]);
}

#[test]
fn the_owner_begins_with_the_servers_values_and_may_write_at_once() {
    on_both_links(|link, seed| {
        let mut camp = Camp::new(link, seed);
        for settings in [ActorSettings::new(), ActorSettings::new().lives_in_shown_time()] {
            let owner = camp.sim.controller(camp.owner);
            let camper = Camper { at: Vec2::ONE.into(), emote: 7, ..Camper::default() };
            let camper =
                camp.sim.server().spawn_with(camper, Spawn::new().owner(owner).settings(settings));
            camp.camper = camper;
            let client = camp.owner;
            camp.sim.run_until(|sim| sim.client(client).contains(camper));
            camp.write(|it| {
                assert_eq!((it.at_begin, *it.at.shown()), ((Vec2::ONE, 7), Vec2::ONE));
                assert_eq!(it.emotes, [(0, 7)]);
                it.emote = 8;
            });
            camp.settle();
            assert_eq!(camp.read(|it| it.emote), [8; 3]);
        }
    });
}

#[test]
fn a_host_and_a_standalone_game_write_their_own() {
    let mut camp = Camp::new(slow(), 4);
    let host = camp.sim.server().local_controller().unwrap();
    camp.sim.server().set_owner(camp.camper, host);
    camp.overwrite(|it| (it.emote, it.at.x) = (250, 3.0));
    camp.settle();
    assert_eq!(camp.read(|it| (it.emote, it.at.x)), [(250, 3.0); 3]);

    let mut alone = GameInstance::standalone(game());
    let camper = alone.world().spawn(Camper { velocity: Vec2::X, ..Camper::default() });
    alone.tick(ms(500));
    assert_eq!(*alone.world().get(camper).unwrap().at.shown(), Vec2::X / 2.0);
}

#[test]
fn each_player_of_a_split_screen_writes_their_own() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let client = sim.connect(link);
        sim.settle();
        sim.client(client).add_local_player("").unwrap();
        sim.settle();
        let players = sim.client(client).local_controllers();
        let campers = [0, 1].map(|player| {
            sim.server().spawn_with(Camper::default(), Spawn::new().owner(players[player]))
        });
        sim.settle();
        for (camper, emote) in campers.into_iter().zip(1..) {
            sim.client(client).get_mut(camper).unwrap().emote = emote;
        }
        // The same machine goes on deciding it, so nothing is lost.
        sim.server().set_owner(campers[0], players[1]);
        sim.settle();
        assert_eq!(campers.map(|it| sim.server_ref().get(it).unwrap().emote), [1, 2]);
    });
}

#[test]
fn a_field_at_rest_costs_nothing() {
    let cost = |campers| {
        let mut sim = Sim::dedicated(game(), 5);
        let client = sim.connect(Link::perfect());
        sim.run_for(ms(1000));
        for _ in 0..campers {
            spawn_for(&mut sim, client, Camper::default());
        }
        sim.run_for(ms(3000));
        let before = sim.bytes_from(client) + sim.bytes_to(client);
        sim.run_for(ms(5000));
        sim.bytes_from(client) + sim.bytes_to(client) - before
    };
    assert!(cost(20).abs_diff(cost(0)) < 50);
}
