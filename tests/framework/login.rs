//! The order of a login, and the mode's word on it.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::cast::*;

#[test]
fn the_hooks_run_in_order_and_see_the_options() {
    on_both_links(|link, seed| {
        let game = game()
            .on_join(|world, player| note(world, format!("on_join {}", name(world, player))))
            .on_leave(|world, player, _| note(world, format!("on_leave {}", name(world, player))));
        let mut sim = Sim::dedicated(game, seed);
        let ann = join(&mut sim, "NAME=Ann&Team=2", link);
        assert_eq!(
            notes(sim.server()),
            ["pre_login Ann", "login Ann", "post_login Ann", "on_join Ann"]
        );
        assert_eq!(state(sim.client_ref(ann), player(&sim, ann)).team, Some(2));

        leave(&mut sim, ann);
        assert_eq!(notes(sim.server()), ["on_leave Ann", "logout Ann Left"]);
        assert_eq!(sim.server().refs::<Hero>(), []);
        assert_eq!(sim.server().refs::<PlayerController>(), []);
    });
}

#[test]
fn a_refused_client_is_told_why_and_never_builds_the_map() {
    on_both_links(|link, seed| {
        let game = game().level("yard", |level| _ = level.place(Hero::default())).change_feed();
        let mut sim = Sim::dedicated(game, seed);
        let lout = join(&mut sim, "name=Lout?rude", link);
        let refusal = DisconnectReason::Refused("mind your manners".into());
        assert_eq!(
            sim.client(lout).travel_error().map(ToString::to_string),
            Some(refusal.to_string())
        );
        assert_eq!(sim.disconnect_reason(lout), Some(refusal));
        let changes = sim.client(lout).drain_changes();
        assert!(!changes.iter().any(|change| matches!(change, Change::Spawned(_))), "{changes:?}");
        assert_eq!(notes(sim.server()), ["pre_login Lout"]);
        assert_eq!(sim.server().refs::<PlayerState>(), []);
    });
}

#[test]
fn an_answer_can_come_from_a_thread_while_the_game_goes_on() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let ann = sim.connect_with_options("name=Liar?wait", link);
        step_until(&mut sim, |sim| !skirmish(sim).answers.is_empty());
        let bob = sim.connect_with_options("name=Bob", link);
        step_until(&mut sim, |sim| sim.client(bob).local_pawn::<Hero>().is_some());
        assert!(!is_in(&sim, ann));

        let answer = skirmish(&mut sim).answers.remove(0);
        let admission = Admission::accept().named("Ann").with(Profile(7));
        std::thread::spawn(|| answer.send(admission)).join().unwrap();
        sim.settle();
        assert_eq!(names(sim.client(ann)), ["Bob", "Ann"]);
        assert_eq!(state_of(&sim, ann).team, Some(7));
        sim.assert_converged();
    });
}

#[test]
fn an_answer_can_come_from_an_async_task() {
    let mut sim = Sim::dedicated(game(), 1);
    let ann = sim.connect_with_options("wait", Link::perfect());
    step_until(&mut sim, |sim| !skirmish(sim).answers.is_empty());
    let answer = skirmish(&mut sim).answers.remove(0);
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(runtime.spawn(async { answer.send(Admission::refuse("expired")) })).unwrap();
    sim.settle();
    assert_eq!(sim.disconnect_reason(ann), Some(DisconnectReason::Refused("expired".into())));
}

#[test]
fn a_check_that_dies_or_hangs_refuses_the_player() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game().limits(Limits::new().login_timeout(5 * SECOND)), seed);
        let dropped = sim.connect_with_options("wait", link);
        step_until(&mut sim, |sim| skirmish(sim).answers.pop().is_some());
        let hung = join(&mut sim, "wait", link);
        assert!(matches!(sim.disconnect_reason(dropped), Some(DisconnectReason::Refused(_))));
        assert_eq!(
            sim.disconnect_reason(hung),
            Some(DisconnectReason::OverLimit(Limit::LoginTimeout))
        );

        skirmish(&mut sim).answers.remove(0).send(Admission::accept());
        sim.settle();
        assert_eq!(sim.server().controllers(), []);
    });
}

#[test]
fn the_servers_own_player_logs_in_without_being_asked_about() {
    let mut instance = GameInstance::standalone(game());
    assert_eq!(notes(instance.world()), ["login Player 1", "post_login Player 1"]);
    instance.tick(Sim::FRAME);
    assert!(instance.world().local_pawn::<Hero>().is_some());
}

#[test]
fn a_silent_player_is_logged_out_with_the_reason() {
    let mut sim = Sim::dedicated(game().timeout(2 * SECOND), 1);
    let ann = join(&mut sim, "name=Ann", Link::perfect());
    notes(sim.server());
    sim.set_link(ann, Link::perfect().loss(1.0));
    sim.run_for(3 * SECOND);
    assert_eq!(notes(sim.server()), ["logout Ann TimedOut"]);
}

#[test]
fn a_game_without_the_framework_has_none_of_it() {
    let game = Game::new("bare");
    assert!(game.schema().get::<PlayerState>().is_none());
    let mut sim = Sim::dedicated(game, 1);
    let ann = join(&mut sim, "name=Ann", Link::perfect());
    assert_eq!(sim.client(ann).actors().count(), 1);
    assert_eq!(sim.server().match_state(), None);
    assert_eq!(sim.server().game_session(), None);
    assert!(!sim.server().start_match());
    let bot = sim.server().add_bot("Bot");
    assert!(!sim.server().contains(bot));
}

#[test]
fn spectating_is_turned_off_in_any_letter_case() {
    let mut sim = Sim::dedicated(game(), 1);
    let ann = join(&mut sim, "Spectate=False", Link::perfect());
    assert!(!state_of(&sim, ann).is_spectator());
}

#[test]
fn a_server_cannot_choose_a_players_token_for_another() {
    let mut sim = Sim::dedicated(game(), 1);
    let ann = join(&mut sim, "", Link::perfect());
    let player = player(&sim, ann);
    let url = format!("{}?token={}", sim.join_url(), "0".repeat(32));
    let refusal = sim.server().send_player(player, url).unwrap_err();
    assert!(refusal.to_string().contains("?token="), "{refusal}");
}

#[test]
fn a_client_of_another_version_never_reaches_the_mode() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let client = sim.connect_with(game().version("old"), link);
        sim.settle();
        assert!(matches!(sim.disconnect_reason(client), Some(DisconnectReason::Mismatch(_))));
        assert_eq!(notes(sim.server()), [""; 0]);
    });
}

#[test]
fn a_player_is_checked_before_loading_the_map_and_logged_in_after() {
    struct Loaded;

    on_both_links(|link, seed| {
        let slow = Map::new().load(|world| {
            let is_done = world.is_server() || world.resource::<Loaded>().is_some();
            if is_done { Loading::Done } else { Loading::Pending }
        });
        let mut sim = Sim::dedicated(game().map("Slow", slow), seed);
        let ann = sim.connect_with_options("name=Ann", link);
        sim.run_for(5 * SECOND);
        assert_eq!(sim.client(ann).destination(), Some("Slow"));
        assert_eq!(notes(sim.server()), ["pre_login Ann"]);
        assert_eq!(sim.server().controllers(), []);
        sim.client(ann).insert_resource(Loaded);
        sim.settle();
        assert_eq!(notes(sim.server()), ["login Ann", "post_login Ann"]);
    });
}
