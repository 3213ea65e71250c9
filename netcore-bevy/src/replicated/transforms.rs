//! The column of `Transform`, which is sent as a field of the entity's actor.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use netcore::__private::bevy::{ObjectHandle, get_by_handle, prefetch_shown};
use netcore::Interpolated;

use super::actors::PlainActor;
use super::bindings::grown_to;
use super::column::{Column, ColumnIndex, Row};
use super::game::Listing;
use super::lending::prefetch_components;
use super::markers::Replicated;
use super::pass::{Access, Pass, queue_insert, queue_remove};
use super::pose::Pose;
use super::ties::configure;
use crate::entities::NetEntities;
use crate::window::Watch;

/// It is the first, so that an observer of any other component finds the entity in its place.
pub(super) const TRANSFORMS: ColumnIndex = 0;

pub(super) struct TransformColumn {
    watch: Watch<Transform, With<Replicated>>,
    query: QueryState<&'static mut Transform, Allow<Disabled>>,
    /// By the index of an actor's handle, whether its entity's `Transform` is the server's.
    has_pose: Vec<bool>,
}

impl TransformColumn {
    pub(super) fn boxed(world: &mut World) -> Box<dyn Column> {
        Box::new(Self {
            watch: Watch::new(world),
            query: QueryState::new(world),
            has_pose: Vec::new(),
        })
    }

    #[inline]
    fn store(&mut self, pass: &mut Pass<'_, '_>, entity: Entity) {
        let Some((id, kind)) = pass.entities.replicated(entity) else { return };
        let transform = self.query.get(pass.world, entity).ok();
        let is_teleport = pass.entities.take_teleport(entity);
        let moment = pass.net.moment();
        let mut has_come_or_gone = false;
        (kind.edit)(&mut pass.net, id, &mut |pose, _| {
            let new = pose.with_transform(transform);
            has_come_or_gone = new.is_present != pose.is_present;
            if is_teleport || has_come_or_gone {
                pose.teleport(new);
            } else if !(kind.is_predicted && moment.of(pose).transform().as_ref() == transform) {
                **pose = new;
            }
        });
        pass.ledger.stored.push(id);
        if has_come_or_gone && pass.net.is_server() {
            configure(pass, entity);
        }
    }

    fn undo(&mut self, pass: &mut Pass<'_, '_>, entity: Entity) {
        let Some((id, kind)) = pass.entities.replicated(entity) else { return };
        // A client may give an entity that has none on the server a `Transform` of its own.
        if (kind.pose)(&pass.net, id).is_some_and(|pose| pose.is_present) {
            pass.ledger.warn_of_write("Transform");
            pass.ledger.undone.push(id);
        }
    }
}

impl Column for TransformColumn {
    fn store_changes(&mut self, pass: &mut Pass<'_, '_>) {
        let is_server = pass.net.is_server();
        for entity in self.watch.touched(pass.world, &pass.ledger.window) {
            if is_server { self.store(pass, entity) } else { self.undo(pass, entity) }
        }
    }

    fn store_present(&mut self, pass: &mut Pass<'_, '_>, entity: Entity) {
        self.store(pass, entity);
    }

    fn load(&mut self, pass: &mut Pass<'_, '_>, rows: &[Row]) {
        let moment = pass.net.moment();
        let net: &netcore::World = &pass.net;
        let is_server = net.is_server();
        let mut fields = Vec::with_capacity(rows.len());
        for &(actor, entity) in rows {
            if let Some(field) = pose_of(net, pass.entities, actor) {
                prefetch_shown(field);
                fields.push((actor.index(), entity, field));
            }
        }
        let mut transforms = self.query.query_mut(pass.world);
        prefetch_components(&transforms, rows.iter().map(|&(_, entity)| entity));
        for (index, entity, field) in fields {
            // The parent and the other components are the newest, so what is shown must fit those.
            let pose = Some(moment.of(field))
                .filter(|pose| (pose.space, pose.is_present) == (field.space, field.is_present))
                .unwrap_or(field);
            let had_pose = std::mem::replace(&mut self.has_pose[index], pose.is_present);
            match (pose.transform(), transforms.get_mut(entity)) {
                (Some(_), Ok(old)) if is_server && pose.matches(Some(&old)) => {}
                (Some(new), Ok(mut old)) => _ = old.set_if_neq(new),
                (Some(new), Err(_)) => queue_insert(pass.queue, entity, new),
                (None, Ok(_)) if had_pose => queue_remove::<Transform>(pass.queue, entity),
                (None, _) => {}
            }
        }
    }

    fn bind(&mut self, pass: &Pass<'_, '_>, (actor, _): Row) {
        let pose = pose_of(&pass.net, pass.entities, actor);
        *grown_to(&mut self.has_pose, actor.index()) =
            pose.is_some_and(|pose| pose.shown().is_present);
    }

    fn is_written_in_update(&self, is_server: bool) -> bool {
        !is_server
    }

    fn simulated(&self, pass: &Pass<'_, '_>, predicted: &mut Vec<Entity>) -> Vec<Row> {
        let Access::Tick(tick) = &pass.net else { return Vec::new() };
        let kinds = Listing::of(tick).into_iter().flat_map(Listing::predicted_kinds);
        let ids = kinds.flat_map(|kind| (kind.simulated)(tick));
        let rows = pass.rows(ids);
        predicted.extend(rows.iter().map(|&(_, entity)| entity));
        rows
    }

    fn store_simulated(&mut self, pass: &mut Pass<'_, '_>, rows: &[Row], _: Tick) {
        for &(actor, entity) in rows {
            let Some(pose) = pose_of(&pass.net, pass.entities, actor) else { continue };
            let transform = self.query.get(pass.world, entity).ok();
            if pose.is_present && transform.is_some() && !pose.matches(transform) {
                self.store(pass, entity);
            }
        }
    }
}

/// Most actors are plain, and those need no look-up.
#[inline]
fn pose_of<'a>(
    net: &'a netcore::World,
    entities: &NetEntities,
    actor: ObjectHandle,
) -> Option<&'a Interpolated<Pose>> {
    match get_by_handle::<PlainActor>(net, actor) {
        Some(plain) => Some(&plain.pose),
        None => (entities.get(actor.id())?.kind?.pose)(net, actor.id()),
    }
}
