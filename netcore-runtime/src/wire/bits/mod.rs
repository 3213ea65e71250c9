//! The bit stream. Bits fill each byte from its lowest end.

mod appender;

use std::ops::Range;

use smallvec::SmallVec;

pub(crate) use self::appender::Appender;
use super::DecodeError;

#[cfg(target_endian = "big")]
compile_error!("netcore views its bit stream's words as little-endian bytes");

/// A word with its lowest `width` bits set.
#[inline]
pub(crate) const fn low_mask(width: u32) -> u64 {
    !u64::MAX.unbounded_shl(width)
}

/// How many bits it takes to write every number up to `max`.
#[inline]
pub(crate) const fn width_of(max: u64) -> u32 {
    64 - max.leading_zeros()
}

/// The places of a word's set bits, ascending.
#[inline]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(place)
    })
}

/// How many bits [`BitWriter::write_small`] takes.
#[inline]
pub(crate) const fn small_len(value: u32, order: u32) -> usize {
    (2 * width_of(value as u64 + (1 << order)) - 1 - order) as usize
}

/// The fewer than eight bytes from `first` on, as a word.
#[cold]
#[inline(never)]
fn short_word(bytes: &[u8], first: usize) -> u64 {
    bytes.iter().skip(first).rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// The 56 bits or more from `at` on. Those past the end of `bytes` are zero.
#[inline(always)]
pub(super) fn peek_at(bytes: &[u8], at: usize) -> u64 {
    let first = at / 8;
    // Sliced at both ends at once, which takes one comparison.
    let word = bytes.get(first..first + 8).and_then(<[u8]>::first_chunk);
    word.map_or_else(|| short_word(bytes, first), |word| u64::from_le_bytes(*word)) >> (at % 8)
}

/// The 64 bits from `at` on, as far as there are any.
#[inline]
fn word_at(words: &[u64], at: usize) -> u64 {
    let next = words.get(at / 64 + 1).copied().unwrap_or(0);
    words[at / 64] >> (at % 64) | next << 1 << (63 - at % 64)
}

/// A growing run of bits.
///
/// The word that holds bit `len` is zero from there on. Later words are stale, and kept so that a
/// write need not branch on whether it crosses into the next word.
#[derive(Debug, Default, Clone)]
pub(crate) struct BitWriter {
    words: Vec<u64>,
    len: usize,
}

impl PartialEq for BitWriter {
    fn eq(&self, other: &Self) -> bool {
        self.len == other.len && self.used_words() == other.used_words()
    }
}

impl Eq for BitWriter {}

impl BitWriter {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn used_words(&self) -> &[u64] {
        &self.words[..self.len.div_ceil(64)]
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.truncate(0);
    }

    #[inline]
    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
        if let Some(last) = self.words.get_mut(self.len / 64) {
            *last &= low_mask((self.len % 64) as u32);
        }
    }

    /// Empties it, and gives back its room if that is over twice `bits`.
    pub(crate) fn clear_and_shrink(&mut self, bits: usize) {
        if self.words.capacity() * 64 > 2 * bits {
            self.words.truncate(bits.div_ceil(64));
            self.words.shrink_to_fit();
        }
        self.clear();
    }

    /// The word that holds bit `len`, and `count` more.
    #[inline(always)]
    fn open_words(&mut self, count: usize) -> &mut [u64] {
        let first = self.len / 64;
        let last = self.len / 64 + count;
        if last >= self.words.len() {
            self.grow(last);
        }
        &mut self.words[first..last + 1]
    }

    #[cold]
    fn grow(&mut self, last: usize) {
        self.words.resize(last + 1 + last.min(64), 0);
    }

    /// Writes the lowest `width` bits of `value`.
    #[inline(always)]
    pub(crate) fn write(&mut self, value: u64, width: u32) {
        let value = value & low_mask(width);
        let used = self.len % 64;
        let words = self.open_words(1);
        words[0] |= value << used;
        words[1] = value >> 1 >> (63 - used);
        self.len += width as usize;
    }

    #[inline]
    pub(crate) fn write_bit(&mut self, bit: bool) {
        self.write(u64::from(bit), 1);
    }

    /// An Exp-Golomb code: values below `2^order` take `order + 1` bits, and each doubling two more.
    #[inline]
    pub(crate) fn write_small(&mut self, value: u32, order: u32) {
        let shifted = u64::from(value) + (1 << order);
        let width = width_of(shifted) - 1;
        let prefix = width - order + 1;
        if prefix + width <= 64 {
            return self.write(1 << (prefix - 1) | shifted << prefix, prefix + width);
        }
        self.write(1 << (prefix - 1), prefix);
        self.write(shifted, width);
    }

    /// Writes any 64-bit number behind its width.
    #[inline]
    pub(crate) fn write_varying(&mut self, value: u64) {
        let pairs = width_of(value | 1).div_ceil(2);
        self.write(u64::from(pairs - 1), 5);
        self.write(value, pairs * 2);
    }

    #[inline]
    pub(crate) fn write_bytes(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks::<8>();
        for word in words.iter() {
            self.write(u64::from_le_bytes(*word), 64);
        }
        let tail = match bytes.last_chunk() {
            Some(last) => u64::from_le_bytes(*last) >> 1 >> (63 - rest.len() * 8),
            None => short_word(rest, 0),
        };
        self.write(tail, rest.len() as u32 * 8);
    }

    /// Has `append` write at most `most` bits.
    #[inline(always)]
    pub(crate) fn append_with(&mut self, most: usize, append: impl FnOnce(&mut Appender<'_>)) {
        let end_word = (self.len + most) / 64 + 2;
        if end_word >= self.words.len() {
            self.grow(end_word);
        }
        let mut appender = Appender::behind(bytemuck::cast_slice_mut(&mut self.words), self.len);
        append(&mut appender);
        // The last write may have ended in a word that it did not clear to its end.
        appender.write(0, 0);
        self.len = appender.len();
    }

    /// The bytes of the bits, and some stale ones behind them.
    #[inline(always)]
    pub(super) fn all_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }

    /// Sets bits that were written as zeros to hold a place.
    pub(crate) fn fill_in(&mut self, at: usize, value: u64, width: u32) {
        if width == 0 {
            return;
        }
        let value = value & low_mask(width);
        let offset = (at % 64) as u32;
        self.words[at / 64] |= value << offset;
        if offset + width > 64 {
            self.words[at / 64 + 1] |= value >> (64 - offset);
        }
    }

    #[inline]
    pub(crate) fn append(&mut self, other: &BitWriter) {
        self.append_from(&other.words, 0..other.len);
    }

    #[inline]
    pub(crate) fn append_range(&mut self, other: &BitWriter, range: Range<usize>) {
        self.append_from(&other.words, range);
    }

    #[inline]
    pub(crate) fn append_bits(&mut self, bits: &Bits) {
        self.append_from(&bits.words, 0..bits.len);
    }

    #[inline]
    fn append_from(&mut self, words: &[u64], Range { mut start, end }: Range<usize>) {
        if end > start + 256 {
            start = self.append_most(words, start..end);
        }
        while start < end {
            let width = (end - start).min(64);
            self.write(word_at(words, start), width as u32);
            start += width;
        }
    }

    /// Copies a long range by whole words, in a loop that vectorises. Returns where it stopped.
    fn append_most(&mut self, words: &[u64], Range { mut start, end }: Range<usize>) -> usize {
        let head = self.len.wrapping_neg() % 64;
        self.write(word_at(words, start), head as u32);
        start += head;
        let count = (end - start) / 64 - 1;
        let shift = start % 64;
        let source = &words[start / 64..][..count + 1];
        let target = self.open_words(count);
        for (word, (low, high)) in target.iter_mut().zip(source.iter().zip(&source[1..])) {
            *word = low >> shift | high << 1 << (63 - shift);
        }
        target[count] = 0;
        self.len += count * 64;
        start + count * 64
    }

    /// The bits, padded with zeros to whole bytes.
    #[inline]
    pub(crate) fn as_bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len.div_ceil(8)]
    }

    #[inline]
    pub(crate) fn reader(&self) -> BitReader<'_> {
        BitReader { bytes: bytemuck::cast_slice(&self.words), at: 0, end: self.len }
    }

    pub(crate) fn to_bits(&self) -> Bits {
        Bits { words: SmallVec::from_slice(self.used_words()), len: self.len }
    }
}

