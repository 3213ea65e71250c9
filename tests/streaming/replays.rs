//! Replays of levels that come and go, and of subobjects that move.

use std::path::Path;
use std::time::Duration;

use netcore::prelude::*;
use netcore::replay::Playback;
use netcore::sim::Sim;
use netcore_test_support::seeds::seeds;

use crate::cast::{Chest, Item, chest, find, game, item, take_log};
use crate::moves::private;
use crate::tape::{Taping, dump, open, play};

/// All that a replay has of the chests that `is_shown` picks.
fn picture(world: &World, is_shown: impl Fn(&Chest) -> bool) -> Vec<String> {
    let mut lines = vec![format!("loaded: {}", world.is_level_loaded("cellar"))];
    for (id, chest) in world.iter::<Chest>().filter(|(_, chest)| is_shown(chest)) {
        lines.push(format!("{id:?} {} {} {}", chest.name, chest.gold, chest.is_carved));
        for part in world.subobjects::<Item>(id) {
            let wear = world.get(part).unwrap().wear;
            lines.push(format!("{part:?} below {:?} {wear}", world.parent(part)));
        }
    }
    lines.sort();
    lines
}

fn is_public(chest: &Chest) -> bool {
    chest.name != "safe"
}

fn change_at_random(world: &mut World, rng: &mut fastrand::Rng) {
    let chest_or_item = [
        rng.choice(world.refs::<Chest>()).map(NetRef::id),
        rng.choice(world.refs::<Item>()).map(NetRef::id),
    ];
    let parent = rng.choice(chest_or_item).flatten().unwrap_or_default();
    let part = rng.choice(world.refs::<Item>()).unwrap_or_default();
    match rng.u8(..40) {
        0 => world.unload_level("cellar"),
        1..4 => world.load_level("cellar"),
        4 => _ = world.spawn(chest("box")),
        5 => _ = world.spawn_with(chest("safe"), Spawn::new().settings(private())),
        6 | 7 => world.destroy(parent),
        8..14 => _ = world.add_subobject(parent, item("gem")),
        14..30 => _ = world.move_subobject(part, parent),
        _ => _ = world.get_mut(part).map(|mut part| part.wear += 1),
    }
}

#[test]
fn playing_and_seeking_show_what_the_server_had() {
    for seed in seeds(8) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut sim = Sim::dedicated(game(), seed);
        // Some recordings start after the level has been unloaded.
        for _ in 0..seed * 20 {
            change_at_random(sim.server(), &mut rng);
            sim.step();
        }
        let taping = Taping::start(sim.server());
        let mut pictures = Vec::new();
        for _ in 0..120 {
            for _ in 0..3 {
                change_at_random(sim.server(), &mut rng);
            }
            // Long frames bring checkpoints.
            sim.step_by(Duration::from_millis(500));
            pictures.push(picture(sim.server(), is_public));
        }
        let mut playback = play(game(), &taping.finish());
        for (frame, expected) in pictures.iter().enumerate() {
            assert_eq!(picture(playback.world(), |_| true), *expected, "seed {seed}, {frame}");
            playback.step().unwrap();
        }
        for frame in (0..20).map(|_| rng.usize(..pictures.len())) {
            playback.seek(Duration::from_millis(500) * frame as u32).unwrap();
            assert_eq!(
                picture(playback.world(), |_| true),
                pictures[frame],
                "seed {seed}, {frame}"
            );
        }
        assert_eq!(playback.skipped(), []);
    }
}

/// A gem moves from `oak` to a spawned box, and then the level is unloaded and loaded again.
fn record_a_move_and_a_load() -> Vec<u8> {
    let mut sim = Sim::dedicated(game(), 0);
    let taping = Taping::start(sim.server());
    let oak = find(sim.server(), "oak").unwrap();
    let gem = sim.server().add_subobject(oak, item("gem"));
    let spawned = sim.server().spawn(chest("box"));
    sim.step();
    sim.server().move_subobject(gem, spawned).unwrap();
    sim.step();
    sim.server().unload_level("cellar");
    sim.step();
    sim.server().load_level("cellar");
    sim.step();
    taping.finish()
}

