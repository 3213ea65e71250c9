//! The components that say how an entity replicates.

use std::any::{TypeId, type_name};

use bevy_ecs::prelude::*;
use netcore::{ActorSettings, Group, NetValue, PredictedBy};

/// Has a server replicate this entity: its [`NetComponent`](crate::NetComponent)s, its `Transform`
/// and its `ChildOf`. Removing it ends the entity on clients.
///
/// On a client's copy it is added last, so an observer of its `Add` finds the entity complete.
#[derive(Component, Debug, Clone, Copy, Default)]
pub struct Replicated;

/// On a server, marks the entity of a player's controller. It is inserted when the player joins, and
/// again in each new map. The entity is despawned when the player leaves.
#[derive(Component, Debug)]
#[non_exhaustive]
pub struct NetPlayer;

/// On a server, gives a [`Replicated`] entity an owner: a [`NetPlayer`], or any other actor's entity.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq)]
pub struct OwnedBy(pub Entity);

/// On a server, makes a [`Replicated`] entity the pawn of a [`NetPlayer`]. The player owns it, sees
/// from it and gives it input. It is despawned when the player leaves.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq)]
#[relationship(relationship_target = Possesses)]
pub struct PawnOf(pub Entity);

/// On a [`NetPlayer`], the entity that is [`PawnOf`] that player.
#[derive(Component, Debug, PartialEq, Eq)]
#[relationship_target(relationship = PawnOf)]
pub struct Possesses(Entity);

impl Possesses {
    /// The pawn.
    pub fn entity(&self) -> Entity {
        self.0
    }
}

/// On a server, a [`Replicated`] entity's relevancy, priority, update rate and dormancy.
#[derive(Component, Debug, Clone, Copy, Default, PartialEq)]
pub struct NetSettings(pub ActorSettings);

/// On a server, the groups of a [`NetPlayer`] or a [`Replicated`] entity. They decide about `NetGroup`
/// conditions, and about an entity that is only relevant to its groups.
#[derive(Component, Debug, Clone, Default, PartialEq, Eq)]
pub struct NetGroups(pub Vec<Group>);

/// On a server, scales a [`Replicated`] entity's priority for each player. The function is given the
/// square of the entity's distance from that player.
#[derive(Component, Debug, Clone, Copy)]
pub struct PriorityByDistance(pub fn(f32) -> f32);

/// On a server, the decimal places to which a [`Replicated`] entity's translation is sent, from -6 to 6.
/// Without it there are two, and three for a predicted entity.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq)]
pub struct TranslationDecimals(pub i8);

/// On a client, marks a copy whose parent is not here. Its `Transform` is still relative to that parent.
#[derive(Component, Debug)]
#[non_exhaustive]
pub struct MissingParent;

/// On a server, says which clients run [`Simulate`](crate::Simulate) for a [`Replicated`] entity.
/// Spawn the entity with it. Its value may change later.
#[derive(Component, Debug, Clone, Copy, PartialEq)]
pub struct Predicted(pub PredictedBy);

/// Marks the entities that this machine runs [`Simulate`](crate::Simulate) for.
#[derive(Component, Debug)]
#[component(clone_behavior = Ignore)]
#[non_exhaustive]
pub struct Simulated;

/// A pawn's input. Spawn the pawn with it on the server, and its owner predicts the pawn.
///
/// The machine that controls the pawn writes to it. In [`Simulate`](crate::Simulate), it holds the input
/// of that tick on every machine. The game must list the type with
/// [`input`](crate::GameComponents::input).
#[derive(Component, Debug, Clone, Default, PartialEq)]
#[require(InputType = InputType::of::<I>())]
pub struct NetInput<I: NetValue + Sync>(pub I);

/// Says which `NetInput` an entity has.
#[derive(Component, Clone, Copy)]
pub(crate) struct InputType {
    pub(crate) id: TypeId,
    pub(crate) name: &'static str,
}

impl InputType {
    fn of<I: 'static>() -> Self {
        Self { id: TypeId::of::<I>(), name: type_name::<I>() }
    }
}
