//! The fields whose structs have grown, in the forms that accepted builds have of them.
//!
//! Each is converted once, when it is captured, and has a version and a history of its own. So an
//! older client gets small changes and edits as any other does, and nothing for a new member's change.
//! A form's version and lanes are in its object's row, behind the fields'.

use std::sync::Arc;

use super::blob::Blob;
use super::edit_log::{CollectionLog, EditLog};
use super::field_table::ShadowFields;
use super::{Shadow, Shadows};
use crate::collections::convert_batch;
use crate::replication::builds::{FieldConversion, OlderStorage};
use crate::replication::record::COLLECTION_ORDER;
use crate::schema::{FieldInfo, Storage, TypeInfo, store_lanes};
use crate::wire::{BitWriter, DecodeError, FieldVersion, MAX_LANES, Slot, Tick};

const ALWAYS_CONVERTS: &str = "a value that could be encoded only gets smaller in an older form";

/// What a row has no room for, of one field in one older form.
#[derive(Debug)]
pub(crate) struct OlderForm {
    pub(crate) blob: Blob,
    /// A collection's edits. Its whole is converted when a client needs that.
    edits: EditLog,
}

/// Space that conversions reuse.
#[derive(Default)]
pub(super) struct ConversionScratch {
    source: BitWriter,
    converted: BitWriter,
}

impl OlderForm {
    fn new() -> Self {
        Self { blob: Blob::default(), edits: EditLog::new(Tick::NEVER) }
    }

    /// As [`CollectionLog::write`], for the collection that this is a form of.
    pub(crate) fn write_collection(
        &self,
        source: &CollectionLog,
        conversion: &FieldConversion,
        baseline: Option<Tick>,
        tick: Tick,
        out: &mut BitWriter,
    ) {
        if self.edits.write(baseline, tick, out) {
            return;
        }
        let mut whole = BitWriter::default();
        let mut converted = BitWriter::default();
        source.shadow.write_whole(&mut whole);
        let outcome = conversion.value.run_on(whole.reader(), &mut converted);
        debug_assert_eq!(outcome, Ok(()), "{ALWAYS_CONVERTS}");
        out.write_small(converted.len() as u32, COLLECTION_ORDER);
        out.append(&converted);
    }
}

impl ShadowFields<'_> {
    /// When an older form last changed. `NEVER` if it has not had a value.
    #[inline(always)]
    pub(crate) fn form_changed(&self, conversion: &FieldConversion) -> Tick {
        FieldVersion(self.words[conversion.word]).tick()
    }
}

impl Shadow {
    /// For a form that is not stored as lanes, and has had a value.
    pub(crate) fn older_form(&self, conversion: &FieldConversion) -> &OlderForm {
        let extras = self.extras().expect("converting a field gives its shadow extras");
        &extras.older_forms[conversion.index]
    }

    fn older_form_mut(&mut self, conversion: &FieldConversion) -> &mut OlderForm {
        let forms = &mut self.extras_mut().older_forms;
        forms.resize_with(forms.len().max(conversion.index + 1), OlderForm::new);
        &mut forms[conversion.index]
    }
}

impl Shadows {
    /// Converts those of an object's fields that have changed at `tick`.
    #[inline(never)]
    pub(super) fn convert(
        &mut self,
        slot: Slot,
        info: &TypeInfo,
        conversions: &[Arc<FieldConversion>],
        tick: Tick,
        scratch: &mut ConversionScratch,
    ) {
        for conversion in conversions {
            let field = &info.fields[conversion.source];
            let (_, stored, history) = self.open(slot);
            if FieldVersion(stored.words[field.word]).tick() != tick {
                continue;
            }
            let Some(sources) = &conversion.lane_sources else {
                let outcome = self.convert_bits(slot, field, conversion, tick, scratch);
                debug_assert_eq!(outcome, Ok(()), "{ALWAYS_CONVERTS}");
                continue;
            };
            let mut lanes = [0; MAX_LANES];
            for (lane, &source) in lanes.iter_mut().zip(sources) {
                *lane = stored.words[field.word + 1 + source];
            }
            store_lanes(
                &lanes[..sources.len()],
                &mut stored.words[conversion.word..],
                history,
                tick,
            );
        }
    }

    /// Converts a field that this build does not store as lanes, or the older one does not.
    fn convert_bits(
        &mut self,
        slot: Slot,
        field: &FieldInfo,
        conversion: &FieldConversion,
        tick: Tick,
        scratch: &mut ConversionScratch,
    ) -> Result<(), DecodeError> {
        let ConversionScratch { source, converted } = scratch;
        source.clear();
        converted.clear();
        let shadow = &mut self.by_slot[slot.index()];
        let stored = self.tables[shadow.class.index()].row(shadow.row);
        let mut has_changed = stored.form_changed(conversion) == Tick::NEVER;

        if let Storage::Collection(at, _) = field.storage {
            let log = stored.collection(at);
            let form = shadow.older_form_mut(conversion);
            if let Some(batch) = log.batch_of(tick) {
                convert_batch(&field.wire_type, &conversion.value, batch.reader(), converted)?;
                form.edits.push(tick, converted, log.most_bits());
                has_changed = true;
            }
        } else {
            stored.write_value(field, source);
            conversion.value.run_on(source.reader(), converted)?;
            if let OlderStorage::Lanes(layout, _) = &conversion.storage {
                let mut lanes = [0; MAX_LANES];
                let mut input = converted.reader();
                for (value, lane) in lanes.iter_mut().zip(&layout.lanes) {
                    *value = lane.read(&mut input)?;
                }
                let (_, stored, history) = self.open(slot);
                let words = &mut stored.words[conversion.word..];
                store_lanes(&lanes[..layout.lanes.len()], words, history, tick);
                return Ok(());
            }
            // Clients build a level's values themselves, and so have no wire form of them.
            let is_built_by_clients = shadow.placed && shadow.created == tick;
            let is_held = field.is_patched_at(converted.len()) && !is_built_by_clients;
            has_changed |=
                shadow.older_form_mut(conversion).blob.assign(converted, tick, is_held, source);
        }
        if has_changed {
            self.open(slot).1.words[conversion.word] = FieldVersion::unlogged(tick).0;
        }
        Ok(())
    }
}
