//! Sends any serde type, as a length and that many bytes of postcard.
//!
//! Postcard itself has no limits on depth or memory, so it handles the scalars alone, and the
//! writer and reader here handle what contains them. The sender reads back what it wrote, and so
//! refuses what the receiver would refuse or misread.

mod layout;
mod outline;
mod probe;
mod reader;
mod writer;

use serde::Serialize;
use serde::de::DeserializeOwned;

use self::outline::Expected;
use crate::limits::Limit;
use crate::wire::describe::short_type_name;
use crate::wire::limits::{Nesting, ValueLimits};
use crate::wire::{
    DecodeError, Decoder, Describer, EncodeError, Encoder, Format, NetValue, Via, WireType,
};

/// How many elements without bytes, such as `()`, a value's sequences and maps may hold for
/// certain. With no limit, a few bytes of length could keep the receiver busy for hours.
const MAX_EMPTY_ELEMENTS: usize = 1024;

/// Checks that `bytes` give `value` again. Returns the memory that reading them asks for.
fn read_back<T: Serialize + DeserializeOwned>(
    value: &T,
    bytes: &[u8],
    limits: ValueLimits,
    nesting: Nesting,
) -> Result<usize, EncodeError> {
    match reader::read::<T>(bytes, limits, nesting, None) {
        Ok(copy) if writer::write(&copy.value).is_ok_and(|again| again == bytes) => {
            return Ok(copy.heap_bytes);
        }
        Ok(_) | Err(EncodeError::Serde) => {}
        Err(over_limit) => return Err(over_limit),
    }
    let written = writer::outline(value);
    let mut expected = Expected::default();
    match reader::read::<T>(bytes, limits, nesting, Some(&mut expected)) {
        Ok(copy) if written.is_kept_by(&writer::outline(&copy.value), &expected) => {
            Ok(copy.heap_bytes)
        }
        _ => Err(written.blame(&expected)),
    }
}

/// Sends a value by its serde implementation. `max_len` counts its bytes.
#[derive(Debug)]
pub struct Serde;

impl<T: Serialize + DeserializeOwned> Via<T> for Serde {
    type Lanes = ();

    fn encode(value: &T, out: &mut Encoder, format: &Format) {
        let sent = writer::write(value).and_then(|bytes| {
            bytes.encode(out, format);
            read_back(value, &bytes, out.limits, out.nesting)
        });
        match sent {
            Ok(heap_bytes) => drop(out.charge(heap_bytes)),
            Err(error) => out.refuse(error),
        }
    }

    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<T, DecodeError> {
        let bytes = Vec::<u8>::decode(input, format)?;
        let read = reader::read(&bytes, input.limits, input.nesting, None);
        let reader::Read { value, heap_bytes } = read.map_err(|error| match error {
            EncodeError::TooDeep => DecodeError::Exceeded(Limit::ValueDepth),
            EncodeError::TooLarge => DecodeError::Exceeded(Limit::ValueMemory),
            _ => DecodeError::Invalid("a serde value"),
        })?;
        input.charge(heap_bytes)?;
        Ok(value)
    }

    fn describe(_: &mut Describer<'_>, format: &Format) -> WireType {
        let layout = layout::layout_of::<T>();
        WireType::Serde { name: short_type_name::<T>(), layout, max_len: format.max_len }
    }

    fn floats_are_finite(value: &T) -> bool {
        writer::floats_are_finite(value)
    }
}
