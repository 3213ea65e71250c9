//! The means to work on a field that is sent with its time, without knowing its type.

use std::any::Any;

use crate::wire::{DecodeError, Decoder, Describer, Encoder, Format, WireType};

/// Reaches the value of a timed field without its stamp. On a client that predicts the field, that is
/// the predicted value. `netcore`'s `Interpolated` is the one such type.
#[derive(Debug, Clone, Copy)]
pub struct TimedCodec {
    /// Writes the value.
    pub encode: fn(&dyn Any, &mut Encoder, &Format),
    /// Replaces the value.
    pub decode_into: fn(&mut dyn Any, &mut Decoder<'_>, &Format) -> Result<(), DecodeError>,
    /// Describes the value.
    pub describe: fn(&mut Describer<'_>, &Format) -> WireType,
    /// What adds the field to a game. Only `netcore` knows its type.
    pub installer: &'static (dyn Any + Send + Sync),
    /// What draws the field from tick to tick. Only `netcore` knows its type.
    pub drawer: &'static (dyn Any + Send + Sync),
}
