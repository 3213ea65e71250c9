//! Records a game, and at its end checks the playback as one more client.

use netcore::prelude::*;
use netcore::replay::{Playback, Recording};

use super::Run;
use crate::breach::{Breach, Checked, Guarantee, uphold};
use crate::game::callback_log;
use crate::game::memory_file::MemoryFile;
use crate::model::arena::ArenaWatch;
use crate::model::client::ClientModel;
use crate::model::rules::Audience;
use crate::tally::Event;

pub(super) struct ActiveRecording {
    recording: Recording,
    file: MemoryFile,
    pub(super) model: ClientModel,
    pub(super) arena: ArenaWatch,
}

fn failed(error: impl std::fmt::Display) -> Breach {
    Guarantee::Replay.breach(error)
}

impl Run {
    pub(super) fn start_recording(&mut self) {
        if self.recorder.is_some() {
            return;
        }
        let file = MemoryFile::default();
        let mut model = ClientModel::new(Audience::Recording);
        let recording = Recording::start_to(self.sim.server(), file.clone());
        model.expect_built(&self.built);
        self.recorder = Some(ActiveRecording {
            recording: recording.expect("it is a server"),
            file,
            model,
            arena: ArenaWatch::default(),
        });
        self.log("a recording starts".into());
    }

    pub(super) fn check_replay(&mut self) -> Checked {
        let Some(ActiveRecording { recording, file, mut model, mut arena }) = self.recorder.take()
        else {
            return Ok(());
        };
        let dropped = recording.finish().map_err(failed)?.dropped_frames;
        uphold!(Replay, dropped == 0, "{dropped} frames were dropped");
        let replay = file.open().map_err(failed)?;
        let mut playback = Playback::new(self.setup.game(), replay).map_err(failed)?;
        loop {
            self.tally.count(Event::ReplayFrame);
            let time = playback.time();
            let callbacks = callback_log::take(playback.world());
            let checked = model
                .check_callbacks(&callbacks, &self.server_model, &mut self.tally)
                .and_then(|()| {
                    model.check_copies(playback.world_ref(), &self.server_model, &mut self.tally)
                })
                .and_then(|()| {
                    let server_time = playback.world_ref().server_time();
                    arena.check_frame(playback.world(), server_time, &mut self.tally)
                });
            checked.map_err(|breach| breach.context(format_args!("the replay, {time:.2?} in")))?;
            if !playback.step().map_err(failed)? {
                break;
            }
        }
        uphold!(Replay, playback.skipped().is_empty(), "it skips {:?}", playback.skipped());
        let effects = arena.sparks.matches(&self.arena.watch.sparks);
        effects.map_err(|why| Guarantee::Effects.breach(why).context("the replay"))?;
        model.has_converged(&self.server_model).map_err(|why| failed(why).context("at its end"))
    }
}
