//! How a session follows a game mode's match, limit and spectators.

use std::time::Duration;

use netcore::prelude::*;
use netcore::session::{Search, SessionSettings, SessionState, Sessions};
use netcore::sim::{Link, Sim};

use crate::login::{hosting, join, lossy, players, refusal, return_with_a_new_guest};

/// A match that starts when it is told to.
struct Refereed;

impl GameMode for Refereed {
    fn ready_to_start(&self, _: &World) -> bool {
        false
    }
}

fn game() -> Game {
    Game::new("heroes")
        .map("Lobby", Map::new())
        .map("Harbour", Map::new())
        .mode(|| Refereed)
        .game_session(GameSession::new().with_max_players(3).with_max_spectators(1))
}

fn listed_state(sim: &mut Sim, host: &Sessions) -> SessionState {
    sim.settle();
    sim.wait(host.find(Search::new())).unwrap()[0].listing().state()
}

#[test]
fn the_state_follows_the_match() {
    let (mut sim, host) = hosting(game(), 1, SessionSettings::new("game"));
    join(&mut sim);
    for finish in [World::end_match, World::abort_match] {
        assert_eq!(listed_state(&mut sim, &host), SessionState::Waiting);
        assert!(sim.server().start_match());
        assert_eq!(listed_state(&mut sim, &host), SessionState::InProgress);
        assert!(finish(sim.server()));
        assert_eq!(listed_state(&mut sim, &host), SessionState::Ended);
        sim.server().server_travel(Travel::to("/Harbour").seamless()).unwrap();
    }
}

#[test]
fn slots_follow_the_player_limit_and_hold_still_in_travel() {
    let (mut sim, host) = hosting(game(), 2, SessionSettings::new("game").private_slots(1));
    join(&mut sim);
    sim.settle();
    sim.server().server_travel(Travel::to("/Harbour").seamless()).unwrap();
    for _ in 0..200 {
        sim.step();
        let listing = host.listing().unwrap();
        assert_eq!(
            (listing.slots(), listing.free_slots(), listing.free_private_slots()),
            (3, 1, 1)
        );
        assert_eq!(listing.state(), SessionState::Waiting);
    }

    sim.wait(host.update(SessionSettings::new("game").public_slots(10))).unwrap();
    assert_eq!(host.listing().unwrap().free_slots(), 2);
}

#[test]
fn spectators_and_bots_take_no_slot() {
    let (mut sim, host) = hosting(game(), 3, SessionSettings::new("game").public_slots(1));
    sim.server().add_bot("Robo");
    join(&mut sim);
    let url = sim.join_url();
    sim.settle();
    assert!(refusal(&mut sim, &url).unwrap().contains("full"));
    assert_eq!((refusal(&mut sim, format!("{url}?spectate")), players(&host)), (None, 1));

    sim.wait(host.update(SessionSettings::new("game").private(4))).unwrap();
    assert!(refusal(&mut sim, format!("{url}?spectate")).unwrap().contains("invite"));
}

#[test]
fn a_dropped_player_gets_back_into_a_closed_match() {
    let (mut sim, host) = hosting(game(), 4, SessionSettings::new("game").join_in_progress(false));
    let player = join(&mut sim);
    sim.settle();
    sim.server().start_match();
    sim.set_link(player, Link::perfect().loss(1.0));
    sim.run_for(Duration::from_secs(25));
    let url = sim.join_url();
    assert!(refusal(&mut sim, url).unwrap().contains("started"));
    assert_eq!(players(&host), 0);

    sim.set_link(player, lossy());
    sim.client(player).reconnect().unwrap();
    sim.settle();
    assert_eq!((sim.disconnect_reason(player), players(&host)), (None, 1));
}

#[test]
fn a_returning_machine_has_slots_for_its_old_guests_and_not_for_new_ones() {
    return_with_a_new_guest(game());
}

/// `?as=` is an account.
struct Accounts;

impl GameMode for Accounts {
    fn pre_login(&mut self, _: &mut World, applicant: &Applicant) -> Admission {
        Admission::accept().account(applicant.options.get("as").unwrap_or_default())
    }
}

#[test]
fn a_token_is_no_invite_for_another_account() {
    let (mut sim, host) = hosting(game().mode(|| Accounts), 5, SessionSettings::new("game"));
    let url = sim.join_url();
    let ann = sim.open(&format!("{url}?as=ann"), lossy());
    sim.settle();
    let token = sim.client(ann).reconnect_token().unwrap();
    sim.disconnect(ann);
    sim.wait(host.update(SessionSettings::new("game").private(3))).unwrap();
    sim.settle();
    assert!(refusal(&mut sim, format!("{url}?as=bob?token={token}")).unwrap().contains("invite"));
    assert_eq!(refusal(&mut sim, format!("{url}?as=ann?token={token}")), None);
}

#[test]
fn a_spectator_plays_only_in_a_slot_that_they_may_take() {
    let settings = SessionSettings::new("game").public_slots(1).private_slots(1);
    let mut sim = Sim::listen(game(), 1);
    let host = sim.server_sessions();
    let own = sim.server().local_controller().unwrap();
    sim.wait(host.create(settings)).unwrap();
    sim.server().set_spectator(own, true).unwrap();
    sim.server().configure_game_session(|session| session.with_max_spectators(2));
    let [ann, eve] = ["", "spectate"].map(|options| sim.connect_with_options(options, lossy()));
    sim.settle();
    let eve = sim.controller(eve);

    // The free slot is private.
    assert!(sim.server().set_spectator(eve, false).is_err());
    assert_eq!(sim.server().set_spectator(own, false), Ok(()));
    assert!(sim.server().set_spectator(eve, false).is_err());
    sim.disconnect(ann);
    sim.settle();
    assert_eq!(sim.server().set_spectator(eve, false), Ok(()));
    sim.settle();
    assert_eq!((players(&host), host.listing().unwrap().free_slots()), (2, 0));
}

#[test]
fn a_held_place_keeps_its_slot() {
    let (mut sim, host) = hosting(game(), 1, SessionSettings::new("game").public_slots(1));
    sim.server().configure_game_session(|session| session.with_held_places(true));
    let ann = sim.connect(lossy());
    let url = sim.join_url();
    sim.settle();
    sim.disconnect(ann);
    sim.settle();
    assert_eq!(host.listing().unwrap().free_slots(), 0);
    assert!(refusal(&mut sim, &url).unwrap().contains("full"));
    sim.client(ann).reconnect().unwrap();
    sim.settle();
    assert_eq!((sim.disconnect_reason(ann), players(&host)), (None, 1));
}
