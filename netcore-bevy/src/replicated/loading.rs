//! From netcore to the app: the objects that stand for entities and components.

use bevy_ecs::prelude::*;
use netcore::__private::bevy::{ObjectHandle, find_handle, written_handles};
use netcore::NetId;

use super::Columns;
use super::actors::{ActorKind, CallTarget};
use super::bindings::Binding;
use super::column::ColumnIndex;
use super::game::Listing;
use super::markers::Replicated;
use super::pass::{Pass, queue_insert};
use super::references::Target;
use super::transforms::TRANSFORMS;
use crate::components::NetObject;

/// What an object is to the app.
pub(crate) enum Purpose {
    /// It gets an entity that mirrors it.
    Mirrored,
    Entity(&'static ActorKind),
    Component(ColumnIndex),
    /// A part of netcore's or the plugin's own on a replicated entity.
    Internal,
}

impl Columns {
    pub(crate) fn purpose(&self, net: &netcore::World, id: NetId) -> Option<Purpose> {
        let info = net.type_of(id)?;
        let Some(listing) = Listing::of(net) else { return Some(Purpose::Mirrored) };
        if let Some(&column) = self.by_state.get(&info.rust_type()) {
            return Some(Purpose::Component(column));
        }
        if let Some(kind) = listing.kind_of(info.rust_type()) {
            return Some(Purpose::Entity(kind));
        }
        let actor = net.actor_of(id).and_then(|actor| net.type_of(actor));
        let is_internal = actor.and_then(|actor| listing.kind_of(actor.rust_type())).is_some()
            && (info.name().starts_with("Netcore") || net.get(id.cast::<CallTarget>()).is_some());
        Some(if is_internal { Purpose::Internal } else { Purpose::Mirrored })
    }

    /// Spawns the entity for an actor that came from the server or from a snapshot.
    pub(crate) fn spawn(
        &mut self,
        pass: &mut Pass<'_, '_>,
        id: NetId,
        kind: &'static ActorKind,
    ) -> Entity {
        let entity = pass.world.spawn_empty().id();
        let pose = (kind.pose)(&pass.net, id).and_then(|pose| pose.shown().transform());
        pass.entities.insert(id, entity, kind.rust_type, Some(kind));
        self.bind_to(pass, id, Binding { entity, column: TRANSFORMS });
        match pose {
            Some(transform) => queue_insert(pass.queue, entity, (NetObject(id), transform)),
            None => queue_insert(pass.queue, entity, NetObject(id)),
        }
        entity
    }

    /// Inserts the last components of an entity that `spawn` has made.
    pub(crate) fn complete(pass: &mut Pass<'_, '_>, entity: Entity) {
        let Some((_, kind)) = pass.entities.replicated(entity) else { return };
        let inputs = Listing::of(&pass.net).into_iter().flat_map(|listing| &listing.inputs);
        for input in inputs.filter(|input| input.actor.rust_type == kind.rust_type) {
            (input.insert)(pass.queue, entity);
        }
        queue_insert(pass.queue, entity, Replicated);
    }

    /// Has the components of an object put on the entity that it got in place of a lost one.
    pub(crate) fn rebind_all(&mut self, pass: &mut Pass<'_, '_>, parent: NetId) {
        for (column, component) in self.derived.clone() {
            if let Some(id) = (component.find)(&pass.net, parent) {
                self.bind(pass, id, column);
            }
        }
    }

    /// Has a subobject's component put on its parent's entity, unless it is there.
    pub(crate) fn bind(&mut self, pass: &mut Pass<'_, '_>, id: NetId, column: ColumnIndex) {
        let parent = pass.net.parent(id);
        let Some(entity) = parent.and_then(|parent| pass.entities.entity(parent)) else { return };
        if let Some(object) = self.bind_to(pass, id, Binding { entity, column }) {
            self.stale[column].push((object, entity));
        }
    }

    /// Returns the object if the binding is new.
    pub(super) fn bind_to(
        &mut self,
        pass: &mut Pass<'_, '_>,
        id: NetId,
        binding: Binding,
    ) -> Option<ObjectHandle> {
        let object = find_handle(&pass.net, id)?;
        let column = &mut self.columns[binding.column];
        match pass.ledger.bindings.insert(object, binding) {
            Some(old) if old.entity == binding.entity => return None,
            Some(old) => column.unbind(pass, id, old.entity),
            None => {}
        }
        column.bind(pass, (object, binding.entity));
        Some(object)
    }

    /// Removes the component of a subobject that has ended, if it had one.
    pub(crate) fn unbind(&mut self, pass: &mut Pass<'_, '_>, id: NetId) {
        if let Some(Binding { entity, column }) = pass.ledger.bindings.remove(id) {
            self.columns[column].unbind(pass, id, entity);
        }
    }

