//! Reads what a record says of one subobject.
//!
//! A subobject can move, so records of two actors can speak of it. It is where the newest of them
//! has put it, and what any other says of it is read past.

use super::{RecordContext, RecordTarget};
use crate::replication::client::ClientReplicator;
use crate::replication::record::PartForm;
use crate::schema::{LaneForm, Schema, TypeIndex};
use crate::wire::{BitReader, DecodeError, NetId, Slot, Tick};
use crate::world::World;

const MISPLACED: DecodeError = DecodeError::Invalid("a subobject's place");

/// Where a record of `tick` says that a subobject is.
#[derive(Clone, Copy)]
struct Placing {
    id: NetId,
    class: TypeIndex,
    actor: Slot,
    parent: NetId,
    tick: Tick,
}

impl ClientReplicator {
    /// `is_listing` says that the record has every subobject that the actor is to keep.
    pub(super) fn part(
        &mut self,
        world: &mut World,
        schema: &Schema,
        target: RecordTarget,
        is_listing: bool,
        context: RecordContext,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let id = NetId::read(input)?;
        let class = schema.read_index(input)?;
        let form = PartForm::read(input)?;
        let parent = (form == PartForm::Whole).then(|| NetId::read(input)).transpose()?;
        let actor = target.copy.map(|place| place.slot);
        let entry = self.server_slots.open(target.slot);
        let is_named = |&part: &Slot| world.store().is_living_at(part, id);
        let usual = entry.usual_part.filter(is_named);
        let recent = usual.or_else(|| entry.other_part.filter(is_named));
        let known = recent.or_else(|| world.store().find_with_unshown(id));
        entry.on_part(known);
        if let Some(part) = known.filter(|_| usual.is_none()) {
            self.prefetch_part(world, schema, part);
        }
        // A client's own subobject has an id that no record can name.
        let is_other = |copy: Slot| {
            let object = &world.store()[copy];
            object.actor == copy || object.class != class
        };
        let copy = match (actor, parent) {
            (None, _) => None,
            _ if known.is_some_and(is_other) => return Err(MISPLACED),
            (Some(actor), None) => known.filter(|&copy| world.store()[copy].actor == actor),
            (Some(actor), Some(parent)) => {
                let placing = Placing { id, class, actor, parent, tick: context.tick };
                self.place_part(world, known, placing)?
            }
        };
        if let Some((actor, copy)) = actor.zip(copy) {
            let is_withdrawn =
                form == PartForm::Withdrawn && !world.store().details(copy).is_static;
            let is_quiet = form == PartForm::Changes && !schema[class].has_notifies;
            if is_listing || !is_quiet {
                self.replicas[copy].is_unlisted = is_withdrawn;
                if !is_withdrawn {
                    self.replicas[copy].waiting_removal = None;
                }
                self.note_part_update(actor);
            } else if world.instance().has_feed() {
                self.fed_parts.push(copy);
            }
        }
        if matches!(form, PartForm::Kept | PartForm::Withdrawn) {
            return Ok(());
        }
        let context = match form {
            PartForm::Whole => RecordContext { form: LaneForm::Whole, ..context },
            // A client that may not have the actor has none of its subobjects either.
            _ if context.is_whole() => return Err(MISPLACED),
            _ => context,
        };
        let place = copy.map(|copy| world.store().place(copy));
        self.read_fields(world, &schema[class], place, context, input)
    }

    /// Makes the subobject's copy, or moves the `known` one. `None` if a newer record has taken it or
    /// its parent to another actor.
    #[inline(never)]
    fn place_part(
        &mut self,
        world: &mut World,
        known: Option<Slot>,
        placing: Placing,
    ) -> Result<Option<Slot>, DecodeError> {
        let Placing { id, class, actor, parent, tick } = placing;
        let parent = world.store().find_with_unshown(parent);
        let Some(parent) = parent.filter(|&parent| world.store()[parent].actor == actor) else {
            return Ok(None);
        };
        let copy = match known {
            None => {
                let copy = world.store_mut().insert_part_copy(parent, id, class)?;
                self.add_replica(world, copy);
                self.count_object(world, copy);
                copy
            }
            Some(copy) if world.store().details(copy).parent == Some(parent) => copy,
            Some(copy) if self.replicas[copy].placed_at > tick => return Ok(None),
            Some(copy) => {
                let is_from_outside = world.store()[copy].actor != actor;
                let early = self.move_part(world, copy, parent)?;
                self.shown_early.extend(early);
                // The record goes on to list those below it that are to stay.
                if is_from_outside {
                    self.unlist_subtree(world, copy);
                }
                copy
            }
        };
        self.replicas[copy].placed_at = tick;
        self.check_memory(world)?;
        Ok(Some(copy))
    }
}
