//! Reads a payload's records into the world. One that is older than what the client has is read
//! past, and changes nothing.

mod blobs;
mod fields;
mod parts;

use smallvec::SmallVec;

pub(crate) use self::blobs::WireCopy;
pub(crate) use self::fields::RecordContext;
use super::ClientReplicator;
use super::state::{OwnerAndRole, ServerSlot};
use crate::connection::PayloadOutcome;
use crate::interest::OwnerFlags;
use crate::replication::record::{
    PayloadHeader, RecordHead, read_field_set, read_links, read_section,
};
use crate::replication::shown_at::ShownAt;
use crate::schema::{LaneForm, Schema, TypeIndex, TypeInfo};
use crate::wire::{
    AHEAD, BitReader, DecodeError, NetId, Slot, SpawnKey, Tick, look_ahead, prefetch,
};
use crate::world::{HookPoint, Links, Place, World};

/// More static subobjects than any type has.
const MAX_STATIC_IDS: usize = u16::MAX as usize;

/// Whether game code hears of a change to a field of this type.
#[inline]
fn is_announced(world: &World, info: &TypeInfo) -> bool {
    info.has_notifies || world.instance().has_feed()
}

/// What is known of a record before its body is read.
#[derive(Clone, Copy)]
struct RecordStart {
    slot: Slot,
    header: PayloadHeader,
    head: RecordHead,
}

/// Whose fields a record has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum RecordContent {
    #[default]
    Actor,
    Parts,
    Both,
}

/// The actor that a record is about.
#[derive(Clone, Copy)]
struct RecordTarget {
    /// On the server.
    slot: Slot,
    class: TypeIndex,
    /// `None` in a record that is read past.
    copy: Option<Place>,
}

impl ClientReplicator {
    /// Notes that the server has given up on every payload up to `tick` that has not arrived.
    pub(crate) fn note_resolved(&mut self, tick: Tick) {
        self.resolved = self.resolved.max(tick);
        self.is_newly_resolved = true;
    }

    /// Applies the records of one packet or transfer.
    pub(crate) fn apply(
        &mut self,
        world: &mut World,
        mut input: BitReader<'_>,
    ) -> Result<PayloadOutcome, DecodeError> {
        if !std::mem::replace(&mut self.has_updates, true) {
            world.run_hooks(HookPoint::BeforeUpdates);
        }
        let input = &mut input;
        let catalog = world.store().catalog().clone();
        let header = PayloadHeader::read(&catalog.schema, self.tick, input)?;
        if header.tick <= self.resolved {
            return Ok(PayloadOutcome::TooLate);
        }
        if header.tick > self.tick {
            self.tick = header.tick;
            world.instance_mut().newest_send = header.time;
        }
        while input.remaining() > 0 {
            let is_shared = read_section(input, &mut self.section)?;
            for &slot in &self.section {
                self.server_slots.index.prefetch(slot);
            }
            for at in 0..self.section.len() {
                let content = std::mem::take(&mut self.last_content);
                let late = |slot| self.prefetch_copy(world, &catalog.schema, slot, content);
                look_ahead(&self.section, at, |slot| self.server_slots.prefetch(slot), late);
                if content != RecordContent::Actor
                    && let Some(part) = self.usual_part_at(at + AHEAD / 2)
                {
                    self.prefetch_part(world, &catalog.schema, part);
                }
                let head = if is_shared { RecordHead::PLAIN } else { RecordHead::read(input)? };
                let record = RecordStart { slot: self.section[at], header, head };
                if self.record(world, &catalog.schema, record, input)? == PayloadOutcome::TooLate {
                    return self.check_memory(world).map(|()| PayloadOutcome::TooLate);
                }
            }
            self.check_memory(world)?;
        }
        Ok(PayloadOutcome::Applied)
    }

    #[inline(always)]
    fn prefetch_copy(&self, world: &World, schema: &Schema, slot: Slot, content: RecordContent) {
        let Some(&ServerSlot { copy: Some(copy), usual_part, .. }) = self.server_slots.get(slot)
        else {
            return;
        };
        if let Some(part) = usual_part {
            prefetch(&world.store()[part]);
            if content == RecordContent::Parts {
                return;
            }
        }
        let info = &schema[copy.class];
        self.last_lanes.prefetch(copy, info);
        world.store().prefetch_value(copy);
        if is_announced(world, info) {
            prefetch(&self.replicas[copy.slot].is_updated);
            prefetch(&world.store()[copy.slot]);
        }
    }

    /// The subobject that the record at this place in the section is likely to have.
    #[inline]
    fn usual_part_at(&self, at: usize) -> Option<Slot> {
        self.server_slots.get(*self.section.get(at)?)?.usual_part
    }

