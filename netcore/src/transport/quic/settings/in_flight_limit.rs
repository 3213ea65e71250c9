//! What stands in for QUIC's congestion control: a limit on what is unacknowledged, and no more.
//!
//! QUIC's own controller takes random loss for congestion, and then delays datagrams by seconds.
//! The connection's byte budget limits the rate instead.

use std::any::Any;
use std::sync::Arc;
use std::time::Instant;

use quinn::congestion::{Controller, ControllerFactory};

const OPEN_BYTES: u64 = 4 << 20;
/// quinn keeps a record of each packet until it is acknowledged, and 4 MiB of small ones are a
/// hundred thousand.
const MAX_PACKETS: u64 = 4096;
/// The window after [`MAX_PACKETS`] unacknowledged packets. It is not zero, because packets with
/// only acks count towards that limit and are never acknowledged. Some data must still get out.
const SHUT_BYTES: u64 = 16 << 10;

#[derive(Clone, Default)]
pub(super) struct InFlightLimit {
    last_sent: u64,
    /// The number of the last packet that was acknowledged, or else of the first on this path.
    settled: Option<u64>,
}

impl ControllerFactory for InFlightLimit {
    fn build(self: Arc<Self>, _now: Instant, _mtu: u16) -> Box<dyn Controller> {
        Box::new(Self::default())
    }
}

impl Controller for InFlightLimit {
    fn on_sent(&mut self, _now: Instant, _bytes: u64, number: u64) {
        self.last_sent = number;
        self.settled.get_or_insert(number);
    }

    fn on_end_acks(&mut self, _now: Instant, _in_flight: u64, _idle: bool, largest: Option<u64>) {
        self.settled = self.settled.max(largest);
    }

    fn on_congestion_event(&mut self, _now: Instant, _sent: Instant, _lasting: bool, _lost: u64) {}

    fn on_mtu_update(&mut self, _mtu: u16) {}

    fn window(&self) -> u64 {
        match self.last_sent.saturating_sub(self.settled.unwrap_or(0)) {
            ..MAX_PACKETS => OPEN_BYTES,
            _ => SHUT_BYTES,
        }
    }

    fn initial_window(&self) -> u64 {
        OPEN_BYTES
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(self.clone())
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_shuts_on_a_peer_that_never_acknowledges_and_opens_when_it_does() {
        let mut window = InFlightLimit::default();
        let now = Instant::now();
        for number in 9000..9000 + MAX_PACKETS {
            window.on_sent(now, 40, number);
        }
        assert_eq!(window.window(), OPEN_BYTES);
        window.on_sent(now, 40, 9000 + MAX_PACKETS);
        assert_eq!(window.window(), SHUT_BYTES);
        window.on_end_acks(now, 0, false, Some(9001));
        assert_eq!(window.window(), OPEN_BYTES);
    }
}
