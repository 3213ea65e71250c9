//! A replay is what the server had, and game code hears of it as a client's does.

use std::time::Duration;

use netcore::prelude::*;
use netcore::replay::{Playback, ReplayError};
use netcore::sim::Sim;

use crate::cast::{Hero, drain_log, game, picture, types};
use crate::shoot::{shoot, shouts};
use crate::tape::{Taping, blocks, open, play};

#[test]
fn at_every_tick_played_through_the_state_is_the_servers() {
    for seed in 0..6 {
        let (file, ticks) = shoot(seed, 400);
        let mut playback = play(game(), &file);
        for tick in &ticks {
            playback.tick(tick.time - playback.time()).unwrap();
            assert_eq!(picture(playback.world()), tick.picture, "seed {seed} at {:?}", tick.time);
            assert_eq!(shouts(playback.world()), tick.shouts, "seed {seed} at {:?}", tick.time);
        }
        assert!(playback.is_at_end() && playback.replay().is_complete());
        assert_eq!(playback.skipped(), []);
    }
}

#[test]
fn at_every_tick_reached_by_seeking_the_state_is_the_servers() {
    let mut checkpoints = 0;
    for (seed, len) in [(1, 200), (2, 200), (3, 1500)] {
        let (file, mut ticks) = shoot(seed, len);
        checkpoints += blocks(&file).iter().filter(|block| block.1 == b'C').count();
        fastrand::Rng::with_seed(seed).shuffle(&mut ticks);
        let mut playback = play(game(), &file);
        let later = |time| ticks.iter().filter(|it| it.time > time).min_by_key(|it| it.time);
        for (count, tick) in ticks.iter().enumerate() {
            playback.seek(tick.time).unwrap();
            assert_eq!(picture(playback.world()), tick.picture, "seed {seed} at {:?}", tick.time);
            assert_eq!(shouts(playback.world()), [""; 0]);
            // Playing goes on from wherever a seek has led.
            if let Some(next) = (count % 8 == 0).then(|| later(tick.time)).flatten() {
                assert!(playback.step().unwrap());
                assert_eq!(picture(playback.world()), next.picture, "seed {seed}");
                assert_eq!(shouts(playback.world()), next.shouts, "seed {seed}");
            }
        }
    }
    assert!(checkpoints > 0, "no seek started from a checkpoint");
}

#[test]
fn no_call_is_missed_at_any_speed() {
    let (file, ticks) = shoot(4, 300);
    let all: Vec<_> = ticks.iter().flat_map(|tick| tick.shouts.clone()).collect();
    assert!(all.len() > 20);
    for (speed, frames) in [(0.5, 598), (8.0, 38), (f64::INFINITY, 1)] {
        let mut playback = play(game(), &file);
        let mut count = 0_u32;
        playback.set_speed(speed);
        while !playback.is_at_end() {
            playback.tick(Sim::FRAME).unwrap();
            count += 1;
        }
        assert!(count.abs_diff(frames) <= 1, "{count} frames at {speed}");
        assert_eq!(shouts(playback.world()), all);
        assert_eq!(picture(playback.world()), ticks[299].picture);
    }
}

/// A frame a second: a spawn, a wound with a shout, and a last shout with the end.
fn short_life() -> (Playback, NetRef<Hero>) {
    let mut sim = Sim::dedicated(types(), 1);
    let second = Duration::from_secs(1);
    let taping = Taping::start(sim.server());
    let hero = sim.server().spawn(Hero { health: 9, ..Hero::default() });
    sim.step_by(second);
    sim.server().rpc(hero).shout("ouch".into());
    sim.server().get_mut(hero).unwrap().health = 5;
    sim.step_by(second);
    sim.server().get_mut(hero).unwrap().health = 0;
    sim.server().rpc(hero).shout("argh".into());
    sim.server().destroy(hero);
    sim.step_by(second);
    (play(types().change_feed(), &taping.finish()), hero)
}

