//! Steps the original of a pawn. Its field is the truth, so game code may write to it at any time.

use std::time::Duration;

use netcore_runtime::interest::owner_gets_changes;
use netcore_runtime::world::{ConnectionId, DisconnectReason, NetMode, WorldInternals};

use super::channel::{InputChannel, PredictionInbox};
use super::context::PawnContext;
use super::host_view::HostView;
use super::input_state::InputState;
use super::messages::InputAck;
use super::queue::{InputQueue, QueueReport};
use super::stepper::Track;
use super::{Predict, Stepped};
use crate::clock::local_time;
use crate::movement::ViewTime;
use crate::movement::interpolate::blend;
use crate::movement::recording::StepTime;
use crate::movement::timeline::{Teleports, whole_millis};

/// What a host drew of a pawn when its remote player let go, while the drawn state leaves it.
struct HandOver<S> {
    from: S,
    /// From 0 to 1.
    faded: f64,
}

/// An answer to a remote player that waits for the frame's send.
struct DueAnswer {
    report: QueueReport,
    /// The time for which the state holds, and how long ago that is.
    time: f64,
    age: Duration,
}

pub(super) struct Authority<T: Predict> {
    track: Track<T::State>,
    teleports: Teleports,
    /// The connection whose inputs it runs.
    pub(super) driver: Option<ConnectionId>,
    /// `Some` while a machine that draws runs a remote player's inputs.
    host_view: Option<HostView<T::State>>,
    hand_over: Option<HandOver<T::State>>,
    due_answer: Option<DueAnswer>,
}

