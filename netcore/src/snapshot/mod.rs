//! Saves actors, and restores them in this run of the server or in a later build. Needs the feature
//! `snapshot`.
//!
//! ```
//! use netcore::prelude::*;
//! use netcore::snapshot::Snapshot;
//!
//! #[derive(Replicate, Default)]
//! struct Chest {
//!     #[replicated]
//!     gold: u32,
//! }
//!
//! impl Actor for Chest {}
//!
//! let game = Game::new("islands").actor::<Chest>();
//! let mut today = GameInstance::standalone(game.clone());
//! let chest = today.world().spawn(Chest { gold: 40 });
//! let bytes = today.world().snapshot([chest.id()])?.to_bytes();
//!
//! let mut tomorrow = GameInstance::standalone(game);
//! let restored = tomorrow.world().restore(&Snapshot::from_bytes(&bytes)?)?;
//! let chest = restored.get(chest).unwrap();
//! assert_eq!(tomorrow.world().get(chest).unwrap().gold, 40);
//! # Ok::<(), netcore::snapshot::SnapshotError>(())
//! ```

// The runtime's `world::saving` copies objects out of a world and into one. Here, `methods` and
// `spread` are its public face, `format` has the bytes, `matching` pairs a file's types with the game's,
// `json` prints a snapshot, and `file` and `disk` put it on a disk.
mod disk;
mod file;
mod format;
mod json;
mod matching;
mod methods;
mod spread;

use std::fmt;
use std::sync::Arc;

use netcore_runtime::wire::NetId;
pub use netcore_runtime::world::saving::{Restored, Skipped, SnapshotError};
use netcore_runtime::world::saving::{SavedWorld, Taken};

pub use self::disk::{FileTask, SnapshotFiles};
use self::format::Stored;
pub use self::methods::{CallbackSnapshots, Snapshots};
pub use self::spread::SpreadSnapshot;

/// Some actors as they were at one moment, with their subobjects, settings and links. [`Snapshots`] has
/// the methods that take and restore one. Needs the feature `snapshot`.
///
/// It never changes, is cheap to clone, and can go to another thread.
#[derive(Clone)]
pub struct Snapshot(Arc<Form>);

/// Taking a snapshot holds up the game, so it leaves converting the values to `to_bytes`.
enum Form {
    Taken(Taken),
    Stored(Stored),
}

impl Snapshot {
    fn taken(taken: Taken) -> Self {
        Self(Arc::new(Form::Taken(taken)))
    }

    fn stored(bytes: Vec<u8>) -> Result<Self, SnapshotError> {
        let mut stored = Stored::read(bytes)?;
        stored.convert_ahead();
        Ok(Self(Arc::new(Form::Stored(stored))))
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave, in this or an earlier release, and checks all of it.
    ///
    /// # Errors
    /// If the bytes are no snapshot, of a newer version, corrupt, or over 1 GiB.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SnapshotError> {
        format::check_start(bytes)?;
        Self::stored(bytes.to_vec())
    }

    /// The snapshot in its stored format. For a large one this takes longer than taking it did, so call
    /// it on another thread, as [`SnapshotFiles`] does.
    ///
    /// [`from_bytes`](Self::from_bytes) refuses the result if it is over a limit of the format, which
    /// [`write_file`](Self::write_file) finds out before it writes.
    pub fn to_bytes(&self) -> Vec<u8> {
        match &*self.0 {
            Form::Taken(taken) => format::write(taken),
            Form::Stored(stored) => stored.bytes().to_vec(),
        }
    }

    /// Runs `work` on the snapshot as a file has it.
    fn with_stored<R>(&self, work: impl FnOnce(&Stored) -> R) -> Result<R, SnapshotError> {
        match &*self.0 {
            Form::Taken(taken) => Ok(work(&Stored::read(format::write(taken))?)),
            Form::Stored(stored) => Ok(work(stored)),
        }
    }

    fn saved(&self) -> &SavedWorld {
        match &*self.0 {
            Form::Taken(taken) => &taken.saved,
            Form::Stored(stored) => &stored.saved,
        }
    }

    /// The name given to `Game::new`.
    pub fn game(&self) -> &str {
        match &*self.0 {
            Form::Taken(taken) => &taken.layout.game,
            Form::Stored(stored) => &stored.header.game,
        }
    }

    /// What `Game::version` was given in the build that took it, or nothing.
    pub fn game_version(&self) -> &str {
        match &*self.0 {
            Form::Taken(taken) => &taken.layout.game_version,
            Form::Stored(stored) => &stored.header.game_version,
        }
    }

    /// The map that it was taken in: `""` in a game without maps.
    pub fn map_name(&self) -> &str {
        &self.saved().map
    }

    /// The ids that its actors had when they were saved.
    pub fn actors(&self) -> impl Iterator<Item = NetId> {
        self.saved().actors().map(|objects| objects[0].id)
    }

    /// The actors that [`Snapshots::snapshot`] was given, and that are of a transient type, as players'
    /// controllers are. The stored format does not have this list.
    pub fn left_out(&self) -> &[NetId] {
        match &*self.0 {
            Form::Taken(taken) => &taken.left_out,
            Form::Stored(_) => &[],
        }
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("game", &self.game())
            .field("objects", &self.saved().objects.len())
            .finish_non_exhaustive()
    }
}
