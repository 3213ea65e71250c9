//! A server unloads a level for everyone, and loads it again.

use std::sync::atomic::{AtomicUsize, Ordering};

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

use crate::cast::{Chest, Stage, chest, find, game, take_log, without_levels};

#[test]
fn its_placed_and_spawned_actors_end_everywhere() {
    on_both_links(|link, seed| {
        let mut stage = Stage::in_cellar(link, seed);
        stage.server().spawn_with(chest("box"), Spawn::new().level("cellar"));
        stage.server().spawn(chest("bag"));
        stage.settle();
        take_log(stage.server());

        stage.server().unload_level("cellar");
        let ends = ["ash", "box", "elm", "oak"].map(|name| format!("{name} ends Unloaded"));
        let mut on_server = take_log(stage.server());
        on_server.sort();
        assert_eq!(on_server, ends);
        assert!(!stage.server().is_level_loaded("cellar"));
        assert_eq!(stage.settle_sorted(), ends);
        assert!(!stage.copy().is_level_loaded("cellar"));
    });
}

#[test]
fn it_comes_back_as_built_and_old_references_name_nothing() {
    on_both_links(|link, seed| {
        let mut stage = Stage::in_cellar(link, seed);
        let [old_oak, old_elm] = ["oak", "elm"].map(|name| stage.chest(name));
        stage.server().get_mut(old_oak).unwrap().gold = 99;
        stage.server().destroy(old_elm);
        stage.sim.step();
        stage.server().unload_level("cellar");
        stage.server().load_level("cellar");
        stage.settle();

        let [oak, elm] = ["oak", "elm"].map(|name| stage.chest(name));
        for world in [stage.sim.server_ref(), stage.sim.client_ref(stage.client)] {
            assert!(!world.contains(old_oak) && !world.contains(old_elm));
            assert_eq!(world.get(elm).unwrap().next, Some(oak));
            assert_eq!(world.get(oak).map(|oak| (oak.gold, oak.is_carved)), Some((5, true)));
        }
    });
}

#[test]
fn the_last_calls_run_and_calls_that_come_too_late_are_answered() {
    on_both_links(|link, seed| {
        let mut stage = Stage::in_cellar(link, seed);
        let oak = stage.chest("oak");
        let mut loot = stage.copy().rpc(oak).loot();
        stage.server().get_mut(oak).unwrap().gold = 8;
        stage.server().rpc(oak).creak(1);
        stage.server().unload_level("cellar");
        stage.server().load_level("cellar");
        assert_eq!(stage.settle()[0], "oak creaks 1 with 8");
        assert_eq!(loot.try_take(), Some(Err(CallError::TargetGone)));
        assert!(!take_log(stage.server()).contains(&"oak is looted".into()));
    });
}

#[test]
fn an_actor_can_unload_its_own_level() {
    let mut stage = Stage::in_cellar(Link::perfect(), 0);
    let oak = stage.chest("oak");
    stage.copy().rpc(oak).collapse();
    assert_eq!(stage.settle().len(), 3);
    assert_eq!(stage.server().iter::<Chest>().count(), 0);
}

#[test]
fn a_late_joiner_gets_the_level_when_the_server_has_it() {
    on_both_links(|link, seed| {
        let game = game().on_start(|world| {
            if world.is_server() {
                world.unload_level("cellar");
            } else {
                world.load_level("cellar");
            }
        });
        let mut stage = Stage::of(game, link, seed);
        assert_eq!(stage.copy().iter::<Chest>().count(), 0);
        // It waits in the level, and reaches nobody meanwhile.
        stage.server().spawn_with(chest("box"), Spawn::new().level("cellar"));
        assert!(stage.settle().is_empty());

        stage.server().load_level("cellar");
        stage.settle();
        assert_eq!(stage.copy().iter::<Chest>().count(), 4);
        let elm = stage.chest("elm");
        stage.server().destroy(elm);
        let late = stage.sim.connect(link);
        stage.settle();
        assert_eq!(stage.sim.client(late).iter::<Chest>().count(), 3);
    });
}

#[test]
fn a_client_that_joins_while_the_level_changes_ends_up_with_the_last_load() {
    on_both_links(|link, seed| {
        let game = without_levels().level("hall", |level| _ = level.place(chest("pine")));
        let mut sim = Sim::dedicated(game, seed);
        let client = sim.connect(link);
        for _ in 0..30 {
            sim.server().unload_level("hall");
            sim.server().load_level("hall");
            sim.step();
            sim.step();
        }
        sim.settle();
        assert!(find(sim.client(client), "pine").is_some());
        sim.assert_converged();
    });
}

#[test]
fn a_stalled_client_does_not_hold_up_a_load_and_the_slots_are_used_again() {
    let mut stage = Stage::in_cellar(Link::perfect(), 0);
    let mut slots = std::collections::BTreeSet::new();
    for round in 0..40 {
        stage.sim.set_stalled(stage.client, round % 4 == 0);
        let oak = stage.chest("oak");
        slots.insert(oak.id().to_string().split('.').next().unwrap().to_owned());
        stage.server().rpc(oak).creak(round);
        stage.server().unload_level("cellar");
        stage.server().load_level("cellar");
        for _ in 0..10 {
            stage.sim.step();
        }
        assert!(stage.server().is_level_loaded("cellar"));
    }
    stage.settle();
    assert_eq!(slots.len(), 2);
}

#[test]
fn a_builder_that_places_more_the_second_time_is_named() {
    static BUILDS: AtomicUsize = AtomicUsize::new(0);
    let logs = Logs::capture();
    let game = without_levels().streamed_level("heap", |level| {
        for _ in 0..=2 * BUILDS.fetch_add(1, Ordering::Relaxed) {
            level.place(chest("pine"));
        }
    });
    let mut sim = Sim::dedicated(game, 0);
    sim.server().unload_level("heap");
    sim.server().load_level("heap");
    sim.settle();
    logs.assert_once(&["level `heap` places more actors"]);
    assert_eq!(sim.server().iter::<Chest>().count(), 1);
}
