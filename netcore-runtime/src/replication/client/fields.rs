//! Reads one object's fields into its copy.

use std::any::Any;

use super::Mirroring;
use super::replica::Replica;
use crate::replication::Tick;
use crate::replication::record::{COLLECTION_ORDER, MAX_BATCHES, read_field_set};
use crate::schema::{Applying, CollectionCodec, FieldInfo, Storage, TypeInfo};
use crate::wire::{BitReader, BitWriter, DecodeError, Decoder, NetId, Slot};
use crate::world::World;

#[derive(Debug, Clone, Copy)]
pub(super) struct Reading {
    /// The record's tick.
    pub(super) tick: Tick,
    /// The tick of the state that the client had before it.
    pub(super) had: Tick,
    /// It is a state, not changes.
    pub(super) is_whole: bool,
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
    /// Without a `copy`, the fields are read past.
    #[inline]
    pub(super) fn read_fields(
        &mut self,
        world: &mut World,
        info: &TypeInfo,
        copy: Option<Slot>,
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
        for &index in &self.field_set {
            let (field, mut refs) = (&info.fields[index], Vec::new());
            let is_initial = reading.is_whole && !is_plain && input.read_bit()?;
            let copy = copy.filter(|&copy| !(is_initial && self.replicas[copy].has_state));
            let is_watched = field.notify && field.holds_ids;
            let target = copy.and_then(|copy| {
                let (value, replica) =
                    (field.get_mut(world.members_mut(copy)?), &mut self.replicas[copy]);
                replica.is_changed = true;
                Some(Target { value, replica, index, refs: is_watched.then_some(&mut refs) })
            });
            read_field(info, field, target, reading, &mut self.bits, input)?;
            if let Some(copy) = copy.filter(|_| is_watched) {
                self.watches.update(world, copy, index, refs, &mut self.encoders[0]);
            }
        }
        if let Some(copy) = copy.filter(|_| reading.is_whole) {
            self.replicas[copy].has_state = true;
        }
        Ok(())
    }
}

#[inline]
fn read_field(
    info: &TypeInfo,
    field: &FieldInfo,
    mut target: Option<Target<'_>>,
    reading: Reading,
    bits: &mut BitWriter,
    input: &mut BitReader<'_>,
) -> Result<(), DecodeError> {
    match &field.storage {
        Storage::Lanes(lanes) => {
            bits.clear();
            for at in lanes.clone() {
                let (lane, mut unused) = (info.lanes[at], 0);
                let held =
                    target.as_mut().map_or(&mut unused, |target| &mut target.replica.lanes[at]);
                if reading.is_whole {
                    *held = lane.read(input)?;
                } else if lanes.len() == 1 || input.read_bit()? {
                    *held = lane.read_delta(*held, input)?;
                }
                lane.write(*held, bits);
            }
            target.map_or(Ok(()), |target| replace(field, target, &mut bits.reader()))
        }
        Storage::Blob(_) => match target {
            Some(target) => replace(field, target, input),
            None => {
                Decoder::run(input, |input| (field.codec.decode)(input, &field.format)).map(drop)
            }
        },
        Storage::Collection(at, codec) => {
            read_collection((*at, codec), field, target, reading, input)
        }
    }
}

/// A notify is told the value from before the frame's first update.
#[inline]
fn replace(
    field: &FieldInfo,
    target: Target<'_>,
    input: &mut BitReader<'_>,
) -> Result<(), DecodeError> {
    let notices = &mut target.replica.notices;
    let wants_old = field.notify && notices.iter().all(|(index, _)| *index != target.index);
    let old = Decoder::run(input, |input| {
        (field.codec.replace)(target.value, input, &field.format, wants_old)
    })?;
    notices.extend(old.map(|old| (target.index, old)));
    Ok(())
}

fn read_collection(
    (at, codec): (usize, &CollectionCodec),
    field: &FieldInfo,
    mut target: Option<Target<'_>>,
    reading: Reading,
    input: &mut BitReader<'_>,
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
        let to = Applying { collection: &mut **value, changes, refs: refs.as_deref_mut() };
        if is_whole {
            replica.mirrors[at].apply_whole(bits, to)
        } else {
            replica.mirrors[at].apply_batch(bits, to)
        }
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
