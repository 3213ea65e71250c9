//! Compares an object's fields with their last wire form, and stores those that differ.

use crate::schema::{FieldInfo, Storage};
use crate::wire::{Encoder, FieldVersion, Format, History, Tick, Via, lane_count};

/// What a generated `capture` works on.
pub struct FieldCapture<'a> {
    pub(crate) fields: &'a [FieldInfo],
    /// The members that were written since the last capture.
    pub(crate) marks: u64,
    /// The object's row of words.
    pub(crate) words: &'a mut [u64],
    pub(crate) history: &'a mut History,
    pub(crate) tick: Tick,
    pub(crate) encoder: &'a mut Encoder,
    /// The fields in which a number was outside its range.
    pub(crate) clamped: &'a mut Vec<usize>,
    pub(crate) has_changed: bool,
}

impl FieldCapture<'_> {
    /// Captures the field at `index`, if it is marked and stored as lanes.
    #[inline]
    pub fn field<T, W: Via<T>>(&mut self, index: usize, value: &T, format: &Format) {
        let field = &self.fields[index];
        let Storage::Lanes(..) = field.storage else { return };
        if self.marks & field.mark == 0 {
            return;
        }
        let lanes = self.encoder.run_lanes(|out| W::encode(value, out, format));
        let count = lane_count::<W::Lanes>(format);
        let stored = &mut self.words[field.word..];
        // The two calls do the same. In the first, the compiler knows the length.
        self.has_changed |= if lanes.len() == count {
            store_lanes(&lanes[..count], stored, self.history, self.tick)
        } else {
            store_lanes(lanes, stored, self.history, self.tick)
        };
        if self.encoder.clamped {
            self.clamped.push(index);
        }
    }
}

/// `stored` starts with the field's words. Returns whether they changed.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn store_lanes(
    lanes: &[u64],
    stored: &mut [u64],
    history: &mut History,
    tick: Tick,
) -> bool {
    let stored = &mut stored[..lanes.len() + 1];
    let difference = lanes.iter().zip(&stored[1..]).fold(0, |all, (new, old)| all | (new ^ old));
    let version = if FieldVersion(stored[0]).tick() == Tick::NEVER {
        FieldVersion::unlogged(tick)
    } else if difference != 0 {
        history.log(stored)
    } else {
        return false;
    };
    stored[0] = version.0;
    stored[1..].copy_from_slice(lanes);
    true
}
