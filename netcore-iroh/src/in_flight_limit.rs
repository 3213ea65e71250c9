//! What stands in for QUIC's congestion control: a limit on what is unacknowledged, and no more.
//!
//! QUIC's own controller takes random loss for congestion, and then delays datagrams by seconds.
//! The connection's byte budget limits the rate instead. netcore's own QUIC has the same rule, for
//! quinn's trait. Here each path has a limit of its own.

use std::any::Any;
use std::sync::Arc;
use std::time::Instant;

use iroh::endpoint::{Controller, ControllerFactory};

const OPEN_BYTES: u64 = 4 << 20;
/// QUIC keeps a record of each packet until it is acknowledged, and 4 MiB of small ones are a
/// hundred thousand.
const MAX_PACKETS: u64 = 4096;
/// The window after [`MAX_PACKETS`] unacknowledged packets. It is not zero, because packets with
/// only acks count towards that limit and are never acknowledged. Some data must still get out.
const SHUT_BYTES: u64 = 16 << 10;

#[derive(Clone, Debug, Default)]
pub(crate) struct InFlightLimit {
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

    fn on_congestion_event(
        &mut self,
        _now: Instant,
        _sent: Instant,
        _lasting: bool,
        _is_ecn: bool,
        _lost: u64,
        _largest_lost: u64,
    ) {
    }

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
