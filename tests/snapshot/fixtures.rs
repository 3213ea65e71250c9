//! A file of each version of the format must go on opening. Never write one again.

use netcore::prelude::*;
use netcore::snapshot::Snapshot;

use crate::island::{self, Chest, Lock, golds, items, json, with_gold};

pub(crate) const V1: &[u8] = include_bytes!("fixtures/v1.snapshot");

fn game() -> Game {
    let cave = |level: &mut LevelBuilder<'_>| _ = [1, 2, 3].map(|it| level.place(Chest::with(it)));
    island::game().version("1.0").level("cave", cave)
}

#[test]
fn version_1_prints_as_it_did() {
    let snapshot = Snapshot::from_bytes(V1).unwrap();
    assert_eq!(json(&snapshot), include_str!("fixtures/v1.json"));
    assert_eq!(snapshot.to_bytes(), V1);
    let parsed: serde_json::Value = serde_json::from_str(&json(&snapshot)).unwrap();
    assert_eq!(parsed["actors"][1]["fields"]["gold"], 20);
}

#[test]
fn version_1_restores() {
    let mut instance = GameInstance::standalone(game());
    let world = instance.world();
    let [first, second] = [1, 2].map(|gold| with_gold(world, gold));
    assert_eq!(world.restore(&Snapshot::from_bytes(V1).unwrap()).unwrap().skipped(), []);
    assert_eq!(golds(world), [1, 20, 50, 60]);
    assert_eq!(with_gold(world, 20), second);

    let [pawn, brain] = [50, 60].map(|gold| with_gold(world, gold));
    let chest = world.get(pawn).unwrap();
    assert_eq!((chest.at, chest.next, chest.code), (Vec2::new(0.1, -7.3), second, 77));
    assert_eq!(world.find_lasting(chest.far), Some(brain));
    let lock = world.get(brain).unwrap().far.cast::<Lock>();
    assert_eq!(world.find_lasting(lock), world.subobject::<Lock>(first));
    assert_eq!(items(world, pawn), ["bag", "gem\u{1b}"]);
    assert_eq!(world.controller_of(pawn), Some(brain.id()));
    assert_eq!(
        [world.attached_to(pawn), world.instigator(pawn)],
        [first, second].map(|it| Some(it.id()))
    );
    assert_eq!(world.groups(pawn), [Group::new(7), Group::of(brain)]);
    let settings = ActorSettings::new().always_relevant().dormancy(Dormancy::DormantAll);
    let settings = settings.predicted_by(PredictedBy::Nobody).cull_distance(30.0).priority(2.0);
    assert_eq!(world.settings(pawn), Some(settings));
    assert!(world.is_hidden(pawn) && !world.replicates(brain));
}
