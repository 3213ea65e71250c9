//! Chooses which of one object's fields an update has, and writes them whole or as changes.

use super::UpdateWriter;
use crate::interest::INITIAL;
use crate::replication::Tick;
use crate::replication::record::{write_field_set, write_ties};
use crate::replication::server::costs::FieldCost;
use crate::replication::server::field_table::Fields;
use crate::replication::server::shadow::Shadow;
use crate::schema::{Cond, FieldInfo, Storage, TypeInfo};
use crate::wire::{BitWriter, ones};

/// The fields to write, as in `Scratch::chosen`.
trait Chosen: Iterator<Item = (usize, bool)> + Clone {}

impl<T: Iterator<Item = (usize, bool)> + Clone> Chosen for T {}

impl UpdateWriter<'_> {
    /// Writes an object's changes since `baseline`, or its state. True if there are any.
    pub(super) fn fields(
        &mut self,
        shadow: &Shadow,
        baseline: Option<Tick>,
        all_initial: bool,
    ) -> bool {
        let has_any = self.choose_fields(shadow, baseline, all_initial);
        self.write_fields(shadow, baseline);
        has_any
    }

    /// Fills `chosen`, and says whether it has any field.
    #[inline]
    pub(super) fn choose_fields(
        &mut self,
        shadow: &Shadow,
        baseline: Option<Tick>,
        all_initial: bool,
    ) -> bool {
        let info = &self.schema[shadow.class];
        let stored = self.shadows.fields(shadow);
        let (met, fresh) = (self.view.audience.meets(shadow.groups()), self.view.fresh);
        let conds = shadow.extras().map_or(&[][..], |extras| &extras.conds);
        let is_first = baseline.is_none() || fresh.after_absence;
        let visible = if is_first { met | INITIAL } else { met.when(!all_initial) };

        self.scratch.chosen.clear();
        for (index, (field, &changed)) in info.fields.iter().zip(stored.changed).enumerate() {
            let (cond, switched) = conds.get(index).copied().unwrap_or((field.cond, Tick::NEVER));
            if !visible.contains(cond) || changed == Tick::NEVER {
                continue;
            }
            let Some(baseline) = baseline else {
                // A copy that stayed through an absence takes a first state once more.
                let is_initial = (all_initial || !met.contains(cond)) && !fresh.after_absence;
                self.scratch.chosen.push((index, is_initial));
                continue;
            };
            let always_known =
                changed == shadow.created && (shadow.placed || field.cond == Cond::InitialOnly);
            let revealed = !always_known && (switched > baseline || fresh.conds.contains(cond));
            if revealed || changed > baseline {
                self.scratch.chosen.push((index, revealed || fresh.after_absence));
            }
        }
        !self.scratch.chosen.is_empty()
    }

    #[inline]
    pub(super) fn write_fields(&mut self, shadow: &Shadow, baseline: Option<Tick>) {
        let info = &self.schema[shadow.class];
        let (stored, chosen) =
            (self.shadows.fields(shadow), std::mem::take(&mut self.scratch.chosen));
        match baseline {
            Some(baseline) => self.changes(shadow, info, &stored, baseline, chosen.iter().copied()),
            None => self.state(shadow, info, &stored, chosen.iter().copied()),
        }
        self.scratch.chosen = chosen;
    }

    /// The short way for most updates: those of an actor without extras, for the common view, with
    /// some field in them. False if that is not the case, and nothing was written.
    #[inline(always)]
    pub(super) fn plain(&mut self, shadow: &Shadow) -> bool {
        let Some(common) = self.shadows.common_fields(shadow) else { return false };
        let (info, stored) = (&self.schema[shadow.class], self.shadows.fields(shadow));
        let since = self.baseline.unwrap_or(Tick::NEVER);
        let newer =
            stored.changed.iter().rfold(0, |mask, &tick| mask << 1 | u64::from(tick > since));
        let chosen = ones(newer & common).map(|index| (index, false));
        match self.baseline {
            Some(baseline) if newer & common != 0 => {
                self.changes(shadow, info, &stored, baseline, chosen)
            }
            None if (newer & common).count_ones() as usize == info.fields.len() => {
                self.identity(shadow);
                write_ties(None, false, self.out);
                self.state(shadow, info, &stored, chosen);
            }
            _ => return false,
        }
        true
    }

    /// One bit if every field is there for good. Else two for each: is it there, is it initial.
    #[inline(always)]
    fn state(
        &mut self,
        shadow: &Shadow,
        info: &TypeInfo,
        stored: &Fields<'_>,
        chosen: impl Chosen,
    ) {
        let is_plain = chosen.clone().filter(|&(_, initial)| !initial).count() == info.fields.len();
        self.out.write_bit(is_plain);
        if !is_plain {
            write_field_set(info.fields.len(), chosen.clone().map(|(index, _)| index), self.out);
        }
        for (index, is_initial) in chosen {
            let (field, start) = (&info.fields[index], self.out.len());
            if !is_plain {
                self.out.write_bit(is_initial);
            }
            match &field.storage {
                Storage::Lanes(lanes) => {
                    let values = &stored.lanes[lanes.clone()];
                    for (lane, &value) in info.lanes[lanes.clone()].iter().zip(values) {
                        lane.write(value, self.out);
                    }
                }
                _ => write_other(field, stored, None, self.tick, self.out),
            }
            note_cost(&mut self.costs, shadow, index, self.out.len() - start);
        }
    }

    #[inline(always)]
    fn changes(
        &mut self,
        shadow: &Shadow,
        info: &TypeInfo,
        stored: &Fields<'_>,
        baseline: Tick,
        chosen: impl Chosen,
    ) {
        let reach = &mut self.scratch.reach;
        write_field_set(info.fields.len(), chosen.clone().map(|(index, _)| index), self.out);
        reach.clear();
        reach.resize(info.lanes.len(), 0);
        let has_history = self.shadows.history.measure(
            shadow.history,
            baseline,
            (&info.lanes, stored.lanes),
            reach,
        );
        for (index, is_whole) in chosen {
            let (field, start) = (&info.fields[index], self.out.len());
            if let Storage::Lanes(lanes) = &field.storage {
                let values = stored.lanes[lanes.clone()].iter().zip(&reach[lanes.clone()]);
                for (lane, (&value, &reach)) in info.lanes[lanes.clone()].iter().zip(values) {
                    let reach = if is_whole || !has_history { u64::MAX } else { reach };
                    if lanes.len() > 1 {
                        self.out.write_bit(reach > 0);
                    }
                    if reach > 0 || lanes.len() == 1 {
                        lane.write_delta(value, reach, self.out);
                    }
                }
            } else {
                write_other(field, stored, (!is_whole).then_some(baseline), self.tick, self.out);
            }
            note_cost(&mut self.costs, shadow, index, self.out.len() - start);
        }
    }
}

#[inline(always)]
fn note_cost(costs: &mut Option<&mut Vec<FieldCost>>, shadow: &Shadow, field: usize, bits: usize) {
    if let Some(costs) = costs {
        costs.push(FieldCost { class: shadow.class, field, bits });
    }
}

fn write_other(
    field: &FieldInfo,
    stored: &Fields<'_>,
    baseline: Option<Tick>,
    tick: Tick,
    out: &mut BitWriter,
) {
    match field.storage {
        Storage::Blob(at) => out.append_bits(&stored.blobs[at]),
        Storage::Collection(at, _) => stored.collections[at].write(baseline, tick, out),
        Storage::Lanes(_) => {}
    }
}
