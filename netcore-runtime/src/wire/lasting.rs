//! Names for objects that outlast a run of the server.
//!
//! Files hold these numbers, so the way to work them out never changes.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use super::describe::short_type_name;
use super::{
    DecodeError, Decoder, Describer, Encoder, Format, GroupCoder, NetValue, Part, WireType,
};

/// Set in the `high` half of the id of a level's object.
const PLACED: u64 = 1 << 63;

/// 128 bits, of which zero names nothing. It is kept in halves, as a `u128` would need padding.
///
/// A spawned object's is random. That of a level's actor has a hash of the level's and the type's names
/// in its high half, and its place among those actors in bits 32 to 63. The lowest 32 bits tell that
/// actor's static subobjects apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct LastingId {
    high: u64,
    low: u64,
}

/// FNV-1a, with a byte that no text holds after each piece.
fn stable_hash(pieces: [&[u8]; 2]) -> u64 {
    let bytes = pieces.into_iter().flat_map(|piece| piece.iter().copied().chain([0xff]));
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

impl LastingId {
    /// The id with this number.
    pub const fn from_bits(bits: u128) -> Self {
        Self { high: (bits >> 64) as u64, low: bits as u64 }
    }

    /// Its number.
    pub const fn to_bits(self) -> u128 {
        (self.high as u128) << 64 | self.low as u128
    }

    pub(crate) fn is_nothing(self) -> bool {
        self == Self::default()
    }

    /// A spawned object's id, from random bits.
    pub(crate) fn spawned(random: u128) -> Self {
        let Self { high, low } = Self::from_bits(random);
        Self { high: high & !PLACED, low }
    }

    /// The id of the first actor of a type in a level.
    pub(crate) fn first_placed(level: &str, type_name: &str) -> Self {
        Self { high: stable_hash([level.as_bytes(), type_name.as_bytes()]) | PLACED, low: 0 }
    }

    /// The id of the actor at `place` among those of this one's level and type.
    pub(crate) fn at_place(self, place: u32) -> Self {
        Self { low: u64::from(place) << 32, ..self }
    }

    /// The id of this level actor's static subobject that has `earlier` of its type before it.
    pub(crate) fn of_static(self, type_name: &str, earlier: u32) -> Self {
        let hash = stable_hash([type_name.as_bytes(), &earlier.to_le_bytes()]);
        Self { low: self.low | (hash >> 32).max(1), ..self }
    }

    /// For a level's object, the place of its actor.
    pub(crate) fn place(self) -> Option<u32> {
        (self.high & PLACED != 0).then_some((self.low >> 32) as u32)
    }
}

/// A reference to an actor or subobject that stays good across separate snapshots, unloading and
/// restarts of the server.
///
/// `World::lasting_ref` makes one, and `World::find_lasting` gives the [`NetRef`](super::NetRef) that
/// its target has now. It can be a replicated field, but only a server resolves it. The default never
/// resolves.
pub struct LastingRef<T: ?Sized> {
    pub(crate) id: LastingId,
    target: PhantomData<fn() -> Box<T>>,
}

impl<T: ?Sized> LastingRef<T> {
    pub(crate) const fn new(id: LastingId) -> Self {
        Self { id, target: PhantomData }
    }

    /// This reference as one to a `U`. It resolves to nothing if the object is of another type.
    pub const fn cast<U: ?Sized>(self) -> LastingRef<U> {
        LastingRef::new(self.id)
    }

    /// A number for it, to keep in a database or to name a file.
    pub const fn to_bits(self) -> u128 {
        self.id.to_bits()
    }

    /// The reverse of [`to_bits`](Self::to_bits).
    pub const fn from_bits(bits: u128) -> Self {
        Self::new(LastingId::from_bits(bits))
    }
}

impl<T: ?Sized + 'static> NetValue for LastingRef<T> {
    #[inline]
    fn encode(&self, out: &mut Encoder, _: &Format) {
        self.to_bits().encode(out, &Format::PLAIN);
    }

    #[inline]
    fn decode(input: &mut Decoder<'_>, _: &Format) -> Result<Self, DecodeError> {
        u128::decode(input, &Format::PLAIN).map(Self::from_bits)
    }

    fn describe(describer: &mut Describer<'_>, _: &Format) -> WireType {
        describer.structure::<Self>("LastingRef", &[Part::new("0", Format::PLAIN, u128::describe)])
    }

    #[inline]
    fn __groups<C: GroupCoder>(coder: &mut C, _: &Format) {
        u128::__groups(coder, &Format::PLAIN);
    }
}

impl<T: ?Sized> Clone for LastingRef<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for LastingRef<T> {}

impl<T: ?Sized> Default for LastingRef<T> {
    fn default() -> Self {
        Self::new(LastingId::default())
    }
}

impl<T: ?Sized> PartialEq for LastingRef<T> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<T: ?Sized> Eq for LastingRef<T> {}

impl<T: ?Sized> PartialOrd for LastingRef<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: ?Sized> Ord for LastingRef<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.id.cmp(&other.id)
    }
}

impl<T: ?Sized> Hash for LastingRef<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

/// `Chest@` and its number.
impl<T: ?Sized> fmt::Debug for LastingRef<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", short_type_name::<T>(), self.to_bits())
    }
}
