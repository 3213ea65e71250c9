//! An exclusive account has one login, whose profile is never stale.

use netcore::prelude::*;
use netcore::sim::Link;
use netcore_test_support::links::on_both_links;

use crate::realm::*;

#[test]
fn an_account_is_read_through_whatever_its_player_owns_and_only_on_the_server() {
    let (mut sim, _) = realm(0);
    let ann = join(&mut sim, "user=ann", Link::perfect());
    let stranger = join(&mut sim, "", Link::perfect());
    let player = sim.controller(ann);
    let state = sim.server().player_state(player).unwrap();
    assert_eq!(sim.server().account_of(player), Some("ann"));
    assert_eq!(sim.server().account_of(state), Some("ann"));
    assert_eq!(sim.server().player_with_account("ann"), Some(player));
    assert_eq!(sim.server_ref().account_of(sim.controller(stranger)), None);
    assert_eq!(sim.client(ann).account_of(player), None);
    assert_eq!(sim.server().get(state).unwrap().name(), "ann");

    sim.disconnect(ann);
    sim.settle();
    assert_eq!(sim.server().account_of(state), Some("ann"));
    assert_eq!(sim.server().player_with_account("ann"), None);
}

#[test]
fn the_old_login_is_out_and_saved_before_the_profile_is_loaded() {
    on_both_links(|link, seed| {
        let (mut sim, backend) = realm(seed);
        let old = join(&mut sim, "user=ann", link);
        let state = sim.server_ref().player_state(sim.controller(old));
        earn(sim.server(), "ann", 7);
        backend.log();

        backend.delay(Work::Save);
        let new = sim.connect_with_options("user=ann", link);
        sim.run_until(|_| backend.waiting() == 1);
        sim.run_for(3 * SECOND);
        assert_eq!(backend.log(), ["leave ann Replaced"]);
        backend.catch_up();
        sim.settle();
        assert_eq!(backend.log(), ["load ann", "login ann"]);
        assert_eq!(sim.disconnect_reason(old), REPLACED);
        assert_eq!(gold(sim.server(), "ann"), 7);
        assert_eq!(sim.server_ref().player_state(sim.controller(new)), state);
        sim.assert_converged();
    });
}

#[test]
fn a_login_that_is_unproven_forged_or_banned_throws_nobody_out() {
    let (mut sim, backend) = realm(0);
    let ann = join(&mut sim, "user=ann", Link::perfect());
    backend.log();
    backend.delay(Work::Check);
    let forger = sim.connect_with_options("user=ann?forged", Link::perfect());
    let banned = sim.connect_with_options("user=ann", Link::perfect());
    let address = "192.0.2.1:1".parse().unwrap();
    sim.set_address(banned, address);
    sim.run_until(|_| backend.waiting() == 2);
    sim.server().ban(address.ip(), "out", None).unwrap();
    backend.catch_up();
    sim.settle();
    assert_eq!(sim.disconnect_reason(forger), refused("bad ticket"));
    assert_eq!(sim.disconnect_reason(banned), Some(DisconnectReason::Banned("out".into())));
    assert!(is_in(&sim, ann));
    assert_eq!(backend.log(), [""; 0]);
}

#[test]
fn of_two_racing_logins_the_later_stays_whichever_finishes_first() {
    for work in [Work::Issue, Work::Check] {
        for first_done in [0, 1] {
            for frames_between in [0, 1, 2, 30] {
                let (mut sim, backend) = realm(0);
                backend.delay(work);
                let early = sim.connect_with_options("user=ann", Link::perfect());
                let late = sim.connect_with_options("user=ann", Link::perfect());
                sim.run_until(|_| backend.waiting() == 2);
                backend.finish(first_done);
                for _ in 0..frames_between {
                    sim.step();
                }
                backend.catch_up();
                sim.settle();
                assert_eq!(sim.disconnect_reason(early), REPLACED);
                assert!(is_in(&sim, late));
                assert_eq!(accounts(sim.server()), ["ann"]);
            }
        }
    }
}

#[test]
fn a_login_that_is_still_loading_the_map_is_replaced_too() {
    let (mut sim, backend) = realm(0);
    sim.server().server_travel("/Cave").unwrap();
    sim.settle();
    let slow = sim.connect_with_options("user=ann", Link::perfect());
    sim.client(slow).insert_resource(Blocked);
    sim.run_for(SECOND);
    let quick = join(&mut sim, "user=ann", Link::perfect());
    assert_eq!(sim.disconnect_reason(slow), REPLACED);
    assert!(is_in(&sim, quick));
    assert_eq!(backend.log(), ["load ann", "load ann", "login ann"]);
}

