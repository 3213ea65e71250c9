//! What the framework does when the map changes.

use std::net::IpAddr;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::cast::*;
use crate::hud::{Screen, hud_notes};

struct Vote(&'static str);

/// Takes its trophy along, and leaves a vote.
#[derive(Default)]
struct Lobby {
    trophy: Option<NetId>,
}

impl GameMode for Lobby {
    fn start(&mut self, world: &mut World, handover: &mut Handover) {
        if let Some(Vote(vote)) = handover.take() {
            note(world, format!("voted {vote}"));
        }
        self.trophy = Some(world.spawn(Hero::default()).id());
    }

    fn carry(&mut self, _: &mut World, actors: &mut Vec<NetId>) {
        actors.extend(self.trophy);
    }

    fn end(&mut self, world: &mut World, handover: &mut Handover) {
        assert_eq!(world.match_state(), Some(MatchState::LeavingMap));
        handover.put(Vote("yes"));
    }
}

fn with_maps(game: Game) -> Game {
    game.map("Lobby", Map::new().mode(Lobby::default))
        .map("Field", Map::new())
        .named_mode("Plain", || Plain)
        .hud(Screen::default)
}

fn travel(sim: &mut Sim, travel: Travel) {
    sim.server().server_travel(travel).unwrap();
    sim.settle();
}

fn both_kinds(url: &str) -> [Travel; 2] {
    [Travel::to(url), Travel::to(url).seamless()]
}

#[test]
fn the_url_comes_before_the_map_and_the_map_before_the_game() {
    let mut sim = Sim::dedicated(with_maps(game()), 1);
    let ann = join(&mut sim, "", Link::perfect());
    assert!(sim.server().mode::<Lobby>().is_some());
    travel(&mut sim, Travel::to("/Field"));
    assert!(sim.server().mode::<Skirmish>().is_some());
    travel(&mut sim, Travel::to("/Lobby?Game=PLAIN?maxplayers=5"));
    assert!(sim.server().mode::<Plain>().is_some());
    assert_eq!(sim.server().game_session().unwrap().max_players(), Some(5));
    let world = sim.client_ref(ann);
    assert_eq!(world.get(world.game_state().unwrap()).unwrap().mode_name(), Some("Plain"));
}

#[test]
fn a_bad_option_is_named_and_changes_nothing() {
    let mut sim = Sim::dedicated(with_maps(game()), 1);
    for (url, cause) in [("/Field?game=golf", "\"golf\""), ("/Field?maxplayers=-1", "?maxplayers=")]
    {
        let error = sim.server().server_travel(url).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    sim.settle();
    assert_eq!(sim.server().match_state(), Some(MatchState::WaitingToStart));
}

#[test]
fn a_mode_hands_over_to_the_next_on_server_travel_only() {
    for kind in both_kinds("/Lobby") {
        let mut sim = Sim::listen(with_maps(game()), 1);
        travel(&mut sim, kind);
        assert!(notes(sim.server()).contains(&"voted yes".into()));
        sim.server().browse("/Lobby").unwrap();
        sim.settle();
        assert!(!notes(sim.server()).contains(&"voted yes".into()));
        assert_eq!(names(sim.server()).len(), 1);
    }
}

#[test]
fn seamless_travel_carries_players_bots_huds_and_what_is_listed() {
    struct Cursor(NetId);
    on_both_links(|link, seed| {
        let game = with_maps(game())
            .carry(|world, actors| actors.extend(world.resource().map(|&Cursor(cursor)| cursor)));
        let mut sim = Sim::listen(game, seed);
        let bot = sim.server().add_bot("Robo");
        let ann = join(&mut sim, "name=Ann", link);
        award(&mut sim, ann, 5);
        let before = player(&sim, ann);
        let trophy = sim.server().refs::<Hero>()[0];
        let kept = sim.server().player_state(before).unwrap();
        let [cursor, litter] = [(); 2].map(|()| sim.client(ann).spawn_local(Hero::default()));
        sim.client(ann).insert_resource(Cursor(cursor.id()));
        notes(sim.server());

        travel(&mut sim, Travel::to("/Field").seamless());
        let mut entered = notes(sim.server());
        entered.sort();
        assert_eq!(entered, ["post_login Ann", "post_login Player 1", "post_login Robo"]);
        assert_eq!(player(&sim, ann), before);
        assert!(sim.server().pawn_of(bot).is_some());
        let world = sim.client(ann);
        assert_eq!(names(world), ["Player 1", "Robo", "Ann"]);
        assert_eq!((world.player_state(before), state(world, before).score), (Some(kept), 5));
        assert_eq!(world.subobjects::<Purse>(kept).count(), 1);
        assert_eq!(
            [trophy, cursor, litter].map(|actor| world.contains(actor)),
            [true, true, false]
        );
        assert!(world.local_pawn::<Hero>().is_some());
        assert_eq!(hud_notes(world), ["hud for Ann"]);
        sim.assert_converged();
    });
}

#[test]
fn hard_travel_logs_everyone_in_anew_under_their_ids_and_names() {
    on_both_links(|link, seed| {
        let mut sim = Sim::listen(with_maps(game()), seed);
        sim.server().add_bot("Robo");
        let ann = join(&mut sim, "name=Ann", link);
        award(&mut sim, ann, 5);
        let before = player(&sim, ann);
        let id = state_of(&sim, ann).id();
        sim.server().rename_player(before, "Anna");
        notes(sim.server());

        travel(&mut sim, Travel::to("/Field"));
        assert!(notes(sim.server()).contains(&"login Anna".into()));
        assert_eq!(names(sim.client(ann)), ["Player 1", "Anna"]);
        assert_eq!((state_of(&sim, ann).id(), state_of(&sim, ann).score), (id, 0));
        assert_eq!(hud_notes(sim.client(ann)), ["hud for Ann", "hud ends", "hud for Anna"]);
        sim.assert_converged();
    });
}

#[test]
fn a_slow_traveller_keeps_their_place() {
    for kind in both_kinds("/Field") {
        let mut sim = Sim::dedicated(with_maps(with_places(1, 0)), 1);
        let ann = join(&mut sim, "name=Ann", Link::perfect());
        sim.set_stalled(ann, true);
        sim.server().server_travel(kind).unwrap();
        step_until(&mut sim, |sim| sim.server().map_name() == Some("Field"));
        let bob = sim.connect(Link::perfect());
        sim.run_for(SECOND);
        assert_eq!(sim.disconnect_reason(bob), Some(DisconnectReason::Full));
        assert_eq!(sim.server().match_state(), Some(MatchState::WaitingToStart));
        sim.set_stalled(ann, false);
        sim.settle();
        assert!(sim.client(ann).local_pawn::<Hero>().is_some());
    }
}

#[test]
fn one_who_dropped_in_the_last_map_returns_to_their_state_after_seamless_travel() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(with_maps(game()), seed);
        let [ann, bob] = ["name=Ann", "name=Bob"].map(|options| join(&mut sim, options, link));
        award(&mut sim, ann, 5);
        leave(&mut sim, ann);
        travel(&mut sim, Travel::to("/Field").seamless());
        assert_eq!(names(sim.client(bob)), ["Bob"]);
        rejoin(&mut sim, ann);
        assert_eq!(state_of(&sim, ann).score, 5);
        sim.assert_converged();
    });
}

