//! The endpoints' own messages, on the reliable stream.
//!
//! ```text
//! client: Hello      server: WantSchema, if the checksums differ; else Welcome
//! client: Schema     server: closes, naming the first difference
//! client: Loaded     server: makes the controller, and starts to replicate
//! ```

use crate::connection::Connection;
use crate::replication::control_message;
use crate::schema::Line;
use crate::wire::{BitReader, DecodeError, Decoder, Encoder, Format, NetValue};

/// Raised with every change to the wire format. `Hello` keeps its layout, so that this can be read.
pub(super) const PROTOCOL: u32 = 1;

#[derive(Debug)]
pub(super) enum Control {
    Hello {
        protocol: u32,
        checksum: u64,
    },
    WantSchema,
    /// Only the client tells its schema, so a stranger learns no more than one line of the server's.
    Schema(Vec<Line>),
    /// `levels` has the first slot of each level.
    Welcome {
        tick: u64,
        reliable_limit: u64,
        levels: Vec<u32>,
    },
    /// The levels that the client has built since its last such message, with their checksums.
    Loaded(Vec<(u16, u64)>),
}

const KINDS: u32 = 256;

impl Control {
    pub(super) fn send(self, connection: &mut Connection) {
        fn write(out: &mut Encoder, kind: u32, content: impl NetValue) {
            out.variant(kind, KINDS);
            content.encode(out, &Format::PLAIN);
        }
        let mut out = Encoder::default();
        let encoded = out.run(|out| match self {
            Self::Hello { protocol, checksum } => write(out, 0, (protocol, checksum)),
            Self::WantSchema => write(out, 1, ()),
            Self::Schema(lines) => write(out, 2, lines),
            Self::Welcome { tick, reliable_limit, levels } => {
                write(out, 3, (tick, reliable_limit, levels))
            }
            Self::Loaded(levels) => write(out, 4, levels),
        });
        match encoded {
            Ok(()) => _ = connection.reliable.outgoing.push(control_message(&out.bits).as_bytes()),
            // Only a schema can be this large, after a mismatch. An empty one still ends the join.
            Err(_) => Self::Schema(Vec::new()).send(connection),
        }
    }

    pub(super) fn read(input: BitReader<'_>) -> Result<Self, DecodeError> {
        fn read<T: NetValue>(input: &mut Decoder<'_>) -> Result<T, DecodeError> {
            T::decode(input, &Format::PLAIN)
        }
        let input = &mut Decoder::new(input);
        match input.variant(KINDS)? {
            0 => read(input).map(|(protocol, checksum)| Self::Hello { protocol, checksum }),
            1 => Ok(Self::WantSchema),
            2 => read(input).map(Self::Schema),
            3 => read(input).map(|(tick, reliable_limit, levels)| Self::Welcome {
                tick,
                reliable_limit,
                levels,
            }),
            4 => read(input).map(Self::Loaded),
            _ => Err(DecodeError::Invalid("a control message's kind")),
        }
    }
}

pub(super) const OUT_OF_TURN: DecodeError = DecodeError::Invalid("the order of the handshake");
