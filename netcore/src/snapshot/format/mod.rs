//! The bytes of a snapshot, as `docs/reference/formats.md` lays them out.
//!
//! Stored files must open in every later release. So what a version means never changes: an addition is
//! a new key in the header or a new setting, and anything else raises [`VERSION`] and keeps the old
//! reading beside the new.
//!
//! This file has the envelope. Inside are a `header`, and then the objects (`read`, `write`), some of
//! which have `extras`.

mod extras;
mod header;
mod memory;
mod read;
mod write;

use netcore_runtime::world::saving::{MAX_SNAPSHOT_BYTES, SnapshotError};

pub(super) use self::header::{FieldHeader, TypeHeader};
pub(super) use self::read::Stored;
pub(super) use self::write::write;
use crate::stored::Malformed;
use crate::stored::bytes::Input;

pub(super) const VERSION: u32 = 1;
const MAGIC: [u8; 8] = *b"\x89NCSNAP\n";
/// The magic, the version, and the checksum of those.
const SIGNATURE_LEN: usize = 16;
/// The signature, and the length and checksum of the content.
pub(super) const ENVELOPE_LEN: usize = SIGNATURE_LEN + 12;

fn corrupt(Malformed(cause): Malformed) -> SnapshotError {
    SnapshotError::Corrupt(cause.into())
}

/// Fills in the envelope, for which the first bytes of `file` have kept room.
fn seal(file: &mut [u8]) {
    let (envelope, content) = file.split_at_mut(ENVELOPE_LEN);
    let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes.extend((content.len() as u64).to_le_bytes());
    bytes.extend(crc32fast::hash(content).to_le_bytes());
    envelope.copy_from_slice(&bytes);
}

/// Refuses a file by its first bytes and its length, before it is copied or read to its end.
pub(super) fn check_start(file: &[u8]) -> Result<(), SnapshotError> {
    if file.is_empty() || !MAGIC.starts_with(&file[..file.len().min(MAGIC.len())]) {
        return Err(SnapshotError::Foreign);
    }
    if file.len() < SIGNATURE_LEN {
        return Err(corrupt(Malformed("it is cut short")));
    }
    let input = Input::new(&file[MAGIC.len()..]);
    let word = || input.array().map(u32::from_le_bytes).map_err(corrupt);
    let version = word()?;
    if word()? != crc32fast::hash(&file[..SIGNATURE_LEN - 4]) || version == 0 {
        return Err(corrupt(Malformed("its version is damaged")));
    }
    if version > VERSION {
        return Err(SnapshotError::Newer { found: version, supported: VERSION });
    }
    if file.len() > MAX_SNAPSHOT_BYTES { Err(SnapshotError::TooLarge) } else { Ok(()) }
}

/// Checks the envelope, and returns the content.
fn unseal(file: &[u8]) -> Result<&[u8], SnapshotError> {
    check_start(file)?;
    let cut_short = |_| corrupt(Malformed("it is cut short"));
    let input = Input::new(&file[SIGNATURE_LEN..]);
    let len = u64::from_le_bytes(input.array().map_err(cut_short)?);
    let checksum = u32::from_le_bytes(input.array().map_err(cut_short)?);
    let content = input.rest();
    if (content.len() as u64) < len {
        Err(corrupt(Malformed("it is cut short")))
    } else if content.len() as u64 > len {
        Err(corrupt(Malformed("it is longer than it says")))
    } else if crc32fast::hash(content) != checksum {
        Err(corrupt(Malformed("its checksum is wrong")))
    } else {
        Ok(content)
    }
}
