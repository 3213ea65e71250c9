//! A player whom `send_player` sends to a server that does not take them.

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::realm::*;

fn send(sim: &mut Sim, client: ClientId, url: &str) {
    let player = sim.controller(client);
    sim.server().send_player(player, Travel::to(url).relative().or_come_back()).unwrap();
}

#[track_caller]
fn reason_for_coming_back(sim: &Sim, client: ClientId) -> &DisconnectReason {
    assert!(is_in(sim, client), "{:?}", sim.disconnect_reason(client));
    assert_eq!(sim.client_ref(client).server_url().unwrap().authority(), sim.join_url());
    assert!(sim.server_ref().resource::<CameBack>().is_some());
    match sim.client_ref(client).travel_error() {
        Some(TravelError::CameBack(reason)) => reason,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_player_comes_back_as_they_were_from_a_server_that_is_not_there() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(Backend::default().game().change_feed(), seed);
        let ann = sim.connect_with_options("user=ann", link);
        sim.client(ann).add_local_player("user=bo").unwrap();
        sim.settle();
        earn(sim.server(), "bo", 5);
        let state = sim.server_ref().player_state(sim.controller(ann));
        assert!(sim.server().resource::<CameBack>().is_none());

        send(&mut sim, ann, "nowhere");
        sim.settle();
        assert!(matches!(reason_for_coming_back(&sim, ann), DisconnectReason::Unreachable(_)));
        assert_eq!(sim.server_ref().player_state(sim.controller(ann)), state);
        assert_eq!(gold(sim.server(), "bo"), 5);
        let changes = sim.client(ann).drain_changes();
        assert!(changes.iter().any(|change| matches!(change, Change::TravelFailed(_))));
        assert!(!changes.iter().any(|change| matches!(change, Change::Disconnected(_))));

        sim.server().remove_resource::<CameBack>();
        sim.server().server_travel("/Cave").unwrap();
        sim.settle();
        assert!(is_in(&sim, ann) && sim.server().resource::<CameBack>().is_none());
    });
}

#[test]
fn a_player_who_was_also_kicked_comes_back_from_a_refusal() {
    on_both_links(|link, seed| {
        let (mut sim, _) = realm(seed);
        let other = sim.add_server("other", "/Town");
        sim.client(other).configure_game_session(|session| session.with_max_players(0));
        let ann = join(&mut sim, "user=ann", link);
        send(&mut sim, ann, "other");
        let player = sim.controller(ann);
        sim.server().kick(player, "go");
        sim.settle();
        assert_eq!(reason_for_coming_back(&sim, ann), &DisconnectReason::Full);
    });
}

#[test]
fn a_player_comes_back_from_a_server_that_falls_silent_during_the_login() {
    let (mut sim, backend) = realm(0);
    let other = sim.add_server("other", "/Town");
    let ann = join(&mut sim, "user=ann", Link::perfect());
    backend.delay(Work::Check);
    send(&mut sim, ann, "other");
    sim.run_until(|_| backend.waiting() == 1);
    sim.set_stalled(other, true);
    backend.catch_up();
    sim.run_until(|sim| is_in(sim, ann));
    assert_eq!(reason_for_coming_back(&sim, ann), &DisconnectReason::TimedOut);
}

#[test]
fn a_player_who_has_arrived_does_not_come_back() {
    let (mut sim, _) = realm(0);
    let other = sim.add_server("other", "/Town");
    let ann = join(&mut sim, "user=ann", Link::perfect());
    send(&mut sim, ann, "other");
    sim.settle();
    let player = sim.controller(ann);
    sim.client(other).kick(player, "out");
    sim.settle();
    assert_eq!(sim.disconnect_reason(ann), Some(DisconnectReason::Kicked("out".into())));
}

#[test]
fn a_player_who_gives_up_or_was_not_told_to_does_not_come_back() {
    for case in ["disconnects", "travels", "is not told"] {
        let (mut sim, _) = realm(0);
        let ann = join(&mut sim, "user=ann", Link::perfect());
        let player = sim.controller(ann);
        match case {
            "is not told" => sim.server().send_player(player, "nowhere").unwrap(),
            _ => send(&mut sim, ann, "nowhere"),
        }
        sim.run_for(SECOND);
        match case {
            "disconnects" => sim.disconnect(ann),
            "travels" => sim.client(ann).client_travel("elsewhere").unwrap(),
            _ => {}
        }
        sim.settle();
        assert!(sim.disconnect_reason(ann).is_some(), "{case}");
        assert_eq!(accounts(sim.server()), [""; 0], "{case}");
    }
}

#[test]
fn a_player_tries_to_come_back_only_once() {
    let (mut sim, _) = realm(0);
    let ann = join(&mut sim, "user=ann", Link::perfect());
    send(&mut sim, ann, "nowhere");
    sim.server().configure_game_session(|session| session.with_max_players(0));
    sim.settle();
    let full = TravelError::Disconnected(DisconnectReason::Full);
    assert_eq!(sim.client(ann).travel_error(), Some(&full));
    assert!(sim.client(ann).options().contains("closed"));
}
