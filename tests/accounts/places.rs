//! An exclusive account takes over its own place, where a stranger finds none.

use netcore::prelude::*;
use netcore::session::SessionSettings;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::realm::*;

const FULL: Option<DisconnectReason> = Some(DisconnectReason::Full);

fn set_places(sim: &mut Sim, players: u32) {
    sim.server().configure_game_session(|session| session.with_max_players(players));
}

#[test]
fn on_a_full_server_the_place_waits_for_the_new_login() {
    on_both_links(|link, seed| {
        let (mut sim, backend) = realm(seed);
        set_places(&mut sim, 1);
        let old = join(&mut sim, "user=ann", link);
        backend.delay(Work::Save);
        let new = sim.connect_with_options("user=ann", link);
        sim.run_until(|_| backend.waiting() == 1);
        for options in ["user=bo", ""] {
            let stranger = sim.connect_with_options(options, Link::perfect());
            sim.run_for(SECOND);
            assert_eq!(sim.disconnect_reason(stranger), FULL);
        }
        backend.catch_up();
        sim.settle();
        assert_eq!(sim.disconnect_reason(old), REPLACED);
        assert!(is_in(&sim, new));
        assert!(!backend.log().contains(&"load bo".into()));
    });
}

#[test]
fn the_last_place_passes_between_two_logins_under_way() {
    let (mut sim, backend) = realm(0);
    set_places(&mut sim, 1);
    backend.delay(Work::Load);
    let early = sim.connect_with_options("user=ann", Link::perfect());
    sim.run_until(|_| backend.waiting() == 1);
    let late = sim.connect_with_options("user=ann", Link::perfect());
    sim.run_until(|_| backend.waiting() == 2);
    backend.catch_up();
    sim.settle();
    assert_eq!(sim.disconnect_reason(early), REPLACED);
    assert!(is_in(&sim, late));
}

#[test]
fn a_stranger_who_is_checked_on_a_full_server_reserves_nothing() {
    let (mut sim, backend) = realm(0);
    set_places(&mut sim, 1);
    join(&mut sim, "user=ann", Link::perfect());
    backend.delay(Work::Check);
    let waiting = sim.connect_with_options("user=bo", Link::perfect());
    sim.run_until(|_| backend.waiting() == 1);
    set_places(&mut sim, 2);
    let newcomer = sim.connect(Link::perfect());
    sim.run_for(SECOND);
    assert!(is_in(&sim, newcomer));
    backend.catch_up();
    sim.settle();
    assert_eq!(sim.disconnect_reason(waiting), FULL);
}

#[test]
fn a_held_place_and_a_whole_screen_come_back_without_a_token() {
    let (mut sim, _) = realm(0);
    set_places(&mut sim, 2);
    sim.server().configure_game_session(|session| session.with_held_places(true));
    let mut last = None;
    for has_left in [false, false, true] {
        if let Some(last) = last.filter(|_| has_left) {
            sim.disconnect(last);
            sim.settle();
        }
        let couch = sim.connect_with_options("user=ann", Link::perfect());
        sim.client(couch).add_local_player("user=bo").unwrap();
        sim.settle();
        assert!(is_in(&sim, couch));
        assert_eq!(sim.client(couch).local_controllers().len(), 2);
        last = Some(couch);
    }
}

#[test]
fn a_full_session_lets_the_account_in_and_no_stranger() {
    let (mut sim, backend) = realm(0);
    let created = sim.server_sessions().create(SessionSettings::new("den").public_slots(1));
    sim.wait(created).unwrap();
    let old = join(&mut sim, "user=ann", Link::perfect());
    for options in ["user=bo", ""] {
        let stranger = join(&mut sim, options, Link::perfect());
        assert_eq!(sim.disconnect_reason(stranger), FULL);
    }
    let new = join(&mut sim, "user=ann", Link::perfect());
    assert_eq!(sim.disconnect_reason(old), REPLACED);
    assert!(is_in(&sim, new));
    assert!(!backend.log().contains(&"load bo".into()));
}
