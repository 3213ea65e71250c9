//! Reads a payload's records into the world. One that is older than what the client has is read
//! past, and changes nothing.

use smallvec::SmallVec;

use super::fields::Reading;
use super::replica::{Before, Replica};
use super::{Entry, Mirroring};
use crate::connection::Applied;
use crate::interest::Standing;
use crate::replication::Tick;
use crate::replication::record::{
    GAP_ORDER, PartForm, RecordKind, Removal, read_links, read_standing,
};
use crate::schema::{Schema, TypeIndex};
use crate::wire::{BitReader, DecodeError, MAX_SLOTS, NetId, Slot};
use crate::world::{Links, World};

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
            let (is_shared, mut next) = (input.read_bit()?, 0_u32);
            while input.remaining() > 0 {
                let gap @ 1.. = input.read_small(GAP_ORDER)? else { break };
                next = next.saturating_add(gap);
                if next > MAX_SLOTS {
                    return Err(DecodeError::Invalid("an actor's slot"));
                }
                let kind = if is_shared { None } else { Some(RecordKind::read(input)?) };
                if self.record(world, &catalog.schema, (Slot(next - 1), tick, kind), input)?
                    == Applied::TooLate
                {
                    return Ok(Applied::TooLate);
                }
            }
        }
        Ok(Applied::Yes)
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
        let entry = self.entries.entry(slot).or_default();
        let Entry { latest, since, copy, .. } = *entry;
        let is_new = tick > latest;
        entry.latest = latest.max(tick);
        if kind == Some(RecordKind::Removal) {
            let why = Removal::read(input)?;
            if let Some(copy) = copy.filter(|_| is_new) {
                self.replicas[copy].removal = Some(why);
                self.leaving.push(copy);
            }
            return Ok(Applied::Yes);
        }

        let standing = if kind.is_some() { read_standing(input)? } else { Standing::default() };
        let standing = entry.hear(tick, standing);
        let is_spawn = kind == Some(RecordKind::Spawn);
        let (class, copy) = match copy {
            _ if is_spawn => self.spawn(world, schema, (slot, tick), is_new, input)?,
            Some(copy) if tick >= since => (world.objects[copy].class, is_new.then_some(copy)),
            _ if is_new => {
                return Err(DecodeError::Invalid("an update of an actor that is not here"));
            }
            _ => return Ok(Applied::TooLate),
        };
        let has_more = input.read_bit()?;
        let links = (has_more && input.read_bit()?).then(|| read_links(input)).transpose()?;
        let has_parts = has_more && input.read_bit()?;
        if let Some(copy) = copy {
            self.note_update(world, copy);
            self.apply_standing(world, copy, standing);
            self.apply_links(world, copy, links.or(is_spawn.then(Links::default)));
        }
        let reading = Reading { tick, had: latest, is_whole: is_spawn };
        self.read_fields(world, &schema[class], copy, reading, input)?;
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
        Ok(Applied::Yes)
    }

    /// Reads who a spawn is about, and makes the copy unless it is here or the record is old.
    fn spawn(
        &mut self,
        world: &mut World,
        schema: &Schema,
        (slot, tick): (Slot, Tick),
        is_new: bool,
        input: &mut BitReader<'_>,
    ) -> Result<(TypeIndex, Option<Slot>), DecodeError> {
        let (id, class) = (NetId::read_generation(slot, input)?, schema.read_index(input)?);
        let mut static_ids = SmallVec::<[NetId; 4]>::new();
        while input.read_bit()? {
            static_ids.push(NetId::read(input)?);
        }
        if !is_new {
            return Ok((class, None));
        }
        let entry = self.entries.entry(slot).or_default();
        if let Some(copy) = entry.copy {
            if (world.objects[copy].id, world.objects[copy].class) != (id, class) {
                return Err(DecodeError::Invalid("a spawn in the place of another actor"));
            }
            self.replicas[copy].removal = None;
            return Ok((class, Some(copy)));
        }
        let carried = self.carried.take(&id).and_then(|id| world.objects.find(id));
        if let Some(copy) = carried.filter(|&copy| world.objects[copy].class == class) {
            (entry.copy, entry.since) = (Some(copy), tick);
            return Ok((class, Some(copy)));
        }
        let copy = world.insert_copy(id, class, &static_ids)?;
        (entry.copy, entry.since) = (Some(copy), tick);
        world.family(copy).for_each(|member| self.add_replica(world, member));
        Ok((class, Some(copy)))
    }

    pub(super) fn add_replica(&mut self, world: &World, slot: Slot) {
        self.replicas.set(slot, Replica::new(world.type_at(slot)));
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
            copy,
            Reading { is_whole: form == PartForm::Whole, ..reading },
            input,
        )
    }

    #[inline]
    pub(super) fn note_update(&mut self, world: &World, actor: Slot) {
        if self.replicas[actor].before.is_none() {
            let before = Before {
                owner: world.objects.details(actor).links.owner,
                role: world.role_at(actor),
            };
            self.replicas[actor].before = Some(before);
            self.updated.push(actor);
        }
    }

    #[inline]
    pub(super) fn apply_standing(&mut self, world: &mut World, actor: Slot, standing: Standing) {
        self.replicas[actor].is_changed |=
            world.set_standing(actor, standing.owned, standing.autonomous, standing.player);
    }

    #[inline]
    fn apply_links(&mut self, world: &mut World, actor: Slot, links: Option<Links>) {
        if let Some(links) = links {
            self.replicas[actor].is_changed |=
                std::mem::replace(&mut world.objects.details_mut(actor).links, links) != links;
        }
    }
}
