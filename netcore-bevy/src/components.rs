//! What the plugin puts on the entity of an actor or a subobject.

use std::fmt;
use std::ops::Deref;

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use netcore::{NetId, NetRef};

use crate::entities::NetEntities;

/// Says which actor or subobject an entity stands for.
///
/// Despawning the entity destroys the object where this machine has the authority. Elsewhere the
/// object gets a new entity.
#[derive(Component, Debug, PartialEq, Eq)]
#[component(immutable, clone_behavior = Ignore, on_remove = note_loss)]
pub struct NetObject(pub(crate) NetId);

impl NetObject {
    /// The object's id.
    pub fn id(&self) -> NetId {
        self.0
    }
}

impl From<&NetObject> for NetId {
    fn from(object: &NetObject) -> Self {
        object.0
    }
}

fn note_loss(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(id) = world.get::<NetObject>(entity).map(NetObject::id)
        && let Some(mut entities) = world.get_resource_mut::<NetEntities>()
    {
        entities.note_loss(id, entity);
    }
}

/// Says that an entity stands for a `T`, of which [`Net`](crate::Net) has the value. A type needs
/// [`Mirroring::mirror`](crate::Mirroring::mirror) to get it.
///
/// It is added last, when the entity is complete. It is inserted again whenever the object changes,
/// which both `Changed` and observers of `Insert` see.
#[derive(Component)]
#[component(immutable, clone_behavior = Ignore)]
pub struct Replica<T: 'static>(pub(crate) NetRef<T>);

impl<T> Replica<T> {
    /// The reference, as netcore's own methods take it.
    pub fn net_ref(&self) -> NetRef<T> {
        self.0
    }
}

impl<T> From<&Replica<T>> for NetRef<T> {
    fn from(replica: &Replica<T>) -> Self {
        replica.0
    }
}

impl<T> From<&Replica<T>> for NetId {
    fn from(replica: &Replica<T>) -> Self {
        replica.0.id()
    }
}

impl<T> fmt::Debug for Replica<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Replica").field(&self.0).finish()
    }
}

/// Marks an actor that a player at this machine owns.
#[derive(Component, Debug)]
#[non_exhaustive]
pub struct LocallyOwned;

/// Marks an actor that is [hidden](netcore::World::set_hidden).
#[derive(Component, Debug)]
#[non_exhaustive]
pub struct NetHidden;

/// The entity of the actor that this one is [attached](netcore::World::attach) to, while that is on
/// this machine.
///
/// It is no `ChildOf`, as an attached actor has a location of its own, and outlives its parent.
#[derive(Component, Debug, PartialEq, Eq)]
#[relationship(relationship_target = Attachments)]
pub struct AttachedTo(pub(crate) Entity);

impl AttachedTo {
    /// The other actor's entity.
    pub fn entity(&self) -> Entity {
        self.0
    }
}

/// The entities that are [`AttachedTo`] this one.
#[derive(Component, Debug, PartialEq, Eq)]
#[relationship_target(relationship = AttachedTo)]
pub struct Attachments(Vec<Entity>);

impl Deref for Attachments {
    type Target = [Entity];

    fn deref(&self) -> &[Entity] {
        &self.0
    }
}
