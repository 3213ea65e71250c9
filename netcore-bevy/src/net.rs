//! The system parameter.

use std::fmt;
use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_transform::components::Transform;
use netcore::{GameInstance, NetId, NetRef, Replicate, Rpcs};

use crate::entities::NetEntities;
use crate::instance::Running;
use crate::replicated::OutsideTicks;

/// The running game. It derefs to netcore's [`World`](netcore::World).
///
/// A system or an observer that takes it runs on the main thread, and is skipped while the app has
/// no instance. `Option<Net>` runs in either case.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use netcore::{Actor, Replicate, rpcs};
/// # use netcore_bevy::prelude::*;
/// # #[derive(Replicate, Default)]
/// # struct Hero { health: u8 }
/// # impl Actor for Hero {}
/// # #[rpcs]
/// # impl Hero {
/// #     #[rpc(server)]
/// #     fn drink_potion(&mut self) {}
/// # }
/// fn drink_when_hurt(mut net: Net, hero: Single<&Replica<Hero>, With<LocallyOwned>>) {
///     if net.get(*hero).is_some_and(|hero| hero.health < 20) {
///         net.rpc(*hero).drink_potion();
///     }
/// }
/// # bevy_ecs::system::assert_is_system(drink_when_hurt);
/// ```
#[derive(SystemParam)]
pub struct Net<'w> {
    entities: If<Res<'w, NetEntities>>,
    #[system_param(
        validation_message = "`Net` is not at hand in `Simulate`: use components there, or take `Option<Net>`"
    )]
    _outside_ticks: Res<'w, OutsideTicks>,
    running: If<NonSendMut<'w, Running>>,
}

impl Net<'_> {
    /// The instance, to disconnect it or to read its figures. The plugin ticks it, and would not
    /// notice another one that is assigned here.
    pub fn instance(&mut self) -> &mut GameInstance {
        &mut self.running.instance
    }

    /// The entity of an actor or a subobject. A new one has it from the next
    /// [`NetSystems::Mirror`](crate::NetSystems::Mirror) on. [`NetObject`](crate::NetObject) leads
    /// the other way.
    pub fn entity(&self, object: impl Into<NetId>) -> Option<Entity> {
        self.entities.entity(object.into())
    }

    /// A [`Replicated`](crate::Replicated) entity's newest `Transform`. On a client, the component has the
    /// one to draw, which is a little older.
    pub fn newest_transform(&self, entity: Entity) -> Option<Transform> {
        let (id, kind) = self.entities.replicated(entity)?;
        kind.newest_transform(self, id)
    }

    /// As [`World::get`](netcore::World::get), also for a [`Replica`](crate::Replica).
    pub fn get<T: Replicate>(&self, object: impl Into<NetRef<T>>) -> Option<&T> {
        netcore::World::get(self, object.into())
    }

    /// As [`World::get_mut`](netcore::World::get_mut), also for a [`Replica`](crate::Replica).
    pub fn get_mut<T: Replicate>(&mut self, object: impl Into<NetRef<T>>) -> Option<T::Mut<'_>> {
        netcore::World::get_mut(self, object.into())
    }

    /// As [`World::rpc`](netcore::World::rpc), also for a [`Replica`](crate::Replica).
    pub fn rpc<T: Rpcs>(&mut self, target: impl Into<NetRef<T>>) -> T::Senders<'_> {
        netcore::World::rpc(self, target.into())
    }
}

impl Deref for Net<'_> {
    type Target = netcore::World;

    fn deref(&self) -> &netcore::World {
        self.running.instance.world_ref()
    }
}

impl DerefMut for Net<'_> {
    fn deref_mut(&mut self) -> &mut netcore::World {
        self.running.instance.world()
    }
}

impl fmt::Debug for Net<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Net").field(&self.running.instance).finish()
    }
}
