//! The subobjects that a game adds to the framework's actors.

use std::any::TypeId;

use netcore_runtime::wire::{NetId, NetRef};
use netcore_runtime::world::{Actor, Subobject, World};

use super::matches::GameState;
use super::players::PlayerState;
use crate::player::PlayerController;

mod sealed {
    pub trait Sealed {}
}

/// An actor that the framework spawns, and that [`Game::extend`](crate::Game::extend) adds to:
/// [`GameState`], [`PlayerState`] or [`PlayerController`].
pub trait FrameworkActor: Actor + sealed::Sealed {}

impl sealed::Sealed for GameState {}
impl sealed::Sealed for PlayerState {}
impl sealed::Sealed for PlayerController {}
impl<T: Actor + sealed::Sealed> FrameworkActor for T {}

#[derive(Clone, Copy)]
struct Extension {
    /// Of the actor and of the subobject.
    types: (TypeId, TypeId),
    add: fn(&mut World, NetId),
}

#[derive(Clone, Default)]
pub(crate) struct Extensions(Vec<Extension>);

impl Extensions {
    pub(crate) fn add<A: FrameworkActor, S: Subobject>(&mut self) {
        let types = (TypeId::of::<A>(), TypeId::of::<S>());
        if self.0.iter().all(|known| known.types != types) {
            let add =
                |world: &mut World, actor: NetId| _ = world.add_subobject(actor, S::default());
            self.0.push(Extension { types, add });
        }
    }

    /// Gives a new actor the game's subobjects.
    pub(super) fn add_to<A: FrameworkActor>(&self, world: &mut World, actor: NetRef<A>) {
        for extension in self.0.iter().filter(|extension| extension.types.0 == TypeId::of::<A>()) {
            (extension.add)(world, actor.id());
        }
    }
}
