//! The match's states, and their callbacks on each machine.

use std::time::Duration;

use netcore::prelude::MatchState::*;
use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::cast::*;

fn watched(game: Game) -> Game {
    game.on_match_state(|world, old, new| note(world, format!("{old:?} > {new:?}")))
}

fn steps(states: &[MatchState]) -> Vec<String> {
    states.windows(2).map(|pair| format!("{:?} > {:?}", pair[0], pair[1])).collect()
}

struct Timed;

impl GameMode for Timed {
    fn ready_to_start(&self, world: &World) -> bool {
        world.match_time() >= 10 * SECOND
    }

    fn ready_to_end(&self, world: &World) -> bool {
        world.match_time() >= 5 * SECOND
    }

    fn match_state_changed(&mut self, world: &mut World, _: MatchState, new: MatchState) {
        if new == WaitingPostMatch {
            world.reset_match();
        }
    }
}

#[test]
fn every_machine_hears_every_state_even_one_that_lasts_no_frame() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(watched(Game::new("timed").mode(|| Timed)), seed);
        let ann = sim.connect(link);
        sim.run_for(20 * SECOND);
        let expected =
            steps(&[EnteringMap, WaitingToStart, InProgress, WaitingPostMatch, WaitingToStart]);
        assert_eq!(notes(sim.server()), expected);
        assert_eq!(notes(sim.client(ann)), expected);
    });
}

#[test]
fn a_late_joiner_hears_one_step_to_the_present_state_and_a_last_one_on_leaving() {
    on_both_links(|link, seed| {
        let mut sim = Sim::listen(watched(game()), seed);
        sim.settle();
        assert!(sim.server().end_match());
        let ann = join(&mut sim, "", link);
        assert_eq!(sim.client(ann).local_pawn::<Hero>(), None);
        leave(&mut sim, ann);
        assert_eq!(notes(sim.client(ann)), steps(&[EnteringMap, WaitingPostMatch, LeavingMap]));
    });
}

#[test]
fn a_client_that_missed_many_states_ends_in_the_right_one() {
    let mut sim = Sim::dedicated(watched(game()), 1);
    skirmish(&mut sim).is_held = true;
    let ann = join(&mut sim, "", Link::perfect());
    for _ in 0..20 {
        assert!(sim.server().start_match() && sim.server().reset_match());
    }
    assert!(sim.server().abort_match());
    sim.settle();
    assert_eq!(notes(sim.client(ann)).last().unwrap(), "WaitingToStart > Aborted");
}

#[test]
fn only_steps_that_make_sense_are_taken_and_only_on_the_server() {
    let mut sim = Sim::dedicated(game(), 1);
    skirmish(&mut sim).is_held = true;
    let ann = join(&mut sim, "", Link::perfect());
    assert!(!sim.client(ann).start_match());
    let world = sim.server();
    assert!(!world.end_match() && !world.reset_match());
    assert!(world.start_match() && !world.start_match());
    assert!(world.end_match() && !world.abort_match() && !world.start_match());
    assert!(world.reset_match() && world.abort_match());
    assert_eq!(world.match_state(), Some(Aborted));
}

#[test]
fn clients_agree_on_the_time_in_the_match() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        sim.run_for(7 * SECOND);
        assert_eq!(sim.server().match_state(), Some(WaitingToStart), "nobody plays yet");
        sim.server().start_match();
        sim.run_for(3 * SECOND);
        let ann = sim.connect(link);
        sim.run_for(10 * SECOND);
        assert!(sim.server().match_time().abs_diff(13 * SECOND) < Duration::from_millis(70));
        assert!(sim.client(ann).match_time().abs_diff(13 * SECOND) < Duration::from_millis(150));
    });
}
