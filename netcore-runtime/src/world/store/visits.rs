//! Visits to the objects of one type that have changed, for a system that would otherwise go through
//! all of them in every frame. A client visits what its server has updated, and a server what its game
//! code has written.

use std::time::Duration;

use super::Store;
use super::column::AnyValues;
use super::journal::Touch;
use super::marks::ALL_MARKS;
use super::objects::{Life, Origin, Place};
use super::roles::NetRole;
use crate::schema::{FieldInfo, FieldKey, TypeIndex};
use crate::wire::{AHEAD, NetId, Slot, prefetch_at};

/// What a system does with the objects on its list.
pub trait UpdateVisitor<T> {
    /// Prefetches the memory that `visit` will read, beyond the object itself.
    fn prefetch(&self, object: &mut T);

    /// Some steps later, prefetches what that memory points to.
    fn prefetch_further(&self, object: &mut T);

    /// Returns whether the object stays listed without a further update. `role` is given if the
    /// object is new to the list's owner, or if its role may have changed.
    fn visit(&mut self, object: &mut T, role: Option<NetRole>) -> bool;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum UpdateListEntry {
    Unlisted,
    Listed,
    ListedForRole,
}

struct UpdateList {
    /// The index of the field that it is for.
    field: usize,
    /// What the last visit gave for it.
    era: Option<u64>,
    /// Rows of the type's column. One whose object has ended is dropped at the next visit.
    rows: Vec<u32>,
    by_row: Vec<UpdateListEntry>,
}

impl UpdateList {
    #[inline]
    fn add(&mut self, row: u32, listing: UpdateListEntry) {
        if self.by_row.len() <= row as usize {
            self.by_row.resize(row as usize + 1, UpdateListEntry::Unlisted);
        }
        let noted = &mut self.by_row[row as usize];
        if *noted == UpdateListEntry::Unlisted {
            self.rows.push(row);
        }
        *noted = listing.max(*noted);
    }
}

/// By type. A type that nobody asks about has no list.
pub(super) struct UpdateLists(Vec<Vec<UpdateList>>);

impl UpdateLists {
    pub(super) fn new(types: usize) -> Self {
        Self((0..types).map(|_| Vec::new()).collect())
    }

    /// The object's fields have been updated.
    #[inline]
    pub(super) fn note_fields(&mut self, object: Place) {
        self.add(object, UpdateListEntry::Listed);
    }

    /// The object is new, or its role may have changed.
    #[inline]
    pub(super) fn note_role(&mut self, object: Place) {
        self.add(object, UpdateListEntry::ListedForRole);
    }

    #[inline]
    fn add(&mut self, object: Place, listing: UpdateListEntry) {
        for list in &mut self.0[object.class.index()] {
            list.add(object.row, listing);
        }
    }
}

/// What holds for an object that may have changed since the last send.
#[derive(Debug, Clone, Copy)]
pub struct Written {
    /// The actor that it is, or is part of.
    pub actor: NetId,
    /// Whether it is part of a level, and so starts out the same on every machine.
    pub is_placed: bool,
    /// Whether its actor replicates physics.
    pub replicates_physics: bool,
    /// The least time between its actor's updates.
    pub period: Duration,
}

impl Store {
    /// The object's role may have changed, or game code has got to see it.
    #[inline]
    pub(super) fn list_for_role(&mut self, object: Slot) {
        self.list_for_playback(self.objects.place(object));
        self.note_if_predictable(object);
    }

    #[inline]
    pub(in crate::world) fn list_for_playback(&mut self, object: Place) {
        self.update_lists.note_role(object);
    }

