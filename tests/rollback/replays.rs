//! Rollback in replays, and in builds of the game that differ.

use std::time::Duration;

use netcore::Effect;
use netcore::prelude::*;
use netcore::replay::{Playback, Recording, Replay};
use netcore::sim::Sim;
use tempfile::NamedTempFile;

use crate::pitch::{self, Diary, Hero, add_ball, assert_never_rolled_back, fire, joined, walk};
use crate::{clean_link, ms, usual_link};

fn play(game: Game, file: &NamedTempFile) -> Playback {
    Playback::new(game, Replay::open(file.path()).unwrap()).unwrap()
}

fn play_to_the_end(playback: &mut Playback) {
    while !playback.is_at_end() {
        playback.tick(Sim::FRAME).unwrap();
    }
}

fn bangs(world: &mut World) -> usize {
    Diary::of(world).bangs.len()
}

/// A replay with one bang, which ends `rest` after it.
fn record_a_bang(rest: Duration) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    let (mut sim, client, hero) = joined(clean_link(), 1);
    let recording = Recording::start(sim.server(), file.path()).unwrap();
    sim.run_for(ms(1000));
    fire(&mut sim, client, hero);
    sim.run_until(|sim| bangs(sim.server()) == 1);
    sim.run_for(rest);
    recording.finish().unwrap();
    file
}

/// Only the patched build has it.
#[derive(Replicate, Default)]
struct Airship {
    #[replicated(predicted)]
    turns: u32,
}

impl Actor for Airship {
    fn settings() -> ActorSettings {
        ActorSettings::new().predicted_by(PredictedBy::Everyone)
    }
}

fn patched() -> Game {
    pitch::game().version("1.1").actor::<Airship>().simulate(|tick| {
        for airship in tick.refs::<Airship>() {
            tick.get_mut(airship).unwrap().turns += 1;
        }
    })
}

#[test]
fn an_older_build_predicts_its_kicks_and_both_builds_play_them_also_after_a_seek() {
    let file = NamedTempFile::new().unwrap();
    let mut sim = Sim::dedicated(patched().accepts(pitch::game().export_schema()), 1);
    sim.replay_every_tick();
    let recording = Recording::start(sim.server(), file.path()).unwrap();
    let client = sim.connect_with(pitch::game(), usual_link());
    sim.server().spawn(Airship::default());
    sim.run_for(ms(3000));
    let hero = sim.client(client).local_pawn::<Hero>().unwrap();
    let ball = add_ball(&mut sim, Vec2::X * 3.0);
    let before_the_kick = sim.now();

    sim.client(client).set_input(hero, walk(Vec2::X));
    sim.run_for(ms(1000));
    fire(&mut sim, client, hero);
    sim.run_for(ms(3000));
    recording.finish().unwrap();
    assert_never_rolled_back(sim.client(client));
    let end = *sim.server().get(ball).unwrap().at;
    assert!(end.x > 6.0, "the ball is at {end}");
    assert_eq!(*sim.client(client).get(ball).unwrap().at, end);

    for game in [patched(), pitch::game()] {
        let mut playback = play(game, &file);
        play_to_the_end(&mut playback);
        playback.seek(before_the_kick).unwrap();
        assert_eq!(*playback.world().get(ball).unwrap().at.shown(), Vec2::X * 3.0);
        play_to_the_end(&mut playback);
        assert_eq!(*playback.world().get(ball).unwrap().at.shown(), end);
        assert_eq!(bangs(playback.world()), 2);
    }
}

#[test]
fn an_effect_of_the_last_frame_runs() {
    let file = record_a_bang(Duration::ZERO);
    let mut playback = play(pitch::game(), &file);
    play_to_the_end(&mut playback);
    assert_eq!(bangs(playback.world()), 1);
}

#[test]
fn a_seek_drops_an_effect_that_is_yet_to_be_drawn() {
    let file = record_a_bang(ms(1000));
    let mut playback = play(pitch::game(), &file);
    while playback.world().iter::<pitch::Bolt>().count() == 0 {
        assert!(playback.step().unwrap());
    }
    assert_eq!(bangs(playback.world()), 0);
    playback.seek(Duration::ZERO).unwrap();
    assert_eq!(bangs(playback.world()), 0);
    play_to_the_end(&mut playback);
    assert_eq!(bangs(playback.world()), 1);
}

#[test]
fn an_effect_that_has_changed_is_listed_as_skipped() {
    #[derive(NetValue)]
    struct Bang {
        loudness: u8,
    }

    impl Effect for Bang {
        fn run(&self, _: &mut World, _: NetId) {
            panic!("misread with a loudness of {}", self.loudness);
        }
    }

    let file = record_a_bang(ms(1000));
    assert_eq!(play(pitch::game(), &file).skipped(), []);

    let later = Game::new("pitch").driven::<Hero>().actor::<pitch::Ball>().actor::<pitch::Bolt>();
    let mut playback = play(later.effect::<Bang>().simulate(|_| {}), &file);
    play_to_the_end(&mut playback);
    let skipped: Vec<_> = playback.skipped().iter().map(ToString::to_string).collect();
    assert_eq!(skipped, ["`Bang` is an effect that has changed or is gone, and does not run"]);
}
