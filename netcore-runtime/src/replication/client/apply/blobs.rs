//! Reads a field whose values vary in shape, such as a `String` or a `Vec`: whole, or as a patch.
//!
//! Of a large value the client keeps the wire form, and patches apply to that. A patched value is
//! decoded once in a frame, however many patches came, and before any game code runs.

use super::fields::{FieldTarget, RecordContext, read_batches};
use crate::limits::Limit;
use crate::replication::client::ClientReplicator;
use crate::replication::client::state::{MemoryAccount, Replica};
use crate::schema::FieldInfo;
use crate::wire::{BitReader, DecodeError, Decoder, PatchedBits};
use crate::world::World;

/// The wire form of one large field.
#[derive(Debug)]
pub(crate) struct WireCopy {
    field: usize,
    bits: PatchedBits,
    /// The memory that its last decoding asked for.
    decoded_bytes: usize,
    /// It is newer than the field's value.
    is_patched: bool,
}

impl WireCopy {
    fn memory_use(&self) -> usize {
        self.decoded_bytes + self.bits.len() / 8
    }
}

/// What reading a field has done to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BlobState {
    Current,
    /// It has got its first patch of this frame, and waits for `decode_patched`.
    NewlyPatched,
}

/// Only an update can have a patch, so a first state has no bit for it.
#[inline]
fn read_is_patch(context: RecordContext, input: &mut BitReader<'_>) -> Result<bool, DecodeError> {
    Ok(!context.is_whole() && input.read_bit()?)
}

#[inline]
pub(super) fn read_blob(
    field: &FieldInfo,
    mut target: FieldTarget<'_>,
    context: RecordContext,
    input: &mut BitReader<'_>,
    memory: &mut MemoryAccount,
) -> Result<BlobState, DecodeError> {
    if read_is_patch(context, input)? {
        return patch(target.replica, target.index, context, input, memory);
    }
    let mut start = input.clone();
    let decoded_bytes = replace(field, &mut target, input, memory)?;
    let FieldTarget { replica, index, .. } = target;
    replica.wire_copies.retain(|copy| copy.field != index);
    let mut memory_use = decoded_bytes;
    let len = start.remaining() - input.remaining();
    if field.is_patched_at(len) {
        let bits = PatchedBits::read(start.take(len)?);
        let copy = WireCopy { field: index, bits, decoded_bytes, is_patched: false };
        memory_use = copy.memory_use();
        replica.wire_copies.push(copy);
    }
    memory.set_field_bytes(&mut replica.memory_use, index, memory_use);
    Ok(BlobState::Current)
}

pub(super) fn skip_blob(
    field: &FieldInfo,
    context: RecordContext,
    input: &mut BitReader<'_>,
    memory: &mut MemoryAccount,
) -> Result<(), DecodeError> {
    if read_is_patch(context, input)? {
        return read_batches(context, input, |_| Ok(()));
    }
    let bytes = Decoder::run_within(memory.values, input, |input| {
        (field.codec.decode)(input, &field.format).map(drop)
    })?;
    memory.note_decoded(bytes)
}

fn patch(
    replica: &mut Replica,
    index: usize,
    context: RecordContext,
    input: &mut BitReader<'_>,
    memory: &mut MemoryAccount,
) -> Result<BlobState, DecodeError> {
    let copy = replica.wire_copies.iter_mut().find(|copy| copy.field == index);
    let copy = copy.ok_or(DecodeError::Invalid("a patch of a value that is not here"))?;
    read_batches(context, input, |patch| copy.bits.apply(patch))?;
    if copy.bits.len() > memory.values.bits() {
        return Err(DecodeError::Exceeded(Limit::ValueBytes));
    }
    memory.set_field_bytes(&mut replica.memory_use, index, copy.memory_use());
    let was_patched = std::mem::replace(&mut copy.is_patched, true);
    Ok(if was_patched { BlobState::Current } else { BlobState::NewlyPatched })
}

/// Returns the memory that the new value asked for. A notify is told the value from before the
/// frame's first update.
#[inline(always)]
fn replace(
    field: &FieldInfo,
    target: &mut FieldTarget<'_>,
    input: &mut BitReader<'_>,
    memory: &mut MemoryAccount,
) -> Result<usize, DecodeError> {
    let notices = &mut target.replica.notices;
    let wants_old = field.notify && notices.iter().all(|(index, _)| *index != target.index);
    let bytes = Decoder::run_within(memory.values, input, |input| {
        if let Some(old) = (field.codec.replace)(target.value, input, &field.format, wants_old)? {
            notices.push((target.index, old));
        }
        Ok(())
    })?;
    memory.note_decoded(bytes)?;
    Ok(bytes)
}

impl ClientReplicator {
    /// Brings the fields that this frame's packets have patched up to date.
    pub(crate) fn decode_patched(&mut self, world: &mut World) -> Result<(), DecodeError> {
        while let Some((id, index)) = self.patched.pop() {
            let Some(slot) = world.store().find_with_unshown(id) else { continue };
            let catalog = world.store().catalog().clone();
            let field = &catalog.schema[world.store()[slot].class].fields[index];
            let replica = &mut self.replicas[slot];
            // A whole value may have come after the patch.
            let is_due = |copy: &WireCopy| copy.field == index && copy.is_patched;
            let Some(at) = replica.wire_copies.iter().position(is_due) else { continue };
            let Some(object) = world.store_mut().members_mut(slot) else { continue };

            let mut copy = replica.wire_copies.swap_remove(at);
            let mut target =
                FieldTarget { value: field.get_mut(object), replica, index, refs: None };
            let decoded = replace(field, &mut target, &mut copy.bits.reader(), &mut self.memory);
            copy.decoded_bytes = decoded?;
            copy.is_patched = false;
            self.memory.set_field_bytes(&mut replica.memory_use, index, copy.memory_use());
            replica.wire_copies.push(copy);

            if field.is_watched {
                self.watches.update(world, slot, index, Vec::new(), &mut self.encoders[0]);
            }
            self.check_memory(world)?;
        }
        Ok(())
    }
}
