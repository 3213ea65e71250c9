//! Writes the fields of one object that an update has, whole or as changes.

use super::UpdateWriter;
use crate::interest::INITIAL;
use crate::replication::builds::OlderFields;
use crate::replication::record::write_field_set;
use crate::replication::server::diagnostics::FieldCost;
use crate::replication::server::encoding::selection::{FieldReceiver, Selection};
use crate::replication::server::shadow::{Shadow, ShadowFields};
use crate::schema::{CondSet, FieldSet, FieldSize, FieldWriter, Storage, TypeInfo};
use crate::wire::Tick;

/// One object of an update, whose fields have been chosen.
#[derive(Clone, Copy)]
pub(super) struct Chosen<'a> {
    pub(super) shadow: &'a Shadow,
    pub(super) info: &'a TypeInfo,
    pub(super) stored: ShadowFields<'a>,
    /// `None` if the object goes whole.
    pub(super) baseline: Option<Tick>,
    /// The conditions under which fields go on being sent after a first state.
    lasting: CondSet,
    /// `Some` if the client's build has other fields for the type.
    older: Option<&'a OlderFields>,
}

impl Chosen<'_> {
    /// How many fields the type has in the client's build.
    #[inline]
    pub(super) fn field_count(&self) -> usize {
        self.older.map_or(self.info.fields.len(), |fields| fields.count)
    }
}

