//! Records a game, and at its end checks the playback as one more client.

use netcore::replay::{Playback, Recording};

use super::Run;
use crate::breach::{Breach, Checked, Guarantee, uphold};
use crate::game::diary;
use crate::game::tape::Tape;
use crate::model::rules::Audience;
use crate::model::witness::Witness;
use crate::tally::Event;

pub(super) struct Taping {
    recording: Recording,
    tape: Tape,
    pub(super) witness: Witness,
}

fn failed(error: impl std::fmt::Display) -> Breach {
    Guarantee::Replay.breach(error)
}

impl Run {
    pub(super) fn start_recording(&mut self) {
        if self.taping.is_some() {
            return;
        }
        let tape = Tape::default();
        let mut witness = Witness::new(Audience::Recording);
        let recording = Recording::start_to(self.sim.server(), tape.clone());
        witness.expect_built(&self.built);
        self.taping = Some(Taping { recording: recording.expect("it is a server"), tape, witness });
        self.tell("a recording starts".into());
    }

    pub(super) fn check_replay(&mut self) -> Checked {
        let Some(Taping { recording, tape, mut witness }) = self.taping.take() else {
            return Ok(());
        };
        let dropped = recording.finish().map_err(failed)?.dropped_frames;
        uphold!(Replay, dropped == 0, "{dropped} frames were dropped");
        let replay = tape.open().map_err(failed)?;
        let mut playback = Playback::new(self.setup.game(), replay).map_err(failed)?;
        loop {
            self.tally.count(Event::ReplayFrame);
            let time = playback.time();
            let diary = diary::take(playback.world());
            let checked =
                witness.check_diary(&diary, &self.scene, &mut self.tally).and_then(|()| {
                    witness.check_copies(playback.world_ref(), &self.scene, &mut self.tally)
                });
            checked.map_err(|breach| breach.of(format_args!("the replay, {time:.2?} in")))?;
            if !playback.step().map_err(failed)? {
                break;
            }
        }
        uphold!(Replay, playback.skipped().is_empty(), "it skips {:?}", playback.skipped());
        witness.has_converged(&self.scene).map_err(|why| failed(why).of("at its end"))
    }
}
