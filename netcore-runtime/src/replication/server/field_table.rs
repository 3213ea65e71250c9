//! The fields of all shadows of one type, in wire form, row after row.

use super::collection_log::CollectionLog;
use crate::interest::Audience;
use crate::replication::Tick;
use crate::schema::{FieldInfo, Storage, TypeInfo};
use crate::wire::{Bits, prefetch_row};

/// How many of each a row has.
#[derive(Default)]
struct Widths {
    lanes: usize,
    fields: usize,
    blobs: usize,
    collections: usize,
}

#[derive(Default)]
pub(super) struct FieldTable {
    widths: Widths,
    /// The fields that everyone gets who has no standing or group, as a mask. `None` for a type with
    /// more fields than that holds.
    pub(super) common_fields: Option<u64>,
    rows: u32,
    free: Vec<u32>,
    lanes: Vec<u64>,
    changed: Vec<Tick>,
    blobs: Vec<Bits>,
    collections: Vec<CollectionLog>,
}

/// One object's fields.
pub(super) struct Fields<'a> {
    pub(super) lanes: &'a [u64],
    /// By field. `NEVER` for a field that has not had a value that could be sent.
    pub(super) changed: &'a [Tick],
    pub(super) blobs: &'a [Bits],
    pub(super) collections: &'a [CollectionLog],
}

pub(super) struct FieldsMut<'a> {
    pub(super) lanes: &'a mut [u64],
    pub(super) changed: &'a mut [Tick],
    pub(super) blobs: &'a mut [Bits],
    pub(super) collections: &'a mut [CollectionLog],
}

fn span(row: u32, width: usize) -> std::ops::Range<usize> {
    row as usize * width..(row as usize + 1) * width
}

fn empty_collections(info: &TypeInfo) -> impl Iterator<Item = CollectionLog> {
    info.fields.iter().filter_map(|field| match &field.storage {
        Storage::Collection(_, codec) => Some(CollectionLog::new((codec.new_mirror)(field.format))),
        _ => None,
    })
}

impl FieldTable {
    pub(super) fn new(info: &TypeInfo) -> Self {
        let (lanes, fields) = (info.lanes.len(), info.fields.len());
        let widths = Widths { lanes, fields, blobs: info.blobs, collections: info.collections };
        let is_common = |field: &FieldInfo| Audience::default().meets(&[]).contains(field.cond);
        let mask =
            info.fields.iter().rfold(0, |mask, field| mask << 1 | u64::from(is_common(field)));
        Self { widths, common_fields: (fields <= 64).then_some(mask), ..Self::default() }
    }

    pub(super) fn allocate(&mut self, info: &TypeInfo) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.lanes.resize(self.lanes.len() + info.lanes.len(), 0);
            self.changed.resize(self.changed.len() + info.fields.len(), Tick::NEVER);
            self.blobs.resize(self.blobs.len() + info.blobs, Bits::default());
            self.collections.extend(empty_collections(info));
            self.rows += 1;
            self.rows - 1
        })
    }

    pub(super) fn free(&mut self, info: &TypeInfo, row: u32) {
        let fields = self.row_mut(row);
        fields.changed.fill(Tick::NEVER);
        fields.blobs.fill(Bits::default());
        fields
            .collections
            .iter_mut()
            .zip(empty_collections(info))
            .for_each(|(old, new)| *old = new);
        self.free.push(row);
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, row: u32) {
        prefetch_row(&self.lanes, row, self.widths.lanes);
        prefetch_row(&self.changed, row, self.widths.fields);
        prefetch_row(&self.blobs, row, self.widths.blobs);
    }

    #[inline(always)]
    pub(super) fn row(&self, row: u32) -> Fields<'_> {
        Fields {
            lanes: &self.lanes[span(row, self.widths.lanes)],
            changed: &self.changed[span(row, self.widths.fields)],
            blobs: &self.blobs[span(row, self.widths.blobs)],
            collections: &self.collections[span(row, self.widths.collections)],
        }
    }

    #[inline(always)]
    pub(super) fn row_mut(&mut self, row: u32) -> FieldsMut<'_> {
        FieldsMut {
            lanes: &mut self.lanes[span(row, self.widths.lanes)],
            changed: &mut self.changed[span(row, self.widths.fields)],
            blobs: &mut self.blobs[span(row, self.widths.blobs)],
            collections: &mut self.collections[span(row, self.widths.collections)],
        }
    }
}
