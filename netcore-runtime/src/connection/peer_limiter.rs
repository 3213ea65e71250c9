//! Keeps this end within the rates that the other end accepts. Unlike the budget, it holds for
//! every packet.

use std::time::Duration;

use super::MAX_PACKET_BYTES;
use crate::limits::{Rates, TokenBucket};

#[derive(Debug, Clone, Copy)]
pub(crate) struct PeerRateLimiter {
    packets: TokenBucket,
    bytes: TokenBucket,
}

impl PeerRateLimiter {
    pub(crate) fn new(rates: Rates) -> Self {
        Self {
            packets: TokenBucket::of_sender(rates.packets, 1),
            bytes: TokenBucket::of_sender(rates.bytes, MAX_PACKET_BYTES),
        }
    }

    /// How many packets may leave now, however full.
    #[inline]
    pub(super) fn room(&mut self, now: Duration) -> usize {
        self.packets.refill_at(now);
        self.bytes.refill_at(now);
        self.packets.left().min(self.bytes.left() / MAX_PACKET_BYTES)
    }

    #[inline]
    pub(super) fn on_sent(&mut self, bytes: usize) {
        self.packets.spend(1);
        self.bytes.spend(bytes);
    }
}
