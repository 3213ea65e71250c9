//! `swarm`, with the three components that the peers have.

use bevy_ecs::prelude::*;
use bevy_math::{Vec2, Vec3};
use netcore::Game;
use netcore_bevy::prelude::*;
use netcore_harness::{Cost, Job, Library, Tally, Unit, Writes};

use crate::apps::Apps;

#[derive(Component, NetComponent)]
struct Pose {
    position: Vec3,
    yaw: f32,
}

#[derive(Component, NetComponent)]
struct Health(u16);

#[derive(Component, NetComponent)]
struct Identity {
    team: u8,
    name: String,
}

pub(crate) struct Swarm {
    apps: Apps,
    /// By unit.
    entities: Vec<Entity>,
}

impl Library for Swarm {
    fn start(job: &Job) -> Self {
        let game = Game::new("swarm").components().bandwidth(None);
        Self { apps: Apps::start(game, job.workload), entities: Vec::new() }
    }

    fn connect(&mut self) {
        self.apps.connect();
    }

    fn are_all_connected(&mut self) -> bool {
        self.apps.are_all_connected()
    }

    fn spawn(&mut self, units: &[Unit]) {
        let bundles = units.iter().map(|unit| {
            let pose = Pose { position: unit.position.into(), yaw: unit.yaw };
            let identity = Identity { team: unit.team, name: unit.name.clone() };
            (Replicated, pose, Health(unit.health), identity)
        });
        self.entities = self.apps.server().spawn_batch(bundles).collect();
    }

    fn tick(&mut self, writes: &Writes, cost: &mut Cost) {
        self.apps.tick(cost, |world| {
            for walk in &writes.walks {
                let pose = world.get_mut::<Pose>(self.entities[walk.unit]);
                let mut pose = pose.expect("no unit is despawned");
                pose.position += Vec2::from(walk.step).extend(0.0);
                pose.yaw = walk.yaw;
            }
            for &unit in &writes.hurts {
                let health = world.get_mut::<Health>(self.entities[unit]);
                let mut health = health.expect("no unit is despawned");
                health.0 = health.0.wrapping_sub(1);
            }
        });
    }

    fn count(&mut self, client: usize) -> usize {
        let world = self.apps.client(client);
        world.query::<&Pose>().iter(world).len()
    }

    fn view(&mut self, client: usize) -> Vec<Unit> {
        let unit = |(pose, health, identity): (&Pose, &Health, &Identity)| Unit {
            position: pose.position.into(),
            yaw: pose.yaw,
            health: health.0,
            team: identity.team,
            name: identity.name.clone(),
        };
        let world = self.apps.client(client);
        world.query::<(&Pose, &Health, &Identity)>().iter(world).map(unit).collect()
    }

    fn calls(&mut self) -> Tally {
        Tally::default()
    }

    fn bytes_sent(&self) -> u64 {
        self.apps.bytes_sent()
    }
}
