//! A machine's inspector, if it has one. It stays through all travel.

use std::time::Duration;

use netcore_runtime::endpoints::inspection::Stopwatch;

use super::{Endpoint, Machine, MachineNetwork};
use crate::inspector::{FramePhase, Inspector, LiveGame, Recorder};

pub(super) struct FrameObserver {
    recorder: Option<Box<Recorder>>,
    /// What to go back to when the inspector leaves.
    had_detailed_stats: bool,
}

impl FrameObserver {
    pub(super) fn new() -> Self {
        Self { recorder: None, had_detailed_stats: false }
    }

    #[inline]
    pub(super) fn start(&mut self) {
        if let Some(recorder) = &mut self.recorder {
            recorder.start();
        }
    }

    #[inline]
    pub(super) fn end_receive(&mut self) {
        if let Some(recorder) = &mut self.recorder {
            recorder.lap(FramePhase::Receive);
        }
    }

    #[inline]
    pub(super) fn end_update(&mut self) {
        if let Some(recorder) = &mut self.recorder {
            recorder.lap(FramePhase::Update);
        }
    }

    #[inline]
    pub(super) fn stopwatch(&mut self) -> Option<&mut dyn Stopwatch> {
        self.recorder.as_deref_mut().map(|recorder| recorder as _)
    }

    pub(super) fn end_send<W: MachineNetwork>(&mut self, endpoint: &Endpoint<W>, now: Duration) {
        let Some(recorder) = &mut self.recorder else { return };
        recorder.lap(FramePhase::Send);
        let game = match endpoint {
            Endpoint::Server(server, _) => LiveGame::Server(server),
            Endpoint::Client(client, _) => LiveGame::Client(client),
        };
        recorder.end_frame(game, now);
    }
}

impl<W: MachineNetwork> Machine<W> {
    pub(crate) fn set_inspector(&mut self, inspector: Inspector) {
        self.take_inspector();
        let recorder = Box::new(Recorder::new(inspector, &self.setup, self.world()));
        self.observer = FrameObserver {
            recorder: Some(recorder),
            had_detailed_stats: self.setup.detailed_stats,
        };
        self.set_detailed_stats(true);
    }

    pub(crate) fn inspector(&self) -> Option<&Inspector> {
        self.observer.recorder.as_ref().map(|recorder| &recorder.inspector)
    }

    pub(crate) fn take_inspector(&mut self) -> Option<Inspector> {
        let recorder = self.observer.recorder.take()?;
        self.set_detailed_stats(self.observer.had_detailed_stats);
        Some(recorder.inspector)
    }
}
