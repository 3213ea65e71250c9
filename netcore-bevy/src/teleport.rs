//! Moves an entity without a glide.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use crate::entities::NetEntities;

mod sealed {
    pub trait Sealed {}
    impl Sealed for bevy_ecs::system::EntityCommands<'_> {}
}

/// The method of `EntityCommands` that moves a [`Replicated`](crate::Replicated) entity at once.
pub trait Teleport: sealed::Sealed {
    /// Inserts a `Transform` that clients jump to, where any other write would have them glide there.
    fn teleport(&mut self, to: Transform) -> &mut Self;
}

impl Teleport for EntityCommands<'_> {
    fn teleport(&mut self, to: Transform) -> &mut Self {
        let entity = self.id();
        self.commands().queue(move |world: &mut World| {
            world.get_resource_or_init::<NetEntities>().note_teleport(entity);
        });
        self.insert(to)
    }
}
