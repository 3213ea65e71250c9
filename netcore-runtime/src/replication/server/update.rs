//! Writes what one audience needs to get from a baseline to an actor's present state.

use smallvec::SmallVec;

use super::costs::FieldCost;
use super::shadow::{Extras, Fields, Shadow, Shadows};
use crate::interest::{Audience, INITIAL};
use crate::replication::Tick;
use crate::replication::record::{PartForm, write_field_set, write_links};
use crate::schema::{Cond, CondSet, FieldInfo, Schema, Storage, TypeInfo};
use crate::wire::{BitWriter, Slot};
use crate::world::Links;

/// What a client may lack although it has the baseline. It is sent until that is acknowledged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) struct Fresh {
    /// Fields and subobjects under these conditions may just have become visible.
    pub(super) conds: CondSet,
    /// The list of subobjects may differ for this connection alone.
    pub(super) parts: bool,
    /// The client was not entitled to what happened since the baseline, only to the outcome.
    pub(super) after_absence: bool,
}

/// All that an update depends on. Connections with equal keys get the same bits.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub(super) struct Key {
    /// `None` for a client that may not have the actor.
    pub(super) baseline: Option<Tick>,
    pub(super) audience: Audience,
    pub(super) fresh: Fresh,
    /// Subobjects that reliable calls keep on the client, each after its parent.
    pub(super) held: SmallVec<[Slot; 2]>,
    /// The last state of one that was removed before this tick may be a secret to the client.
    pub(super) entitled_since: Tick,
}

#[derive(Default)]
pub(super) struct Scratch {
    /// The fields to write, each with whether it goes whole, or in a state whether it is initial.
    chosen: Vec<(usize, bool)>,
    reach: Vec<u64>,
    /// Each subobject's form. `None` for one that is left out.
    forms: Vec<(Slot, Option<PartForm>)>,
}

pub(super) struct UpdateWriter<'a> {
    pub(super) schema: &'a Schema,
    pub(super) shadows: &'a Shadows,
    pub(super) tick: Tick,
    pub(super) key: &'a Key,
    pub(super) out: &'a mut BitWriter,
    pub(super) scratch: &'a mut Scratch,
    pub(super) costs: Option<&'a mut Vec<FieldCost>>,
}

