//! What stands in for QUIC's congestion control: a limit on what is unacknowledged, and no more.
//!
//! QUIC's own controller takes random loss for congestion, and then delays datagrams by seconds.
//! The connection's byte budget limits the rate instead.

const OPEN_BYTES: u64 = 4 << 20;
/// QUIC keeps a record of each packet until it is acknowledged, and 4 MiB of small ones are a
/// hundred thousand.
const MAX_PACKETS: u64 = 4096;
/// The window after [`MAX_PACKETS`] unacknowledged packets. It is not zero, because packets with
/// only acks count towards that limit and are never acknowledged. Some data must still get out.
const SHUT_BYTES: u64 = 16 << 10;

/// The packets of one path that wait for an acknowledgement.
#[derive(Clone, Debug, Default)]
pub struct PacketsInFlight {
    last_sent: u64,
    /// The number of the last packet that was acknowledged, or else of the first on this path.
    settled: Option<u64>,
}

impl PacketsInFlight {
    pub fn on_sent(&mut self, number: u64) {
        self.last_sent = number;
        self.settled.get_or_insert(number);
    }

    pub fn on_acknowledged(&mut self, largest: Option<u64>) {
        self.settled = self.settled.max(largest);
    }

    /// How many bytes may be unacknowledged.
    pub fn window(&self) -> u64 {
        match self.last_sent.saturating_sub(self.settled.unwrap_or(0)) {
            ..MAX_PACKETS => OPEN_BYTES,
            _ => SHUT_BYTES,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_shuts_on_a_peer_that_never_acknowledges_and_opens_when_it_does() {
        let mut packets = PacketsInFlight::default();
        for number in 9000..9000 + MAX_PACKETS {
            packets.on_sent(number);
        }
        assert_eq!(packets.window(), OPEN_BYTES);
        packets.on_sent(9000 + MAX_PACKETS);
        assert_eq!(packets.window(), SHUT_BYTES);
        packets.on_acknowledged(Some(9001));
        assert_eq!(packets.window(), OPEN_BYTES);
    }
}
