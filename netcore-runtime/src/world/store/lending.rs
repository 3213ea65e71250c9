//! Takes an object's value out of its column for the length of a callback.

use super::Store;
use super::marks::ALL_MARKS;

use crate::wire::{NetId, Slot};
use crate::world::types::Replicate;

impl Store {
    /// Takes the value out, and marks the object as busy.
    #[inline]
    pub(in crate::world) fn lend<T: Replicate>(&mut self, slot: Slot) -> Option<(T, NetId)> {
        let object = &mut self.objects[slot];
        let column = self.columns[object.class.index()].of_mut::<T>()?;
        let value = column.values[object.row as usize].take()?;
        object.busy = true;
        Some((value, object.id))
    }

    /// Puts back what `lend` took. The callback may have written any field, so all are marked.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::world) fn take_back<T: Replicate>(&mut self, slot: Slot, value: T) {
        self.marks.add(slot, ALL_MARKS);
        let object = &mut self.objects[slot];
        debug_assert!(object.busy, "only a lent value is taken back");
        object.busy = false;
        if let Some(column) = self.columns[object.class.index()].of_mut::<T>() {
            column.values[object.row as usize] = Some(value);
        }
    }
}