#[test]
fn callbacks_run_in_a_clients_order() {
    let (mut playback, hero) = short_life();
    assert_eq!(playback.world().role(hero), NetRole::SimulatedProxy);
    assert_eq!(drain_log(playback.world()), ["health 0 to 9", "begin with 9"]);
    assert!(playback.world().drain_changes().contains(&Change::Spawned(hero.id())));
    assert!(playback.step().unwrap());
    assert_eq!(drain_log(playback.world()), ["health 9 to 5", "shout ouch at 5"]);
    assert_eq!(playback.world().drain_changes(), [Change::Changed(hero.id())]);
    assert!(playback.step().unwrap());
    assert_eq!(drain_log(playback.world()), ["health 5 to 0", "shout argh at 0", "end Destroyed"]);
    assert!(!playback.step().unwrap());
}

#[test]
fn a_seek_is_one_update_and_takes_back_local_writes() {
    let (mut playback, hero) = short_life();
    playback.world().get_mut(hero).unwrap().name = "mine".into();
    playback.world().rpc(hero).poke();
    drain_log(playback.world());
    for (seconds, heard) in [
        (1.5, &["health 9 to 5"][..]),
        (0.5, &["health 5 to 9"]),
        (99.0, &["end NoLongerRelevant"]),
        (1.0, &["health 0 to 5", "begin with 5"]),
    ] {
        playback.seek(Duration::from_secs_f64(seconds)).unwrap();
        assert_eq!(drain_log(playback.world()), heard);
        assert_eq!(playback.time().as_secs_f64(), seconds.min(2.0));
        assert!(playback.world().get(hero).is_none_or(|hero| hero.name.is_empty()));
    }
}

#[test]
fn a_pause_stops_time() {
    let (mut playback, hero) = short_life();
    playback.set_paused(true);
    playback.tick(Duration::MAX).unwrap();
    playback.set_paused(false);
    playback.set_speed(f64::NAN);
    playback.tick(Duration::MAX).unwrap();
    assert_eq!((playback.time(), playback.world().elapsed()), (Duration::ZERO, Duration::ZERO));
    assert_eq!(playback.world().get(hero).unwrap().health, 9);
}

#[test]
fn another_game_is_refused_by_name() {
    let error = Playback::new(Game::new("chess"), open(&shoot(0, 2).0).unwrap()).unwrap_err();
    assert!(matches!(error, ReplayError::OtherGame { .. }));
    assert_eq!(error.to_string(), "the replay is of the game `cast`, not of `chess`");
}

#[test]
fn a_value_as_deep_as_the_wire_allows_is_kept() {
    use crate::cast::Plan;
    let wrap = |next, _| Plan::Then { wait: Duration::ZERO, next: Box::new(next) };
    let mut sim = Sim::dedicated(types(), 1);
    let taping = Taping::start(sim.server());
    let hero =
        sim.server().spawn(Hero { plan: (0..128).fold(Plan::Rest, wrap), ..Hero::default() });
    sim.step();
    let mut playback = play(types(), &taping.finish());
    assert_eq!(picture(playback.world()), picture(sim.server()));
    let text = playback.replay().object(hero).unwrap().field("plan").unwrap().to_string();
    assert_eq!(text.matches("Then").count(), 128);
}

#[test]
fn the_match_and_its_players_are_in_a_replay() {
    struct Brawl;
    impl GameMode for Brawl {}

    let mut sim = Sim::dedicated(types().mode(|| Brawl), 1);
    let taping = Taping::start(sim.server());
    sim.step();
    sim.connect_with_options("name=Ann", netcore::sim::Link::perfect());
    sim.run_for(Duration::from_secs(3));
    let mut playback = play(types().mode(|| Brawl), &taping.finish());
    for (time, expected) in [(Duration::MAX, &["Ann"][..]), (Duration::ZERO, &[])] {
        playback.seek(time).unwrap();
        let world = playback.world_ref();
        let names: Vec<_> = world.player_states().map(|(_, player)| player.name()).collect();
        assert_eq!(names, expected);
    }
    playback.tick(Duration::MAX).unwrap();
    assert_eq!(playback.world().match_state(), Some(MatchState::InProgress));
}
