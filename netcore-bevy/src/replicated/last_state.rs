//! Keeps the state of a copy that is called and then ends, all within one frame. Its observers run
//! after that, and must still find the entity as it was at the call.

use bevy_ecs::prelude::*;
use netcore::{EndPlay, NetId};

use super::copying::{Copying, NetComponent};
use super::game::ComponentType;
use super::markers::Replicated;
use super::pose::Pose;
use crate::entities::NetEntities;
use crate::outbox::Outbox;

/// Inserts one component.
pub(super) type Insertion = Box<dyn FnOnce(&mut World, Entity) + Send>;

/// Call it when an entity's actor ends, which is before its subobjects do.
pub(super) fn keep(actor: NetId, pose: Pose, reason: EndPlay, net: &mut netcore::World) {
    if net.is_server() || !Outbox::is_called(net, actor) {
        return;
    }
    let types = ComponentType::all().into_iter();
    let insertions: Vec<_> =
        types.filter_map(|it| (it.take)(net, (it.find)(net, actor)?)).collect();
    let restore = move |world: &mut World| {
        let known = world.resource::<NetEntities>().departing_entity(actor);
        let entity = known.unwrap_or_else(|| world.spawn_empty().id());
        if known.is_none() {
            world.resource_mut::<NetEntities>().depart(actor, entity, reason);
            if let Some(transform) = pose.transform() {
                world.entity_mut(entity).insert(transform);
            }
        }
        for insert in insertions {
            insert(world, entity);
        }
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.insert_if_new(Replicated);
        }
    };
    if let Some(outbox) = net.resource_mut::<Outbox>() {
        outbox.first.push(restore);
    }
}

pub(super) fn take<C: NetComponent>(net: &mut netcore::World, id: NetId) -> Option<Insertion> {
    let state = std::mem::take(&mut *net.get_mut(id.cast::<C::State>())?);
    Some(Box::new(move |world, entity| {
        let component = C::make(&state, &mut Copying::for_call(world.resource()));
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.insert(component);
        }
    }))
}