    fn prefetch_part(&self, world: &World, schema: &Schema, part: Slot) {
        let part = world.store().place(part);
        self.last_lanes.prefetch(part, &schema[part.class]);
        world.store().prefetch_value(part);
        if schema[part.class].has_notifies {
            prefetch(&self.replicas[part.slot].notices);
        }
    }

    #[inline(always)]
    fn record(
        &mut self,
        world: &mut World,
        schema: &Schema,
        record: RecordStart,
        input: &mut BitReader<'_>,
    ) -> Result<PayloadOutcome, DecodeError> {
        let RecordStart { slot, header: PayloadHeader { tick, time, .. }, head } = record;
        let entry = self.server_slots.open(slot);
        let ServerSlot { latest, since, copy, applied, .. } = *entry;
        let is_new = tick > latest;
        entry.latest = latest.max(tick);
        tracing::trace!(slot = slot.0, ?head, is_new, "record received");
        let owner_flags = match head {
            RecordHead::Update(owner_flags) | RecordHead::Spawn(owner_flags) => {
                entry.on_owner_flags(tick, owner_flags)
            }
            RecordHead::Removal(why) => {
                if let Some(copy) = copy.filter(|_| is_new) {
                    self.replicas[copy.slot].removal = Some(why);
                    self.leaving.push(copy.slot);
                } else if is_new {
                    self.server_slots.forget_ended(slot);
                }
                return Ok(PayloadOutcome::Applied);
            }
        };
        let is_spawn = matches!(head, RecordHead::Spawn(_));
        let (class, copy) = match copy {
            _ if is_spawn => self.spawn(world, schema, record, is_new, input)?,
            Some(copy) if tick >= since => (copy.class, is_new.then_some(copy)),
            _ => match self.server_slots.ended(slot).filter(|_| tick >= since) {
                Some((_, class)) => (class, None),
                None if is_new => {
                    return Err(DecodeError::Invalid("an update of an actor that is not here"));
                }
                // The actor has left since, and without its type the rest of the packet cannot be read.
                None => return Ok(PayloadOutcome::TooLate),
            },
        };
        if let Some(copy) = copy.filter(|_| is_spawn || owner_flags != applied) {
            self.apply_owner_flags(world, slot, copy.slot, owner_flags);
        }
        let info = &schema[class];
        let form =
            if is_spawn { LaneForm::Whole } else { LaneForm::Changes(time.unwrap_or_default()) };
        let context = RecordContext { tick, had: latest, form };
        if !is_spawn {
            read_field_set(info.fields.len(), input, &mut self.field_set)?;
            if !self.field_set.is_empty() {
                self.ignored_fields.clear();
                if let Some(copy) = copy.filter(|_| is_announced(world, info)) {
                    self.note_update(copy.slot);
                }
                return self
                    .read_listed_fields(world, info, copy, context, input)
                    .map(|()| PayloadOutcome::Applied);
            }
        }
        self.read_with_extras(world, schema, RecordTarget { slot, class, copy }, context, input)
            .map(|()| PayloadOutcome::Applied)
    }

    /// Reads the rest of a record that may have more than fields.
    #[inline(never)]
    fn read_with_extras(
        &mut self,
        world: &mut World,
        schema: &Schema,
        target: RecordTarget,
        context: RecordContext,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let copy = target.copy.map(|place| place.slot);
        let is_spawn = context.is_whole();
        let info = &schema[target.class];
        let links = input.read_bit()?.then(|| read_links(input)).transpose()?;
        let has_parts = input.read_bit()?;
        if let Some(copy) = copy {
            self.apply_links(world, copy, links.or(is_spawn.then(Links::default)));
        }
        let has_fields = is_spawn || input.read_bit()?;
        if has_parts {
            self.last_content = if has_fields { RecordContent::Both } else { RecordContent::Parts };
        }
        if has_fields {
            if let Some(copy) = copy.filter(|_| is_announced(world, info)) {
                self.note_update(copy);
            }
            self.read_fields(world, info, target.copy, context, input)?;
        }
        let is_listing = if has_parts { input.read_bit()? } else { is_spawn };
        if let Some(copy) = copy.filter(|_| is_listing || is_spawn) {
            self.note_part_update(copy);
        }
        if let Some(copy) = copy.filter(|_| is_listing) {
            let is_dynamic = |&&part: &&Slot| {
                !world.store().is_original(part) && !world.store().details(part).is_static
            };
            for &part in world.store().details(copy).parts.iter().filter(is_dynamic) {
                self.replicas[part].is_unlisted = true;
            }
        }
        while has_parts && input.read_bit()? {
            self.part(world, schema, target, is_listing, context, input)?;
        }
        Ok(())
    }

