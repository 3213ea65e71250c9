//! Why a snapshot cannot be taken, stored, read or restored.

use std::io;
use std::sync::Arc;

use crate::wire::NetId;

/// Why a snapshot cannot be taken, stored, read or restored. The world and any earlier file are as they
/// were.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// The world is a client's.
    #[error("only a server takes and restores snapshots; use the server's world")]
    NotServer,
    /// An id that was to be saved names no object.
    #[error("{0} is not in the world; leave out the ids of destroyed actors")]
    Missing(NetId),
    /// One of the object's callbacks is running, so the world does not have its value.
    #[error(
        "{object} is in one of its callbacks; do this from a system, or take the snapshot with \
         `ctx.snapshot_with(self, ..)`"
    )]
    Busy {
        /// Its type and id.
        object: String,
    },
    /// A field's value cannot be saved.
    #[error("`{field}` of {object} cannot be saved, as {cause}")]
    Unsavable {
        /// The type and id of the object.
        object: String,
        /// The field's name.
        field: String,
        /// What is wrong with the value.
        cause: String,
    },
    /// The snapshot is over 1 GiB, or its objects would take over 2 GiB of memory to list.
    #[error("the snapshot is too large, at over 1 GiB in a file or 2 GiB in memory; split it up")]
    TooLarge,
    /// The system cannot read or write the file, as when it is missing or the disk is full.
    #[error("the snapshot's file cannot be read or written: {0}")]
    Io(Arc<io::Error>),
    /// Too many files wait for the disk.
    #[error("too many snapshots wait for the disk; let some finish first")]
    QueueFull,
    /// The bytes are of another kind of file, or there are none.
    #[error("the file is not a netcore snapshot")]
    Foreign,
    /// A later release of netcore wrote the file.
    #[error(
        "the snapshot is in version {found} of its format, and this release of netcore reads up to \
         version {supported}; update netcore"
    )]
    Newer {
        /// The file's version.
        found: u32,
        /// The newest that this release reads.
        supported: u32,
    },
    /// The file is cut short, a checksum is wrong, or the content makes no sense.
    #[error("the snapshot is corrupt: {0}")]
    Corrupt(String),
    /// The snapshot is of a game with another name.
    #[error("the snapshot is of the game `{saved}`, not of `{running}`")]
    OtherGame {
        /// The name in the snapshot.
        saved: String,
        /// The name of the `Game` that was to restore it.
        running: String,
    },
    /// The world is between maps.
    #[error("no map has started; restore the snapshot in `on_start` or later")]
    NoMap,
    /// The snapshot is of a level that the server has not built.
    #[error("the server does not have the level `{0}` loaded; load it first")]
    LevelNotLoaded(String),
    /// The world cannot hold so many more objects.
    #[error("the world has no room for {0} more objects; destroy some first")]
    NoRoom(usize),
}

impl SnapshotError {
    /// Whether there is no such file, as before a game's first save.
    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Io(error) if error.kind() == io::ErrorKind::NotFound)
    }
}

impl From<io::Error> for SnapshotError {
    fn from(error: io::Error) -> Self {
        Self::Io(Arc::new(error))
    }
}
