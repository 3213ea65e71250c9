//! Values as bits. Every length is bounded, and no input makes a decoder panic.

mod bits;
mod channel;
mod decoder;
mod delta;
mod describe;
mod encoder;
mod error;
mod id;
mod lasting;
mod limits;
mod numbered_queue;
mod patch;
mod prefetch;
mod renames;
mod spawn_key;
#[cfg(test)]
mod tests;
mod tick;
mod value;

pub(crate) use self::bits::{Appender, BitReader, BitWriter, Bits, ones, small_len, width_of};
pub(crate) use self::channel::{ChannelId, MAX_CHANNELS};
pub use self::decoder::Decoder;
pub use self::delta::GroupCoder;
pub(crate) use self::delta::{
    Changes, FieldVersion, History, LaneGroup, LaneLayout, lane_count, lane_sources, read_changes,
    write_changes, write_described_changes,
};
pub(crate) use self::describe::{
    Conversion, Direction, Misfit, MisfitKind, ValueLayout, render, skip, without_paths,
};
pub use self::describe::{
    Describer, PackedBytes, Part, Piece, WireType, join_id, recombine, split_id,
};
pub use self::encoder::Encoder;
pub use self::error::{DecodeError, EncodeError};
pub(crate) use self::id::{MAX_SLOTS, Slot};
pub use self::id::{NetId, NetRef};
pub use self::lasting::{LastingId, LastingRef};
pub(crate) use self::limits::{
    LENGTH_ORDER, MAX_DECODED_BYTES, MAX_LANES, MAX_VALUE_BYTES, ValueLimits,
};
pub(crate) use self::numbered_queue::NumberedQueue;
pub(crate) use self::patch::{PatchedBits, write_patch};
pub(crate) use self::prefetch::{AHEAD, look_ahead, prefetch_ends, prefetch_row};
pub use self::prefetch::{MANY_CONNECTIONS, prefetch, prefetch_at, prefetch_whole};
pub(crate) use self::renames::IdRenames;
pub use self::spawn_key::SpawnKey;
pub(crate) use self::tick::{SendTime, Tick};
pub use self::value::{
    Converted, Elements, Entries, Format, HasLength, HasPrecision, HasRange, Integer, Native,
    NetValue, Packer, Serde, TimedCodec, Via, pack, unpack,
};
pub(crate) use self::value::{Lane, keep_each};
