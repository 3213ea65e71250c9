//! How a connection's datagrams travel.

use std::fmt;

/// Which transport carries a connection, and whether through a relay. It may change while the
/// connection lasts. It prints as `quic`, or as `steam, relayed`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct NetworkPath {
    transport: &'static str,
    is_relayed: bool,
}

impl NetworkPath {
    /// Straight from one machine to the other, over the transport of this name.
    pub const fn direct(transport: &'static str) -> Self {
        Self { transport, is_relayed: false }
    }

    /// Through a relay, over the transport of this name.
    pub const fn relayed(transport: &'static str) -> Self {
        Self { transport, is_relayed: true }
    }

    /// The transport's name. The built-in ones are `quic`, `webtransport` and `websocket`.
    pub const fn transport(self) -> &'static str {
        self.transport
    }

    /// Whether a relay passes the datagrams on.
    pub const fn is_relayed(self) -> bool {
        self.is_relayed
    }
}

impl fmt::Display for NetworkPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.transport, if self.is_relayed { ", relayed" } else { "" })
    }
}
