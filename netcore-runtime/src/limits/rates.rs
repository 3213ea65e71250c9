//! How fast one end of a connection may send.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    Client,
    Server,
}

/// [`Rates`] as the handshake carries them.
pub(crate) type WireRates = [[u8; 4]; 3];

/// Each is for a second.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rates {
    pub(crate) packets: u32,
    pub(crate) bytes: u32,
    /// Unreliable ones.
    pub(crate) calls: u32,
}

impl Rates {
    pub(super) const LEAST: Self = Self { packets: 30, bytes: 4096, calls: 10 };
    /// Those of a client that has not been welcomed, whatever the settings.
    pub(crate) const BEFORE_LOGIN: Self = Self { packets: 200, bytes: 64 << 10, ..Self::LEAST };

    pub(crate) fn to_wire(self) -> WireRates {
        [self.packets, self.bytes, self.calls].map(u32::to_le_bytes)
    }

    /// No setting is below `LEAST`, so neither is what the other end can ask for.
    pub(crate) fn from_wire(rates: WireRates) -> Self {
        let [packets, bytes, calls] = rates.map(u32::from_le_bytes);
        Self {
            packets: packets.max(Self::LEAST.packets),
            bytes: bytes.max(Self::LEAST.bytes),
            calls: calls.max(Self::LEAST.calls),
        }
    }
}