    /// Reads a spawn's id and type, and makes the copy. A spawn is repeated until it is
    /// acknowledged, so the copy may be here already. An old record makes none.
    #[inline(never)]
    fn spawn(
        &mut self,
        world: &mut World,
        schema: &Schema,
        record: RecordStart,
        is_new: bool,
        input: &mut BitReader<'_>,
    ) -> Result<(TypeIndex, Option<Place>), DecodeError> {
        let RecordStart { slot, header: PayloadHeader { tick, .. }, head } = record;
        let id = NetId::read_generation(slot, input)?;
        let class = schema.read_index(input)?;
        let mut static_ids = SmallVec::<[NetId; 4]>::new();
        let mut begins_at = None;
        let mut key = None;
        while input.read_bit()? {
            if static_ids.len() == MAX_STATIC_IDS {
                return Err(DecodeError::OverLimit("an actor's static subobjects"));
            }
            match NetId::read(input)? {
                part if part != NetId::default() => static_ids.push(part),
                _ if input.read_bit()? => key = Some(SpawnKey::read(input)?),
                _ => begins_at = Some(ShownAt::read(input)?),
            }
        }
        if !is_new || self.server_slots.ended(slot).is_some_and(|(ended, _)| ended == id) {
            return Ok((class, None));
        }
        self.server_slots.forget_ended(slot);
        let entry = self.server_slots.open(slot);
        if let Some(copy) = entry.copy {
            if (world.store()[copy.slot].id, copy.class) != (id, class) {
                return Err(DecodeError::Invalid("a spawn in the place of another actor"));
            }
            self.replicas[copy.slot].removal = None;
            return Ok((class, Some(copy)));
        }
        let carried = self.carried.take(&id).and_then(|id| world.store().find_with_unshown(id));
        if let Some(copy) = carried.filter(|&copy| world.store()[copy].class == class) {
            let copy = world.store().place(copy);
            entry.copy = Some(copy);
            entry.since = tick;
            return Ok((class, Some(copy)));
        }
        let predicted =
            key.map(|key| world.confirm_spawn(key, id, class, &static_ids)).transpose()?.flatten();
        let is_predicted = predicted.is_some();
        let members = match predicted {
            Some(members) => members,
            None => {
                let copy = world.store_mut().insert_copy(id, class, &static_ids)?;
                if let Some(key) = key {
                    world.store_mut().set_spawn_key(copy, key);
                }
                world.store().subtree(copy).collect()
            }
        };
        let copy = world.store().place(members[0]);
        entry.copy = Some(copy);
        entry.since = tick;
        for member in members {
            self.add_replica(world, member);
            self.count_object(world, member);
        }
        // A player's own pawn is drawn in the present, and a predicted spawn has begun already.
        let is_autonomous = matches!(head, RecordHead::Spawn(OwnerFlags { autonomous: true, .. }));
        if let Some(at) = begins_at.filter(|_| !is_autonomous && !is_predicted) {
            self.begin_when_shown(world, copy.slot, at);
        }
        self.check_memory(world)?;
        Ok((class, Some(copy)))
    }

    #[inline]
    pub(super) fn note_update(&mut self, actor: Slot) {
        if !std::mem::replace(&mut self.replicas[actor].is_updated, true) {
            self.updated.push(actor);
        }
    }

    fn note_part_update(&mut self, actor: Slot) {
        self.note_update(actor);
        self.replicas[actor].has_part_updates = true;
    }

    /// Call it before anything that may change the actor's owner or role.
    fn note_before(&mut self, world: &World, actor: Slot) {
        self.note_update(actor);
        self.replicas[actor].before.get_or_insert_with(|| OwnerAndRole {
            owner: world.store().details(actor).links.owner,
            role: world.store().role_at(actor),
        });
    }

    /// Gives new owner flags to `copy`, which is the actor in the server's `slot`.
    pub(super) fn apply_owner_flags(
        &mut self,
        world: &mut World,
        slot: Slot,
        copy: Slot,
        owner_flags: OwnerFlags,
    ) {
        self.note_before(world, copy);
        self.server_slots.open(slot).applied = owner_flags;
        let OwnerFlags { owned, autonomous, player } = owner_flags;
        let is_changed = world.set_owner_flags(copy, owned, autonomous, player);
        self.replicas.note_change_if(copy, is_changed);
    }

    pub(super) fn apply_links(&mut self, world: &mut World, actor: Slot, links: Option<Links>) {
        if let Some(links) = links {
            self.note_before(world, actor);
            self.replicas.note_change_if(actor, world.store_mut().set_links(actor, links));
        }
    }
}