    /// For an entity that stays when its actor ends.
    pub(super) fn forget_subobjects(&mut self, pass: &mut Pass<'_, '_>, entity: Entity) {
        for column in 0..self.columns.len() {
            if let Some(id) = self.columns[column].subobject(entity) {
                self.unbind(pass, id);
            }
        }
    }

    /// Takes every object for changed, as the feed has overflowed.
    pub(crate) fn note_overflow(&mut self, pass: &mut Pass<'_, '_>) {
        for id in pass.ledger.bindings.ids() {
            let Some(object) = find_handle(&pass.net, id) else {
                self.unbind(pass, id);
                continue;
            };
            // A copy that has gone and come back has another handle.
            if pass.ledger.bindings.get(object).is_none()
                && let Some(binding) = pass.ledger.bindings.remove(id)
            {
                self.bind_to(pass, id, binding);
            }
            if !pass.net.is_server() {
                self.note_stale(pass, id);
            }
        }
    }

    /// Has an object loaded, if it is an entity's or a component's.
    pub(crate) fn note_stale(&mut self, pass: &Pass<'_, '_>, id: NetId) {
        self.note_all_stale(pass, find_handle(&pass.net, id).as_slice(), |_| true);
    }

    /// As `note_stale`, for those whose bindings are wanted.
    #[inline]
    pub(crate) fn note_all_stale(
        &mut self,
        pass: &Pass<'_, '_>,
        objects: &[ObjectHandle],
        is_wanted: impl Fn(Binding) -> bool,
    ) {
        let bindings = &pass.ledger.bindings;
        for &object in objects {
            if let Some(binding) = bindings.get(object).filter(|&binding| is_wanted(binding)) {
                self.stale[binding.column].push((object, binding.entity));
            }
        }
    }

    /// Whether an object is an entity's or a component's.
    #[inline]
    pub(crate) fn is_bound(pass: &Pass<'_, '_>, id: NetId) -> bool {
        find_handle(&pass.net, id).is_some_and(|object| pass.ledger.bindings.get(object).is_some())
    }

    /// Those of the objects that are neither an entity's nor a component's.
    pub(crate) fn unbound(
        pass: &Pass<'_, '_>,
        objects: Vec<ObjectHandle>,
    ) -> impl Iterator<Item = NetId> {
        let bindings = &pass.ledger.bindings;
        objects.into_iter().filter(|&it| bindings.get(it).is_none()).map(ObjectHandle::id)
    }

    /// Has the components loaded that name an object whose entity has come or gone.
    pub(crate) fn note_turnover(&mut self, pass: &mut Pass<'_, '_>) {
        for (id, entity) in std::mem::take(&mut pass.entities.turnover) {
            if pass.entities.id(entity).is_none() {
                pass.ledger.references.forget(entity);
            }
            for (column, holder) in pass.ledger.references.holders(Target::Object(id)) {
                if let Some(subobject) = self.columns[column].subobject(holder) {
                    self.note_stale(pass, subobject);
                }
            }
        }
    }

    /// On a server, the objects that others have written to since the last send, such as a snapshot.
    pub(crate) fn written_by_others(&self, pass: &mut Pass<'_, '_>) -> Vec<NetId> {
        if self.columns.is_empty() || !pass.net.is_server() {
            return Vec::new();
        }
        let mut written = pass.net.written_objects();
        pass.ledger.stored.sort_unstable();
        written.retain(|id| pass.ledger.stored.binary_search(id).is_err());
        written
    }

    /// Has what interpolation, prediction and owners have just written loaded.
    pub(crate) fn note_update(&mut self, pass: &Pass<'_, '_>) {
        if self.columns.is_empty() {
            return;
        }
        let is_server = pass.net.is_server();
        let is_written: Vec<bool> =
            self.columns.iter().map(|column| column.is_written_in_update(is_server)).collect();
        let has_ticks = Listing::of(&pass.net).is_some_and(Listing::has_simulation);
        if !has_ticks && !is_written.contains(&true) {
            return;
        }
        self.note_all_stale(pass, &written_handles(&pass.net), |Binding { entity, column }| {
            let kind = || pass.entities.replicated(entity).map(|(_, kind)| kind);
            is_written[column] || column == TRANSFORMS && kind().is_some_and(|it| it.is_predicted)
        });
    }

    /// Loads all that has been noted.
    pub(crate) fn load(&mut self, pass: &mut Pass<'_, '_>) {
        for (column, rows) in self.columns.iter_mut().zip(&mut self.stale) {
            if !rows.is_empty() {
                column.load(pass, rows);
                rows.clear();
            }
        }
    }
}
