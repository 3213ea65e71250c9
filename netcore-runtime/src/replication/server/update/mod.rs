//! Writes what one audience needs to get from a baseline to an actor's present state.

mod fields;
mod parts;

use std::sync::LazyLock;

use smallvec::SmallVec;

use super::costs::FieldCost;
use super::shadow::{Shadow, Shadows};
use crate::interest::Audience;
use crate::replication::Tick;
use crate::replication::record::{PartForm, write_field_set, write_ties};
use crate::schema::{CondSet, Schema};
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

/// All that an update depends on beside its baseline. Connections that agree on both get the same bits.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub(super) struct View {
    pub(super) audience: Audience,
    pub(super) fresh: Fresh,
    /// Subobjects that reliable calls keep on the client, each after its parent.
    pub(super) held: SmallVec<[Slot; 2]>,
    /// The last state of one that was removed before this tick may be a secret to the client.
    pub(super) entitled_since: Tick,
}

impl View {
    /// The view that most have. An update takes its short way only for this very one.
    #[inline]
    pub(super) fn common() -> &'static Self {
        static COMMON: LazyLock<View> = LazyLock::new(View::default);
        &COMMON
    }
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
    /// `None` for a client that may not have the actor.
    pub(super) baseline: Option<Tick>,
    pub(super) view: &'a View,
    pub(super) out: &'a mut BitWriter,
    pub(super) scratch: &'a mut Scratch,
    pub(super) costs: Option<&'a mut Vec<FieldCost>>,
}

impl UpdateWriter<'_> {
    /// Writes the body of a spawn or an update. False if it says nothing new.
    #[inline]
    pub(super) fn actor(&mut self, actor: Slot) -> bool {
        let shadow = &self.shadows[actor];
        let is_common = std::ptr::eq(self.view, View::common());
        (is_common && shadow.extras().is_none() && self.plain(shadow)) || self.any_actor(actor)
    }

    #[inline(never)]
    fn any_actor(&mut self, actor: Slot) -> bool {
        let (shadow, baseline) = (&self.shadows[actor], self.baseline);
        let (mut links, mut is_listing, mut has_parts) = (None, false, false);
        if let Some(extras) = shadow.extras() {
            let is_new =
                baseline.map_or(extras.links != Links::default(), |at| extras.links_changed > at);
            links = is_new.then_some(&extras.links);
            is_listing = self.choose_parts(actor, extras);
            has_parts = is_listing || self.scratch.forms.iter().any(|(_, form)| form.is_some());
        }
        let has_fields = self.choose_fields(shadow, baseline, false);
        if baseline.is_none() {
            self.identity(shadow);
        } else if has_fields && links.is_none() && !has_parts {
            self.write_fields(shadow, baseline);
            return true;
        } else {
            write_field_set(self.schema[shadow.class].fields.len(), std::iter::empty(), self.out);
        }

        write_ties(links, has_parts, self.out);
        if baseline.is_some() {
            self.out.write_bit(has_fields);
        }
        if has_fields || baseline.is_none() {
            self.write_fields(shadow, baseline);
        }
        (has_parts && self.parts(is_listing)) || has_fields || links.is_some() || baseline.is_none()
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
}
