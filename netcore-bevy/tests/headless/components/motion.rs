//! `Transform` and interpolated fields.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec2, Vec3};
use bevy_time::Time;
use bevy_transform::prelude::*;
use netcore::ActorSettings;
use netcore_bevy::prelude::*;

use super::cast::*;
use crate::cast::{Looking, lossy};

#[derive(Component, NetComponent, Clone, Copy, Default)]
struct Crane {
    #[replicated(interpolate, precision = 0.001)]
    hook: Vec2,
}

fn hoist(mut cranes: Query<(&mut Crane, &mut Transform)>, time: Res<Time>) {
    for (mut crane, mut transform) in &mut cranes {
        crane.hook.y += 3.0 * time.delta_secs();
        transform.translation.x += 3.0 * time.delta_secs();
    }
}

#[test]
fn motion_is_smooth_between_rare_updates() {
    let mut m = Match::of(game(), 1, |app| _ = app.add_systems(Update, hoist.run_if(is_server)));
    let ann = m.ann;
    m.instance(ann).set_link(lossy().loss(0.0));
    let rare = NetSettings(ActorSettings::new().update_hz(5.0));
    let crane = m.spawn((Crane::default(), Transform::IDENTITY, rare));
    m.run_for(Duration::from_secs(3));
    let mut shown = Vec::new();
    for _ in 0..60 {
        m.step();
        let x = m.read::<Transform>(m.ann, crane).unwrap().translation.x;
        shown.push(Vec2::new(x, m.read::<Crane>(m.ann, crane).unwrap().hook.y));
    }
    // An update is worth 0.6, and a frame 0.1.
    let is_even = |pair: &[Vec2]| (pair[1] - pair[0]).abs_diff_eq(Vec2::splat(0.1), 0.03);
    assert!(shown.windows(2).all(is_even), "{shown:?}");
    assert!(shown[59].x < m.read::<Transform>(m.server, crane).unwrap().translation.x);
    assert_warned(&[]);
}

#[test]
fn a_transform_arrives_whole_at_its_precision_and_can_be_removed() {
    let mut m = Match::new();
    let sent = Transform::from_xyz(1.23456, -7.0, 0.5)
        .with_rotation(Quat::from_rotation_y(1.0))
        .with_scale(Vec3::new(2.0, 0.25, 1.0));
    let usual = m.spawn(sent);
    let fine = m.spawn((sent, TranslationDecimals(4)));
    m.settle();
    for (entity, x) in [(usual, 1.23), (fine, 1.2346)] {
        let got: Transform = m.read(m.ann, entity).unwrap();
        assert_eq!(got.translation, Vec3::new(x, -7.0, 0.5));
        assert!(got.rotation.abs_diff_eq(sent.rotation, 0.001) && got.scale == sent.scale);
        assert_eq!(m.read(m.server, entity), Some(sent));
    }
    m.original(usual).remove::<Transform>();
    m.settle();
    assert_eq!(m.read::<Transform>(m.ann, usual), None);
    assert_warned(&[]);
}

#[test]
fn neither_a_teleport_nor_a_new_parent_is_drawn_on_its_way() {
    let mut m = Match::new();
    let far = Transform::from_xyz(100.0, 0.0, 0.0);
    let car = m.spawn(far);
    let rider = m.spawn((Transform::IDENTITY, NetSettings(ActorSettings::new().update_hz(5.0))));
    m.settle();
    m.command(m.server, |commands| _ = commands.entity(rider).teleport(far));
    for _ in 0..60 {
        m.step();
        assert!([Transform::IDENTITY, far].contains(&m.read(m.ann, rider).unwrap()));
    }
    m.original(rider).insert((ChildOf(car), Transform::IDENTITY));
    for _ in 0..60 {
        m.step();
        let is_riding = m.read::<ChildOf>(m.ann, rider).is_some();
        assert_eq!(m.read(m.ann, rider), Some(if is_riding { Transform::IDENTITY } else { far }));
    }
    assert!(m.read::<ChildOf>(m.ann, rider).is_some());
}

#[test]
fn priority_shares_out_a_short_budget() {
    let mut m = Match::of(game().bandwidth(Some(3_000)), 1, |app| {
        let tire = |mut all: Query<&mut Health>| all.iter_mut().for_each(|mut it| it.0 += 1);
        app.add_systems(Update, tire.run_if(is_server));
    });
    let by_distance = PriorityByDistance(|squared| if squared < 100.0 { 10.0 } else { 1.0 });
    let mut crowd =
        |x| [(); 50].map(|()| m.spawn((Health(0), by_distance, Transform::from_xyz(x, 0.0, 0.0))));
    let crowds = [crowd(5.0), crowd(50.0)];
    m.run_for(Duration::from_secs(8));
    let [near, far] = crowds.map(|crowd| {
        let mut lag =
            |it| m.read::<Health>(m.server, it).unwrap().0 - m.read::<Health>(m.ann, it).unwrap().0;
        crowd.map(&mut lag).iter().sum::<u16>()
    });
    assert!(2 * near < far, "{near} and {far}");
}
