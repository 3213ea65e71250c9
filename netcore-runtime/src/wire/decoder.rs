//! Reads one value from untrusted bits, within limits of depth and memory.

use super::bits::BitReader;
use super::limits::{LENGTH_ORDER, Nesting, ValueLimits};
use super::{DecodeError, Format, IdRenames, Lane};
use crate::limits::Limit;

/// The source of [`NetValue::decode`](super::NetValue::decode), good for one value.
#[derive(Debug)]
pub struct Decoder<'a> {
    pub(crate) bits: BitReader<'a>,
    /// The lanes that are left, while a value is put together from them.
    lanes: Option<&'a [u64]>,
    pub(super) limits: ValueLimits,
    pub(super) nesting: Nesting,
    decoded_bytes: usize,
    pub(super) takes_local_ids: bool,
    /// `Some` for a saved value, which an exact encoder wrote.
    pub(super) renames: Option<&'a IdRenames>,
}

impl<'a> Decoder<'a> {
    #[inline]
    pub(crate) fn new(bits: BitReader<'a>) -> Self {
        Self {
            bits,
            lanes: None,
            limits: ValueLimits::default(),
            nesting: Nesting::default(),
            decoded_bytes: 0,
            takes_local_ids: false,
            renames: None,
        }
    }

    /// For bits that this machine wrote, which may hold a client's own ids.
    pub(crate) fn with_local_ids(bits: BitReader<'a>) -> Self {
        Self { takes_local_ids: true, ..Self::new(bits) }
    }

    /// For what [`Encoder::exact`](super::Encoder::exact) wrote. It may ask for `memory` bytes.
    #[inline]
    pub(crate) fn exact(bits: BitReader<'a>, renames: &'a IdRenames, memory: usize) -> Self {
        let limits = ValueLimits::SAVED.with_memory(memory);
        Self { renames: Some(renames), limits, ..Self::new(bits) }
    }

    /// Whether it was made by `exact`.
    #[inline(always)]
    pub fn is_exact(&self) -> bool {
        self.renames.is_some()
    }

    /// For a value from the other end.
    #[inline]
    pub(crate) fn within(limits: ValueLimits, bits: BitReader<'a>) -> Self {
        Self { limits, ..Self::new(bits) }
    }

    /// Refuses a call's arguments by their length, before any is read. Their last byte is padded.
    #[inline]
    pub(crate) fn check_length(&self) -> Result<(), DecodeError> {
        let fits = self.bits.remaining() < self.limits.bits() + 8;
        if fits { Ok(()) } else { Err(DecodeError::Exceeded(Limit::ValueBytes)) }
    }

    /// As [`Decoder::run`], for a value from the other end. Returns the memory that it asked for.
    #[inline]
    pub(crate) fn run_within(
        limits: ValueLimits,
        bits: &mut BitReader<'a>,
        decode: impl FnOnce(&mut Self) -> Result<(), DecodeError>,
    ) -> Result<usize, DecodeError> {
        let mut decoder = Self::within(limits, bits.clone());
        decode(&mut decoder)?;
        if bits.remaining() - decoder.bits.remaining() > limits.bits() {
            return Err(DecodeError::Exceeded(Limit::ValueBytes));
        }
        *bits = decoder.bits;
        Ok(decoder.decoded_bytes)
    }

    /// For a value whose wire type has these lanes.
    #[inline]
    pub(crate) fn of_lanes(lanes: &'a [u64]) -> Self {
        Self { lanes: Some(lanes), ..Self::new(BitReader::new(&[])) }
    }

    /// Reads one number.
    #[inline(always)]
    pub(crate) fn lane(&mut self, lane: Lane) -> Result<u64, DecodeError> {
        match &mut self.lanes {
            Some(lanes) => lanes.split_off_first().copied().ok_or(DecodeError::Truncated),
            None => lane.read(&mut self.bits),
        }
    }

    #[inline]
    pub(super) fn is_giving_lanes(&self) -> bool {
        self.lanes.is_some()
    }

    /// Decodes one value, and moves `bits` past it.
    #[inline]
    pub(crate) fn run<T>(
        bits: &mut BitReader<'a>,
        decode: impl FnOnce(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        let mut decoder = Self::new(bits.clone());
        let value = decode(&mut decoder)?;
        *bits = decoder.bits;
        Ok(value)
    }

    /// Reads which of an enum's `count` variants follows. The result is below `count`.
    #[inline]
    pub fn variant(&mut self, count: u32) -> Result<u32, DecodeError> {
        let index = self.lane(Lane::of_variants(count))? as u32;
        if index < count { Ok(index) } else { Err(DecodeError::Invalid("an enum's variant")) }
    }

    /// The heap memory that this value has asked for so far.
    #[inline]
    pub(crate) fn decoded_bytes(&self) -> usize {
        self.decoded_bytes
    }

    /// Counts memory before it is allocated.
    #[inline]
    pub(crate) fn charge(&mut self, bytes: usize) -> Result<(), DecodeError> {
        self.decoded_bytes = self.decoded_bytes.saturating_add(bytes);
        if self.decoded_bytes > self.limits.memory() {
            return Err(DecodeError::Exceeded(Limit::ValueMemory));
        }
        Ok(())
    }

    /// Reads a container's length, which is then safe to allocate for.
    #[inline]
    pub(crate) fn length(
        &mut self,
        element_bytes: usize,
        format: &Format,
    ) -> Result<usize, DecodeError> {
        let len = self.bits.read_small(LENGTH_ORDER)? as usize;
        if format.max_len.is_some_and(|max| len > max) && !self.is_exact() {
            return Err(DecodeError::OverLimit("a value's length"));
        }
        if len > self.bits.remaining() {
            return Err(DecodeError::Truncated);
        }
        self.charge(len.saturating_mul(element_bytes.max(1)))?;
        Ok(len)
    }

    #[inline]
    pub(crate) fn element<T>(
        &mut self,
        decode: impl FnOnce(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        let before = self.bits.remaining();
        let value = self.nested(decode)?;
        self.skip_padding(before)?;
        Ok(value)
    }

    /// Reads the one bit that stands for an element of none. It began with `before` bits left.
    #[inline]
    pub(super) fn skip_padding(&mut self, before: usize) -> Result<(), DecodeError> {
        if self.bits.remaining() == before && !self.is_giving_lanes() {
            self.bits.read_bit()?;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn nested<T>(
        &mut self,
        decode: impl FnOnce(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        if !self.nesting.enter(self.limits) {
            return Err(DecodeError::Exceeded(Limit::ValueDepth));
        }
        let value = decode(self);
        self.nesting.leave();
        value
    }
}
