//! The column of `Transform`, which is sent as a field of the entity's actor.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use super::column::{Column, ColumnIndex, Row};
use super::game::Listing;
use super::markers::Replicated;
use super::pass::{Access, Pass, queue_insert, queue_remove};
use super::ties::configure;
use crate::window::Watch;

/// It is the first, so that an observer of any other component finds the entity in its place.
pub(super) const TRANSFORMS: ColumnIndex = 0;

pub(super) struct TransformColumn {
    watch: Watch<Transform, With<Replicated>>,
    query: QueryState<&'static mut Transform, Allow<Disabled>>,
}

impl TransformColumn {
    pub(super) fn boxed(world: &mut World) -> Box<dyn Column> {
        Box::new(Self { watch: Watch::new(world), query: QueryState::new(world) })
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
            pass.ledger.undone.push((TRANSFORMS, (id, entity)));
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
        // Each step waits for memory. In a short loop of its own, the processor waits for several rows at once.
        let find = |&(id, entity): &Row| {
            let entry = pass.entities.get_mut(id)?;
            let field = (entry.kind?.pose)(net, id)?;
            // The parent and the other components are the newest, so what is shown must fit those.
            let pose = Some(moment.of(field))
                .filter(|pose| (pose.space, pose.is_present) == (field.space, field.is_present))
                .unwrap_or(field);
            Some((entity, pose, std::mem::replace(&mut entry.has_pose, pose.is_present)))
        };
        let poses: Vec<_> = rows.iter().filter_map(find).collect();
        let mut transforms = self.query.query_mut(pass.world);
        for (entity, pose, had_pose) in poses {
            match (pose.transform(), transforms.get_mut(entity)) {
                (Some(_), Ok(old)) if is_server && pose.matches(Some(&old)) => {}
                (Some(new), Ok(mut old)) => _ = old.set_if_neq(new),
                (Some(new), Err(_)) => queue_insert(pass.queue, entity, new),
                (None, Ok(_)) if had_pose => queue_remove::<Transform>(pass.queue, entity),
                (None, _) => {}
            }
        }
    }

    fn simulated(&self, pass: &Pass<'_, '_>, predicted: &mut Vec<Entity>) -> Vec<Row> {
        let Access::Tick(tick) = &pass.net else { return Vec::new() };
        let kinds = Listing::of(tick).into_iter().flat_map(Listing::predicted_kinds);
        let ids = kinds.flat_map(|kind| (kind.simulated)(tick));
        let rows: Vec<Row> = ids.filter_map(|id| Some((id, pass.entities.entity(id)?))).collect();
        predicted.extend(rows.iter().map(|&(_, entity)| entity));
        rows
    }

    fn store_simulated(&mut self, pass: &mut Pass<'_, '_>, rows: &[Row], _: Tick) {
        for &(id, entity) in rows {
            let kind = pass.entities.get(id).and_then(|entry| entry.kind);
            let Some(pose) = kind.and_then(|kind| (kind.pose)(&pass.net, id)) else { continue };
            let transform = self.query.get(pass.world, entity).ok();
            if pose.is_present && transform.is_some() && !pose.matches(transform) {
                self.store(pass, entity);
            }
        }
    }
}
