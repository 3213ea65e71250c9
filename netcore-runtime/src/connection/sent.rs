//! The packets on their way, until each is acknowledged or given up on.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use smallvec::SmallVec;

use super::Sequence;
use super::packet::{Channel, Fate};
use super::received::{DELAY_BITS, DELAY_UNIT, MAX_ACK_RUNS, WINDOW};
use super::rtt::Rtt;
use super::stream::Outgoing;
use crate::wire::{BitReader, DecodeError};

/// A lost packet is remembered this long, as a late ack is how an estimate that is too low rises.
const REMEMBER: Duration = Duration::from_secs(5);

/// What a packet carries.
#[derive(Debug, Default)]
pub(super) struct Contents {
    pub(super) chunks: SmallVec<[(Channel, Range<u64>); 1]>,
    pub(super) payload: bool,
    pub(super) unreliable: bool,
}

impl Contents {
    pub(super) fn is_empty(&self) -> bool {
        self.chunks.is_empty() && !self.payload && !self.unreliable
    }
}

#[derive(Debug)]
struct Packet {
    at: Duration,
    bytes: u16,
    /// `None` once it has a fate, and for a packet that asked for no ack.
    in_flight: Option<Contents>,
    acked: bool,
}

/// What an ack frame told.
pub(super) struct News {
    pub(super) bytes: usize,
    pub(super) rtt: Option<Duration>,
    /// The age of the oldest packet that it is the first to acknowledge.
    pub(super) longest_wait: Option<Duration>,
}

#[derive(Debug)]
pub(crate) struct Sent {
    /// From `oldest` on.
    packets: VecDeque<Packet>,
    oldest: u64,
    /// No packet before this one is in flight.
    first_in_flight: u64,
    newest_acked: u64,
    /// When the first packet since the last ack asked for one.
    pub(super) unanswered_since: Option<Duration>,
    pub(super) last_request: Option<Duration>,
    /// The fates of packets with a payload, for the layer above to take.
    pub(crate) fates: Vec<(Sequence, Fate)>,
    pub(crate) lost: u64,
    /// The share of recent packets that were lost.
    pub(crate) loss: f32,
}

impl Default for Sent {
    fn default() -> Self {
        Self {
            packets: VecDeque::new(),
            oldest: Sequence::FIRST.0,
            first_in_flight: Sequence::FIRST.0,
            newest_acked: 0,
            unanswered_since: None,
            last_request: None,
            fates: Vec::new(),
            lost: 0,
            loss: 0.0,
        }
    }
}

impl Sent {
    pub(super) fn next(&self) -> Sequence {
        Sequence(self.oldest + self.packets.len() as u64)
    }

    /// How many more packets the other end's window can tell apart.
    pub(super) fn room(&self) -> usize {
        (WINDOW / 2).saturating_sub((self.next().0 - self.first_in_flight) as usize)
    }

    pub(super) fn push(&mut self, now: Duration, bytes: usize, in_flight: Option<Contents>) {
        if in_flight.is_some() {
            self.unanswered_since.get_or_insert(now);
            self.last_request = Some(now);
        }
        self.packets.push_back(Packet { at: now, bytes: bytes as u16, in_flight, acked: false });
    }

    /// Whether every packet has met its fate, and the layer above has heard of it.
    #[inline]
    pub(super) fn is_settled(&self) -> bool {
        self.first_in_flight == self.next().0 && self.fates.is_empty()
    }

    pub(super) fn unanswered_for(&self, now: Duration) -> Duration {
        self.unanswered_since.map_or(Duration::ZERO, |since| now.saturating_sub(since))
    }

    fn in_flight(&self) -> impl Iterator<Item = &Contents> {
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
        input: &mut BitReader<'_>,
        mut streams: [&mut Outgoing; 2],
    ) -> Result<News, DecodeError> {
        let newest = Sequence::read(input, self.next())?.0;
        if newest >= self.next().0 {
            return Err(DecodeError::Invalid("an ack for a packet that was never sent"));
        }
        let delay = input.read(DELAY_BITS)? as u32;
        let packet = newest.checked_sub(self.oldest).map(|index| &self.packets[index as usize]);
        let rtt = packet
            .filter(|packet| !packet.acked && delay < (1 << DELAY_BITS) - 1)
            .map(|packet| now.saturating_sub(packet.at).saturating_sub(DELAY_UNIT * delay));
        self.newest_acked = self.newest_acked.max(newest);

        let (mut end, mut bytes, mut longest_wait) = (newest + 1, 0, None);
        for _ in 0..MAX_ACK_RUNS {
            let start = end.saturating_sub(u64::from(input.read_small(1)?) + 1);
            for sequence in start.max(self.oldest)..end {
                let packet = &mut self.packets[(sequence - self.oldest) as usize];
                if !std::mem::replace(&mut packet.acked, true) {
                    bytes += usize::from(packet.bytes);
                    longest_wait = longest_wait.max(Some(now.saturating_sub(packet.at)));
                    self.unanswered_since = None;
                    self.settle(sequence, Fate::Acked, &mut streams);
                }
            }
            if !input.read_bit()? {
                return Ok(News { bytes, rtt, longest_wait });
            }
            end = start.saturating_sub(u64::from(input.read_small(0)?) + 1);
        }
        Err(DecodeError::OverLimit("runs of acks"))
    }

    pub(super) fn detect_losses(
        &mut self,
        now: Duration,
        rtt: &Rtt,
        mut streams: [&mut Outgoing; 2],
    ) {
        while let Some(packet) = self.packets.get((self.first_in_flight - self.oldest) as usize) {
            let overtaken = self.first_in_flight < self.newest_acked;
            if packet.in_flight.is_some()
                && now.saturating_sub(packet.at) <= rtt.patience(overtaken)
            {
                break;
            }
            self.settle(self.first_in_flight, Fate::Lost, &mut streams);
            self.first_in_flight += 1;
        }
        while self.oldest < self.first_in_flight {
            let (packet, crowded) = (&self.packets[0], self.packets.len() > WINDOW);
            let overtaken = self.oldest < self.newest_acked;
            if !(packet.acked || overtaken || crowded || now.saturating_sub(packet.at) > REMEMBER) {
                break;
            }
            self.packets.pop_front();
            self.oldest += 1;
        }
    }

    fn settle(&mut self, sequence: u64, fate: Fate, streams: &mut [&mut Outgoing; 2]) {
        let packet = &mut self.packets[(sequence - self.oldest) as usize];
        let Some(contents) = packet.in_flight.take() else { return };
        for (channel, chunk) in contents.chunks {
            streams[channel as usize].settle(chunk, fate);
        }
        if contents.payload {
            self.fates.push((Sequence(sequence), fate));
        }
        self.lost += u64::from(fate == Fate::Lost);
        self.loss += (f32::from(fate == Fate::Lost) - self.loss) / 100.0;
    }
}
