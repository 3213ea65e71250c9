//! Puts an instance in an app, and takes it out.

use bevy_app::App;
use bevy_ecs::prelude::*;
use netcore::{Change, EndPlay, GameInstance, Players};

use crate::entities::NetEntities;
use crate::messages::{Removed, see_off};
use crate::outbox::Outbox;
use crate::status::NetStatus;

/// The app's instance. It is non-send data, as a resource would have to be `Sync`.
pub(crate) struct Running {
    pub(crate) instance: GameInstance,
    /// Stands for what happened before the app had it.
    backlog: Vec<Change>,
}

impl Running {
    fn new(mut instance: GameInstance) -> Self {
        let lost = instance.disconnect_reason().map(Change::Disconnected);
        let world = instance.world();
        netcore::__private::restart_feed(world);
        world.insert_resource(Outbox::default());
        let map = world.map_name().map(|name| Change::MapStarted(name.into()));
        let joined = world.controllers().into_iter().map(|player| Change::Joined(player.id()));
        // To have missed everything is to have overflowed.
        let backlog = [Change::Overflowed].into_iter().chain(lost).chain(map).chain(joined);
        Self { backlog: backlog.collect(), instance }
    }

    pub(crate) fn drain_changes(&mut self) -> impl Iterator<Item = Change> + use<> {
        std::mem::take(&mut self.backlog).into_iter().chain(self.instance.world().drain_changes())
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for bevy_app::App {}
    impl Sealed for bevy_ecs::world::World {}
    impl Sealed for bevy_ecs::system::Commands<'_, '_> {}
}

/// The methods of `App`, `Commands` and Bevy's `World` that start and end a game. An app runs one
/// instance at a time.
pub trait Instances: sealed::Sealed {
    /// Runs `instance` from now on, after removing any other. The plugin takes over its change feed.
    fn insert_instance(&mut self, instance: GameInstance) -> &mut Self;

    /// Ends the instance with [`GameInstance::close`], which blocks, and then
    /// despawns its entities. It writes no message. The plugin calls it on `AppExit`.
    fn remove_instance(&mut self) -> &mut Self;
}

impl Instances for World {
    fn insert_instance(&mut self, instance: GameInstance) -> &mut Self {
        // An observer of the removal may insert yet another.
        while self.contains_non_send::<Running>() {
            self.remove_instance();
        }
        self.insert_resource(NetStatus::of(&instance));
        self.insert_non_send(Running::new(instance));
        self
    }

    fn remove_instance(&mut self) -> &mut Self {
        let Some(Running { mut instance, .. }) = self.remove_non_send() else { return self };
        self.insert_resource(NetStatus::default());
        let entities = std::mem::take(&mut *self.get_resource_or_init::<NetEntities>());
        let all = entities.ids().into_iter().filter_map(|id| entities.entity(id));
        let removed = all.map(|entity| Removed { entity, reason: EndPlay::Disconnected });

        instance.disconnect();
        see_off(&mut self.commands(), removed.collect());
        Outbox::drain(instance.world(), &mut self.commands());
        instance.close();
        self.flush();
        self
    }
}

impl Instances for App {
    fn insert_instance(&mut self, instance: GameInstance) -> &mut Self {
        self.world_mut().insert_instance(instance);
        self
    }

    fn remove_instance(&mut self) -> &mut Self {
        self.world_mut().remove_instance();
        self
    }
}

impl Instances for Commands<'_, '_> {
    fn insert_instance(&mut self, instance: GameInstance) -> &mut Self {
        self.queue(|world: &mut World| _ = world.insert_instance(instance));
        self
    }

    fn remove_instance(&mut self) -> &mut Self {
        self.queue(|world: &mut World| _ = world.remove_instance());
        self
    }
}
