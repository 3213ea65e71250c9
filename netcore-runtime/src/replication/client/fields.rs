//! Reads one object's fields into its copy.

use std::any::Any;

use super::Mirroring;
use super::holdings::Holdings;
use super::replica::Replica;
use crate::replication::Tick;
use crate::replication::record::{COLLECTION_ORDER, MAX_BATCHES, read_field_set};
use crate::schema::{Applying, CollectionCodec, FieldInfo, Storage, TypeInfo};
use crate::wire::{BitReader, DecodeError, Decoder, Lane, MAX_LANES, NetId};
use crate::world::{Place, World};

#[derive(Debug, Clone, Copy)]
pub(super) struct Reading {
    /// The record's tick.
    pub(super) tick: Tick,
    /// The tick of the state that the client had before it.
    pub(super) had: Tick,
    /// It is a state, not changes.
    pub(super) is_whole: bool,
    /// Each field says whether it belongs to the first state only.
    pub(super) marks_initial: bool,
}

/// Where a field's value goes.
struct Target<'a> {
    value: &'a mut dyn Any,
    replica: &'a mut Replica,
    index: usize,
    /// For the ids that a collection's new elements hold, if anyone waits for their targets.
    refs: Option<&'a mut Vec<NetId>>,
}

impl Mirroring {
    /// Reads which fields follow, and then them. Without a `copy`, they are read past.
    pub(super) fn read_fields(
        &mut self,
        world: &mut World,
        info: &TypeInfo,
        copy: Option<Place>,
        reading: Reading,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let is_plain = reading.is_whole && input.read_bit()?;
        if is_plain {
            self.field_set.clear();
            self.field_set.extend(0..info.fields.len());
        } else {
            read_field_set(info.fields.len(), input, &mut self.field_set)?;
        }
        let marks_initial = reading.is_whole && !is_plain;
        self.read_listed_fields(world, info, copy, Reading { marks_initial, ..reading }, input)?;
        if let Some(copy) = copy.filter(|_| reading.is_whole) {
            self.replicas[copy.slot].has_state = true;
        }
        Ok(())
    }

    /// Reads the fields in `field_set`.
    #[inline(always)]
    pub(super) fn read_listed_fields(
        &mut self,
        world: &mut World,
        info: &TypeInfo,
        copy: Option<Place>,
        reading: Reading,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let is_fed = world.feed.is_on();
        let mut object = copy.and_then(|copy| {
            Some((world.members_at(copy)?, self.held.of(copy, info), &mut self.replicas[copy.slot]))
        });
        for &index in &self.field_set {
            let field = &info.fields[index];
            let is_initial = reading.marks_initial && input.read_bit()?;
            let Some((members, held, replica)) =
                object.as_mut().filter(|(.., replica)| !(is_initial && replica.has_state))
            else {
                skip_field(info, field, reading, input, &mut self.holdings)?;
                continue;
            };
            if is_fed {
                replica.is_changed = true;
            }
            let refs = field.is_watched.then(|| {
                self.watched.push((index, Vec::new()));
                let last = self.watched.len() - 1;
                &mut self.watched[last].1
            });
            let target = Target { value: field.get_mut(*members), replica, index, refs };
            match &field.storage {
                Storage::Lanes(at) => {
                    let (lanes, held) = (&info.lanes[at.clone()], &mut held[at.clone()]);
                    read_lanes(lanes, held, reading, input)?;
                    replace(field, target, &mut Decoder::of_lanes(held))?;
                }
                Storage::Blob(_) => read_blob(field, target, input, &mut self.holdings)?,
                Storage::Collection(at, codec) => read_collection(
                    (*at, codec),
                    field,
                    Some(target),
                    reading,
                    input,
                    &mut self.holdings,
                )?,
            }
        }
        while let Some(((index, refs), copy)) = self.watched.pop().zip(copy) {
            self.watches.update(world, copy.slot, index, refs, &mut self.encoders[0]);
            self.check_holdings(world)?;
        }
        Ok(())
    }
}

