//! Takes an object's value out of its column for the length of a callback.

use std::any::TypeId;

use super::Store;
use super::marks::ALL_MARKS;
use crate::schema::{Member, Members, find_flattened};
use crate::wire::{NetId, Slot};
use crate::world::types::Replicate;

/// The value of an object on which an RPC of `T` runs.
pub(in crate::world) enum LentTarget<T> {
    Whole(T),
    /// It flattens a `T`, and has these members.
    Holder(Box<dyn Members>, &'static [Member]),
}

impl<T: Replicate> LentTarget<T> {
    #[inline]
    pub(in crate::world) fn target(&mut self) -> &mut T {
        match self {
            Self::Whole(value) => value,
            Self::Holder(holder, members) => {
                let part = find_flattened(&mut **holder, members, TypeId::of::<T>());
                part.and_then(|part| part.downcast_mut()).expect("a type has only its own RPCs")
            }
        }
    }
}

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

    /// As `lend`, for an object that is not busy, and that is a `T` or flattens one.
    #[inline]
    pub(in crate::world) fn lend_target<T: Replicate>(
        &mut self,
        slot: Slot,
    ) -> (LentTarget<T>, NetId) {
        match self.lend::<T>(slot) {
            Some((value, id)) => (LentTarget::Whole(value), id),
            None => {
                let (holder, members) = self.lend_holder(slot);
                (LentTarget::Holder(holder, members), self.objects[slot].id)
            }
        }
    }

    #[inline(never)]
    fn lend_holder(&mut self, slot: Slot) -> (Box<dyn Members>, &'static [Member]) {
        let object = &mut self.objects[slot];
        let holder = self.columns[object.class.index()].take(object.row);
        object.busy = true;
        let holder = holder.expect("a call runs only on an object that is not busy");
        (holder, self.catalog[object.class].source.members)
    }

    #[inline]
    pub(in crate::world) fn take_back_target<T: Replicate>(
        &mut self,
        slot: Slot,
        lent: LentTarget<T>,
    ) {
        match lent {
            LentTarget::Whole(value) => self.take_back(slot, value),
            LentTarget::Holder(holder, _) => self.take_back_holder(slot, holder),
        }
    }

    #[inline(never)]
    fn take_back_holder(&mut self, slot: Slot, holder: Box<dyn Members>) {
        self.marks.add(slot, ALL_MARKS);
        let object = &mut self.objects[slot];
        object.busy = false;
        self.columns[object.class.index()].put(object.row, holder);
    }
}
