//! Which packets arrived, and the acks that say so.
//!
//! ```text
//! acks:        newest (20 bits), its delay (8), length of its run, then (1, gap, run)*, 0
//! timed acks:  the time of sending (10 bits), then acks
//! ```

use std::collections::VecDeque;
use std::time::Duration;

use super::Sequence;
use crate::wire::{BitReader, BitWriter, DecodeError, prefetch_ends};

/// A packet this far behind the newest is dropped, as it could be a duplicate.
pub(super) const WINDOW: usize = 8192;
/// How many packets repeat each ack, in case they are lost.
const REPEATS: usize = 8;
/// The same for a keep-alive, which nothing has to make good.
const KEEP_ALIVE_REPEATS: usize = 3;
/// Older packets go unacknowledged once an ack frame is this long.
const MAX_ACK_BITS: usize = 3000;
/// More runs than fit in that, as each takes four bits or more.
pub(super) const MAX_ACK_RUNS: usize = MAX_ACK_BITS / 4 + 2;
pub(super) const DELAY_BITS: u32 = 8;
pub(super) const DELAY_UNIT: Duration = Duration::from_millis(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum ReceiveStatus {
    Missing,
    /// Arrived, but not to be acknowledged.
    Seen,
    Accepted,
}

/// Why a packet asks for an ack.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum AckRequest {
    None,
    KeepAlive,
    Data,
}

#[derive(Debug)]
pub(super) struct ReceivedPackets {
    /// From `oldest` on.
    statuses: VecDeque<ReceiveStatus>,
    oldest: u64,
    /// The newest accepted packet, and when it came.
    newest: Option<(Sequence, Duration)>,
    /// The lowest packet accepted before each of the last ack frames.
    lowest: [u64; REPEATS],
    owes_ack: bool,
    /// How many more packets carry acks, unless another asks for one.
    repeats_left: usize,
}

impl Default for ReceivedPackets {
    fn default() -> Self {
        Self {
            statuses: VecDeque::with_capacity(WINDOW),
            oldest: Sequence::FIRST.0,
            newest: None,
            lowest: [u64::MAX; REPEATS],
            owes_ack: false,
            repeats_left: 0,
        }
    }
}

impl ReceivedPackets {
    pub(super) fn prefetch_buffers(&self) {
        prefetch_ends(&self.statuses);
    }

    /// Reads a packet's number. `None` for a packet that may have been here before.
    pub(super) fn admit(
        &mut self,
        input: &mut BitReader<'_>,
    ) -> Result<Option<Sequence>, DecodeError> {
        let sequence = Sequence::read(input, Sequence(self.oldest + self.statuses.len() as u64))?;
        let Some(index) = sequence.0.checked_sub(self.oldest) else { return Ok(None) };
        let excess = (index as usize + 1).saturating_sub(WINDOW);
        self.statuses.drain(..excess.min(self.statuses.len()));
        self.oldest += excess as u64;
        let index = index as usize - excess;
        if index >= self.statuses.len() {
            self.statuses.resize(index + 1, ReceiveStatus::Missing);
        }
        let is_new = self.statuses[index] == ReceiveStatus::Missing;
        if is_new {
            self.statuses[index] = ReceiveStatus::Seen;
        }
        Ok(is_new.then_some(sequence))
    }

    /// Notes that the packet last admitted is to be acknowledged.
    pub(super) fn accept(&mut self, sequence: Sequence, now: Duration, request: AckRequest) {
        self.statuses[(sequence.0 - self.oldest) as usize] = ReceiveStatus::Accepted;
        self.newest = self.newest.max(Some((sequence, now)));
        self.lowest[0] = self.lowest[0].min(sequence.0);
        self.owes_ack |= request != AckRequest::None;
        self.repeats_left = self.repeats_left.max(match request {
            AckRequest::None => 0,
            AckRequest::KeepAlive => KEEP_ALIVE_REPEATS,
            AckRequest::Data => REPEATS,
        });
    }

    pub(super) fn has_the_one_before(&self, sequence: Sequence) -> bool {
        let index = sequence.0.checked_sub(self.oldest + 1);
        index.is_some_and(|index| self.statuses[index as usize] != ReceiveStatus::Missing)
    }

    pub(super) fn owes_ack(&self) -> bool {
        self.owes_ack
    }

    /// Whether the next packet is to carry acks.
    pub(super) fn has_acks(&self) -> bool {
        self.repeats_left > 0 && self.newest.is_some_and(|(newest, _)| newest.0 >= self.oldest)
    }

    /// Writes an ack frame's body. Call it only if `has_acks`.
    pub(super) fn write_acks(&mut self, now: Duration, out: &mut BitWriter) {
        let Some((newest, arrived)) = self.newest else { return };
        let limit = out.len() + MAX_ACK_BITS;
        newest.write(out);
        let delay = now.saturating_sub(arrived).as_micros() / DELAY_UNIT.as_micros();
        out.write(delay.min((1 << DELAY_BITS) - 1) as u64, DELAY_BITS);

        let lowest = self.lowest.into_iter().fold(newest.0, u64::min).max(self.oldest);
        let window = (lowest - self.oldest) as usize..=(newest.0 - self.oldest) as usize;
        let mut statuses = self.statuses.range(window).rev().peekable();
        let mut run_of = |accepted: bool| {
            let same =
                || statuses.next_if(|&&status| (status == ReceiveStatus::Accepted) == accepted);
            std::iter::from_fn(same).count() as u32
        };
        out.write_small(run_of(true) - 1, 1);
        while out.len() < limit {
            let (gap, run @ 1..) = (run_of(false), run_of(true)) else { break };
            out.write_bit(true);
            out.write_small(gap - 1, 0);
            out.write_small(run - 1, 1);
        }
        out.write_bit(false);

        self.lowest.rotate_right(1);
        self.lowest[0] = u64::MAX;
        self.owes_ack = false;
        self.repeats_left -= 1;
    }
}
