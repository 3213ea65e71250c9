//! Entities that name each other.

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use netcore_bevy::prelude::*;

use super::cast::*;
use crate::cast::Looking;

#[derive(Component, NetComponent, Debug, Clone, PartialEq)]
#[relationship(relationship_target = Crew)]
struct Aboard(Entity);

#[derive(Component)]
#[relationship_target(relationship = Aboard)]
struct Crew(Vec<Entity>);

#[derive(Component, NetComponent, Debug, Clone, PartialEq)]
struct Squad(Vec<Entity>);

const FAR: Transform = Transform::from_xyz(1e5, 0.0, 0.0);

#[test]
fn a_reference_follows_its_target_in_and_out_of_view() {
    let mut m = Match::new();
    let ship = m.spawn(FAR);
    let sailor = m.spawn((Chasing(Some(ship)), Aboard(ship)));
    m.original(sailor).insert(Squad(vec![sailor, ship]));
    for place in [FAR, Transform::IDENTITY, FAR, Transform::IDENTITY] {
        m.original(ship).insert(place);
        m.settle();
        let copy = m.copy(m.ann, ship);
        assert_eq!(copy.is_some(), place != FAR);
        assert_eq!(m.read(m.ann, sailor), Some(Chasing(copy)));
        assert_eq!(m.read(m.ann, sailor), copy.map(Aboard));
        let squad = vec![m.copy(m.ann, sailor).unwrap(), copy.unwrap_or(Entity::PLACEHOLDER)];
        assert_eq!(m.read(m.ann, sailor), Some(Squad(squad)));
    }
    assert_warned(&[]);
}

#[test]
fn children_are_relevant_with_their_parent_whatever_their_own_transform() {
    let mut m = Match::new();
    let ship = m.spawn(FAR);
    let mast = m.spawn((ChildOf(ship), Transform::from_xyz(0.0, 2.0, 0.0)));
    let flag = m.spawn((ChildOf(mast), FAR));
    m.settle();
    assert_eq!(m.count::<Replicated>(m.ann), 0);

    m.original(ship).insert(Transform::IDENTITY);
    m.settle();
    assert_eq!(m.read(m.ann, mast), m.copy(m.ann, ship).map(ChildOf));
    assert_eq!(m.read(m.ann, flag), m.copy(m.ann, mast).map(ChildOf));
    assert_eq!(m.read(m.ann, flag), Some(FAR));

    m.original(ship).despawn();
    m.settle();
    assert_eq!(m.count::<Replicated>(m.ann), 0);
    assert_warned(&[]);
}

#[test]
fn a_child_that_leaves_its_parent_survives_it() {
    let mut m = Match::new();
    let ship = m.spawn(());
    let sailor = m.spawn(ChildOf(ship));
    m.settle();
    let copy = m.copy(m.ann, sailor);
    m.original(sailor).remove::<ChildOf>();
    m.original(ship).despawn();
    m.settle();
    assert_eq!(m.copy(m.ann, sailor), copy);
    assert_eq!(m.read::<ChildOf>(m.ann, sailor), None);
    assert_eq!(m.count::<MissingParent>(m.ann), 0);
    assert_warned(&[]);
}

#[test]
fn parent_and_child_can_swap_in_one_frame() {
    let mut m = Match::new();
    let one = m.spawn(());
    let other = m.spawn(ChildOf(one));
    m.settle();
    m.original(other).remove::<ChildOf>();
    m.original(one).insert(ChildOf(other));
    m.settle();
    assert_eq!(m.read(m.ann, one), m.copy(m.ann, other).map(ChildOf));
    assert_eq!(m.read::<ChildOf>(m.ann, other), None);
    assert_warned(&[]);
}

#[test]
fn an_owned_child_stays_when_its_parent_is_out_of_view_and_says_so() {
    let mut m = Match::new();
    let ann = m.player(m.ann);
    let chest = m.spawn(Transform::IDENTITY);
    let sword = m.spawn((ChildOf(chest), OwnedBy(ann)));
    m.settle();
    let copy = m.copy(m.ann, sword).unwrap();
    for place in [FAR, Transform::IDENTITY] {
        m.original(chest).insert(place);
        m.settle();
        assert_eq!(m.copy(m.ann, sword), Some(copy));
        assert_eq!(m.read(m.ann, sword), m.copy(m.ann, chest).map(ChildOf));
        assert_eq!(m.count::<MissingParent>(m.ann), usize::from(place == FAR));
    }
    assert_warned(&[]);
}

#[test]
fn a_pawn_that_rides_sees_from_its_vehicle() {
    let mut m = Match::new();
    let ann = m.player(m.ann);
    let car = m.spawn(FAR);
    let sign = m.spawn((FAR, sees(10.0)));
    let driver = m.spawn((PawnOf(ann), ChildOf(car), Transform::IDENTITY));
    m.settle();
    assert!(m.copy(m.ann, sign).is_some());
    assert_eq!(m.read(m.ann, driver), m.copy(m.ann, car).map(ChildOf));
    m.original(driver).remove::<ChildOf>();
    m.settle();
    assert_eq!(m.copy(m.ann, sign), None);
}