impl<'a> UpdateWriter<'a> {
    /// Fills the selection. With `is_initial`, the client gets only a first state of the object.
    #[inline(always)]
    pub(super) fn choose_fields(
        &mut self,
        shadow: &'a Shadow,
        baseline: Option<Tick>,
        is_initial: bool,
    ) -> Chosen<'a> {
        let info = &self.source.schema[shadow.class];
        let stored = self.source.shadows.fields(shadow);
        let resend = self.view.resend;
        let met = self.view.conditions_met(shadow);
        let lasting = met.when(!is_initial);
        let is_first = baseline.is_none() || resend.after_absence;
        let receiver = FieldReceiver {
            visible: if is_first { met | INITIAL } else { lasting },
            baseline: baseline.unwrap_or(Tick::NEVER),
            revealed: resend.conds,
            has_built_it: shadow.placed,
        };
        self.scratch.selection.choose(info, shadow, stored, receiver);
        if !info.owner_fields.is_empty() {
            let is_owner = self.view.audience.owner_flags.owned;
            self.scratch.selection.amend_owner_fields(info, shadow, stored, receiver, is_owner);
        }
        let older = self.source.build.and_then(|build| build.fields_of(shadow.class));
        if let Some(fields) = older {
            self.narrow_to(fields, stored, receiver.baseline);
        }
        Chosen { shadow, info, stored, baseline, lasting, older }
    }

    #[inline(always)]
    pub(super) fn has_chosen_any(&self, object: Chosen<'_>) -> bool {
        match object.older {
            Some(_) => !self.scratch.older_chosen.is_empty(),
            None => !self.scratch.selection.chosen.is_empty(),
        }
    }

    /// Writes what `choose_fields` has just chosen.
    #[inline(always)]
    pub(super) fn write_fields(&mut self, object: Chosen<'_>) {
        match (object.older, object.baseline) {
            (None, Some(baseline)) => self.changes(object, baseline),
            (None, None) => self.state(object),
            (Some(fields), _) => self.write_older_fields(object, fields),
        }
        if let Some(costs) = &mut self.costs {
            let class = object.shadow.class;
            let cost = |FieldSize { field, bits }| FieldCost { class, field, bits };
            costs.extend(self.scratch.sizes.drain(..).map(cost));
        }
    }

    fn state(&mut self, object: Chosen<'_>) {
        let Chosen { info, stored, .. } = object;
        let chosen = std::mem::take(&mut self.scratch.selection.chosen);
        self.state_header(object, info.fields.len(), &chosen, chosen.iter());
        for (index, field) in info.fields.iter().enumerate() {
            if matches!(field.storage, Storage::Lanes(..)) && chosen.contains(index) {
                let start = self.out.len();
                stored.write_value(field, self.out);
                self.note_size(index, start);
            }
        }
        self.scratch.selection.chosen = chosen;
        self.irregular_fields(object);
    }

    /// One bit if all `count` fields are there for good. Else which fields are `listed`, and for
    /// each of them whether it belongs to the first state alone. `indices` has this build's index of each.
    #[inline]
    pub(super) fn state_header(
        &mut self,
        object: Chosen<'_>,
        count: usize,
        listed: &FieldSet,
        indices: impl Iterator<Item = usize> + Clone,
    ) {
        let Chosen { shadow, info, lasting, .. } = object;
        // A copy that was frozen for a while takes a first state once more.
        let is_initial = |index: usize| {
            !lasting.contains(shadow.condition(info, index)) && !self.view.resend.after_absence
        };
        let is_plain = listed.len() == count && !indices.clone().any(is_initial);
        self.out.write_bit(is_plain);
        if !is_plain {
            write_field_set(count, listed, self.out);
            for index in indices {
                self.out.write_bit(is_initial(index));
            }
        }
    }

    #[inline(always)]
    fn changes(&mut self, object: Chosen<'_>, baseline: Tick) {
        let info = object.info;
        write_field_set(info.fields.len(), &self.scratch.selection.chosen, self.out);
        self.lane_changes(object, baseline, None);
        if info.irregular.iter().any(|&index| self.scratch.selection.chosen.contains(index)) {
            self.irregular_fields(object);
        }
    }

    /// Writes the changes of the chosen fields that are stored as lanes, or of `only` some.
    #[inline(always)]
    pub(super) fn lane_changes(
        &mut self,
        object: Chosen<'_>,
        baseline: Tick,
        only: Option<&FieldSet>,
    ) {
        let Selection { chosen, revealed } = &self.scratch.selection;
        let mut writer = FieldWriter {
            fields: &object.info.fields,
            chosen: only.unwrap_or(chosen),
            whole: if self.view.resend.after_absence { chosen } else { revealed },
            words: object.stored.words,
            history: &self.source.shadows.history,
            baseline,
            time: self.source.time,
            out: self.out,
            sizes: self.costs.is_some().then_some(&mut self.scratch.sizes),
        };
        (object.info.write)(&mut writer, 0);
    }

    /// Writes the chosen fields that are not stored as lanes.
    fn irregular_fields(&mut self, object: Chosen<'_>) {
        for &index in &object.info.irregular {
            if self.scratch.selection.chosen.contains(index) {
                self.irregular_field(object, index);
            }
        }
    }

    #[inline]
    pub(super) fn irregular_field(&mut self, object: Chosen<'_>, index: usize) {
        let Chosen { info, stored, baseline, .. } = object;
        let field = &info.fields[index];
        let start = self.out.len();
        let known_since = self.known_since(object, index);
        match field.storage {
            Storage::Collection(at, _) => {
                stored.collection(at).write(known_since, self.source.tick, self.out);
            }
            Storage::Blob(at) if baseline.is_some() => {
                stored.blob(at).write_changes(known_since, self.source.tick, self.out);
            }
            _ => stored.write_value(field, self.out),
        }
        self.note_size(index, start);
    }

    /// The client has a field's value of this tick or a later one. `None` if it may have any.
    #[inline]
    pub(super) fn known_since(&self, object: Chosen<'_>, index: usize) -> Option<Tick> {
        let is_whole =
            self.view.resend.after_absence || self.scratch.selection.revealed.contains(index);
        object.baseline.filter(|_| !is_whole)
    }

    /// Counts the bits from `start` on as a field's, if costs are wanted.
    #[inline]
    pub(super) fn note_size(&mut self, field: usize, start: usize) {
        if self.costs.is_some() {
            self.scratch.sizes.push(FieldSize { field, bits: self.out.len() - start });
        }
    }
}
