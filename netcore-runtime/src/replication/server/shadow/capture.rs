//! Compares an actor's marked fields with its shadow, once for all connections.

use std::any::Any;

use smallvec::SmallVec;

use super::Shadows;
use super::field_table::ShadowFieldsMut;
use super::older_forms::ConversionScratch;
use super::withdrawals::Withdrawal;
use crate::replication::builds::AcceptedBuilds;
use crate::replication::shown_at::ShownAt;
use crate::schema::{CaptureOutcome, Cond, FieldCapture, FieldInfo, Schema, Storage};
use crate::wire::{
    BitWriter, EncodeError, Encoder, FieldVersion, NetId, Slot, Tick, ValueLimits, prefetch_at,
};
use crate::world::{Change, Links, Origin, Topic, Touch, World, resolve};

/// Space that captures reuse.
#[derive(Default)]
pub(crate) struct CaptureScratch {
    value: Encoder,
    batch: BitWriter,
    /// The fields of the object that is being captured whose lanes were clamped.
    clamped: Vec<usize>,
    /// What was found in the object that is being captured, by field.
    findings: Vec<(usize, Finding)>,
    conversion: ConversionScratch,
}

impl CaptureScratch {
    pub(crate) fn within(limits: ValueLimits) -> Self {
        Self { value: Encoder::within(limits), ..Self::default() }
    }
}

/// What may be worth a line in the log.
enum Finding {
    Ref(NetId),
    Clamped,
    Withheld(EncodeError),
}

/// How much of an object has changed, in ascending order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ChangeExtent {
    Nothing,
    Lanes,
    /// Its text, collections, conditions, links or list of subobjects.
    Irregular,
}

impl ChangeExtent {
    fn irregular_if(has_changed: bool) -> Self {
        if has_changed { Self::Irregular } else { Self::Nothing }
    }
}

pub(crate) struct Capturing<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) schema: &'a Schema,
    pub(crate) builds: &'a AcceptedBuilds,
    pub(crate) shadows: &'a mut Shadows,
    pub(crate) scratch: &'a mut CaptureScratch,
    pub(crate) tick: Tick,
}

