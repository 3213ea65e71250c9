//! Where the state of each object belongs: on which entity, and in which column.

use bevy_ecs::prelude::*;
use netcore::__private::bevy::ObjectHandle;
use netcore::NetId;
use rustc_hash::FxHashMap;

use super::column::ColumnIndex;

#[derive(Clone, Copy)]
pub(crate) struct Binding {
    pub(super) entity: Entity,
    pub(super) column: ColumnIndex,
}

/// The subobjects of components, and the actors of replicated entities, whose column is `Transform`'s.
#[derive(Default)]
pub(super) struct Bindings {
    /// With the handle that each one had, as an object that has ended can be found by none.
    by_id: FxHashMap<NetId, (Binding, ObjectHandle)>,
    /// The same by their handles, for the objects that change. Those are mostly of a few types, whose
    /// tables then take little of the cache.
    by_type: Vec<Table>,
}

/// The objects of one type, all of which are in one column.
#[derive(Clone, Default)]
struct Table {
    column: ColumnIndex,
    rows: Vec<Option<(NetId, Entity)>>,
}

impl Bindings {
    #[inline]
    pub(super) fn get(&self, object: ObjectHandle) -> Option<Binding> {
        let table = self.by_type.get(object.type_index())?;
        let (id, entity) = (*table.rows.get(object.row())?)?;
        (id == object.id()).then_some(Binding { entity, column: table.column })
    }

    /// Returns the binding that the object had.
    pub(super) fn insert(&mut self, object: ObjectHandle, binding: Binding) -> Option<Binding> {
        let old = self.remove(object.id());
        let table = grown_to(&mut self.by_type, object.type_index());
        table.column = binding.column;
        *grown_to(&mut table.rows, object.row()) = Some((object.id(), binding.entity));
        self.by_id.insert(object.id(), (binding, object));
        old
    }

    pub(super) fn remove(&mut self, id: NetId) -> Option<Binding> {
        let (binding, object) = self.by_id.remove(&id)?;
        // Another object may have the row by now.
        self.by_type[object.type_index()].rows[object.row()].take_if(|&mut (it, _)| it == id);
        Some(binding)
    }

    /// Sorted, so that a run repeats.
    pub(super) fn ids(&self) -> Vec<NetId> {
        let mut ids: Vec<_> = self.by_id.keys().copied().collect();
        ids.sort_unstable();
        ids
    }
}

/// An item of a list, which grows to have it.
pub(super) fn grown_to<T: Clone + Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    if items.len() <= index {
        items.resize(index + 1, T::default());
    }
    &mut items[index]
}
