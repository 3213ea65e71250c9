//! Each map that a link lives through gets a connection of its own, so that no packet of one map,
//! however late, is taken for another's.

use super::Connection;
use super::packet::{self, Opened};
use crate::wire::{BitReader, BitWriter, DecodeError};

/// Which of a link's connections a packet belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Epoch(u8);

impl Epoch {
    const WIDTH: u32 = 4;
    const COUNT: u8 = 1 << Self::WIDTH;
    /// How far a server may get ahead of a client, which takes any other epoch for an old one.
    pub(crate) const MAX_LEAD: u8 = Self::COUNT / 2 - 1;

    pub(crate) fn next(self) -> Self {
        Self((self.0 + 1) % Self::COUNT)
    }

    pub(crate) fn is_after(self, other: Self) -> bool {
        (1..=Self::MAX_LEAD).contains(&(self.0.wrapping_sub(other.0) % Self::COUNT))
    }

    /// `None` for a farewell, which is of every epoch, and for what is no packet.
    #[inline]
    pub(crate) fn of(datagram: &[u8]) -> Option<Self> {
        match packet::open(datagram) {
            Ok(Opened::Data(mut input)) => Self::read(&mut input).ok(),
            _ => None,
        }
    }

    pub(super) fn write(self, out: &mut BitWriter) {
        out.write(self.0.into(), Self::WIDTH);
    }

    pub(super) fn read(input: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        Ok(Self(input.read(Self::WIDTH)? as u8))
    }
}

impl Connection {
    /// Makes this new connection the one that follows `old`, with what that knew of the link.
    pub(crate) fn inheriting_from(mut self, old: &mut Self, epoch: Epoch) -> Self {
        self.epoch = epoch;
        self.traffic = old.traffic;
        self.sent.lost = old.sent.lost;
        self.unreliable.dropped = old.unreliable.dropped;
        self.idle_keep_alive = old.idle_keep_alive;
        self.peer_limiter = old.peer_limiter;
        self.rtt = std::mem::take(&mut old.rtt);
        self
    }
}
