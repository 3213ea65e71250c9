//! Writes the fields of one object that an update has, whole or as changes.

use super::UpdateWriter;
use crate::interest::INITIAL;
use crate::replication::record::write_field_set;
use crate::replication::server::diagnostics::FieldCost;
use crate::replication::server::encoding::selection::{FieldReceiver, Selection};
use crate::replication::server::shadow::{Shadow, ShadowFields};
use crate::schema::{CondSet, FieldSize, FieldWriter, Storage, TypeInfo};
use crate::wire::Tick;

/// One object of an update, whose fields have been chosen.
#[derive(Clone, Copy)]
pub(super) struct Chosen<'a> {
    shadow: &'a Shadow,
    info: &'a TypeInfo,
    stored: ShadowFields<'a>,
    /// `None` if the object goes whole.
    baseline: Option<Tick>,
    /// The conditions under which fields go on being sent after a first state.
    lasting: CondSet,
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
        Chosen { shadow, info, stored, baseline, lasting }
    }

    #[inline(always)]
    pub(super) fn has_chosen_any(&self) -> bool {
        !self.scratch.selection.chosen.is_empty()
    }

    /// Writes what `choose_fields` has just chosen.
    #[inline(always)]
    pub(super) fn write_fields(&mut self, object: Chosen<'_>) {
        match object.baseline {
            Some(baseline) => self.changes(object, baseline),
            None => self.state(object),
        }
        if let Some(costs) = &mut self.costs {
            let class = object.shadow.class;
            let cost = |FieldSize { field, bits }| FieldCost { class, field, bits };
            costs.extend(self.scratch.sizes.drain(..).map(cost));
        }
    }

    /// One bit if every field is there for good. Else which fields are there, and for each of them
    /// whether it belongs to the first state alone.
    fn state(&mut self, object: Chosen<'_>) {
        let Chosen { shadow, info, stored, lasting, .. } = object;
        let chosen = &self.scratch.selection.chosen;
        // A copy that was frozen for a while takes a first state once more.
        let is_initial = |index: usize| {
            !lasting.contains(shadow.condition(info, index)) && !self.view.resend.after_absence
        };
        let is_plain = (0..info.fields.len()).all(|it| chosen.contains(it) && !is_initial(it));
        self.out.write_bit(is_plain);
        if !is_plain {
            write_field_set(info.fields.len(), chosen, self.out);
            for index in chosen.iter() {
                self.out.write_bit(is_initial(index));
            }
        }
        for (index, field) in info.fields.iter().enumerate() {
            if matches!(field.storage, Storage::Lanes(..)) && chosen.contains(index) {
                let start = self.out.len();
                stored.write_value(field, self.out);
                if self.costs.is_some() {
                    self.scratch
                        .sizes
                        .push(FieldSize { field: index, bits: self.out.len() - start });
                }
            }
        }
        self.irregular_fields(object);
    }

    #[inline(always)]
    fn changes(&mut self, object: Chosen<'_>, baseline: Tick) {
        let Chosen { info, stored, .. } = object;
        let Selection { chosen, revealed } = &self.scratch.selection;
        write_field_set(info.fields.len(), chosen, self.out);
        let mut writer = FieldWriter {
            fields: &info.fields,
            chosen,
            whole: if self.view.resend.after_absence { chosen } else { revealed },
            words: stored.words,
            history: &self.source.shadows.history,
            baseline,
            time: self.source.time,
            out: self.out,
            sizes: self.costs.is_some().then_some(&mut self.scratch.sizes),
        };
        (info.write)(&mut writer, 0);
        if info.irregular.iter().any(|&index| chosen.contains(index)) {
            self.irregular_fields(object);
        }
    }

    /// Writes the chosen fields that are not stored as lanes.
    fn irregular_fields(&mut self, object: Chosen<'_>) {
        let Chosen { info, stored, baseline, .. } = object;
        let Selection { chosen, revealed } = &self.scratch.selection;
        for &index in info.irregular.iter().filter(|&&index| chosen.contains(index)) {
            let field = &info.fields[index];
            let start = self.out.len();
            let is_whole = self.view.resend.after_absence || revealed.contains(index);
            let known_since = baseline.filter(|_| !is_whole);
            match field.storage {
                Storage::Collection(at, _) => {
                    stored.collection(at).write(known_since, self.source.tick, self.out);
                }
                Storage::Blob(at) if baseline.is_some() => {
                    stored.blob(at).write_changes(known_since, self.source.tick, self.out);
                }
                _ => stored.write_value(field, self.out),
            }
            if self.costs.is_some() {
                self.scratch.sizes.push(FieldSize { field: index, bits: self.out.len() - start });
            }
        }
    }
}
