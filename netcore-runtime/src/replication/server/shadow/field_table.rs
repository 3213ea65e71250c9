//! The fields of all shadows of one type, in wire form, row after row.

use super::blob::Blob;
use super::edit_log::CollectionLog;
use crate::schema::{FieldInfo, Storage, TypeInfo, write_whole_lanes};
use crate::wire::{BitWriter, FieldVersion, Tick, prefetch_row};

/// How many of each a row has.
#[derive(Default)]
struct Widths {
    words: usize,
    blobs: usize,
    collections: usize,
}

#[derive(Default)]
pub(crate) struct FieldTable {
    widths: Widths,
    rows: u32,
    free: Vec<u32>,
    words: Vec<u64>,
    blobs: Vec<Blob>,
    collections: Vec<CollectionLog>,
}

/// One object's fields. Most need only its words, so the rest is looked up on demand.
#[derive(Clone, Copy)]
pub(crate) struct ShadowFields<'a> {
    /// For each field its version, and then its lanes if it has any.
    pub(crate) words: &'a [u64],
    table: &'a FieldTable,
    row: u32,
}

pub(crate) struct ShadowFieldsMut<'a> {
    pub(crate) words: &'a mut [u64],
    pub(super) blobs: &'a mut [Blob],
    pub(crate) collections: &'a mut [CollectionLog],
}

impl<'a> ShadowFields<'a> {
    /// When the field last changed. `NEVER` if it has not had a value that could be sent.
    #[inline(always)]
    pub(crate) fn changed(&self, field: &FieldInfo) -> Tick {
        FieldVersion(self.words[field.word]).tick()
    }

    #[inline]
    pub(crate) fn blob(&self, at: usize) -> &'a Blob {
        &self.table.blobs[span(self.row, self.table.widths.blobs)][at]
    }

    #[inline]
    pub(crate) fn collection(&self, at: usize) -> &'a CollectionLog {
        &self.table.collections[span(self.row, self.table.widths.collections)][at]
    }

    /// Writes a field as its type's `encode` would.
    #[inline]
    pub(crate) fn write_value(&self, field: &FieldInfo, out: &mut BitWriter) {
        match &field.storage {
            Storage::Lanes(_, layout) => write_whole_lanes(layout, &self.words[field.word..], out),
            Storage::Blob(at) => out.append_bits(&self.blob(*at).bits),
            Storage::Collection(at, _) => self.collection(*at).shadow.write_whole(out),
        }
    }
}

#[inline(always)]
fn span(row: u32, width: usize) -> std::ops::Range<usize> {
    row as usize * width..(row as usize + 1) * width
}

fn empty_collections(info: &TypeInfo) -> impl Iterator<Item = CollectionLog> {
    info.irregular.iter().map(|&index| &info.fields[index]).filter_map(|field| {
        match &field.storage {
            Storage::Collection(_, codec) => {
                Some(CollectionLog::new((codec.new_shadow)(field.format)))
            }
            _ => None,
        }
    })
}

impl FieldTable {
    /// A row has `words` in all: those of the fields, and those of their older forms.
    pub(crate) fn new(info: &TypeInfo, words: usize) -> Self {
        let widths = Widths { words, blobs: info.blobs, collections: info.collections };
        Self { widths, ..Self::default() }
    }

    pub(super) fn allocate(&mut self, info: &TypeInfo) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.words.resize(self.words.len() + self.widths.words, 0);
            self.blobs.resize_with(self.blobs.len() + info.blobs, Blob::default);
            self.collections.extend(empty_collections(info));
            self.rows += 1;
            self.rows - 1
        })
    }

    pub(crate) fn free(&mut self, info: &TypeInfo, row: u32) {
        let fields = self.row_mut(row);
        fields.words.fill(0);
        fields.blobs.fill_with(Blob::default);
        for (old, new) in fields.collections.iter_mut().zip(empty_collections(info)) {
            *old = new;
        }
        self.free.push(row);
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, row: u32) {
        prefetch_row(&self.words, row, self.widths.words);
        prefetch_row(&self.blobs, row, self.widths.blobs);
    }

    #[inline(always)]
    pub(super) fn row(&self, row: u32) -> ShadowFields<'_> {
        ShadowFields { words: &self.words[span(row, self.widths.words)], table: self, row }
    }

    #[inline(always)]
    pub(super) fn row_mut(&mut self, row: u32) -> ShadowFieldsMut<'_> {
        ShadowFieldsMut {
            words: &mut self.words[span(row, self.widths.words)],
            blobs: &mut self.blobs[span(row, self.widths.blobs)],
            collections: &mut self.collections[span(row, self.widths.collections)],
        }
    }
}