#[test]
fn clients_hear_the_old_match_leave_and_the_new_one_begin() {
    on_both_links(|link, seed| {
        for kind in both_kinds("/Field") {
            let game =
                with_maps(game()).on_match_state(|world, _, new| note(world, format!("{new:?}")));
            let mut sim = Sim::dedicated(game, seed);
            let ann = join(&mut sim, "", link);
            notes(sim.client(ann));
            travel(&mut sim, kind);
            let mut heard = notes(sim.client(ann));
            heard.retain(|line| !line.starts_with("hud") && line != "WaitingToStart");
            assert_eq!(heard, ["LeavingMap", "InProgress"]);
        }
    });
}

#[test]
fn bans_outlast_maps() {
    let mut sim = Sim::dedicated(with_maps(game()), 1);
    sim.server().ban(IpAddr::from([192, 0, 2, 1]), "", None).unwrap();
    for kind in both_kinds("/Field") {
        travel(&mut sim, kind);
    }
    assert_eq!(sim.server().bans().count(), 1);
}

#[test]
fn a_player_whose_pawn_is_carried_gets_no_second_one() {
    on_both_links(|link, seed| {
        let game = with_maps(game()).carry(|world, actors| {
            actors.extend(world.players().into_iter().filter_map(|player| world.pawn_of(player)));
        });
        let mut sim = Sim::dedicated(game.default_map("Field"), seed);
        let ann = join(&mut sim, "", link);
        let hero = sim.client(ann).local_pawn::<Hero>().unwrap();
        travel(&mut sim, Travel::to("/Field").seamless());
        assert_eq!(sim.client(ann).local_pawn(), Some(hero));
        assert_eq!(sim.server().refs::<Hero>(), [hero]);
    });
}

/// Only one who is expected back is remembered.
fn forgetful() -> Game {
    game().game_session(GameSession::new().with_reconnect_time(std::time::Duration::ZERO))
}

#[test]
fn a_seamless_travel_that_is_changed_to_a_hard_one_expects_its_players_back() {
    let mut sim = Sim::dedicated(with_maps(forgetful()), 1);
    let ann = join(&mut sim, "", Link::perfect().latency(SECOND / 5));
    let id = state_of(&sim, ann).id();
    sim.server().server_travel(Travel::to("/Field").seamless()).unwrap();
    sim.step();
    travel(&mut sim, Travel::to("/Field"));
    assert_eq!(state_of(&sim, ann).id(), id);
}

#[test]
fn places_are_kept_however_long_the_server_loads() {
    let slow = Map::new().load(|world| {
        if world.elapsed() < 70 * SECOND {
            netcore::Loading::Pending
        } else {
            netcore::Loading::Done
        }
    });
    let mut sim = Sim::dedicated(with_maps(forgetful()).map("Slow", slow), 1);
    let ann = join(&mut sim, "", Link::perfect());
    let id = state_of(&sim, ann).id();
    sim.server().server_travel("/Slow").unwrap();
    sim.run_for(150 * SECOND);
    assert_eq!(state_of(&sim, ann).id(), id);
}

fn note_options(world: &mut World, hook: &str) {
    let line = format!("{hook} {}", world.options());
    note(world, line);
}

struct Weather;

impl GameMode for Weather {
    fn start(&mut self, world: &mut World, _: &mut Handover) {
        note_options(world, "mode");
    }
}

#[test]
fn the_map_and_the_mode_start_with_the_options_and_relative_travel_keeps_them() {
    for is_seamless in [false, true] {
        let moor = Map::new().mode(|| Weather).on_start(|world| note_options(world, "map"));
        let mut sim = Sim::dedicated(with_maps(game()).map("Moor", moor), 1);
        for (order, options) in [
            (Travel::to("/Moor?Fog=3"), "?fog=3"),
            (Travel::to("/Moor?rain").relative(), "?fog=3?rain"),
            (Travel::to("/Moor?sun"), "?sun"),
        ] {
            travel(&mut sim, if is_seamless { order.seamless() } else { order });
            assert_eq!(notes(sim.server()), [format!("mode {options}"), format!("map {options}")]);
        }
    }
}
