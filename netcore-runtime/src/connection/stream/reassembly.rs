//! How much a connection holds of what has come in pieces.

use crate::connection::Connection;
use crate::limits::{End, Limits};
use crate::wire::MAX_VALUE_BYTES;

/// What a message may add to the value or state in it.
const HEADER_BYTES: usize = 64;
/// Twice a stream's window, as resent chunks may overlap.
const MAX_EARLY_BYTES: usize = 4 << 20;

/// The limits of one stream.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reassembly {
    /// The longest message. A peer that announces a longer one is disconnected.
    pub(crate) message: usize,
    /// The memory for chunks that came before their turn. Further ones must come again.
    pub(super) early: usize,
}

impl Reassembly {
    /// Until a client is welcomed, the most that it has to say is its schema.
    pub(crate) const BEFORE_LOGIN: Self = Self { message: 256 << 10, early: 64 << 10 };
    pub(crate) const NONE: Self = Self { message: 0, early: 0 };

    fn of(bytes: usize) -> Self {
        Self { message: bytes + HEADER_BYTES, early: bytes.min(MAX_EARLY_BYTES) }
    }
}

impl Connection {
    /// Lifts the limits that hold before a login, and opens the named channels. Only a server sends
    /// more than a call in one piece.
    pub(crate) fn set_reassembly_limits(&mut self, sender: End, limits: &Limits, channels: usize) {
        let call = limits.reassembly_bytes.min(MAX_VALUE_BYTES);
        self.max_transfer = limits.reassembly_bytes;
        self.reliable.incoming.limits = Reassembly::of(call);
        self.named.open(channels, Reassembly::of(call));
        self.bulk.incoming.limits =
            Reassembly::of(if sender == End::Server { self.max_transfer } else { call });
    }
}