fn check_a_move_and_a_load(file: &[u8]) {
    let mut playback = Playback::new(game(), open(file).unwrap()).unwrap();
    let old_oak = find(playback.world(), "oak").unwrap();
    take_log(playback.world());
    let mut step = || {
        playback.step().unwrap();
        take_log(playback.world())
    };
    assert_eq!(step(), ["gem moves"]);
    assert_eq!(step(), ["oak", "elm", "ash"].map(|name| format!("{name} ends Unloaded")));
    assert_eq!(step().iter().filter(|line| line.ends_with("begins")).count(), 3);
    let oak = find(playback.world(), "oak").unwrap();
    assert!(oak != old_oak && playback.world().get(oak).unwrap().is_carved);

    let lines = dump(file).unwrap();
    let count = |text: &str| lines.iter().filter(|line| line.contains(text)).count();
    assert_eq!((count(r#""event":"move""#), count(r#""why":"unloaded""#)), (1, 3));
}

#[test]
fn a_moved_subobject_stays_and_a_level_is_built_again_by_its_code() {
    check_a_move_and_a_load(&record_a_move_and_a_load());
}

/// The file must open in every release, so it is never written again.
#[test]
fn a_version_2_replay_plays() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("replay/fixtures/v2.replay");
    let file = std::fs::read(path).unwrap();
    assert_eq!(open(&file).unwrap().format_version(), 2);
    check_a_move_and_a_load(&file);
}

#[test]
fn a_move_out_of_a_paused_actor_leaves_nothing_below_a_missing_parent() {
    let mut sim = Sim::dedicated(game(), 0);
    let taping = Taping::start(sim.server());
    let [oak, elm] = ["oak", "elm"].map(|name| find(sim.server(), name).unwrap());
    let bag = sim.server().add_subobject(oak, item("bag"));
    let gem = sim.server().add_subobject(bag, item("gem"));
    sim.step();
    sim.server().set_replicates(oak, false);
    sim.step();
    sim.server().destroy(gem);
    sim.server().move_subobject(bag, elm).unwrap();
    sim.run_for(Duration::from_secs(40));
    let mut playback = play(game(), &taping.finish());
    playback.seek(Duration::MAX).unwrap();
    assert_eq!(playback.world().refs::<Item>(), [bag]);
}

#[test]
fn a_subobject_can_move_out_of_sight_while_its_old_actor_turns_private() {
    let mut sim = Sim::dedicated(game(), 0);
    let taping = Taping::start(sim.server());
    let [old, new] = ["old", "new"].map(|name| sim.server().spawn(chest(name)));
    let gem = sim.server().add_subobject(old, item("gem"));
    let bag = sim.server().add_subobject(new, item("bag"));
    sim.server().set_subobject_condition(bag, Cond::OwnerOnly);
    sim.step();
    sim.server().move_subobject(gem, bag).unwrap();
    sim.server().configure(old, |_| private());
    sim.step();
    let mut playback = play(game(), &taping.finish());
    assert!(playback.world().contains(gem));
    playback.step().unwrap();
    assert!(!playback.world().contains(gem));
}

#[test]
fn a_removed_subobject_does_not_follow_its_parent_out_of_an_actor_that_turns_private() {
    let mut sim = Sim::dedicated(game(), 0);
    let taping = Taping::start(sim.server());
    let [old, new] = ["old", "new"].map(|name| sim.server().spawn(chest(name)));
    let bag = sim.server().add_subobject(old, item("bag"));
    let gem = sim.server().add_subobject(bag, item("gem"));
    sim.step();
    sim.server().destroy(gem);
    sim.server().move_subobject(bag, new).unwrap();
    sim.server().configure(old, |_| private());
    sim.step();
    let mut playback = play(game(), &taping.finish());
    assert!(playback.world().contains(gem));
    playback.step().unwrap();
    assert_eq!(playback.world().refs::<Item>(), [bag]);
}

#[test]
fn a_subobject_leaves_a_torn_off_actor_with_only_what_is_still_below_it() {
    let mut sim = Sim::dedicated(game(), 0);
    let taping = Taping::start(sim.server());
    let [old, new] = ["old", "new"].map(|name| sim.server().spawn(chest(name)));
    let bag = sim.server().add_subobject(old, item("bag"));
    let [gem, key] = ["gem", "key"].map(|name| sim.server().add_subobject(bag, item(name)));
    sim.step();
    sim.server().tear_off(old);
    sim.step();
    sim.server().destroy(gem);
    sim.server().move_subobject(bag, new).unwrap();
    sim.run_for(Duration::from_secs(40));
    let file = taping.finish();
    let items =
        |playback: &mut Playback| playback.world().subobjects::<Item>(new).collect::<Vec<_>>();

    let mut playback = play(game(), &file);
    for _ in 0..3 {
        playback.step().unwrap();
    }
    assert_eq!(items(&mut playback), [bag, key]);
    let mut playback = play(game(), &file);
    playback.seek(Duration::MAX).unwrap();
    assert_eq!(items(&mut playback), [bag, key]);
}

#[test]
fn a_subobject_catches_up_when_it_leaves_a_private_actor_of_a_level() {
    let mut sim = Sim::dedicated(game(), 0);
    let taping = Taping::start(sim.server());
    let [oak, elm] = ["oak", "elm"].map(|name| find(sim.server(), name).unwrap());
    let gem = sim.server().add_subobject(oak, item("gem"));
    sim.step();
    sim.server().configure(oak, |_| private());
    sim.server().get_mut(gem).unwrap().wear = 6;
    sim.step();
    sim.server().move_subobject(gem, elm).unwrap();
    sim.step();
    let mut playback = play(game(), &taping.finish());
    playback.seek(Duration::MAX).unwrap();
    assert_eq!(playback.world().get(gem).unwrap().wear, 6);
}
