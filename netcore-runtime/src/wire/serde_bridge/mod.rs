//! Sends any serde type, as a length and that many bytes of postcard.
//!
//! Postcard itself has no limits on depth or memory, so it handles the scalars alone, and the
//! writer and reader here handle what contains them. The sender reads back what it wrote, and so
//! refuses exactly what the receiver would.

mod reader;
mod writer;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::type_name::short_type_name;
use super::{
    DecodeError, Decoder, Describer, EncodeError, Encoder, Format, NetValue, Via, WireType,
};
use crate::limits::Limit;

/// How many elements without bytes, such as `()`, a value's sequences and maps may hold for
/// certain. With no limit, a few bytes of length could keep the receiver busy for hours.
const MAX_EMPTY_ELEMENTS: usize = 1024;

/// Sends a value by its serde implementation. `max_len` counts its bytes.
#[derive(Debug)]
pub struct Serde;

impl<T: Serialize + DeserializeOwned> Via<T> for Serde {
    fn encode(value: &T, out: &mut Encoder, format: &Format) {
        let sent = writer::write(value).and_then(|bytes| {
            bytes.encode(out, format);
            reader::read::<T>(&bytes, out.limits, out.nesting)
        });
        match sent {
            Ok(read) => drop(out.charge(read.heap_bytes)),
            Err(error) => out.refuse(error),
        }
    }

    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<T, DecodeError> {
        let read = reader::read(&Vec::<u8>::decode(input, format)?, input.limits, input.nesting);
        let reader::Read { value, heap_bytes } = read.map_err(|error| match error {
            EncodeError::TooDeep => DecodeError::Exceeded(Limit::ValueDepth),
            EncodeError::TooLarge => DecodeError::Exceeded(Limit::ValueMemory),
            _ => DecodeError::Invalid("a serde value"),
        })?;
        input.charge(heap_bytes)?;
        Ok(value)
    }

    fn describe(_: &mut Describer<'_>, format: &Format) -> WireType {
        WireType::Serde { name: short_type_name::<T>(), max_len: format.max_len }
    }

    fn floats_are_finite(value: &T) -> bool {
        writer::floats_are_finite(value)
    }
}
