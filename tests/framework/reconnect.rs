//! Coming back to the same player state.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::cast::*;

#[test]
fn a_dropped_player_gets_the_same_state_with_its_subobjects() {
    on_both_links(|link, seed| {
        for away in [0, 10] {
            let mut sim = Sim::dedicated(game().timeout(3 * SECOND), seed);
            let [ann, bob] = ["name=Ann", "name=Bob"].map(|options| join(&mut sim, options, link));
            let before = player(&sim, ann);
            let id = state_of(&sim, ann).id();
            let kept = sim.server().player_state(before).unwrap();
            let purse = sim.server().subobject::<Purse>(kept).unwrap();
            *sim.server().get_mut(purse).unwrap() = Purse { coins: 3, secret: 4 };
            sim.server().rename_player(before, "Anna");
            award(&mut sim, ann, 5);

            sim.set_link(ann, Link::perfect().loss(1.0));
            sim.run_for((5 + away) * SECOND);
            assert_eq!(names(sim.client(bob)), ["Bob"]);
            assert!(away == 0 || !sim.client(bob).contains(kept));
            notes(sim.server());
            sim.set_link(ann, link);
            rejoin(&mut sim, ann);

            assert_eq!(notes(sim.server())[1..], ["login Anna again", "post_login Anna"]);
            let after = player(&sim, ann);
            assert_ne!(after, before);
            for (client, secret) in [(ann, 4), (bob, 0)] {
                let world = sim.client_ref(client);
                assert_eq!(world.player_state(after), Some(kept));
                assert_eq!((state(world, after).id(), state(world, after).score), (id, 5));
                assert_eq!(world.subobjects::<Purse>(kept).collect::<Vec<_>>(), [purse]);
                assert_eq!(
                    world.get(purse).map(|purse| (purse.coins, purse.secret)),
                    Some((3, secret))
                );
            }
            assert!(sim.client(ann).local_pawn::<Hero>().is_some());
            sim.assert_converged();
        }
    });
}

#[test]
fn a_second_login_with_a_live_token_replaces_the_first_even_on_a_full_server() {
    on_both_links(|link, seed| {
        let session =
            GameSession::new().with_max_players(1).with_reconnect_time(std::time::Duration::ZERO);
        let mut sim = Sim::dedicated(game().game_session(session), seed);
        let old = join(&mut sim, "name=Ann", link);
        award(&mut sim, old, 5);
        let token = sim.client(old).reconnect_token().unwrap();
        notes(sim.server());
        let new = join(&mut sim, &format!("token={token}"), link);
        assert_eq!(sim.disconnect_reason(old), Some(DisconnectReason::Replaced));
        assert_eq!(
            notes(sim.server())[1..],
            ["logout Ann Replaced", "login Ann again", "post_login Ann"]
        );
        assert_eq!(state_of(&sim, new).score, 5);
        assert_eq!(sim.server().refs::<Hero>().len(), 1);
        sim.assert_converged();
    });
}

#[test]
fn neither_a_name_nor_a_wrong_token_gets_a_state() {
    let mut sim = Sim::dedicated(game(), 1);
    let link = Link::perfect();
    let ann = join(&mut sim, "name=Ann", link);
    award(&mut sim, ann, 5);
    let token = sim.client(ann).reconnect_token().unwrap().to_string();
    leave(&mut sim, ann);
    let near_miss = format!("{}{}", &token[..31], if token.ends_with('0') { 1 } else { 0 });
    let thief = join(&mut sim, &format!("name=Ann?token={near_miss}"), link);
    assert_eq!(state_of(&sim, thief).score, 0);
    assert_ne!(sim.client(thief).reconnect_token().unwrap().to_string(), near_miss);
}

#[test]
fn an_account_gets_its_state_without_the_token_and_a_token_not_without_its_account() {
    let mut sim = Sim::dedicated(game(), 1);
    let link = Link::perfect();
    let ann = join(&mut sim, "as=ann", link);
    award(&mut sim, ann, 5);
    let token = sim.client(ann).reconnect_token().unwrap();
    leave(&mut sim, ann);
    for account in ["?as=bob", ""] {
        let thief = join(&mut sim, &format!("token={token}{account}"), link);
        assert_eq!(state_of(&sim, thief).score, 0);
    }
    let restarted = join(&mut sim, "as=ann", link);
    assert_eq!(state_of(&sim, restarted).score, 5);
}

#[test]
fn a_state_is_kept_for_the_set_time_and_no_longer() {
    let session = GameSession::new().with_reconnect_time(10 * SECOND);
    let mut sim = Sim::dedicated(game().game_session(session), 1);
    let ann = join(&mut sim, "", Link::perfect());
    award(&mut sim, ann, 5);
    for (away, score) in [(9, 5), (11, 0)] {
        sim.disconnect(ann);
        sim.run_for(away * SECOND);
        assert_eq!(sim.server().refs::<PlayerState>().len(), usize::from(score > 0));
        rejoin(&mut sim, ann);
        assert_eq!(state_of(&sim, ann).score, score);
    }
}

