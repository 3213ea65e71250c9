//! Streaming for a client of an earlier build, which numbers its levels and types otherwise.

use netcore::prelude::*;
use netcore::sim::Sim;
use netcore_test_support::links::on_both_links;

use crate::cast::{Chest, Stage, chest, game, item};

#[derive(Replicate, Default)]
struct Barrel;

impl Actor for Barrel {}

#[test]
fn levels_and_moves_reach_it_as_far_as_it_knows_them() {
    on_both_links(|link, seed| {
        let new = game().actor::<Barrel>().level("attic", |level| _ = level.place(Barrel));
        let mut sim = Sim::dedicated(new.accepts(game().export_schema()), seed);
        let client = sim.connect_with(game(), link);
        let mut stage = Stage { sim, client };
        stage.copy().load_level("cellar");
        stage.settle();

        for level in ["attic", "cellar"] {
            stage.server().unload_level(level);
            stage.server().load_level(level);
            assert_eq!(stage.settle().is_empty(), level == "attic");
        }
        let oak = stage.chest("oak");
        assert!(stage.copy().get(oak).unwrap().is_carved);

        let bag = stage.server().spawn(chest("bag"));
        let barrel = stage.server().single::<Barrel>().unwrap();
        let gem = stage.server().add_subobject(barrel, item("gem"));
        stage.settle();
        for (parent, seen) in [(oak.id(), "begins"), (bag.id(), "moves"), (barrel.id(), "ends")] {
            stage.server().move_subobject(gem, parent).unwrap();
            assert_eq!(stage.settle(), [format!("gem {seen}")]);
        }

        stage.copy().unload_level("cellar");
        stage.settle();
        assert_eq!(stage.copy().iter::<Chest>().count(), 1);
    });
}
