//! Fills one frame's packets: acks, then calls, then the payload, then large transfers.

use std::time::Duration;

use super::budget::BudgetAccount;
use super::congestion::Timestamp;
use super::packet::{
    MAX_PACKET_BITS, MAX_PACKET_BYTES, MAX_PAYLOAD_BITS, PAYLOAD_LENGTH_BITS, PacketFrame,
    StreamId, WANTS_ACK_AT,
};
use super::sent::SentContents;
use super::stream::CHUNK_HEADER_BITS;
use super::{Connection, Sequence};
use crate::wire::{BitWriter, ChannelId};

/// The most packets of one frame.
const MAX_BURST: usize = 1024;
/// An end that has not answered for this long gets one packet for each keep-alive, no more.
const SILENCE: Duration = Duration::from_secs(2);
/// A chunk that cannot be this long waits for the next packet, and may overshoot the budget.
const LEAST_CHUNK_BYTES: usize = 64;
/// Unreliable calls of no more than this in all may share a packet that is kept for a later step.
const SMALL_CALLS_BITS: usize = MAX_PACKET_BITS / 8;

/// One frame's sending on a connection.
pub(crate) struct PacketWriter<'a> {
    pub(crate) connection: &'a mut Connection,
    emit: &'a mut dyn FnMut(&[u8]),
    progress: SendProgress,
}

/// How the payload that is being written will end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum OpenPayload {
    /// Its length is filled in at this bit, and a transfer may follow it.
    LengthAt(usize),
    /// A set bit follows it, and ends the packet.
    Last,
}

/// How far a sending has got. It is all that another thread needs to go on with it.
pub(crate) struct SendProgress {
    now: Duration,
    /// How many more packets may be started, and how many of them are kept for later steps.
    packets_left: usize,
    packets_kept: usize,
    /// What the open packet holds.
    open: Option<SentContents>,
    payload: Option<OpenPayload>,
    acks_written: bool,
    account: BudgetAccount,
    /// How many of the open packet's bits are paid for.
    paid_bits: usize,
    /// Whether packets are held back, to leave in another order.
    is_rotating: bool,
    /// Whether a packet behind the first has state or a transfer. Those keep their place from frame to
    /// frame, whereas lost calls move to the front.
    has_tail: bool,
}

impl Connection {
    /// Starts a frame's sending of up to `room` packets, and sends the calls that are queued.
    pub(crate) fn start_sending<'a>(
        &'a mut self,
        now: Duration,
        room: usize,
        emit: &'a mut dyn FnMut(&[u8]),
    ) -> PacketWriter<'a> {
        let mut packets_left =
            room.min(MAX_BURST).min(self.sent.room()).min(self.peer_limiter.room(now));
        if self.sent.unanswered_for(now) > SILENCE.max(self.rtt.get() * 4) {
            packets_left = packets_left
                .min(usize::from(self.is_keep_alive_due(now) || self.received.owes_ack()));
        }
        // Shares of a few packets round up by turns, so that no step is always left with none.
        self.sends += 1;
        let unsent = self.sum_channels(|stream| stream.outgoing.unsent());
        let has_backlog = unsent > MAX_PACKET_BITS / 8;
        let rounding = if has_backlog { (self.sends % 4) as usize } else { 0 };
        let is_rotating = self.budget.has_shallow_queue(now) && self.rotation.is_due();
        self.budget.start_frame(now, self.sent.bytes_in_flight(), unsent);
        let mut sending = PacketWriter {
            connection: self,
            emit,
            progress: SendProgress {
                now,
                packets_left,
                packets_kept: (packets_left + rounding) / 4,
                open: None,
                payload: None,
                acks_written: false,
                account: BudgetAccount::ReliableCalls,
                paid_bits: 0,
                is_rotating,
                has_tail: false,
            },
        };
        sending.send_calls();
        sending
    }
}

#[cfg(feature = "rayon")]
impl SendProgress {
    pub(crate) fn resume<'a>(
        self,
        connection: &'a mut Connection,
        emit: &'a mut dyn FnMut(&[u8]),
    ) -> PacketWriter<'a> {
        PacketWriter { connection, emit, progress: self }
    }
}

