//! The values of one type, side by side. An object keeps its row for life.

use std::any::Any;

use crate::schema::{BoxedValue, FieldInfo, Members};
use crate::wire::{NetId, Slot, prefetch_at};
use crate::world::types::Replicate;

pub(in crate::world) struct Column<T> {
    /// `None` in a free row, and while the object's callback has the value.
    pub(super) values: Vec<Option<T>>,
    /// `None` unless the row has an object that game code can find.
    pub(super) occupants: Vec<Option<(NetId, Slot)>>,
    free: Vec<u32>,
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self { values: Vec::new(), occupants: Vec::new(), free: Vec::new() }
    }
}

/// The values of a column, for a system that works on one field of any type of object.
pub(in crate::world) trait AnyValues {
    fn field_mut(&mut self, row: u32, field: &FieldInfo) -> Option<&mut dyn Any>;
    /// Prefetches both ends of a value.
    fn prefetch(&self, row: u32);
}

impl<T: Replicate> AnyValues for Vec<Option<T>> {
    fn field_mut(&mut self, row: u32, field: &FieldInfo) -> Option<&mut dyn Any> {
        Some(field.get_mut(self[row as usize].as_mut()?))
    }

    #[inline]
    fn prefetch(&self, row: u32) {
        prefetch_at(self, row as usize);
        prefetch_at(self, row as usize + 1);
    }
}

pub(in crate::world) trait AnyColumn: Any + Send {
    fn occupants_and_values(&mut self) -> (&[Option<(NetId, Slot)>], &mut dyn AnyValues);
    /// Stores `value`, or else the type's default, and returns its row.
    fn insert(&mut self, value: Option<BoxedValue>, occupant: (NetId, Slot)) -> u32;
    /// Hides a row from iteration. Its value stays, for the final state to be read from.
    fn vacate(&mut self, row: u32);
    /// Undoes `vacate`.
    fn occupy(&mut self, row: u32, occupant: (NetId, Slot));
    fn free(&mut self, row: u32);
    fn occupants(&self) -> &[Option<(NetId, Slot)>];
    fn get(&self, row: u32) -> Option<&dyn Members>;
    fn get_mut(&mut self, row: u32) -> Option<&mut dyn Members>;

    fn prefetch(&self, row: u32);
}

impl<T: Replicate + Default> AnyColumn for Column<T> {
    fn insert(&mut self, value: Option<BoxedValue>, occupant: (NetId, Slot)) -> u32 {
        let value = value.map_or_else(T::default, |value| {
            *value.downcast().expect("a value goes into its own type's column")
        });
        let row = self.free.pop().unwrap_or_else(|| {
            self.values.push(None);
            self.occupants.push(None);
            self.values.len() as u32 - 1
        });
        self.values[row as usize] = Some(value);
        self.occupants[row as usize] = Some(occupant);
        row
    }

    fn occupants_and_values(&mut self) -> (&[Option<(NetId, Slot)>], &mut dyn AnyValues) {
        (&self.occupants, &mut self.values)
    }

    fn vacate(&mut self, row: u32) {
        self.occupants[row as usize] = None;
    }

    fn occupy(&mut self, row: u32, occupant: (NetId, Slot)) {
        self.occupants[row as usize] = Some(occupant);
    }

    fn free(&mut self, row: u32) {
        self.values[row as usize] = None;
        self.free.push(row);
    }

    fn occupants(&self) -> &[Option<(NetId, Slot)>] {
        &self.occupants
    }

    fn get(&self, row: u32) -> Option<&dyn Members> {
        self.values[row as usize].as_ref().map(|value| value as _)
    }

    fn get_mut(&mut self, row: u32) -> Option<&mut dyn Members> {
        self.values[row as usize].as_mut().map(|value| value as _)
    }

    fn prefetch(&self, row: u32) {
        AnyValues::prefetch(&self.values, row);
    }
}

impl dyn AnyColumn {
    #[inline]
    pub(super) fn of<T: 'static>(&self) -> Option<&Column<T>> {
        (self as &dyn Any).downcast_ref()
    }

    #[inline]
    pub(super) fn of_mut<T: 'static>(&mut self) -> Option<&mut Column<T>> {
        (self as &mut dyn Any).downcast_mut()
    }
}
