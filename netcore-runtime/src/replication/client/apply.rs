//! Reads a payload's records into the world. One that is older than what the client has is read
//! past, and changes nothing.

use smallvec::SmallVec;

use super::ClientReplicator;
use super::entries::Entry;
use super::fields::Reading;
use super::replica::{Before, Replica};
use crate::connection::Applied;
use crate::interest::OwnerFlags;
use crate::replication::Tick;
use crate::replication::record::{
    PartForm, PayloadHeader, RecordHead, read_field_set, read_links, read_section,
};
use crate::schema::{LaneForm, Schema, TypeIndex, TypeInfo};
use crate::wire::{BitReader, DecodeError, NetId, Slot, look_ahead, prefetch};
use crate::world::{Links, Place, World};

/// More static subobjects than any type has.
const MAX_STATIC_IDS: usize = u16::MAX as usize;

/// Whether game code hears of a change to a field of this type.
#[inline]
fn is_announced(world: &World, info: &TypeInfo) -> bool {
    info.has_notifies || world.instance().has_feed()
}

/// What is known of a record before its body is read.
#[derive(Clone, Copy)]
struct Record {
    slot: Slot,
    header: PayloadHeader,
    head: RecordHead,
}

/// The actor that a record is about.
#[derive(Clone, Copy)]
struct Subject {
    /// On the server.
    slot: Slot,
    class: TypeIndex,
    /// `None` in a record that is read past.
    copy: Option<Place>,
}

impl ClientReplicator {
    pub(crate) fn apply(
        &mut self,
        world: &mut World,
        mut input: BitReader<'_>,
    ) -> Result<Applied, DecodeError> {
        let input = &mut input;
        let catalog = world.store().catalog().clone();
        let header = PayloadHeader::read(&catalog.schema, self.tick, input)?;
        self.tick = self.tick.max(header.tick);
        while input.remaining() > 0 {
            let is_shared = read_section(input, &mut self.section)?;
            self.section.iter().for_each(|&slot| self.entries.index.prefetch(slot));
            for at in 0..self.section.len() {
                let late = |slot| self.prefetch_copy(world, &catalog.schema, slot);
                look_ahead(&self.section, at, |slot| self.entries.prefetch(slot), late);
                let head = if is_shared { RecordHead::PLAIN } else { RecordHead::read(input)? };
                let record = Record { slot: self.section[at], header, head };
                if self.record(world, &catalog.schema, record, input)? == Applied::TooLate {
                    return self.check_holdings(world).map(|()| Applied::TooLate);
                }
            }
            self.check_holdings(world)?;
        }
        Ok(Applied::Yes)
    }

    #[inline(always)]
    fn prefetch_copy(&self, world: &World, schema: &Schema, slot: Slot) {
        let Some(&Entry { copy: Some(copy), last_part, .. }) = self.entries.get(slot) else {
            return;
        };
        if let Some(part) = last_part {
            prefetch(&world.store()[part]);
        }
        let info = &schema[copy.class];
        self.held.prefetch(copy, info);
        world.store().prefetch_value(copy);
        if is_announced(world, info) {
            prefetch(&self.replicas[copy.slot].is_updated);
            prefetch(&world.store()[copy.slot]);
        }
    }

