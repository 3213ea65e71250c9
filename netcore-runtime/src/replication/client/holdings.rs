//! Counts what a server makes its client hold, and refuses to hold more than the limits allow.
//!
//! An object weighs what it takes in place, and each of its fields what it last decoded to.

use smallvec::SmallVec;

use super::ClientReplicator;
use crate::limits::{Limit, Limits};
use crate::wire::{DecodeError, NetId, Slot, ValueLimits};
use crate::world::World;

/// About what the tables beside the world take for an object.
const OBJECT_BYTES: usize = 256;

/// What one copy counts for.
#[derive(Debug, Default)]
pub(super) struct Weight {
    /// 0 for an object that the client built itself.
    inline: usize,
    /// The fields that have pointed to something, in order. Most objects need no allocation for it.
    fields: SmallVec<[FieldWeight; 2]>,
}

#[derive(Debug)]
struct FieldWeight {
    field: u32,
    bytes: u32,
}

impl Weight {
    fn bytes(&self) -> usize {
        self.inline + self.fields.iter().map(|it| it.bytes as usize).sum::<usize>()
    }
}

#[derive(Debug)]
pub(super) struct Holdings {
    pub(super) values: ValueLimits,
    max_objects: usize,
    max_bytes: usize,
    objects: usize,
    bytes: usize,
    /// What was decoded in this frame, kept or not.
    decoded: usize,
    /// Torn-off objects count for as long as they live, which only the world knows.
    torn_off: Vec<(NetId, Weight)>,
    prune_at: usize,
}

/// No limits, as for a replay.
impl Default for Holdings {
    fn default() -> Self {
        Self {
            values: ValueLimits::default(),
            max_objects: usize::MAX,
            max_bytes: usize::MAX,
            objects: 0,
            bytes: 0,
            decoded: 0,
            torn_off: Vec::new(),
            prune_at: 0,
        }
    }
}

const TOO_MUCH: DecodeError = DecodeError::Exceeded(Limit::ReplicatedMemory);

impl Holdings {
    pub(super) fn new(limits: &Limits) -> Self {
        Self {
            values: ValueLimits::of(limits),
            max_objects: limits.replicated_objects,
            max_bytes: limits.replicated_memory,
            ..Self::default()
        }
    }

    /// A field now points to `bytes`.
    #[inline]
    pub(super) fn reweigh(&mut self, weight: &mut Weight, field: usize, bytes: usize) {
        let new = FieldWeight { field: field as u32, bytes: bytes as u32 };
        match weight.fields.binary_search_by_key(&new.field, |it| it.field) {
            Ok(at) => self.bytes -= std::mem::replace(&mut weight.fields[at], new).bytes as usize,
            Err(at) if bytes > 0 => weight.fields.insert(at, new),
            Err(_) => {}
        }
        self.bytes += bytes;
    }

    /// Counts what a value has decoded to, so that a frame's work has an end.
    #[inline]
    pub(super) fn note_decoded(&mut self, bytes: usize) -> Result<(), DecodeError> {
        self.decoded = self.decoded.saturating_add(bytes);
        if self.decoded > self.max_bytes { Err(TOO_MUCH) } else { Ok(()) }
    }

    pub(super) fn end_frame(&mut self) {
        self.decoded = 0;
    }

    pub(super) fn add(&mut self, weight: &Weight) {
        self.objects += usize::from(weight.inline > 0);
        self.bytes += weight.bytes();
    }

    pub(super) fn remove(&mut self, weight: &Weight) {
        self.objects -= usize::from(weight.inline > 0);
        self.bytes -= weight.bytes();
    }

    /// Goes on counting an object that is no longer a copy.
    pub(super) fn tear_off(&mut self, world: &World, id: NetId, weight: Weight) {
        if self.torn_off.len() >= self.prune_at {
            self.prune(world);
        }
        self.torn_off.push((id, weight));
    }

    fn prune(&mut self, world: &World) {
        let ended: Vec<_> = self.torn_off.extract_if(.., |(id, _)| !world.contains(*id)).collect();
        ended.iter().for_each(|(_, weight)| self.remove(weight));
        self.prune_at = 2 * self.torn_off.len() + 64;
    }
}

impl ClientReplicator {
    /// Counts an object that the server has made.
    pub(super) fn weigh_in(&mut self, world: &World, slot: Slot) {
        let weight = &mut self.replicas[slot].weight;
        weight.inline =
            world.store().inline_bytes(slot) + 8 * world.store().type_at(slot).lanes + OBJECT_BYTES;
        self.holdings.add(weight);
    }

    #[inline]
    pub(super) fn check_holdings(&mut self, world: &World) -> Result<(), DecodeError> {
        self.find_excess().or_else(|_| {
            self.holdings.prune(world);
            self.find_excess()
        })
    }

    #[inline]
    fn find_excess(&self) -> Result<(), DecodeError> {
        let Holdings { objects, bytes, max_objects, max_bytes, .. } = self.holdings;
        if objects > max_objects {
            Err(DecodeError::Exceeded(Limit::ReplicatedObjects))
        } else if bytes + self.entries.bytes() + self.watches.bytes() > max_bytes {
            Err(TOO_MUCH)
        } else {
            Ok(())
        }
    }
}