impl Capturing<'_> {
    /// Prefetches what capturing the actor will read, beside its shadow.
    #[inline(always)]
    pub(crate) fn prefetch(&self, actor: Slot) {
        self.shadows.prefetch_fields(actor);
        let info = &self.schema[self.shadows[actor].class];
        for field in info.strings.iter().map(|&index| &info.fields[index]) {
            let text =
                self.world.store().members(actor).and_then(|it| field.get(it).downcast_ref());
            if let Some(text) = text {
                prefetch_at(String::as_bytes(text), 0);
            }
        }
    }

    /// Brings the shadows of an actor and its subobjects up to date. True if anything changed.
    pub(crate) fn actor(&mut self, actor: Slot) -> bool {
        let shadow = &mut self.shadows[actor];
        let touch = std::mem::take(&mut shadow.touch);
        let is_restructured = touch.has(Touch::STRUCTURE | Touch::SPAWNED);
        let has_marked_parts = std::mem::take(&mut shadow.has_marked_parts) || is_restructured;
        let mut extras = ChangeExtent::Nothing;
        if is_restructured {
            extras = ChangeExtent::irregular_if(self.list_of_parts(actor));
            for member in self.world.store().subtree(actor).collect::<SmallVec<[Slot; 4]>>() {
                extras = extras.max(ChangeExtent::irregular_if(self.conditions(actor, member)));
            }
        }
        if touch.has(Touch::PART_MOVED) {
            self.shadows[actor].extras_mut().parts_changed = self.tick;
            extras = ChangeExtent::Irregular;
        }
        if touch.has(Touch::LINKS | Touch::SPAWNED) {
            extras = extras.max(ChangeExtent::irregular_if(self.links(actor)));
        }
        if touch.has(Touch::SPAWNED)
            && self.world.store().details(actor).settings.lives_in_shown_time
        {
            self.shadows[actor].extras_mut().begins_at =
                Some(ShownAt::of_present(self.world, actor));
        }
        if touch.has(Touch::SPAWNED)
            && let Some(key) = self.world.store().details(actor).spawn_key
        {
            self.shadows[actor].extras_mut().spawn_key = Some(key);
        }
        let own = self.fields(actor);
        if has_marked_parts {
            for at in 0..self.shadows[actor].parts().len() {
                extras = extras.max(self.part(self.shadows[actor].parts()[at]));
            }
        }

        let shadow = &mut self.shadows[actor];
        let changed = own.max(extras);
        if changed != ChangeExtent::Nothing {
            shadow.bump(self.tick);
        }
        if extras != ChangeExtent::Nothing {
            shadow.extras_changed = self.tick;
        }
        if changed == ChangeExtent::Irregular {
            shadow.irregular_changed = self.tick;
        }
        changed != ChangeExtent::Nothing
    }

    /// Takes the last state of a subobject that has been removed, for calls that still need it.
    pub(crate) fn removed_part(&mut self, part: Slot) {
        let actor = self.world.store()[part].actor;
        // An update looks for subobjects only where the actor has extras.
        self.shadows[actor].extras_mut();
        self.shadows[part].extras_mut().removed = self.tick;
        if self.conditions(actor, part) {
            self.shadows[actor].extras_changed = self.tick;
        }
        self.part(part);
    }

    fn part(&mut self, part: Slot) -> ChangeExtent {
        let changed = self.fields(part);
        if changed != ChangeExtent::Nothing {
            self.shadows[part].bump(self.tick);
        }
        changed
    }

    /// Captures the actor's list of subobjects, and says whether it changed. The list pins their
    /// shadows.
    fn list_of_parts(&mut self, actor: Slot) -> bool {
        let parts = &self.world.store().details(actor).parts;
        if self.shadows[actor].parts() == parts {
            return false;
        }
        let extras = self.shadows[actor].extras_mut();
        extras.parts_changed = self.tick;
        let old_parts = std::mem::replace(&mut extras.parts, parts[..].into());
        for &part in &old_parts {
            self.shadows[part].extras_mut().is_listed = false;
        }
        for &part in parts {
            self.shadows.ensure(self.world, part).extras_mut().is_listed = true;
            self.shadows.pin(part);
        }
        for part in old_parts {
            if !self.shadows.is_listed(part) {
                self.withdraw(actor, part);
            }
            self.shadows.unpin(part);
        }
        true
    }

    pub(super) fn withdraw(&mut self, actor: Slot, part: Slot) {
        let withdrawal = Withdrawal::of(self.shadows, part, self.tick);
        let extras = self.shadows[actor].extras_mut();
        extras.withdrawals.push(withdrawal, extras.parts.len());
    }

    /// Captures the conditions of an object and its fields, and says whether they changed. A field
    /// whose condition was switched is sent whole to whoever meets the new one.
    fn conditions(&mut self, actor: Slot, slot: Slot) -> bool {
        let world = &*self.world;
        let tick = self.tick;
        let shadow = &mut self.shadows[slot];
        let fields = &world.store().type_at(slot).fields;
        let groups = &world.store().details(slot).groups;
        let regrouped = shadow.groups() != groups;
        if regrouped {
            shadow.extras_mut().groups.clone_from(groups);
        }
        let differs = |old, new| old != new || (regrouped && new == Cond::NetGroup);

        let mut changed = false;
        for (index, field) in fields.iter().enumerate() {
            let old = shadow.extras().and_then(|extras| extras.conds.get(index));
            let new = world.store().field_cond(slot, index);
            if differs(old.map_or(resolve(field.cond, false), |old| old.0), new) {
                shadow.has_switches = true;
                let conds = &mut shadow.extras_mut().conds;
                if conds.is_empty() {
                    conds.extend(
                        fields.iter().map(|field| (resolve(field.cond, false), Tick::NEVER)),
                    );
                }
                conds[index] = (new, tick);
                changed = true;
            }
        }
        if slot == actor {
            return changed;
        }
        if changed {
            shadow.bump(tick);
        }
        let cond = world.store().part_cond(slot);
        let is_new = shadow.created == Tick::NEVER;
        let extras = shadow.extras_mut();
        if !differs(extras.cond, cond) {
            return changed;
        }
        // A withdrawal cannot name the old groups, nor end what is below a static subobject.
        let can_withdraw = !regrouped && !extras.is_static && extras.parent == Some(actor);
        match (is_new, can_withdraw) {
            (true, _) => {}
            (false, true) => self.withdraw(actor, slot),
            (false, false) => self.shadows[actor].extras_mut().withdrawals.relist(tick),
        }
        let extras = self.shadows[slot].extras_mut();
        extras.cond = cond;
        extras.cond_changed = tick;
        self.shadows[actor].extras_mut().parts_changed = tick;
        true
    }

    fn links(&mut self, actor: Slot) -> bool {
        let links = self.world.store().details(actor).links;
        let shadow = &mut self.shadows[actor];
        if shadow.extras().map_or(Links::default(), |extras| extras.links) == links {
            return false;
        }
        let extras = shadow.extras_mut();
        extras.links = links;
        extras.links_changed = self.tick;
        if shadow.created != Tick::NEVER && shadow.alive {
            self.world.instance_mut().report(Change::Changed(shadow.id));
        }
        true
    }

    #[inline(always)]
    fn fields(&mut self, slot: Slot) -> ChangeExtent {
        let info = &self.schema[self.shadows[slot].class];
        let (shadow, mut stored, history) = self.shadows.open(slot);
        let marks = std::mem::take(&mut shadow.marks);
        let is_first = shadow.created == Tick::NEVER;
        let mut changed = ChangeExtent::irregular_if(is_first);
        if let Some(object) = self.world.store_mut().members_mut(slot).filter(|_| marks != 0) {
            let mut capture = FieldCapture {
                fields: &info.fields,
                marks,
                words: stored.words,
                history,
                tick: self.tick,
                encoder: &mut self.scratch.value,
                clamped: &mut self.scratch.clamped,
                has_changed: false,
            };
            object.__capture(&mut capture, 0);
            if capture.has_changed {
                changed = changed.max(ChangeExtent::Lanes);
            }
            for &index in &info.irregular {
                let field = &info.fields[index];
                if marks & field.mark != 0 {
                    let target = Irregular {
                        index,
                        field,
                        tick: self.tick,
                        is_first,
                        is_placed: shadow.placed,
                    };
                    if target.capture(field.get_mut(object), &mut stored, self.scratch) {
                        changed = ChangeExtent::Irregular;
                    }
                }
            }
        }
        while let Some(index) = self.scratch.clamped.pop() {
            report(self.world, slot, index, Finding::Clamped);
        }
        while let Some((index, finding)) = self.scratch.findings.pop() {
            report(self.world, slot, index, finding);
        }
        if is_first {
            shadow.created = self.tick;
        } else if changed != ChangeExtent::Nothing
            && shadow.alive
            && self.world.instance().has_feed()
        {
            self.world.instance_mut().report(Change::Changed(shadow.id));
        }
        let conversions = self.builds.conversions_of(shadow.class);
        if !conversions.is_empty() && changed != ChangeExtent::Nothing {
            self.shadows.convert(slot, info, conversions, self.tick, &mut self.scratch.conversion);
        }
        changed
    }
}

