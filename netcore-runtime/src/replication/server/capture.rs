//! Compares an actor's marked fields with its shadow, once for all connections.

use std::any::Any;

use smallvec::SmallVec;

use super::field_table::FieldsMut;
use super::shadow::Shadows;
use crate::replication::Tick;
use crate::schema::{Capture, Cond, FieldInfo, Schema, Storage};
use crate::wire::{BitWriter, EncodeError, Encoder, NetId, Slot, ValueLimits, prefetch_at};
use crate::world::{Change, Links, Origin, Topic, Touch, World, resolve};

/// Space that captures reuse.
#[derive(Default)]
pub(super) struct Scratch {
    value: Encoder,
    batch: BitWriter,
    /// What was found in the object that is being captured, by field.
    findings: Vec<(usize, Finding)>,
}

impl Scratch {
    pub(super) fn within(limits: ValueLimits) -> Self {
        Self { value: Encoder::within(limits), ..Self::default() }
    }
}

/// What may be worth a line in the log.
enum Finding {
    Ref(NetId),
    Clamped,
    Withheld(EncodeError),
}

pub(super) struct Capturing<'a> {
    pub(super) world: &'a mut World,
    pub(super) schema: &'a Schema,
    pub(super) shadows: &'a mut Shadows,
    pub(super) scratch: &'a mut Scratch,
    pub(super) tick: Tick,
}

impl Capturing<'_> {
    /// Asks for what capturing the actor will read, beside its shadow.
    #[inline(always)]
    pub(super) fn prefetch(&self, actor: Slot) {
        self.shadows.prefetch_fields(actor);
        let info = &self.schema[self.shadows[actor].class];
        for field in info.strings.iter().map(|&index| &info.fields[index]) {
            let text = self.world.members(actor).and_then(|it| field.get(it).downcast_ref());
            text.inspect(|text: &&String| prefetch_at(text.as_bytes(), 0));
        }
    }

    /// Brings the shadows of an actor and its subobjects up to date. True if anything changed.
    pub(super) fn actor(&mut self, actor: Slot) -> bool {
        let touch = std::mem::take(&mut self.shadows[actor].touch);
        let mut changed = false;
        if touch.has(Touch::STRUCTURE | Touch::SPAWNED) {
            changed |= self.list_of_parts(actor);
            for member in self.world.family(actor).collect::<SmallVec<[Slot; 4]>>() {
                changed |= self.conditions(actor, member);
            }
        }
        if touch.has(Touch::LINKS | Touch::SPAWNED) {
            changed |= self.links(actor);
        }
        changed |= self.fields(actor);
        for at in 0..self.shadows[actor].parts().len() {
            changed |= self.part(self.shadows[actor].parts()[at]);
        }
        if changed {
            self.shadows[actor].bump(self.tick);
        }
        changed
    }

    /// Takes the last state of a subobject that has been removed, for calls that still need it.
    pub(super) fn removed_part(&mut self, part: Slot) {
        let actor = self.world.objects[part].actor;
        // An update looks for subobjects only where the actor has extras.
        self.shadows[actor].extras_mut();
        self.shadows[part].extras_mut().removed = self.tick;
        self.conditions(actor, part);
        self.part(part);
    }

    fn part(&mut self, part: Slot) -> bool {
        let changed = self.fields(part);
        if changed {
            self.shadows[part].bump(self.tick);
        }
        changed
    }

    /// A listed subobject is pinned by its actor.
    fn list_of_parts(&mut self, actor: Slot) -> bool {
        let parts = &self.world.objects.details(actor).parts;
        if self.shadows[actor].parts() == parts {
            return false;
        }
        for &part in parts {
            self.shadows.ensure(self.world, part);
            self.shadows.pin(part);
        }
        let extras = self.shadows[actor].extras_mut();
        extras.parts_changed = self.tick;
        for part in std::mem::replace(&mut extras.parts, parts.clone()) {
            self.shadows.unpin(part);
        }
        true
    }

    /// A switched condition counts as a change without history, for whoever meets the new one.
    fn conditions(&mut self, actor: Slot, slot: Slot) -> bool {
        let (world, tick, shadow) = (&*self.world, self.tick, &mut self.shadows[slot]);
        let (fields, groups) = (&world.type_at(slot).fields, &world.objects.details(slot).groups);
        let regrouped = shadow.groups() != groups;
        if regrouped {
            shadow.extras_mut().groups.clone_from(groups);
        }
        let differs = |old, new| old != new || (regrouped && new == Cond::NetGroup);

        let mut changed = false;
        for (index, field) in fields.iter().enumerate() {
            let old = shadow.extras().and_then(|extras| extras.conds.get(index));
            let new = world.field_cond(slot, index);
            if differs(old.map_or(resolve(field.cond, false), |old| old.0), new) {
                let conds = &mut shadow.extras_mut().conds;
                if conds.is_empty() {
                    conds.extend(
                        fields.iter().map(|field| (resolve(field.cond, false), Tick::NEVER)),
                    );
                }
                (conds[index], changed) = ((new, tick), true);
            }
        }
        if slot == actor {
            return changed;
        }
        if changed {
            shadow.bump(tick);
        }
        let (extras, cond) = (shadow.extras_mut(), world.part_cond(slot));
        if differs(extras.cond, cond) {
            (extras.cond, extras.cond_changed, changed) = (cond, tick, true);
            self.shadows[actor].extras_mut().parts_changed = tick;
        }
        changed
    }

    fn links(&mut self, actor: Slot) -> bool {
        let (links, shadow) = (self.world.objects.details(actor).links, &mut self.shadows[actor]);
        if shadow.extras().map_or(Links::default(), |extras| extras.links) == links {
            return false;
        }
        let extras = shadow.extras_mut();
        (extras.links, extras.links_changed) = (links, self.tick);
        if shadow.created != Tick::NEVER && shadow.alive {
            self.world.feed.push(Change::Changed(shadow.id));
        }
        true
    }

    fn fields(&mut self, slot: Slot) -> bool {
        let info = &self.schema[self.shadows[slot].class];
        let (shadow, mut stored, history) = self.shadows.open(slot);
        let (marks, is_first) = (std::mem::take(&mut shadow.marks), shadow.created == Tick::NEVER);
        let (mut any_changed, mut object) = (is_first, self.world.members_mut(slot));
        for (index, field) in info.fields.iter().enumerate() {
            if marks & field.mark == 0 {
                continue;
            }
            let Some(object) = &mut object else { break };
            let on_lane = |lane, replaced| {
                if !is_first {
                    history.record(&mut shadow.history, self.tick, lane, replaced);
                }
            };
            let value = field.get_mut(*object);
            let captured = capture_field(field, value, &mut stored, self.scratch, on_lane);
            match captured {
                Ok(changed) => {
                    let is_new = stored.changed[index] == Tick::NEVER;
                    if let (true, Storage::Collection(at, _)) =
                        (changed && !is_first, &field.storage)
                    {
                        stored.collections[*at].push(self.tick, &self.scratch.batch);
                    }
                    if changed || is_new {
                        (stored.changed[index], any_changed) = (self.tick, true);
                        for &id in &self.scratch.value.refs {
                            self.scratch.findings.push((index, Finding::Ref(id)));
                        }
                    }
                    if self.scratch.value.clamped {
                        self.scratch.findings.push((index, Finding::Clamped));
                    }
                }
                Err(error) => self.scratch.findings.push((index, Finding::Withheld(error))),
            }
        }
        while let Some((index, finding)) = self.scratch.findings.pop() {
            report(self.world, slot, index, finding);
        }
        if is_first {
            shadow.created = self.tick;
        } else if any_changed && shadow.alive && self.world.feed.is_on() {
            self.world.feed.push(Change::Changed(shadow.id));
        }
        any_changed
    }
}

