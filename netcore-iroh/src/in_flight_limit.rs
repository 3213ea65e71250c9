//! Puts [`PacketsInFlight`] in the place of iroh's congestion control, on each path.

use std::any::Any;
use std::sync::Arc;
use std::time::Instant;

use iroh::endpoint::{Controller, ControllerFactory};
use netcore::transport::__threaded::PacketsInFlight;

#[derive(Clone, Debug, Default)]
pub(crate) struct InFlightLimit(PacketsInFlight);

impl ControllerFactory for InFlightLimit {
    fn build(self: Arc<Self>, _now: Instant, _mtu: u16) -> Box<dyn Controller> {
        Box::new(Self::default())
    }
}

impl Controller for InFlightLimit {
    fn on_sent(&mut self, _now: Instant, _bytes: u64, number: u64) {
        self.0.on_sent(number);
    }

    fn on_end_acks(&mut self, _now: Instant, _in_flight: u64, _idle: bool, largest: Option<u64>) {
        self.0.on_acknowledged(largest);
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
        self.0.window()
    }

    fn initial_window(&self) -> u64 {
        PacketsInFlight::default().window()
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(self.clone())
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}
