//! Counts what a server makes its client hold, and refuses to hold more than the limits allow.
//!
//! An object counts for its own size, and each of its fields for the heap memory that it last
//! decoded to.

use smallvec::SmallVec;

use crate::limits::{Limit, Limits};
use crate::replication::client::ClientReplicator;
use crate::wire::{DecodeError, NetId, Slot, ValueLimits};
use crate::world::World;

/// About what the tables beside the world take for an object.
const OBJECT_BYTES: usize = 256;

/// What one copy counts for.
#[derive(Debug, Default)]
pub(crate) struct MemoryUse {
    /// 0 for an object that the client built itself.
    inline: usize,
    /// The fields that have pointed to something, in order. Most objects need no allocation for it.
    fields: SmallVec<[FieldMemory; 2]>,
}

#[derive(Debug)]
struct FieldMemory {
    field: u32,
    bytes: u32,
}

impl MemoryUse {
    fn bytes(&self) -> usize {
        self.inline + self.fields.iter().map(|it| it.bytes as usize).sum::<usize>()
    }
}

#[derive(Debug)]
pub(crate) struct MemoryAccount {
    pub(crate) values: ValueLimits,
    max_objects: usize,
    max_bytes: usize,
    objects: usize,
    bytes: usize,
    /// What was decoded in this frame, kept or not.
    decoded: usize,
    /// Torn-off objects count for as long as they live, which only the world knows.
    torn_off: Vec<(NetId, MemoryUse)>,
    prune_at: usize,
}

/// No limits, as for a replay.
impl Default for MemoryAccount {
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

impl MemoryAccount {
    pub(crate) fn new(limits: &Limits) -> Self {
        Self {
            values: ValueLimits::of(limits),
            max_objects: limits.replicated_objects,
            max_bytes: limits.replicated_memory,
            ..Self::default()
        }
    }

    /// A field now points to `bytes`.
    #[inline]
    pub(crate) fn set_field_bytes(
        &mut self,
        memory_use: &mut MemoryUse,
        field: usize,
        bytes: usize,
    ) {
        let new = FieldMemory { field: field as u32, bytes: bytes as u32 };
        match memory_use.fields.binary_search_by_key(&new.field, |it| it.field) {
            Ok(at) => {
                self.bytes -= std::mem::replace(&mut memory_use.fields[at], new).bytes as usize
            }
            Err(at) if bytes > 0 => memory_use.fields.insert(at, new),
            Err(_) => {}
        }
        self.bytes += bytes;
    }

    /// Counts what a value has decoded to, so that a frame's work has an end.
    #[inline]
    pub(crate) fn note_decoded(&mut self, bytes: usize) -> Result<(), DecodeError> {
        self.decoded = self.decoded.saturating_add(bytes);
        if self.decoded > self.max_bytes { Err(TOO_MUCH) } else { Ok(()) }
    }

    pub(crate) fn end_frame(&mut self) {
        self.decoded = 0;
    }

    pub(crate) fn add(&mut self, memory_use: &MemoryUse) {
        self.objects += usize::from(memory_use.inline > 0);
        self.bytes += memory_use.bytes();
    }

    pub(crate) fn remove(&mut self, memory_use: &MemoryUse) {
        self.objects -= usize::from(memory_use.inline > 0);
        self.bytes -= memory_use.bytes();
    }

    /// Goes on counting an object that is no longer a copy.
    pub(crate) fn tear_off(&mut self, world: &World, id: NetId, memory_use: MemoryUse) {
        if self.torn_off.len() >= self.prune_at {
            self.prune(world);
        }
        self.torn_off.push((id, memory_use));
    }

    fn prune(&mut self, world: &World) {
        let ended: Vec<_> = self.torn_off.extract_if(.., |(id, _)| !world.contains(*id)).collect();
        for (_, memory_use) in &ended {
            self.remove(memory_use);
        }
        self.prune_at = 2 * self.torn_off.len() + 64;
    }
}

impl ClientReplicator {
    /// Counts an object that the server has made.
    pub(crate) fn count_object(&mut self, world: &World, slot: Slot) {
        let memory_use = &mut self.replicas[slot].memory_use;
        memory_use.inline =
            world.store().inline_bytes(slot) + 8 * world.store().type_at(slot).lanes + OBJECT_BYTES;
        self.memory.add(memory_use);
    }

    #[inline]
    pub(crate) fn check_memory(&mut self, world: &World) -> Result<(), DecodeError> {
        self.find_excess().or_else(|_| {
            self.memory.prune(world);
            self.find_excess()
        })
    }

    #[inline]
    fn find_excess(&self) -> Result<(), DecodeError> {
        let MemoryAccount { objects, bytes, max_objects, max_bytes, .. } = self.memory;
        if objects > max_objects {
            Err(DecodeError::Exceeded(Limit::ReplicatedObjects))
        } else if bytes + self.server_slots.bytes() + self.watches.bytes() > max_bytes {
            Err(TOO_MUCH)
        } else {
            Ok(())
        }
    }
}
