//! The methods that take and restore snapshots.

use netcore_runtime::wire::NetId;
use netcore_runtime::world::saving::{self, Lent, RestoreMode, SkipList, saved_layout};
use netcore_runtime::world::{Ctx, Replicate, World};

use super::matching::Matched;
use super::{Form, Restored, Snapshot, SnapshotError};
use crate::sealed::WorldAccess;

/// Takes and restores snapshots, on a server's [`World`] or a [`Ctx`]. It is in the prelude. Needs the
/// feature `snapshot`.
///
/// # Errors
/// Every method fails on a client, and if it needs an object whose callback is running. Taking a
/// snapshot also fails if a value or the whole is over a limit. An error changes nothing in the world.
pub trait Snapshots: WorldAccess {
    /// Saves these actors with their subobjects. A subobject's id stands for its actor.
    ///
    /// An actor of a transient type is listed in [`Snapshot::left_out`]. Given every actor, it also saves
    /// which of the levels' actors were destroyed.
    ///
    /// # Errors
    /// Also if an id names no object.
    fn snapshot(&self, actors: impl IntoIterator<Item = NetId>) -> Result<Snapshot, SnapshotError> {
        saving::save_actors(self.as_world(), &mut actors.into_iter(), None).map(Snapshot::taken)
    }

    /// Saves the world without its players: their controllers and states, their pawns, and all that
    /// those pawns own. [`SpreadSnapshot`](super::SpreadSnapshot) does the same over several frames.
    fn snapshot_world(&self) -> Result<Snapshot, SnapshotError> {
        saving::save_world(self.as_world(), None).map(Snapshot::taken)
    }

    /// As [`snapshot_world`](Self::snapshot_world), for the actors that were placed in one level or
    /// spawned into it.
    ///
    /// # Panics
    /// If the `Game` has no level of this name.
    #[track_caller]
    fn snapshot_level(&self, name: &str) -> Result<Snapshot, SnapshotError> {
        saving::save_level(self.as_world(), name).map(Snapshot::taken)
    }

    /// Saves what a world's snapshot lacks of one player: their pawn, and then all that it owns. It is
    /// empty if they have no pawn.
    fn snapshot_player(&self, controller: impl Into<NetId>) -> Result<Snapshot, SnapshotError> {
        saving::save_player(self.as_world(), controller.into()).map(Snapshot::taken)
    }

    /// Spawns the snapshot's actors under new ids. All have their values and links before the first
    /// `begin_play`. A level's actor that is still there gets its saved state instead.
    ///
    /// # Errors
    /// Also between maps, if the snapshot is of another game or of a level that is not loaded, and if
    /// the world has no room.
    fn restore(&mut self, snapshot: &Snapshot) -> Result<Restored, SnapshotError> {
        restore(self.as_world_mut(), snapshot, RestoreMode::Add)
    }

    /// As [`restore`](Self::restore), but first ends every spawned actor that a snapshot of this world
    /// would have. So a running world goes back to a save, and its players stay.
    fn revert_to(&mut self, snapshot: &Snapshot) -> Result<Restored, SnapshotError> {
        restore(self.as_world_mut(), snapshot, RestoreMode::Replace)
    }
}

impl Snapshots for World {}
impl<T> Snapshots for Ctx<'_, T> {}

fn restore(
    world: &mut World,
    snapshot: &Snapshot,
    mode: RestoreMode,
) -> Result<Restored, SnapshotError> {
    let layout = saved_layout(world);
    let mut skipped = SkipList::default();
    if let Form::Taken(taken) = &*snapshot.0
        && taken.layout == layout
    {
        return saving::restore(world, &taken.saved, taken, skipped, mode);
    }
    snapshot.with_stored(|stored| {
        let matched = Matched::new(stored, &layout, &mut skipped)?;
        saving::restore(world, &stored.saved, &matched, skipped, mode)
    })?
}

/// Takes a snapshot that has the object whose callback is running. The world lacks that object's value
/// meanwhile, so pass `self`. It is in the prelude. Needs the feature `snapshot`.
pub trait CallbackSnapshots<T>: WorldAccess {
    /// As [`Snapshots::snapshot`]: `ctx.snapshot_with(self, [ctx.this().id()])`.
    fn snapshot_with(
        &self,
        this: &T,
        actors: impl IntoIterator<Item = NetId>,
    ) -> Result<Snapshot, SnapshotError>;

    /// As [`Snapshots::snapshot_world`].
    fn snapshot_world_with(&self, this: &T) -> Result<Snapshot, SnapshotError>;
}

impl<T: Replicate> CallbackSnapshots<T> for Ctx<'_, T> {
    fn snapshot_with(
        &self,
        this: &T,
        actors: impl IntoIterator<Item = NetId>,
    ) -> Result<Snapshot, SnapshotError> {
        let lent = Lent { id: self.this().id(), value: this };
        saving::save_actors(self, &mut actors.into_iter(), Some(lent)).map(Snapshot::taken)
    }

    fn snapshot_world_with(&self, this: &T) -> Result<Snapshot, SnapshotError> {
        let lent = Lent { id: self.this().id(), value: this };
        saving::save_world(self, Some(lent)).map(Snapshot::taken)
    }
}
