//! Code for each local player.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::cast::*;

#[derive(Default)]
pub(crate) struct Screen {
    pub(crate) frames: u32,
}

impl Hud for Screen {
    fn start(&mut self, world: &mut World, player: Player) {
        note(world, format!("hud for {}", state(world, player).name()));
    }

    fn tick(&mut self, world: &mut World, player: Player, _: Duration) {
        assert!(world.match_state().is_some() && state(world, player).is_active());
        self.frames += 1;
    }

    fn match_state_changed(
        &mut self,
        world: &mut World,
        _: Player,
        _: MatchState,
        new: MatchState,
    ) {
        if new == MatchState::WaitingPostMatch {
            note(world, "hud shows the result");
        }
    }

    fn end(&mut self, world: &mut World, _: Player) {
        note(world, "hud ends");
    }
}

pub(crate) fn hud_notes(world: &mut World) -> Vec<String> {
    notes(world).into_iter().filter(|line| line.starts_with("hud")).collect()
}

#[test]
fn a_clients_hud_starts_once_its_player_is_known_and_ends_with_the_connection() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game().hud(Screen::default), seed);
        let ann = join(&mut sim, "name=Ann", link);
        sim.server().end_match();
        sim.settle();
        let player = player(&sim, ann);
        assert!(sim.client(ann).hud::<Screen>(player).unwrap().frames > 0);
        leave(&mut sim, ann);
        assert_eq!(notes(sim.client(ann)), ["hud for Ann", "hud shows the result", "hud ends"]);
        assert!(sim.client(ann).hud::<Screen>(player).is_none());
        assert_eq!(hud_notes(sim.server()), [""; 0]);
    });
}

#[test]
fn a_listen_server_has_one_for_each_of_its_own_players() {
    let mut sim = Sim::listen(game().hud(Screen::default), 1);
    join(&mut sim, "name=Ann", Link::perfect());
    sim.server().add_local_player("name=Bob").unwrap();
    sim.settle();
    let [host, guest] = sim.server().local_controllers()[..] else { panic!("two are local") };
    sim.server().hud_mut::<Screen>(guest).unwrap().frames = 0;
    assert!(sim.server().hud::<Screen>(host).unwrap().frames > 0);
    sim.server().remove_local_player(guest);
    sim.settle();
    assert_eq!(hud_notes(sim.server()), ["hud for Player 1", "hud for Bob", "hud ends"]);
}

#[test]
fn a_server_need_not_know_of_its_clients_hud() {
    let mut sim = Sim::dedicated(game(), 1);
    let ann = sim.connect_with(game().hud(Screen::default), Link::perfect());
    sim.settle();
    assert_eq!(notes(sim.client(ann)), ["hud for Player 1"]);
}
