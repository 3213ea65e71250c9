//! Names for objects that mean the same on every machine.
//!
//! An id is a slot and the generation of that slot's occupant. A slot whose generations run out is
//! retired, so an id never names a second object.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;

use super::DecodeError;
use super::bits::{BitReader, BitWriter};
use super::describe::short_type_name;

/// How many actors and subobjects a world can hold at once.
pub(crate) const MAX_SLOTS: u32 = (1 << 24) - 1;
/// Set in the generation of an id that a client made for itself.
const LOCAL: u32 = 1 << 31;
const SLOT_ORDER: u32 = 9;

/// A place in a world's table of objects. On the server it is the slot of the object's id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Slot(pub(crate) u32);

impl Slot {
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// An actor or subobject of any type. It names the same object on every machine.
///
/// The default names nothing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NetId {
    slot: Slot,
    generation: NonZeroU32,
}

impl NetId {
    /// This id as a reference to a `T`. It resolves to nothing if the object is of another type.
    #[inline]
    pub fn cast<T: ?Sized>(self) -> NetRef<T> {
        NetRef { id: self, target: PhantomData }
    }

    /// The id of a slot's first occupant.
    pub(crate) fn first(slot: Slot) -> Self {
        Self { slot, generation: NonZeroU32::MIN }
    }

    /// The id of the slot's next occupant, unless the slot must retire.
    pub(crate) fn successor(self) -> Option<Self> {
        let generation = self.generation.get() & !LOCAL;
        (generation < LOCAL - 1)
            .then(|| Self { generation: NonZeroU32::MIN.saturating_add(generation), ..self })
    }

    /// The id of this generation in another slot.
    pub(crate) fn in_slot(self, slot: Slot) -> Self {
        Self { slot, ..self }
    }

    /// How many occupants its slot has had before.
    pub(crate) fn age(self) -> u32 {
        (self.generation.get() & !LOCAL) - 1
    }

    /// The id of a slot's occupant after `age` others.
    pub(crate) fn aged(slot: Slot, age: u32) -> Self {
        Self { slot, generation: NonZeroU32::MIN.saturating_add(age) }
    }

    /// This id, moved out of the range that servers use.
    pub(crate) fn into_local(self) -> Self {
        Self { generation: self.generation | LOCAL, ..self }
    }

    #[inline]
    pub(crate) fn is_local(self) -> bool {
        self.generation.get() & LOCAL != 0
    }

    #[inline]
    pub(crate) fn slot(self) -> Slot {
        self.slot
    }

    /// A client's own id would name something else on another client, so it leaves as nothing.
    #[inline]
    pub(crate) fn write(self, out: &mut BitWriter) {
        let id = if self.is_local() { Self::default() } else { self };
        id.write_any(out);
    }

    /// As `write`, for bits that stay on this machine, where a client's own id keeps its meaning.
    #[inline]
    pub(super) fn write_any(self, out: &mut BitWriter) {
        out.write_small(self.slot.0, SLOT_ORDER);
        self.write_generation(out);
    }

    pub(super) fn read_any(input: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let slot = Slot(input.read_small(SLOT_ORDER)?);
        Ok(Self::aged(slot, input.read_small(0)?))
    }

    #[inline]
    pub(crate) fn write_generation(self, out: &mut BitWriter) {
        out.write_small(self.generation.get() - 1, 0);
    }

    #[inline]
    pub(crate) fn read(input: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        Self::read_generation(Slot(input.read_small(SLOT_ORDER)?), input)
    }

    #[inline]
    pub(crate) fn read_generation(
        slot: Slot,
        input: &mut BitReader<'_>,
    ) -> Result<Self, DecodeError> {
        let id = Self { slot, generation: NonZeroU32::MIN.saturating_add(input.read_small(0)?) };
        if id.is_local() || slot.0 > MAX_SLOTS {
            return Err(DecodeError::Invalid("an object's id"));
        }
        Ok(id)
    }
}

impl Default for NetId {
    fn default() -> Self {
        Self::first(Slot(MAX_SLOTS))
    }
}

/// `#41`, or `#41.2` for the slot's second occupant.
impl fmt::Display for NetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::default() {
            return f.write_str("#none");
        }
        write!(f, "#{}{}", if self.is_local() { "local" } else { "" }, self.slot.0)?;
        match self.generation.get() & !LOCAL {
            1 => Ok(()),
            generation => write!(f, ".{generation}"),
        }
    }
}

impl fmt::Debug for NetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A reference to an actor or subobject of type `T`. It can be stored, replicated and sent. `T` may
/// also be the `dyn` of an `#[rpcs]` trait.
///
/// It resolves to nothing while its target is absent, and never to a newer object once its target
/// is destroyed. The default never resolves.
pub struct NetRef<T: ?Sized> {
    id: NetId,
    target: PhantomData<fn() -> Box<T>>,
}

impl<T: ?Sized> NetRef<T> {
    /// The id, without the type.
    #[inline]
    pub fn id(self) -> NetId {
        self.id
    }
}

impl<T: ?Sized> From<NetRef<T>> for NetId {
    #[inline]
    fn from(reference: NetRef<T>) -> Self {
        reference.id
    }
}

impl<T: ?Sized> Clone for NetRef<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for NetRef<T> {}

impl<T: ?Sized> Default for NetRef<T> {
    fn default() -> Self {
        NetId::default().cast()
    }
}

impl<T: ?Sized> PartialEq for NetRef<T> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<T: ?Sized> Eq for NetRef<T> {}

impl<T: ?Sized> PartialOrd for NetRef<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: ?Sized> Ord for NetRef<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.id.cmp(&other.id)
    }
}

impl<T: ?Sized> Hash for NetRef<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

/// `Hero#41`.
impl<T: ?Sized> fmt::Debug for NetRef<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", short_type_name::<T>(), self.id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_retires_before_its_ids_would_look_local() {
        let generation = NonZeroU32::new(LOCAL - 2).unwrap();
        let last = NetId { slot: Slot(3), generation }.successor().unwrap();
        assert!(!last.is_local());
        assert_eq!(last.successor(), None);
        assert_eq!(last.into_local().successor(), None);
    }
}
