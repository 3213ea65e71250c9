//! What a client keeps beside each copy: its collections and large values in wire form, and what
//! game code is yet to be told.

use std::ops::{Index, IndexMut};

use super::blobs::WireCopy;
use super::holdings::Weight;
use crate::replication::record::Removal;
use crate::schema::{BoxedValue, CollectionShadow, Storage, TypeInfo};
use crate::wire::{NetId, Slot};
use crate::world::NetRole;

/// An actor's owner and role before this frame's updates.
#[derive(Debug, Clone, Copy)]
pub(super) struct Before {
    pub(super) owner: Option<NetId>,
    pub(super) role: NetRole,
}

#[derive(Default)]
pub(super) struct Replica {
    pub(super) mirrors: Box<[Box<dyn CollectionShadow>]>,
    pub(super) wire_copies: Vec<WireCopy>,
    /// It has been sent a whole state, so that initial fields are not applied again.
    pub(super) has_state: bool,
    pub(super) is_changed: bool,
    /// The fields with a notify that arrived in this frame, each with what the notify is told.
    pub(super) notices: Vec<(usize, BoxedValue)>,
    /// For a subobject: the last complete list did not have it.
    pub(super) is_unlisted: bool,
    /// For an actor: it is in the list of updated actors.
    pub(super) is_updated: bool,
    /// An update of this frame spoke of its subobjects.
    pub(super) has_news_of_parts: bool,
    /// `Some` if an update of this frame may have changed its owner or role.
    pub(super) before: Option<Before>,
    pub(super) removal: Option<Removal>,
    pub(super) weight: Weight,
}

impl Replica {
    pub(super) fn new(info: &TypeInfo) -> Self {
        let mirrors = info.fields.iter().filter_map(|field| match &field.storage {
            Storage::Collection(_, codec) => Some((codec.new_shadow)(field.format)),
            _ => None,
        });
        Self { mirrors: mirrors.collect(), ..Self::default() }
    }
}

/// By the slot in this world. Other slots have an empty replica.
#[derive(Default)]
pub(super) struct Replicas(Vec<Replica>);

impl Replicas {
    pub(super) fn set(&mut self, slot: Slot, replica: Replica) {
        if self.0.len() <= slot.index() {
            self.0.resize_with(slot.index() + 1, Replica::default);
        }
        self[slot] = replica;
    }
}

impl Index<Slot> for Replicas {
    type Output = Replica;

    #[inline]
    fn index(&self, slot: Slot) -> &Replica {
        &self.0[slot.index()]
    }
}

impl IndexMut<Slot> for Replicas {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut Replica {
        &mut self.0[slot.index()]
    }
}
