//! `NetValue` for `SystemTime`.
//!
//! Platforms differ in the times that they can hold, and a receiver must accept whatever is sent. So
//! a time is clamped to the years 1970 to 9999, which all of them have.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::Integer;
use super::records::record;
use crate::wire::{DecodeError, Decoder, Describer, Encoder, Format, NetValue, WireType};

/// The last second of the year 9999.
const LAST_SECOND: i128 = 253_402_300_799;
const LAST_NANO: i128 = 999_999_999;

/// A number in `0..=MAX`, whatever the field's format.
struct UpTo<const MAX: i128>(i128);

impl<const MAX: i128> UpTo<MAX> {
    #[inline]
    fn integer() -> Integer {
        Integer::new(0, MAX, &const { Format::PLAIN.range((0.0, MAX as f64), (0, MAX)) })
    }
}

impl<const MAX: i128> NetValue for UpTo<MAX> {
    #[inline]
    fn encode(&self, out: &mut Encoder, _: &Format) {
        Self::integer().encode(self.0, out);
    }

    #[inline]
    fn decode(input: &mut Decoder<'_>, _: &Format) -> Result<Self, DecodeError> {
        Self::integer().decode(input).map(Self)
    }

    fn describe(_: &mut Describer<'_>, _: &Format) -> WireType {
        WireType::Integer(Self::integer())
    }
}

record!(
    SystemTime,
    "SystemTime",
    { "seconds" => UpTo<LAST_SECOND>, "nanos" => UpTo<LAST_NANO> },
    |time| match time.duration_since(UNIX_EPOCH) {
        Ok(since) => (UpTo(since.as_secs().into()), UpTo(since.subsec_nanos().into())),
        // Below the range, so that the encoder reports the clamping.
        Err(_) => (UpTo(-1), UpTo(0)),
    },
    |(UpTo(seconds), UpTo(nanos))| {
        UNIX_EPOCH.checked_add(Duration::new(seconds.try_into().ok()?, nanos.try_into().ok()?))
    }
);
