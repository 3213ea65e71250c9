//! Gives new objects their entities.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use netcore::NetId;

use super::placing::Placer;
use super::types::Types;
use crate::components::NetObject;
use crate::replicated::{Columns, Pass, Purpose, queue_insert};

/// Gives an entity to each of these objects that is still there and needs one, and returns those.
pub(super) fn spawn(
    ids: &[NetId],
    types: &Types,
    columns: &mut Columns,
    pass: &mut Pass<'_, '_>,
) -> Vec<(NetId, Entity)> {
    let mut lost = std::mem::take(&mut pass.entities.lost);
    lost.sort_unstable();
    let mut spawned = Vec::new();
    let mut components = Vec::new();
    for &id in lost.iter().chain(ids) {
        if pass.entities.get(id).is_some() {
            continue;
        }
        match columns.purpose(&pass.net, id) {
            Some(Purpose::Mirrored) => spawned.extend(spawn_mirrored(id, types, pass)),
            Some(Purpose::Entity(kind)) => {
                if lost.binary_search(&id).is_ok() {
                    let problem = "entity was despawned on a client, and has been made anew: \
                        despawn it on the server";
                    pass.ledger.warn("Replicated", problem);
                }
                spawned.push((id, columns.spawn(pass, id, kind)));
            }
            Some(Purpose::Component(column)) => components.push((id, column)),
            Some(Purpose::Internal) | None => {}
        }
    }
    for &(id, entity) in &spawned {
        if let Some(parent) = pass.net.parent(id).and_then(|parent| pass.entities.entity(parent)) {
            queue_insert(pass.queue, entity, ChildOf(parent));
        }
    }
    for (id, column) in components {
        columns.bind(pass, id, column);
    }
    for id in lost {
        if pass.entities.get(id).is_some() {
            columns.rebind_all(pass, id);
        }
    }
    spawned
}

fn spawn_mirrored(id: NetId, types: &Types, pass: &mut Pass<'_, '_>) -> Option<(NetId, Entity)> {
    let info = pass.net.type_of(id)?;
    let placer = Placer { world: &pass.net, types, axes: *pass.world.resource() };
    let entity = pass.world.spawn_empty().id();
    let entry = pass.entities.insert(id, entity, info.rust_type(), None);
    let transform = placer.place(id, entry, Transform::IDENTITY);
    queue_insert(pass.queue, entity, (NetObject(id), Name::new(info.name()), transform));
    Some((id, entity))
}
