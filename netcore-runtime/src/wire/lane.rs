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
const WHOLE: u8 = 7;

struct Classes {
    low_bits: [u8; WHOLE as usize],
    /// By the width of a distance, the narrowest class that covers it either way.
    covering: [u8; 65],
}

impl Classes {
    const fn new(low_bits: [u8; WHOLE as usize]) -> Self {
        let (mut covering, mut width, mut class) = ([WHOLE; 65], 0, 0);
        while class < WHOLE {
            if width < low_bits[class as usize] {
                covering[width as usize] = class;
                width += 1;
            } else {
                class += 1;
            }
        }
        Self { low_bits, covering }
    }
}

impl Lane {
    /// For the index of one of an enum's `count` variants.
    #[inline]
    pub(super) fn of_variants(count: u32) -> Self {
        Self::Fixed(width_of(count.saturating_sub(1).into()) as u8)
    }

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

    /// `None` for a lane too narrow to gain by them.
    #[inline(always)]
    fn classes(self) -> Option<&'static Classes> {
        match self {
            Self::Fixed(..=10) => None,
            Self::Single => Some(const { &Classes::new([10, 14, 16, 18, 20, 23, 26]) }),
            Self::Double => Some(const { &Classes::new([32, 40, 44, 47, 50, 53, 56]) }),
            _ => Some(const { &Classes::new([3, 5, 7, 9, 11, 14, 20]) }),
        }
    }

    /// How far apart two values are, the short way around.
    #[inline]
    pub(crate) fn distance(self, a: u64, b: u64) -> u64 {
        let mask = low_mask(self.width());
        (a.wrapping_sub(b) & mask).min(b.wrapping_sub(a) & mask)
    }

    /// Writes `value` for a receiver that holds a value at most `reach` from it.
    #[inline(always)]
    pub(crate) fn write_delta(self, value: u64, reach: u64, out: &mut BitWriter) {
        let Some(classes) = self.classes() else { return out.write(value, self.width()) };
        let class = classes.covering[width_of(reach) as usize];
        match classes.low_bits.get(usize::from(class)).map(|&low| u32::from(low)) {
            Some(low) if low < self.width() => {
                out.write(value << CLASS_BITS | u64::from(class), CLASS_BITS + low);
            }
            _ => {
                out.write(WHOLE.into(), CLASS_BITS);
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
        let Some(classes) = self.classes() else { return input.read(self.width()) };
        // One look covers the class and, for all but the widest, the low bits too.
        let word = input.peek();
        let Some(&low) = classes.low_bits.get((word & low_mask(CLASS_BITS)) as usize) else {
            input.skip(CLASS_BITS)?;
            return self.read(input);
        };
        let (low, unused) = (u32::from(low), 64 - u32::from(low));
        let bits = if CLASS_BITS + low <= 56 {
            input.skip(CLASS_BITS + low)?;
            word >> CLASS_BITS
        } else {
            input.skip(CLASS_BITS)?;
            input.read(low)?
        };
        let moved = (bits.wrapping_sub(held) << unused) as i64 >> unused;
        Ok(held.wrapping_add(moved as u64) & low_mask(self.width()))
    }
}
