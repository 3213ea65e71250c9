//! Brings the entities up to date with netcore's world. It looks only at what the feed names, and at
//! what this machine has written to.
//!
//! Whatever can run an observer is a command, so that the observer finds the instance free.

mod changes;
mod placing;
mod ties;
mod types;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use netcore::NetId;

use self::changes::PendingChanges;
use self::placing::Placer;
pub(crate) use self::placing::{Axes, note_displacement};
pub use self::types::Mirroring;
pub(crate) use self::types::Types;
use crate::components::NetObject;
use crate::entities::NetEntities;
use crate::instance::Running;
use crate::messages::{announce, see_off};
use crate::outbox::Outbox;
use crate::status::NetStatus;

pub(crate) fn mirror(
    mut running: If<NonSendMut<Running>>,
    mut entities: ResMut<NetEntities>,
    mut status: ResMut<NetStatus>,
    types: Res<Types>,
    axes: Res<Axes>,
    mut transforms: Query<&mut Transform, Allow<Disabled>>,
    mut commands: Commands,
) {
    let PendingChanges { removed, spawned, changed, mut stale, others } =
        PendingChanges::gather(&mut running, &mut entities);
    status.set_if_neq(NetStatus::of(&running.instance));
    let world = running.instance.world();
    let placer = Placer { world, types: &types, axes: *axes };

    see_off(&mut commands, removed);
    let spawned = spawn(&spawned, &placer, &mut entities, &mut commands);
    for &(id, _) in &spawned {
        stale.push(id);
        stale.extend(entities.attached_to(id));
    }
    stale.sort_unstable();
    stale.dedup();
    for id in stale {
        ties::follow(world, id, &mut entities, &mut commands);
        let Some(entry) = entities.get_mut(id) else { continue };
        if let Ok(mut transform) = transforms.get_mut(entry.entity) {
            transform.set_if_neq(placer.place(id, entry, *transform));
        }
        types.copy_components(world, id, entry, &mut commands);
    }
    for id in spawned.iter().map(|&(id, _)| id).chain(changed) {
        if let Some(entry) = entities.get(id) {
            types.insert_replica(world, id, entry, &mut commands);
        }
    }
    commands.queue(move |world: &mut World| despawn_strays(world, spawned));
    for change in others {
        announce(&mut commands, change);
    }
    Outbox::drain(world, &mut commands);
}

/// Gives an entity to each of these objects that is still there and has none.
fn spawn(
    ids: &[NetId],
    placer: &Placer,
    entities: &mut NetEntities,
    commands: &mut Commands,
) -> Vec<(NetId, Entity)> {
    let mut spawned = Vec::new();
    for &id in ids {
        let Some(info) = placer.world.type_of(id).filter(|_| entities.get(id).is_none()) else {
            continue;
        };
        let mut entity = commands.spawn_empty();
        let entry = entities.insert(id, entity.id(), info.rust_type());
        let transform = placer.place(id, entry, Transform::IDENTITY);
        entity.try_insert((NetObject(id), Name::new(info.name()), transform));
        spawned.push((id, entity.id()));
    }
    for &(id, entity) in &spawned {
        if let Some(parent) = placer.world.parent(id).and_then(|parent| entities.entity(parent)) {
            commands.entity(entity).try_insert(ChildOf(parent));
        }
    }
    spawned
}

/// An observer may have removed the instance while these were still to be spawned.
fn despawn_strays(world: &mut World, spawned: Vec<(NetId, Entity)>) {
    for (id, entity) in spawned {
        if world.resource::<NetEntities>().entity(id) != Some(entity) {
            _ = world.try_despawn(entity);
        }
    }
}
