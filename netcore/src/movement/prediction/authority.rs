//! Steps the original of a pawn. Its field is the truth, so game code may write to it at any time.

use std::time::Duration;

use netcore_runtime::wire::NetRef;
use netcore_runtime::world::{ConnectionId, DisconnectReason, NetMode, World, WorldInternals};

use super::channel::{InputChannel, Mail};
use super::messages::Verdict;
use super::pedal::InputState;
use super::queue::InputQueue;
use super::stepper::{Stepper, Track};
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
    pub(super) fn new(
        (world, pawn): (&mut World, NetRef<T>),
        stepper: &mut Stepper<T>,
        driver: Option<ConnectionId>,
    ) -> Option<Self> {
        if let Some(connection) = driver {
            let queues = &mut world.resource_mut::<Mail>()?.queues;
            queues.insert(pawn.id(), InputQueue::new(connection, T::STEP, queues.get(&pawn.id())));
        }
        let mut actor = world.get_mut(pawn)?;
        let (value, _, local) = actor.state().parts();
        // A client to which the pawn is torn off goes on from its prediction.
        let state = stepper.pack_state(local.predicted.take().unwrap_or_else(|| value.clone()));
        let state = stepper.round_off(state);
        *value = state.value.clone();
        Some(Self { track: Track::new(state), driver })
    }

    /// Runs a frame's steps on this machine's own input.
    pub(super) fn drive(
        &mut self,
        (world, pawn): (&mut World, NetRef<T>),
        (stepper, pedal): (&mut Stepper<T>, &mut InputState<T>),
        dt: Duration,
    ) -> Option<Vec<Stepped<T>>> {
        self.load(world, pawn, stepper)?;
        let stride = pedal.advance(stepper, dt, ViewTime::of(world));
        let from = stride.cuts_in_at.map(|progress| self.track.shown(progress));
        let inputs = stride.inputs.into_iter().map(|input| (input.value, stride.view));
        let steps = inputs.map(|input| stepper.first_step((world, pawn), &mut self.track, input));
        let steps: Vec<_> = steps.collect();
        if let Some(from) = from {
            self.track.from = from;
        }
        self.store(world, pawn, pedal.ahead.as_secs_f64(), pedal.progress())?;
        Some(steps)
    }

    /// Runs a frame's steps on a remote player's inputs, and tells them the result.
    pub(super) fn serve(
        &mut self,
        (world, pawn): (&mut World, NetRef<T>),
        stepper: &mut Stepper<T>,
        dt: Duration,
    ) -> Option<Vec<Stepped<T>>> {
        self.load(world, pawn, stepper)?;
        let queue = world.resource_mut::<Mail>()?.queues.get_mut(&pawn.id())?;
        let due = queue.advance(dt);
        let answer = queue.take_answer();
        let done = queue.done;
        let credit = queue.credit;
        let steps = due.into_iter().map(|queued| {
            let input = queued.and_then(|queued| {
                let input = stepper.unpack_input(&queued.input);
                if let Some(driver) = self.driver.filter(|_| input.is_none()) {
                    let why = format!("an input of {} holds NaN or infinity", T::NAME);
                    world.disconnect(driver, DisconnectReason::Protocol(why));
                }
                input.zip(Some(queued.view))
            });
            stepper.first_step((world, pawn), &mut self.track, input.unwrap_or_default())
        });
        let steps: Vec<_> = steps.collect();
        self.store(world, pawn, -credit.as_secs_f64(), credit.div_duration_f64(T::STEP))?;

        if let Some(((queued, surplus), channel)) = answer.zip(InputChannel::of(world, pawn.id())) {
            let teleports = world.get_mut(pawn)?.state().stamp.teleports;
            let state = self.track.state.bytes.clone();
            world
                .rpc(channel)
                .answer(pawn.id(), Verdict { done, queued, surplus, teleports, state });
        }
        Some(steps)
    }

    fn load(&mut self, world: &mut World, pawn: NetRef<T>, stepper: &mut Stepper<T>) -> Option<()> {
        let state = stepper.pack_state(world.get_mut(pawn)?.state().value.clone());
        if state.bytes != self.track.state.bytes {
            self.track.from = state.value.clone();
        }
        self.track.state = state;
        Some(())
    }

    /// The state holds for the moment that is `ahead` seconds from now.
    fn store(&self, world: &mut World, pawn: NetRef<T>, ahead: f64, progress: f64) -> Option<()> {
        let time = local_time(world) + ahead;
        let is_watched = world.net_mode() != NetMode::DedicatedServer;
        let mut actor = world.get_mut(pawn)?;
        let (value, _, local) = actor.state().parts();
        *value = self.track.state.value.clone();
        local.shown = is_watched.then(|| self.track.shown(progress));
        local.recording.step_time = Some(StepTime { time, period: T::STEP.as_secs_f64() });
        Some(())
    }
}