    pub(in crate::world) fn visit_updated<F: 'static>(
        &mut self,
        field: FieldKey,
        era: Option<u64>,
        visitor: &mut impl UpdateVisitor<F>,
    ) {
        let Some(class) = self.schema().index_by_id(field.owner) else { return };
        let at = self.open_update_list(class, field.index, era);
        let UpdateList { rows, by_row, .. } = &mut self.update_lists.0[class.index()][at];
        let field = &self.catalog.schema[class].fields[field.index];
        let (occupants, values) = self.columns[class.index()].occupants_and_values();
        let mut kept = 0;
        for next in 0..rows.len() {
            if let Some(&row) = rows.get(next + 2 * AHEAD) {
                values.prefetch(row);
                prefetch_at(occupants, row as usize);
            }
            if let Some(&row) = rows.get(next + AHEAD)
                && let Some((_, slot)) = occupants[row as usize]
                && let Some(object) = field_at(values, row, field)
            {
                self.marks.prefetch(slot);
                visitor.prefetch(object);
            }
            if let Some(&row) = rows.get(next + AHEAD / 2)
                && let Some(object) = field_at(values, row, field)
            {
                visitor.prefetch_further(object);
            }

            let row = rows[next] as usize;
            let mut stays = false;
            if let (Some((_, slot)), Some(object)) =
                (occupants[row], field_at(values, row as u32, field))
            {
                let is_for_role = by_row[row] == UpdateListEntry::ListedForRole;
                stays =
                    visitor.visit(object, is_for_role.then(|| self.objects.role_on_client(slot)));
                self.marks.add(slot, ALL_MARKS);
            }
            by_row[row] = if stays { UpdateListEntry::Listed } else { UpdateListEntry::Unlisted };
            rows[kept] = row as u32;
            kept += usize::from(stays);
        }
        rows.truncate(kept);
    }

    /// Returns the list's place among those of its type.
    fn open_update_list(&mut self, class: TypeIndex, field: usize, era: Option<u64>) -> usize {
        let lists = &mut self.update_lists.0[class.index()];
        let known = lists.iter().position(|list| list.field == field);
        let at = known.unwrap_or_else(|| {
            lists.push(UpdateList { field, era, rows: Vec::new(), by_row: Vec::new() });
            lists.len() - 1
        });
        if std::mem::replace(&mut lists[at].era, era) != era || known.is_none() {
            for row in 0..self.columns[class.index()].occupants().len() {
                lists[at].add(row as u32, UpdateListEntry::ListedForRole);
            }
        }
        at
    }

    pub(in crate::world) fn visit_written<F: 'static>(
        &mut self,
        field: FieldKey,
        prefetch: impl Fn(&mut F),
        mut visit: impl FnMut(&mut F, Written),
    ) {
        let Some(class) = self.schema().index_by_id(field.owner) else { return };
        let mut slots = std::mem::take(&mut self.written);
        let is_of_class = |&slot: &Slot| self.objects[slot].class == class;
        slots.extend(self.marks.marked().iter().copied().filter(is_of_class));
        let touched = self.journal.touched().iter().flat_map(|&actor| self.subtree(actor));
        slots.extend(touched.filter(is_of_class));

        let objects = &self.objects;
        let field = &self.catalog.schema[class].fields[field.index];
        let (_, values) = self.columns[class.index()].occupants_and_values();
        for (at, &slot) in slots.iter().enumerate() {
            if let Some(&early) = slots.get(at + 2 * AHEAD) {
                values.prefetch(objects[early].row);
                objects.prefetch_details(early);
            }
            if let Some(&late) = slots.get(at + AHEAD)
                && let Some(value) = field_at(values, objects[late].row, field)
            {
                prefetch(value);
            }

            let object = &objects[slot];
            let value = field_at(values, object.row, field);
            // An actor that has just been destroyed may still send its last state.
            let is_sent = |_: &_| {
                object.life != Life::Dead
                    || objects.details(object.actor).touch.has(Touch::DESTROYED)
            };
            let Some(value) = value.filter(is_sent) else { continue };
            let settings = &objects.details(object.actor).settings;
            let written = Written {
                actor: objects[object.actor].id,
                is_placed: objects.details(slot).origin == Origin::Placed,
                replicates_physics: settings.replicates_physics,
                period: settings.periods().0,
            };
            visit(value, written);
            self.marks.add(slot, ALL_MARKS);
        }
        slots.clear();
        self.written = slots;
    }
}

#[inline]
fn field_at<'a, F: 'static>(
    values: &'a mut dyn AnyValues,
    row: u32,
    field: &FieldInfo,
) -> Option<&'a mut F> {
    values.field_mut(row, field)?.downcast_mut()
}
