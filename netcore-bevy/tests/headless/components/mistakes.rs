//! Each mistake is logged once with its cure, and leaves the game in a sound state.

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use netcore::{Game, PredictedBy};
use netcore_bevy::prelude::*;

use super::cast::*;
use crate::cast::Looking;

#[test]
fn a_clients_changes_to_a_copy_are_undone() {
    let mut m = Match::new();
    let hero = m.spawn((Health(9), Burning, Transform::IDENTITY));
    m.settle();
    let copy = m.copy(m.ann, hero).unwrap();
    for _ in 0..2 {
        let mut entity = m.ecs(m.ann).entity_mut(copy);
        entity.insert(Health(0)).remove::<Burning>();
        entity.get_mut::<Transform>().unwrap().translation.x = 5.0;
        m.step();
        assert_eq!(m.read(m.ann, hero), Some(Health(9)));
        assert_eq!(m.read(m.ann, hero), Some(Burning));
        assert_eq!(m.read(m.ann, hero), Some(Transform::IDENTITY));
    }
    assert_warned(&["Health` was changed", "Burning` was changed", "`Transform` was changed"]);

    m.ecs(m.ann).despawn(copy);
    m.step();
    assert_warned(&["despawned on a client"]);
    m.original(hero).insert(Health(8));
    m.settle();
    assert_eq!(m.read(m.ann, hero), Some(Health(8)));
    assert_eq!(m.read(m.ann, hero), Some(Burning));
    assert_warned(&[]);
}

#[test]
fn a_clients_own_entity_stays_local() {
    let mut m = Match::new();
    m.ecs(m.ann).spawn((Replicated, Health(1)));
    m.settle();
    assert_eq!([m.server, m.ann].map(|it| m.count::<Health>(it)), [0, 1]);
    assert_warned(&["spawned on a client"]);
}

#[test]
fn an_entity_that_does_not_replicate_is_named_once_it_does() {
    let mut m = Match::new();
    let folder = m.ecs(m.server).spawn_empty().id();
    let hero = m.spawn((Chasing(Some(folder)), ChildOf(folder)));
    m.settle();
    assert_eq!(m.read(m.ann, hero), Some(Chasing(None)));
    assert_eq!(m.read(m.server, hero), Some(ChildOf(folder)));
    assert_warned(&["Chasing` names an entity that", "ChildOf` names an entity that"]);

    m.original(folder).insert(Replicated);
    m.settle();
    let copy = m.copy(m.ann, folder).unwrap();
    assert_eq!(m.read(m.ann, hero), Some(Chasing(Some(copy))));
    assert_eq!(m.read(m.ann, hero), Some(ChildOf(copy)));
}

#[test]
fn a_game_that_lacks_a_method_is_told_which() {
    let mut m = Match::of(Game::new("bare"), 1, |_| {});
    m.spawn(Health(1));
    m.settle();
    assert_warned(&["add `.components()`"]);

    let mut m = Match::new();
    m.spawn(NetInput(0_u8));
    m.settle();
    assert_warned(&["list it with `Game::input`", "add `.rollback()`"]);

    let mut m = Match::of(game().rollback(), 1, |_| {});
    let ball = m.spawn(());
    m.step();
    m.original(ball).insert(Predicted(PredictedBy::Everyone));
    m.step();
    assert_warned(&["insert them together with `Replicated`"]);
}

#[test]
#[should_panic = "`Net` is not at hand in `Simulate`"]
fn net_in_a_tick_is_an_error() {
    Match::of(game().rollback(), 1, |app| _ = app.add_systems(Simulate, |_: Net| {}));
}
