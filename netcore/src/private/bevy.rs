//! What the Bevy plugin needs to follow a world. It visits each changed object in every frame, so it
//! names them by handles, where an id would take a look-up in a hash table.

use netcore_runtime::wire::NetId;
pub use netcore_runtime::wire::prefetch_whole;
pub use netcore_runtime::world::ObjectHandle;
use netcore_runtime::world::{PredictionView, Replicate, World, WorldInternals};

use crate::movement::Interpolated;

/// Turns the change feed on, and empties it. The plugin needs it for any game that it is given.
pub fn restart_feed(world: &mut World) {
    world.restart_feed();
}

/// The actors whose owner, role or attachment may have changed. It spares the plugin asking that of
/// each one that moves.
pub fn drain_relinked(world: &mut World) -> Vec<NetId> {
    world.drain_relinked()
}

/// The copies that the server has updated, which the feed leaves out after [`restart_feed`].
pub fn drain_updated(world: &mut World) -> Vec<ObjectHandle> {
    world.drain_updated()
}

/// As [`World::written_objects`].
pub fn written_handles(world: &World) -> Vec<ObjectHandle> {
    world.written_handles()
}

/// The handle of an object that game code can find.
#[inline]
pub fn find_handle(world: &World, id: NetId) -> Option<ObjectHandle> {
    PredictionView::of(world).find_present(id)
}

/// As [`World::get`].
#[inline]
pub fn get_by_handle<T: Replicate>(world: &World, object: ObjectHandle) -> Option<&T> {
    world.get_by_handle(object)
}

/// Prefetches what [`Interpolated::shown`] will read.
#[inline]
pub fn prefetch_shown<T>(field: &Interpolated<T>) {
    field.prefetch_shown();
}