/// Stores a field's wire form, and says whether that changed. A collection's edits are in `scratch`.
#[inline(always)]
fn capture_field(
    field: &FieldInfo,
    value: &mut dyn Any,
    stored: &mut FieldsMut<'_>,
    scratch: &mut Scratch,
    mut on_lane: impl FnMut(usize, u64),
) -> Result<bool, EncodeError> {
    match &field.storage {
        Storage::Lanes(range) => {
            let (lanes, mut changed) = (field.lanes_of(value, &mut scratch.value), false);
            let stored = stored.lanes[range.clone()].iter_mut();
            for (at, (&new, old)) in (range.start..).zip(lanes.iter().zip(stored)) {
                if *old != new {
                    on_lane(at, std::mem::replace(old, new));
                    changed = true;
                }
            }
            Ok(changed)
        }
        Storage::Blob(at) => {
            field.encode(value, &mut scratch.value)?;
            Ok(stored.blobs[*at].assign(&scratch.value.bits))
        }
        Storage::Collection(at, _) => {
            scratch.batch.clear();
            scratch.value.run(|_| {})?;
            let mirror = &mut stored.collections[*at].mirror;
            Ok(mirror.capture(value, &mut scratch.value, &mut scratch.batch)? == Capture::Edited)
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
    let target = world.objects.find(id).map(|it| world.objects.details(world.objects[it].actor));
    target.is_some_and(|target| !target.settings.replicates && target.origin != Origin::Placed)
}

fn first_mention(world: &World, slot: Slot, field: usize, what: &'static str) -> Option<String> {
    let info = world.type_at(slot);
    let is_new =
        world.warnings.is_new(Topic::Field { what, class: world.objects[slot].class, field });
    is_new.then(|| format!("{}::{} of {}", info.name, info.fields[field].name, world.label(slot)))
}

fn warn(world: &World, slot: Slot, field: usize, what: &'static str, why: &str) {
    if let Some(name) = first_mention(world, slot, field, what) {
        tracing::warn!("{name} {why}");
    }
}
