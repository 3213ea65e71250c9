//! Codes a rounded quaternion as three components, from which the largest follows.
//!
//! Rounding leaves the length a little off one, so the largest component also takes a
//! correction of at most one step. The receiver thus gets exactly the four lanes that the sender has.
//!
//! ```text
//! three parts:  the correction plus one (2), which is largest (2), its sign (1), the other three numbers
//! four parts:   3 (2), four numbers
//! ```

use super::numbers::{read_numbers, write_numbers};
use crate::wire::bits::BitCursor;
use crate::wire::value::Float;
use crate::wire::{Appender, Lane};

/// A component whose reach is below this is as cheap to send as to leave out.
const LEAST_REACH: u64 = 8;
const FORM_BITS: u32 = 2;
/// Stands where the correction would.
const FOUR_PARTS: u64 = 3;
/// For each component, the other three.
const OTHERS: [[usize; 3]; 4] = [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]];

/// The unit sphere, in the terms of a component's lane.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sphere {
    /// How many steps make one.
    radius: f64,
    /// The lane's value for zero.
    centre: u64,
}

impl Sphere {
    /// `None` for exact floats, whose lanes are bit patterns.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn of(component: Float) -> Option<Self> {
        Some(Self { radius: component.steps_per_unit()?, centre: component.lane_of_zero() })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn steps(self, lane: u64) -> i64 {
        lane.wrapping_sub(self.centre) as i64
    }

    /// The size of the fourth component, to the nearest step. IEEE 754 fixes the result of each operation
    /// here, so every machine gets the same.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn complete(self, three: [u64; 3]) -> i64 {
        let [a, b, c] = three.map(|lane| self.steps(lane) as f64);
        ((self.radius * self.radius - (a * a + b * b + c * c)).sqrt() + 0.5) as i64
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn write_rotation(
    lane: Lane,
    sphere: Sphere,
    values: [u64; 4],
    reach: [u64; 4],
    out: &mut Appender<'_>,
) {
    let sizes = values.map(|value| sphere.steps(value).unsigned_abs());
    let larger = |a: usize, b: usize| if sizes[a] >= sizes[b] { a } else { b };
    let largest = larger(larger(0, 1), larger(2, 3));
    let others = OTHERS[largest].map(|at| values[at]);
    let correction = sizes[largest].wrapping_sub(sphere.complete(others) as u64).wrapping_add(1);
    if reach[largest] < LEAST_REACH || correction >= FOUR_PARTS {
        out.write(FOUR_PARTS, FORM_BITS);
        return write_numbers(lane, values, reach, out);
    }
    let is_negative = u64::from(sphere.steps(values[largest]) < 0);
    out.write(correction | (largest as u64) << FORM_BITS | is_negative << 4, 5);
    write_numbers(lane, others, OTHERS[largest].map(|at| reach[at]), out);
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn read_rotation(
    lane: Lane,
    sphere: Sphere,
    mut held: [u64; 4],
    input: &mut BitCursor<'_>,
) -> [u64; 4] {
    let correction = input.read(FORM_BITS);
    if correction == FOUR_PARTS {
        return read_numbers(lane, held, input);
    }
    let head = input.read(3);
    let largest = head as usize % 4;
    let is_negative = head >> 2 & 1 == 1;
    let others = read_numbers(lane, OTHERS[largest].map(|at| held[at]), input);
    let size = (sphere.complete(others) as u64).wrapping_add(correction).wrapping_sub(1);
    for (at, value) in OTHERS[largest].into_iter().zip(others) {
        held[at] = value;
    }
    held[largest] =
        sphere.centre.wrapping_add(if is_negative { size.wrapping_neg() } else { size });
    held
}
