//! The container: a signature, and then blocks that are each compressed and checked.

use std::time::Duration;

use miniz_oxide::{deflate, inflate};

use crate::replay::error::ReplayError;
use crate::stored::Malformed;
use crate::stored::bytes::{Input, Parsed};

pub(in crate::replay) const VERSION: u32 = 2;
pub(in crate::replay) const MAGIC: [u8; 8] = *b"\x89NCRPLY\n";
pub(in crate::replay) const SIGNATURE_LEN: usize = 16;
pub(in crate::replay) const HEAD_LEN: usize = 33;
/// The most that a block holds, before and after compression.
const MAX_BLOCK_BYTES: usize = 256 << 20;
/// Higher levels take much longer, and gain a few percent.
const COMPRESSION: u8 = 2;

/// Times are stored in nanoseconds, which last for 584 years.
pub(in crate::replay) fn nanos(time: Duration) -> u64 {
    time.as_nanos().try_into().unwrap_or(u64::MAX)
}

pub(in crate::replay) fn signature() -> Vec<u8> {
    sealed([&MAGIC[..], &VERSION.to_le_bytes()].concat())
}

/// Reads the version from a file's first bytes. `bytes` may be shorter than a signature.
pub(in crate::replay) fn read_signature(bytes: &[u8]) -> Result<u32, ReplayError> {
    if bytes.is_empty() {
        return Err(ReplayError::Empty);
    } else if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
        return Err(ReplayError::Foreign("replay"));
    }
    let signature = bytes.get(..SIGNATURE_LEN).ok_or(ReplayError::NoFrames)?;
    let version = unsealed(signature).and_then(|it| Input::new(&it[MAGIC.len()..]).array());
    match u32::from_le_bytes(version.map_err(|cause| cause.at(0))?) {
        0 => Err(Malformed("there is no version 0").at(0)),
        found if found > VERSION => Err(ReplayError::Newer { found, supported: VERSION }),
        found => Ok(found),
    }
}

/// Appends a checksum.
fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Checks and removes the checksum at the end.
fn unsealed(bytes: &[u8]) -> Parsed<&[u8]> {
    let (content, _) = (bytes.split_last_chunk())
        .filter(|(content, sum)| crc32fast::hash(content).to_le_bytes() == **sum)
        .ok_or(Malformed("the checksum of a block's head is wrong"))?;
    Ok(content)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::replay) enum BlockKind {
    Header,
    Map,
    /// A frame that starts from nothing.
    Snapshot,
    /// A snapshot that says nothing new, and is read only to seek.
    Checkpoint,
    Frames,
    End,
    /// A kind that a later release has added. Its lower-case code says that it can be skipped.
    Optional,
}

const CODES: [(BlockKind, u8); 6] = [
    (BlockKind::Header, b'H'),
    (BlockKind::Map, b'M'),
    (BlockKind::Snapshot, b'S'),
    (BlockKind::Checkpoint, b'C'),
    (BlockKind::Frames, b'F'),
    (BlockKind::End, b'E'),
];

/// What stands before a block's content.
#[derive(Debug, Clone, Copy)]
pub(in crate::replay) struct BlockHead {
    pub(in crate::replay) kind: BlockKind,
    /// The times of its first and last frame.
    pub(in crate::replay) start: Duration,
    pub(in crate::replay) end: Duration,
    pub(in crate::replay) plain_len: usize,
    pub(in crate::replay) stored_len: usize,
    checksum: u32,
}

/// Compresses `content`, and returns the whole block with its head.
pub(in crate::replay) fn pack(
    kind: BlockKind,
    start: Duration,
    end: Duration,
    content: &[u8],
) -> Parsed<Vec<u8>> {
    let stored = deflate::compress_to_vec(content, COMPRESSION);
    if content.len().max(stored.len()) > MAX_BLOCK_BYTES {
        return Err(Malformed("its state takes over 256 MiB"));
    }
    let mut head: Vec<u8> = CODES.iter().filter(|it| it.0 == kind).map(|it| it.1).collect();
    head.extend([start, end].into_iter().flat_map(|time| nanos(time).to_le_bytes()));
    let words = [content.len() as u32, stored.len() as u32, crc32fast::hash(&stored)];
    head.extend(words.into_iter().flat_map(u32::to_le_bytes));
    debug_assert_eq!(head.len() + size_of::<u32>(), HEAD_LEN, "a head has a code and a checksum");
    Ok([sealed(head), stored].concat())
}

impl BlockHead {
    pub(in crate::replay) fn read(bytes: &[u8; HEAD_LEN]) -> Parsed<Self> {
        let input = Input::new(unsealed(bytes)?);
        let code = input.byte()?;
        let kind = CODES.iter().find(|it| it.1 == code).map(|it| it.0);
        let kind = kind.or(code.is_ascii_lowercase().then_some(BlockKind::Optional));
        let time = || input.array().map(u64::from_le_bytes).map(Duration::from_nanos);
        let word = || input.array().map(u32::from_le_bytes);
        let head = Self {
            kind: kind.ok_or(Malformed("a block is of an unknown kind"))?,
            start: time()?,
            end: time()?,
            plain_len: word()? as usize,
            stored_len: word()? as usize,
            checksum: word()?,
        };
        if head.plain_len.max(head.stored_len) > MAX_BLOCK_BYTES {
            return Err(Malformed("a block is over 256 MiB"));
        }
        Ok(head)
    }

    pub(in crate::replay) fn unpack(&self, stored: &[u8]) -> Parsed<Vec<u8>> {
        if crc32fast::hash(stored) != self.checksum {
            return Err(Malformed("a block's checksum is wrong"));
        }
        let content = inflate::decompress_to_vec_with_limit(stored, self.plain_len + 1).ok();
        content
            .filter(|content| content.len() == self.plain_len)
            .ok_or(Malformed("a block does not inflate to its length"))
    }
}
