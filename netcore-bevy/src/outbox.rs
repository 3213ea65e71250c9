//! The way from netcore's callbacks to the app.

use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use netcore::NetId;
use rustc_hash::FxHashSet;

/// A resource of netcore's world, which has it only while the plugin runs it.
#[derive(Default)]
pub(crate) struct Outbox {
    /// Brings back the last states of entities that are called and gone.
    pub(crate) first: CommandQueue,
    pub(crate) commands: CommandQueue,
    /// The controllers that `on_join` has run for. The feed reports no player who arrives by seamless travel.
    pub(crate) joined: Vec<NetId>,
    /// The targets and the senders of the events among the commands.
    pub(crate) called: FxHashSet<NetId>,
}

impl Outbox {
    pub(crate) fn take(world: &mut netcore::World) -> Self {
        world.resource_mut().map(std::mem::take).unwrap_or_default()
    }

    pub(crate) fn append(&mut self, mut later: Self) {
        self.first.append(&mut later.first);
        self.commands.append(&mut later.commands);
        self.joined.append(&mut later.joined);
        self.called.extend(later.called);
    }

    pub(crate) fn into_commands(mut self) -> CommandQueue {
        self.first.append(&mut self.commands);
        self.first
    }

    pub(crate) fn is_called(world: &netcore::World, id: NetId) -> bool {
        world.resource::<Self>().is_some_and(|outbox| outbox.called.contains(&id))
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for netcore::World {}
}

/// Lets an RPC, a notify or any other callback reach the app, as in `ctx.write_message(Bang)`.
///
/// It takes effect in the next [`NetSystems::Mirror`](crate::NetSystems::Mirror), once the entities
/// are up to date. In a world that is in no app it does nothing, so the same game runs without Bevy.
pub trait ToApp: sealed::Sealed {
    /// Runs `command` on Bevy's world.
    fn queue_command(&mut self, command: impl FnOnce(&mut World) + Send + 'static);

    /// Writes a message, which the app must have added.
    fn write_message(&mut self, message: impl Message) {
        self.queue_command(|world| _ = world.write_message(message));
    }
}

impl ToApp for netcore::World {
    fn queue_command(&mut self, command: impl FnOnce(&mut World) + Send + 'static) {
        if let Some(outbox) = self.resource_mut::<Outbox>() {
            outbox.commands.push(command);
        }
    }
}
