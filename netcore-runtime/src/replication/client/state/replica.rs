//! What a client keeps beside each copy: its collections and large values in wire form, and what
//! game code is yet to be told.

use std::ops::{Index, IndexMut};

use super::memory::MemoryUse;
use crate::replication::client::ClientReplicator;
use crate::replication::client::apply::WireCopy;
use crate::replication::client::shown::PartRemoval;
use crate::replication::record::Removal;
use crate::schema::{BoxedValue, CollectionShadow, Storage, TypeInfo};
use crate::wire::{NetId, Slot, Tick};
use crate::world::{NetRole, World};

/// An actor's owner and role before this frame's updates.
#[derive(Debug, Clone, Copy)]
pub(crate) struct OwnerAndRole {
    pub(crate) owner: Option<NetId>,
    pub(crate) role: NetRole,
}

#[derive(Default)]
pub(crate) struct Replica {
    pub(crate) collection_shadows: Box<[Box<dyn CollectionShadow>]>,
    pub(crate) wire_copies: Vec<WireCopy>,
    /// It has been sent a whole state, so that initial fields are not applied again.
    pub(crate) has_state: bool,
    /// The fields with a notify that arrived in this frame, each with what the notify is told.
    pub(crate) notices: Vec<(usize, BoxedValue)>,
    /// For a subobject: the tick of the last record that gave its parent.
    pub(crate) placed_at: Tick,
    /// For a subobject: the last complete list did not have it.
    pub(crate) is_unlisted: bool,
    /// For a subobject: it is removed, and ends when its actor's waiting calls have run.
    pub(crate) waiting_removal: Option<PartRemoval>,
    /// For an actor: it is in the list of updated actors.
    pub(crate) is_updated: bool,
    /// An update of this frame spoke of its subobjects.
    pub(crate) has_part_updates: bool,
    /// `Some` if an update of this frame may have changed its owner or role.
    pub(crate) before: Option<OwnerAndRole>,
    pub(crate) removal: Option<Removal>,
    pub(crate) memory_use: MemoryUse,
}

impl Replica {
    pub(crate) fn new(info: &TypeInfo) -> Self {
        let collection_shadows = info.fields.iter().filter_map(|field| match &field.storage {
            Storage::Collection(_, codec) => Some((codec.new_shadow)(field.format)),
            _ => None,
        });
        Self { collection_shadows: collection_shadows.collect(), ..Self::default() }
    }
}

/// By the slot in this world. Other slots have an empty replica.
#[derive(Default)]
pub(crate) struct Replicas {
    replicas: Vec<Replica>,
    /// Whether the feed is yet to hear of a change. It is kept apart, as most updates need nothing
    /// else of the replica, and would have to fetch that from memory.
    is_changed: Vec<bool>,
}

impl Replicas {
    pub(crate) fn set(&mut self, slot: Slot, replica: Replica) {
        if self.replicas.len() <= slot.index() {
            self.replicas.resize_with(slot.index() + 1, Replica::default);
            self.is_changed.resize(slot.index() + 1, false);
        }
        self[slot] = replica;
        self.is_changed[slot.index()] = false;
    }

    #[inline]
    pub(crate) fn note_change_if(&mut self, slot: Slot, is_changed: bool) {
        self.is_changed[slot.index()] |= is_changed;
    }

    #[inline]
    pub(crate) fn take_change(&mut self, slot: Slot) -> bool {
        std::mem::take(&mut self.is_changed[slot.index()])
    }
}

impl Index<Slot> for Replicas {
    type Output = Replica;

    #[inline]
    fn index(&self, slot: Slot) -> &Replica {
        &self.replicas[slot.index()]
    }
}

impl IndexMut<Slot> for Replicas {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut Replica {
        &mut self.replicas[slot.index()]
    }
}

impl ClientReplicator {
    /// Sets up what is kept beside a copy that has just come.
    pub(crate) fn add_replica(&mut self, world: &World, slot: Slot) {
        self.init_replica(world, slot);
        self.arrived.push(world.store()[slot].id);
    }

    pub(crate) fn init_replica(&mut self, world: &World, slot: Slot) {
        let info = world.store().type_at(slot);
        self.replicas.set(slot, Replica::new(info));
        self.last_lanes.add(world.store().place(slot), info);
    }

    /// Watches the references in a copy whose values came with no update: a level's actor, or one
    /// from the last map. Their targets may arrive before the copy's first update does.
    pub(crate) fn watch_references(&mut self, world: &World, slot: Slot) {
        for (index, field) in world.store().type_at(slot).fields.iter().enumerate() {
            if field.is_watched {
                self.watches.update(world, slot, index, Vec::new(), &mut self.encoders[0]);
            }
        }
    }
}
