//! Components beside actors and snapshots.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec2};
use bevy_transform::prelude::*;
use netcore::snapshot::{Snapshot, Snapshots};
use netcore::{Actor, Interpolated, Movement, Replicate};
use netcore_bevy::prelude::*;

use super::cast::*;
use crate::cast::Looking;

#[derive(Replicate, Default)]
struct Barrel {
    #[replicated(location)]
    movement: Interpolated<Movement>,
    /// One of Bevy's vectors.
    #[replicated]
    drift: Vec2,
}

impl Actor for Barrel {}

#[derive(Component, PartialEq)]
struct Drift(Vec2);

fn barrels(app: &mut App) {
    app.add_plugins(NetPlugin::new().z_up())
        .write_back_transform(|barrel: &mut Barrel| &mut barrel.movement)
        .write_back(|drift: &Drift, barrel: &mut Barrel| barrel.drift = drift.0);
}

#[test]
fn an_actors_entity_takes_components_and_can_be_named() {
    let mut m = Match::of(game().actor::<Barrel>(), 1, barrels);
    let server = m.server;
    let barrel = m.world(server).spawn(Barrel::default());
    m.step();
    let entity = m.entity(server, barrel).unwrap();
    m.original(entity).insert(Health(3));
    let lid = m.spawn((ChildOf(entity), Chasing(Some(entity))));
    m.settle();
    let copy = m.copy(m.ann, entity).unwrap();
    assert_eq!(m.read(m.ann, entity), Some(Health(3)));
    assert_eq!(m.read(m.ann, lid), Some(Chasing(Some(copy))));
    assert_eq!(m.read(m.ann, lid), Some(ChildOf(copy)));
    m.world(server).destroy(barrel);
    m.settle();
    assert_eq!([m.server, m.ann].map(|app| m.count::<Replicated>(app)), [0, 0]);
    assert_warned(&[]);
}

#[test]
fn write_back_moves_an_actor_and_leaves_its_own_moves_alone() {
    let mut m = Match::of(game().actor::<Barrel>(), 1, barrels);
    let server = m.server;
    let ann = m.ann;
    let barrel = m.world(server).spawn(Barrel::default());
    m.settle();
    let entity = m.entity(server, barrel).unwrap();
    let moved = Transform::from_xyz(1.0, 2.0, 3.0).with_rotation(Quat::from_rotation_y(1.0));
    *m.original(entity).insert(Drift(Vec2::X)).get_mut().unwrap() = moved;
    m.settle();
    let copy = m.world(ann).get(barrel).unwrap();
    assert_eq!((copy.movement.location.to_array(), copy.drift), ([1.0, -3.0, 2.0], Vec2::X));
    let shown: Transform = m.read(ann, entity).unwrap();
    assert!(shown.to_matrix().abs_diff_eq(moved.to_matrix(), 0.01));

    for x in [5.0, 6.0, 7.0] {
        m.world(server).get_mut(barrel).unwrap().movement.location.x = x;
        m.step();
        assert_eq!(m.read::<Transform>(server, entity).unwrap().translation.x, x);
    }
}

#[test]
fn a_component_that_is_mirrored_and_written_back_follows_either_side() {
    let mut m = Match::of(game().actor::<Barrel>(), 1, |app| {
        barrels(app.mirror_component(|barrel: &Barrel| Drift(barrel.drift)));
    });
    let server = m.server;
    let barrel = m.world(server).spawn(Barrel::default());
    m.settle();
    let push = move |mut net: Net| net.get_mut(barrel).unwrap().drift.x += 1.0;
    m.app(server).add_systems(Update, push);
    for x in [1.0, 2.0, 3.0] {
        m.step();
        assert_eq!(m.world(server).get(barrel).unwrap().drift.x, x);
    }
    m.app(server).add_systems(Update, |mut drift: Single<&mut Drift>| drift.0 = Vec2::Y);
    m.step();
    assert_eq!(m.world(server).get(barrel).unwrap().drift, Vec2::Y);
}

#[test]
fn a_snapshot_brings_entities_back_with_their_references() {
    let mut m = Match::new();
    let server = m.server;
    let chest = m.spawn((Health(4), Transform::from_xyz(1.0, 2.0, 3.0)));
    let lid = m.spawn((ChildOf(chest), Chasing(Some(chest))));
    m.step();
    let ids = [chest, lid].map(|entity| m.original(entity).get::<NetObject>().unwrap().id());
    let bytes = m.world(server).snapshot(ids).unwrap().to_bytes();
    m.original(chest).despawn();
    m.settle();
    m.world(server).restore(&Snapshot::from_bytes(&bytes).unwrap()).unwrap();
    m.settle();
    for app in [m.server, m.ann] {
        let world = m.ecs(app);
        let (chasing, parent) = world.query::<(&Chasing, &ChildOf)>().single(world).unwrap();
        assert_eq!(chasing.0, Some(parent.parent()));
        assert_eq!(world.get(parent.parent()), Some(&Health(4)));
        assert_eq!(world.get(parent.parent()), Some(&Transform::from_xyz(1.0, 2.0, 3.0)));
    }
    assert_warned(&[]);
}
