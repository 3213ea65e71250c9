//! A place in a replay, and the state there.

use std::time::Duration;

use super::archive::Archive;
use super::changes::FrameChanges;
use crate::replay::ReplayError;
use crate::replay::format::block::BlockKind;
use crate::replay::format::record::RecordCodec;
use crate::replay::format::state::ReplayState;
use crate::replay::schema::ExportedSchema;
use crate::stored::Malformed;
use crate::stored::bytes::{Input, Parsed};

/// The default is before the first frame.
#[derive(Default)]
pub(super) struct Cursor {
    pub(super) state: ReplayState,
    /// The time of the last frame that was read.
    pub(super) time: Duration,
    /// The time between the last two frames. A snapshot, or a frame that took no time, leaves it.
    pub(super) step: Duration,
    /// How many blocks it has entered. The last of them is `content`, of which `at` bytes are read.
    entered: usize,
    content: Vec<u8>,
    at: usize,
}

impl Cursor {
    /// The index of the present map in the archive's `visits`.
    pub(super) fn map(&self, archive: &Archive) -> usize {
        archive.blocks[self.entered.saturating_sub(1)].map
    }

    fn next_block(&self, archive: &Archive) -> Option<usize> {
        // A checkpoint repeats the state that the frames before it led to.
        let is_new = |&at: &usize| archive.blocks[at].head.kind != BlockKind::Checkpoint;
        (self.entered..archive.blocks.len()).find(is_new)
    }

    pub(super) fn next_time(&self, archive: &Archive) -> Option<Duration> {
        if self.at == self.content.len() {
            return self.next_block(archive).map(|at| archive.blocks[at].head.start);
        }
        // What is wrong here is reported when the frame is read.
        let step = Input::new(&self.content[self.at..]).number().unwrap_or(0);
        Some(
            (self.time + Duration::from_nanos(step)).min(archive.blocks[self.entered - 1].head.end),
        )
    }

    /// Applies the next frame, and says whether there was one. After an error it is where it was, or
    /// before the first frame.
    pub(super) fn advance(
        &mut self,
        archive: &mut Archive,
        schema: &ExportedSchema,
        changes: Option<&mut FrameChanges>,
    ) -> Result<bool, ReplayError> {
        if self.at == self.content.len() {
            let Some(block) = self.next_block(archive) else { return Ok(false) };
            self.enter(archive, block)?;
        }
        self.apply(archive, schema, changes).map(|()| true)
    }

    fn enter(&mut self, archive: &mut Archive, block: usize) -> Result<(), ReplayError> {
        self.content = archive.content(archive.blocks[block])?;
        self.entered = block + 1;
        self.at = 0;
        Ok(())
    }

    fn apply(
        &mut self,
        archive: &Archive,
        schema: &ExportedSchema,
        changes: Option<&mut FrameChanges>,
    ) -> Result<(), ReplayError> {
        let block = archive.blocks[self.entered - 1];
        let is_snapshot = self.at == 0 && block.head.kind != BlockKind::Frames;
        if is_snapshot {
            self.state = ReplayState::default();
        }
        let before = if self.at == 0 { block.head.start } else { self.time };
        let applied = self.read_frame(schema, changes, is_snapshot).and_then(|step| {
            let time = Some(before + step).filter(|&time| time <= block.head.end);
            time.ok_or(Malformed("a frame lies outside its block's time"))
        });
        match applied {
            Ok(time) if is_snapshot || time == self.time => self.time = time,
            Ok(time) => {
                self.step = time.saturating_sub(self.time);
                self.time = time;
            }
            Err(cause) => {
                *self = Self::default();
                return Err(cause.at(block.offset));
            }
        }
        Ok(())
    }

    /// Returns the time since the frame before.
    fn read_frame(
        &mut self,
        schema: &ExportedSchema,
        mut changes: Option<&mut FrameChanges>,
        is_snapshot: bool,
    ) -> Parsed<Duration> {
        let frame = Input::new(&self.content[self.at..]);
        let step = Duration::from_nanos(frame.number()?);
        let input = Input::new(frame.run()?);
        let end = self.content.len() - frame.rest().len();
        if let Some(changes) = &mut changes {
            changes.restart(is_snapshot, end - self.at);
        }
        let mut records = RecordCodec::default();
        while let left @ 1.. = input.rest().len() {
            let (id, record) = records.read(&input)?;
            let class = self.state.apply(schema, id, &record)?;
            if let Some(changes) = &mut changes {
                changes.note(&self.state, id, class, record, left - input.rest().len())?;
            }
        }
        self.at = end;
        Ok(step)
    }

    /// Goes to the last frame at or before `time`.
    pub(super) fn seek(
        &mut self,
        archive: &mut Archive,
        schema: &ExportedSchema,
        time: Duration,
    ) -> Result<(), ReplayError> {
        let passed = archive.starts.partition_point(|&at| archive.blocks[at].head.start <= time);
        let start = archive.starts[passed.saturating_sub(1)];
        // If the cursor is between that checkpoint and `time` already, it just reads on.
        if self.entered <= start || self.time > time {
            self.enter(archive, start)?;
            self.apply(archive, schema, None)?;
        }
        while self.next_time(archive).is_some_and(|next| next <= time) {
            self.advance(archive, schema, None)?;
        }
        Ok(())
    }
}
