//! A client's prediction of its own pawn, and how a correction is drawn.
//!
//! **When.** It is a correction if the server's state differs from ours after the same input, in
//! wire form. There is no other threshold, so the field's `precision` decides how small a difference
//! counts. The pawn's field is compared as it arrives, before notifies and calls
//! ([`OwnerPrediction::on_receive`]), and the newest ack after the frame's ticks
//! ([`OwnerPrediction::run_frame`]). `reconcile.rs` has the rules for the two.
//!
//! **What is simulated**, the field's own value, changes at once: it is the server's state, with
//! the unconfirmed inputs run again.
//!
//! **What is drawn**, its `shown()`, follows over [`Predict::SMOOTHING`]
//! ([`OwnerPrediction::fade`]). The mistaken prediction is kept, and goes on taking the player's
//! inputs. The drawn state is a blend that moves from it to the corrected one, so the pawn answers
//! the player meanwhile. A correction is drawn at once if `SMOOTHING` is no longer than the frame,
//! or if a teleport lies on either path, as the blend would cross the gap.

use std::time::Duration;

use netcore_runtime::wire::NetValue;

use super::channel::InputChannel;
use super::context::PawnContext;
use super::input_state::{DueSteps, InputState};
use super::messages::InputAck;
use super::pace::Pace;
use super::reconcile::{ArrivedField, Correction, Reconciler};
use super::stepper::{Packed, Track};
use super::unconfirmed::{StepResult, Unconfirmed};
use super::{Predict, Stepped};
use crate::movement::ViewTime;
use crate::movement::interpolate::blend;

/// While no steps run, the inputs are sent again this often, so that the server goes on answering.
const RESEND_EVERY: Duration = Duration::from_millis(50);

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
    reconciler: Reconciler,
    /// A correction that waits for the notifies and calls of its frame.
    deferred: Option<Correction>,
    pace: Pace,
    unsent_for: Duration,
    /// Whether it was corrected since [`OwnerPrediction::take_is_corrected`].
    is_corrected: bool,
}

impl<T: Predict> OwnerPrediction<T> {
    /// Starts from the server's newest state, with the step numbered `first`. A pawn that was
    /// shown on its way there, in the past, glides on from where it was.
    pub(super) fn new(pawn: &mut PawnContext<'_, T>, first: u64) -> Option<Self> {
        let PawnContext { world, id, stepper } = pawn;
        let mut actor = world.get_mut(*id)?;
        let (value, &mut stamp, local) = actor.state().parts();
        let seen = local.shown.clone().filter(|_| !local.playback.is_before_teleport(stamp));
        let mistaken_path = seen
            .map(|seen| MistakenPath { track: Track::new(stepper.pack_state(seen)), faded: 0.0 });
        let state = stepper.pack_state(value.clone());
        Some(Self {
            mistaken_path,
            unconfirmed: Unconfirmed::new(first, state.bytes.clone(), T::STEP),
            reconciler: Reconciler::new(ArrivedField { state: state.bytes.clone(), stamp }),
            track: Track::new(state),
            deferred: None,
            pace: Pace::new(T::STEP),
            unsent_for: Duration::ZERO,
            is_corrected: false,
        })
    }

    /// A field and its ack may both correct in one frame, which is one correction to the player.
    pub(super) fn take_is_corrected(&mut self) -> bool {
        std::mem::take(&mut self.is_corrected)
    }

    /// Compares the prediction with the pawn's field, if an update has changed that. If they differ,
    /// the frame's notifies and calls see the server's state. The inputs run again only after those,
    /// as a step may read what they set up.
    pub(super) fn on_receive(&mut self, pawn: &mut PawnContext<'_, T>) -> Option<()> {
        self.note_own_teleport(pawn)?;
        let mut actor = pawn.world.get_mut(pawn.id)?;
        let (value, &mut stamp, local) = actor.state().parts();
        let state = pawn.stepper.pack_state(value.clone()).bytes;
        if !self.reconciler.receive_field(ArrivedField { state, stamp }) {
            return Some(());
        }
        let by_ack = self.reconciler.check_ack(pawn.stepper, &mut self.unconfirmed);
        let by_field = self.reconciler.check_field(pawn.stepper, &self.unconfirmed);
        let corrections = [self.deferred.take(), by_ack, by_field].into_iter().flatten();
        self.deferred = corrections.reduce(Correction::followed_by);
        if self.deferred.is_some() {
            let mut server_state = value.clone();
            server_state.keep_local(&mut self.track.state.value.clone());
            local.predicted = Some(server_state);
        }
        Some(())
    }

