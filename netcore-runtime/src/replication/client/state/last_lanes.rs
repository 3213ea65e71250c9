//! The last wire value of every lane. Updates are decoded against these, as game code may have
//! written to the copy.

use crate::schema::TypeInfo;
use crate::wire::prefetch_row;
use crate::world::Place;

/// By type, row after row.
#[derive(Default)]
pub(crate) struct LastLanes(Vec<Vec<u64>>);

impl LastLanes {
    /// Gives a new copy lanes of zero.
    pub(crate) fn add(&mut self, place: Place, info: &TypeInfo) {
        if self.0.len() <= place.class.index() {
            self.0.resize(place.class.index() + 1, Vec::new());
        }
        let table = &mut self.0[place.class.index()];
        let end = (place.row as usize + 1) * info.lanes;
        table.resize(table.len().max(end), 0);
        self.of(place, info).fill(0);
    }

    #[inline]
    pub(crate) fn prefetch(&self, place: Place, info: &TypeInfo) {
        // A subobject's slot may have gone to a local object since.
        if let Some(table) = self.0.get(place.class.index()) {
            prefetch_row(table, place.row, info.lanes);
        }
    }

    #[inline]
    pub(crate) fn of(&mut self, place: Place, info: &TypeInfo) -> &mut [u64] {
        let width = info.lanes;
        &mut self.0[place.class.index()][place.row as usize * width..][..width]
    }
}
