//! One end of a link: packets, acks, round-trip time, streams and the byte budget. It knows no actor.
//!
//! A packet carries any of four things. A *reliable stream* has messages in order, and there is one
//! for each channel. The *bulk stream* is one more, for other things that are larger than a packet.
//! *Unreliable messages* are numbered and arrive at most once. The *payload* belongs to the layer
//! above, which is told whether each one arrived.

mod budget;
mod channels;
mod congestion;
mod counter;
mod epoch;
mod keep_alive;
mod packet;
mod peer_limiter;
mod received;
mod rotation;
mod rtt;
mod sending;
mod sent;
mod stream;
mod unreliable;

use std::time::Duration;

pub(crate) use self::counter::{Sequence, expand};
pub(crate) use self::epoch::Epoch;
pub use self::packet::MAX_PACKET_BYTES;
pub(crate) use self::packet::{Delivery, MAX_PAYLOAD_BITS, farewell_in, farewell_packet};
use self::packet::{PacketFrame, StreamId};
pub(crate) use self::peer_limiter::PeerRateLimiter;
use self::received::AckRequest;
pub(crate) use self::sending::PacketWriter;
#[cfg(feature = "rayon")]
pub(crate) use self::sending::SendProgress;
use self::stream::{Reassembly, SendStreams};
pub(crate) use self::stream::{RecvStream, StreamOffset};
pub(crate) use self::unreliable::MessageNumber;
use crate::limits::Rates;
use crate::wire::{BitReader, BitWriter, DecodeError, prefetch_at};

/// What became of a payload.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PayloadOutcome {
    /// Applied, or superseded by something newer.
    Applied,
    /// Too late to be understood. The packet goes unacknowledged, which is no error.
    TooLate,
}

/// Running totals of a connection.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Traffic {
    pub(crate) bytes_sent: u64,
    pub(crate) packets_sent: u64,
    pub(crate) bytes_received: u64,
    pub(crate) packets_received: u64,
}

#[derive(Debug)]
pub(crate) struct Connection {
    pub(crate) epoch: Epoch,
    received: received::ReceivedPackets,
    pub(crate) sent: sent::SentPackets,
    pub(crate) rtt: rtt::RttEstimator,
    pub(crate) budget: budget::Budget,
    pub(crate) peer_limiter: PeerRateLimiter,
    pub(crate) reliable: stream::Stream,
    named: channels::NamedChannels,
    bulk: stream::Stream,
    last_transfer: Option<StreamOffset>,
    /// The longest transfer, and so the largest state of one actor with its subobjects.
    pub(crate) max_transfer: usize,
    pub(crate) unreliable: unreliable::Unreliable,
    pub(crate) traffic: Traffic,
    packet: BitWriter,
    rotation: rotation::Rotation,
    /// Whether unreliable calls crowded out reliable ones in the last frame.
    is_reliable_turn: bool,
    last_received: Duration,
    /// When it last sent something that must arrive.
    last_busy: Duration,
    idle_keep_alive: Duration,
    /// How many frames have sent on it.
    sends: u64,
}

impl Connection {
    pub(crate) fn prefetch_buffers(&self) {
        self.received.prefetch_buffers();
        self.sent.prefetch_buffers();
        self.reliable.outgoing.prefetch_buffers();
        prefetch_at(self.packet.as_bytes(), 0);
    }

    /// At first it keeps to the low limits that hold before a login.
    pub(crate) fn new(now: Duration, bandwidth: Option<u32>) -> Self {
        Self {
            epoch: Epoch::default(),
            received: Default::default(),
            sent: Default::default(),
            rtt: Default::default(),
            budget: budget::Budget::new(bandwidth, now),
            peer_limiter: PeerRateLimiter::new(Rates::BEFORE_LOGIN),
            reliable: stream::Stream::new(Reassembly::BEFORE_LOGIN),
            named: Default::default(),
            bulk: stream::Stream::new(Reassembly::NONE),
            max_transfer: 0,
            last_transfer: None,
            unreliable: Default::default(),
            traffic: Traffic::default(),
            packet: BitWriter::default(),
            rotation: Default::default(),
            is_reliable_turn: false,
            last_received: now,
            last_busy: now,
            idle_keep_alive: Duration::ZERO,
            sends: 0,
        }
    }

    /// Reads a datagram, and hands its payload and any finished transfer to `apply`.
    ///
    /// Returns the other end's farewell, if this is one.
    pub(crate) fn receive<'d>(
        &mut self,
        now: Duration,
        datagram: &'d [u8],
        apply: &mut dyn FnMut(BitReader<'_>) -> Result<PayloadOutcome, DecodeError>,
    ) -> Result<Option<&'d [u8]>, DecodeError> {
        self.traffic.packets_received += 1;
        self.traffic.bytes_received += datagram.len() as u64;
        let mut input = match packet::open(datagram)? {
            packet::Opened::Farewell(farewell) => return Ok(Some(farewell)),
            packet::Opened::Data(input) => input,
        };
        if Epoch::read(&mut input)? != self.epoch {
            return Ok(None);
        }
        let Some(sequence) = self.received.admit(&mut input)? else { return Ok(None) };
        tracing::trace!(packet = sequence.0, bytes = datagram.len(), "packet received");
        self.last_received = now;
        let wants_ack = input.read_bit()?;