/// A stored run of bits. Short ones need no allocation.
#[derive(Debug, Default, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Bits {
    words: SmallVec<[u64; 2]>,
    len: usize,
}

impl Bits {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The bits, padded with zeros to whole bytes.
    pub(super) fn as_bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len.div_ceil(8)]
    }

    #[inline]
    pub(crate) fn equals(&self, other: &BitWriter) -> bool {
        // Most are too short for a call of `memcmp` to pay.
        self.len == other.len && self.words.iter().zip(&other.words).all(|(a, b)| a == b)
    }

    #[inline]
    pub(crate) fn assign(&mut self, source: &BitWriter) {
        self.words.clear();
        self.words.extend_from_slice(source.used_words());
        self.len = source.len;
    }

    pub(crate) fn reader(&self) -> BitReader<'_> {
        BitReader { bytes: bytemuck::cast_slice(&self.words), at: 0, end: self.len }
    }
}

/// Reads what a [`BitWriter`] wrote. `at <= end <= bytes.len() * 8` always holds.
#[derive(Debug, Clone)]
pub(crate) struct BitReader<'a> {
    bytes: &'a [u8],
    at: usize,
    end: usize,
}

impl<'a> BitReader<'a> {
    #[inline]
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0, end: bytes.len() * 8 }
    }

    #[inline]
    pub(crate) fn remaining(&self) -> usize {
        self.end - self.at
    }

    /// A reader of the first `len` bytes. Having the rest keeps it off the slow path at the end.
    #[inline]
    pub(crate) fn of_prefix(bytes: &'a [u8], len: usize) -> Self {
        Self { bytes, at: 0, end: len.min(bytes.len()) * 8 }
    }

    /// The next 56 bits at least, whether or not they are before the end.
    #[inline(always)]
    fn peek(&self) -> u64 {
        peek_at(self.bytes, self.at)
    }

    /// Lends the bits to code that reads a bounded number of them, and checks only afterwards that
    /// they were all there.
    #[inline(always)]
    pub(super) fn read_ahead(
        &mut self,
        read: impl FnOnce(&mut BitCursor<'a>),
    ) -> Result<(), DecodeError> {
        let mut cursor = BitCursor { bytes: self.bytes, at: self.at };
        read(&mut cursor);
        if cursor.at > self.end {
            return Err(DecodeError::Truncated);
        }
        self.at = cursor.at;
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn read(&mut self, width: u32) -> Result<u64, DecodeError> {
        if width as usize > self.remaining() {
            return Err(DecodeError::Truncated);
        }
        let value = if width > 56 {
            self.peek_wide() & low_mask(width)
        } else {
            self.peek() & ((1 << width) - 1)
        };
        self.at += width as usize;
        Ok(value)
    }

    /// Moves past the next `width` bits, at most 56, if they are `bits`.
    #[inline(always)]
    pub(crate) fn skip_if(&mut self, bits: u64, width: u32) -> bool {
        let is_next = width as usize <= self.remaining() && self.peek() & low_mask(width) == bits;
        self.at += if is_next { width as usize } else { 0 };
        is_next
    }

    /// At least 32 bits remain.
    #[inline(always)]
    fn peek_wide(&self) -> u64 {
        self.peek() & low_mask(32) | Self { at: self.at + 32, ..*self }.peek() << 32
    }

    #[inline(always)]
    pub(crate) fn read_bit(&mut self) -> Result<bool, DecodeError> {
        Ok(self.read(1)? == 1)
    }

    #[inline(always)]
    pub(crate) fn read_small(&mut self, order: u32) -> Result<u32, DecodeError> {
        let word = self.peek();
        let zeros = word.trailing_zeros();
        let width = word.trailing_zeros() + order;
        let len = (zeros + 1 + width) as usize;
        if len > 56 || width > 31 || len > self.remaining() {
            return self.read_large(zeros, order);
        }
        self.at += len;
        Ok(((word >> (zeros + 1) & ((1 << width) - 1) | 1 << width) - (1 << order)) as u32)
    }

    #[cold]
    fn read_large(&mut self, zeros: u32, order: u32) -> Result<u32, DecodeError> {
        if zeros + order > 32 {
            return Err(DecodeError::Invalid("a count"));
        }
        self.read(zeros + 1)?;
        let shifted = self.read(zeros + order)? | 1 << (zeros + order);
        u32::try_from(shifted - (1 << order)).map_err(|_| DecodeError::Invalid("a count"))
    }

    #[inline(always)]
    pub(crate) fn read_varying(&mut self) -> Result<u64, DecodeError> {
        let pairs = self.read(5)? as u32 + 1;
        self.read(pairs * 2)
    }

    /// Appends the next `count` bytes to `out`.
    pub(crate) fn read_bytes(
        &mut self,
        count: usize,
        out: &mut Vec<u8>,
    ) -> Result<(), DecodeError> {
        if count > self.remaining() / 8 {
            return Err(DecodeError::Truncated);
        }
        let first = self.at / 8;
        let shift = self.at % 8;
        let low = &self.bytes[first..first + count];
        if shift == 0 {
            out.extend_from_slice(low);
        } else {
            let high = &self.bytes[first + 1..first + 1 + count];
            out.extend(low.iter().zip(high).map(|(low, high)| low >> shift | high << (8 - shift)));
        }
        self.at += count * 8;
        Ok(())
    }

    /// Splits off the next `len` bits.
    #[inline]
    pub(crate) fn take(&mut self, len: usize) -> Result<BitReader<'a>, DecodeError> {
        if len > self.remaining() {
            return Err(DecodeError::Truncated);
        }
        self.at += len;
        Ok(BitReader { bytes: self.bytes, at: self.at - len, end: self.at })
    }

    /// Reads the first `len` bits.
    pub(crate) fn of_bits(bytes: &'a [u8], len: usize) -> Self {
        debug_assert!(len <= 8 * bytes.len());
        Self { bytes, at: 0, end: len }
    }

    /// All that is left.
    pub(crate) fn to_bits(&self) -> Bits {
        let mut out = BitWriter::default();
        self.clone().copy_to(&mut out);
        out.to_bits()
    }

    /// Takes all that is left, up to its last set bit. That bit marks the end, and is dropped.
    pub(crate) fn take_until_marker(&mut self) -> Result<BitReader<'a>, DecodeError> {
        debug_assert!(self.end.is_multiple_of(8), "it reads a datagram");
        let last_byte = self.bytes[..self.end / 8].last().copied().unwrap_or(0);
        let padding = last_byte.leading_zeros() as usize;
        let len = self.remaining().checked_sub(padding + 1).filter(|_| last_byte != 0);
        let taken = self.take(len.ok_or(DecodeError::Truncated)?)?;
        self.at = self.end;
        Ok(taken)
    }

    /// Appends all that is left to `out`.
    pub(crate) fn copy_to(mut self, out: &mut BitWriter) {
        while self.at < self.end {
            let width = self.remaining().min(56);
            out.write(self.peek(), width as u32);
            self.at += width;
        }
    }
}

/// A place in some bits that may run past their end. See [`BitReader::read_ahead`].
#[derive(Debug, Clone, Copy)]
pub(super) struct BitCursor<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl BitCursor<'_> {
    /// The next 56 bits at least.
    #[inline(always)]
    pub(super) fn peek(&self) -> u64 {
        peek_at(self.bytes, self.at)
    }

    #[inline(always)]
    pub(super) fn skip(&mut self, width: u32) {
        self.at += width as usize;
    }

    /// Reads at most 56 bits.
    #[inline(always)]
    pub(super) fn read(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.skip(width);
        value
    }

    /// Reads at most 64 bits.
    #[inline]
    pub(super) fn read_wide(&mut self, width: u32) -> u64 {
        let low = self.read(width.min(32));
        low | self.read(width.saturating_sub(32)) << 32
    }

    /// Reads what [`BitWriter::write_varying`] wrote.
    #[inline]
    pub(super) fn read_varying(&mut self) -> u64 {
        let pairs = self.read(5) as u32 + 1;
        self.read_wide(pairs * 2)
    }
}
