//! Watching.

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::cast::*;

/// No two pawns are near enough to be seen together.
fn wide(game: Game) -> Game {
    game.relevancy_grace(std::time::Duration::ZERO).level("plain", |level| {
        for x in 1..9 {
            level.place(PlayerStart::at(Vec3::X * 1e5 * x as f32));
        }
    })
}

/// Whose pawn a client sees from, by its own knowledge.
fn watched(sim: &Sim, client: ClientId) -> Option<&str> {
    let world = sim.client_ref(client);
    Some(state(world, world.view_target(player(sim, client))?).name())
}

#[test]
fn a_spectator_follows_a_player_from_pawn_to_pawn_and_moves_on() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(wide(with_places(2, 1).mode(|| Plain)), seed);
        let eye = join(&mut sim, "spectate", link);
        assert_eq!(sim.server().match_state(), Some(MatchState::WaitingToStart));
        let [ann, bob] = ["name=Ann", "name=Bob"].map(|options| join(&mut sim, options, link));
        assert_eq!(watched(&sim, eye), Some("Ann"));

        let [viewer, target] = [eye, ann].map(|client| player(&sim, client));
        sim.server().restart_player(target);
        sim.server().restart_player(viewer);
        sim.settle();
        let hero = sim.client(ann).local_pawn::<Hero>().unwrap();
        assert_eq!(sim.client(eye).refs::<Hero>(), [hero]);
        assert_eq!(watched(&sim, eye), Some("Ann"));

        sim.client(eye).request(viewer, PlayerRequest::WatchNext);
        sim.settle();
        assert_eq!(watched(&sim, eye), Some("Bob"));
        leave(&mut sim, bob);
        assert_eq!(watched(&sim, eye), Some("Ann"));
        sim.assert_converged();
    });
}

#[test]
fn the_mode_can_forbid_watching() {
    let mut sim = Sim::listen(wide(with_places(1, 1)), 1);
    let eye = join(&mut sim, "spectate", Link::perfect());
    assert_eq!(watched(&sim, eye), Some("Player 1"));
    skirmish(&mut sim).is_private = true;
    sim.settle();
    assert_eq!(watched(&sim, eye), None);
    assert_eq!(sim.client(eye).refs::<Hero>(), []);
}

#[test]
fn players_and_spectators_change_places_while_there_is_room() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(wide(with_places(2, 1)), seed);
        skirmish(&mut sim).is_lenient = true;
        let [ann, bob] = ["name=Ann", "name=Bob"].map(|options| join(&mut sim, options, link));
        let [first, second] = [ann, bob].map(|client| player(&sim, client));
        sim.client(ann).request(first, PlayerRequest::Spectate);
        sim.settle();
        assert!(sim.client(bob).is_spectator(first));
        assert_eq!((sim.server().players(), sim.server().pawn_of(first)), (vec![second], None));
        assert_eq!(watched(&sim, ann), Some("Bob"));
        assert!(sim.server().set_spectator(second, true).is_err());

        sim.client(ann).request(first, PlayerRequest::Play);
        sim.settle();
        assert_eq!(watched(&sim, ann), Some("Ann"));
    });
}

#[test]
fn a_dead_player_watches_the_killer_until_the_restart() {
    let mut sim = Sim::dedicated(wide(game()), 1);
    let [ann, bob] =
        ["name=Ann", "name=Bob"].map(|options| join(&mut sim, options, Link::perfect()));
    let [victim, killer] = [ann, bob].map(|client| player(&sim, client));
    let body = sim.server().pawn_of(victim).unwrap();
    sim.server().destroy(body);
    sim.server().watch(victim, killer);
    sim.server().restart_player_after(victim, 2 * SECOND);
    sim.run_for(SECOND);
    assert_eq!(watched(&sim, ann), Some("Bob"));
    sim.run_for(2 * SECOND);
    assert_eq!(watched(&sim, ann), Some("Ann"));
}

#[test]
fn a_view_target_that_the_game_sets_reaches_the_client_and_stays() {
    on_both_links(|link, seed| {
        let mut sim = Sim::listen(wide(with_places(1, 1)), seed);
        let eye = join(&mut sim, "spectate", link);
        let viewer = player(&sim, eye);
        let camera = sim.server().spawn(Hero { at: Vec3::Y * 1e6 });
        sim.server().stop_watching(viewer);
        sim.server().set_view_target(viewer, camera);
        sim.settle();
        assert_eq!(sim.client(eye).view_target(viewer), Some(camera.id()));
    });
}

#[test]
fn a_spectator_who_reconnects_is_one_still() {
    let mut sim = Sim::dedicated(with_places(1, 1), 1);
    let ann = join(&mut sim, "", Link::perfect());
    let player = player(&sim, ann);
    sim.server().set_spectator(player, true).unwrap();
    leave(&mut sim, ann);
    join(&mut sim, "", Link::perfect());
    rejoin(&mut sim, ann);
    assert!(state_of(&sim, ann).is_spectator());
}
