//! Sends any serde type, as a length and that many bytes of postcard.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::wire_type::short_type_name;
use super::{
    DecodeError, Decoder, Describer, EncodeError, Encoder, Format, NetValue, Via, WireType,
};

/// Sends a value by its serde implementation. `max_len` counts its bytes.
#[derive(Debug)]
pub struct Serde;

impl<T: Serialize + DeserializeOwned> Via<T> for Serde {
    fn encode(value: &T, out: &mut Encoder, format: &Format) {
        match postcard::to_allocvec(value) {
            Ok(bytes) => bytes.encode(out, format),
            Err(_) => out.refuse(EncodeError::Serde),
        }
    }

    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<T, DecodeError> {
        postcard::from_bytes(&Vec::<u8>::decode(input, format)?)
            .map_err(|_| DecodeError::Invalid("a serde value"))
    }

    fn describe(_: &mut Describer<'_>, format: &Format) -> WireType {
        WireType::Serde { name: short_type_name::<T>(), max_len: format.max_len }
    }
}
