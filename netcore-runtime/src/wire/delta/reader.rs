//! Reads a field's groups into the lanes that the receiver holds.

use super::numbers::read_numbers;
use super::rotation::{Sphere, read_rotation};
use super::timing::{Motion, Timing, predict};
use super::{GroupCoder, LaneLayout, group, lane_count};
use crate::wire::bits::BitCursor;
use crate::wire::value::Float;
use crate::wire::{BitReader, DecodeError, Format, Lane, NetValue, SendTime};

/// Brings the `held` lanes of a field of type `T` up to date. How many bits that takes does not
/// depend on what is held, so any lanes serve to read past a field.
#[inline]
pub(crate) fn read_changes<T: NetValue>(
    layout: &LaneLayout,
    format: &Format,
    time: SendTime,
    held: &mut [u64],
    input: &mut BitReader<'_>,
) -> Result<(), DecodeError> {
    let count = lane_count::<T>(format);
    if count != layout.lanes.len() {
        return read_ungrouped(layout, time, held, input);
    }
    read_with(
        layout,
        time,
        &mut held[..count],
        input,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |reader| T::__groups(reader, format),
    )
}

/// For a hand-written `NetValue` that does not name its groups.
#[cold]
fn read_ungrouped(
    layout: &LaneLayout,
    time: SendTime,
    held: &mut [u64],
    input: &mut BitReader<'_>,
) -> Result<(), DecodeError> {
    let count = layout.lanes.len();
    read_with(layout, time, &mut held[..count], input, |reader| {
        for _ in 0..count {
            reader.numbers::<1>();
        }
    })
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn read_with(
    layout: &LaneLayout,
    time: SendTime,
    held: &mut [u64],
    input: &mut BitReader<'_>,
    groups: impl FnOnce(&mut DeltaReader<'_, '_>),
) -> Result<(), DecodeError> {
    input.read_ahead(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |input| {
            let lanes = &layout.lanes[..held.len()];
            let mut reader = DeltaReader { lanes, held, next: 0, read: 0, input: *input };
            if let Some(timing) = &layout.timing {
                reader.leading_lanes(timing, time);
            }
            groups(&mut reader);
            *input = reader.input;
        },
    )
}

struct DeltaReader<'a, 'bits> {
    lanes: &'a [Lane],
    held: &'a mut [u64],
    /// The first lane of the next group.
    next: usize,
    /// The lanes that came ahead of their turn, as a mask.
    read: u64,
    input: BitCursor<'bits>,
}

impl DeltaReader<'_, '_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leading_lanes(&mut self, timing: &Timing, time: SendTime) {
        let mut stamp = [u64::from(time.0)];
        if self.input.read(1) == 1 {
            stamp = read_numbers(Lane::Fixed(16), stamp, &mut self.input);
        }
        let old_stamp = std::mem::replace(&mut self.held[timing.stamp], stamp[0]);
        if let Some(motion) = &timing.motion {
            let factor = motion.factor(old_stamp, stamp[0]);
            match motion.dimensions {
                2 => self.velocity::<2>(motion, factor),
                _ => self.velocity::<3>(motion, factor),
            }
        }
        self.read = timing.leading_lanes();
    }

    /// Reads the velocity, and moves the held location to where that predicts it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn velocity<const N: usize>(&mut self, motion: &Motion, factor: i64) {
        let old = group::<N>(self.held, motion.velocity);
        self.numbers_at::<N>(motion.velocity);
        let new = group::<N>(self.held, motion.velocity);
        for (axis, location) in self.held[motion.location..][..N].iter_mut().enumerate() {
            *location = predict(*location, old[axis], new[axis], factor);
        }
    }

    /// Whether the numbers of a group of `N` lanes follow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn begin_group<const N: usize>(&mut self) -> bool {
        N == self.lanes.len() || self.input.read(1) == 1
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn numbers_at<const N: usize>(&mut self, first: usize) {
        if self.begin_group::<N>() {
            let held = group::<N>(self.held, first);
            let values = read_numbers(self.lanes[first], held, &mut self.input);
            self.held[first..][..N].copy_from_slice(&values);
        }
    }
}

impl GroupCoder for DeltaReader<'_, '_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn numbers<const N: usize>(&mut self) {
        if self.read >> self.next & 1 == 0 {
            self.numbers_at::<N>(self.next);
        }
        self.next += N;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rotation(&mut self, component: Float) {
        let Some(sphere) = Sphere::of(component) else { return self.numbers::<4>() };
        if self.begin_group::<4>() {
            let held = group(self.held, self.next);
            let values = read_rotation(self.lanes[self.next], sphere, held, &mut self.input);
            self.held[self.next..][..4].copy_from_slice(&values);
        }
        self.next += 4;
    }
}
