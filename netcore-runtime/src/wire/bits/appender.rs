//! Writes many short pieces to a [`BitWriter`](crate::wire::BitWriter), with its place kept in registers.

use std::ops::Range;

use super::{BitWriter, peek_at, width_of};

/// The most bits of one `write`.
const WIDEST: u32 = 56;

/// See [`BitWriter::append_with`].
pub(crate) struct Appender<'a> {
    bytes: &'a mut [u8],
    /// The byte that the next bit goes in, and the bits that it has so far.
    at: usize,
    pending: u64,
    pending_bits: u32,
}

impl<'a> Appender<'a> {
    /// The bits of `bytes` from `len` to the end of that byte are zero.
    #[inline(always)]
    pub(super) fn behind(bytes: &'a mut [u8], len: usize) -> Self {
        let pending = bytes[len / 8].into();
        Self { bytes, at: len / 8, pending, pending_bits: (len % 8) as u32 }
    }

    /// The length of all that is written, with what was there before.
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.at * 8 + self.pending_bits as usize
    }

    /// Writes the lowest `width` bits of `value`, at most 56.
    #[inline(always)]
    pub(crate) fn write(&mut self, value: u64, width: u32) {
        debug_assert!(width <= WIDEST);
        self.pending |= (value & ((1 << width) - 1)) << self.pending_bits;
        self.pending_bits += width;
        // Storing a whole word each time takes no branch, and clears what follows.
        self.bytes[self.at..self.at + 8].copy_from_slice(&self.pending.to_le_bytes());
        self.at += self.pending_bits as usize / 8;
        self.pending >>= self.pending_bits & 56;
        self.pending_bits %= 8;
    }

    #[inline(always)]
    pub(crate) fn write_bit(&mut self, bit: bool) {
        self.write(bit.into(), 1);
    }

    /// Writes at most 64 bits.
    #[inline]
    pub(crate) fn write_wide(&mut self, value: u64, width: u32) {
        self.write(value, width.min(32));
        self.write(value >> 32, width.saturating_sub(32));
    }

    /// As [`BitWriter::write_varying`].
    #[inline]
    pub(crate) fn write_varying(&mut self, value: u64) {
        let pairs = width_of(value | 1).div_ceil(2);
        self.write(u64::from(pairs - 1), 5);
        self.write_wide(value, pairs * 2);
    }

    /// As [`BitWriter::write_small`], for a value below 2^26.
    #[inline(always)]
    pub(crate) fn write_small(&mut self, value: u32, order: u32) {
        let shifted = u64::from(value) + (1 << order);
        let width = width_of(shifted) - 1;
        let prefix = width - order + 1;
        self.write(1 << (prefix - 1) | shifted << prefix, prefix + width);
    }

    #[inline(always)]
    pub(crate) fn append_range(&mut self, other: &BitWriter, range: Range<usize>) {
        let mut start = range.start;
        while range.end - start > WIDEST as usize {
            self.write(peek_at(other.all_bytes(), start), WIDEST);
            start += WIDEST as usize;
        }
        self.write(peek_at(other.all_bytes(), start), (range.end - start) as u32);
    }

    /// Lends a copy to a function that is not inlined, so that this one can stay in registers.
    #[inline(always)]
    pub(crate) fn out_of_line(&mut self, write: impl FnOnce(&mut Appender<'_>)) {
        let Self { at, pending, pending_bits, .. } = *self;
        let mut copy = Appender { bytes: &mut *self.bytes, at, pending, pending_bits };
        write(&mut copy);
        Appender { at: self.at, pending: self.pending, pending_bits: self.pending_bits, .. } = copy;
    }
}
