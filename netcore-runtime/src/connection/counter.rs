//! Counters are 64 bits wide in memory, and short on the wire.
//!
//! Each starts just below the point where its wire form wraps, so every session crosses that point
//! within moments, and not first after months.

use crate::wire::{BitReader, BitWriter, DecodeError};

/// The counter nearest to `near` whose lowest `width` bits are `short`.
#[inline]
pub(crate) fn expand(short: u64, width: u32, near: u64) -> u64 {
    let unused = 64 - width;
    near.saturating_add_signed((short.wrapping_sub(near) << unused) as i64 >> unused)
}

/// A packet's number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Sequence(pub(crate) u64);

impl Sequence {
    const WIDTH: u32 = 20;
    pub(super) const FIRST: Self = Self((1 << Self::WIDTH) - 40);

    pub(super) fn write(self, out: &mut BitWriter) {
        out.write(self.0, Self::WIDTH);
    }

    pub(super) fn read(input: &mut BitReader<'_>, near: Self) -> Result<Self, DecodeError> {
        Ok(Self(expand(input.read(Self::WIDTH)?, Self::WIDTH, near.0)))
    }
}

#[cfg(test)]
mod tests {
    use super::expand;

    #[test]
    fn a_short_counter_expands_on_both_sides_of_a_wrap() {
        for near in [0xffff_u64, 0x1_0000, 0x7_0003] {
            for actual in near - 300..near + 300 {
                assert_eq!(expand(actual & 0xffff, 16, near), actual);
            }
        }
    }
}
