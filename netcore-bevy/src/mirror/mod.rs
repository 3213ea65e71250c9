//! Brings the entities up to date with netcore's world. It looks only at what the feed names, and at
//! what this machine has written to.
//!
//! Whatever can run an observer is a command, so that the observer finds the instance free.

mod changes;
mod placing;
mod spawning;
mod ties;
mod types;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use bevy_transform::components::Transform;
use netcore::{Change, NetId};

use self::changes::PendingChanges;
use self::placing::Placer;
pub(crate) use self::placing::{Axes, note_displacement};
pub use self::types::Mirroring;
pub(crate) use self::types::Types;
use crate::entities::NetEntities;
use crate::instance::Running;
use crate::messages::{announce, see_off, see_off_departing};
use crate::outbox::Outbox;
use crate::replicated::{Columns, NetPlayer, Pass, queue_insert};
use crate::status;

type Transforms = QueryState<&'static mut Transform, Allow<Disabled>>;

pub(crate) fn mirror(world: &mut World, transforms: &mut Transforms) {
    let Some(mut running) = world.get_non_send_mut::<Running>() else { return };
    let backlog = std::mem::take(&mut running.backlog);
    status::update(world);

    // What follows the entities, and may write to them as any system does.
    let mut afterwards = CommandQueue::default();
    Running::run_pass(world, |columns, pass| {
        let types = std::mem::take(&mut *pass.world.resource_mut::<Types>());
        let mut changes = PendingChanges::gather(backlog, columns, pass);
        let others = std::mem::take(&mut changes.others);
        pass.as_own(|pass| follow(changes, &types, transforms, columns, pass));
        *pass.world.resource_mut() = types;

        let mut outbox = Outbox::take(&mut pass.net);
        for change in others {
            if let Change::Joined(id) = change
                && !outbox.joined.contains(&id)
            {
                outbox.joined.push(id);
            }
            announce(&mut Commands::new(&mut afterwards, pass.world), change);
        }
        if pass.net.is_server() {
            for player in outbox.joined.iter().filter_map(|&id| pass.entities.entity(id)) {
                queue_insert(&mut afterwards, player, NetPlayer);
            }
        }
        pass.queue.append(&mut outbox.first);
        afterwards.append(&mut outbox.commands);
    });
    // A write from here on must not share its tick with a mirrored component's insertion.
    world.increment_change_tick();
    afterwards.apply(world);
    see_off_departing(world);
}

fn follow(
    changes: PendingChanges,
    types: &Types,
    transforms: &mut Transforms,
    columns: &mut Columns,
    pass: &mut Pass<'_, '_>,
) {
    let PendingChanges { removed, spawned, changed, mut stale, .. } = changes;
    see_off(&mut pass.commands(), removed);
    let spawned = spawning::spawn(&spawned, types, columns, pass);
    for &(id, _) in &spawned {
        stale.push(id);
        stale.extend(pass.entities.attached_to(id));
    }
    stale.sort_unstable();
    stale.dedup();
    place(&stale, types, transforms, pass);

    let mut commands = Commands::new(pass.queue, pass.world);
    for id in stale {
        ties::follow(&pass.net, id, pass.entities, &mut commands);
        if let Some(entry) = pass.entities.get(id).filter(|entry| entry.kind.is_none()) {
            types.copy_components(&pass.net, id, entry, &mut commands);
        }
    }
    columns.note_turnover(pass);
    columns.load(pass);

    let mut commands = Commands::new(pass.queue, pass.world);
    for id in spawned.iter().map(|&(id, _)| id).chain(changed) {
        if let Some(entry) = pass.entities.get(id) {
            types.insert_replica(&pass.net, id, entry, &mut commands);
        }
    }
    if !spawned.is_empty() {
        for &(_, entity) in &spawned {
            Columns::complete(pass, entity);
        }
        pass.queue.push(move |world: &mut World| despawn_strays(world, spawned));
    }
}

fn place(ids: &[NetId], types: &Types, transforms: &mut Transforms, pass: &mut Pass<'_, '_>) {
    let placer = Placer { world: &pass.net, types, axes: *pass.world.resource() };
    let mut transforms = transforms.query_mut(pass.world);
    for &id in ids {
        if let Some(entry) = pass.entities.get_mut(id).filter(|entry| entry.kind.is_none())
            && let Ok(mut transform) = transforms.get_mut(entry.entity)
        {
            transform.set_if_neq(placer.place(id, entry, *transform));
        }
    }
}

/// An observer may have removed the instance while these were still to be spawned.
fn despawn_strays(world: &mut World, spawned: Vec<(NetId, Entity)>) {
    for (id, entity) in spawned {
        if world.resource::<NetEntities>().entity(id) != Some(entity) {
            _ = world.try_despawn(entity);
        }
    }
}