impl UpdateWriter<'_> {
    /// Writes the body of a spawn or an update. False if it says nothing new.
    pub(super) fn actor(&mut self, actor: Slot) -> bool {
        let (shadow, baseline) = (&self.shadows[actor], self.key.baseline);
        if baseline.is_none() {
            self.identity(shadow);
        }
        let Some(extras) = shadow.extras() else {
            self.out.write_bit(false);
            return self.fields(shadow, baseline, false) || baseline.is_none();
        };

        let has_links =
            baseline.map_or(extras.links != Links::default(), |at| extras.links_changed > at);
        let is_listing = self.choose_parts(actor, extras);
        let has_parts = is_listing || self.scratch.forms.iter().any(|(_, form)| form.is_some());
        self.out.write_bit(has_links || has_parts);
        if has_links || has_parts {
            self.out.write_bit(has_links);
            if has_links {
                write_links(&extras.links, self.out);
            }
            self.out.write_bit(has_parts);
        }
        let has_fields = self.fields(shadow, baseline, false);
        (has_parts && self.parts(is_listing)) || has_fields || has_links || baseline.is_none()
    }

    fn identity(&mut self, actor: &Shadow) {
        actor.id.write_generation(self.out);
        self.schema.write_index(actor.class, self.out);
        for part in actor.parts().iter().map(|&part| &self.shadows[part]) {
            if part.extras().is_some_and(|extras| extras.is_static) {
                self.out.write_bit(true);
                part.id.write(self.out);
            }
        }
        self.out.write_bit(false);
    }

    /// Fills `forms`, and says whether the client must be given the complete list.
    fn choose_parts(&mut self, actor: Slot, extras: &Extras) -> bool {
        let Key { baseline, audience, fresh, held, entitled_since } = self.key;
        let is_listing = match *baseline {
            None => !extras.parts.is_empty() || !held.is_empty(),
            Some(baseline) => {
                let regarded = fresh.conds != CondSet::EMPTY && !extras.parts.is_empty();
                extras.parts_changed > baseline || fresh.parts || regarded
            }
        };
        let forms = &mut self.scratch.forms;
        forms.clear();
        let removed = held.iter().filter(|part| !extras.parts.contains(part));
        for (at, &slot) in extras.parts.iter().chain(removed).enumerate() {
            let shadow = &self.shadows[slot];
            let Some(part) = shadow.extras().filter(|_| shadow.created != Tick::NEVER) else {
                continue;
            };
            let above = match part.parent {
                Some(parent) if parent != actor => {
                    forms.iter().rfind(|(slot, _)| *slot == parent).and_then(|(_, form)| *form)
                }
                _ => Some(PartForm::Changes),
            };
            let is_known = |baseline: Tick| {
                shadow.created.max(part.cond_changed) <= baseline
                    && !fresh.conds.contains(part.cond)
            };
            let form = match above {
                None | Some(PartForm::Kept) => None,
                _ if !audience.gets_part(part.cond, &part.groups) => None,
                _ if at >= extras.parts.len() && part.removed < *entitled_since => None,
                Some(PartForm::Changes) if baseline.is_some_and(is_known) => {
                    Some(PartForm::Changes)
                }
                _ => Some(PartForm::Whole),
            };
            // Hidden or not, it stays until the calls that were made while it was visible have run.
            forms.push((slot, form.or(held.contains(&slot).then_some(PartForm::Kept))));
        }
        if !is_listing {
            let may_be_news = |slot| {
                baseline.is_none_or(|at| self.shadows[slot].version > at)
                    || *fresh != Fresh::default()
            };
            forms.retain(|&(slot, form)| form == Some(PartForm::Whole) || may_be_news(slot));
        }
        is_listing
    }

    fn parts(&mut self, is_listing: bool) -> bool {
        self.out.write_bit(is_listing);
        let mut has_news = is_listing;
        for at in 0..self.scratch.forms.len() {
            let (slot, Some(form)) = self.scratch.forms[at] else { continue };
            let (shadow, start) = (&self.shadows[slot], self.out.len());
            self.out.write_bit(true);
            shadow.id.write(self.out);
            self.schema.write_index(shadow.class, self.out);
            form.write(self.out);
            let is_initial = self.is_under_initial(slot);
            let is_news = match form {
                PartForm::Kept => false,
                PartForm::Changes => self.fields(shadow, self.key.baseline, is_initial),
                PartForm::Whole => {
                    let parent = shadow.extras().and_then(|extras| extras.parent).unwrap_or(slot);
                    self.shadows[parent].id.write(self.out);
                    self.fields(shadow, None, is_initial);
                    true
                }
            };
            if !is_news && !is_listing {
                self.out.truncate(start);
            }
            has_news |= is_news;
        }
        self.out.write_bit(false);
        has_news
    }

    /// Whether this audience gets only the first state of the subobject, or of one above it.
    fn is_under_initial(&self, part: Slot) -> bool {
        let above = |extras: &&Extras| self.shadows[extras.parent?].extras();
        std::iter::successors(self.shadows[part].extras(), above).any(|extras| {
            INITIAL.contains(extras.cond) && !self.key.audience.meets(&[]).contains(extras.cond)
        })
    }

    /// Writes an object's changes since `baseline`, or its state. True if there are any.
    #[inline]
    fn fields(&mut self, shadow: &Shadow, baseline: Option<Tick>, all_initial: bool) -> bool {
        let info = &self.schema[shadow.class];
        let stored = self.shadows.fields(shadow, info);
        let (met, fresh) = (self.key.audience.meets(shadow.groups()), self.key.fresh);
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
                self.scratch.chosen.push((index, all_initial || !met.contains(cond)));
                continue;
            };
            let always_known =
                changed == shadow.created && (shadow.placed || field.cond == Cond::InitialOnly);
            let revealed = !always_known && (switched > baseline || fresh.conds.contains(cond));
            if revealed || changed > baseline {
                self.scratch.chosen.push((index, revealed || fresh.after_absence));
            }
        }
        match baseline {
            Some(baseline) => self.changes(shadow, info, &stored, baseline),
            None => self.state(shadow, info, &stored),
        }
        !self.scratch.chosen.is_empty()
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
