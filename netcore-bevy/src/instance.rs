//! Puts an instance in an app, and takes it out.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_state::state::NextState;
use netcore::{Change, EndPlay, GameInstance, Players};

use crate::entities::NetEntities;
use crate::messages::{Removed, see_off};
use crate::outbox::Outbox;
use crate::replicated::{Access, AfterTicks, Columns, Lender, Pass, Replication};
use crate::status::{NetState, NetStatus};
use crate::window::ChangeWindow;

/// The app's instance. It is non-send data, as a resource would have to be `Sync`.
pub(crate) struct Running {
    pub(crate) instance: GameInstance,
    /// Stands for what happened before the app had it.
    pub(crate) backlog: Vec<Change>,
    pub(crate) replication: Replication,
    pub(crate) lender: Lender,
    /// What the app was last told.
    pub(crate) state: Option<NetState>,
}

impl Running {
    fn new(app: &mut World, mut instance: GameInstance) -> Self {
        let lost = instance.disconnect_reason().map(Change::Disconnected);
        let world = instance.world();
        netcore::__private::bevy::restart_feed(world);
        world.insert_resource(Outbox::default());
        let map = world.map_name().map(|name| Change::MapStarted(name.into()));
        let joined = world.controllers().into_iter().map(|player| Change::Joined(player.id()));
        // To have missed everything is to have overflowed.
        let backlog = [Change::Overflowed].into_iter().chain(lost).chain(map).chain(joined);
        let replication = Replication::new(app, world);
        Self {
            backlog: backlog.collect(),
            replication,
            lender: Lender::default(),
            state: None,
            instance,
        }
    }

    /// Runs a pass over both worlds, and then the commands that it has queued. Returns whether the app
    /// has an instance.
    pub(crate) fn run_pass(
        world: &mut World,
        work: impl FnOnce(&mut Columns, &mut Pass<'_, '_>),
    ) -> bool {
        let Some(mut running) = world.remove_non_send::<Self>() else { return false };
        let net = Access::World(running.instance.world());
        let mut queue = running.replication.run(world, net, work);
        // On a server, an observer's write must be stored. On a client, an insertion must not be undone.
        let is_own = !queue.is_empty() && !running.instance.world_ref().is_server();
        world.insert_non_send(running);
        let before = is_own.then(|| ChangeWindow::begin_own(world));
        queue.apply(world);
        if let Some(before) = before
            && let Some(mut running) = world.remove_non_send::<Self>()
        {
            running.replication.ledger.window.end_own(world, before);
            world.insert_non_send(running);
        }
        true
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
        if AfterTicks::is_needed(self) {
            AfterTicks::queue(self, |world| _ = world.insert_instance(instance));
            return self;
        }
        // An observer of the removal may insert yet another.
        while self.contains_non_send::<Running>() {
            self.remove_instance();
        }
        self.insert_resource(NetStatus::of(&instance));
        let running = Running::new(self, instance);
        self.insert_non_send(running);
        self
    }

    fn remove_instance(&mut self) -> &mut Self {
        if AfterTicks::is_needed(self) {
            AfterTicks::queue(self, |world| _ = world.remove_instance());
            return self;
        }
        let Some(Running { mut instance, .. }) = self.remove_non_send() else { return self };
        self.insert_resource(NetStatus::default());
        if let Some(mut state) = self.get_resource_mut::<NextState<NetState>>() {
            state.set(NetState::Offline);
        }
        let mut entities = std::mem::take(&mut *self.get_resource_or_init::<NetEntities>());
        let departing = entities.take_departing();
        let all = entities.ids().into_iter().filter_map(|id| entities.entity(id));
        let removed = all.map(|entity| Removed { entity, reason: EndPlay::Disconnected });

        instance.disconnect();
        see_off(&mut self.commands(), removed.chain(departing).collect());
        self.commands().append(&mut Outbox::take(instance.world()).commands);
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
