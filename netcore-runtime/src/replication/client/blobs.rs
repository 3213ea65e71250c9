//! Reads a field whose values vary in shape, such as a `String` or a `Vec`: whole, or as a patch.
//!
//! Of a large value the client keeps the wire form, and patches apply to that. A patched value is
//! decoded once in a frame, however many patches came, and before any game code runs.

use super::ClientReplicator;
use super::fields::{Reading, Target, read_batches};
use super::holdings::Holdings;
use super::replica::Replica;
use crate::limits::Limit;
use crate::schema::FieldInfo;
use crate::wire::{BitReader, DecodeError, Decoder, PatchedBits};
use crate::world::World;

/// The wire form of one large field.
#[derive(Debug)]
pub(super) struct WireCopy {
    field: usize,
    bits: PatchedBits,
    /// The memory that its last decoding asked for.
    decoded_bytes: usize,
    /// It is newer than the field's value.
    is_patched: bool,
}

impl WireCopy {
    fn weight(&self) -> usize {
        self.decoded_bytes + self.bits.len() / 8
    }
}

/// What reading a field has done to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum BlobState {
    Current,
    /// It has got its first patch of this frame, and waits for `decode_patched`.
    NewlyPatched,
}

/// Only an update can have a patch, so a first state has no bit for it.
#[inline]
fn read_is_patch(reading: Reading, input: &mut BitReader<'_>) -> Result<bool, DecodeError> {
    Ok(!reading.is_whole() && input.read_bit()?)
}

#[inline]
pub(super) fn read_blob(
    field: &FieldInfo,
    mut target: Target<'_>,
    reading: Reading,
    input: &mut BitReader<'_>,
    holdings: &mut Holdings,
) -> Result<BlobState, DecodeError> {
    if read_is_patch(reading, input)? {
        return patch(target.replica, target.index, reading, input, holdings);
    }
    let mut start = input.clone();
    let decoded_bytes = replace(field, &mut target, input, holdings)?;
    let Target { replica, index, .. } = target;
    replica.wire_copies.retain(|copy| copy.field != index);
    let mut weight = decoded_bytes;
    let len = start.remaining() - input.remaining();
    if field.is_patched_at(len) {
        let bits = PatchedBits::read(start.take(len)?);
        let copy = WireCopy { field: index, bits, decoded_bytes, is_patched: false };
        weight = copy.weight();
        replica.wire_copies.push(copy);
    }
    holdings.reweigh(&mut replica.weight, index, weight);
    Ok(BlobState::Current)
}

pub(super) fn skip_blob(
    field: &FieldInfo,
    reading: Reading,
    input: &mut BitReader<'_>,
    holdings: &mut Holdings,
) -> Result<(), DecodeError> {
    if read_is_patch(reading, input)? {
        return read_batches(reading, input, |_| Ok(()));
    }
    let bytes = Decoder::run_within(holdings.values, input, |input| {
        (field.codec.decode)(input, &field.format).map(drop)
    })?;
    holdings.note_decoded(bytes)
}

fn patch(
    replica: &mut Replica,
    index: usize,
    reading: Reading,
    input: &mut BitReader<'_>,
    holdings: &mut Holdings,
) -> Result<BlobState, DecodeError> {
    let copy = replica.wire_copies.iter_mut().find(|copy| copy.field == index);
    let copy = copy.ok_or(DecodeError::Invalid("a patch of a value that is not here"))?;
    read_batches(reading, input, |patch| copy.bits.apply(patch))?;
    if copy.bits.len() > holdings.values.bits() {
        return Err(DecodeError::Exceeded(Limit::ValueBytes));
    }
    holdings.reweigh(&mut replica.weight, index, copy.weight());
    let was_patched = std::mem::replace(&mut copy.is_patched, true);
    Ok(if was_patched { BlobState::Current } else { BlobState::NewlyPatched })
}

/// Returns the memory that the new value asked for. A notify is told the value from before the
/// frame's first update.
#[inline(always)]
fn replace(
    field: &FieldInfo,
    target: &mut Target<'_>,
    input: &mut BitReader<'_>,
    holdings: &mut Holdings,
) -> Result<usize, DecodeError> {
    let notices = &mut target.replica.notices;
    let wants_old = field.notify && notices.iter().all(|(index, _)| *index != target.index);
    let bytes = Decoder::run_within(holdings.values, input, |input| {
        if let Some(old) = (field.codec.replace)(target.value, input, &field.format, wants_old)? {
            notices.push((target.index, old));
        }
        Ok(())
    })?;
    holdings.note_decoded(bytes)?;
    Ok(bytes)
}

impl ClientReplicator {
    /// Brings the fields that this frame's packets have patched up to date.
    pub(super) fn decode_patched(&mut self, world: &mut World) -> Result<(), DecodeError> {
        while let Some((id, index)) = self.patched.pop() {
            let Some(slot) = world.store().find(id) else { continue };
            let catalog = world.store().catalog().clone();
            let field = &catalog.schema[world.store()[slot].class].fields[index];
            let replica = &mut self.replicas[slot];
            // A whole value may have come after the patch.
            let is_due = |copy: &WireCopy| copy.field == index && copy.is_patched;
            let Some(at) = replica.wire_copies.iter().position(is_due) else { continue };
            let Some(object) = world.store_mut().members_mut(slot) else { continue };

            let mut copy = replica.wire_copies.swap_remove(at);
            let mut target = Target { value: field.get_mut(object), replica, index, refs: None };
            let decoded = replace(field, &mut target, &mut copy.bits.reader(), &mut self.holdings);
            copy.decoded_bytes = decoded?;
            copy.is_patched = false;
            self.holdings.reweigh(&mut replica.weight, index, copy.weight());
            replica.wire_copies.push(copy);

            if field.is_watched {
                self.watches.update(world, slot, index, Vec::new(), &mut self.encoders[0]);
            }
            self.check_holdings(world)?;
        }
        Ok(())
    }
}