        let mut understood = true;
        let mut has_acks = false;
        let mut request = if wants_ack { AckRequest::KeepAlive } else { AckRequest::None };
        while let Some(frame) = PacketFrame::read(&mut input)? {
            if wants_ack && !matches!(frame, PacketFrame::Acks { .. }) {
                request = AckRequest::Data;
            }
            understood &= match frame {
                // Each may cost a walk over all packets in flight.
                PacketFrame::Acks { .. } if std::mem::replace(&mut has_acks, true) => {
                    return Err(DecodeError::Invalid("a second frame of acks"));
                }
                PacketFrame::Acks { is_timed } => {
                    self.on_ack_frame(now, sequence, is_timed, &mut input).map(|()| true)?
                }
                PacketFrame::Chunk(StreamId::Calls(channel))
                    if usize::from(channel.0) > self.named.streams.len() =>
                {
                    return Err(DecodeError::Invalid("a channel's number"));
                }
                PacketFrame::Chunk(stream) => {
                    self.stream(stream).incoming.read_chunk(&mut input)?
                }
                PacketFrame::Unreliable => self.unreliable.read_frame(&mut input).map(|()| true)?,
                PacketFrame::Payload { is_last } => {
                    apply(packet::read_payload(is_last, &mut input)?)? == PayloadOutcome::Applied
                }
            };
        }
        while let Some(mut message) = self.bulk.incoming.peek()? {
            if message.read_bit()? {
                let len = message.read_small(0)?;
                apply(message.take(len as usize)?)?;
            } else {
                self.unreliable.read_oversized(message)?;
            }
            self.bulk.incoming.pop();
        }
        if understood {
            self.received.accept(sequence, now, request);
        }
        Ok(None)
    }

    fn on_ack_frame(
        &mut self,
        now: Duration,
        carrier: Sequence,
        is_timed: bool,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let streams = SendStreams {
            reliable: &mut self.reliable.outgoing,
            bulk: &mut self.bulk.outgoing,
            named: &mut self.named.streams,
        };
        let acks = self.sent.read_acks(now, is_timed, input, streams)?;
        if let Some(sample) = acks.rtt {
            self.rtt.add(sample);
        }
        // After a gap, the wait may be due to lost acks, and not to a slow peer.
        if let Some(wait) = acks.longest_wait.filter(|_| self.received.has_the_one_before(carrier))
        {
            self.rtt.add_wait(wait);
        }
        self.budget.on_acks(now, &acks);
        Ok(())
    }

    fn stream(&mut self, stream: StreamId) -> &mut stream::Stream {
        match stream {
            StreamId::Calls(channel) => self.channel_mut(channel),
            StreamId::Bulk => &mut self.bulk,
        }
    }

    /// Drops the unreliable messages and the acks that have arrived, on a connection that only
    /// finishes sending. `warn_of_waiting_calls` empties the reliable stream.
    pub(crate) fn discard_incoming(&mut self) {
        self.unreliable.inbox.clear();
        self.sent.deliveries.clear();
    }

    /// Declares the packets lost that should have been acknowledged by now. Their stream chunks are
    /// sent again. The loss of a payload goes to `sent.deliveries`, for the layer above to handle.
    pub(crate) fn detect_losses(&mut self, now: Duration) {
        let streams = SendStreams {
            reliable: &mut self.reliable.outgoing,
            bulk: &mut self.bulk.outgoing,
            named: &mut self.named.streams,
        };
        self.sent.detect_losses(now, &self.rtt, streams);
        self.sent.forget_old(now, |outcome| self.budget.on_outcome(now, outcome));
    }

    /// Whether the other end has said nothing, or acknowledged nothing, for `timeout`.
    pub(crate) fn is_timed_out(&self, now: Duration, timeout: Duration) -> bool {
        now.saturating_sub(self.last_received).max(self.sent.unanswered_for(now)) >= timeout
    }

    /// Starts the wait for acks afresh, after a pause that was nobody's fault.
    pub(crate) fn restart_ack_timeout(&mut self) {
        self.sent.unanswered_since = None;
    }

    /// Queues an unreliable message. It is dropped and counted if too much is waiting.
    pub(crate) fn queue_unreliable(&mut self, message: &BitWriter) {
        let is_backed_up = self.is_backed_up();
        self.unreliable.queue(message, &mut self.bulk.outgoing, is_backed_up);
    }

    /// Queues a payload of any size up to `max_transfer`, to be resent until it arrives.
    pub(crate) fn queue_transfer(&mut self, payload: &BitWriter) -> StreamOffset {
        let mut message = BitWriter::default();
        message.write_bit(true);
        message.write_small(payload.len() as u32, 0);
        message.append(payload);
        *self.last_transfer.insert(self.bulk.outgoing.push(message.as_bytes()))
    }

    /// Whether the transfer that ended at `end` has been applied.
    pub(crate) fn is_transferred(&self, end: StreamOffset) -> bool {
        self.bulk.outgoing.acked() >= end
    }

    /// Whether a transfer that is queued now would soon be on its way. Waiting keeps it fresh.
    pub(crate) fn wants_transfer(&self) -> bool {
        // A backlog of oversized calls alone must not keep transfers out.
        !self.is_backed_up() || self.bulk.outgoing.has_sent(self.last_transfer)
    }

    fn is_backed_up(&self) -> bool {
        let backlog = if self.budget.rate().is_some() { 16 << 10 } else { 1 << 20 };
        self.bulk.outgoing.unsent() >= backlog
    }

    /// What is still on its way in either direction, other than small unreliable calls.
    pub(crate) fn pending(&self) -> Option<&'static str> {
        if self.sum_channels(|stream| stream.outgoing.unacked()) > 0 {
            Some("reliable messages are unacknowledged")
        } else if self.sum_channels(|stream| stream.incoming.buffered()) > 0 {
            Some("reliable messages wait to run")
        } else if self.bulk.outgoing.unacked() > 0 {
            Some("a large value is being transferred")
        } else {
            self.sent.has_payload_in_flight().then_some("updates are unacknowledged")
        }
    }
}