    #[inline(always)]
    fn record(
        &mut self,
        world: &mut World,
        schema: &Schema,
        record: Record,
        input: &mut BitReader<'_>,
    ) -> Result<Applied, DecodeError> {
        let Record { slot, header: PayloadHeader { tick, time, .. }, head } = record;
        let entry = self.entries.open(slot);
        let Entry { latest, since, copy, applied, .. } = *entry;
        let is_new = tick > latest;
        entry.latest = latest.max(tick);
        let owner_flags = match head {
            RecordHead::Update(owner_flags) | RecordHead::Spawn(owner_flags) => {
                entry.hear(tick, owner_flags)
            }
            RecordHead::Removal(why) => {
                if let Some(copy) = copy.filter(|_| is_new) {
                    self.replicas[copy.slot].removal = Some(why);
                    self.leaving.push(copy.slot);
                }
                return Ok(Applied::Yes);
            }
        };
        let is_spawn = matches!(head, RecordHead::Spawn(_));
        let (class, copy) = match copy {
            _ if is_spawn => self.spawn(world, schema, (slot, tick), is_new, input)?,
            Some(copy) if tick >= since => (copy.class, is_new.then_some(copy)),
            _ if is_new => {
                return Err(DecodeError::Invalid("an update of an actor that is not here"));
            }
            _ => return Ok(Applied::TooLate),
        };
        if let Some(copy) = copy.filter(|_| is_spawn || owner_flags != applied) {
            self.apply_standing(world, slot, copy.slot, owner_flags);
        }
        let info = &schema[class];
        let form =
            if is_spawn { LaneForm::Whole } else { LaneForm::Changes(time.unwrap_or_default()) };
        let reading = Reading { tick, had: latest, form };
        if !is_spawn {
            read_field_set(info.fields.len(), input, &mut self.field_set)?;
            if !self.field_set.is_empty() {
                self.ignored_fields.clear();
                if let Some(copy) = copy.filter(|_| is_announced(world, info)) {
                    self.note_update(copy.slot);
                }
                return self
                    .read_listed_fields(world, info, copy, reading, input)
                    .map(|()| Applied::Yes);
            }
        }
        self.read_with_ties(world, schema, Subject { slot, class, copy }, reading, input)
            .map(|()| Applied::Yes)
    }

    /// Reads the rest of a record that may have more than fields.
    #[inline(never)]
    fn read_with_ties(
        &mut self,
        world: &mut World,
        schema: &Schema,
        subject: Subject,
        reading: Reading,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let copy = subject.copy.map(|place| place.slot);
        let is_spawn = reading.is_whole();
        let info = &schema[subject.class];
        let links = input.read_bit()?.then(|| read_links(input)).transpose()?;
        let has_parts = input.read_bit()?;
        if let Some(copy) = copy {
            if is_announced(world, info) {
                self.note_update(copy);
            }
            self.apply_links(world, copy, links.or(is_spawn.then(Links::default)));
        }
        if is_spawn || input.read_bit()? {
            self.read_fields(world, info, subject.copy, reading, input)?;
        }
        let is_listing = if has_parts { input.read_bit()? } else { is_spawn };
        if let Some(copy) = copy.filter(|_| is_listing || is_spawn) {
            self.note_news_of_parts(copy);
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
            self.part(world, schema, subject, is_listing, reading, input)?;
        }
        Ok(())
    }

    /// Reads who a spawn is about, and makes the copy unless it is here or the record is old.
    #[inline(never)]
    fn spawn(
        &mut self,
        world: &mut World,
        schema: &Schema,
        (slot, tick): (Slot, Tick),
        is_new: bool,
        input: &mut BitReader<'_>,
    ) -> Result<(TypeIndex, Option<Place>), DecodeError> {
        let id = NetId::read_generation(slot, input)?;
        let class = schema.read_index(input)?;
        let mut static_ids = SmallVec::<[NetId; 4]>::new();
        while input.read_bit()? {
            if static_ids.len() == MAX_STATIC_IDS {
                return Err(DecodeError::OverLimit("an actor's static subobjects"));
            }
            static_ids.push(NetId::read(input)?);
        }
        if !is_new {
            return Ok((class, None));
        }
        let entry = self.entries.open(slot);
        if let Some(copy) = entry.copy {
            if (world.store()[copy.slot].id, copy.class) != (id, class) {
                return Err(DecodeError::Invalid("a spawn in the place of another actor"));
            }
            self.replicas[copy.slot].removal = None;
            return Ok((class, Some(copy)));
        }
        let carried = self.carried.take(&id).and_then(|id| world.store().find(id));
        if let Some(copy) = carried.filter(|&copy| world.store()[copy].class == class) {
            let copy = world.store().place(copy);
            entry.copy = Some(copy);
            entry.since = tick;
            return Ok((class, Some(copy)));
        }
        let copy = world.store_mut().insert_copy(id, class, &static_ids)?;
        let copy = world.store().place(copy);
        entry.copy = Some(copy);
        entry.since = tick;
        for member in world.store().subtree(copy.slot) {
            self.add_replica(world, member);
            self.weigh_in(world, member);
        }
        self.check_holdings(world)?;
        Ok((class, Some(copy)))
    }

