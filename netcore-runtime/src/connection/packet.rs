//! The layout of a packet.
//!
//! ```text
//! data:      0, epoch (4 bits), sequence (20), wants an ack (1), then frames, each behind a 3-bit tag
//! payload:   its length (14) and its bits; or as the last frame, its bits and a 1
//! farewell:  the byte 0xff, then the reason
//! ```

use crate::wire::{BitReader, BitWriter, ChannelId, DecodeError, MAX_CHANNELS};

/// The longest datagram that an endpoint sends or accepts. It fits a QUIC datagram on any path.
pub const MAX_PACKET_BYTES: usize = 1150;
pub(super) const MAX_PACKET_BITS: usize = MAX_PACKET_BYTES * 8;
pub(super) const HEADER_BITS: usize = 26;
pub(super) const WANTS_ACK_AT: usize = 25;
pub(super) const TAG_BITS: u32 = 3;
const STREAM_BITS: u32 = MAX_CHANNELS.ilog2() + 1;
pub(super) const PAYLOAD_LENGTH_BITS: u32 = 14;
/// The payload of a packet that carries nothing else.
pub(crate) const MAX_PAYLOAD_BITS: usize =
    MAX_PACKET_BITS - HEADER_BITS - (TAG_BITS + PAYLOAD_LENGTH_BITS) as usize;

const FAREWELL: u8 = 0xff;

/// What happened to a packet. It is decided once: an ack after `Lost` changes nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Delivery {
    Acked,
    Lost,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum StreamId {
    Calls(ChannelId),
    Bulk,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum PacketFrame {
    /// Acks that were asked for are timed.
    Acks {
        is_timed: bool,
    },
    Chunk(StreamId),
    Unreliable,
    /// A payload that ends the packet needs no length.
    Payload {
        is_last: bool,
    },
}

impl PacketFrame {
    /// The tag, and behind that of a chunk which is not of the default channel, its stream.
    #[inline]
    pub(super) fn write(self, out: &mut BitWriter) {
        out.write(self.tag(), TAG_BITS);
        if let Some(number) = self.stream_number() {
            out.write(number.into(), STREAM_BITS);
        }
    }

    /// How many bits `write` takes.
    #[inline]
    pub(super) fn bits(self) -> usize {
        (TAG_BITS + self.stream_number().map_or(0, |_| STREAM_BITS)) as usize
    }

    #[inline]
    fn stream_number(self) -> Option<u8> {
        match self {
            Self::Chunk(StreamId::Bulk) => Some(0),
            Self::Chunk(StreamId::Calls(ChannelId(number @ 1..))) => Some(number),
            _ => None,
        }
    }

    fn tag(self) -> u64 {
        match self {
            Self::Acks { is_timed: false } => 1,
            Self::Chunk(StreamId::Calls(ChannelId::DEFAULT)) => 2,
            Self::Chunk(_) => 3,
            Self::Unreliable => 4,
            Self::Payload { is_last: false } => 5,
            Self::Acks { is_timed: true } => 6,
            Self::Payload { is_last: true } => 7,
        }
    }

    /// `None` at the zeros that pad the last byte.
    pub(super) fn read(input: &mut BitReader<'_>) -> Result<Option<Self>, DecodeError> {
        if input.remaining() < TAG_BITS as usize {
            return Ok(None);
        }
        Ok(Some(match input.read(TAG_BITS)? {
            0 if input.remaining() < 8 => return Ok(None),
            1 => Self::Acks { is_timed: false },
            2 => Self::Chunk(StreamId::Calls(ChannelId::DEFAULT)),
            3 => match input.read(STREAM_BITS)? as u8 {
                0 => Self::Chunk(StreamId::Bulk),
                number => Self::Chunk(StreamId::Calls(ChannelId(number))),
            },
            4 => Self::Unreliable,
            5 => Self::Payload { is_last: false },
            6 => Self::Acks { is_timed: true },
            7 => Self::Payload { is_last: true },
            _ => return Err(DecodeError::Invalid("a frame's tag")),
        }))
    }
}

pub(super) enum Opened<'a> {
    /// Positioned at the epoch.
    Data(BitReader<'a>),
    Farewell(&'a [u8]),
}

pub(super) fn open(datagram: &[u8]) -> Result<Opened<'_>, DecodeError> {
    if datagram.len() > MAX_PACKET_BYTES {
        return Err(DecodeError::OverLimit("a packet's length"));
    }
    let mut input = BitReader::new(datagram);
    match (input.read_bit()?, datagram) {
        (false, _) => Ok(Opened::Data(input)),
        (true, [FAREWELL, reason @ ..]) => Ok(Opened::Farewell(reason)),
        (true, _) => Err(DecodeError::Invalid("a packet's kind")),
    }
}

pub(super) fn read_payload<'a>(
    is_last: bool,
    input: &mut BitReader<'a>,
) -> Result<BitReader<'a>, DecodeError> {
    if is_last {
        return input.take_until_marker();
    }
    let len = input.read(PAYLOAD_LENGTH_BITS)?;
    input.take(len as usize)
}

/// The reason, if this is the last packet of a connection.
pub(crate) fn farewell_in(datagram: &[u8]) -> Option<&[u8]> {
    datagram.strip_prefix(&[FAREWELL])
}

/// The last packet of a connection.
pub(crate) fn farewell_packet(reason: &[u8]) -> Vec<u8> {
    [&[FAREWELL], reason].concat()
}
