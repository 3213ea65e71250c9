//! Reads a payload's records into the world. One that is older than what the client has is read
//! past, and changes nothing.

use smallvec::SmallVec;

use super::Mirroring;
use super::entries::Entry;
use super::fields::Reading;
use super::replica::{Before, Replica};
use crate::connection::Applied;
use crate::interest::Standing;
use crate::replication::Tick;
use crate::replication::record::{
    PartForm, RecordKind, Removal, read_field_set, read_links, read_section, read_standing,
};
use crate::schema::{Schema, TypeIndex, TypeInfo};
use crate::wire::{BitReader, DecodeError, NetId, Slot, look_ahead, prefetch};
use crate::world::{Links, Place, World};

/// More static subobjects than any type has.
const MAX_STATIC_IDS: usize = u16::MAX as usize;

/// Whether game code hears of a change to a field of this type.
#[inline]
fn is_announced(world: &World, info: &TypeInfo) -> bool {
    info.has_notifies || world.feed.is_on()
}

impl Mirroring {
    pub(crate) fn apply(
        &mut self,
        world: &mut World,
        mut input: BitReader<'_>,
    ) -> Result<Applied, DecodeError> {
        let (input, catalog) = (&mut input, world.catalog.clone());
        let tick = Tick::read(input, self.tick)?;
        self.tick = self.tick.max(tick);
        while input.remaining() > 0 {
            let is_shared = read_section(input, &mut self.section)?;
            self.section.iter().for_each(|&slot| self.entries.index.prefetch(slot));
            for at in 0..self.section.len() {
                let late = |slot| self.prefetch_copy(world, &catalog.schema, slot);
                look_ahead(&self.section, at, |slot| self.entries.prefetch(slot), late);
                let kind = if is_shared { None } else { Some(RecordKind::read(input)?) };
                let head = (self.section[at], tick, kind);
                if self.record(world, &catalog.schema, head, input)? == Applied::TooLate {
                    return self.check_holdings(world).map(|()| Applied::TooLate);
                }
            }
            self.check_holdings(world)?;
        }
        Ok(Applied::Yes)
    }

    #[inline(always)]
    fn prefetch_copy(&self, world: &World, schema: &Schema, slot: Slot) {
        let Some(copy) = self.entries.get(slot).and_then(|entry| entry.copy) else { return };
        let info = &schema[copy.class];
        self.held.prefetch(copy, info);
        world.prefetch_value(copy);
        if is_announced(world, info) {
            prefetch(&self.replicas[copy.slot].is_updated);
            prefetch(&world.objects[copy.slot]);
        }
    }

    /// A record of a shared section has no kind.
    #[inline]
    fn record(
        &mut self,
        world: &mut World,
        schema: &Schema,
        (slot, tick, kind): (Slot, Tick, Option<RecordKind>),
        input: &mut BitReader<'_>,
    ) -> Result<Applied, DecodeError> {
        let entry = self.entries.open(slot);
        let Entry { latest, since, copy, applied, .. } = *entry;
        let is_new = tick > latest;
        entry.latest = latest.max(tick);
        if kind == Some(RecordKind::Removal) {
            let why = Removal::read(input)?;
            if let Some(copy) = copy.filter(|_| is_new) {
                self.replicas[copy.slot].removal = Some(why);
                self.leaving.push(copy.slot);
            }
            return Ok(Applied::Yes);
        }

        let standing = if kind.is_some() { read_standing(input)? } else { Standing::default() };
        let standing = entry.hear(tick, standing);
        let is_spawn = kind == Some(RecordKind::Spawn);
        let (class, copy) = match copy {
            _ if is_spawn => self.spawn(world, schema, (slot, tick), is_new, input)?,
            Some(copy) if tick >= since => (copy.class, is_new.then_some(copy)),
            _ if is_new => {
                return Err(DecodeError::Invalid("an update of an actor that is not here"));
            }
            _ => return Ok(Applied::TooLate),
        };
        if let Some(copy) = copy.filter(|_| is_spawn || standing != applied) {
            self.apply_standing(world, slot, copy.slot, standing);
        }
        let (info, reading) = (
            &schema[class],
            Reading { tick, had: latest, is_whole: is_spawn, marks_initial: false },
        );
        if !is_spawn {
            read_field_set(info.fields.len(), input, &mut self.field_set)?;
            if !self.field_set.is_empty() {
                if let Some(copy) = copy.filter(|_| is_announced(world, info)) {
                    self.note_update(copy.slot);
                }
                return self
                    .read_listed_fields(world, info, copy, reading, input)
                    .map(|()| Applied::Yes);
            }
        }
        self.read_with_ties(world, schema, (class, copy), reading, input).map(|()| Applied::Yes)
    }

