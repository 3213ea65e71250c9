//! Steps the original of a pawn. Its field is the truth, so game code may write to it at any time.

use std::time::Duration;

use netcore_runtime::world::{ConnectionId, DisconnectReason, NetMode, WorldInternals};

use super::channel::{InputChannel, PredictionInbox};
use super::context::PawnContext;
use super::input_state::InputState;
use super::messages::InputAck;
use super::queue::InputQueue;
use super::stepper::Track;
use super::{Predict, Stepped};
use crate::clock::local_time;
use crate::movement::ViewTime;
use crate::movement::recording::StepTime;

pub(super) struct Authority<T: Predict> {
    track: Track<T::State>,
    /// The connection whose inputs it runs.
    pub(super) driver: Option<ConnectionId>,
}

impl<T: Predict> Authority<T> {
    pub(super) fn new(pawn: &mut PawnContext<'_, T>, driver: Option<ConnectionId>) -> Option<Self> {
        let id = pawn.id.id();
        if let Some(connection) = driver {
            let queues = &mut pawn.world.resource_mut::<PredictionInbox>()?.queues;
            queues.insert(id, InputQueue::new(connection, T::STEP, queues.get(&id)));
        }
        let mut actor = pawn.world.get_mut(pawn.id)?;
        let (value, _, local) = actor.state().parts();
        // A client to which the pawn is torn off goes on from its prediction.
        let state =
            pawn.stepper.pack_state(local.predicted.take().unwrap_or_else(|| value.clone()));
        let state = pawn.stepper.round_off(state);
        *value = state.value.clone();
        Some(Self { track: Track::new(state), driver })
    }

    /// Runs a frame's steps on this machine's own input.
    pub(super) fn run_local_frame(
        &mut self,
        pawn: &mut PawnContext<'_, T>,
        input: &mut InputState<T>,
        dt: Duration,
    ) -> Option<Vec<Stepped<T>>> {
        self.load(pawn)?;
        let due = input.advance(pawn.stepper, dt, ViewTime::of(pawn.world));
        let blend_start = due.cuts_in_at.map(|progress| self.track.shown(progress));
        let mut steps = Vec::new();
        for packed in due.inputs {
            steps.push(pawn.first_step(&mut self.track, packed.value, due.view));
        }
        if let Some(start) = blend_start {
            self.track.from = start;
        }
        self.store(pawn, input.ahead.as_secs_f64(), input.progress())?;
        Some(steps)
    }

    /// Runs a frame's steps on a remote player's inputs, and tells that player the result.
    pub(super) fn run_remote_frame(
        &mut self,
        pawn: &mut PawnContext<'_, T>,
        dt: Duration,
    ) -> Option<Vec<Stepped<T>>> {
        self.load(pawn)?;
        let id = pawn.id.id();
        let queue = pawn.world.resource_mut::<PredictionInbox>()?.queues.get_mut(&id)?;
        let due = queue.advance(dt);
        let answer = queue.take_answer();
        let done = queue.done;
        let credit = queue.credit;

        let mut steps = Vec::new();
        for queued in due {
            let given =
                queued.and_then(|queued| Some((self.unpack(pawn, &queued.input)?, queued.view)));
            let (input, view) = given.unwrap_or_default();
            steps.push(pawn.first_step(&mut self.track, input, view));
        }
        self.store(pawn, -credit.as_secs_f64(), credit.div_duration_f64(T::STEP))?;

        if let Some((queued, surplus)) = answer
            && let Some(channel) = InputChannel::of(pawn.world, id)
        {
            let teleports = pawn.world.get_mut(pawn.id)?.state().stamp.teleports;
            let state = self.track.state.bytes.clone();
            pawn.world
                .rpc(channel)
                .answer(id, InputAck { done, queued, surplus, teleports, state });
        }
        Some(steps)
    }

    /// Reads a remote player's input. One that no honest client sends disconnects the player.
    fn unpack(&self, pawn: &mut PawnContext<'_, T>, bytes: &[u8]) -> Option<T::Input> {
        let input = pawn.stepper.unpack_input(bytes);
        if let Some(driver) = self.driver.filter(|_| input.is_none()) {
            let why = format!("an input of {} holds NaN or infinity", T::NAME);
            pawn.world.disconnect(driver, DisconnectReason::Protocol(why));
        }
        input
    }

    /// Starts from the pawn's field, which game code may have written since the last frame.
    fn load(&mut self, pawn: &mut PawnContext<'_, T>) -> Option<()> {
        let state = pawn.stepper.pack_state(pawn.world.get_mut(pawn.id)?.state().value.clone());
        if state.bytes != self.track.state.bytes {
            self.track.from = state.value.clone();
        }
        self.track.state = state;
        Some(())
    }

    /// Writes the state to the pawn's field. It holds for the moment that is `ahead` seconds from now.
    fn store(&self, pawn: &mut PawnContext<'_, T>, ahead: f64, progress: f64) -> Option<()> {
        let time = local_time(pawn.world) + ahead;
        let is_drawn = pawn.world.net_mode() != NetMode::DedicatedServer;
        let mut actor = pawn.world.get_mut(pawn.id)?;
        let (value, _, local) = actor.state().parts();
        *value = self.track.state.value.clone();
        local.shown = is_drawn.then(|| self.track.shown(progress));
        local.recording.step_time = Some(StepTime { time, period: T::STEP.as_secs_f64() });
        Some(())
    }
}
