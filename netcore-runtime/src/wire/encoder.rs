//! Writes one value, and enforces on the sender every limit that the receiver will enforce.

use super::bits::{BitWriter, width_of};
use super::{Format, NetId};

/// The most that one field, or the arguments of one call, may take on the wire: 4 MiB.
pub const MAX_VALUE_BYTES: usize = 4 << 20;
/// The most heap memory that one decoded value may ask for.
pub(crate) const MAX_DECODED_BYTES: usize = 64 << 20;
/// How deep boxes and containers may nest in one value.
pub(crate) const MAX_DEPTH: u32 = 128;
/// The Exp-Golomb order of lengths.
pub(crate) const LENGTH_ORDER: u32 = 3;

/// Why a value cannot be sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EncodeError {
    /// A string or container is longer than its `max_len`.
    #[error("its length is {len}, over its max_len of {max}; shorten it, or raise max_len")]
    TooLong {
        /// The length, in bytes for a string.
        len: usize,
        /// The `max_len`.
        max: usize,
    },
    /// The value takes more than 4 MiB on the wire, or 64 MiB once decoded.
    #[error("it takes over 4 MiB on the wire, or over 64 MiB in memory; split it up")]
    TooLarge,
    /// Boxes and containers nest more than 128 deep.
    #[error("it nests more than 128 deep; flatten it")]
    TooDeep,
    /// The value's serde implementation failed, or cannot read back what it wrote.
    #[error(
        "it does not survive a trip through postcard; avoid serde's `untagged`, `tag`, `flatten` \
         and `skip_serializing_if`, which need a self-describing format"
    )]
    Serde,
    /// A key of a `NetMap` would arrive as a different key.
    #[error(
        "one of its keys would not arrive exactly; leave `range`, `precision` and `skip` out of \
         the key's type, and local actors out of the keys"
    )]
    InexactKey,
}

/// The sink of [`NetValue::encode`](super::NetValue::encode). Reused from value to value.
#[derive(Debug, Default)]
pub struct Encoder {
    pub(crate) bits: BitWriter,
    /// Every id that the value holds.
    pub(crate) refs: Vec<NetId>,
    /// Whether a number was outside its range.
    pub(crate) clamped: bool,
    error: Option<EncodeError>,
    depth: u32,
    decoded_bytes: usize,
}

impl Encoder {
    /// Encodes one value in place of the last.
    #[inline]
    pub(crate) fn run(&mut self, encode: impl FnOnce(&mut Self)) -> Result<(), EncodeError> {
        self.forget_values();
        self.run_next(encode)
    }

    /// Empties `refs` and `clamped`.
    #[inline]
    pub(crate) fn forget_values(&mut self) {
        self.refs.clear();
        self.clamped = false;
    }

    /// As [`Encoder::run`], but `refs` and `clamped` go on covering the values before.
    #[inline]
    pub(crate) fn run_next(&mut self, encode: impl FnOnce(&mut Self)) -> Result<(), EncodeError> {
        self.bits.clear();
        self.error = None;
        self.depth = 0;
        self.decoded_bytes = 0;
        encode(self);
        match self.error.take() {
            Some(error) => Err(error),
            None if self.bits.len() > MAX_VALUE_BYTES * 8 => Err(EncodeError::TooLarge),
            None => Ok(()),
        }
    }

    /// The heap memory that the receiver will need for this value so far.
    pub(crate) fn decoded_bytes(&self) -> usize {
        self.decoded_bytes
    }

    /// Writes which of an enum's `count` variants follows.
    #[inline]
    pub fn variant(&mut self, index: u32, count: u32) {
        self.bits.write(index.into(), width_of(count.saturating_sub(1).into()));
    }

    pub(crate) fn refuse(&mut self, error: EncodeError) {
        self.error.get_or_insert(error);
    }

    /// Counts memory that the receiver will allocate. False if the value is refused by now.
    #[inline]
    pub(crate) fn charge(&mut self, bytes: usize) -> bool {
        self.decoded_bytes = self.decoded_bytes.saturating_add(bytes);
        if self.decoded_bytes > MAX_DECODED_BYTES {
            self.refuse(EncodeError::TooLarge);
        }
        self.error.is_none() && self.bits.len() <= MAX_VALUE_BYTES * 8
    }

    /// Writes a container's length. False if its elements need not follow, as it is refused.
    #[inline]
    pub(crate) fn length(&mut self, len: usize, element_bytes: usize, format: &Format) -> bool {
        if let Some(max) = format.max_len.filter(|&max| len > max) {
            self.refuse(EncodeError::TooLong { len, max });
        }
        self.bits.write_small(len as u32, LENGTH_ORDER);
        self.charge(len.saturating_mul(element_bytes.max(1)))
    }

    /// Writes one element as at least one bit, so that the input's size bounds a decoder's work.
    #[inline]
    pub(crate) fn element(&mut self, encode: impl FnOnce(&mut Self)) {
        let start = self.bits.len();
        self.nested(encode);
        if self.bits.len() == start {
            self.bits.write_bit(false);
        }
    }

    #[inline]
    pub(crate) fn nested(&mut self, encode: impl FnOnce(&mut Self)) {
        if self.depth == MAX_DEPTH {
            return self.refuse(EncodeError::TooDeep);
        }
        self.depth += 1;
        encode(self);
        self.depth -= 1;
    }
}
