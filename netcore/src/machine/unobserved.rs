//! Stands in for `observer.rs` in a build without the inspector.

use std::time::Duration;

use netcore_runtime::endpoints::inspection::Stopwatch;

use super::{Endpoint, MachineNetwork};

pub(super) struct FrameObserver;

impl FrameObserver {
    pub(super) fn new() -> Self {
        Self
    }

    pub(super) fn start(&mut self) {}

    pub(super) fn end_receive(&mut self) {}

    pub(super) fn end_update(&mut self) {}

    pub(super) fn stopwatch(&mut self) -> Option<&mut dyn Stopwatch> {
        None
    }

    pub(super) fn end_send<W: MachineNetwork>(&mut self, _: &Endpoint<W>, _: Duration) {}
}
