//! The trials in short, on other seeds, and the rules that they do not reach.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::seeds::seeds;

use super::trials::{self, Conditions, FRAME, Fight, ball, goals, start};
use crate::game::effects::{Call, Highlights};
use crate::game::pitch::{self, Team};
use crate::game::{Ball, Controls, MAX_PLAYERS, Player, game, without_physics_hooks};

fn at_150_ms(seed: u64) -> Conditions {
    Conditions { round_trip: Duration::from_millis(150), seed: 2 + seed }
}

#[test]
fn the_ball_moves_in_the_frame_of_the_touch() {
    for seed in seeds(3) {
        trials::touch(at_150_ms(seed)).unwrap();
    }
}

#[test]
fn dribbling_alone_causes_no_rollback() {
    for seed in seeds(2) {
        trials::dribble(at_150_ms(seed), Duration::from_secs(20), |_| {}).unwrap();
    }
}

fn fight_with_every_tick_replayed(game: Game) {
    let (mut sim, seats) = start::<4>(game, at_150_ms(0));
    sim.replay_every_tick();
    for _ in 0..240 {
        trials::attack(&mut sim, &seats);
    }
}

#[test]
fn a_tick_depends_only_on_what_is_rolled_back() {
    fight_with_every_tick_replayed(game(0));
}

#[test]
#[should_panic(expected = "depends on something that is not rolled back")]
fn without_the_hooks_a_replay_has_another_result() {
    fight_with_every_tick_replayed(without_physics_hooks(0));
}

#[test]
fn in_a_fight_for_the_ball_no_correction_is_drawn_as_a_jump() {
    for seed in seeds(1) {
        Fight::play(game(0), at_150_ms(seed), Duration::from_secs(10)).unwrap().check().unwrap();
    }
}

#[test]
fn without_smoothing_the_check_finds_jumps() {
    let game = game(0).correction_smoothing(Duration::ZERO);
    let fight = Fight::play(game, at_150_ms(0), Duration::from_secs(4)).unwrap();
    assert!(fight.check().unwrap_err().to_string().contains("drawn as a jump"));
}

#[test]
fn the_servers_bots_score_and_stay_on_the_pitch() {
    let mut sim = Sim::dedicated(game(4), 1);
    for _ in 0..7200 {
        sim.step_by(FRAME);
        let world = sim.server_ref();
        assert!(pitch::contains(*ball(world).at));
        assert!(world.iter::<Player>().all(|(_, player)| pitch::contains(*player.at)));
    }
    assert!(goals(sim.server_ref()) >= 2);
}

#[test]
fn a_goal_is_shown_once_and_before_the_score_changes() {
    let (mut sim, [(client, me)]) = start(game(0), at_150_ms(0));
    sim.client(client).set_input(me, Controls { run: Vec2::X, kick: true });
    let mut calls = Vec::new();
    while goals(sim.client_ref(client)) == 0 || *ball(sim.client_ref(client)).at != Vec2::ZERO {
        assert!(sim.now() < Duration::from_secs(20), "no goal and kick-off");
        sim.step_by(FRAME);
        let world = sim.client(client);
        let call = world.resource_mut::<Highlights>().unwrap().last_call.take();
        calls.extend(call.map(|(_, call)| (call, goals(world))));
    }
    assert_eq!(calls, [(Call::Goal(Team::Blue), 0)]);
}

#[test]
fn a_goal_that_the_server_prevents_is_taken_back() {
    let (mut sim, [(client, me)]) = start(game(0), at_150_ms(0));
    let last_call = |sim: &Sim| Some(sim.client_ref(client).resource::<Highlights>()?.last_call?.1);
    sim.client(client).set_input(me, Controls { run: Vec2::X, kick: true });
    sim.run_until(|sim| last_call(sim).is_some());

    let ball = sim.server().single::<Ball>().unwrap();
    sim.server().get_mut(ball).unwrap().velocity = Vec2::NEG_Y * 10.0;
    sim.run_for(Duration::from_secs(1));
    assert_eq!(last_call(&sim), Some(Call::NoGoal));
    assert_eq!(goals(sim.client_ref(client)), 0);
}

#[test]
fn people_take_the_places_of_bots_and_leave_them_to_bots() {
    let mut sim = Sim::dedicated(game(2), 1);
    let clients: Vec<_> = (0..=MAX_PLAYERS).map(|_| sim.connect(Link::perfect())).collect();
    sim.run_for(Duration::from_secs(1));
    let pawns = clients.iter().filter_map(|&client| sim.client_ref(client).local_pawn::<Player>());
    assert_eq!(pawns.count(), usize::from(MAX_PLAYERS));
    assert_eq!(sim.server().refs::<Player>().len(), usize::from(MAX_PLAYERS));

    for client in clients {
        sim.disconnect(client);
    }
    sim.run_until(|sim| goals(sim.server_ref()) > 0);
    assert_eq!(sim.server().refs::<Player>().len(), usize::from(MAX_PLAYERS));
}
