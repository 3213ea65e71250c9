//! The game in Bevy, which bevy_replicon and lightyear both replicate.
//!
//! Both send a component whole, and visit each component of each entity for each client. So the
//! fields are grouped into as few components as there are rates of change.

use std::time::Duration;

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy::time::TimeUpdateStrategy;
use netcore_harness::{Tally, Unit, Writes};
use serde::{Deserialize, Serialize};

#[derive(Component, Serialize, Deserialize)]
pub struct Pose {
    position: Vec3,
    yaw: f32,
}

#[derive(Component, Serialize, Deserialize)]
pub struct Health(u16);

#[derive(Component, Serialize, Deserialize)]
pub struct Identity {
    team: u8,
    name: String,
}

/// The call of `rpc`.
#[derive(Message, Serialize, Deserialize)]
pub struct Report {
    pub at: Vec3,
    pub number: u32,
}

#[derive(Resource, Default)]
pub struct Reports(pub Tally);

/// Each update is one tick of virtual time. Bevy is built without its `multi_threaded` feature.
pub fn app(frame: Duration) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, StatesPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(frame))
        .insert_resource(Time::<Fixed>::from_duration(frame))
        .init_resource::<Reports>();
    app
}

pub fn components(unit: &Unit) -> (Pose, Health, Identity) {
    (
        Pose { position: unit.position.into(), yaw: unit.yaw },
        Health(unit.health),
        Identity { team: unit.team, name: unit.name.clone() },
    )
}

pub fn write(world: &mut World, entities: &[Entity], writes: &Writes) {
    for walk in &writes.walks {
        let mut pose = world.get_mut::<Pose>(entities[walk.unit]).expect("no unit is despawned");
        pose.position += Vec2::from(walk.step).extend(0.0);
        pose.yaw = walk.yaw;
    }
    for &unit in &writes.hurts {
        let mut health = world.get_mut::<Health>(entities[unit]).expect("no unit is despawned");
        health.0 = health.0.wrapping_sub(1);
    }
}

pub fn count(app: &mut App) -> usize {
    app.world_mut().query::<&Pose>().iter(app.world()).len()
}

pub fn view(app: &mut App) -> Vec<Unit> {
    let unit = |(pose, health, identity): (&Pose, &Health, &Identity)| Unit {
        position: pose.position.into(),
        yaw: pose.yaw,
        health: health.0,
        team: identity.team,
        name: identity.name.clone(),
    };
    app.world_mut().query::<(&Pose, &Health, &Identity)>().iter(app.world()).map(unit).collect()
}
