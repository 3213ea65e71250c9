//! A full server.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::cast::*;

const FULL: Option<DisconnectReason> = Some(DisconnectReason::Full);

#[test]
fn of_many_who_come_at_once_exactly_the_limit_get_in() {
    on_both_links(|link, seed| {
        let mut sim = Sim::listen(with_places(3, 0), seed);
        let clients = [(); 6].map(|()| sim.connect(link));
        sim.settle();
        let (inside, outside): (Vec<_>, Vec<_>) =
            clients.iter().partition(|&&client| is_in(&sim, client));
        assert_eq!(inside.len(), 2);
        assert!(outside.iter().all(|&client| sim.disconnect_reason(client) == FULL));

        leave(&mut sim, inside[0]);
        rejoin(&mut sim, outside[0]);
        assert!(is_in(&sim, outside[0]));
        rejoin(&mut sim, inside[0]);
        assert_eq!(sim.disconnect_reason(inside[0]), FULL, "no place is kept for one who left");
    });
}

#[test]
fn a_pending_login_has_its_place_until_it_ends() {
    on_both_links(|link, seed| {
        for is_refused in [true, false] {
            let mut sim = Sim::dedicated(with_places(1, 0), seed);
            let ann = sim.connect_with_options("name=Ann?wait", link);
            step_until(&mut sim, |sim| !skirmish(sim).answers.is_empty());
            let bob = sim.connect_with_options("name=Bob", link);
            step_until(&mut sim, |sim| sim.disconnect_reason(bob).is_some());
            assert_eq!(sim.disconnect_reason(bob), FULL);
            assert_eq!(notes(sim.server()), ["pre_login Ann"], "the mode is not troubled");

            if is_refused {
                skirmish(&mut sim).answers.clear();
            } else {
                sim.disconnect(ann);
            }
            sim.settle();
            rejoin(&mut sim, bob);
            assert_eq!(names(sim.server()), ["Bob"]);
        }
    });
}

#[test]
fn spectators_have_places_of_their_own() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(with_places(1, 1), seed);
        let clients =
            ["", "spectate", "spectate=0", "spectate"].map(|options| join(&mut sim, options, link));
        assert_eq!(clients.map(|client| sim.disconnect_reason(client)), [None, None, FULL, FULL]);
        let count = sim.client(clients[0]).headcount();
        assert_eq!((count.players, count.spectators), (1, 1));
    });
}

#[test]
fn by_default_nobody_may_spectate() {
    let mut sim = Sim::dedicated(game(), 1);
    let ghost = join(&mut sim, "spectate", Link::perfect());
    assert!(sim.disconnect_reason(ghost).unwrap().to_string().contains("takes no spectators"));
}

#[test]
fn a_lowered_limit_keeps_who_is_in_and_stops_who_is_on_the_way() {
    let mut sim = Sim::dedicated(with_places(3, 0), 1);
    let early = [(); 2].map(|()| join(&mut sim, "", Link::perfect()));
    let late = sim.connect_with_options("wait", Link::perfect());
    step_until(&mut sim, |sim| !skirmish(sim).answers.is_empty());
    sim.server().configure_game_session(|session| session.with_max_players(1));
    skirmish(&mut sim).answers.remove(0).send(Admission::accept());
    sim.settle();
    assert!(early.iter().all(|&client| is_in(&sim, client)));
    assert_eq!(sim.disconnect_reason(late), FULL);
}

#[test]
fn a_clients_options_do_not_change_the_limit() {
    let mut sim = Sim::listen(with_places(1, 0), 1);
    let ann = join(&mut sim, "maxplayers=9", Link::perfect());
    assert_eq!(sim.disconnect_reason(ann), FULL);
}
