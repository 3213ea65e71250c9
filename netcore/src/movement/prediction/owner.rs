//! A client's prediction of its own pawn, and how a correction is drawn.
//!
//! **When.** The server acknowledges inputs at most every 30 ms (`queue.rs`), unreliably. The
//! newest ack is compared after the ticks of the frame in which it arrives
//! ([`OwnerPrediction::on_ack`]). It is a correction if the server's state differs from ours after
//! the same input, in wire form. There is no other threshold, so the field's `precision` decides
//! how small a difference counts.
//!
//! **What is simulated**, the field's own value, changes at once: it is the server's state, with
//! the unconfirmed inputs run again.
//!
//! **What is drawn**, its `shown()`, follows over [`Predict::SMOOTHING`]
//! ([`OwnerPrediction::fade`]). The mistaken prediction is kept, and goes on taking the player's
//! inputs. The drawn state is a blend that moves from it to the corrected one, so the pawn answers
//! the player meanwhile. A correction is drawn at once if `SMOOTHING` is no longer than the frame,
//! or if the server has teleported the pawn.

use std::time::Duration;

use super::channel::InputChannel;
use super::context::PawnContext;
use super::input_state::InputState;
use super::messages::InputAck;
use super::stepper::{Packed, Track};
use super::unconfirmed::Unconfirmed;
use super::{Predict, Stepped};
use crate::movement::ViewTime;
use crate::movement::interpolate::blend;
use crate::movement::timeline::Teleports;

/// However many inputs wait on the server, the client keeps this share of its pace.
const SLOWEST_PACE: f64 = 0.25;

/// What was drawn before a correction, while the drawn state moves away from it.
struct MistakenPath<S> {
    track: Track<S>,
    /// How far the drawn state has moved to the corrected one, from 0 to 1.
    faded: f64,
}

pub(super) struct OwnerPrediction<T: Predict> {
    track: Track<T::State>,
    mistaken_path: Option<MistakenPath<T::State>>,
    pub(super) unconfirmed: Unconfirmed<T::Input>,
    teleports: Teleports,
    /// The share of real time at which steps run. It is below 1 while inputs pile up on the server.
    pace: f64,
}

impl<T: Predict> OwnerPrediction<T> {
    /// Starts from the server's newest state, with the step numbered `first`. A pawn that was
    /// shown on its way there, in the past, glides on from where it was.
    pub(super) fn new(pawn: &mut PawnContext<'_, T>, first: u64) -> Option<Self> {
        let PawnContext { world, id, stepper } = pawn;
        let mut actor = world.get_mut(*id)?;
        let (value, stamp, local) = actor.state().parts();
        let seen = local.shown.clone().filter(|_| !local.playback.is_before_teleport(*stamp));
        let mistaken_path = seen
            .map(|seen| MistakenPath { track: Track::new(stepper.pack_state(seen)), faded: 0.0 });
        let state = stepper.pack_state(value.clone());
        let unconfirmed = Unconfirmed::new(first, state.bytes.clone(), T::STEP);
        let track = Track::new(state);
        let teleports = stamp.teleports;
        Some(Self { track, mistaken_path, unconfirmed, teleports, pace: 1.0 })
    }

    /// Compares the server's state with our prediction for the same input. If they differ, it
    /// corrects the prediction and returns true.
    pub(super) fn on_ack(&mut self, pawn: &mut PawnContext<'_, T>, ack: InputAck) -> bool {
        let Some(is_right) = self.unconfirmed.confirm(&ack) else { return false };
        // Each second of surplus is worked off in about a second.
        let surplus = T::STEP * ack.surplus.saturating_sub(1).into();
        self.pace = (1.0 - surplus.as_secs_f64()).max(SLOWEST_PACE);
        let has_teleported = std::mem::replace(&mut self.teleports, ack.teleports) != ack.teleports;
        if is_right {
            return false;
        }
        let Some(value) = pawn.stepper.unpack_state(&ack.state, &self.track.state.value) else {
            return false;
        };
        let mut track = Track::new(Packed { value, bytes: ack.state });
        self.unconfirmed.run_again(|input| {
            pawn.step(&mut track, input);
            track.state.bytes.clone()
        });

        let mistaken = std::mem::replace(&mut self.track, track);
        // If an earlier correction is still being drawn, this one starts from what is on screen.
        let seen = match self.mistaken_path.take() {
            Some(MistakenPath { track, faded }) => Track {
                from: blend(&track.from, &mistaken.from, faded),
                state: pawn.stepper.pack_state(blend(
                    &track.state.value,
                    &mistaken.state.value,
                    faded,
                )),
            },
            None => mistaken,
        };
        self.mistaken_path = (!has_teleported).then_some(MistakenPath { track: seen, faded: 0.0 });
        tracing::trace!(pawn = %pawn.id.id(), step = ack.done, has_teleported, "prediction corrected");
        true
    }

    /// Runs a frame's steps, and sends their inputs.
    pub(super) fn run_frame(
        &mut self,
        pawn: &mut PawnContext<'_, T>,
        input: &mut InputState<T>,
        dt: Duration,
    ) -> Option<Vec<Stepped<T>>> {
        let paced = if self.pace < 1.0 { dt.mul_f64(self.pace) } else { dt };
        let due = input.advance(pawn.stepper, paced, ViewTime::of(pawn.world));
        // A step that comes early is drawn from where the last one had got to.
        let blend_start = |track: &Track<_>| due.cuts_in_at.map(|progress| track.shown(progress));
        let mut steps = Vec::new();
        for packed in due.inputs {
            if let Some(MistakenPath { track, .. }) = &mut self.mistaken_path {
                let start = blend_start(track);
                pawn.step(track, &packed.value);
                if let Some(start) = start {
                    track.from = start;
                }
            }
            let start = blend_start(&self.track);
            steps.push(pawn.first_step(&mut self.track, packed.value.clone(), due.view));
            if let Some(start) = start {
                self.track.from = start;
            }
            self.unconfirmed.push(packed, due.view, self.track.state.bytes.clone());
        }
        let id = pawn.id.id();
        if let Some(channel) = InputChannel::of(pawn.world, id).filter(|_| !steps.is_empty()) {
            pawn.world.rpc(channel).submit(id, self.unconfirmed.batch(steps.len()));
        }

        let shown = self.fade(input.progress(), dt);
        let mut actor = pawn.world.get_mut(pawn.id)?;
        let (_, _, local) = actor.state().parts();
        local.predicted = Some(self.track.state.value.clone());
        local.shown = Some(shown);
        Some(steps)
    }

    /// Moves the drawing of a correction on by `dt`, and returns the state to draw.
    fn fade(&mut self, progress: f64, dt: Duration) -> T::State {
        let shown = self.track.shown(progress);
        self.mistaken_path.take_if(|mistaken_path| {
            mistaken_path.faded += dt.div_duration_f64(T::SMOOTHING);
            T::SMOOTHING.is_zero() || mistaken_path.faded >= 1.0
        });
        match &self.mistaken_path {
            Some(mistaken_path) => {
                blend(&mistaken_path.track.shown(progress), &shown, mistaken_path.faded)
            }
            None => shown,
        }
    }
}
