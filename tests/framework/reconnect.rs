//! Coming back to the same player state.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

use crate::cast::*;
use crate::links::on_both_links;

#[test]
fn a_dropped_player_gets_the_same_state_with_its_subobjects() {
    on_both_links(|link, seed| {
        for away in [0, 10] {
            let mut sim = Sim::dedicated(game().timeout(3 * SECOND), seed);
            let [ann, bob] = ["name=Ann", "name=Bob"].map(|options| join(&mut sim, options, link));
            let (before, id) = (player(&sim, ann), state_of(&sim, ann).id());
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
    let (mut sim, link) = (Sim::dedicated(game(), 1), Link::perfect());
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
    let (mut sim, link) = (Sim::dedicated(game(), 1), Link::perfect());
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
    clients.into_iter().for_each(|client| rejoin(&mut sim, client));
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
    let (mut sim, link) = (Sim::dedicated(game(), 1), Link::perfect());
    let ann = join(&mut sim, "name=Ann", link);
    leave(&mut sim, ann);
    let bob = join(&mut sim, "name=Bob", link);
    assert_eq!(sim.client(bob).refs::<PlayerState>().len(), 1);
}

#[test]
fn one_who_returns_asking_for_another_name_gets_it() {
    let (mut sim, link) = (Sim::dedicated(game(), 1), Link::perfect());
    let ann = join(&mut sim, "name=Ann", link);
    award(&mut sim, ann, 5);
    leave(&mut sim, ann);
    sim.client(ann).client_travel("?name=Annie").unwrap();
    sim.settle();
    assert_eq!((state_of(&sim, ann).name(), state_of(&sim, ann).score), ("Annie", 5));
}
