//! An ordered stream of messages. It is cut into chunks, and each lost chunk is resent by itself.
//!
//! ```text
//! chunk:    offset (32 bits), length in bytes (11), the bytes
//! message:  length in bytes (LEB128), the bytes
//! ```

use std::ops::Range;

use super::early::EarlyChunks;
use super::ranges::Ranges;
use super::reassembly::Reassembly;
use super::{Delivery, expand};
use crate::limits::Limit;
use crate::wire::{BitReader, BitWriter, DecodeError, prefetch_at};

const OFFSET_BITS: u32 = 32;
const LENGTH_BITS: u32 = 11;
pub(super) const CHUNK_HEADER_BITS: usize = (OFFSET_BITS + LENGTH_BITS) as usize;
const FIRST_OFFSET: u64 = (1 << OFFSET_BITS) - 1000;
/// How far past the first missing byte a chunk may reach.
const WINDOW: u64 = 2 << 20;
/// A buffer that a burst has grown past this is given back once it is empty.
const KEEP_CAPACITY: usize = 64 << 10;

/// A place in a stream.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StreamOffset(u64);

impl StreamOffset {
    pub(crate) fn bytes_since(self, earlier: Self) -> usize {
        self.0.saturating_sub(earlier.0) as usize
    }
}

/// The bytes of a stream from `start` on.
#[derive(Debug)]
struct Buffer {
    bytes: Vec<u8>,
    start: u64,
}

impl Buffer {
    const NEW: Self = Self { bytes: Vec::new(), start: FIRST_OFFSET };

    fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    fn indices(&self, range: Range<u64>) -> Range<usize> {
        (range.start - self.start) as usize..(range.end - self.start) as usize
    }

    /// Appends what is new in a chunk that starts no later than the end.
    fn extend(&mut self, start: u64, chunk: &[u8]) {
        let known = (self.end() - start).min(chunk.len() as u64);
        self.bytes.extend_from_slice(&chunk[known as usize..]);
    }

    /// Drops what is before `offset`, once that is most of it.
    fn forget_before(&mut self, offset: u64) {
        let done = (offset - self.start) as usize;
        if done == self.bytes.len() || done >= (self.bytes.len() / 2).max(4096) {
            self.bytes.drain(..done);
            self.start = offset;
            if self.bytes.is_empty() {
                self.bytes.shrink_to(KEEP_CAPACITY);
            }
        }
    }
}

#[derive(Debug)]
pub(crate) struct Stream {
    pub(crate) outgoing: Outgoing,
    pub(crate) incoming: RecvStream,
}

impl Stream {
    pub(super) fn new(limits: Reassembly) -> Self {
        Self {
            outgoing: Outgoing {
                buffer: Buffer::NEW,
                acked: FIRST_OFFSET,
                sent: FIRST_OFFSET,
                acked_ahead: Ranges::default(),
                lost: Ranges::default(),
            },
            incoming: RecvStream {
                buffer: Buffer::NEW,
                read: FIRST_OFFSET,
                early: EarlyChunks::default(),
                limits,
                scratch: Vec::new(),
            },
        }
    }
}

#[derive(Debug)]
pub(crate) struct Outgoing {
    buffer: Buffer,
    /// All before this has arrived.
    acked: u64,
    /// All before this has been sent once.
    sent: u64,
    acked_ahead: Ranges,
    lost: Ranges,
}

impl Outgoing {
    pub(super) fn prefetch_buffers(&self) {
        prefetch_at(&self.buffer.bytes, self.buffer.bytes.len());
    }

    /// Queues a message, and returns where it ends.
    #[inline]
    pub(crate) fn push(&mut self, message: &[u8]) -> StreamOffset {
        let mut len = message.len();
        while len >= 0x80 {
            self.buffer.bytes.push(len as u8 | 0x80);
            len >>= 7;
        }
        self.buffer.bytes.push(len as u8);
        self.buffer.bytes.extend_from_slice(message);
        self.end()
    }

    pub(crate) fn end(&self) -> StreamOffset {
        StreamOffset(self.buffer.end())
    }

    pub(crate) fn acked(&self) -> StreamOffset {
        StreamOffset(self.acked)
    }

    pub(crate) fn unacked(&self) -> usize {
        (self.buffer.end() - self.acked) as usize
    }

    pub(super) fn unsent(&self) -> usize {
        (self.buffer.end() - self.sent) as usize
    }

    /// Whether what ended at `end` has left at least once.
    pub(super) fn has_sent(&self, end: Option<StreamOffset>) -> bool {
        end.is_none_or(|end| end.0 <= self.sent)
    }

    pub(super) fn has_chunk(&self) -> bool {
        self.lost.count() > 0 || self.sent < self.sendable_end()
    }

    fn sendable_end(&self) -> u64 {
        self.buffer.end().min(self.acked + WINDOW)
    }

    /// Writes a chunk of up to `max` bytes: a lost one, or else the next. Call it if `has_chunk`.
    pub(super) fn write_chunk(&mut self, max: usize, out: &mut BitWriter) -> Range<u64> {
        let chunk = self.lost.take_first(max as u64).unwrap_or_else(|| {
            let start = self.sent;
            self.sent = self.sendable_end().min(start + max as u64);
            start..self.sent
        });
        out.write(chunk.start, OFFSET_BITS);
        out.write(chunk.end - chunk.start, LENGTH_BITS);
        out.write_bytes(&self.buffer.bytes[self.buffer.indices(chunk.clone())]);
        chunk
    }

