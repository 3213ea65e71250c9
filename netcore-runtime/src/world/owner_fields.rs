//! What `netcore` does to a [`World`] for the fields that have `authority = Owner`: it reaches them
//! without knowing their types, and holds their values to the limits of a call's arguments.

use std::any::Any;
use std::ops::Add;

use crate::schema::{BoxedValue, OwnerAuthority};
use crate::wire::{
    BitReader, DecodeError, Decoder, EncodeError, Encoder, Format, NetId, NetRef, PackedBytes,
    Slot, ValueLimits,
};
use crate::world::World;
use crate::world::instance::Change;
use crate::world::store::{Life, Topic};
use crate::world::types::Replicate;

/// What a call takes beside one of its values, at most.
const OVERHEAD: CallSize = CallSize { bytes: 48, memory: 256 };

/// One object's field that has `authority = Owner`.
#[derive(Debug, Clone, Copy)]
pub struct OwnerField {
    /// The actor or subobject that has it.
    pub object: NetId,
    /// Its place among the fields of that object's type.
    pub index: usize,
    /// How its value is sent.
    pub format: Format,
    /// As [`OwnerAuthority::rules`].
    pub rules: &'static (dyn Any + Send + Sync),
}

/// What some values take of the limits on one call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct CallSize {
    /// On the wire.
    pub bytes: usize,
    memory: usize,
}

/// A value as bytes, which a call can carry.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PackedValue {
    /// Its wire form.
    pub bytes: PackedBytes,
    /// What it adds to that call.
    pub size: CallSize,
}

impl OwnerField {
    /// Those of one object.
    pub fn all_of(world: &World, object: NetId) -> impl Iterator<Item = Self> {
        world.store.find(object).into_iter().flat_map(|slot| Self::all_at(world, slot))
    }

    /// On a server, those that may have been written or changed hands since the last send.
    pub fn all_touched(world: &World) -> Vec<Self> {
        let store = &world.store;
        let marked = store.marked();
        let touched = store.touched().iter().flat_map(|&actor| store.subtree(actor));
        let slots = marked.iter().copied().chain(touched);
        let fields = slots.flat_map(|slot| Self::all_at(world, slot));
        fields.filter(|field| store.contains(field.object)).collect()
    }

    fn all_at(world: &World, slot: Slot) -> impl Iterator<Item = Self> {
        let info = world.store.type_at(slot);
        let object = world.store[slot].id;
        info.owner_fields.iter().map(move |&(index, OwnerAuthority { rules, .. })| Self {
            object,
            index,
            format: info.fields[index].format,
            rules,
        })
    }

    /// Its name in the schema. It is empty once the object is gone.
    pub fn name(self, world: &World) -> &str {
        self.slot(world).map_or("", |slot| &world.store.type_at(slot).fields[self.index].name)
    }

    /// The object's slot. Its id may have gone to another type since, in another world of the instance.
    fn slot(self, world: &World) -> Option<Slot> {
        let is_same = |field: Self| field.index == self.index;
        world.store.find(self.object).filter(|&slot| Self::all_at(world, slot).any(is_same))
    }

    /// The field.
    pub fn get(self, world: &World) -> Option<&dyn Any> {
        let slot = self.slot(world)?;
        Some(world.store.type_at(slot).fields[self.index].get(world.store.members(slot)?))
    }

    /// The field, to write to without marking.
    pub fn get_mut(self, world: &mut World) -> Option<&mut dyn Any> {
        let place = world.store.place(self.slot(world)?);
        let (info, object) = world.store.described_value(place)?;
        Some(info.fields[self.index].get_mut(object))
    }

    /// The struct that declares the field.
    pub fn holder(self, world: &World) -> Option<&dyn Any> {
        let slot = self.slot(world)?;
        Some(world.store.type_at(slot).fields[self.index].holder(world.store.members(slot)?))
    }

    /// Counts its object as written.
    pub fn mark(self, world: &World) {
        if let Some(slot) = self.slot(world) {
            world.store.mark_all_fields(slot);
        }
    }

    /// Whether it may have been written since the last send.
    pub fn is_marked(self, world: &World) -> bool {
        self.slot(world).is_some_and(|slot| {
            world.store.marks_of(slot) & world.store.type_at(slot).fields[self.index].mark != 0
        })
    }

