//! Reads one object's fields into its copy.

use std::any::Any;

use super::blobs::{BlobState, read_blob, skip_blob};
use crate::replication::Tick;
use crate::replication::client::ClientReplicator;
use crate::replication::client::state::{MemoryAccount, Replica};
use crate::replication::record::{COLLECTION_ORDER, MAX_BATCHES, read_field_set};
use crate::schema::{
    ApplyTarget, CollectionCodec, FieldInfo, FieldReader, LaneForm, Storage, TypeInfo,
};
use crate::wire::{BitReader, DecodeError, NetId};
use crate::world::{Place, World};

/// What is known of the record whose fields are being read.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RecordContext {
    /// The record's tick.
    pub(crate) tick: Tick,
    /// The tick of the state that the client had before it.
    pub(crate) had: Tick,
    pub(crate) form: LaneForm,
}

impl RecordContext {
    /// Whether it is a state, and not changes.
    #[inline]
    pub(super) fn is_whole(self) -> bool {
        matches!(self.form, LaneForm::Whole)
    }
}

/// Where a field's value goes.
pub(crate) struct FieldTarget<'a> {
    pub(crate) value: &'a mut dyn Any,
    pub(crate) replica: &'a mut Replica,
    pub(crate) index: usize,
    /// For the ids that a collection's new elements hold, if anyone waits for their targets.
    pub(crate) refs: Option<&'a mut Vec<NetId>>,
}

impl ClientReplicator {
    /// Reads which fields follow, and then them. Without a `copy`, they are read past.
    pub(super) fn read_fields(
        &mut self,
        world: &mut World,
        info: &TypeInfo,
        copy: Option<Place>,
        context: RecordContext,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        self.ignored_fields.clear();
        if context.is_whole() && input.read_bit()? {
            self.field_set.clear();
            for index in 0..info.fields.len() {
                self.field_set.insert(index);
            }
        } else {
            read_field_set(info.fields.len(), input, &mut self.field_set)?;
            if context.is_whole() {
                // A field that belongs to the first state alone is taken only once.
                let has_state = copy.is_some_and(|copy| self.replicas[copy.slot].has_state);
                for index in self.field_set.iter() {
                    self.ignored_fields.insert_if(index, input.read_bit()? && has_state);
                }
            }
        }
        self.read_listed_fields(world, info, copy, context, input)?;
        if let Some(copy) = copy.filter(|_| context.is_whole()) {
            self.replicas[copy.slot].has_state = true;
        }
        Ok(())
    }

    /// Reads the fields in `field_set`, and past those that are in `ignored_fields` too.
    #[inline(always)]
    pub(crate) fn read_listed_fields(
        &mut self,
        world: &mut World,
        info: &TypeInfo,
        copy: Option<Place>,
        context: RecordContext,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let is_fed = world.instance().has_feed();
        let Some((copy, object)) =
            copy.and_then(|it| Some((it, world.store_mut().members_at(it)?)))
        else {
            return self.skip_listed_fields(info, context, input);
        };
        if is_fed {
            self.replicas
                .note_change_if(copy.slot, self.field_set.len() > self.ignored_fields.len());
        }
        let replica = &mut self.replicas[copy.slot];
        let mut reader = FieldReader {
            fields: &info.fields,
            listed: &self.field_set,
            ignored: &self.ignored_fields,
            form: context.form,
            held: self.last_lanes.of(copy, info),
            notices: &mut replica.notices,
            input,
            result: Ok(()),
        };
        object.__read(&mut reader, 0);
        reader.result?;
        world.store_mut().note_updated_fields(copy);
        if info.irregular.iter().any(|&index| self.field_set.contains(index)) {
            self.read_irregular_fields(world, info, copy, context, input)?;
        }
        Ok(())
    }

