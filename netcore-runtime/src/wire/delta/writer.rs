//! Measures how far a field has moved since a baseline, and writes its groups.

use super::numbers::write_numbers;
use super::rotation::{Sphere, write_rotation};
use super::timing::{Motion, Timing, predict};
use super::{GroupCoder, LaneGroup, LaneLayout, group, lane_count};
use crate::wire::value::Float;
use crate::wire::{
    Appender, BitWriter, Format, History, Lane, MAX_LANES, NetValue, SendTime, Tick,
};

/// A lone lane that goes whole has a flag, a class, a length and 64 bits.
const MOST_BITS_A_LANE: usize = 80;

/// A field that is to be written as changes.
#[derive(Clone, Copy)]
pub(crate) struct Changes<'a> {
    pub(crate) layout: &'a LaneLayout,
    /// The field's version, and then its lanes.
    pub(crate) words: &'a [u64],
    pub(crate) history: &'a History,
    /// The receiver holds the value of this tick or a later one. `None` if it may hold anything.
    pub(crate) baseline: Option<Tick>,
    pub(crate) time: SendTime,
}

/// Writes the changes of a field of type `T`.
#[inline]
pub(crate) fn write_changes<T: NetValue>(
    changes: Changes<'_>,
    format: &Format,
    out: &mut BitWriter,
) {
    let count = lane_count::<T>(format);
    if count != changes.layout.lanes.len() {
        return write_ungrouped(changes, out);
    }
    write_with(
        changes,
        count,
        out,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |writer| T::__groups(writer, format),
    );
}

/// As [`write_changes`], for a type that is known only by its description.
pub(crate) fn write_described_changes(
    changes: Changes<'_>,
    groups: &[LaneGroup],
    out: &mut BitWriter,
) {
    let count = changes.layout.lanes.len();
    write_with(changes, count, out, |writer| groups.iter().for_each(|group| group.tell(writer)));
}

/// For a hand-written `NetValue` that does not name its groups.
#[cold]
fn write_ungrouped(changes: Changes<'_>, out: &mut BitWriter) {
    let count = changes.layout.lanes.len();
    write_with(changes, count, out, |writer| (0..count).for_each(|_| writer.numbers::<1>()));
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn write_with(
    changes: Changes<'_>,
    count: usize,
    out: &mut BitWriter,
    groups: impl FnOnce(&mut DeltaWriter<'_, '_>),
) {
    let words = &changes.words[..count + 1];
    let mut reach = [0; MAX_LANES];
    let reach = &mut reach[..count];
    measure(Changes { words, ..changes }, reach);
    let lanes = &changes.layout.lanes[..count];
    out.append_with(
        count * MOST_BITS_A_LANE,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |out| {
            let values = &words[1..];
            let mut writer = DeltaWriter { lanes, values, reach, next: 0, written: 0, out };
            if let Some(timing) = &changes.layout.timing {
                writer.leading_lanes(timing, changes.time);
            }
            groups(&mut writer);
        },
    );
}

/// Finds each lane's reach. Only its width matters, so the distances are joined by their bits.
#[cfg_attr(not(debug_assertions), inline(always))]
fn measure(changes: Changes<'_>, reach: &mut [u64]) {
    let Changes { layout, words, history, baseline, .. } = changes;
    let values = &words[1..];
    let motion = layout.timing.as_ref().and_then(|it| Some((it.stamp, it.motion.as_ref()?)));
    let mut location_reach = [0; 3];
    let Some(baseline) = baseline else { return reach.fill(u64::MAX) };
    let mut earlier = history.since(words, baseline);
    for old in &mut earlier {
        for ((reach, value), old) in reach.iter_mut().zip(values).zip(old) {
            *reach |= distance_bits(*value, *old);
        }
        let Some((stamp, motion)) = motion else { continue };
        let factor = motion.factor(old[stamp], values[stamp]);
        for (axis, reach) in location_reach.iter_mut().enumerate() {
            // A third axis that is not there repeats the second, which keeps the loop's length fixed.
            let axis = axis.min(motion.dimensions - 1);
            let location = motion.location + axis;
            let velocity = motion.velocity + axis;
            let guess = predict(old[location], old[velocity], values[velocity], factor);
            *reach |= distance_bits(values[location], guess);
        }
    }
    if !earlier.has_reached_baseline() {
        reach.fill(u64::MAX);
    } else if let Some((_, &Motion { location, dimensions, .. })) = motion {
        for (reach, predicted) in reach[location..][..dimensions].iter_mut().zip(location_reach) {
            *reach = predicted;
        }
    }
}

/// A number that is as wide as the signed difference, and zero only if that is.
#[cfg_attr(not(debug_assertions), inline(always))]
fn distance_bits(a: u64, b: u64) -> u64 {
    let difference = a.wrapping_sub(b);
    difference ^ difference << 1
}

struct DeltaWriter<'a, 'bits> {
    lanes: &'a [Lane],
    values: &'a [u64],
    reach: &'a [u64],
    /// The first lane of the next group.
    next: usize,
    /// The lanes that went ahead of their turn, as a mask.
    written: u64,
    out: &'a mut Appender<'bits>,
}

impl DeltaWriter<'_, '_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leading_lanes(&mut self, timing: &Timing, time: SendTime) {
        let stamp = self.values[timing.stamp];
        let offset = i64::from((stamp as u16).wrapping_sub(time.0) as i16) as u64;
        self.out.write_bit(offset != 0);
        if offset != 0 {
            write_numbers(Lane::Fixed(16), [stamp], [distance_bits(offset, 0)], self.out);
        }
        match timing.motion {
            Some(Motion { velocity, dimensions: 2, .. }) => self.numbers_at::<2>(velocity),
            Some(Motion { velocity, .. }) => self.numbers_at::<3>(velocity),
            None => {}
        }
        self.written = timing.leading_lanes();
    }

    /// Says whether the group's numbers must follow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn begin_group<const N: usize>(&mut self, reach: [u64; N]) -> bool {
        // The record's list of fields has said that a field of one group has changed.
        if N == self.lanes.len() {
            return true;
        }
        let has_changed = reach.iter().fold(0, |all, reach| all | reach) != 0;
        self.out.write_bit(has_changed);
        has_changed
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn numbers_at<const N: usize>(&mut self, first: usize) {
        let reach = group::<N>(self.reach, first);
        if self.begin_group(reach) {
            write_numbers(self.lanes[first], group(self.values, first), reach, self.out);
        }
    }
}

impl GroupCoder for DeltaWriter<'_, '_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn numbers<const N: usize>(&mut self) {
        if self.written >> self.next & 1 == 0 {
            self.numbers_at::<N>(self.next);
        }
        self.next += N;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rotation(&mut self, component: Float) {
        let Some(sphere) = Sphere::of(component) else { return self.numbers::<4>() };
        let reach = group(self.reach, self.next);
        if self.begin_group(reach) {
            let values = group(self.values, self.next);
            write_rotation(self.lanes[self.next], sphere, values, reach, self.out);
        }
        self.next += 4;
    }
}
