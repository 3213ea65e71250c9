//! A column is all that the plugin does for one type of component.

use bevy_ecs::prelude::*;
use netcore::__private::bevy::ObjectHandle;
use netcore::NetId;

use super::pass::Pass;

/// A column's place among all of them, which is the order in which they are copied.
pub(crate) type ColumnIndex = usize;

/// An object, and the entity that its state belongs on.
pub(crate) type Row = (ObjectHandle, Entity);

/// To *store* is to copy from a component to netcore's world, and to *load* is the reverse. A column
/// whose component only the server has loads nothing.
pub(crate) trait Column: Send {
    /// Stores all that the app has changed, or undoes it where this machine has no say.
    fn store_changes(&mut self, pass: &mut Pass<'_, '_>);

    /// Stores one entity's component, if it has one.
    fn store_present(&mut self, pass: &mut Pass<'_, '_>, entity: Entity);

    /// Loads the rows. It inserts a component that is missing.
    fn load(&mut self, _pass: &mut Pass<'_, '_>, _rows: &[Row]) {}

    /// The subobject that an entity's component is sent as.
    fn subobject(&self, _entity: Entity) -> Option<NetId> {
        None
    }

    /// Notes that an entity's component is sent in an object.
    fn bind(&mut self, _pass: &Pass<'_, '_>, _row: Row) {}

    /// Forgets a subobject, and removes its component if the entity is to stay.
    fn unbind(&mut self, _pass: &mut Pass<'_, '_>, _id: NetId, _entity: Entity) {}

    /// Whether netcore writes to its objects in an update, on a server or else on a client.
    fn is_written_in_update(&self, _is_server: bool) -> bool {
        false
    }

    /// What a tick must load, and then give to `store_simulated`. It adds the entities that it
    /// predicts to `predicted`.
    fn simulated(&self, _pass: &Pass<'_, '_>, _predicted: &mut Vec<Entity>) -> Vec<Row> {
        Vec::new()
    }

    /// Stores those rows whose component has changed since `loaded`.
    fn store_simulated(
        &mut self,
        _pass: &mut Pass<'_, '_>,
        _rows: &[Row],
        _loaded: bevy_ecs::change_detection::Tick,
    ) {
    }
}
