//! `NetValue` for numbers, `bool`, `char`, `String` and `Duration`.

use std::time::Duration;

use super::number::{Float, Integer, decode_float, decode_integer, encode_float, encode_integer};
use super::via::{decode_each, encode_each};
use crate::wire::{
    DecodeError, Decoder, Describer, Encoder, Format, GroupCoder, HasLength, HasPrecision,
    HasRange, Lane, Native, NetValue, WireType,
};

/// `$wide` has the same values as `$ty` on a 64-bit machine, so that `usize` is portable.
macro_rules! integer {
    ($ty:ty as $wide:ty $(, $extra:item)*) => {
        impl NetValue for $ty {
            #[inline]
            fn encode(&self, out: &mut Encoder, format: &Format) {
                encode_integer(*self as i128, <$wide>::MIN.into(), <$wide>::MAX.into(), format, out);
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
                let value = decode_integer(<$wide>::MIN.into(), <$wide>::MAX.into(), format, input)?;
                Ok(value.clamp(Self::MIN as i128, Self::MAX as i128) as Self)
            }

            fn describe(_: &mut Describer<'_>, format: &Format) -> WireType {
                WireType::Integer(Integer::new(<$wide>::MIN.into(), <$wide>::MAX.into(), format))
            }

            $($extra)*
        }

        impl HasRange for $ty {
            const INTEGERS: Option<(i128, i128)> = Some((<$wide>::MIN as i128, <$wide>::MAX as i128));
        }
    };
}

integer!(
    u8 as u8,
    fn encode_many(items: &[u8], out: &mut Encoder, format: &Format) {
        match format.range {
            None if !out.is_taking_lanes() => out.bits.write_bytes(items),
            _ => encode_each::<u8, Native>(items, out, format),
        }
    },
    fn decode_many(
        len: usize,
        input: &mut Decoder<'_>,
        format: &Format,
    ) -> Result<Vec<u8>, DecodeError> {
        if format.range.is_some() || input.is_giving_lanes() {
            return decode_each::<u8, Native>(len, input, format);
        }
        let mut bytes = Vec::new();
        input.bits.read_bytes(len, &mut bytes)?;
        Ok(bytes)
    }
);
integer!(u16 as u16);
integer!(u32 as u32);
integer!(u64 as u64);
integer!(usize as u64);
integer!(i8 as i8);
integer!(i16 as i16);
integer!(i32 as i32);
integer!(i64 as i64);
integer!(isize as i64);

/// A type that is sent as another, with a check on the way back.
macro_rules! converted {
    ($ty:ty as $form:ty, $name:literal, $to:expr, $from:expr) => {
        impl NetValue for $ty {
            #[inline]
            fn encode(&self, out: &mut Encoder, _: &Format) {
                let to: fn(&Self) -> $form = $to;
                to(self).encode(out, &Format::PLAIN);
            }

            #[inline]
            fn decode(input: &mut Decoder<'_>, _: &Format) -> Result<Self, DecodeError> {
                let from: fn($form) -> Option<Self> = $from;
                from(<$form>::decode(input, &Format::PLAIN)?)
                    .ok_or(DecodeError::Invalid(concat!("a ", $name)))
            }

            fn describe(describer: &mut Describer<'_>, _: &Format) -> WireType {
                WireType::Alias($name, Box::new(<$form>::describe(describer, &Format::PLAIN)))
            }

            #[inline]
            fn __groups<C: GroupCoder>(coder: &mut C, _: &Format) {
                <$form>::__groups(coder, &Format::PLAIN);
            }
        }
    };
}

converted!(char as u32, "char", |&char| char.into(), char::from_u32);
converted!(u128 as (u64, u64), "u128", |&value| ((value >> 64) as u64, value as u64), |(
    high,
    low,
)| Some(
    u128::from(high) << 64 | u128::from(low)
));
converted!(i128 as (i64, u64), "i128", |&value| ((value >> 64) as i64, value as u64), |(
    high,
    low,
)| Some(
    i128::from(high) << 64 | i128::from(low)
));
converted!(
    Duration as (u64, u32),
    "Duration",
    |duration| (duration.as_secs(), duration.subsec_nanos()),
    |(seconds, nanos)| (nanos < 1_000_000_000).then(|| Duration::new(seconds, nanos))
);

macro_rules! float {
    ($ty:ty, $lane:expr) => {
        impl NetValue for $ty {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn encode(&self, out: &mut Encoder, format: &Format) {
                if (format.range.is_none() && format.step.is_none()) || out.is_exact() {
                    // Widening would change the bits of a signalling NaN.
                    return out.lane($lane, self.to_bits().into());
                }
                encode_float((*self).into(), $lane, format, out);
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
                if (format.range.is_none() && format.step.is_none()) || input.is_exact() {
                    return Ok(Self::from_bits(input.lane($lane)? as _));
                }
                Ok(decode_float($lane, format, input)? as Self)
            }

            fn describe(_: &mut Describer<'_>, format: &Format) -> WireType {
                WireType::Float(Float::new($lane, format))
            }

            #[inline]
            fn floats_are_finite(&self) -> bool {
                self.is_finite()
            }

            #[inline]
            fn __shift(&mut self, from: &Self, to: &Self) {
                *self += to - from;
            }
        }

        impl HasRange for $ty {
            const INTEGERS: Option<(i128, i128)> = None;
        }

        impl HasPrecision for $ty {}
    };
}

float!(f32, Lane::Single);
float!(f64, Lane::Double);

impl NetValue for bool {
    #[inline]
    fn encode(&self, out: &mut Encoder, _: &Format) {
        out.lane(Lane::Fixed(1), (*self).into());
    }

    #[inline]
    fn decode(input: &mut Decoder<'_>, _: &Format) -> Result<Self, DecodeError> {
        Ok(input.lane(Lane::Fixed(1))? == 1)
    }

    fn describe(_: &mut Describer<'_>, _: &Format) -> WireType {
        WireType::Bool
    }
}

#[inline]
pub(super) fn encode_text(text: &str, out: &mut Encoder, format: &Format) {
    if out.length(text.len(), 1, format) {
        out.bits.write_bytes(text.as_bytes());
    }
}

impl NetValue for String {
    #[inline]
    fn encode(&self, out: &mut Encoder, format: &Format) {
        encode_text(self, out, format);
    }

    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
        let bytes = u8::decode_many(input.length(1, format)?, input, &Format::PLAIN)?;
        String::from_utf8(bytes).map_err(|_| DecodeError::Invalid("a string's UTF-8"))
    }

    fn describe(_: &mut Describer<'_>, format: &Format) -> WireType {
        WireType::String { max_len: format.max_len }
    }
}

impl HasLength for String {}
