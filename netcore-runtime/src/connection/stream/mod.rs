//! An ordered stream of messages. It is cut into chunks, and each lost chunk is resent by itself.
//!
//! ```text
//! chunk:    offset (32 bits), length in bytes (11), the bytes
//! message:  length in bytes (LEB128), the bytes
//! ```

mod early_chunks;
mod ranges;
mod reassembly;

use std::ops::Range;

use self::early_chunks::EarlyChunks;
use self::ranges::Ranges;
pub(crate) use self::reassembly::Reassembly;
use super::packet::StreamId;
use super::{Delivery, expand};
use crate::limits::Limit;
use crate::wire::{BitReader, BitWriter, DecodeError, NumberedQueue, prefetch_at};

const OFFSET_BITS: u32 = 32;
const LENGTH_BITS: u32 = 11;
pub(super) const CHUNK_HEADER_BITS: usize = (OFFSET_BITS + LENGTH_BITS) as usize;
const FIRST_OFFSET: u64 = (1 << OFFSET_BITS) - 1000;
/// How far past the first missing byte a chunk may reach.
const WINDOW: u64 = 2 << 20;

/// A place in a stream.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StreamOffset(u64);

impl StreamOffset {
    pub(crate) fn bytes_since(self, earlier: Self) -> usize {
        self.0.saturating_sub(earlier.0) as usize
    }
}

#[derive(Debug)]
pub(crate) struct Stream {
    pub(crate) outgoing: SendStream,
    pub(crate) incoming: RecvStream,
}

impl Stream {
    pub(super) fn new(limits: Reassembly) -> Self {
        Self {
            outgoing: SendStream {
                buffer: NumberedQueue::starting_at(FIRST_OFFSET),
                acked: FIRST_OFFSET,
                sent: FIRST_OFFSET,
                acked_ahead: Ranges::default(),
                lost: Ranges::default(),
            },
            incoming: RecvStream {
                buffer: NumberedQueue::starting_at(FIRST_OFFSET),
                read: FIRST_OFFSET,
                early: EarlyChunks::default(),
                limits,
                scratch: Vec::new(),
            },
        }
    }
}

/// The sending halves of a connection's streams.
pub(super) struct SendStreams<'a> {
    pub(super) reliable: &'a mut SendStream,
    pub(super) bulk: &'a mut SendStream,
    pub(super) named: &'a mut [Stream],
}

impl SendStreams<'_> {
    pub(super) fn get(&mut self, stream: StreamId) -> &mut SendStream {
        let StreamId::Calls(channel) = stream else { return self.bulk };
        match channel.place() {
            None => self.reliable,
            Some(place) => &mut self.named[place].outgoing,
        }
    }
}

#[derive(Debug)]
pub(crate) struct SendStream {
    buffer: NumberedQueue<u8>,
    /// All before this has arrived.
    acked: u64,
    /// All before this has been sent once.
    sent: u64,
    acked_ahead: Ranges,
    lost: Ranges,
}

impl SendStream {
    pub(super) fn prefetch_buffers(&self) {
        prefetch_at(&self.buffer.items, self.buffer.items.len());
    }

    /// Queues a message, and returns where it ends.
    #[inline]
    pub(crate) fn push(&mut self, message: &[u8]) -> StreamOffset {
        let mut len = message.len();
        while len >= 0x80 {
            self.buffer.items.push(len as u8 | 0x80);
            len >>= 7;
        }
        self.buffer.items.push(len as u8);
        self.buffer.items.extend_from_slice(message);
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

    /// How many bytes are to be sent, for the first time or again.
    pub(super) fn waiting(&self) -> usize {
        self.unsent() + self.lost.bytes() as usize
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
        out.write_bytes(self.buffer.get(&chunk));
        chunk
    }

    /// Notes that a chunk has arrived, or is lost. Each byte is in one place at a time: unsent, in
    /// one packet, lost, or acknowledged.
    pub(super) fn settle(&mut self, chunk: Range<u64>, delivery: Delivery) {
        if delivery == Delivery::Lost {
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
    buffer: NumberedQueue<u8>,
    /// Where the next message starts.
    read: u64,
    early: EarlyChunks,
    pub(super) limits: Reassembly,
    scratch: Vec<u8>,
}

impl RecvStream {
    /// Reads a chunk. False if it is refused for now.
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
        append_new(&mut self.buffer, start, &self.scratch);
        while let Some((start, chunk)) = self.early.take_up_to(self.buffer.end()) {
            append_new(&mut self.buffer, start, &chunk);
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
        let reader = |message: Range<u64>| {
            BitReader::of_prefix(
                self.buffer.get_from(message.start),
                (message.end - message.start) as usize,
            )
        };
        Ok(self.next_message()?.map(reader))
    }

    /// What has come of the next message, and its length, while some of it is missing.
    pub(crate) fn peek_partial(&self) -> Option<(BitReader<'_>, usize)> {
        let message = self.announced().ok()?.filter(|message| message.end > self.buffer.end())?;
        let start = BitReader::new(self.buffer.get_from(message.start));
        Some((start, (message.end - message.start) as usize))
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
            let rest = self.buffer.get_from(self.read);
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
        Ok(self.announced()?.filter(|message| message.end <= self.buffer.end()))
    }

    /// Where the next message is, once its length has come.
    #[inline]
    fn announced(&self) -> Result<Option<Range<u64>>, DecodeError> {
        let mut len = 0;
        let bytes = self.buffer.get_from(self.read);
        for (at, &byte) in (0..).zip(bytes) {
            len |= u64::from(byte & 0x7f) << (7 * at);
            if len > self.limits.message as u64 || at == 4 {
                return Err(DecodeError::Exceeded(Limit::ReassemblyBytes));
            }
            if byte < 0x80 {
                let start = self.read + at + 1;
                return Ok(Some(start..start + len));
            }
        }
        Ok(None)
    }
}

/// Appends what is new in a chunk that starts no later than the end of `buffer`.
fn append_new(buffer: &mut NumberedQueue<u8>, start: u64, chunk: &[u8]) {
    let known = (buffer.end() - start).min(chunk.len() as u64);
    buffer.items.extend_from_slice(&chunk[known as usize..]);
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
            for message in sent.iter() {
                stream.outgoing.push(message);
            }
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
