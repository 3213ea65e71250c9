//! The size of a whole collection, kept up edit by edit, so that edits obey the whole's limits.

use super::element::Element;
use crate::limits::Limit;
use crate::wire::{
    BitWriter, DecodeError, EncodeError, Format, LENGTH_ORDER, ValueLimits, width_of,
};

/// What a shadow spends on an element. A fixed number, so that all platforms agree on the limit.
const SHADOW_BYTES: usize = 48;

/// The memory that a receiver needs for each `T`, apart from what the `T` points to.
pub(super) const fn slot_bytes<T>() -> usize {
    size_of::<T>() + SHADOW_BYTES
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Footprint {
    len: usize,
    bits: usize,
    memory: usize,
    slot_bytes: usize,
    max_len: Option<usize>,
    /// Whoever captures or applies says what they are.
    pub(super) limits: ValueLimits,
}

impl Footprint {
    /// Of an empty collection of `T`.
    pub(super) fn new<T>(format: &Format) -> Self {
        let slot_bytes = slot_bytes::<T>();
        let max_len = format.max_len;
        Self { len: 0, bits: 0, memory: 0, slot_bytes, max_len, limits: ValueLimits::default() }
    }

    pub(super) fn emptied(self) -> Self {
        Self { len: 0, bits: 0, memory: 0, ..self }
    }

    pub(super) fn add(&mut self, element: &Element) {
        self.len += 1;
        self.bits += element.bits.len();
        self.memory += self.slot_bytes + element.heap_bytes;
    }

    pub(super) fn remove(&mut self, element: &Element) {
        self.len -= 1;
        self.bits -= element.bits.len();
        self.memory -= self.slot_bytes + element.heap_bytes;
    }

    /// The memory of the collection and its shadow together.
    pub(super) fn memory(&self) -> usize {
        self.memory + self.bits / 8
    }

    pub(super) fn write_len(&self, out: &mut BitWriter) {
        out.write_small(self.len as u32, LENGTH_ORDER);
    }

    /// The bits of the length and the elements.
    pub(super) fn whole_len(&self) -> usize {
        let len_bits = 2 * width_of(self.len as u64 + (1 << LENGTH_ORDER)) - 1 - LENGTH_ORDER;
        len_bits as usize + self.bits
    }

    /// Refuses a length before any element is looked at.
    pub(super) fn check_len(&self, len: usize) -> Result<(), EncodeError> {
        match self.max_len {
            Some(max) if len > max => Err(EncodeError::TooLong { len, max }),
            _ if len > self.limits.memory() / self.slot_bytes => Err(EncodeError::TooLarge),
            _ => Ok(()),
        }
    }

    pub(super) fn check(&self) -> Result<(), EncodeError> {
        self.check_len(self.len)?;
        if self.memory > self.limits.memory() || self.whole_len() > self.limits.bits() {
            return Err(EncodeError::TooLarge);
        }
        Ok(())
    }

    pub(super) fn check_received(&self) -> Result<(), DecodeError> {
        self.check().map_err(|error| match error {
            EncodeError::TooLong { .. } => DecodeError::OverLimit("a value's length"),
            _ if self.whole_len() > self.limits.bits() => DecodeError::Exceeded(Limit::ValueBytes),
            _ => DecodeError::Exceeded(Limit::ValueMemory),
        })
    }
}
