//! Locations and rotations, as `Transform`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bevy_app::prelude::*;
use bevy_transform::prelude::*;
use netcore::sim::Link;
use netcore::{ActorSettings, CharacterInput, Movement, Quat, Spawn, Vec2, Vec3};
use netcore_bevy::prelude::*;
use netcore_bevy::sim::AppSim;

use crate::cast::*;

#[test]
fn an_interpolated_actor_is_drawn_where_it_is_shown() {
    let (mut sim, server, client) = pair();
    let rotation = Quat::from_rotation_y(1.0);
    let movement = Movement { velocity: Vec3::X * 3.0, rotation, ..Movement::at(Vec3::Z) };
    let slow = Spawn::new().settings(ActorSettings::new().update_hz(5.0));
    let ship = sim.world(server).spawn_with(Ship { movement: movement.into() }, slow);
    sim.settle();
    for _ in 0..30 {
        let before = [server, client].map(|app| sim.transform(app, ship).translation.x);
        sim.step();
        for (app, before) in [server, client].into_iter().zip(before) {
            let drawn = sim.transform(app, ship);
            let world = sim.world(app);
            let shown = world.get(ship).unwrap().movement.shown();
            assert_eq!(drawn.translation.to_net(), shown.location);
            assert!(drawn.translation.x > before, "{app:?} stood still");
            assert!(drawn.rotation.angle_between(rotation.to_bevy()) < 0.01);
        }
    }
    assert!(sim.transform(client, ship).translation.x < sim.transform(server, ship).translation.x);
}

#[test]
fn a_predicted_pawn_moves_in_the_frame_of_its_input() {
    let (mut sim, server, client) = pair_of(|| {
        let mut app = app();
        app.add_plugins(TransformPlugin);
        app
    });
    let hero = sim.world(server).spawn(Hero::default());
    let controller = sim.world(server).controllers()[0];
    sim.world(server).possess(controller, hero);
    sim.settle();
    let walk = move |mut net: Net| _ = net.set_input(hero, CharacterInput::toward(Vec2::X));
    sim.app(client).add_systems(Update, walk);
    sim.step();
    assert!(sim.get::<GlobalTransform>(client, hero).unwrap().translation().x > 0.0);
    assert_eq!(sim.transform(server, hero).translation.x, 0.0);
}

#[test]
fn the_app_keeps_its_scale_and_its_layer() {
    let (mut sim, server, client) = pair();
    let chest = sim.world(server).spawn(Chest { at: Vec3::X, ..Chest::default() });
    sim.settle();
    let own = Transform::from_xyz(0.0, 0.0, 5.0).with_scale(bevy_math::Vec3::splat(2.0));
    let entity = sim.entity(client, chest).unwrap();
    sim.app(client).world_mut().entity_mut(entity).insert(own);
    for (at, drawn) in
        [(Vec3::X, [1.0, 0.0, 5.0]), (Vec3::Z, [0.0, 0.0, 1.0]), (Vec3::Y, [0.0, 1.0, 0.0])]
    {
        sim.world(server).get_mut(chest).unwrap().at = at;
        sim.settle();
        assert_eq!(sim.transform(client, chest), own.with_translation(drawn.into()));
    }
}

#[test]
fn z_up_turns_the_whole_world() {
    let mut app = app();
    app.add_plugins(NetPlugin::new().z_up());
    let mut sim = AppSim::new(game(), 1);
    let server = sim.dedicated(app);
    let rotation = Quat::from_axis_angle(Vec3::new(1.0, 2.0, 3.0).normalize(), 1.0);
    let movement = Movement { rotation, ..Movement::at(Vec3::new(1.0, 2.0, 3.0)) };
    let ship = sim.world(server).spawn(Ship { movement: movement.into() });
    sim.step();
    let turned = |v: Vec3| bevy_math::Vec3::new(v.x, v.z, -v.y);
    let nose = Vec3::new(0.5, 1.0, 0.2);
    let drawn = sim.transform(server, ship).transform_point(turned(nose));
    assert!(drawn.distance(turned(movement.location + rotation * nose)) < 1e-5);
}

#[test]
fn a_subobject_is_placed_by_the_apps_own_rule() {
    let (mut sim, server, client) = pair_of(|| {
        let mut app = app();
        app.add_plugins(TransformPlugin)
            .mirror_transform(|lid: &Lid, transform| transform.translation.y = lid.lift);
        app
    });
    let chest = sim.world(server).spawn(Chest { at: Vec3::X, ..Chest::default() });
    let lid = sim.world(server).subobject::<Lid>(chest).unwrap();
    sim.settle();
    sim.world(server).get_mut(lid).unwrap().lift = 2.0;
    sim.settle();
    let drawn = sim.get::<GlobalTransform>(client, lid).unwrap().translation();
    assert_eq!(drawn.to_array(), [1.0, 2.0, 0.0]);
}

#[test]
fn an_interpolated_actor_at_rest_is_not_looked_at() {
    let looks = Arc::new(AtomicUsize::new(0));
    let mut counting = app();
    let counter = looks.clone();
    counting.mirror_transform(move |_: &Buoy, _| _ = counter.fetch_add(1, Ordering::Relaxed));
    let mut sim = AppSim::new(game(), 1);
    let server = sim.dedicated(app());
    sim.connect(counting, Link::perfect());
    sim.world(server).spawn(Buoy::default());
    for _ in 0..120 {
        sim.step();
    }
    assert!(looks.swap(0, Ordering::Relaxed) > 0);
    for _ in 0..30 {
        sim.step();
    }
    assert_eq!(looks.load(Ordering::Relaxed), 0);
}

#[test]
fn only_what_changed_is_looked_at() {
    let looks = Arc::new(AtomicUsize::new(0));
    let counting = || {
        let mut app = app();
        let looks = looks.clone();
        app.mirror_transform(move |_: &Chest, _| _ = looks.fetch_add(1, Ordering::Relaxed));
        app
    };
    let mut sim = AppSim::new(game(), 1);
    let server = sim.dedicated(counting());
    let client = sim.connect(counting(), Link::perfect());
    let chests = [(); 100].map(|()| sim.world(server).spawn(Chest::default()));
    sim.settle();
    assert_eq!(sim.world(client).iter::<Chest>().count(), 100);
    looks.store(0, Ordering::Relaxed);
    sim.settle();
    assert_eq!(looks.load(Ordering::Relaxed), 0);
    sim.world(server).get_mut(chests[0]).unwrap().gold = 1;
    sim.settle();
    assert!((2..=4).contains(&looks.load(Ordering::Relaxed)), "{looks:?}");
}
