//! A client forgets its frozen copies beyond their `forget_distance`.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::Link;
use netcore_test_support::links::{bad, on_both_links};

use crate::cast::{Chest, NOTHING, Stage, chest, item, without_levels};

fn dormant() -> ActorSettings {
    ActorSettings::new().dormancy(Dormancy::DormantAll).cull_distance(100.0)
}

fn east(x: f32) -> Vec2 {
    Vec2::new(x, 0.0)
}

#[test]
fn a_copy_stays_up_to_the_distance_and_comes_back_with_its_present_state() {
    let kept = ActorSettings::new().keep_out_of_view().cull_distance(100.0);
    for settings in [dormant(), dormant().manual_flush(), kept] {
        on_both_links(|link, seed| {
            let mut stage = Stage::of(without_levels(), link, seed);
            let oak = stage.spawn_with(chest("oak"), settings.forget_distance(200.0));
            let always = ActorSettings::new().always_relevant();
            stage.spawn_with(Chest { next: Some(oak), ..chest("map") }, always);
            stage.settle();

            stage.look_from(east(200.0));
            stage.sim.run_for(Duration::from_secs(7));
            assert_eq!(stage.settle(), NOTHING);
            stage.look_from(east(201.0));
            assert_eq!(stage.settle(), ["oak ends NoLongerRelevant"]);

            stage.server().get_mut(oak).unwrap().gold = 3;
            stage.server().add_subobject(oak, item("key"));
            stage.look_from(east(150.0));
            assert_eq!(stage.settle(), NOTHING);
            stage.look_from(east(50.0));
            assert_eq!(stage.settle(), ["key begins", "oak begins", "map sees oak"]);
            assert_eq!(stage.copy().get(oak).unwrap().gold, 3);
        });
    }
}

fn leave(stage: &mut Stage) -> Vec<String> {
    stage.look_from(east(5_000.0));
    stage.sim.run_for(Duration::from_secs(7));
    stage.settle_sorted()
}

#[test]
fn without_the_setting_a_copy_stays_until_it_is_given_one() {
    let mut stage = Stage::of(without_levels(), Link::perfect(), 0);
    let oak = stage.spawn_with(chest("oak"), dormant());
    stage.settle();
    assert_eq!(leave(&mut stage), NOTHING);
    stage.server().configure(oak, |settings| settings.forget_distance(200.0));
    assert_eq!(stage.settle(), ["oak ends NoLongerRelevant"]);
}

#[test]
fn a_paused_actor_is_kept_and_one_that_moves_away_is_not() {
    let mut stage = Stage::of(without_levels(), Link::perfect(), 0);
    let settings = dormant().forget_distance(200.0);
    let [oak, elm] = ["oak", "elm"].map(|name| stage.spawn_with(chest(name), settings));
    stage.settle();
    stage.server().set_replicates(oak, false);
    for chest in [oak, elm] {
        stage.server().get_mut(chest).unwrap().at = east(300.0);
    }
    stage.sim.run_for(Duration::from_secs(7));
    assert_eq!(stage.settle(), ["elm ends NoLongerRelevant"]);
    stage.server().set_replicates(oak, true);
    assert_eq!(stage.settle(), ["oak ends NoLongerRelevant"]);
}

#[test]
fn a_levels_actor_stays_unless_clients_leave_it_out_of_the_level() {
    let game = without_levels().level("hall", |level| {
        let settings = dormant().forget_distance(200.0);
        level.place_with(chest("oak"), settings);
        level.place_with(chest("elm"), settings.net_load_on_client(false));
    });
    let mut stage = Stage::of(game, Link::perfect(), 0);
    let oak = stage.chest("oak");
    stage.server().get_mut(oak).unwrap().gold = 1;
    assert_eq!(leave(&mut stage), ["elm ends NoLongerRelevant"]);
    stage.look_from(Vec2::ZERO);
    assert_eq!(stage.settle(), ["elm begins"]);
}

#[test]
fn a_long_walk_there_and_back_over_a_bad_link_leaves_only_what_is_near() {
    let game = without_levels().relevancy_grace(Duration::ZERO);
    let mut stage = Stage::of(game, bad(), 1);
    let settings = dormant().forget_distance(150.0);
    let tree = |x| Chest { at: east(x as f32), ..chest("oak") };
    let trees: Vec<_> = (0..2_000).map(|x| stage.spawn_with(tree(x), settings)).collect();
    for x in (0..2_000).chain((0..2_000).rev()).step_by(5) {
        stage.look_from(east(x as f32));
        stage.server().get_mut(trees[x]).unwrap().gold += 1;
        stage.server().rpc(trees[x]).creak(0);
        stage.sim.step();
        assert!(stage.copy().iter::<Chest>().count() < 900);
    }
    let creaks = stage.settle().iter().filter(|line| line.contains("creaks")).count();
    assert_eq!(creaks, 800);
    assert!(stage.copy().iter::<Chest>().all(|(_, tree)| tree.at.x <= 154.0));
}
