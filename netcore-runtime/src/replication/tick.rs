//! The server's count of sends, which orders all updates.

use crate::connection::expand;
use crate::wire::{BitReader, BitWriter, DecodeError};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(crate) struct Tick(pub(crate) u64);

impl Tick {
    pub(super) const WIDTH: u32 = 32;
    /// Before every real tick.
    pub(super) const NEVER: Self = Self(0);
    /// Just below the wrap of the wire form, so that every session crosses it.
    pub(super) const FIRST: Self = Self((1 << Self::WIDTH) - 50);

    pub(super) fn next(self) -> Self {
        Self(self.0 + 1)
    }

    pub(super) fn previous(self) -> Self {
        Self(self.0 - 1)
    }

    pub(super) fn write(self, out: &mut BitWriter) {
        out.write(self.0, Self::WIDTH);
    }

    pub(super) fn read(input: &mut BitReader<'_>, near: Self) -> Result<Self, DecodeError> {
        Ok(Self(expand(input.read(Self::WIDTH)?, Self::WIDTH, near.0)))
    }
}