/// Brings `held` up to date.
#[inline(always)]
fn read_lanes(
    lanes: &[Lane],
    held: &mut [u64],
    reading: Reading,
    input: &mut BitReader<'_>,
) -> Result<(), DecodeError> {
    // A copy stays in registers.
    let mut bits = input.clone();
    for (lane, held) in lanes.iter().zip(held) {
        if reading.is_whole {
            *held = lane.read(&mut bits)?;
        } else if lanes.len() == 1 || bits.read_bit()? {
            *held = lane.read_delta(*held, &mut bits)?;
        }
    }
    *input = bits;
    Ok(())
}

#[inline(never)]
fn skip_field(
    info: &TypeInfo,
    field: &FieldInfo,
    reading: Reading,
    input: &mut BitReader<'_>,
    holdings: &mut Holdings,
) -> Result<(), DecodeError> {
    match &field.storage {
        Storage::Lanes(at) => {
            read_lanes(&info.lanes[at.clone()], &mut [0; MAX_LANES], reading, input)
        }
        Storage::Blob(_) => {
            let bytes = Decoder::run_within(holdings.values, input, |input| {
                (field.codec.decode)(input, &field.format).map(drop)
            })?;
            holdings.note_decoded(bytes)
        }
        Storage::Collection(at, codec) => {
            read_collection((*at, codec), field, None, reading, input, holdings)
        }
    }
}

#[inline]
fn read_blob(
    field: &FieldInfo,
    Target { value, replica, index, refs }: Target<'_>,
    input: &mut BitReader<'_>,
    holdings: &mut Holdings,
) -> Result<(), DecodeError> {
    let target = Target { value, replica: &mut *replica, index, refs };
    let bytes = Decoder::run_within(holdings.values, input, |input| replace(field, target, input))?;
    holdings.reweigh(&mut replica.weight, index, bytes);
    holdings.note_decoded(bytes)
}

/// A notify is told the value from before the frame's first update.
#[inline(always)]
fn replace(
    field: &FieldInfo,
    target: Target<'_>,
    input: &mut Decoder<'_>,
) -> Result<(), DecodeError> {
    let notices = &mut target.replica.notices;
    let wants_old = field.notify && notices.iter().all(|(index, _)| *index != target.index);
    if let Some(old) = (field.codec.replace)(target.value, input, &field.format, wants_old)? {
        notices.push((target.index, old));
    }
    Ok(())
}

#[inline(never)]
fn read_collection(
    (at, codec): (usize, &CollectionCodec),
    field: &FieldInfo,
    mut target: Option<Target<'_>>,
    reading: Reading,
    input: &mut BitReader<'_>,
    holdings: &mut Holdings,
) -> Result<(), DecodeError> {
    let mut apply = |input: &mut BitReader<'_>, is_whole: bool, is_new: bool| {
        let len = input.read_small(COLLECTION_ORDER)?;
        let bits = input.take(len as usize)?;
        let Some(Target { value, replica, index, refs }) = target.as_mut().filter(|_| is_new)
        else {
            return Ok(());
        };
        if field.notify && replica.notices.iter().all(|(noted, _)| noted != index) {
            replica.notices.push((*index, (codec.new_changes)()));
        }
        let changes = replica
            .notices
            .iter_mut()
            .find(|(noted, _)| noted == index)
            .map(|(_, changes)| &mut **changes as _);
        let to = Applying {
            collection: &mut **value,
            changes,
            refs: refs.as_deref_mut(),
            limits: holdings.values,
        };
        let mirror = &mut replica.mirrors[at];
        let kept = if is_whole { 0 } else { mirror.memory() };
        if is_whole { mirror.apply_whole(bits, to) } else { mirror.apply_batch(bits, to) }?;
        holdings.reweigh(&mut replica.weight, *index, mirror.memory());
        holdings.note_decoded(mirror.memory().saturating_sub(kept))
    };
    if !input.read_bit()? {
        return apply(input, true, true);
    }
    // An earlier update may have brought some of these batches already.
    for _ in 0..=MAX_BATCHES {
        if !input.read_bit()? {
            return Ok(());
        }
        let made = Tick(reading.tick.0.saturating_sub(input.read_varying()?));
        apply(input, false, made > reading.had)?;
    }
    Err(DecodeError::OverLimit("batches of a collection's edits"))
}
