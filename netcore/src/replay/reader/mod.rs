//! Reads a replay without the game's code.
//!
//! `archive` finds the file's blocks, and `cursor` moves through their frames. `changes` keeps what
//! the last frame did. `frame`, `event` and `object` are the public views of those.

mod archive;
pub(super) mod changes;
mod cursor;
mod event;
mod frame;
mod object;

use std::fmt;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;
use std::time::{Duration, SystemTime};

use netcore_runtime::endpoints::MapOutline;
use netcore_runtime::wire::NetId;

use self::archive::Archive;
use self::changes::FrameChanges;
use self::cursor::Cursor;
pub use self::event::{Event, EventKind};
pub use self::frame::Frame;
pub use self::object::Object;
use super::format::block::MAGIC;
use super::format::state::ReplayState;
use super::schema::{Header, MAX_SCHEMA_BYTES};
use super::{ExportedSchema, ReplayError};

/// A replay file, and a place in it. It needs none of the game's code; [`Playback`](super::Playback)
/// plays it in the game. Needs the feature `replay`.
///
/// A new one is before its first frame, and has no objects yet. In all the names that it gives, a
/// character that could command a terminal is spelled out.
///
/// ```no_run
/// use std::time::Duration;
/// use netcore::replay::Replay;
///
/// let mut replay = Replay::open("match.replay")?;
/// replay.seek(Duration::from_secs(90))?;
/// for actor in replay.actors() {
///     println!("{} is at {:?}", actor.type_name(), actor.location());
/// }
/// # Ok::<(), netcore::replay::ReplayError>(())
/// ```
pub struct Replay {
    archive: Archive,
    header: Header,
    cursor: Cursor,
    changes: FrameChanges,
}

/// A map that a replay goes through. Needs the feature `replay`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct MapVisit {
    /// When it starts.
    pub time: Duration,
    /// Empty in a game that lists no maps.
    pub name: String,
}

impl Replay {
    /// Opens a file. One that was cut short, or is still being written, ends at its last whole block.
    ///
    /// # Errors
    /// If it cannot be read, or is empty, no replay, of a newer version or corrupt. Damage within a
    /// block of frames is found when that block is read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        Self::from_reader(File::open(path)?)
    }

    /// As [`Replay::open`], for bytes from elsewhere, such as in a `std::io::Cursor`.
    ///
    /// # Errors
    /// As [`Replay::open`].
    pub fn from_reader(source: impl Read + Seek + Send + 'static) -> Result<Self, ReplayError> {
        let (archive, header) = Archive::open(Box::new(source))?;
        Ok(Self { archive, header, cursor: Cursor::default(), changes: FrameChanges::default() })
    }

    /// The game time from its first frame to its last.
    pub fn duration(&self) -> Duration {
        self.archive.duration()
    }

    /// False if it was cut short, or is still being written.
    pub fn is_complete(&self) -> bool {
        self.archive.is_complete
    }

    /// The version of the file's format.
    pub fn format_version(&self) -> u32 {
        self.archive.version
    }

    /// The size of the file.
    pub fn file_bytes(&self) -> u64 {
        self.archive.len
    }

    /// When the recording began, by the server's clock.
    pub fn recorded_at(&self) -> Option<SystemTime> {
        SystemTime::UNIX_EPOCH.checked_add(self.header.recorded_at)
    }

    /// The schema of the game that it was recorded from.
    pub fn schema(&self) -> &ExportedSchema {
        &self.header.schema
    }

    /// Its maps, in their order. There is at least one.
    pub fn maps(&self) -> &[MapVisit] {
        &self.archive.visits
    }

    /// Reads every block, and checks its checksum. `progress` is told how far in time it has got.
    ///
    /// # Errors
    /// The first block that is damaged.
    pub fn verify(&mut self, mut progress: impl FnMut(Duration)) -> Result<(), ReplayError> {
        for at in 0..self.archive.blocks.len() {
            let block = self.archive.blocks[at];
            self.archive.content(block)?;
            progress(block.head.end);
        }
        Ok(())
    }

    /// The time of the last frame that was read.
    pub fn time(&self) -> Duration {
        self.cursor.time
    }

    /// The name of the present map.
    pub fn map_name(&self) -> &str {
        &self.maps()[self.visit()].name
    }

    /// Goes to the last frame at or before `time`, from the checkpoint before it.
    ///
    /// # Errors
    /// If a block on the way cannot be read. Other places may still be reached.
    pub fn seek(&mut self, time: Duration) -> Result<(), ReplayError> {
        self.cursor.seek(&mut self.archive, &self.header.schema, time)
    }

    /// Goes back to before the first frame.
    pub fn rewind(&mut self) {
        self.cursor = Cursor::default();
    }

    /// Goes on by one frame, and tells what happened in it. `None` at the end.
    ///
    /// # Errors
    /// If its block cannot be read.
    pub fn next_frame(&mut self) -> Result<Option<Frame<'_>>, ReplayError> {
        if !self.cursor.advance(&mut self.archive, &self.header.schema, Some(&mut self.changes))? {
            return Ok(None);
        }
        Ok(Some(Frame {
            time: self.time(),
            map_name: self.map_name(),
            schema: self.schema(),
            changes: &self.changes,
        }))
    }

    /// The actors that there are now, in the order of their ids.
    pub fn actors(&self) -> impl Iterator<Item = Object<'_>> {
        let state = self.state();
        let schema = self.schema();
        state.actors().map(move |(id, entry)| Object { id, entry, state, schema })
    }

    /// An actor or a subobject, if it is there now.
    pub fn object(&self, id: impl Into<NetId>) -> Option<Object<'_>> {
        let id = id.into();
        let state = self.state();
        let schema = self.schema();
        state.entries.get(&id).map(|entry| Object { id, entry, state, schema })
    }
}

/// What playback needs beyond the public methods.
impl Replay {
    pub(super) fn state(&self) -> &ReplayState {
        &self.cursor.state
    }

    pub(super) fn changes(&self) -> &FrameChanges {
        &self.changes
    }

    pub(super) fn next_time(&self) -> Option<Duration> {
        self.cursor.next_time(&self.archive)
    }

    /// How long the server's last frame was.
    pub(super) fn step(&self) -> Duration {
        self.cursor.step
    }

    pub(super) fn server_time(&self, time: Duration) -> Duration {
        self.header.server_time + time
    }

    /// The place of the present map among [`Replay::maps`].
    pub(super) fn visit(&self) -> usize {
        self.cursor.map(&self.archive)
    }

    pub(super) fn map_outline(&mut self) -> Result<MapOutline, ReplayError> {
        self.archive.map(self.visit())
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Replay").field("game", &self.schema().game()))
            .field("time", &self.time())
            .field("duration", &self.duration())
            .finish_non_exhaustive()
    }
}

impl ExportedSchema {
    /// Reads a schema file, or the schema of a replay.
    ///
    /// # Errors
    /// If the file cannot be read, or is empty, neither of the two, of a newer version or corrupt.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        let mut file = File::open(path)?;
        let mut bytes = Vec::new();
        Read::by_ref(&mut file).take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
        if bytes == MAGIC {
            return Ok(Replay::from_reader(file)?.header.schema);
        }
        // As UTF-16 it takes twice the bytes.
        file.take(2 * MAX_SCHEMA_BYTES as u64).read_to_end(&mut bytes)?;
        Self::from_bytes(&bytes)
    }
}
