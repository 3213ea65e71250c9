//! Values as bits. Every length is bounded, and no input makes a decoder panic.

mod bits;
mod containers;
mod decoder;
mod described;
mod encoder;
mod error;
mod format;
mod id;
mod lane;
mod limits;
mod math;
mod number;
mod packer;
mod prefetch;
mod references;
mod render;
mod scalars;
mod serde_bridge;
#[cfg(test)]
mod tests;
mod type_name;
mod value;
mod wire_type;

pub(crate) use bits::{BitReader, BitWriter, Bits, ones, small_len, width_of};
pub use decoder::Decoder;
pub use described::{join_id, split_id};
pub use encoder::Encoder;
pub use error::{DecodeError, EncodeError};
pub use format::Format;
pub(crate) use id::{MAX_SLOTS, Slot};
pub use id::{NetId, NetRef};
pub(crate) use lane::Lane;
pub(crate) use limits::{LENGTH_ORDER, MAX_DECODED_BYTES, MAX_LANES, MAX_VALUE_BYTES, ValueLimits};
pub use packer::Packer;
pub(crate) use prefetch::{look_ahead, prefetch, prefetch_at, prefetch_row};
pub(crate) use render::render;
pub use serde_bridge::Serde;
pub use value::{HasLength, HasPrecision, HasRange, Native, NetValue, Via};
pub use wire_type::{Describer, Part, WireType};
