//! `NetValue` for ranges, which travel as their two ends.

use std::ops::{Range, RangeInclusive};

use super::pass_numbers;
use crate::wire::{
    DecodeError, Decoder, Describer, Encoder, Format, GroupCoder, NetValue, Part, WireType,
};

macro_rules! range {
    ($ty:ident, $ends:expr, $new:expr) => {
        impl<T: NetValue> NetValue for $ty<T> {
            #[inline]
            fn encode(&self, out: &mut Encoder, format: &Format) {
                let ends: fn(&Self) -> [&T; 2] = $ends;
                for end in ends(self) {
                    end.encode(out, format);
                }
            }

            #[inline]
            fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
                <(T, T)>::decode(input, format).map($new)
            }

            fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
                let parts = ["start", "end"].map(|name| Part::new(name, *format, T::describe));
                describer.structure::<Self>(stringify!($ty), &parts)
            }

            #[inline]
            fn __groups<C: GroupCoder>(coder: &mut C, format: &Format) {
                <(T, T)>::__groups(coder, format);
            }

            #[inline]
            fn floats_are_finite(&self) -> bool {
                let ends: fn(&Self) -> [&T; 2] = $ends;
                ends(self).into_iter().all(T::floats_are_finite)
            }
        }
    };
}

range!(Range, |range| [&range.start, &range.end], |(start, end)| start..end);
range!(RangeInclusive, |range| [range.start(), range.end()], |(start, end)| start..=end);

pass_numbers!(Range<T> [], RangeInclusive<T> []);