impl<T: Predict> Authority<T> {
    /// `before` stepped the pawn for its last driver.
    pub(super) fn new(
        pawn: &mut PawnContext<'_, T>,
        driver: Option<ConnectionId>,
        before: Option<Self>,
    ) -> Option<Self> {
        let id = pawn.id.id();
        if let Some(connection) = driver {
            let queues = &mut pawn.world.resource_mut::<PredictionInbox>()?.queues;
            queues.insert(id, InputQueue::new(connection, T::STEP, queues.get(&id)));
        }
        let is_drawn = pawn.world.net_mode() != NetMode::DedicatedServer;
        let mut actor = pawn.world.get_mut(pawn.id)?;
        let (value, stamp, local) = actor.state().parts();
        // A client to which the pawn is torn off goes on from its prediction.
        let state =
            pawn.stepper.pack_state(local.predicted.take().unwrap_or_else(|| value.clone()));
        let state = pawn.stepper.round_off(state);
        *value = state.value.clone();

        let view_before = before.and_then(|before| before.host_view);
        let can_glide = view_before.is_some_and(|view| !view.has_undrawn_jump());
        let hand_over = local.shown.clone().filter(|_| can_glide);
        let has_view = is_drawn && driver.is_some();
        Some(Self {
            teleports: stamp.teleports,
            driver,
            host_view: has_view.then(|| HostView::new(state.value.clone(), T::STEP)),
            hand_over: hand_over.map(|from| HandOver { from, faded: 0.0 }),
            due_answer: None,
            track: Track::new(state),
        })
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
            steps.push(self.step(pawn, packed.value, due.view));
        }
        if let Some(start) = blend_start {
            self.track.from = start;
        }
        let is_drawn = pawn.world.net_mode() != NetMode::DedicatedServer;
        let shown = is_drawn.then(|| self.fade(self.track.shown(input.progress()), dt));
        let time = local_time(pawn.world) + input.ahead.as_secs_f64();
        self.store(pawn, time, shown)?;
        Some(steps)
    }

    /// Runs a frame's steps on a remote player's inputs.
    pub(super) fn run_remote_frame(
        &mut self,
        pawn: &mut PawnContext<'_, T>,
        dt: Duration,
    ) -> Option<Vec<Stepped<T>>> {
        self.load(pawn)?;
        let id = pawn.id.id();
        let queue = pawn.world.resource_mut::<PredictionInbox>()?.queues.get_mut(&id)?;
        let due = queue.advance(dt);
        let report = queue.take_report();
        let timing = queue.timing();

        let mut steps = Vec::new();
        for queued in due {
            let given =
                queued.and_then(|queued| Some((self.unpack(pawn, &queued.input)?, queued.view)));
            let (input, view) = given.unwrap_or_default();
            steps.push(self.step(pawn, input, view));
        }
        let shown = self.host_view.as_mut().and_then(|view| view.advance(dt, timing));
        let shown = shown.map(|shown| self.fade(shown, dt));
        let time = local_time(pawn.world) - timing.behind.as_secs_f64();
        self.store(pawn, time, shown)?;

        if let Some(report) = report {
            self.due_answer = Some(DueAnswer { report, time, age: timing.behind });
        }
        Some(steps)
    }

    /// Tells the remote player the result of the frame's steps, if that is due. It runs when all game
    /// code has, so the state is the one that the field is sent with.
    pub(super) fn answer(&mut self, pawn: &mut PawnContext<'_, T>) -> Option<()> {
        let DueAnswer { report, time, age } = self.due_answer.take()?;
        let id = pawn.id.id();
        let has_same_driver = pawn.world.owning_connection(id) == self.driver;
        let channel = InputChannel::of(pawn.world, id).filter(|_| has_same_driver)?;
        let is_in_field = owner_gets_changes(pawn.world, id, &pawn.stepper.field);
        let mut actor = pawn.world.get_mut(pawn.id)?;
        let field = actor.state();
        let ack = InputAck {
            done: report.done,
            queued: report.queued,
            surplus: report.surplus,
            is_paused: report.is_paused,
            millis: whole_millis(time),
            age_millis: u16::try_from(age.as_millis()).unwrap_or(u16::MAX),
            is_in_field,
            teleports: field.stamp.teleports,
            state: pawn.stepper.pack_state(field.value.clone()).bytes,
        };
        drop(actor);
        pawn.world.rpc(channel).answer(id, ack);
        Some(())
    }

    fn step(
        &mut self,
        pawn: &mut PawnContext<'_, T>,
        input: T::Input,
        view: ViewTime,
    ) -> Stepped<T> {
        let stepped = pawn.first_step(&mut self.track, input, view);
        if self.track.has_jumped {
            self.teleports = self.teleports.next();
            self.hand_over = None;
        }
        if let Some(host_view) = &mut self.host_view {
            host_view.push(stepped.after.clone(), self.track.has_jumped);
        }
        stepped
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

    /// Starts from the pawn's field. If game code has written it since the last frame, this machine
    /// draws that at once.
    fn load(&mut self, pawn: &mut PawnContext<'_, T>) -> Option<()> {
        let mut actor = pawn.world.get_mut(pawn.id)?;
        let field = actor.state();
        let state = pawn.stepper.pack_state(field.value.clone());
        let teleports = field.stamp.teleports;
        if state.bytes != self.track.state.bytes || teleports != self.teleports {
            self.track.from = state.value.clone();
            self.hand_over = None;
            if let Some(host_view) = &mut self.host_view {
                *host_view = HostView::new(state.value.clone(), T::STEP);
            }
        }
        self.track.state = state;
        self.teleports = teleports;
        Some(())
    }

    /// Moves a hand-over on by `dt`, and returns what to draw in place of `shown`.
    fn fade(&mut self, shown: T::State, dt: Duration) -> T::State {
        self.hand_over.take_if(|hand_over| {
            hand_over.faded += dt.div_duration_f64(T::SMOOTHING);
            T::SMOOTHING.is_zero() || hand_over.faded >= 1.0
        });
        match &self.hand_over {
            Some(HandOver { from, faded }) => blend(from, &shown, *faded),
            None => shown,
        }
    }

    /// Writes the state to the pawn's field. It holds for the moment `time`.
    fn store(
        &self,
        pawn: &mut PawnContext<'_, T>,
        time: f64,
        shown: Option<T::State>,
    ) -> Option<()> {
        let mut actor = pawn.world.get_mut(pawn.id)?;
        let (value, stamp, local) = actor.state().parts();
        *value = self.track.state.value.clone();
        stamp.teleports = self.teleports;
        local.shown = shown;
        local.recording.step_time = Some(StepTime { time, period: T::STEP.as_secs_f64() });
        Some(())
    }
}