    pub(super) fn add_replica(&mut self, world: &World, slot: Slot) {
        self.replicas.set(slot, Replica::new(world.store().type_at(slot)));
        self.held.add(world.store().place(slot), world.store().type_at(slot));
        self.arrived.push(world.store()[slot].id);
    }

    /// `is_listing` says that the record has every subobject that the actor is to keep.
    fn part(
        &mut self,
        world: &mut World,
        schema: &Schema,
        subject: Subject,
        is_listing: bool,
        reading: Reading,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        const MISPLACED: DecodeError = DecodeError::Invalid("a subobject's place");
        let id = NetId::read(input)?;
        let class = schema.read_index(input)?;
        let form = PartForm::read(input)?;
        let parent = (form == PartForm::Whole).then(|| NetId::read(input)).transpose()?;
        let actor = subject.copy.map(|place| place.slot);
        let last_part = &mut self.entries.open(subject.slot).last_part;
        if !last_part.is_some_and(|part| world.store().is_living_at(part, id)) {
            *last_part = world.store().find(id);
        }
        let copy = match (actor, *last_part, parent) {
            (None, ..) => None,
            (Some(actor), Some(copy), _) => {
                let object = &world.store()[copy];
                // A client's own subobject has an id that no record can name.
                if object.actor != actor || copy == actor || object.class != class {
                    return Err(MISPLACED);
                }
                Some(copy)
            }
            (Some(actor), None, Some(parent)) => {
                let parent = world
                    .store()
                    .find(parent)
                    .filter(|&parent| world.store()[parent].actor == actor);
                let copy =
                    world.store_mut().insert_part_copy(parent.ok_or(MISPLACED)?, id, class)?;
                self.add_replica(world, copy);
                self.weigh_in(world, copy);
                self.check_holdings(world)?;
                Some(copy)
            }
            (Some(_), None, None) if matches!(form, PartForm::Kept | PartForm::Withdrawn) => None,
            (Some(_), None, None) => return Err(MISPLACED),
        };
        if let Some((actor, copy)) = actor.zip(copy) {
            let is_withdrawn =
                form == PartForm::Withdrawn && !world.store().details(copy).is_static;
            let is_quiet = form == PartForm::Changes && !is_announced(world, &schema[class]);
            if is_listing || !is_quiet {
                self.replicas[copy].is_unlisted = is_withdrawn;
                self.note_news_of_parts(actor);
            }
        }
        if matches!(form, PartForm::Kept | PartForm::Withdrawn) {
            return Ok(());
        }
        let reading = match form {
            PartForm::Whole => Reading { form: LaneForm::Whole, ..reading },
            // A client that may not have the actor has none of its subobjects either.
            _ if reading.is_whole() => return Err(MISPLACED),
            _ => reading,
        };
        let place = copy.map(|copy| world.store().place(copy));
        self.read_fields(world, &schema[class], place, reading, input)
    }

    #[inline]
    pub(super) fn note_update(&mut self, actor: Slot) {
        if !std::mem::replace(&mut self.replicas[actor].is_updated, true) {
            self.updated.push(actor);
        }
    }

    fn note_news_of_parts(&mut self, actor: Slot) {
        self.note_update(actor);
        self.replicas[actor].has_news_of_parts = true;
    }

    /// Call it before anything that may change the actor's owner or role.
    fn note_before(&mut self, world: &World, actor: Slot) {
        self.note_update(actor);
        self.replicas[actor].before.get_or_insert_with(|| Before {
            owner: world.store().details(actor).links.owner,
            role: world.store().role_at(actor),
        });
    }

    /// `copy` is the actor in the server's `slot`.
    pub(super) fn apply_standing(
        &mut self,
        world: &mut World,
        slot: Slot,
        copy: Slot,
        owner_flags: OwnerFlags,
    ) {
        self.note_before(world, copy);
        self.entries.open(slot).applied = owner_flags;
        self.replicas[copy].is_changed |= world.set_owner_flags(
            copy,
            owner_flags.owned,
            owner_flags.autonomous,
            owner_flags.player,
        );
    }

    pub(super) fn apply_links(&mut self, world: &mut World, actor: Slot, links: Option<Links>) {
        if let Some(links) = links {
            self.note_before(world, actor);
            self.replicas[actor].is_changed |= world.store_mut().set_links(actor, links);
        }
    }
}