    /// Each byte is in one place at a time: unsent, in one packet, lost, or acknowledged.
    pub(super) fn settle(&mut self, chunk: Range<u64>, fate: Delivery) {
        if fate == Delivery::Lost {
            return self.lost.insert(chunk);
        }
        self.acked_ahead.insert(chunk);
        self.acked = self.acked_ahead.extend_prefix(self.acked);
        self.buffer.forget_before(self.acked);
    }
}

#[derive(Debug)]
pub(crate) struct RecvStream {
    /// What has arrived without a gap.
    buffer: Buffer,
    /// Where the next message starts.
    read: u64,
    early: EarlyChunks,
    pub(super) limits: Reassembly,
    scratch: Vec<u8>,
}

impl RecvStream {
    /// Takes in a chunk. False if it is refused for now.
    pub(super) fn read_chunk(&mut self, input: &mut BitReader<'_>) -> Result<bool, DecodeError> {
        let start = expand(input.read(OFFSET_BITS)?, OFFSET_BITS, self.buffer.end());
        let len = input.read(LENGTH_BITS)?;
        self.scratch.clear();
        input.read_bytes(len as usize, &mut self.scratch)?;
        if start + len > self.buffer.end() + WINDOW {
            return Err(DecodeError::OverLimit("a stream's window"));
        }
        if start > self.buffer.end() {
            return Ok(self.early.keep(start, &self.scratch, self.limits.early));
        }
        self.buffer.extend(start, &self.scratch);
        while let Some((start, chunk)) = self.early.take_up_to(self.buffer.end()) {
            self.buffer.extend(start, &chunk);
        }
        Ok(true)
    }

    /// How many bytes have arrived in order, and are not popped.
    pub(crate) fn buffered(&self) -> usize {
        (self.buffer.end() - self.read) as usize
    }

    /// The next message, once all of it is here.
    #[inline]
    pub(crate) fn peek(&self) -> Result<Option<BitReader<'_>>, DecodeError> {
        let message = self.next_message()?.map(|message| self.buffer.indices(message));
        Ok(message.map(|it| BitReader::of_prefix(&self.buffer.bytes[it.start..], it.len())))
    }

    /// Drops the message that `peek` gave.
    #[inline]
    pub(crate) fn pop(&mut self) {
        if let Ok(Some(message)) = self.next_message() {
            self.read = message.end;
            self.buffer.forget_before(self.read);
        }
    }

    /// Hands `take` each message in turn, with how many bytes are waiting. It stops before the first
    /// that is not taken.
    #[inline(always)]
    pub(crate) fn drain<E: From<DecodeError>>(
        &mut self,
        mut take: impl FnMut(BitReader<'_>, usize) -> Result<bool, E>,
    ) -> Result<(), E> {
        loop {
            let rest = &self.buffer.bytes[(self.read - self.buffer.start) as usize..];
            let (start, len) = match *rest {
                [len @ ..0x80, ..] if usize::from(len) < rest.len() => (1, len.into()),
                _ => match self.next_message()? {
                    Some(Range { start, end }) => {
                        ((start - self.read) as usize, (end - start) as usize)
                    }
                    None => break,
                },
            };
            if !take(BitReader::of_prefix(&rest[start..], len), rest.len())? {
                break;
            }
            self.read += (start + len) as u64;
        }
        self.buffer.forget_before(self.read);
        Ok(())
    }

    #[inline]
    fn next_message(&self) -> Result<Option<Range<u64>>, DecodeError> {
        let mut len = 0;
        let bytes = &self.buffer.bytes[self.buffer.indices(self.read..self.buffer.end())];
        for (at, &byte) in (0..).zip(bytes) {
            len |= u64::from(byte & 0x7f) << (7 * at);
            if len > self.limits.message as u64 || at == 4 {
                return Err(DecodeError::Exceeded(Limit::ReassemblyBytes));
            }
            if byte < 0x80 {
                let start = self.read + at + 1;
                return Ok(
                    Some(start..start + len).filter(|message| message.end <= self.buffer.end())
                );
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::{Reassembly, Stream};
    use crate::wire::{BitWriter, DecodeError};

    #[test]
    fn draining_gives_each_message_once_however_it_is_cut_or_put_off() {
        for seed in 0..200 {
            let mut rng = Rng::with_seed(seed);
            let mut stream = Stream::new(Reassembly::BEFORE_LOGIN);
            let message =
                |_| vec![rng.u8(..); [0, 1, 127, 128, rng.usize(..=1000)][rng.usize(..5)]];
            let sent: Vec<_> = (0..40).map(message).collect();
            let mut taken: Vec<_> = Vec::new();
            sent.iter().for_each(|message| _ = stream.outgoing.push(message));
            while stream.outgoing.has_chunk() || stream.incoming.buffered() > 0 {
                if stream.outgoing.has_chunk() {
                    let mut chunk = BitWriter::default();
                    stream.outgoing.write_chunk(rng.usize(1..200), &mut chunk);
                    stream.incoming.read_chunk(&mut chunk.reader()).unwrap();
                }
                let drained = stream.incoming.drain(|mut message, _| {
                    let mut bytes = Vec::new();
                    let is_taken = rng.u8(..4) > 0;
                    message.read_bytes(message.remaining() / 8, &mut bytes)?;
                    taken.extend(is_taken.then_some(bytes));
                    Ok::<_, DecodeError>(is_taken)
                });
                assert!(drained.is_ok() && sent.starts_with(&taken), "seed {seed}");
            }
            assert_eq!(taken.len(), sent.len(), "seed {seed}");
        }
    }
}
