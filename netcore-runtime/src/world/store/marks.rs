//! Dirty marks. Every way to a `&mut` of a replicated field sets one, so nobody scans for changes.

use std::cell::{Cell, Ref, RefCell};

use crate::schema::mark_of;
use crate::wire::{Slot, prefetch_at};

/// The marks of every member.
pub(crate) const ALL_MARKS: u64 = u64::MAX;

/// Shared, so that many handles can be out at once.
#[derive(Debug, Default)]
pub(super) struct Marks {
    by_slot: Vec<Cell<u64>>,
    /// Has every slot with marks, and perhaps some whose marks were cleared.
    marked: RefCell<Vec<Slot>>,
    /// The marks from before a request, so that those of its body stand alone.
    aside: Vec<(Slot, u64)>,
    /// The slots whose objects were freed meanwhile.
    cleared: Vec<Slot>,
}

impl Marks {
    pub(super) fn cover(&mut self, slot: Slot) {
        if self.by_slot.len() <= slot.index() {
            self.by_slot.resize(slot.index() + 1, Cell::new(0));
        }
    }

    #[inline]
    pub(super) fn add(&self, slot: Slot, marks: u64) {
        let cell = &self.by_slot[slot.index()];
        if cell.replace(cell.get() | marks) == 0 {
            self.marked.borrow_mut().push(slot);
        }
    }

    #[inline]
    pub(super) fn prefetch(&self, slot: Slot) {
        prefetch_at(&self.by_slot, slot.index());
    }

    pub(super) fn clear(&mut self, slot: Slot) {
        self.by_slot[slot.index()].set(0);
        if !self.aside.is_empty() {
            self.cleared.push(slot);
        }
    }

    pub(super) fn get(&self, slot: Slot) -> u64 {
        self.by_slot[slot.index()].get()
    }

    /// Moves every object's marks to `out`.
    pub(super) fn drain_into(&mut self, out: &mut Vec<(Slot, u64)>) {
        let marks = self.marked.get_mut().drain(..);
        let marks = marks.map(|slot| (slot, self.by_slot[slot.index()].take()));
        out.extend(marks.filter(|&(_, marks)| marks != 0));
    }

    pub(super) fn set_aside(&mut self) {
        let mut aside = std::mem::take(&mut self.aside);
        self.drain_into(&mut aside);
        self.aside = aside;
    }

    pub(super) fn restore(&mut self) {
        self.cleared.sort_unstable();
        while let Some((slot, marks)) = self.aside.pop() {
            if self.cleared.binary_search(&slot).is_err() {
                self.add(slot, marks);
            }
        }
        self.cleared.clear();
    }

    pub(super) fn set_aside_slots(&self) -> impl Iterator<Item = Slot> {
        self.aside.iter().map(|&(slot, _)| slot)
    }

    /// Every object that has marks, and perhaps others.
    pub(super) fn marked(&self) -> Ref<'_, Vec<Slot>> {
        self.marked.borrow()
    }
}

/// The inside of a generated handle: a `&mut T` that marks what it lends.
pub struct Tracked<'w, T: ?Sized> {
    value: &'w mut T,
    marks: &'w Marks,
    slot: Slot,
}

impl<'w, T: ?Sized> Tracked<'w, T> {
    #[inline]
    pub(super) fn new(value: &'w mut T, marks: &'w Marks, slot: Slot) -> Self {
        Self { value, marks, slot }
    }

    /// The value, to read.
    #[inline]
    pub fn get(&self) -> &T {
        self.value
    }

    /// The value, to write anywhere in.
    #[inline]
    pub fn mark_all(&mut self) -> &mut T {
        self.marks.add(self.slot, ALL_MARKS);
        self.value
    }

    /// The value, to write only the member at `index` in.
    #[inline]
    pub fn mark(&mut self, index: usize) -> &mut T {
        self.marks.add(self.slot, mark_of(index));
        self.value
    }
}
