//! The way from netcore's callbacks to the app.

use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;

/// A resource of netcore's world, which has it only while the plugin runs it.
#[derive(Default)]
pub(crate) struct Outbox(CommandQueue);

impl Outbox {
    pub(crate) fn drain(world: &mut netcore::World, commands: &mut Commands) {
        if let Some(Self(queue)) = world.resource_mut() {
            commands.append(queue);
        }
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
        if let Some(Outbox(queue)) = self.resource_mut() {
            queue.push(command);
        }
    }
}
