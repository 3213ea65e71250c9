//! The packets in flight, until each is acknowledged or declared lost.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use smallvec::SmallVec;

use super::Sequence;
use super::congestion::{PacketOutcome, Timestamp};
use super::packet::{Delivery, StreamId};
use super::received::{DELAY_BITS, DELAY_UNIT, MAX_ACK_RUNS, WINDOW};
use super::rtt::RttEstimator;
use super::stream::SendStreams;
use crate::wire::{BitReader, DecodeError, prefetch_at, prefetch_ends};

/// A lost packet is remembered this long, as a late ack is how an estimate that is too low rises.
const REMEMBER: Duration = Duration::from_secs(5);

/// What a packet carries.
#[derive(Debug, Default)]
pub(super) struct SentContents {
    pub(super) chunks: SmallVec<[(StreamId, Range<u64>); 1]>,
    pub(super) payload: bool,
    pub(super) unreliable: bool,
}

impl SentContents {
    pub(super) fn is_empty(&self) -> bool {
        self.chunks.is_empty() && !self.payload && !self.unreliable
    }
}

#[derive(Debug)]
struct SentPacket {
    at: Duration,
    bytes: u16,
    /// The bytes that left before it in the same frame.
    bytes_ahead: u32,
    /// The bytes of all packets up to and with this one.
    sent_through: u64,
    /// `None` once it is acknowledged or lost, and for a packet that asked for no ack.
    in_flight: Option<SentContents>,
    wants_ack: bool,
    acked: bool,
}

/// What an ack frame told.
pub(super) struct AckSummary {
    /// The bytes that it is the first to acknowledge.
    pub(super) bytes: usize,
    pub(super) rtt: Option<Duration>,
    pub(super) timestamp: Option<Timestamp>,
    /// The age of the oldest packet that it is the first to acknowledge.
    pub(super) longest_wait: Option<Duration>,
    /// `None` if an earlier frame acknowledged that packet or a later one.
    pub(super) newest: Option<NewestAcked>,
}

/// The newest packet of an ack frame.
pub(super) struct NewestAcked {
    pub(super) sent_at: Duration,
    pub(super) sent_through: u64,
    /// Its bytes, with those that left before it in the same frame.
    pub(super) burst: u32,
    /// How long after the first packet that no earlier frame reached it was sent.
    pub(super) span: Duration,
    /// For how long nothing was sent after it.
    pub(super) pause: Duration,
}

#[derive(Debug)]
pub(crate) struct SentPackets {
    /// From `oldest` on.
    packets: VecDeque<SentPacket>,
    oldest: u64,
    /// No packet before this one is in flight.
    first_in_flight: u64,
    newest_acked: u64,
    /// The bytes of all packets, and of those up to and with the newest that is acknowledged.
    bytes_sent: u64,
    bytes_passed: u64,
    /// When the first packet since the last ack asked for one.
    pub(super) unanswered_since: Option<Duration>,
    pub(super) last_request: Option<Duration>,
    /// What became of the packets with a payload, for the layer above to take.
    pub(crate) deliveries: Vec<(Sequence, Delivery)>,
    pub(crate) lost: u64,
    /// The share of recent packets that were lost.
    pub(crate) loss: f32,
}

impl Default for SentPackets {
    fn default() -> Self {
        Self {
            packets: VecDeque::new(),
            oldest: Sequence::FIRST.0,
            first_in_flight: Sequence::FIRST.0,
            newest_acked: 0,
            bytes_sent: 0,
            bytes_passed: 0,
            unanswered_since: None,
            last_request: None,
            deliveries: Vec::new(),
            lost: 0,
            loss: 0.0,
        }
    }
}

impl SentPackets {
    pub(super) fn prefetch_buffers(&self) {
        prefetch_ends(&self.packets);
        prefetch_at(&self.deliveries, 0);
    }

    pub(super) fn next(&self) -> Sequence {
        Sequence(self.oldest + self.packets.len() as u64)
    }

    /// How many more packets the other end's window can tell apart.
    pub(super) fn room(&self) -> usize {
        (WINDOW / 2).saturating_sub((self.next().0 - self.first_in_flight) as usize)
    }

    pub(super) fn push(&mut self, now: Duration, bytes: usize, in_flight: Option<SentContents>) {
        if in_flight.is_some() {
            self.unanswered_since.get_or_insert(now);
            self.last_request = Some(now);
        }
        let same_frame = self.packets.back().filter(|last| last.at == now);
        let bytes_ahead =
            same_frame.map_or(0, |last| last.bytes_ahead.saturating_add(last.bytes.into()));
        self.bytes_sent += bytes as u64;
        self.packets.push_back(SentPacket {
            at: now,
            bytes: bytes as u16,
            bytes_ahead,
            sent_through: self.bytes_sent,
            wants_ack: in_flight.is_some(),
            in_flight,
            acked: false,
        });
    }

    /// Notes that the last `count` packets left from the one at `first` on.
    pub(super) fn rotate_last(&mut self, count: usize, first: usize) {
        let start = self.packets.len() - count;
        let mut bytes_ahead = 0;
        for index in (first..count).chain(0..first) {
            let packet = &mut self.packets[start + index];
            packet.bytes_ahead = bytes_ahead;
            bytes_ahead += u32::from(packet.bytes);
        }
    }

    /// The bytes that were sent after the newest packet that is acknowledged. Those before it have
    /// left the path, whether they arrived or not.
    pub(super) fn bytes_in_flight(&self) -> u64 {
        self.bytes_sent - self.bytes_passed
    }

    /// Whether every packet is acknowledged or lost, and the layer above has been told.
    #[inline]
    pub(super) fn is_settled(&self) -> bool {
        self.first_in_flight == self.next().0 && self.deliveries.is_empty()
    }

