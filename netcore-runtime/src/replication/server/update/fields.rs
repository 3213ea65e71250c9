//! Chooses which of one object's fields an update has, and writes them whole or as changes.

use super::{Scratch, UpdateWriter};
use crate::interest::INITIAL;
use crate::replication::Tick;
use crate::replication::record::write_field_set;
use crate::replication::server::costs::FieldCost;
use crate::replication::server::shadow::{Fields, Shadow};
use crate::schema::{Cond, FieldInfo, Storage, TypeInfo};
use crate::wire::BitWriter;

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
        let stored = self.shadows.fields(shadow);
        match baseline {
            Some(baseline) => self.changes(shadow, info, &stored, baseline),
            None => self.state(shadow, info, &stored),
        }
    }

    /// One bit if every field is there for good. Else two for each: is it there, is it initial.
    fn state(&mut self, shadow: &Shadow, info: &TypeInfo, stored: &Fields<'_>) {
        let chosen = &self.scratch.chosen;
        let is_plain =
            chosen.len() == info.fields.len() && chosen.iter().all(|&(_, initial)| !initial);
        self.out.write_bit(is_plain);
        if !is_plain {
            write_field_set(info.fields.len(), chosen.iter().map(|&(index, _)| index), self.out);
        }
        for &(index, is_initial) in chosen {
            let (field, start) = (&info.fields[index], self.out.len());
            if !is_plain {
                self.out.write_bit(is_initial);
            }
            match &field.storage {
                Storage::Lanes(lanes) => {
                    lanes
                        .clone()
                        .for_each(|lane| info.lanes[lane].write(stored.lanes[lane], self.out));
                }
                _ => write_other(field, stored, None, self.tick, self.out),
            }
            if let Some(costs) = &mut self.costs {
                costs.push(FieldCost {
                    class: shadow.class,
                    field: index,
                    bits: self.out.len() - start,
                });
            }
        }
    }

    #[inline]
    fn changes(&mut self, shadow: &Shadow, info: &TypeInfo, stored: &Fields<'_>, baseline: Tick) {
        let Scratch { chosen, reach, .. } = &mut *self.scratch;
        write_field_set(info.fields.len(), chosen.iter().map(|&(index, _)| index), self.out);
        reach.clear();
        reach.resize(info.lanes.len(), 0);
        let has_history = self.shadows.history.measure(
            shadow.history,
            baseline,
            (&info.lanes, stored.lanes),
            reach,
        );
        for &(index, is_whole) in &*chosen {
            let (field, start) = (&info.fields[index], self.out.len());
            if let Storage::Lanes(lanes) = &field.storage {
                for lane in lanes.clone() {
                    let reach = if is_whole || !has_history { u64::MAX } else { reach[lane] };
                    if lanes.len() > 1 {
                        self.out.write_bit(reach > 0);
                    }
                    if reach > 0 || lanes.len() == 1 {
                        info.lanes[lane].write_delta(stored.lanes[lane], reach, self.out);
                    }
                }
            } else {
                write_other(field, stored, (!is_whole).then_some(baseline), self.tick, self.out);
            }
            if let Some(costs) = &mut self.costs {
                costs.push(FieldCost {
                    class: shadow.class,
                    field: index,
                    bits: self.out.len() - start,
                });
            }
        }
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
