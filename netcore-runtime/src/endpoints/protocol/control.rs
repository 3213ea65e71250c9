//! The endpoints' own messages, on the reliable stream.
//!
//! ```text
//! joining    client: Hello, Apply    server: WantSchema, if it accepts no build of that checksum
//!            client: Schema          server: closes, naming the first difference
//!                                    server: WantCredential, if the client has said that it has any
//!            client: Credential
//!                                    server: Welcome, once `pre_login` agrees
//!            client: Loaded          server: makes the controller, Controllers, and starts to replicate
//! playing    client: Guests          server: WantCredential for each new guest, likewise
//!            client: Credential      server: Controllers, or GuestRemoved
//!                                    server: ClientTravel, Resolved
//! levels     client: Loaded          server: starts to send the level's actors
//!            client: Unload          server: Level, when the calls on the level's actors have run
//!                                    server: Level, likewise, when it loads or unloads one itself
//! travel     server: Leaving         client: Ready
//!            then a farewell, or in the next epoch NextMap, and on from Welcome
//!            server: Gone            client: Settled
//! ```

use crate::connection::Connection;
use crate::limits::WireRates;
use crate::replication::control_message;
use crate::schema::SchemaLine;
use crate::wire::{BitReader, DecodeError, Decoder, Encoder, Format, NetId, NetValue, ValueLimits};

/// Raised with every change to the wire format. `Hello` keeps its layout, so that this can be read.
pub const PROTOCOL: u32 = 8;

/// How often the server has built a level, and the first id that it has now. `None` while the server
/// does not have it.
pub(crate) type LevelLoad = Option<(u32, NetId)>;

/// Declares the messages with their kinds, so that writing and reading cannot disagree.
macro_rules! messages {
    ($($(#[$doc:meta])* $kind:literal $name:ident { $($field:ident: $ty:ty),* })*) => {
        pub(crate) enum Control {
            $($(#[$doc])* $name { $($field: $ty),* },)*
        }

        impl Control {
                /// For traces. The fields are left out, as some are secrets.
                pub(crate) fn name(&self) -> &'static str {
                    match self {
                        $(Self::$name { .. } => stringify!($name),)*
                    }
                }

                fn write(self, out: &mut Encoder) {
                match self {
                    $(Self::$name { $($field),* } => {
                        out.variant($kind, KINDS);
                        $($field.encode(out, &Format::PLAIN);)*
                    })*
                }
            }

            fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                match input.variant(KINDS)? {
                    $($kind => Ok(Self::$name { $($field: NetValue::decode(input, &Format::PLAIN)?),* }),)*
                    _ => Err(DecodeError::Invalid("a control message's kind")),
                }
            }
        }
    };
}

messages! {
    0 Hello { protocol: u32, checksum: u64 }
    1 WantSchema {}
    /// Only the client tells its schema, so a stranger learns no more than one line of the server's.
    2 Schema { lines: Vec<SchemaLine> }
    /// `rates` are what the server takes. `removed_fields` are the client's that the server's build
    /// lacks, which the levels' checksums leave out.
    3 Welcome { map: String, tick: u64, rates: WireRates, levels: Vec<LevelLoad>, removed_fields: Vec<(u32, u32)> }
    /// The levels that the client has built since its last such message, each with the number of the
    /// load and its checksum.
    4 Loaded { levels: Vec<(u16, u32, u64)> }
    /// `rates` and `reliable_queue` are what the client takes.
    5 Apply { options: String, token: Option<[u8; 16]>, players: u8, has_credentials: bool, came_back: bool, rates: WireRates, reliable_queue: u32 }
    /// All the split-screen players that the client wants, by local index, with their options.
    6 Guests { guests: Vec<(u8, String)> }
    /// All the controllers of the client's players, by local index.
    7 Controllers { token: [u8; 16], controllers: Vec<(u8, NetId)> }
    /// A split-screen player is refused or thrown out. The reason is as in a farewell.
    8 GuestRemoved { index: u8, reason: Vec<u8> }
    9 ClientTravel { url: String, is_relative: bool, comes_back: bool }
    10 Leaving { map: String }
    /// Both sides have run all reliable calls from before `Leaving`.
    11 Ready {}
    /// `carried` has the copies to keep, or is `None` if nothing at all is kept.
    12 NextMap { map: String, carried: Option<Vec<NetId>> }
    /// Carried copies that the new map will not send.
    13 Gone { actors: Vec<NetId> }
    /// The client has heard of all its carried copies.
    14 Settled {}
    /// The client no longer wants this load of a level.
    20 Unload { level: u16, number: u32 }
    /// The client is to end what it has of a level, of which no record is later than `tick`. It may
    /// then build `load`.
    21 Level { level: u16, tick: u64, load: LevelLoad }
    /// No payload up to `tick` is on its way, other than those that the server has given up on.
    22 Resolved { tick: u64 }
    /// The server is about to judge the player with this local index. It numbers its requests from 1.
    30 WantCredential { request: u64, index: u8, max_bytes: u32 }
    /// The answer to that request. It is ignored if the server has dropped that login meanwhile.
    31 Credential { request: u64, bytes: Option<Vec<u8>> }
}

const KINDS: u32 = 256;

impl Control {
    /// Reads a message, and takes the memory that it needs out of `memory`.
    pub(crate) fn read(input: BitReader<'_>, memory: &mut usize) -> Result<Self, DecodeError> {
        let input = &mut Decoder::within(ValueLimits::default().with_memory(*memory), input);
        let control = input.charge(size_of::<Self>()).and_then(|()| Self::decode(input));
        *memory = memory.saturating_sub(input.decoded_bytes());
        control.map_err(|error| match error {
            DecodeError::Exceeded(_) => DecodeError::OverLimit("the size of control messages"),
            error => error,
        })
    }

    pub(crate) fn send(self, connection: &mut Connection) {
        tracing::trace!(kind = %self.name(), "control message sent");
        let mut out = Encoder::default();
        match out.run(|out| self.write(out)) {
            Ok(()) => _ = connection.reliable.outgoing.push(control_message(&out.bits).as_bytes()),
            // An empty schema is never in turn, so the other side ends the connection.
            Err(_) => Self::Schema { lines: Vec::new() }.send(connection),
        }
    }
}

pub(crate) const OUT_OF_TURN: DecodeError = DecodeError::Invalid("the order of the handshake");