    /// Makes the correction that [`OwnerPrediction::on_receive`] found, if any.
    pub(super) fn run_deferred_correction(&mut self, pawn: &mut PawnContext<'_, T>) -> Option<()> {
        let correction = self.deferred.take()?;
        self.correct(pawn, correction);
        let mut actor = pawn.world.get_mut(pawn.id)?;
        let (_, _, local) = actor.state().parts();
        local.predicted = Some(self.track.state.value.clone());
        Some(())
    }

    /// Takes in the frame's ack, runs the frame's steps, and sends their inputs.
    pub(super) fn run_frame(
        &mut self,
        pawn: &mut PawnContext<'_, T>,
        input: &mut InputState<T>,
        ack: Option<InputAck>,
        dt: Duration,
    ) -> Option<Vec<Stepped<T>>> {
        self.note_own_teleport(pawn)?;
        self.pace.start_frame(dt);
        if let Some(ack) = ack.filter(|ack| self.unconfirmed.is_of_this_possession(ack)) {
            let is_keeping_up = self.unconfirmed.note_delivery(&ack);
            self.pace.on_ack(&ack, is_keeping_up);
            self.reconciler.receive_ack(ack);
        }
        if let Some(correction) = self.reconciler.check_ack(pawn.stepper, &mut self.unconfirmed) {
            self.correct(pawn, correction);
        }

        let paced = self.pace.time_to_step(dt);
        let due = input.advance(pawn.stepper, paced, ViewTime::of(pawn.world));
        let steps = self.run_steps(pawn, due);
        self.send_inputs(pawn, steps.len(), dt);

        let shown = self.fade(input.progress(), dt);
        let mut actor = pawn.world.get_mut(pawn.id)?;
        let (_, _, local) = actor.state().parts();
        local.predicted = Some(self.track.state.value.clone());
        local.shown = Some(shown);
        local.playback.note_predicted(
            self.reconciler.settled_teleports().filter(|_| !self.unconfirmed.has_jump()),
        );
        Some(steps)
    }

    /// Takes a `teleport` by this client's game code, as in [`Predict::stepped`], to mean that the
    /// newest step was a jump.
    fn note_own_teleport(&mut self, pawn: &mut PawnContext<'_, T>) -> Option<()> {
        let mut actor = pawn.world.get_mut(pawn.id)?;
        let (_, _, local) = actor.state().parts();
        if std::mem::take(&mut local.is_prediction_teleported) {
            self.track.has_jumped = true;
            self.mistaken_path = None;
            self.unconfirmed.mark_newest_as_jump();
        }
        Some(())
    }

    /// Starts again from the server's state, and runs the later inputs on it.
    fn correct(&mut self, pawn: &mut PawnContext<'_, T>, correction: Correction) {
        let Correction { number, state, is_teleport } = correction;
        let Some(value) = pawn.stepper.unpack_state(&state, &self.track.state.value) else {
            return;
        };
        let had_jump = self.unconfirmed.has_jump();
        let mut track = Track::new(Packed { value, bytes: state.clone() });
        self.unconfirmed.run_again(number, state, |input| {
            pawn.step(&mut track, input);
            StepResult::of(&track)
        });
        let is_jump = is_teleport || had_jump || self.unconfirmed.has_jump();
        // A jump that only `stepped` declares is not seen when its step runs again.
        track.has_jumped |= had_jump;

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
                has_jumped: mistaken.has_jumped,
            },
            None => mistaken,
        };
        self.mistaken_path = (!is_jump).then_some(MistakenPath { track: seen, faded: 0.0 });
        self.is_corrected = true;
        tracing::trace!(pawn = %pawn.id.id(), step = number, is_jump, "prediction corrected");
    }

    fn run_steps(
        &mut self,
        pawn: &mut PawnContext<'_, T>,
        due: DueSteps<T::Input>,
    ) -> Vec<Stepped<T>> {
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
            self.mistaken_path.take_if(|path| path.track.has_jumped || self.track.has_jumped);
            self.unconfirmed.push(packed, due.view, StepResult::of(&self.track));
        }
        steps
    }

    fn send_inputs(&mut self, pawn: &mut PawnContext<'_, T>, new: usize, dt: Duration) {
        self.unsent_for = self.unsent_for.saturating_add(dt);
        if new == 0 && self.unsent_for < RESEND_EVERY.max(T::STEP * 2) {
            return;
        }
        self.unsent_for = Duration::ZERO;
        let id = pawn.id.id();
        if let Some(channel) = InputChannel::of(pawn.world, id) {
            pawn.world.rpc(channel).submit(id, self.unconfirmed.batch(new));
        }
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
