//! A lane is one number of a field: an integer, a float's bits, or a count of steps.
//!
//! A lane that moved a little travels as its low bits. The receiver picks the number nearest to
//! the one that it holds, so the sender must cover its distance from every value that the
//! receiver may hold.

use super::DecodeError;
use super::bits::{BitReader, BitWriter, low_mask, width_of};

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

/// A delta starts with one of eight classes: seven numbers of low bits, or the whole value.
const CLASS_BITS: u32 = 3;
const WHOLE: u64 = 7;

impl Lane {
    #[inline(always)]
    pub(crate) fn write(self, value: u64, out: &mut BitWriter) {
        match self {
            Self::Unsigned => out.write_varying(value),
            Self::Signed => out.write_varying(value << 1 ^ (value as i64 >> 63) as u64),
            _ => out.write(value, self.width()),
        }
    }

    #[inline(always)]
    pub(crate) fn read(self, input: &mut BitReader<'_>) -> Result<u64, DecodeError> {
        match self {
            Self::Unsigned => input.read_varying(),
            Self::Signed => input.read_varying().map(|code| code >> 1 ^ (code & 1).wrapping_neg()),
            _ => input.read(self.width()),
        }
    }

    #[inline]
    fn width(self) -> u32 {
        match self {
            Self::Fixed(width) => width.into(),
            Self::Single => 32,
            Self::Double | Self::Unsigned | Self::Signed => 64,
        }
    }

    /// The number of low bits in each class, or `None` for a lane too narrow to gain by them.
    #[inline]
    fn classes(self) -> Option<&'static [u8; 7]> {
        match self {
            Self::Fixed(..=10) => None,
            Self::Single => Some(&[10, 14, 16, 18, 20, 23, 26]),
            Self::Double => Some(&[32, 40, 44, 47, 50, 53, 56]),
            _ => Some(&[3, 5, 7, 9, 11, 14, 20]),
        }
    }

    /// How far apart two values are, the short way around.
    #[inline]
    pub(crate) fn distance(self, a: u64, b: u64) -> u64 {
        let mask = low_mask(self.width());
        (a.wrapping_sub(b) & mask).min(b.wrapping_sub(a) & mask)
    }

    /// Writes `value` for a receiver that holds a value at most `reach` from it.
    #[inline]
    pub(crate) fn write_delta(self, value: u64, reach: u64, out: &mut BitWriter) {
        let Some(classes) = self.classes() else { return self.write(value, out) };
        let needed = width_of(reach) + 1;
        let class = classes.iter().filter(|&&low| u32::from(low) < needed).count();
        match classes.get(class).map(|&low| u32::from(low)) {
            Some(low) if low < self.width() => {
                out.write(value << CLASS_BITS | class as u64, CLASS_BITS + low);
            }
            _ => {
                out.write(WHOLE, CLASS_BITS);
                self.write(value, out);
            }
        }
    }

    #[inline(always)]
    pub(crate) fn read_delta(
        self,
        held: u64,
        input: &mut BitReader<'_>,
    ) -> Result<u64, DecodeError> {
        let Some(classes) = self.classes() else { return self.read(input) };
        let Some(&low) = classes.get(input.read(CLASS_BITS)? as usize) else {
            return self.read(input);
        };
        let unused = 64 - u32::from(low);
        let moved = (input.read(low.into())?.wrapping_sub(held) << unused) as i64 >> unused;
        Ok(held.wrapping_add(moved as u64) & low_mask(self.width()))
    }
}
