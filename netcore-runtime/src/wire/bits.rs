//! The bit stream. Bits fill each byte from its lowest end.

use std::ops::Range;

use smallvec::SmallVec;

use super::DecodeError;

#[cfg(target_endian = "big")]
compile_error!("netcore views its bit stream's words as little-endian bytes");

/// A word with its lowest `width` bits set.
#[inline]
pub(crate) const fn low_mask(width: u32) -> u64 {
    if width >= 64 { u64::MAX } else { (1 << width) - 1 }
}

/// How many bits it takes to write every number up to `max`.
#[inline]
pub(crate) const fn width_of(max: u64) -> u32 {
    64 - max.leading_zeros()
}

/// A growing run of bits. Bits of the last word past `len` are zero.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub(crate) struct BitWriter {
    words: Vec<u64>,
    len: usize,
}

impl BitWriter {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.words.clear();
        self.len = 0;
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
        self.words.truncate(self.len.div_ceil(64));
        if let (Some(last), used @ 1..) = (self.words.last_mut(), self.len % 64) {
            *last &= low_mask(used as u32);
        }
    }

    /// Writes the lowest `width` bits of `value`.
    #[inline]
    pub(crate) fn write(&mut self, value: u64, width: u32) {
        let value = value & low_mask(width);
        let used = (self.len % 64) as u32;
        self.len += width as usize;
        match self.words.last_mut() {
            Some(last) if used > 0 => {
                *last |= value << used;
                if used + width > 64 {
                    self.words.push(value >> (64 - used));
                }
            }
            _ if width > 0 => self.words.push(value),
            _ => {}
        }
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
        self.write(1 << (width - order), width - order + 1);
        self.write(shifted, width);
    }

    /// Writes any 64-bit number behind its width.
    #[inline]
    pub(crate) fn write_varying(&mut self, value: u64) {
        let pairs = width_of(value | 1).div_ceil(2);
        self.write(u64::from(pairs - 1), 5);
        self.write(value, pairs * 2);
    }

    pub(crate) fn write_bytes(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks::<8>();
        self.append_words(words.iter().map(|word| u64::from_le_bytes(*word)));
        let tail = rest.iter().rev().fold(0, |tail, &byte| tail << 8 | u64::from(byte));
        self.write(tail, rest.len() as u32 * 8);
    }

    /// Sets bits that were written as zeros to hold a place.
    pub(crate) fn fill_in(&mut self, at: usize, value: u64, width: u32) {
        if width == 0 {
            return;
        }
        let (value, offset) = (value & low_mask(width), (at % 64) as u32);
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
        while start < end && (start % 64 != 0 || end - start < 64) {
            let width = (64 - start % 64).min(end - start);
            self.write(words[start / 64] >> (start % 64), width as u32);
            start += width;
        }
        if start < end {
            self.append_words(words[start / 64..end / 64].iter().copied());
            if end % 64 != 0 {
                self.write(words[end / 64], (end % 64) as u32);
            }
        }
    }

    fn append_words(&mut self, words: impl ExactSizeIterator<Item = u64>) {
        let used = self.len % 64;
        self.len += words.len() * 64;
        if used == 0 {
            return self.words.extend(words);
        }
        let mut carry = self.words.pop().unwrap_or(0);
        self.words.extend(words.map(|word| {
            let full = carry | word << used;
            carry = word >> (64 - used);
            full
        }));
        self.words.push(carry);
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
        Bits { words: SmallVec::from_slice(&self.words), len: self.len }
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

    /// Takes on the content of `source`, and says whether that was different.
    #[inline]
    pub(crate) fn assign(&mut self, source: &BitWriter) -> bool {
        if self.len == source.len && self.words[..] == source.words[..] {
            return false;
        }
        self.words.clear();
        self.words.extend_from_slice(&source.words);
        self.len = source.len;
        true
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

    /// The next 56 bits at least, whether or not they are before the end.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = &self.bytes[self.at / 8..];
        let word = match rest.first_chunk() {
            Some(word) => u64::from_le_bytes(*word),
            None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        word >> (self.at % 8)
    }

    #[inline]
    pub(crate) fn read(&mut self, width: u32) -> Result<u64, DecodeError> {
        if width as usize > self.remaining() {
            return Err(DecodeError::Truncated);
        }
        let mut value = self.peek();
        if width > 56 {
            self.at += 32;
            value = (value & low_mask(32)) | self.peek() << 32;
            self.at -= 32;
        }
        self.at += width as usize;
        Ok(value & low_mask(width))
    }

    #[inline]
    pub(crate) fn read_bit(&mut self) -> Result<bool, DecodeError> {
        Ok(self.read(1)? == 1)
    }

    #[inline]
    pub(crate) fn read_small(&mut self, order: u32) -> Result<u32, DecodeError> {
        let zeros = self.peek().trailing_zeros();
        if zeros + order > 32 {
            return Err(DecodeError::Invalid("a count"));
        }
        self.read(zeros + 1)?;
        let shifted = self.read(zeros + order)? | 1 << (zeros + order);
        u32::try_from(shifted - (1 << order)).map_err(|_| DecodeError::Invalid("a count"))
    }

    #[inline]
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
        let (first, shift) = (self.at / 8, self.at % 8);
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

    /// Appends all that is left to `out`.
    pub(crate) fn copy_to(mut self, out: &mut BitWriter) {
        while self.at < self.end {
            let width = self.remaining().min(56);
            out.write(self.peek(), width as u32);
            self.at += width;
        }
    }
}
