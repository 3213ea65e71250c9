//! `NetValue` for `Result`, which travels as a derived enum of its two variants would.

use super::pass_numbers;
use crate::wire::{
    DecodeError, Decoder, Describer, Encoder, Format, HasLength, NetValue, Part, WireType,
};

const VARIANTS: u32 = 2;
const OK: u32 = 0;
const ERR: u32 = 1;

/// `range`, `precision` and `max_len` are for the `Ok` value. An error arrives exactly.
impl<T: NetValue, E: NetValue> NetValue for Result<T, E> {
    #[inline]
    fn encode(&self, out: &mut Encoder, format: &Format) {
        match self {
            Ok(value) => {
                out.variant(OK, VARIANTS);
                value.encode(out, format);
            }
            Err(error) => {
                out.variant(ERR, VARIANTS);
                error.encode(out, &Format::PLAIN);
            }
        }
    }

    #[inline]
    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
        match input.variant(VARIANTS)? {
            OK => T::decode(input, format).map(Ok),
            _ => E::decode(input, &Format::PLAIN).map(Err),
        }
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        let value = [Part::new("0", *format, T::describe)];
        let error = [Part::new("0", Format::PLAIN, E::describe)];
        describer.enumeration::<Self>("Result", &[("Ok", &value), ("Err", &error)])
    }

    #[inline]
    fn floats_are_finite(&self) -> bool {
        self.as_ref().map_or_else(E::floats_are_finite, T::floats_are_finite)
    }

    fn keep_local(&mut self, replaced: &mut Self) {
        match (self, replaced) {
            (Ok(value), Ok(replaced)) => value.keep_local(replaced),
            (Err(error), Err(replaced)) => error.keep_local(replaced),
            _ => {}
        }
    }
}

pass_numbers!(Result < T, E > [E]);

impl<T: HasLength, E> HasLength for Result<T, E> {}
