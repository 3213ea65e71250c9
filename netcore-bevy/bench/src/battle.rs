//! `battle`, in which an entity's pose is its `Transform`.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_transform::prelude::*;
use netcore::{ActorSettings, Game};
use netcore_bevy::prelude::*;
use netcore_harness::battle::{self, BUDGET, Crossing, Library, Pose, Replica, Writes, priority};
use netcore_harness::{Cost, Job, VIEW_DISTANCE};

use crate::apps::Apps;

#[derive(Component, NetComponent)]
struct Number(u32);

/// Only an owned entity has it.
#[derive(Component, NetComponent)]
#[replicated(cond = OwnerOnly)]
struct Orders(u16);

pub(crate) struct Battle {
    apps: Apps,
    /// By client.
    players: Vec<Entity>,
    /// By slot.
    entities: Vec<Entity>,
}

impl Library for Battle {
    fn start(job: &Job) -> Self {
        // The peers drop an entity as it leaves the view, and all must show the same ones.
        let game = Game::new("battle").components().relevancy_grace(Duration::ZERO);
        let apps = Apps::start(game.bandwidth(Some(BUDGET)), job.workload);
        Self { apps, players: Vec::new(), entities: Vec::new() }
    }

    fn connect(&mut self) {
        self.apps.connect();
    }

    fn are_all_connected(&mut self) -> bool {
        self.apps.are_all_connected()
    }

    fn spawn(&mut self, entities: &[battle::Entity], _: &[Crossing]) {
        self.players = self.apps.players();
        let world = self.apps.server();
        self.entities = entities.iter().map(|it| spawn(world, &self.players, it)).collect();
        for (&player, &pawn) in self.players.iter().zip(&self.entities) {
            world.entity_mut(pawn).insert(PawnOf(player));
        }
    }

    fn tick(&mut self, writes: &Writes, cost: &mut Cost) {
        self.apps.tick(cost, |world| {
            for projectile in &writes.launches {
                world.despawn(self.entities[projectile.slot]);
                self.entities[projectile.slot] = spawn(world, &self.players, projectile);
            }
            for &(slot, pose) in &writes.moves {
                *world.get_mut(self.entities[slot]).expect("no slot is empty") = transform(pose);
            }
            for &(slot, orders) in &writes.orders {
                world.get_mut::<Orders>(self.entities[slot]).expect("it has an owner").0 = orders;
            }
        });
    }

    fn view(&mut self, client: usize) -> Vec<Replica> {
        self.apps.client(client).run_system_cached(view).expect("each client has its instance")
    }

    fn bytes_sent(&self) -> u64 {
        self.apps.bytes_sent()
    }
}

fn spawn(world: &mut World, players: &[Entity], entity: &battle::Entity) -> Entity {
    let bundle = (
        Replicated,
        Number(entity.number),
        transform(entity.pose),
        TranslationDecimals(0),
        NetSettings(ActorSettings::new().cull_distance(VIEW_DISTANCE)),
        PriorityByDistance(priority),
    );
    match entity.owner {
        Some(owner) => world.spawn((bundle, OwnedBy(players[owner]), Orders(entity.orders))).id(),
        None => world.spawn(bundle).id(),
    }
}

fn view(net: Net, entities: Query<(Entity, &Number, &Transform, Option<&Orders>)>) -> Vec<Replica> {
    let replicas = entities.iter().map(|(entity, number, shown, orders)| Replica {
        number: number.0,
        newest: pose(&net.newest_transform(entity).expect("it has a `Transform`")),
        shown: pose(shown),
        orders: orders.map_or(0, |orders| orders.0),
    });
    replicas.collect()
}

fn transform(pose: Pose) -> Transform {
    Transform::from_translation(pose.position.into()).with_rotation(Quat::from_rotation_z(pose.yaw))
}

fn pose(transform: &Transform) -> Pose {
    let forward = transform.rotation * Vec3::X;
    Pose { position: transform.translation.into(), yaw: forward.y.atan2(forward.x) }
}
