//! Why a replay cannot be written, read or played.

use std::io;
use std::sync::Arc;

use crate::stored::Malformed;

/// Why a recording did not start, or stopped by itself. The game goes on.
/// Needs the feature `replay`.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum RecordError {
    /// The world is a client's.
    #[error("only a server can record; start the recording on the server's world")]
    NotServer,
    /// The file cannot be made or written, as when the disk is full.
    #[error("the replay cannot be written: {0}")]
    Io(Arc<io::Error>),
    /// The world or one of its frames is over a limit of the format.
    #[error("the game cannot be recorded, as {0}")]
    Unrecordable(&'static str),
    /// It was stopped before the server had sent anything.
    #[error("nothing was recorded; let the server tick before the recording is finished")]
    NoFrames,
}

impl From<io::Error> for RecordError {
    fn from(error: io::Error) -> Self {
        Self::Io(Arc::new(error))
    }
}

/// Why a replay or an exported schema cannot be read or played. Needs the feature `replay`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// The system cannot open or read the file.
    #[error("the file cannot be read: {0}")]
    Io(#[from] io::Error),
    /// The file has no bytes.
    #[error("the file is empty")]
    Empty,
    /// The file is of another kind than the one named.
    #[error("the file is not a netcore {0}")]
    Foreign(&'static str),
    /// A later release of netcore wrote the file.
    #[error(
        "the file is in version {found} of its format, and this release of netcore reads up to \
         version {supported}; update netcore"
    )]
    Newer {
        /// The file's version.
        found: u32,
        /// The newest that this release reads.
        supported: u32,
    },
    /// The file was cut so short that nothing is left to play.
    #[error("the file is cut off before its first frame")]
    NoFrames,
    /// A checksum is wrong, or the content makes no sense.
    #[error("the file is corrupt at byte {offset}: {cause}")]
    Corrupt {
        /// Where the damaged block starts.
        offset: u64,
        /// What is wrong with it.
        cause: String,
    },
    /// The file says that it is a schema, but is not as one should be.
    #[error("the schema is corrupt: {0}")]
    CorruptSchema(String),
    /// The replay is of a game with another name.
    #[error("the replay is of the game `{recorded}`, not of `{playing}`")]
    OtherGame {
        /// The name in the file.
        recorded: String,
        /// The name of the `Game` that was to play it.
        playing: String,
    },
    /// The game's loader failed for one of the replay's maps.
    #[error("the map `{map}` cannot be loaded: {cause}")]
    LoadFailed {
        /// The map's name.
        map: String,
        /// What the loader said.
        cause: String,
    },
}

impl Malformed {
    pub(super) fn at(self, offset: u64) -> ReplayError {
        ReplayError::Corrupt { offset, cause: self.0.into() }
    }
}

impl From<Malformed> for RecordError {
    fn from(Malformed(cause): Malformed) -> Self {
        Self::Unrecordable(cause)
    }
}