/// A field that is not stored as lanes, at one capture.
struct Irregular<'a> {
    index: usize,
    field: &'a FieldInfo,
    tick: Tick,
    /// It is the object's first capture.
    is_first: bool,
    is_placed: bool,
}

impl Irregular<'_> {
    /// Stores the field's wire form, and says whether that changed.
    #[inline]
    fn capture(
        &self,
        value: &mut dyn Any,
        stored: &mut ShadowFieldsMut<'_>,
        scratch: &mut CaptureScratch,
    ) -> bool {
        let has_changed = match self.store(value, stored, scratch) {
            Ok(has_changed) => has_changed,
            Err(error) => {
                scratch.findings.push((self.index, Finding::Withheld(error)));
                return false;
            }
        };
        let version = &mut stored.words[self.field.word];
        let is_changed = has_changed || FieldVersion(*version).tick() == Tick::NEVER;
        if is_changed {
            *version = FieldVersion::unlogged(self.tick).0;
            let refs = scratch.value.refs.iter().map(|&id| (self.index, Finding::Ref(id)));
            scratch.findings.extend(refs);
        }
        if scratch.value.clamped {
            scratch.clamped.push(self.index);
        }
        is_changed
    }

    #[inline]
    fn store(
        &self,
        value: &mut dyn Any,
        stored: &mut ShadowFieldsMut<'_>,
        scratch: &mut CaptureScratch,
    ) -> Result<bool, EncodeError> {
        match self.field.storage {
            Storage::Blob(at) => {
                self.field.encode(value, &mut scratch.value)?;
                let bits = &scratch.value.bits;
                // Clients build a level's values themselves, and so have no wire form of them.
                let is_held =
                    self.field.is_patched_at(bits.len()) && !(self.is_first && self.is_placed);
                Ok(stored.blobs[at].assign(bits, self.tick, is_held, &mut scratch.batch))
            }
            Storage::Collection(at, _) => {
                scratch.batch.clear();
                scratch.value.run(|_| {})?;
                let log = &mut stored.collections[at];
                let captured = log.shadow.capture(value, &mut scratch.value, &mut scratch.batch)?;
                if captured == CaptureOutcome::Edited && !self.is_first {
                    log.push(self.tick, &scratch.batch);
                }
                Ok(captured == CaptureOutcome::Edited)
            }
            Storage::Lanes(..) => unreachable!("the generated code captures lanes"),
        }
    }
}

#[cold]
fn report(world: &World, slot: Slot, field: usize, finding: Finding) {
    match finding {
        Finding::Ref(id) if is_local(world, id) => {
            let why =
                "refers to an actor that does not replicate, so it resolves to nothing on clients";
            warn(world, slot, field, "local ref", why);
        }
        Finding::Ref(_) => {}
        Finding::Clamped => {
            warn(world, slot, field, "clamped", "was outside its range, and is sent clamped")
        }
        Finding::Withheld(error) => {
            if let Some(name) = first_mention(world, slot, field, "withheld") {
                tracing::error!("{name} is withheld from clients, as {error}");
            }
        }
    }
}

fn is_local(world: &World, id: NetId) -> bool {
    let target = world.store().find(id).map(|it| world.store().details(world.store()[it].actor));
    target.is_some_and(|target| !target.settings.replicates && target.origin != Origin::Placed)
}

fn first_mention(world: &World, slot: Slot, field: usize, what: &'static str) -> Option<String> {
    let info = world.store().type_at(slot);
    let is_new = world.store().is_new_warning(Topic::Field {
        what,
        class: world.store()[slot].class,
        field,
    });
    is_new.then(|| {
        format!("{}::{} of {}", info.name, info.fields[field].name, world.store().label(slot))
    })
}

fn warn(world: &World, slot: Slot, field: usize, what: &'static str, why: &str) {
    if let Some(name) = first_mention(world, slot, field, what) {
        tracing::warn!("{name} {why}");
    }
}