#[test]
fn of_too_many_kept_states_the_oldest_goes() {
    let mut sim = Sim::dedicated(game().game_session(GameSession::new().with_max_inactive(2)), 1);
    let clients = [(); 3].map(|()| join(&mut sim, "", Link::perfect()));
    for client in clients.into_iter().rev() {
        award(&mut sim, client, 5);
        leave(&mut sim, client);
    }
    assert_eq!(sim.server().refs::<PlayerState>().len(), 2);
    for client in clients {
        rejoin(&mut sim, client);
    }
    assert_eq!(clients.map(|client| state_of(&sim, client).score), [5, 5, 0]);
}

#[test]
fn one_address_pushes_out_only_its_own_kept_states() {
    let mut sim = Sim::dedicated(game().game_session(GameSession::new().with_max_inactive(2)), 1);
    let ann = join(&mut sim, "name=Ann", Link::perfect());
    award(&mut sim, ann, 5);
    leave(&mut sim, ann);
    for host in 1..5 {
        let pest = sim.connect(Link::perfect());
        sim.set_address(pest, format!("[2001:db8::{host}]:9").parse().unwrap());
        sim.settle();
        leave(&mut sim, pest);
    }
    assert_eq!(sim.server().refs::<PlayerState>().len(), 2);
    rejoin(&mut sim, ann);
    assert_eq!(state_of(&sim, ann).score, 5);
}

#[test]
fn a_kept_state_is_not_sent_to_a_newcomer() {
    let mut sim = Sim::dedicated(game(), 1);
    let link = Link::perfect();
    let ann = join(&mut sim, "name=Ann", link);
    leave(&mut sim, ann);
    let bob = join(&mut sim, "name=Bob", link);
    assert_eq!(sim.client(bob).refs::<PlayerState>().len(), 1);
}

#[test]
fn one_who_returns_asking_for_another_name_gets_it() {
    let mut sim = Sim::dedicated(game(), 1);
    let link = Link::perfect();
    let ann = join(&mut sim, "name=Ann", link);
    award(&mut sim, ann, 5);
    leave(&mut sim, ann);
    sim.client(ann).client_travel("?name=Annie").unwrap();
    sim.settle();
    assert_eq!((state_of(&sim, ann).name(), state_of(&sim, ann).score), ("Annie", 5));
}

fn holding() -> GameSession {
    GameSession::new().with_max_players(2).with_max_spectators(1).with_held_places(true)
}

#[test]
fn a_held_place_waits_for_its_player_whose_state_stays_on_clients() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game().game_session(holding().with_max_inactive(1)), seed);
        let [ann, bob] = ["name=Ann", "name=Bob"].map(|options| join(&mut sim, options, link));
        let kept = sim.server_ref().player_state(player(&sim, ann)).unwrap();
        leave(&mut sim, ann);
        // Spectators hold no place, and push out no state that does.
        for _ in 0..2 {
            let eve = join(&mut sim, "spectate", link);
            assert!(is_in(&sim, eve));
            leave(&mut sim, eve);
        }
        sim.run_for(6 * SECOND);
        assert_eq!(names(sim.client(bob)), ["Bob"]);
        assert!(!sim.client(bob).get(kept).unwrap().is_active());
        let stranger = join(&mut sim, "", link);
        assert_eq!(sim.disconnect_reason(stranger), Some(DisconnectReason::Full));

        rejoin(&mut sim, ann);
        assert_eq!(sim.server_ref().player_state(player(&sim, ann)), Some(kept));
        sim.assert_converged();
    });
}

#[test]
fn a_held_place_is_freed_with_its_state_or_by_the_session() {
    let ways: [fn(&mut Sim, NetRef<PlayerState>); 3] = [
        |sim, _| sim.run_for(10 * SECOND),
        |sim, kept| sim.server().destroy(kept),
        |sim, _| sim.server().configure_game_session(|session| session.with_held_places(false)),
    ];
    for (way, free) in ways.into_iter().enumerate() {
        let session = holding().with_reconnect_time(10 * SECOND);
        let mut sim = Sim::listen(game().game_session(session), 1);
        let ann = join(&mut sim, "name=Ann", Link::perfect());
        let kept = sim.server_ref().player_state(player(&sim, ann)).unwrap();
        leave(&mut sim, ann);
        free(&mut sim, kept);
        let stranger = join(&mut sim, "", Link::perfect());
        assert!(is_in(&sim, stranger) && !sim.client(stranger).contains(kept), "way {way}");
    }
}

#[test]
fn pre_login_knows_who_returns_and_who_comes_to_watch() {
    struct Doorman;

    impl GameMode for Doorman {
        fn pre_login(&mut self, world: &mut World, applicant: &Applicant) -> Admission {
            note(world, format!("{} {}", applicant.is_returning, applicant.is_spectator));
            Admission::accept()
        }
    }

    let mut sim = Sim::dedicated(with_places(2, 1).mode(|| Doorman), 1);
    for options in ["", "spectate"] {
        let first = join(&mut sim, options, Link::perfect());
        let token = sim.client(first).reconnect_token().unwrap();
        leave(&mut sim, first);
        join(&mut sim, &format!("token={token}"), Link::perfect());
    }
    join(&mut sim, &format!("token={}", "0".repeat(32)), Link::perfect());
    let expected = ["false false", "true false", "false true", "true true", "false false"];
    assert_eq!(notes(sim.server()), expected);
}
