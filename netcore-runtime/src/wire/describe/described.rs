//! Reads and writes a value piece by piece, for code that has only its [`WireType`](crate::wire::WireType).

use crate::wire::value::{Float, Integer};
use crate::wire::{BitReader, DecodeError, Decoder, Encoder, Format, MAX_SLOTS, NetId, Slot};

impl<'a> Decoder<'a> {
    /// For one value that starts at a byte.
    #[inline]
    pub fn of_bytes(bytes: &'a [u8]) -> Self {
        Self::new(BitReader::new(bytes))
    }

    /// Reads an integer.
    #[inline]
    pub fn integer(&mut self, integer: &Integer) -> Result<i128, DecodeError> {
        integer.decode(self)
    }

    /// Reads a float.
    #[inline]
    pub fn float(&mut self, float: &Float) -> Result<f64, DecodeError> {
        float.decode(self)
    }

    /// Reads whether an option has a value.
    #[inline]
    pub fn is_some(&mut self) -> Result<bool, DecodeError> {
        self.bits.read_bit()
    }

    /// Reads how many elements a list or a map has.
    #[inline]
    pub fn count(&mut self) -> Result<usize, DecodeError> {
        self.length(0, &Format::PLAIN)
    }

    /// Has `decode` read one element of an array, a list or a map.
    #[inline]
    pub fn item<T>(&mut self, decode: impl FnOnce(&mut Self) -> T) -> Result<T, DecodeError> {
        self.element(|input| Ok(decode(input)))
    }
}

impl Encoder {
    /// Writes an integer, and says whether it had to be clamped.
    #[inline]
    pub fn integer(&mut self, integer: &Integer, value: i128) -> bool {
        self.clamped = false;
        integer.encode(value, self);
        self.clamped
    }

    /// Writes a float, and says whether it had to be clamped.
    #[inline]
    pub fn float(&mut self, float: &Float, value: f64) -> bool {
        self.clamped = false;
        float.encode(value, self);
        self.clamped
    }

    /// Writes whether an option has a value.
    #[inline]
    pub fn is_some(&mut self, is_some: bool) {
        self.bits.write_bit(is_some);
    }

    /// Writes how many elements a list or a map has. False if that is too many.
    #[inline]
    pub fn count(&mut self, count: usize, max_len: Option<usize>) -> bool {
        self.length(count, 0, &Format { max_len, ..Format::PLAIN })
    }

    /// Writes the bytes of a string or a serde value.
    #[inline]
    pub fn bytes(&mut self, bytes: &[u8], max_len: Option<usize>) {
        if self.count(bytes.len(), max_len) {
            self.bits.write_bytes(bytes);
        }
    }

    /// Has `encode` write one element of an array, a list or a map. `None` if it is too deep.
    #[inline]
    pub fn item<T>(&mut self, encode: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let mut result = None;
        self.element(|out| result = Some(encode(out)));
        result
    }
}

/// An id's slot, and how many occupants that has had before. `None` for the id of nothing.
#[inline]
pub fn split_id(id: NetId) -> Option<(u32, u32)> {
    (id != NetId::default()).then(|| (id.slot().0, id.age()))
}

/// The reverse of [`split_id`], if a server can have such an id.
#[inline]
pub fn join_id(slot: u32, age: u32) -> Option<NetId> {
    Some(NetId::aged(Slot(slot), age)).filter(|id| slot < MAX_SLOTS && !id.is_local())
}
