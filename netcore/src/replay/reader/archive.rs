//! A file's blocks. Opening reads their heads alone, so a file needs no index that a crash could lose.

use std::io::{Read, Seek, SeekFrom};
use std::time::Duration;

use netcore_runtime::endpoints::MapOutline;

use super::MapVisit;
use crate::replay::ReplayError;
use crate::replay::format::block::{BlockHead, BlockKind, HEAD_LEN, SIGNATURE_LEN, read_signature};
use crate::replay::format::map;
use crate::replay::schema::Header;
use crate::stored::Malformed;

const MAX_MAPS: usize = 65_536;

pub(super) trait ReplaySource: Read + Seek + Send {}

impl<T: Read + Seek + Send> ReplaySource for T {}

#[derive(Clone, Copy)]
pub(super) struct IndexedBlock {
    pub(super) offset: u64,
    pub(super) head: BlockHead,
    /// The index of its map in `visits`.
    pub(super) map: usize,
}

pub(super) struct Archive {
    source: Box<dyn ReplaySource>,
    pub(super) len: u64,
    pub(super) version: u32,
    pub(super) is_complete: bool,
    /// Snapshots, checkpoints and frames, in the order of time. The first is a snapshot.
    pub(super) blocks: Vec<IndexedBlock>,
    /// The indices in `blocks` of the snapshots and checkpoints, from which reading can start.
    pub(super) starts: Vec<usize>,
    pub(super) visits: Vec<MapVisit>,
    maps: Vec<IndexedBlock>,
}

impl Archive {
    pub(super) fn open(mut source: Box<dyn ReplaySource>) -> Result<(Self, Header), ReplayError> {
        let mut signature = Vec::new();
        source.rewind()?;
        source.by_ref().take(SIGNATURE_LEN as u64).read_to_end(&mut signature)?;
        let version = read_signature(&signature)?;
        let len = source.seek(SeekFrom::End(0))?;
        let mut archive = Self {
            source,
            len,
            version,
            is_complete: false,
            blocks: Vec::new(),
            starts: Vec::new(),
            visits: Vec::new(),
            maps: Vec::new(),
        };

        let first = archive.block_at(SIGNATURE_LEN as u64)?.ok_or(ReplayError::NoFrames)?;
        if first.head.kind != BlockKind::Header {
            return Err(Malformed("it does not start with its header").at(first.offset));
        }
        let header = Header::from_json(&archive.content(first)?)
            .map_err(|cause| ReplayError::Corrupt { offset: first.offset, cause })?;
        archive.scan(first)?;
        if archive.blocks.is_empty() {
            return Err(ReplayError::NoFrames);
        }
        debug_assert_eq!(archive.starts.first(), Some(&0), "the first block is a snapshot");
        tracing::trace!(
            version,
            blocks = archive.blocks.len(),
            is_complete = archive.is_complete,
            "replay opened"
        );
        Ok((archive, header))
    }

    /// Reads the head of the block at `offset`. Returns `None` if the file ends before the block does.
    fn block_at(&mut self, offset: u64) -> Result<Option<IndexedBlock>, ReplayError> {
        let mut head = [0; HEAD_LEN];
        let Some(left) = self.len.checked_sub(offset + HEAD_LEN as u64) else { return Ok(None) };
        self.source.seek(SeekFrom::Start(offset))?;
        self.source.read_exact(&mut head)?;
        // After a loss of power, a file can be longer than what reached the disk.
        if head == [0; HEAD_LEN] {
            return Ok(None);
        }
        let head = BlockHead::read(&head).map_err(|cause| cause.at(offset))?;
        let map = self.maps.len().saturating_sub(1);
        Ok((head.stored_len as u64 <= left).then_some(IndexedBlock { offset, head, map }))
    }

    /// Lists the blocks after `last`, and checks that their kinds and times are in order.
    fn scan(&mut self, mut last: IndexedBlock) -> Result<(), ReplayError> {
        let mut needs_snapshot = true;
        while let Some(block) =
            self.block_at(last.offset + (HEAD_LEN + last.head.stored_len) as u64)?
        {
            let BlockHead { kind, start, end, .. } = block.head;
            let is_in_order = match kind {
                BlockKind::Header => false,
                BlockKind::Map => self.maps.len() < MAX_MAPS,
                BlockKind::Snapshot => !self.maps.is_empty(),
                BlockKind::Checkpoint | BlockKind::Frames => !needs_snapshot,
                BlockKind::End | BlockKind::Optional => true,
            };
            let is_timely = self.duration() <= start
                && start <= end
                && (!self.blocks.is_empty() || start.is_zero());
            if !is_in_order || !(is_timely || kind == BlockKind::Optional) {
                return Err(Malformed("a block is out of order").at(block.offset));
            }
            match kind {
                BlockKind::Map => {
                    self.maps.push(block);
                    let name = self.map(self.maps.len() - 1)?.name;
                    self.visits.push(MapVisit { time: start, name });
                    needs_snapshot = true;
                }
                BlockKind::Snapshot | BlockKind::Checkpoint => {
                    self.starts.push(self.blocks.len());
                    self.blocks.push(block);
                    needs_snapshot = false;
                }
                BlockKind::Frames => self.blocks.push(block),
                BlockKind::End => {
                    self.content(block)?;
                    self.is_complete = true;
                    break;
                }
                BlockKind::Header | BlockKind::Optional => {}
            }
            last = block;
        }
        // The cut may lie between a map and its first frame.
        self.visits.truncate(self.blocks.last().map_or(0, |block| block.map + 1));
        Ok(())
    }

    pub(super) fn duration(&self) -> Duration {
        self.blocks.last().map_or(Duration::ZERO, |block| block.head.end)
    }

    /// Reads a block's content, checks it and inflates it.
    pub(super) fn content(&mut self, block: IndexedBlock) -> Result<Vec<u8>, ReplayError> {
        let mut stored = vec![0; block.head.stored_len];
        self.source.seek(SeekFrom::Start(block.offset + HEAD_LEN as u64))?;
        self.source.read_exact(&mut stored)?;
        block.head.unpack(&stored).map_err(|cause| cause.at(block.offset))
    }

    pub(super) fn map(&mut self, visit: usize) -> Result<MapOutline, ReplayError> {
        let block = self.maps[visit];
        map::read(&self.content(block)?).map_err(|cause| cause.at(block.offset))
    }
}
