//! Codes a group of like numbers by the size of their change.
//!
//! The group's *class* gives the width of its largest change. Each lane of a vector then says
//! whether it needs that width, three bits fewer, eight fewer, or has not changed at all.

use crate::wire::bits::{BitCursor, low_mask, width_of};
use crate::wire::value::{unzigzag, zigzag};
use crate::wire::{Appender, Lane};

const CLASS_BITS: u32 = 4;
/// The class of a group whose changed lanes are written whole.
const WHOLE: u8 = 15;
/// A lone lane of at most this many bits is always written whole.
const NARROW: u32 = 10;

struct Classes {
    widths: [u8; WHOLE as usize],
    /// By the width of a reach, the narrowest class that covers it.
    covering: [u8; 65],
}

impl Classes {
    const fn new(widths: [u8; WHOLE as usize]) -> Self {
        let mut covering = [WHOLE; 65];
        let mut width = 0;
        let mut class = 0;
        while class < WHOLE {
            if width <= widths[class as usize] {
                covering[width as usize] = class;
                width += 1;
            } else {
                class += 1;
            }
        }
        Self { widths, covering }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of(lane: Lane) -> &'static Self {
        static WHOLE_NUMBERS: Classes =
            Classes::new([3, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 20]);
        static SINGLES: Classes =
            Classes::new([7, 10, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 24, 26]);
        // With its size code, the widest still fits one look at the bits.
        static DOUBLES: Classes =
            Classes::new([28, 34, 38, 40, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 53]);
        match lane {
            Lane::Single => &SINGLES,
            Lane::Double => &DOUBLES,
            _ => &WHOLE_NUMBERS,
        }
    }
}

/// A lane's prefix code, and by how many bits it is narrower than its class.
#[derive(Clone, Copy)]
struct Size {
    code: u8,
    code_bits: u8,
    narrower: u8,
}

const FULL: Size = Size { code: 0b0, code_bits: 1, narrower: 0 };
const SMALLER: Size = Size { code: 0b01, code_bits: 2, narrower: 3 };
const UNCHANGED: Size = Size { code: 0b011, code_bits: 3, narrower: u8::MAX };
const SMALLEST: Size = Size { code: 0b111, code_bits: 3, narrower: 8 };

// Tables, as a branch on a lane's size would often be mispredicted.
/// By how many bits a lane could spare, up to eight. The last is for a lane that has not changed.
static SIZE_BY_SPARE_BITS: [Size; 10] =
    [FULL, FULL, FULL, SMALLER, SMALLER, SMALLER, SMALLER, SMALLER, SMALLEST, UNCHANGED];
static SIZE_BY_NEXT_BITS: [Size; 8] =
    [FULL, SMALLER, FULL, UNCHANGED, FULL, SMALLER, FULL, SMALLEST];

/// Each `reach` is as wide as the lane's greatest signed difference from what the receiver may hold.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn write_numbers<const N: usize>(
    lane: Lane,
    values: [u64; N],
    reach: [u64; N],
    out: &mut Appender<'_>,
) {
    if N == 1 && lane.width() <= NARROW {
        return out.write(values[0], lane.width());
    }
    let classes = Classes::of(lane);
    let widest = width_of(reach.iter().fold(0, |all, reach| all | reach));
    let class = classes.covering[widest as usize];
    let class_width = match classes.widths.get(usize::from(class)) {
        Some(&width) if u32::from(width) < lane.width() => u32::from(width),
        _ => return out.out_of_line(|out| write_whole(lane, values, reach, out)),
    };
    out.write(class.into(), CLASS_BITS);
    if N == 1 {
        return out.write(values[0], class_width);
    }
    for (value, reach) in values.into_iter().zip(reach) {
        let spare = if reach == 0 { 9 } else { (class_width - width_of(reach)).min(8) };
        let size = SIZE_BY_SPARE_BITS[spare as usize];
        let width = u32::from(size.code_bits) + class_width.saturating_sub(size.narrower.into());
        out.write(value << size.code_bits | u64::from(size.code), width);
    }
}

#[inline(never)]
fn write_whole<const N: usize>(
    lane: Lane,
    values: [u64; N],
    reach: [u64; N],
    out: &mut Appender<'_>,
) {
    out.write(WHOLE.into(), CLASS_BITS);
    for (value, reach) in values.into_iter().zip(reach) {
        if N > 1 {
            out.write_bit(reach != 0);
        }
        match lane {
            _ if N > 1 && reach == 0 => {}
            Lane::Unsigned => out.write_varying(value),
            Lane::Signed => out.write_varying(zigzag(value)),
            _ => out.write_wide(value, lane.width()),
        }
    }
}

/// Returns the new values of lanes that were `held`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn read_numbers<const N: usize>(
    lane: Lane,
    mut held: [u64; N],
    input: &mut BitCursor<'_>,
) -> [u64; N] {
    if N == 1 && lane.width() <= NARROW {
        return [input.read(lane.width()); N];
    }
    let class = input.read(CLASS_BITS) as usize;
    let Some(&class_width) = Classes::of(lane).widths.get(class) else {
        // A copy, so that the cursor itself can stay in registers.
        let mut rest = *input;
        let values = read_whole(lane, held, &mut rest);
        *input = rest;
        return values;
    };
    let mask = low_mask(lane.width());
    for held in &mut held {
        let mut bits = input.peek();
        let mut width = u32::from(class_width);
        if N > 1 {
            let size = SIZE_BY_NEXT_BITS[bits as usize % 8];
            bits >>= size.code_bits;
            width = width.saturating_sub(size.narrower.into());
            input.skip(size.code_bits.into());
        }
        input.skip(width);
        // Sign extension of the difference gives the nearest number with these low bits.
        let unused = 63 - width;
        let moved = (bits.wrapping_sub(*held) << 1 << unused) as i64 >> 1 >> unused;
        *held = held.wrapping_add(moved as u64) & mask;
    }
    held
}

#[inline(never)]
fn read_whole<const N: usize>(lane: Lane, held: [u64; N], input: &mut BitCursor<'_>) -> [u64; N] {
    held.map(|held| {
        if N > 1 && input.read(1) == 0 {
            return held;
        }
        match lane {
            Lane::Unsigned => input.read_varying(),
            Lane::Signed => unzigzag(input.read_varying()),
            _ => input.read_wide(lane.width()),
        }
    })
}