    /// Whether its object has begun play.
    pub fn has_begun(self, world: &World) -> bool {
        self.slot(world).is_some_and(|slot| world.store[slot].life == Life::Playing)
    }

    /// On a client, tells the feed that the field has changed, as no update does that on its owner.
    pub fn report_change(self, world: &mut World) {
        if self.has_begun(world) {
            world.instance.report(Change::Changed(self.object));
        }
    }

    /// Runs the field's notify if it is due: now, or as soon as the object is free.
    pub fn notify(self, world: &mut World, old: BoxedValue, is_changed: bool) {
        let Some(slot) = self.slot(world) else { return };
        let field = &world.store.type_at(slot).fields[self.index];
        if field.notify && (is_changed || field.notify_always) {
            world.wait(slot, Box::new(move |world, slot| world.notify(slot, self.index, old)));
            world.run_waiting();
        }
    }

    /// What `encode` writes, as bytes.
    ///
    /// # Errors
    /// If a call could not carry them.
    pub fn pack(
        self,
        world: &World,
        encode: impl FnOnce(&mut Encoder),
    ) -> Result<PackedValue, EncodeError> {
        let (packed, is_clamped) = {
            let encoder = &mut world.outbox.borrow_mut().scratch;
            encoder.run(encode)?;
            let bytes = PackedBytes::from_slice(encoder.bits.as_bytes());
            // The server decodes the bytes first, and then the value, each within the limit.
            let memory = encoder.decoded_bytes().max(bytes.len());
            let size = CallSize { bytes: bytes.len(), memory } + OVERHEAD;
            (PackedValue { bytes, size }, encoder.clamped)
        };
        if is_clamped {
            self.warn(world, "clamped", "was outside its range, and is sent clamped");
        }
        packed.size.fits(world).then_some(packed).ok_or(EncodeError::TooLarge)
    }

    /// Logs a sentence about the field, once for each `topic`.
    pub fn warn(self, world: &World, topic: &'static str, text: impl std::fmt::Display) {
        let Some(slot) = self.slot(world) else { return };
        let class = world.store[slot].class;
        if world.store.is_new_warning(Topic::Field { what: topic, class, field: self.index }) {
            let type_name = world.store.type_at(slot).name;
            let label = world.store.label(slot);
            tracing::warn!("{type_name}::{} of {label} {text}", self.name(world));
        }
    }
}

impl CallSize {
    /// Whether one call can carry so much.
    pub fn fits(self, world: &World) -> bool {
        let limits = world.outbox().scratch.limits;
        self.bytes * 8 <= limits.bits() && self.memory <= limits.memory()
    }
}

impl Add for CallSize {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { bytes: self.bytes + other.bytes, memory: self.memory + other.memory }
    }
}

/// Decodes the packed values of one call. Together they have the limits of its arguments.
#[derive(Debug)]
pub struct Unpacker {
    limits: ValueLimits,
    decoded_bytes: usize,
}

impl Unpacker {
    /// One that has decoded nothing yet.
    pub fn new(world: &World) -> Self {
        Self { limits: world.outbox().scratch.limits, decoded_bytes: 0 }
    }

    /// Has `decode` read bytes that nobody vouches for.
    ///
    /// # Errors
    /// If they are malformed, or over a limit.
    pub fn unpack<T>(
        &mut self,
        bytes: &[u8],
        decode: impl FnOnce(&mut Decoder<'_>) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        let memory = self.limits.memory().saturating_sub(self.decoded_bytes);
        let mut input = Decoder::within(self.limits.with_memory(memory), BitReader::new(bytes));
        let value = decode(&mut input)?;
        self.decoded_bytes += input.decoded_bytes();
        Ok(value)
    }

    /// In the body of a client's call, counts the memory towards `Limits::client_memory_per_second`.
    pub fn charge_caller(self, world: &mut World) {
        world.outbox_mut().unpacked_bytes += self.decoded_bytes;
    }
}

/// An object, to write only the fields that are not replicated. That marks nothing.
pub fn unreplicated_state<T: Replicate>(world: &mut World, object: NetRef<T>) -> Option<&mut T> {
    let slot = world.store.find(object.id())?;
    (world.store.members_mut(slot)? as &mut dyn Any).downcast_mut()
}
