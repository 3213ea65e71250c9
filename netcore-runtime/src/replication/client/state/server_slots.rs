//! What a client knows about each of the server's slots.

use rustc_hash::FxHashMap;

use crate::interest::{OwnerFlags, SlotIndex};
use crate::replication::Tick;
use crate::schema::TypeIndex;
use crate::wire::{NetId, Slot, prefetch_at};
use crate::world::Place;

/// One of the server's slots. It outlives the actor, so that a late packet cannot spawn that again,
/// until the server says that no such packet counts. It fills one cache line, with all that a plain update needs.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct ServerSlot {
    /// The tick of the newest record applied.
    pub(crate) latest: Tick,
    /// The tick of the spawn that made the present copy.
    pub(crate) since: Tick,
    /// The actor in this world.
    pub(crate) copy: Option<Place>,
    /// The subobject that its updates mostly name, which spares looking it up by its id. It may be gone.
    pub(crate) usual_part: Option<Slot>,
    /// The last other one to be updated.
    pub(crate) other_part: Option<Slot>,
    /// Whether that was in the last update.
    was_other_part: bool,
    /// The owner flags that the copy has been given.
    pub(crate) applied: OwnerFlags,
    /// The newest owner flags received, with their tick. They may come before the spawn that they
    /// correct.
    received: OwnerFlags,
    received_at: Tick,
}

const _: () = assert!(size_of::<ServerSlot>() == 64);

impl ServerSlot {
    /// The entry of a copy that came with no spawn, and that no record up to `tick` is about.
    pub(crate) fn of(copy: Place, tick: Tick) -> Self {
        Self { copy: Some(copy), latest: tick, since: tick, ..Self::default() }
    }

    /// Notes which subobject an update names. One update of another does not displace the usual one.
    #[inline]
    pub(crate) fn on_part(&mut self, part: Option<Slot>) {
        if part == self.usual_part {
            self.was_other_part = false;
        } else if std::mem::take(&mut self.was_other_part) || self.usual_part.is_none() {
            self.other_part = std::mem::replace(&mut self.usual_part, part);
        } else {
            self.other_part = part;
            self.was_other_part = true;
        }
    }

    /// Notes the owner flags of some tick, and returns the newest.
    #[inline]
    pub(crate) fn on_owner_flags(&mut self, tick: Tick, owner_flags: OwnerFlags) -> OwnerFlags {
        if tick >= self.received_at {
            self.received = owner_flags;
            self.received_at = tick;
        }
        self.received
    }
}

#[derive(Default)]
pub(crate) struct ServerSlots {
    pub(crate) index: SlotIndex,
    server_slots: Vec<ServerSlot>,
    /// The slot of each entry.
    slots: Vec<Slot>,
    /// The actors that have ended in shown time, and whose removal has yet to come. Until then the
    /// server may repeat their last state, and reading past that takes their type.
    ended: FxHashMap<Slot, (NetId, TypeIndex)>,
}

impl ServerSlots {
    #[inline(always)]
    pub(crate) fn get(&self, slot: Slot) -> Option<&ServerSlot> {
        self.server_slots.get(self.index.get(slot)?)
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, slot: Slot) {
        if let Some(at) = self.index.get(slot) {
            prefetch_at(&self.server_slots, at);
        }
    }

    /// About how much memory it takes.
    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.server_slots.capacity() * size_of::<ServerSlot>()
            + self.slots.capacity() * size_of::<Slot>()
            + self.index.bytes()
    }

    /// The slot's entry, which is made if there is none.
    #[inline(always)]
    pub(crate) fn open(&mut self, slot: Slot) -> &mut ServerSlot {
        let at = self.index.get(slot).unwrap_or_else(|| self.add(slot));
        &mut self.server_slots[at]
    }

    /// Lets go of a copy that ends now, unless its removal has done that already.
    pub(crate) fn end_before_removal(&mut self, id: NetId, copy: Place) {
        let Some(at) = self.index.get(id.slot()) else { return };
        if self.server_slots[at].copy.take_if(|it| it.slot == copy.slot).is_some() {
            self.ended.insert(id.slot(), (id, copy.class));
        }
    }

    /// The actor of this slot that has ended before its removal, with its type.
    pub(crate) fn ended(&self, slot: Slot) -> Option<(NetId, TypeIndex)> {
        self.ended.get(&slot).copied()
    }

    pub(crate) fn forget_ended(&mut self, slot: Slot) {
        self.ended.remove(&slot);
    }

    /// Drops the entries that have no copy and no news after `resolved`. No payload up to that tick
    /// may be applied afterwards.
    pub(crate) fn drop_vacant(&mut self, resolved: Tick) {
        for at in (0..self.slots.len()).rev() {
            let ServerSlot { copy, latest, received_at, .. } = self.server_slots[at];
            let slot = self.slots[at];
            if copy.is_some() || latest.max(received_at) > resolved || self.ended(slot).is_some() {
                continue;
            }
            self.index.remove(slot);
            self.server_slots.swap_remove(at);
            self.slots.swap_remove(at);
            if let Some(&moved) = self.slots.get(at) {
                self.index.set(moved, at);
            }
        }
    }

    fn add(&mut self, slot: Slot) -> usize {
        self.slots.push(slot);
        self.index.set(slot, self.server_slots.len());
        self.server_slots.push(ServerSlot::default());
        self.server_slots.len() - 1
    }
}
