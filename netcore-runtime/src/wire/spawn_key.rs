//! The name that a client and a server both give an actor before it has the server's id.

use super::{BitReader, BitWriter, DecodeError, NetId};

/// Stands for an actor in a way that every machine works out for itself.
///
/// That of a predicted spawn is a hash of its type, its spawner, its tick and its place among the spawner's
/// spawns of that tick. Keys are ordered by the tick's low bits first, so older spawns mostly come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpawnKey(u64);

impl SpawnKey {
    const HASH_BITS: u32 = 40;

    /// That of an actor which no tick has spawned.
    pub fn of_id(id: NetId) -> Self {
        Self(u64::from(id.slot().0) << 32 | u64::from(id.age()))
    }

    /// That of a spawn by this actor.
    pub fn of_spawn(self, tick: u64, place: u32, type_name: &str) -> Self {
        let parts =
            [self.0, tick, place.into()].into_iter().chain(type_name.bytes().map(u64::from));
        let hash = parts.fold(0, |hash, part| mix(hash ^ part));
        Self(tick << Self::HASH_BITS | hash >> (64 - Self::HASH_BITS))
    }

    pub(crate) fn write(self, out: &mut BitWriter) {
        out.write(self.0, 64);
    }

    pub(crate) fn read(input: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        input.read(64).map(Self)
    }
}

/// Spreads each bit over the word, in the same way on every platform.
fn mix(word: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let word = (word ^ word >> 32).wrapping_add(1).wrapping_mul(ODD);
    (word ^ word >> 29).wrapping_mul(ODD)
}
