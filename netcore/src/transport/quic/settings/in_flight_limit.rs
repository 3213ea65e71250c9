//! Puts [`PacketsInFlight`] in the place of quinn's congestion control.

use std::any::Any;
use std::sync::Arc;
use std::time::Instant;

use quinn::congestion::{Controller, ControllerFactory};

use crate::transport::threaded::in_flight::PacketsInFlight;

#[derive(Clone, Default)]
pub(super) struct InFlightLimit(PacketsInFlight);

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

    fn on_congestion_event(&mut self, _now: Instant, _sent: Instant, _lasting: bool, _lost: u64) {}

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