#[test]
fn a_save_that_never_ends_refuses_the_login_and_no_other() {
    let (mut sim, _) = realm(0);
    let first = sim.server().hold_account("ann");
    let second = sim.server().hold_account("ann");
    drop(first);
    for other in 0..100 {
        drop(sim.server().hold_account(&other.to_string()));
    }
    let ann = join(&mut sim, "user=ann", Link::perfect());
    assert_eq!(sim.disconnect_reason(ann), Some(DisconnectReason::OverLimit(Limit::LoginTimeout)));
    let bo = join(&mut sim, "user=bo", Link::perfect());
    assert!(is_in(&sim, bo));

    drop(second);
    sim.client(ann).reconnect().unwrap();
    sim.settle();
    assert!(is_in(&sim, ann));
}

#[test]
fn a_profile_can_refuse() {
    let (mut sim, backend) = realm(0);
    backend.records().gold.insert("ann".into(), -5);
    let ann = join(&mut sim, "user=ann", Link::perfect());
    assert_eq!(sim.disconnect_reason(ann), refused("in debt"));
}

#[test]
fn a_reconnect_and_a_hard_travel_wait_for_the_saves_of_everyone_on_the_screen() {
    on_both_links(|link, seed| {
        let (mut sim, backend) = realm(seed);
        let couch = sim.connect_with_options("user=ann", link);
        sim.client(couch).add_local_player("user=bo").unwrap();
        sim.settle();
        for round in 1..=2 {
            earn(sim.server(), "ann", 1);
            earn(sim.server(), "bo", 10);
            backend.delay(Work::Save);
            match round {
                1 => sim.client(couch).reconnect().unwrap(),
                _ => sim.server().server_travel("/Cave").unwrap(),
            }
            sim.run_until(|_| backend.waiting() == 2);
            backend.finish(0);
            sim.run_until(|sim| accounts(sim.server()) == ["ann"]);
            sim.run_for(3 * SECOND);
            assert_eq!(accounts(sim.server()), ["ann"]);
            backend.catch_up();
            sim.settle();
            assert_eq!((gold(sim.server(), "ann"), gold(sim.server(), "bo")), (round, 10 * round));
        }
    });
}

#[test]
fn a_guest_is_replaced_alone_and_can_replace_another_machine() {
    on_both_links(|link, seed| {
        let (mut sim, _) = realm(seed);
        let couch = sim.connect_with_options("user=ann", link);
        sim.client(couch).add_local_player("user=bo").unwrap();
        sim.settle();
        earn(sim.server(), "bo", 3);
        let state = |world: &World| world.player_state(world.player_with_account("bo").unwrap());
        let first_state = state(sim.server());

        let own = join(&mut sim, "user=bo", link);
        let replaced = TravelError::PlayerRefused(DisconnectReason::Replaced);
        assert_eq!(sim.client(couch).travel_error(), Some(&replaced));
        assert_eq!(sim.client(couch).local_controllers().len(), 1);
        assert!(is_in(&sim, couch) && is_in(&sim, own));
        assert_eq!(state(sim.server()), first_state);

        sim.client(couch).add_local_player("user=bo").unwrap();
        sim.settle();
        assert_eq!(sim.disconnect_reason(own), REPLACED);
        assert_eq!(gold(sim.server(), "bo"), 3);
        sim.assert_converged();
    });
}

#[test]
fn a_guest_cannot_take_an_account_from_its_own_screen() {
    let (mut sim, _) = realm(0);
    let couch = join(&mut sim, "user=ann", Link::perfect());
    sim.client(couch).add_local_player("user=ann").unwrap();
    sim.settle();
    let error = sim.client(couch).travel_error().unwrap().to_string();
    assert!(error.contains("another player on this screen"), "{error}");
    assert!(is_in(&sim, couch));
    assert_eq!(accounts(sim.server()), ["ann"]);
}

#[test]
fn a_player_who_is_loading_after_seamless_travel_is_saved_and_replaced() {
    for account in ["ann", "bo"] {
        on_both_links(|link, seed| {
            let (mut sim, backend) = realm(seed);
            let couch = sim.connect_with_options("user=ann", link);
            sim.client(couch).add_local_player("user=bo").unwrap();
            sim.settle();
            earn(sim.server(), account, 4);
            backend.log();
            sim.client(couch).insert_resource(Blocked);
            sim.server().server_travel(Travel::to("/Cave").seamless()).unwrap();
            sim.run_until(|sim| sim.server().map_name() == Some("Cave"));
            assert_eq!(backend.log(), [""; 0]);

            let new = sim.connect_with_options(&format!("user={account}"), link);
            sim.run_until(|sim| is_in(sim, new));
            sim.run_for(SECOND);
            sim.client(couch).remove_resource::<Blocked>();
            sim.settle();
            assert_eq!(gold(sim.server(), account), 4);
            assert!(is_in(&sim, new));
            assert_eq!(is_in(&sim, couch), account == "bo");
            sim.assert_converged();
        });
    }
}
