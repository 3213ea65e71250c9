//! A client unloads a level for itself.

use netcore::prelude::*;
use netcore::sim::Link;
use netcore_test_support::links::{bad, on_both_links};
use netcore_test_support::seeds::seeds;

use crate::cast::{Chest, NOTHING, Stage, chest, find, item, take_log, without_levels};

#[test]
fn a_client_ends_the_level_and_the_server_keeps_it() {
    on_both_links(|link, seed| {
        let mut stage = Stage::in_cellar(link, seed);
        let oak = stage.chest("oak");
        let dormant = ActorSettings::new().dormancy(Dormancy::DormantAll);
        stage.server().spawn_with(chest("box"), Spawn::new().level("cellar").settings(dormant));
        stage.server().add_subobject(oak, item("key"));
        stage.settle();

        stage.copy().unload_level("cellar");
        assert!(stage.copy().is_level_loaded("cellar"));
        let ends = [
            "ash ends Unloaded",
            "box ends NoLongerRelevant",
            "elm ends Unloaded",
            "key ends",
            "oak ends Unloaded",
        ];
        assert_eq!(stage.settle_sorted(), ends);
        assert!(!stage.copy().is_level_loaded("cellar"));
        assert_eq!(stage.server().iter::<Chest>().count(), 4);

        stage.server().get_mut(oak).unwrap().gold = 9;
        stage.server().rpc(oak).creak(1);
        assert_eq!(stage.settle(), NOTHING);
        let why = stage.sim.explain(oak, stage.client).summary;
        assert_eq!(why, "not relevant: the client has not loaded its level");
    });
}

#[test]
fn a_level_comes_back_under_the_same_ids_with_its_present_state() {
    on_both_links(|link, seed| {
        let mut stage = Stage::in_cellar(link, seed);
        let [oak, elm] = ["oak", "elm"].map(|name| stage.chest(name));
        let map = stage.server().spawn(Chest { next: Some(oak), ..chest("map") });
        stage.server().get_mut(oak).unwrap().papers.push(1);
        stage.settle();
        stage.copy().unload_level("cellar");
        stage.settle();
        assert!(!stage.copy().contains(oak));

        stage.server().get_mut(oak).unwrap().papers.push(2);
        stage.server().destroy(elm);
        stage.copy().load_level("cellar");
        assert!(stage.settle().contains(&"map sees oak".into()));
        let world = stage.copy();
        let copy = world.get(world.get(map).unwrap().next.unwrap()).unwrap();
        assert_eq!((&copy.papers[..], copy.is_carved), (&[1, 2][..], true));
        assert!(!world.contains(elm));
    });
}

#[test]
fn reliable_calls_both_ways_run_before_the_level_ends() {
    on_both_links(|link, seed| {
        let mut stage = Stage::in_cellar(link, seed);
        let oak = stage.chest("oak");
        stage.server().get_mut(oak).unwrap().gold = 7;
        stage.server().rpc(oak).creak(1);
        stage.copy().unload_level("cellar");
        let mut loot = stage.copy().rpc(oak).loot();
        let log = stage.settle();
        assert!(log[0].starts_with("oak creaks 1") && !log[0].ends_with('5'), "{log:?}");
        assert_eq!(loot.try_take(), Some(Ok(7)));
    });
}

#[test]
fn a_change_of_mind_within_a_frame_changes_nothing() {
    let mut stage = Stage::in_cellar(Link::perfect(), 0);
    stage.copy().unload_level("cellar");
    stage.copy().load_level("cellar");
    assert_eq!(stage.settle(), NOTHING);
}

#[test]
fn torn_off_copies_and_the_clients_own_actors_go_with_the_level() {
    on_both_links(|link, seed| {
        let mut stage = Stage::in_cellar(link, seed);
        let oak = stage.chest("oak");
        stage.server().tear_off(oak);
        let local = Spawn::new().level("cellar").settings(ActorSettings::new().replicates(false));
        stage.copy().spawn_with(chest("dust"), local);
        stage.settle();
        stage.copy().unload_level("cellar");
        stage.settle();
        assert_eq!(stage.copy().iter::<Chest>().count(), 0);

        stage.copy().load_level("cellar");
        stage.settle();
        assert_eq!(find(stage.copy(), "oak"), None);
        assert_eq!(stage.copy().iter::<Chest>().count(), 2);
    });
}

#[test]
fn a_level_that_comes_with_the_map_unloads_too_and_costs_no_record_for_each_actor() {
    let game = without_levels().level("hall", |level| {
        for _ in 0..1_000 {
            level.place(chest("pine"));
        }
    });
    let mut stage = Stage::of(game, Link::perfect(), 0);
    let before = stage.sim.bytes_to(stage.client);
    stage.copy().unload_level("hall");
    assert_eq!(stage.settle().len(), 1_000);
    assert!(stage.sim.bytes_to(stage.client) - before < 200);
}

#[test]
fn both_ends_load_and_unload_at_random_and_agree_in_the_end() {
    for seed in seeds(12) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut stage = Stage::in_cellar(bad(), seed);
        let mut calls = 0;
        for _ in 0..400 {
            let chests = stage.server().refs::<Chest>();
            match (rng.u8(..40), rng.choice(chests)) {
                (0, _) => stage.copy().unload_level("cellar"),
                (1..4, _) => stage.copy().load_level("cellar"),
                (4, _) => stage.server().unload_level("cellar"),
                (5..9, _) => stage.server().load_level("cellar"),
                (9, Some(chest)) => stage.server().destroy(chest),
                (10, _) => {
                    _ = stage.server().spawn_with(chest("box"), Spawn::new().level("cellar"))
                }
                (11..20, Some(chest)) => stage.server().get_mut(chest).unwrap().papers.push(calls),
                (20..24, Some(chest)) => {
                    calls += 1;
                    stage.server().rpc(chest).creak(calls);
                }
                _ => {}
            }
            stage.sim.step();
        }
        let log = take_log(stage.copy());
        let creaks = log.iter().filter_map(|line| line.split_once(" creaks ")?.1.split(' ').next());
        assert!(creaks.map(|it| it.parse::<u32>().unwrap()).is_sorted_by(|a, b| a < b), "{seed}");
        stage.settle();
        stage.server().load_level("cellar");
        stage.copy().load_level("cellar");
        stage.settle();
        assert!(stage.copy().is_level_loaded("cellar"), "seed {seed}");
    }
}
