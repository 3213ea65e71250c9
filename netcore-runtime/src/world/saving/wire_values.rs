//! A list of values in exact wire form. Each is its length in four bytes, and then its bytes.

use super::MAX_SNAPSHOT_BYTES;
use crate::wire::{BitWriter, Encoder};

/// The values of a snapshot's objects, ready to be decoded.
#[derive(Debug)]
pub struct WireValues {
    pub(super) bytes: Vec<u8>,
    pub(super) encoder: Encoder,
}

/// One value, in the first `len` of `bytes`. Readers are quicker with some bytes behind the end.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs, reason = "the names say it")]
pub struct WireValue<'a> {
    pub bytes: &'a [u8],
    pub len: usize,
}

impl Default for WireValues {
    fn default() -> Self {
        Self { bytes: Vec::new(), encoder: Encoder::exact() }
    }
}

impl WireValues {
    /// Where the next value starts.
    #[inline]
    pub fn end(&self) -> u32 {
        self.bytes.len() as u32
    }

    /// Makes room for so many more bytes.
    pub fn reserve(&mut self, bytes: usize) {
        self.bytes.reserve(bytes.min(MAX_SNAPSHOT_BYTES));
    }

    /// Appends what `write` writes. False if that returns false, or if there is no room for it.
    #[inline]
    pub fn push(&mut self, write: impl FnOnce(&mut Encoder) -> bool) -> bool {
        let mut is_written = false;
        let outcome = self.encoder.run(|out| is_written = write(out));
        is_written && outcome.is_ok() && self.push_encoded()
    }

    /// Appends the value that `encoder` holds. False if there is no room for it.
    #[inline]
    pub(super) fn push_encoded(&mut self) -> bool {
        let bits: &BitWriter = &self.encoder.bits;
        let len = bits.len().div_ceil(8);
        let end = self.bytes.len() + 4 + len;
        if end > MAX_SNAPSHOT_BYTES {
            return false;
        }
        self.bytes.extend_from_slice(&(len as u32).to_le_bytes());
        // Most values are too short for a call of `memcpy` to pay.
        for word in bits.used_words() {
            self.bytes.extend_from_slice(&word.to_le_bytes());
        }
        self.bytes.truncate(end);
        true
    }

    /// The values from `start` on, which `end` has given.
    #[inline]
    pub fn iter_from(&self, start: u32) -> impl Iterator<Item = WireValue<'_>> {
        let mut rest = &self.bytes[start as usize..];
        std::iter::from_fn(move || {
            let (len, bytes) = rest.split_first_chunk()?;
            let len = u32::from_le_bytes(*len) as usize;
            rest = &bytes[len..];
            Some(WireValue { bytes, len })
        })
    }
}
