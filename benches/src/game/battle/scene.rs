//! Builds the world of `battle`, makes its writes, and reads what a client has.

use netcore::prelude::*;
use netcore_harness::battle::{Entity, Pose, Replica, Writes};

use super::actors::Combatant;

#[derive(Default)]
pub(super) struct Scene {
    /// By client.
    controllers: Vec<NetRef<PlayerController>>,
    /// By slot.
    combatants: Vec<NetRef<Combatant>>,
}

impl Scene {
    pub(super) fn new(
        world: &mut World,
        controllers: Vec<NetRef<PlayerController>>,
        entities: &[Entity],
    ) -> Self {
        let mut scene = Self { controllers, combatants: Vec::new() };
        scene.combatants = entities.iter().map(|entity| scene.spawn(world, entity)).collect();
        for (&controller, &pawn) in scene.controllers.iter().zip(&scene.combatants) {
            world.possess(controller, pawn);
        }
        scene
    }

    fn spawn(&self, world: &mut World, entity: &Entity) -> NetRef<Combatant> {
        let combatant = Combatant {
            movement: movement(entity.pose).into(),
            number: entity.number,
            orders: entity.orders,
        };
        match entity.owner {
            Some(owner) => world.spawn_with(combatant, Spawn::new().owner(self.controllers[owner])),
            None => world.spawn(combatant),
        }
    }

    pub(super) fn write(&mut self, world: &mut World, writes: &Writes) {
        for projectile in &writes.launches {
            world.destroy(self.combatants[projectile.slot]);
            self.combatants[projectile.slot] = self.spawn(world, projectile);
        }
        for &(slot, pose) in &writes.moves {
            let mut combatant = world.get_mut(self.combatants[slot]).expect("no slot is empty");
            *combatant.movement = movement(pose);
        }
        for &(slot, orders) in &writes.orders {
            world.get_mut(self.combatants[slot]).expect("no slot is empty").orders = orders;
        }
    }
}

pub(super) fn view(world: &World) -> Vec<Replica> {
    let replica = |combatant: &Combatant| Replica {
        number: combatant.number,
        newest: pose(&combatant.movement),
        shown: pose(combatant.movement.shown()),
        orders: combatant.orders,
    };
    world.iter::<Combatant>().map(|(_, combatant)| replica(combatant)).collect()
}

fn movement(pose: Pose) -> Movement {
    Movement { rotation: Quat::from_rotation_z(pose.yaw), ..Movement::at(pose.position.into()) }
}

pub(super) fn pose(movement: &Movement) -> Pose {
    let forward = movement.rotation * Vec3::X;
    Pose { position: movement.location.into(), yaw: forward.y.atan2(forward.x) }
}
