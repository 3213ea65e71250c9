//! Writes what one audience needs to get from a baseline to an actor's present state.

mod fields;
mod older;
mod parts;
mod view;

use rustc_hash::FxHashMap;

pub(crate) use self::view::{CalledParts, ClientView, Resend};
use super::selection::Selection;
use crate::replication::builds::OlderBuild;
use crate::replication::record::{PartForm, PayloadHeader, write_extras_header, write_field_set};
use crate::replication::server::diagnostics::FieldCost;
use crate::replication::server::shadow::{Shadow, Shadows};
use crate::schema::{FieldSet, FieldSize, Schema, TypeIndex};
use crate::wire::{BitWriter, NetId, SendTime, Slot, Tick};
use crate::world::Links;

/// What the updates of one send are written from, for the clients of one build.
#[derive(Clone, Copy)]
pub(crate) struct UpdateSource<'a> {
    pub(crate) schema: &'a Schema,
    pub(crate) shadows: &'a Shadows,
    pub(crate) tick: Tick,
    pub(crate) time: SendTime,
    /// `None` for the server's own.
    pub(crate) build: Option<&'a OlderBuild>,
}

impl UpdateSource<'_> {
    #[inline]
    pub(crate) fn header(&self) -> PayloadHeader {
        let has_time = self.build.map_or(self.schema.has_time_stamps, |it| it.has_time_stamps);
        PayloadHeader { tick: self.tick, is_short: false, time: has_time.then_some(self.time) }
    }

    /// Whether the clients have a type.
    #[inline]
    fn knows(&self, class: TypeIndex) -> bool {
        self.build.is_none_or(|build| build.knows(class))
    }

    /// Whether the clients have the type of a subobject, and of each one above it.
    #[inline]
    fn knows_part(&self, part: Slot) -> bool {
        let above = self.shadows.path_to_actor(part).filter_map(|extras| extras.parent);
        self.build.is_none() || above.chain([part]).all(|slot| self.knows(self.shadows[slot].class))
    }

    #[inline]
    fn write_index(&self, class: TypeIndex, out: &mut BitWriter) {
        match self.build {
            Some(build) => build.write_index(class, out),
            None => self.schema.write_index(class, out),
        }
    }
}

/// Space that updates reuse.
#[derive(Default)]
pub(crate) struct UpdateScratch {
    selection: Selection,
    /// What is left of the selection for an older build, by that build's indices.
    older_chosen: FieldSet,
    sizes: Vec<FieldSize>,
    /// Each subobject's form. `None` for one that is left out.
    forms: Vec<(Slot, Option<PartForm>)>,
    /// The first entries of `forms`, by slot. It is filled only as far as a look-up needs it.
    form_index: FxHashMap<Slot, Option<PartForm>>,
    withdrawn: Vec<(NetId, TypeIndex)>,
}

pub(crate) struct UpdateWriter<'a> {
    pub(crate) source: &'a UpdateSource<'a>,
    /// `None` for a client that may not have the actor.
    pub(crate) baseline: Option<Tick>,
    pub(crate) view: &'a ClientView<'a>,
    pub(crate) out: &'a mut BitWriter,
    pub(crate) scratch: &'a mut UpdateScratch,
    pub(crate) costs: Option<&'a mut Vec<FieldCost>>,
}

impl UpdateWriter<'_> {
    /// Writes the body of a spawn or an update. False if it says nothing new.
    pub(crate) fn actor(&mut self, actor: Slot) -> bool {
        let shadow = &self.source.shadows[actor];
        let baseline = self.baseline;
        let mut links = None;
        let mut is_listing = false;
        let mut has_parts = false;
        // Most updates are of the actor's own fields, and need not fetch its extras from memory.
        let may_have_extras = baseline.is_none_or(|baseline| shadow.extras_changed > baseline)
            || self.view.may_relist_parts();
        if let Some(extras) = shadow.extras().filter(|_| may_have_extras) {
            let is_new = match baseline {
                Some(baseline) => extras.links_changed > baseline,
                None => extras.links != Links::default(),
            };
            links = is_new.then_some(&extras.links);
            is_listing = self.choose_parts(actor, extras);
            has_parts = is_listing
                || !self.scratch.withdrawn.is_empty()
                || self.scratch.forms.iter().any(|(_, form)| form.is_some());
        }

        let chosen = self.choose_fields(shadow, baseline, false);
        let has_fields = baseline.is_none() || self.has_chosen_any(chosen);
        if baseline.is_none() {
            self.identity(shadow);
            write_extras_header(links, has_parts, self.out);
        } else if !has_fields || links.is_some() || has_parts {
            write_field_set(chosen.field_count(), &FieldSet::default(), self.out);
            write_extras_header(links, has_parts, self.out);
            self.out.write_bit(has_fields);
        }
        if has_fields {
            self.write_fields(chosen);
        }
        (has_parts && self.parts(is_listing)) || has_fields || links.is_some()
    }

    fn identity(&mut self, actor: &Shadow) {
        actor.id.write_generation(self.out);
        self.source.write_index(actor.class, self.out);
        for &slot in actor.parts() {
            let part = &self.source.shadows[slot];
            if part.extras().is_some_and(|extras| extras.is_static) && self.source.knows_part(slot)
            {
                self.out.write_bit(true);
                part.id.write(self.out);
            }
        }
        // These two are entries of that list with an empty id, so other actors pay no bit for them.
        if let Some(begins_at) = actor.extras().and_then(|extras| extras.begins_at) {
            self.start_identity_entry(false);
            begins_at.write(self.out);
        }
        if let Some(key) = actor.extras().and_then(|extras| extras.spawn_key) {
            self.start_identity_entry(true);
            key.write(self.out);
        }
        self.out.write_bit(false);
    }

    fn start_identity_entry(&mut self, is_spawn_key: bool) {
        self.out.write_bit(true);
        NetId::default().write(self.out);
        self.out.write_bit(is_spawn_key);
    }
}
