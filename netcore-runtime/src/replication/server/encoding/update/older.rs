//! Writes an object's fields for a client of an older build, whose type has other fields: those that
//! it knows, in its order and in its forms.

use super::UpdateWriter;
use super::fields::Chosen;
use crate::replication::builds::{FieldConversion, KeptField, OlderFields, OlderStorage};
use crate::replication::record::write_field_set;
use crate::replication::server::encoding::selection::Selection;
use crate::replication::server::shadow::ShadowFields;
use crate::schema::{FieldSet, Storage, write_whole_lanes};
use crate::wire::{Changes, Tick, write_described_changes};

impl UpdateWriter<'_> {
    /// Lists in `older_chosen` those of the chosen fields that are news to the older build.
    pub(super) fn narrow_to(
        &mut self,
        fields: &OlderFields,
        stored: ShadowFields<'_>,
        baseline: Tick,
    ) {
        let Selection { chosen, revealed } = &self.scratch.selection;
        self.scratch.older_chosen.clear();
        for kept in fields.kept.iter().filter(|kept| chosen.contains(kept.source)) {
            let known_since = if revealed.contains(kept.source) { Tick::NEVER } else { baseline };
            let is_news =
                kept.conversion.as_ref().is_none_or(|it| stored.form_changed(it) > known_since);
            self.scratch.older_chosen.insert_if(kept.place, is_news);
        }
    }

    /// Writes what `narrow_to` has just listed, laid out as `state` and `changes` do it.
    pub(super) fn write_older_fields(&mut self, object: Chosen<'_>, fields: &OlderFields) {
        let chosen = std::mem::take(&mut self.scratch.older_chosen);
        let listed = fields.kept.iter().filter(|kept| chosen.contains(kept.place));
        let with_lanes = listed.clone().filter(|kept| kept.has_lanes);
        if let Some(baseline) = object.baseline {
            write_field_set(fields.count, &chosen, self.out);
            self.older_lane_changes(object, baseline, with_lanes);
        } else {
            let sources = listed.clone().map(|kept| kept.source);
            self.state_header(object, fields.count, &chosen, sources);
            with_lanes.for_each(|kept| self.older_whole_lanes(object, kept));
        }
        for kept in listed.filter(|kept| !kept.has_lanes) {
            self.older_irregular_field(object, kept);
        }
        self.scratch.older_chosen = chosen;
    }

    fn older_whole_lanes(&mut self, object: Chosen<'_>, kept: &KeptField) {
        let start = self.out.len();
        match kept.conversion.as_deref() {
            Some(FieldConversion { storage: OlderStorage::Lanes(layout, _), word, .. }) => {
                write_whole_lanes(layout, &object.stored.words[*word..], self.out);
            }
            _ => object.stored.write_value(&object.info.fields[kept.source], self.out),
        }
        self.note_size(kept.source, start);
    }

    /// The generated code writes fields in this build's order. So it is run once for each stretch of
    /// them that is in that order, which is mostly once in all.
    fn older_lane_changes<'f>(
        &mut self,
        object: Chosen<'_>,
        baseline: Tick,
        fields: impl Iterator<Item = &'f KeptField>,
    ) {
        let mut stretch = FieldSet::default();
        let mut next = 0;
        for kept in fields {
            if (kept.source < next || kept.conversion.is_some()) && !stretch.is_empty() {
                self.lane_changes(object, baseline, Some(&stretch));
                stretch.clear();
            }
            next = kept.source + 1;
            let Some(FieldConversion {
                storage: OlderStorage::Lanes(layout, groups), word, ..
            }) = kept.conversion.as_deref()
            else {
                stretch.insert(kept.source);
                continue;
            };
            let changes = Changes {
                layout,
                words: &object.stored.words[*word..],
                history: &self.source.shadows.history,
                baseline: self.known_since(object, kept.source),
                time: self.source.time,
            };
            let start = self.out.len();
            write_described_changes(changes, groups, self.out);
            self.note_size(kept.source, start);
        }
        if !stretch.is_empty() {
            self.lane_changes(object, baseline, Some(&stretch));
        }
    }

    fn older_irregular_field(&mut self, object: Chosen<'_>, kept: &KeptField) {
        let Some(conversion) = &kept.conversion else {
            return self.irregular_field(object, kept.source);
        };
        let form = object.shadow.older_form(conversion);
        let start = self.out.len();
        let known_since = self.known_since(object, kept.source);
        let tick = self.source.tick;
        match object.info.fields[kept.source].storage {
            Storage::Collection(at, _) => {
                let source = object.stored.collection(at);
                form.write_collection(source, conversion, known_since, tick, self.out);
            }
            _ if object.baseline.is_some() => form.blob.write_changes(known_since, tick, self.out),
            _ => self.out.append_bits(&form.blob.bits),
        }
        self.note_size(kept.source, start);
    }
}
