//! `NetValue` for integers that are never zero. Each has the bits of its plain type.

use std::num::NonZero;

use super::records::record;
use crate::wire::HasRange;

macro_rules! non_zero {
    ($($integer:ty)+) => {$(
        record!(
            NonZero<$integer>,
            "NonZero",
            { "0" => $integer },
            |value| (value.get(),),
            |(value,)| NonZero::new(value)
        );
    )+};
}

non_zero!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// A signed one has no range, as clamping could make it zero.
macro_rules! have_range {
    ($($integer:ty as $wide:ty),+) => {$(
        impl HasRange for NonZero<$integer> {
            const INTEGERS: Option<(i128, i128)> = Some((1, <$wide>::MAX as i128));
        }
    )+};
}

have_range!(u8 as u8, u16 as u16, u32 as u32, u64 as u64, usize as u64);