    /// Reads the listed fields that are not stored as lanes.
    #[inline(never)]
    fn read_irregular_fields(
        &mut self,
        world: &mut World,
        info: &TypeInfo,
        copy: Place,
        context: RecordContext,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let id = world.store()[copy.slot].id;
        let mut object = world.store_mut().members_at(copy);
        for &index in info.irregular.iter().filter(|&&index| self.field_set.contains(index)) {
            let field = &info.fields[index];
            let Some(object) = object.as_mut().filter(|_| !self.ignored_fields.contains(index))
            else {
                skip_irregular(field, context, input, &mut self.memory)?;
                continue;
            };
            let refs = field.is_watched.then(|| {
                self.watched.push((index, Vec::new()));
                let last = self.watched.len() - 1;
                &mut self.watched[last].1
            });
            let replica = &mut self.replicas[copy.slot];
            let target = FieldTarget { value: field.get_mut(*object), replica, index, refs };
            let memory = &mut self.memory;
            if let Storage::Collection(at, codec) = &field.storage {
                read_collection(*at, codec, field, Some(target), context, input, memory)?;
            } else if read_blob(field, target, context, input, memory)? == BlobState::NewlyPatched {
                self.patched.push((id, index));
            }
        }
        while let Some((index, refs)) = self.watched.pop() {
            self.watches.update(world, copy.slot, index, refs, &mut self.encoders[0]);
            self.check_memory(world)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn skip_listed_fields(
        &mut self,
        info: &TypeInfo,
        context: RecordContext,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        for index in self.field_set.iter() {
            info.fields[index].skip_lanes(context.form, input)?;
        }
        for &index in info.irregular.iter().filter(|&&index| self.field_set.contains(index)) {
            skip_irregular(&info.fields[index], context, input, &mut self.memory)?;
        }
        Ok(())
    }
}

fn skip_irregular(
    field: &FieldInfo,
    context: RecordContext,
    input: &mut BitReader<'_>,
    memory: &mut MemoryAccount,
) -> Result<(), DecodeError> {
    if let Storage::Collection(at, codec) = &field.storage {
        return read_collection(*at, codec, field, None, context, input, memory);
    }
    skip_blob(field, context, input, memory)
}

#[inline(never)]
fn read_collection(
    at: usize,
    codec: &CollectionCodec,
    field: &FieldInfo,
    mut target: Option<FieldTarget<'_>>,
    context: RecordContext,
    input: &mut BitReader<'_>,
    memory: &mut MemoryAccount,
) -> Result<(), DecodeError> {
    let mut apply = |bits: BitReader<'_>, is_whole: bool| {
        let Some(FieldTarget { value, replica, index, refs }) = target.as_mut() else {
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
        let to = ApplyTarget {
            collection: &mut **value,
            changes,
            refs: refs.as_deref_mut(),
            limits: memory.values,
        };
        let shadow = &mut replica.collection_shadows[at];
        let kept = if is_whole { 0 } else { shadow.memory() };
        if is_whole { shadow.apply_whole(bits, to) } else { shadow.apply_batch(bits, to) }?;
        memory.set_field_bytes(&mut replica.memory_use, *index, shadow.memory());
        memory.note_decoded(shadow.memory().saturating_sub(kept))
    };
    if !input.read_bit()? {
        let len = input.read_small(COLLECTION_ORDER)?;
        return apply(input.take(len as usize)?, true);
    }
    read_batches(context, input, |batch| apply(batch, false))
}

/// Reads the batches of an edit log, and hands those that the client lacks to `apply`.
pub(super) fn read_batches(
    context: RecordContext,
    input: &mut BitReader<'_>,
    mut apply: impl FnMut(BitReader<'_>) -> Result<(), DecodeError>,
) -> Result<(), DecodeError> {
    for _ in 0..=MAX_BATCHES {
        if !input.read_bit()? {
            return Ok(());
        }
        let made = Tick(context.tick.0.saturating_sub(input.read_varying()?));
        let len = input.read_small(COLLECTION_ORDER)?;
        let batch = input.take(len as usize)?;
        // An earlier update may have brought it already.
        if made > context.had {
            apply(batch)?;
        }
    }
    Err(DecodeError::OverLimit("batches of a value's edits"))
}
