//! On a client, lists the objects that the server has updated, for a system that would otherwise
//! visit every object of their type in every frame.

use super::{ALL_MARKS, NetRole, Place, Replicate, World};
use crate::schema::TypeIndex;
use crate::wire::{AHEAD, Slot, prefetch_at};

/// Tells one system's list from another's of the same type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct UpdateListKey(pub usize);

/// What a system does with the objects on its list.
pub trait UpdateVisitor<T> {
    /// Asks for the memory that `visit` will read, beyond the object itself.
    fn prefetch(&self, object: &mut T);

    /// Some steps later, asks for the memory that this points to in turn.
    fn prefetch_further(&self, object: &mut T);

    /// Returns whether the object stays listed without a further update. `role` is given if the
    /// object is new to the list's owner, or if its role may have changed.
    fn visit(&mut self, object: &mut T, role: Option<NetRole>) -> bool;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Listing {
    Unlisted,
    Listed,
    ListedForRole,
}

struct UpdateList {
    key: UpdateListKey,
    /// What the last visit gave for it.
    era: Option<u64>,
    /// Rows of the type's column. One whose object has ended is dropped at the next visit.
    rows: Vec<u32>,
    by_row: Vec<Listing>,
}

impl UpdateList {
    #[inline]
    fn add(&mut self, row: u32, listing: Listing) {
        if self.by_row.len() <= row as usize {
            self.by_row.resize(row as usize + 1, Listing::Unlisted);
        }
        let noted = &mut self.by_row[row as usize];
        if *noted == Listing::Unlisted {
            self.rows.push(row);
        }
        *noted = listing.max(*noted);
    }
}

/// By type. A type that nobody asks about has no list.
pub(crate) struct UpdateLists(Vec<Vec<UpdateList>>);

impl UpdateLists {
    pub(super) fn new(types: usize) -> Self {
        Self((0..types).map(|_| Vec::new()).collect())
    }

    /// The object's fields have been updated.
    #[inline]
    pub(crate) fn note_fields(&mut self, object: Place) {
        self.add(object, Listing::Listed);
    }

    #[inline]
    fn add(&mut self, object: Place, listing: Listing) {
        for list in &mut self.0[object.class.index()] {
            list.add(object.row, listing);
        }
    }
}

impl World {
    /// The object is new, or its role may have changed.
    #[inline]
    pub(super) fn list_for_role(&mut self, object: Slot) {
        self.update_lists.add(self.objects.place(object), Listing::ListedForRole);
    }

    /// Visits the `T`s that were updated since the last call with this `key`, and those that
    /// `visitor` kept listed then. At the first call, and whenever `era` is another than at the
    /// last, it visits all. Each counts as written.
    #[doc(hidden)]
    pub fn visit_updated<T: Replicate>(
        &mut self,
        key: UpdateListKey,
        era: Option<u64>,
        visitor: &mut impl UpdateVisitor<T>,
    ) {
        let Some(class) = self.schema().index_of::<T>() else { return };
        let at = self.open_update_list(class, key, era);
        let UpdateList { rows, by_row, .. } = &mut self.update_lists.0[class.index()][at];
        let Some(column) = self.columns[class.index()].of_mut::<T>() else { return };
        let mut kept = 0;
        for next in 0..rows.len() {
            if let Some(&row) = rows.get(next + 2 * AHEAD) {
                column.prefetch_row(row);
                prefetch_at(&column.occupants, row as usize);
            }
            if let Some(&row) = rows.get(next + AHEAD)
                && let Some((_, slot)) = column.occupants[row as usize]
                && let Some(object) = column.value_mut(row)
            {
                self.marks.prefetch(slot);
                visitor.prefetch(object);
            }
            if let Some(object) = rows.get(next + AHEAD / 2).and_then(|&row| column.value_mut(row))
            {
                visitor.prefetch_further(object);
            }

            let row = rows[next] as usize;
            let mut stays = false;
            if let (Some((_, slot)), Some(object)) =
                (column.occupants[row], &mut column.values[row])
            {
                let is_for_role = by_row[row] == Listing::ListedForRole;
                stays =
                    visitor.visit(object, is_for_role.then(|| self.objects.role_on_client(slot)));
                self.marks.add(slot, ALL_MARKS);
            }
            by_row[row] = if stays { Listing::Listed } else { Listing::Unlisted };
            rows[kept] = row as u32;
            kept += usize::from(stays);
        }
        rows.truncate(kept);
    }

    /// Returns the list's place among those of its type.
    fn open_update_list(
        &mut self,
        class: TypeIndex,
        key: UpdateListKey,
        era: Option<u64>,
    ) -> usize {
        let lists = &mut self.update_lists.0[class.index()];
        let known = lists.iter().position(|list| list.key == key);
        let at = known.unwrap_or_else(|| {
            lists.push(UpdateList { key, era, rows: Vec::new(), by_row: Vec::new() });
            lists.len() - 1
        });
        if std::mem::replace(&mut lists[at].era, era) != era || known.is_none() {
            for row in 0..self.columns[class.index()].occupants().len() {
                lists[at].add(row as u32, Listing::ListedForRole);
            }
        }
        at
    }
}