    pub(super) fn unanswered_for(&self, now: Duration) -> Duration {
        self.unanswered_since.map_or(Duration::ZERO, |since| now.saturating_sub(since))
    }

    fn in_flight(&self) -> impl Iterator<Item = &SentContents> {
        self.packets.iter().filter_map(|packet| packet.in_flight.as_ref())
    }

    pub(super) fn has_payload_in_flight(&self) -> bool {
        self.in_flight().any(|contents| contents.payload)
    }

    pub(crate) fn has_unreliable_in_flight(&self) -> bool {
        self.in_flight().any(|contents| contents.unreliable)
    }

    pub(super) fn read_acks(
        &mut self,
        now: Duration,
        is_timed: bool,
        input: &mut BitReader<'_>,
        mut streams: SendStreams<'_>,
    ) -> Result<AckSummary, DecodeError> {
        let timestamp = if is_timed { Some(Timestamp::read(input)?) } else { None };
        let newest = Sequence::read(input, self.next())?.0;
        if newest >= self.next().0 {
            return Err(DecodeError::Invalid("an ack for a packet that was never sent"));
        }
        let delay = input.read(DELAY_BITS)? as u32;
        let packet = newest.checked_sub(self.oldest).map(|index| &self.packets[index as usize]);
        let rtt = packet
            .filter(|packet| !packet.acked && delay < (1 << DELAY_BITS) - 1)
            .map(|packet| now.saturating_sub(packet.at).saturating_sub(DELAY_UNIT * delay));
        let mut summary = AckSummary {
            bytes: 0,
            rtt,
            timestamp,
            longest_wait: None,
            newest: self.advance_newest_acked(now, newest),
        };

        let mut end = newest + 1;
        for _ in 0..MAX_ACK_RUNS {
            let start = end.saturating_sub(u64::from(input.read_small(1)?) + 1);
            for sequence in start.max(self.oldest)..end {
                let packet = &mut self.packets[(sequence - self.oldest) as usize];
                if !std::mem::replace(&mut packet.acked, true) {
                    summary.bytes += usize::from(packet.bytes);
                    let wait = now.saturating_sub(packet.at);
                    summary.longest_wait = summary.longest_wait.max(Some(wait));
                    self.unanswered_since = None;
                    self.settle(sequence, Delivery::Acked, &mut streams);
                }
            }
            if !input.read_bit()? {
                return Ok(summary);
            }
            end = start.saturating_sub(u64::from(input.read_small(0)?) + 1);
        }
        Err(DecodeError::OverLimit("runs of acks"))
    }

    fn advance_newest_acked(&mut self, now: Duration, newest: u64) -> Option<NewestAcked> {
        if newest <= self.newest_acked {
            return None;
        }
        let first = (std::mem::replace(&mut self.newest_acked, newest) + 1).max(self.oldest);
        let index = newest.checked_sub(self.oldest)? as usize;
        let packet = &self.packets[index];
        let next_at = self.packets.get(index + 1).map_or(now, |next| next.at);
        self.bytes_passed = packet.sent_through;
        Some(NewestAcked {
            sent_at: packet.at,
            sent_through: packet.sent_through,
            burst: packet.bytes_ahead.saturating_add(packet.bytes.into()),
            span: packet.at.saturating_sub(self.packets[(first - self.oldest) as usize].at),
            pause: next_at.saturating_sub(packet.at),
        })
    }

    pub(super) fn detect_losses(
        &mut self,
        now: Duration,
        rtt: &RttEstimator,
        mut streams: SendStreams<'_>,
    ) {
        while let Some(packet) = self.packets.get((self.first_in_flight - self.oldest) as usize) {
            let overtaken = self.first_in_flight < self.newest_acked;
            if packet.in_flight.is_some()
                && now.saturating_sub(packet.at) <= rtt.loss_delay(overtaken)
            {
                break;
            }
            self.settle(self.first_in_flight, Delivery::Lost, &mut streams);
            self.first_in_flight += 1;
        }
    }

    /// Forgets the packets for which no ack is expected any more, and reports what became of them.
    pub(super) fn forget_old(&mut self, now: Duration, mut report: impl FnMut(&PacketOutcome)) {
        while self.oldest < self.first_in_flight {
            let packet = &self.packets[0];
            let crowded = self.packets.len() > WINDOW;
            let overtaken = self.oldest < self.newest_acked;
            if !(packet.acked || overtaken || crowded || now.saturating_sub(packet.at) > REMEMBER) {
                break;
            }
            // Nobody waits for the ack of a packet that asked for none, so it may only be late.
            if packet.wants_ack {
                report(&PacketOutcome {
                    sent_at: packet.at,
                    bytes: packet.bytes,
                    bytes_ahead: packet.bytes_ahead,
                    is_lost: !packet.acked,
                });
            }
            self.bytes_passed = self.bytes_passed.max(packet.sent_through);
            self.packets.pop_front();
            self.oldest += 1;
        }
    }

    fn settle(&mut self, sequence: u64, delivery: Delivery, streams: &mut SendStreams<'_>) {
        let packet = &mut self.packets[(sequence - self.oldest) as usize];
        let Some(contents) = packet.in_flight.take() else { return };
        for (stream, chunk) in contents.chunks {
            streams.get(stream).settle(chunk, delivery);
        }
        if contents.payload {
            self.deliveries.push((Sequence(sequence), delivery));
        }
        if delivery == Delivery::Lost {
            tracing::trace!(packet = sequence, has_payload = contents.payload, "packet lost");
        }
        self.lost += u64::from(delivery == Delivery::Lost);
        self.loss += (f32::from(delivery == Delivery::Lost) - self.loss) / 100.0;
    }
}
