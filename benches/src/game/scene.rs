//! Builds a workload's world, and makes its writes.

use netcore::prelude::*;
use netcore_harness::{Unit, Workload, Writes};

use super::entity::{Entity, Reporter};

pub(crate) fn game<T: Entity>() -> Game {
    // All clients join in one tick, and `capacity` has thousands.
    let limits = Limits::new().joining(usize::MAX);
    Game::new("bench").actor::<T>().actor::<Reporter>().bandwidth(None).limits(limits)
}

pub(crate) fn view<T: Entity>(world: &World) -> Vec<Unit> {
    world.iter::<T>().map(|(_, entity)| entity.to_unit()).collect()
}

/// The server's entities, by the index of their unit.
pub(crate) struct Scene<T>(Vec<NetRef<T>>);

impl<T> Default for Scene<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Entity> Scene<T> {
    /// If the workload has players, the `controllers` possess the first units.
    pub(crate) fn spawn(
        &mut self,
        world: &mut World,
        workload: Workload,
        units: &[Unit],
        controllers: &[NetRef<PlayerController>],
    ) {
        let (settings, controllers) = if workload.has_players() {
            (ActorSettings::new(), controllers)
        } else {
            (ActorSettings::new().always_relevant(), &[][..])
        };
        let spawn = |unit| world.spawn_with(T::new(unit), Spawn::new().settings(settings));
        self.0.extend(units.iter().map(spawn));
        for (&controller, &player) in controllers.iter().zip(&self.0) {
            world.possess(controller, player);
        }
    }

    pub(crate) fn write(&self, world: &mut World, writes: &Writes) {
        for walk in &writes.walks {
            let entity = world.get_mut(self.0[walk.unit]);
            entity.expect("no entity is destroyed").walk(walk.step.into(), walk.yaw);
        }
        for &unit in &writes.hurts {
            world.get_mut(self.0[unit]).expect("no entity is destroyed").hurt();
        }
    }
}
