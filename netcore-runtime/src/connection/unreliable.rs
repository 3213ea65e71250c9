//! Messages that leave in the frame in which they were queued, or never.
//!
//! Each has a number, so that the receiver can tell an old one from a new one. One that is larger
//! than a packet goes on the bulk stream under its number, or it would hardly ever arrive whole.
//!
//! ```text
//! frame:  the number before the first (32 bits), then (1, gap in numbers, length, bits)*, 0
//! ```

use std::collections::VecDeque;
use std::ops::Range;

use super::expand;
use super::stream::{SendStream, StreamOffset};
use crate::wire::{BitReader, BitWriter, DecodeError, MAX_VALUE_BYTES};

const NUMBER_BITS: u32 = 32;
const LENGTH_ORDER: u32 = 6;
/// The most that a message adds to a frame beside its own bits, and that the frame adds to it.
const OVERHEAD_BITS: usize = 128;
/// So much of a message is enough to tell what it was.
const NAMING_BITS: usize = 256;
const MAX_INLINE_BITS: usize = 8000;
/// Past this many bytes in one frame of the game, further messages are dropped, on either end.
const MAX_WAITING_BYTES: usize = MAX_VALUE_BYTES;

/// The place of an unreliable message in the order of sending.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MessageNumber(u64);

impl Default for MessageNumber {
    fn default() -> Self {
        Self((1 << NUMBER_BITS) - 20)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Messages {
    bits: BitWriter,
    list: VecDeque<(MessageNumber, Range<usize>)>,
}

impl Messages {
    fn push(&mut self, number: MessageNumber, write: impl FnOnce(&mut BitWriter)) -> bool {
        let start = self.bits.len();
        let has_room = start / 8 + self.list.len() * size_of::<[usize; 3]>() < MAX_WAITING_BYTES;
        if has_room {
            write(&mut self.bits);
            self.list.push_back((number, start..self.bits.len()));
        }
        has_room
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(crate) fn clear(&mut self) {
        self.bits.clear();
        self.list.clear();
    }

    /// In the order of sending.
    pub(crate) fn sorted(
        &mut self,
    ) -> impl Iterator<Item = (MessageNumber, BitReader<'_>)> + Clone {
        self.list.make_contiguous().sort_unstable_by_key(|(number, _)| *number);
        self.list.iter().filter_map(|(number, range)| {
            let mut all = self.bits.reader();
            all.take(range.start).ok()?;
            Some((*number, all.take(range.len()).ok()?))
        })
    }
}

#[derive(Debug, Default)]
pub(crate) struct Unreliable {
    last_queued: MessageNumber,
    newest_received: MessageNumber,
    outbox: Messages,
    /// Where the last oversized message ends in the bulk stream.
    last_oversized: Option<StreamOffset>,
    /// Whether this frame's oversized messages are taken, once the first has asked.
    takes_oversized: Option<bool>,
    /// What has arrived. The layer above clears it.
    pub(crate) inbox: Messages,
    /// How many were dropped before they left, for want of bandwidth.
    pub(crate) dropped: u64,
    /// The start of the first of those, until the layer above clears it.
    pub(crate) first_dropped: BitWriter,
    /// How many more the inbox takes, if there is a limit, and how many have come since that was set.
    room: Option<usize>,
    pub(crate) arrived: usize,
}

impl Unreliable {
    /// An oversized message joins a stream that `is_backed_up` only if none of an earlier frame is
    /// waiting there, so that it takes turns with transfers.
    pub(super) fn queue(&mut self, message: &BitWriter, bulk: &mut SendStream, is_backed_up: bool) {
        self.last_queued.0 += 1;
        let queued = if message.len() <= MAX_INLINE_BITS {
            self.outbox.push(self.last_queued, |out| out.append(message))
        } else if *self
            .takes_oversized
            .get_or_insert(!is_backed_up || bulk.has_sent(self.last_oversized))
            && bulk.unacked() < MAX_WAITING_BYTES
        {
            let mut oversized = BitWriter::default();
            oversized.write_bit(false);
            oversized.write(self.last_queued.0, NUMBER_BITS);
            oversized.append(message);
            self.last_oversized = Some(bulk.push(oversized.as_bytes()));
            true
        } else {
            false
        };
        if !queued {
            self.count_dropped(message);
        }
    }

    /// Notes a message that is not to leave.
    #[cold]
    pub(crate) fn count_dropped(&mut self, message: &BitWriter) {
        self.dropped += 1;
        keep_start(message, 0..message.len(), &mut self.first_dropped);
    }

    /// Drops all but the next `room` messages that arrive.
    #[inline]
    pub(crate) fn take_at_most(&mut self, room: usize) {
        self.room = Some(room);
        self.arrived = 0;
    }

    /// The room that a frame with the next message needs, if one is waiting.
    pub(super) fn next_bits(&self) -> Option<usize> {
        self.outbox.list.front().map(|(_, message)| message.len() + OVERHEAD_BITS)
    }

    /// The bits of this frame's messages.
    pub(super) fn queued_bits(&self) -> usize {
        self.outbox.bits.len()
    }

    /// Writes waiting messages, as long as `out` stays within `limit` bits.
    pub(super) fn write_frame(&mut self, limit: usize, out: &mut BitWriter) {
        let mut previous = self.outbox.list.front().map_or(0, |(number, _)| number.0 - 1);
        let limit = limit + NUMBER_BITS as usize;
        out.write(previous, NUMBER_BITS);
        while self.next_bits().is_some_and(|bits| out.len() + bits <= limit) {
            let Some((MessageNumber(number), message)) = self.outbox.list.pop_front() else {
                break;
            };
            out.write_bit(true);
            out.write_small((number - previous - 1) as u32, 0);
            out.write_small(message.len() as u32, LENGTH_ORDER);
            out.append_range(&self.outbox.bits, message);
            previous = number;
        }
        out.write_bit(false);
    }

    pub(super) fn drop_unsent(&mut self) {
        if let Some((_, first)) = self.outbox.list.front() {
            keep_start(&self.outbox.bits, first.clone(), &mut self.first_dropped);
        }
        self.dropped += self.outbox.list.len() as u64;
        self.outbox.clear();
        self.takes_oversized = None;
    }

    pub(super) fn read_frame(&mut self, input: &mut BitReader<'_>) -> Result<(), DecodeError> {
        let mut number = self.read_number(input)?;
        while input.read_bit()? {
            number.0 += u64::from(input.read_small(0)?) + 1;
            let len = input.read_small(LENGTH_ORDER)?;
            self.accept(number, input.take(len as usize)?);
        }
        Ok(())
    }

    pub(super) fn read_oversized(&mut self, mut message: BitReader<'_>) -> Result<(), DecodeError> {
        let number = self.read_number(&mut message)?;
        self.accept(number, message);
        Ok(())
    }

    fn read_number(&self, input: &mut BitReader<'_>) -> Result<MessageNumber, DecodeError> {
        let number = expand(input.read(NUMBER_BITS)?, NUMBER_BITS, self.newest_received.0);
        // No honest sender gets here, and stopping short of the end keeps sums from overflowing.
        if number > u64::MAX / 2 {
            return Err(DecodeError::Invalid("a message's number"));
        }
        Ok(MessageNumber(number))
    }

    fn accept(&mut self, number: MessageNumber, message: BitReader<'_>) {
        self.newest_received = self.newest_received.max(number);
        self.arrived = self.arrived.wrapping_add(1);
        if self.room.is_none_or(|room| self.arrived <= room) {
            self.inbox.push(number, |out| message.copy_to(out));
        }
    }
}

fn keep_start(from: &BitWriter, message: Range<usize>, kept: &mut BitWriter) {
    if kept.len() == 0 {
        kept.append_range(from, message.start..message.end.min(message.start + NAMING_BITS));
    }
}
