//! Chooses which of an actor's subobjects an update speaks of, and writes them.

use super::{ClientView, Resend, UpdateScratch, UpdateWriter};
use crate::interest::INITIAL;
use crate::replication::record::{CODE_BITS, PartForm};
use crate::replication::server::shadow::ShadowExtras;
use crate::schema::CondSet;
use crate::wire::{Slot, Tick};

impl UpdateScratch {
    /// The form that has been chosen for a subobject.
    fn form_of(&mut self, part: Slot) -> Option<PartForm> {
        let indexed = self.form_index.len();
        self.form_index.extend(self.forms[indexed..].iter().copied());
        *self.form_index.get(&part)?
    }
}

impl UpdateWriter<'_> {
    /// Fills `forms` and `withdrawn`, and says whether the client must be given the complete list.
    pub(super) fn choose_parts(&mut self, actor: Slot, extras: &ShadowExtras) -> bool {
        let baseline = self.baseline;
        let shadows = self.source.shadows;
        let ClientView { audience, resend, held, entitled_since, .. } = self.view;
        let is_listing = match baseline {
            None => !extras.parts.is_empty() || !held.is_empty(),
            Some(baseline) => {
                // The log suits a client whose rights have not changed, and for whom no call waits.
                let has_withdrawals = extras.withdrawals.since(baseline).next().is_some();
                let has_new_conds = resend.conds != CondSet::EMPTY;
                resend.parts
                    || !extras.withdrawals.reaches(baseline)
                    || (has_new_conds && !extras.parts.is_empty())
                    || (has_withdrawals && (has_new_conds || !held.is_empty()))
            }
        };
        let scratch = &mut *self.scratch;
        scratch.forms.clear();
        scratch.form_index.clear();
        scratch.withdrawn.clear();
        let mut removed: Vec<Slot> =
            held.keys().copied().filter(|&part| !shadows.is_listed_in(actor, part)).collect();
        removed.sort_by_key(|&part| shadows.path_to_actor(part).count());
        for (at, &slot) in extras.parts.iter().chain(&removed).enumerate() {
            let shadow = &shadows[slot];
            let Some(part) = shadow.extras().filter(|_| shadow.created != Tick::NEVER) else {
                continue;
            };
            let above = match part.parent {
                Some(parent) if parent != actor => scratch.form_of(parent),
                _ => Some(PartForm::Changes),
            };
            // A former owner has a first state already, and no right to a newer one.
            let is_former_owner = || {
                INITIAL.contains(part.cond)
                    && !audience.meets(&[]).contains(part.cond)
                    && !resend.after_absence
            };
            let is_known = |baseline: Tick| {
                shadow.created.max(part.cond_changed) <= baseline
                    && (!resend.conds.contains(part.cond) || is_former_owner())
            };
            let form = match above {
                None | Some(PartForm::Kept) => None,
                // It has moved on, and its state is no longer for this actor's audience.
                _ if part.actor != Some(actor) => None,
                _ if !self.source.knows(shadow.class) => None,
                _ if !audience.gets_part(part.cond, &part.groups) => None,
                _ if at >= extras.parts.len() && part.removed < *entitled_since => None,
                Some(PartForm::Changes) if baseline.is_some_and(is_known) => {
                    Some(PartForm::Changes)
                }
                _ => Some(PartForm::Whole),
            };
            // Hidden or not, it stays until the calls that were made while it was visible have run.
            scratch.forms.push((slot, form.or(self.view.holds(slot).then_some(PartForm::Kept))));
        }
        if let Some(baseline) = baseline.filter(|_| !is_listing) {
            for withdrawal in extras.withdrawals.since(baseline).filter(|it| it.concerns(audience))
            {
                let slot = withdrawal.id.slot();
                let is_back = scratch.form_of(slot).is_some() && shadows[slot].id == withdrawal.id;
                if !is_back && self.source.knows(withdrawal.class) {
                    scratch.withdrawn.push((withdrawal.id, withdrawal.class));
                }
            }
            let may_be_news =
                |slot| shadows[slot].version > baseline || *resend != Resend::default();
            scratch
                .forms
                .retain(|&(slot, form)| form == Some(PartForm::Whole) || may_be_news(slot));
        }
        is_listing
    }

    pub(super) fn parts(&mut self, is_listing: bool) -> bool {
        self.out.write_bit(is_listing);
        let mut has_changes = is_listing || !self.scratch.withdrawn.is_empty();
        for &(id, class) in &self.scratch.withdrawn {
            self.out.write_bit(true);
            id.write(self.out);
            self.source.write_index(class, self.out);
            self.out.write(PartForm::Withdrawn as u64, CODE_BITS);
        }
        for at in 0..self.scratch.forms.len() {
            let (slot, Some(form)) = self.scratch.forms[at] else { continue };
            let shadow = &self.source.shadows[slot];
            let start = self.out.len();
            self.out.write_bit(true);
            shadow.id.write(self.out);
            self.source.write_index(shadow.class, self.out);
            self.out.write(form as u64, CODE_BITS);
            let is_initial = self.is_under_initial(slot);
            let is_changed = match form {
                PartForm::Kept | PartForm::Withdrawn => false,
                PartForm::Changes => {
                    let chosen = self.choose_fields(shadow, self.baseline, is_initial);
                    self.write_fields(chosen);
                    self.has_chosen_any(chosen)
                }
                PartForm::Whole => {
                    let parent = shadow.extras().and_then(|extras| extras.parent).unwrap_or(slot);
                    self.source.shadows[parent].id.write(self.out);
                    let chosen = self.choose_fields(shadow, None, is_initial);
                    self.write_fields(chosen);
                    true
                }
            };
            if !is_changed && !is_listing {
                self.out.truncate(start);
            }
            has_changes |= is_changed;
        }
        self.out.write_bit(false);
        has_changes
    }

    /// Whether this audience gets only the first state of the subobject, or of one above it.
    fn is_under_initial(&self, part: Slot) -> bool {
        self.source.shadows.path_to_actor(part).any(|extras| {
            INITIAL.contains(extras.cond) && !self.view.audience.meets(&[]).contains(extras.cond)
        })
    }
}
