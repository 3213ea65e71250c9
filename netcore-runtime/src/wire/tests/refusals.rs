//! Bits that fit a type's shape, but are none of its values.

use std::num::NonZero;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{decode, encode, sent};
use crate::wire::{BitWriter, DecodeError, Encoder, Format, NetValue};

/// What a receiver that expects a `T` makes of `value`.
fn read_as<T: NetValue>(value: &impl NetValue) -> Result<T, DecodeError> {
    decode(encode(value, &Format::PLAIN).unwrap().reader(), &Format::PLAIN)
}

#[test]
fn zero_is_no_non_zero() {
    let invalid = DecodeError::Invalid("a NonZero");
    assert_eq!(read_as::<NonZero<u8>>(&0_u8), Err(invalid));
    assert_eq!(read_as::<NonZero<i64>>(&0_i64), Err(invalid));
    assert_eq!(read_as::<NonZero<u128>>(&0_u128), Err(invalid));
    assert_eq!(read_as::<NonZero<i64>>(&-1_i64).map(NonZero::get), Ok(-1));
}

#[test]
fn a_time_outside_its_years_is_clamped_by_the_sender_and_refused_by_the_receiver() {
    let last = UNIX_EPOCH + Duration::from_secs(253_402_300_799);
    let day = Duration::from_secs(86_400);
    for (time, nearest) in [(UNIX_EPOCH - day, UNIX_EPOCH), (last + day, last), (last, last)] {
        assert_eq!(sent(&time, &Format::PLAIN), nearest);
        let mut out = Encoder::default();
        out.run(|out| time.encode(out, &Format::PLAIN)).unwrap();
        assert_eq!(out.clamped, time != nearest);
    }

    let read = |seconds, nanos| {
        let mut bits = BitWriter::default();
        bits.write(seconds, 38);
        bits.write(nanos, 30);
        decode::<SystemTime>(bits.reader(), &Format::PLAIN)
    };
    assert_eq!(read(253_402_300_799, 0), Ok(last));
    assert!(read(253_402_300_800, 0).is_err());
    assert!(read(0, 1_000_000_000).is_err());
}

#[test]
#[cfg(feature = "arrayvec")]
fn a_length_beyond_the_capacity_is_refused() {
    use arrayvec::{ArrayString, ArrayVec};

    let too_long = DecodeError::OverLimit("a value's length");
    assert_eq!(read_as::<ArrayVec<u8, 2>>(&vec![1_u8, 2]), Ok([1, 2].into()));
    assert_eq!(read_as::<ArrayVec<u8, 2>>(&vec![1_u8, 2, 3]), Err(too_long));
    assert_eq!(read_as::<ArrayString<2>>(&String::from("aé")), Err(too_long));
}
