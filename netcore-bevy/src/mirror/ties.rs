//! Follows an actor's owner, attachment and hidden flag into components.

use bevy_ecs::prelude::*;
use netcore::NetId;

use crate::components::{AttachedTo, LocallyOwned, NetHidden};
use crate::entities::NetEntities;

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
        let parent = parent.and_then(|parent| entities.entity(parent));
        set(commands.entity(entity), parent.map(AttachedTo));
    }
}

fn set<C: Component>(mut entity: EntityCommands, component: Option<C>) {
    match component {
        Some(component) => entity.try_insert(component),
        None => entity.try_remove::<C>(),
    };
}