impl PacketWriter<'_> {
    /// Lets go of the connection, to go on elsewhere.
    #[cfg(feature = "rayon")]
    pub(crate) fn pause(self) -> SendProgress {
        self.progress
    }

    /// Ends what is paid for as calls, and starts what is paid for as state.
    pub(crate) fn start_state(&mut self) {
        self.switch_to(BudgetAccount::State);
        let transferring = self.connection.bulk.outgoing.has_chunk();
        self.connection.budget.refill(transferring);
        let rounding = (self.connection.sends / 4 % 2) as usize;
        self.progress.packets_kept =
            if transferring { (self.progress.packets_left + rounding) / 2 } else { 0 };
    }

    /// About how many more bits this step can carry. Whoever has any may overshoot by one item.
    pub(crate) fn allowance(&self) -> usize {
        self.allowance_from(self.connection.budget.available(self.progress.account))
    }

    #[inline]
    fn allowance_from(&self, available: f64) -> usize {
        let unpaid = self.connection.packet.len() - self.progress.paid_bits;
        let in_budget = available * 8.0 - unpaid as f64;
        self.packet_room().min(in_budget as usize)
    }

    /// The bits that this step's packets have left, whatever the budget.
    pub(crate) fn packet_room(&self) -> usize {
        self.progress.packets_left.saturating_sub(self.progress.packets_kept) * MAX_PAYLOAD_BITS
            + self.open_room()
    }

    /// Makes room for `bits` of payload, which starts with a header of `header_bits` in each packet.
    /// Returns the packet's number and whether its payload is new, or `None` if no packet is left.
    pub(crate) fn reserve_payload(
        &mut self,
        header_bits: usize,
        bits: usize,
    ) -> Option<(Sequence, bool)> {
        let is_new = self.progress.payload.is_none() || self.open_room() < bits;
        if is_new {
            let is_last = !self.connection.bulk.outgoing.has_chunk();
            let frame_bits = PAYLOAD_LENGTH_BITS as usize + header_bits + bits;
            self.start_frame(PacketFrame::Payload { is_last }, frame_bits)?.payload = true;
            if is_last {
                self.progress.payload = Some(OpenPayload::Last);
            } else {
                self.progress.payload = Some(OpenPayload::LengthAt(self.connection.packet.len()));
                self.connection.packet.write(0, PAYLOAD_LENGTH_BITS);
            }
        }
        Some((self.connection.sent.next(), is_new))
    }

    /// The open packet, to append at most `open_room` bits of payload to.
    pub(crate) fn packet(&mut self) -> &mut BitWriter {
        &mut self.connection.packet
    }

    pub(crate) fn open_room(&self) -> usize {
        if self.progress.open.is_some() {
            let end_marker = usize::from(self.progress.payload == Some(OpenPayload::Last));
            MAX_PACKET_BITS - end_marker - self.connection.packet.len()
        } else {
            0
        }
    }

    /// Sends large transfers with what is left, and the last packet.
    pub(crate) fn finish(mut self) {
        if self.progress.account == BudgetAccount::ReliableCalls {
            self.start_state();
        }
        self.progress.packets_kept = 0;
        if self.connection.bulk.outgoing.has_chunk() {
            self.switch_to(BudgetAccount::Transfers);
            self.connection.budget.pass_to_transfers();
            self.send_stream(StreamId::Bulk);
            self.switch_to(BudgetAccount::State);
        }
        let must_speak = self.connection.received.owes_ack()
            || self.connection.is_keep_alive_due(self.progress.now);
        if must_speak && self.progress.open.is_none() {
            self.open_packet();
        }
        self.close_packet();
        if self.progress.is_rotating {
            let Connection { rotation, sent, .. } = &mut *self.connection;
            let first = if self.progress.has_tail { rotation.pick() } else { 0 };
            sent.rotate_last(rotation.len(), first);
            rotation.release(first, self.emit);
        }
        self.connection.budget.end_frame(self.progress.now);
    }

    /// Each kind of call has its own account, so their order matters only when packets are few.
    fn send_calls(&mut self) {
        let are_few = self.connection.unreliable.queued_bits() <= SMALL_CALLS_BITS;
        if are_few && self.progress.packets_left <= self.progress.packets_kept {
            // It is a later step's turn for the only packet, but unreliable calls cannot wait.
            let kept = std::mem::take(&mut self.progress.packets_kept);
            self.send_unreliable();
            self.progress.packets_kept = kept;
            return;
        }
        let mut reliable = 0;
        if self.connection.is_reliable_turn && !are_few {
            reliable += self.send_reliable();
        }
        let unreliable = self.send_unreliable();
        reliable += self.send_reliable();
        self.connection.is_reliable_turn = unreliable > reliable
            && (self.connection.reliable.outgoing.has_chunk() || self.connection.named.has_chunk());
    }

    /// The bits of all packets so far.
    fn written(&self) -> u64 {
        self.connection.traffic.bytes_sent * 8 + self.connection.packet.len() as u64
    }

    /// Returns the bits that it took.
    fn send_unreliable(&mut self) -> usize {
        self.switch_to(BudgetAccount::UnreliableCalls);
        let start = self.written();
        while let Some(bits) =
            self.connection.unreliable.next_bits().filter(|_| self.allowance() > 0)
        {
            let Some(contents) = self.start_frame(PacketFrame::Unreliable, bits) else { break };
            contents.unreliable = true;
            let Connection { unreliable, packet, .. } = &mut *self.connection;
            unreliable.write_frame(MAX_PACKET_BITS, packet);
        }
        self.connection.unreliable.drop_unsent();
        self.switch_to(BudgetAccount::ReliableCalls);
        (self.written() - start) as usize
    }

    /// Sends the channels' chunks by turns, and returns the bits that it took.
    fn send_reliable(&mut self) -> usize {
        let start = self.written();
        if !self.connection.named.has_chunk() {
            self.send_stream(StreamId::Calls(ChannelId::DEFAULT));
            return (self.written() - start) as usize;
        }
        while let Some(channel) = self.connection.next_channel() {
            let is_small = self.connection.channel(channel).outgoing.waiting() <= MAX_PACKET_BYTES;
            let allowance = match is_small {
                true => self.allowance_from(self.connection.budget.available_on_credit()),
                false => self.allowance(),
            };
            let Some(bytes) = self.send_chunk(StreamId::Calls(channel), allowance) else { break };
            self.connection.named.note_served(channel, bytes);
        }
        (self.written() - start) as usize
    }

    fn send_stream(&mut self, stream: StreamId) {
        while self.connection.stream(stream).outgoing.has_chunk()
            && self.send_chunk(stream, self.allowance()).is_some()
        {}
    }

    /// Returns the chunk's bytes, unless there is no room or no `allowance` for one.
    fn send_chunk(&mut self, stream: StreamId, allowance: usize) -> Option<u64> {
        if allowance == 0 {
            return None;
        }
        let affordable = (allowance / 8).max(LEAST_CHUNK_BYTES);
        self.start_frame(PacketFrame::Chunk(stream), CHUNK_HEADER_BITS + LEAST_CHUNK_BYTES * 8)?;
        let max = affordable.min((self.open_room() - CHUNK_HEADER_BITS) / 8);
        let mut packet = std::mem::take(&mut self.connection.packet);
        let chunk = self.connection.stream(stream).outgoing.write_chunk(max, &mut packet);
        self.connection.packet = packet;
        let bytes = chunk.end - chunk.start;
        self.progress.open.get_or_insert_default().chunks.push((stream, chunk));
        Some(bytes)
    }

    /// Writes a frame's tag where there is room for `bits` behind it.
    fn start_frame(&mut self, frame: PacketFrame, bits: usize) -> Option<&mut SentContents> {
        if self.progress.payload == Some(OpenPayload::Last) {
            self.open_packet()?;
        }
        // The first packet's acks may leave too little room even in a new packet.
        while self.open_room() < frame.bits() + bits {
            self.open_packet()?;
        }
        self.close_payload();
        frame.write(&mut self.connection.packet);
        self.progress.open.as_mut()
    }

    fn open_packet(&mut self) -> Option<()> {
        if self.progress.packets_left <= self.progress.packets_kept {
            return None;
        }
        self.close_packet();
        self.progress.packets_left -= 1;
        self.progress.open = Some(SentContents::default());
        let Connection { packet, sent, received, epoch, .. } = &mut *self.connection;
        packet.write_bit(false);
        epoch.write(packet);
        sent.next().write(packet);
        packet.write_bit(false);
        if !std::mem::replace(&mut self.progress.acks_written, true) && received.has_acks() {
            let is_timed = received.owes_ack();
            PacketFrame::Acks { is_timed }.write(packet);
            if is_timed {
                Timestamp::write(self.progress.now, packet);
            }
            received.write_acks(self.progress.now, packet);
        }
        Some(())
    }

    fn close_payload(&mut self) {
        let packet = &mut self.connection.packet;
        match self.progress.payload.take() {
            Some(OpenPayload::LengthAt(at)) => {
                let len = packet.len() - at - PAYLOAD_LENGTH_BITS as usize;
                packet.fill_in(at, len as u64, PAYLOAD_LENGTH_BITS);
            }
            Some(OpenPayload::Last) => packet.write_bit(true),
            None => {}
        }
    }

    fn close_packet(&mut self) {
        self.close_payload();
        let Some(contents) = self.progress.open.take() else { return };
        let connection = &mut *self.connection;
        let is_bare = contents.is_empty();
        if contents.payload || !contents.chunks.is_empty() {
            connection.last_busy = self.progress.now;
        }
        let wants_ack = !is_bare || connection.is_keep_alive_due(self.progress.now);
        connection.packet.fill_in(WANTS_ACK_AT, wants_ack.into(), 1);
        let bytes = connection.packet.as_bytes().len();
        if self.progress.is_rotating {
            let has_bulk = contents.chunks.iter().any(|(stream, _)| *stream == StreamId::Bulk);
            self.progress.has_tail |=
                connection.rotation.len() > 0 && (contents.payload || has_bulk);
            connection.rotation.hold(connection.packet.as_bytes());
        } else {
            (self.emit)(connection.packet.as_bytes());
        }
        connection.sent.push(self.progress.now, bytes, wants_ack.then_some(contents));
        connection.peer_limiter.on_sent(bytes);
        connection.traffic.packets_sent += 1;
        connection.traffic.bytes_sent += bytes as u64;
        // Acks cannot wait, and at a high frame rate they alone could keep a low budget in debt.
        let most = if is_bare {
            connection.budget.available(self.progress.account).max(0.0)
        } else {
            f64::MAX
        };
        connection.budget.spend(
            self.progress.account,
            ((bytes * 8 - self.progress.paid_bits) as f64 / 8.0).min(most),
        );
        connection.packet.clear();
        self.progress.paid_bits = 0;
    }

    fn switch_to(&mut self, account: BudgetAccount) {
        let written = self.connection.packet.len();
        self.connection
            .budget
            .spend(self.progress.account, (written - self.progress.paid_bits) as f64 / 8.0);
        self.progress.account = account;
        self.progress.paid_bits = written;
    }
}
