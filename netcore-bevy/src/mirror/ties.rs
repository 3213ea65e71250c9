//! Follows an actor's owner, attachment and hidden flag into components.

use bevy_ecs::prelude::*;
use netcore::NetId;

use crate::components::{AttachedTo, LocallyOwned, NetHidden};
use crate::entities::NetEntities;
use crate::replicated::MissingParent;

pub(super) fn follow(
    world: &netcore::World,
    id: NetId,
    entities: &mut NetEntities,
    commands: &mut Commands,
) {
    let Some(entry) = entities.get_mut(id).filter(|_| world.actor_of(id) == Some(id)) else {
        return;
    };
    let entity = entry.entity;
    let is_replicated = entry.kind.is_some();
    let is_owned = world.is_locally_owned(id);
    let is_hidden = world.is_hidden(id);
    if std::mem::replace(&mut entry.is_locally_owned, is_owned) != is_owned {
        set(commands.entity(entity), is_owned.then_some(LocallyOwned));
    }
    if std::mem::replace(&mut entry.is_hidden, is_hidden) != is_hidden {
        set(commands.entity(entity), is_hidden.then_some(NetHidden));
    }
    let parent = world.attached_to(id);
    if entities.attach(id, parent) {
        let parent_entity = parent.and_then(|parent| entities.entity(parent));
        if !is_replicated {
            return set(commands.entity(entity), parent_entity.map(AttachedTo));
        }
        // A server's entity may be the child of one that does not replicate.
        if !world.is_server() || parent_entity.is_some() {
            let is_missing = parent.is_some() && parent_entity.is_none();
            set(commands.entity(entity), is_missing.then_some(MissingParent));
            commands.entity(entity).queue_silenced(set_parent(parent_entity));
        }
    }
}

/// Inserting the same parent again would change the order of its children.
fn set_parent(parent: Option<Entity>) -> impl FnOnce(EntityWorldMut<'_>) {
    move |mut child| match parent {
        _ if child.get::<ChildOf>().map(ChildOf::parent) == parent => {}
        Some(parent) => _ = child.insert(ChildOf(parent)),
        None => _ = child.remove::<ChildOf>(),
    }
}

fn set<C: Component>(mut entity: EntityCommands, component: Option<C>) {
    match component {
        Some(component) => entity.try_insert(component),
        None => entity.try_remove::<C>(),
    };
}
