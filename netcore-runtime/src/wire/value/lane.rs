//! A lane is one number of a field: an integer, a float's bits, or a count of steps.

use crate::wire::DecodeError;
use crate::wire::bits::{BitReader, BitWriter, width_of};

/// How one number is written whole. In memory it is a `u64`, sign-extended if signed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lane {
    /// This many bits.
    Fixed(u8),
    /// The bit pattern of an `f32`.
    Single,
    /// The bit pattern of an `f64`.
    Double,
    /// As many bits as the value needs.
    Unsigned,
    /// As many bits as the value's magnitude needs.
    Signed,
}

/// Maps 0, -1, 1, -2 and so on to 0, 1, 2, 3. The result is as wide as the signed number.
#[inline(always)]
pub(crate) fn zigzag(signed: u64) -> u64 {
    signed << 1 ^ (signed as i64 >> 63) as u64
}

#[inline(always)]
pub(crate) fn unzigzag(code: u64) -> u64 {
    code >> 1 ^ (code & 1).wrapping_neg()
}

impl Lane {
    /// For the index of one of an enum's `count` variants.
    #[inline]
    pub(crate) fn of_variants(count: u32) -> Self {
        Self::Fixed(width_of(count.saturating_sub(1).into()) as u8)
    }

    #[inline(always)]
    pub(crate) fn write(self, value: u64, out: &mut BitWriter) {
        match self {
            Self::Unsigned => out.write_varying(value),
            Self::Signed => out.write_varying(zigzag(value)),
            _ => out.write(value, self.width()),
        }
    }

    #[inline(always)]
    pub(crate) fn read(self, input: &mut BitReader<'_>) -> Result<u64, DecodeError> {
        match self {
            Self::Unsigned => input.read_varying(),
            Self::Signed => input.read_varying().map(unzigzag),
            _ => input.read(self.width()),
        }
    }

    #[inline]
    pub(crate) fn width(self) -> u32 {
        match self {
            Self::Fixed(width) => width.into(),
            Self::Single => 32,
            Self::Double | Self::Unsigned | Self::Signed => 64,
        }
    }
}