    /// Reads the rest of a record that may have more than fields.
    #[inline(never)]
    fn read_with_ties(
        &mut self,
        world: &mut World,
        schema: &Schema,
        (class, place): (TypeIndex, Option<Place>),
        reading: Reading,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let (copy, is_spawn) = (place.map(|place| place.slot), reading.is_whole);
        let links = input.read_bit()?.then(|| read_links(input)).transpose()?;
        let has_parts = input.read_bit()?;
        if let Some(copy) = copy {
            self.note_update(copy);
            self.replicas[copy].has_news_of_parts |= has_parts || is_spawn;
            self.apply_links(world, copy, links.or(is_spawn.then(Links::default)));
        }
        if is_spawn || input.read_bit()? {
            self.read_fields(world, &schema[class], place, reading, input)?;
        }
        let is_listing = if has_parts { input.read_bit()? } else { is_spawn };
        if let Some(copy) = copy.filter(|_| is_listing) {
            let is_dynamic =
                |&&part: &&Slot| !world.is_original(part) && !world.objects.details(part).is_static;
            for &part in world.objects.details(copy).parts.iter().filter(is_dynamic) {
                self.replicas[part].is_unlisted = true;
            }
        }
        while has_parts && input.read_bit()? {
            self.part(world, schema, copy, reading, input)?;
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
        let (id, class) = (NetId::read_generation(slot, input)?, schema.read_index(input)?);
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
            if (world.objects[copy.slot].id, copy.class) != (id, class) {
                return Err(DecodeError::Invalid("a spawn in the place of another actor"));
            }
            self.replicas[copy.slot].removal = None;
            return Ok((class, Some(copy)));
        }
        let carried = self.carried.take(&id).and_then(|id| world.objects.find(id));
        if let Some(copy) = carried.filter(|&copy| world.objects[copy].class == class) {
            let copy = world.objects.place(copy);
            (entry.copy, entry.since) = (Some(copy), tick);
            return Ok((class, Some(copy)));
        }
        let copy = world.insert_copy(id, class, &static_ids)?;
        let copy = world.objects.place(copy);
        (entry.copy, entry.since) = (Some(copy), tick);
        for member in world.family(copy.slot) {
            self.add_replica(world, member);
            self.weigh_in(world, member);
        }
        self.check_holdings(world)?;
        Ok((class, Some(copy)))
    }

    pub(super) fn add_replica(&mut self, world: &World, slot: Slot) {
        self.replicas.set(slot, Replica::new(world.type_at(slot)));
        self.held.add(world.objects.place(slot), world.type_at(slot));
        self.arrived.push(world.objects[slot].id);
    }

    /// `actor` is `None` in a record that is read past.
    fn part(
        &mut self,
        world: &mut World,
        schema: &Schema,
        actor: Option<Slot>,
        reading: Reading,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        const MISPLACED: DecodeError = DecodeError::Invalid("a subobject's place");
        let (id, class, form) =
            (NetId::read(input)?, schema.read_index(input)?, PartForm::read(input)?);
        let parent = (form == PartForm::Whole).then(|| NetId::read(input)).transpose()?;
        let copy = match (actor, world.objects.find(id), parent) {
            (None, ..) => None,
            (Some(actor), Some(copy), _) => {
                let object = &world.objects[copy];
                if object.actor != actor
                    || copy == actor
                    || object.class != class
                    || world.is_original(copy)
                {
                    return Err(MISPLACED);
                }
                Some(copy)
            }
            (Some(actor), None, Some(parent)) => {
                let parent = world
                    .objects
                    .find(parent)
                    .filter(|&parent| world.objects[parent].actor == actor);
                let copy = world.insert_part_copy(parent.ok_or(MISPLACED)?, id, class)?;
                self.add_replica(world, copy);
                self.weigh_in(world, copy);
                self.check_holdings(world)?;
                Some(copy)
            }
            (Some(_), None, None) if form == PartForm::Kept => None,
            (Some(_), None, None) => return Err(MISPLACED),
        };
        if let Some(copy) = copy {
            self.replicas[copy].is_unlisted = false;
        }
        if form == PartForm::Kept {
            return Ok(());
        }
        self.read_fields(
            world,
            &schema[class],
            copy.map(|copy| world.objects.place(copy)),
            Reading { is_whole: form == PartForm::Whole, ..reading },
            input,
        )
    }

    #[inline]
    pub(super) fn note_update(&mut self, actor: Slot) {
        if !std::mem::replace(&mut self.replicas[actor].is_updated, true) {
            self.updated.push(actor);
        }
    }

    /// Call it before anything that may change the actor's owner or role.
    fn note_before(&mut self, world: &World, actor: Slot) {
        self.note_update(actor);
        self.replicas[actor].before.get_or_insert_with(|| Before {
            owner: world.objects.details(actor).links.owner,
            role: world.role_at(actor),
        });
    }

    /// `copy` is the actor in the server's `slot`.
    pub(super) fn apply_standing(
        &mut self,
        world: &mut World,
        slot: Slot,
        copy: Slot,
        standing: Standing,
    ) {
        self.note_before(world, copy);
        self.entries.open(slot).applied = standing;
        self.replicas[copy].is_changed |=
            world.set_standing(copy, standing.owned, standing.autonomous, standing.player);
    }

    pub(super) fn apply_links(&mut self, world: &mut World, actor: Slot, links: Option<Links>) {
        if let Some(links) = links {
            self.note_before(world, actor);
            self.replicas[actor].is_changed |=
                std::mem::replace(&mut world.objects.details_mut(actor).links, links) != links;
        }
    }
}
