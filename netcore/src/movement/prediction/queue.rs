//! A remote player's inputs on the server. Each runs once, in order, and only when enough of the
//! server's own time has passed for it, so a client cannot speed its pawn up.
//!
//! Inputs that come early wait, which evens out jitter. While the queue is empty, the steps' clock
//! slips back a little. While it is never empty, the client is told to slow down.

use std::collections::VecDeque;
use std::time::Duration;

use netcore_runtime::world::ConnectionId;

use super::host_view::InputTiming;
use super::input_state::LONGEST_FRAME;
use super::messages::InputBatch;
use super::steps_in;
use crate::movement::ViewTime;

/// The most time that is saved up for late inputs. Beyond it the pawn steps without them.
const MAX_CREDIT: Duration = Duration::from_millis(500);
/// The same, before the first input: the pawn has to reach the client first.
const MAX_FIRST_WAIT: Duration = Duration::from_secs(2);
/// A queue that is longer after a frame's steps loses all but its newest inputs.
const MAX_BACKLOG: Duration = Duration::from_millis(500);
/// The most that is queued between two frames.
const MAX_QUEUED: Duration = Duration::from_secs(3);
/// The steps' clock slips by one part in this many.
const SLIP: u32 = 10;
/// The surplus is the shortest queue over one or two such spans.
const SURPLUS_SPAN: Duration = Duration::from_secs(1);
/// An answer is due after this much game time, or inputs of this length, as in slow motion.
const ANSWER_EVERY: Duration = Duration::from_millis(30);
/// The game is paused once inputs of this length have come in several frames without any time.
const PAUSED_AFTER: Duration = Duration::from_millis(50);
/// The most lateness of inputs that a host's drawing allows for.
const MAX_LATENESS: Duration = Duration::from_millis(200);
/// Lateness is forgotten at one part in this many of the time that passes.
const LATENESS_DECAY: u32 = 500;

/// What a client is told of its inputs. The fields are those of an `InputAck`.
#[derive(Debug, Clone, Copy)]
pub(super) struct QueueReport {
    pub(super) done: u64,
    pub(super) queued: u8,
    pub(super) surplus: u8,
    pub(super) is_paused: bool,
}

#[derive(Debug)]
pub(super) struct QueuedInput {
    number: u64,
    pub(super) input: Vec<u8>,
    pub(super) view: ViewTime,
}

#[derive(Debug)]
pub(super) struct InputQueue {
    pub(super) connection: ConnectionId,
    step: Duration,
    inputs: VecDeque<QueuedInput>,
    /// The number of the first input that has not arrived.
    received: u64,
    /// The number after that of the last input that ran.
    done: u64,
    /// How far the steps' clock is behind the server's.
    credit: Duration,
    is_started: bool,
    shortest: [usize; 2],
    span: Duration,
    has_changed: bool,
    unanswered_for: Duration,
    /// The length of the inputs that have come since the last answer, and since the last frame.
    unanswered_inputs: Duration,
    new_inputs: Duration,
    /// The frames in a row that took no time, and the length of the inputs that came in them.
    timeless_frames: u32,
    timeless_inputs: Duration,
    is_paused: bool,
    /// The time since an input last came. `None` before the first.
    silence: Option<Duration>,
    lateness: Duration,
}

impl InputQueue {
    /// If the same connection drove the pawn `before`, none of those inputs runs again.
    pub(super) fn new(connection: ConnectionId, step: Duration, before: Option<&Self>) -> Self {
        let before = before.filter(|before| before.connection == connection);
        let received = before.map_or(0, |before| before.received);
        Self {
            connection,
            step,
            inputs: VecDeque::new(),
            received,
            done: received,
            credit: Duration::ZERO,
            is_started: false,
            shortest: [0; 2],
            span: Duration::ZERO,
            has_changed: false,
            unanswered_for: ANSWER_EVERY,
            unanswered_inputs: Duration::ZERO,
            new_inputs: Duration::ZERO,
            timeless_frames: 0,
            timeless_inputs: Duration::ZERO,
            is_paused: false,
            silence: None,
            lateness: Duration::ZERO,
        }
    }

    pub(super) fn receive(&mut self, batch: InputBatch) {
        let InputBatch { first, view, runs } = batch;
        if !std::mem::replace(&mut self.is_started, true) {
            self.credit = Duration::ZERO;
            self.done = self.done.max(first);
        }
        self.has_changed = true;
        let capacity = steps_in(MAX_QUEUED, self.step);
        let step = self.step;
        let steps = runs.iter().flat_map(|run| (0..run.steps).map(move |at| (run, at)));
        for (number, (run, at)) in (first..u64::MAX).zip(steps) {
            if number < self.received {
                continue;
            }
            let age = u64::from(run.age).saturating_sub((step * at.into()).as_millis() as u64);
            let view = ViewTime { millis: view.millis.map(|millis| millis.saturating_sub(age)) };
            if self.inputs.len() == capacity {
                self.inputs.pop_front();
            }
            self.inputs.push_back(QueuedInput { number, input: run.input.clone(), view });
            self.received = number + 1;
            self.new_inputs = self.new_inputs.saturating_add(step);
        }
    }

    /// The steps of a frame. `None` is one without an input.
    pub(super) fn advance(&mut self, dt: Duration) -> Vec<Option<QueuedInput>> {
        self.credit = self.credit.saturating_add(dt);
        let mut steps = Vec::new();
        while self.credit >= self.step
            && let Some(input) = self.inputs.pop_front()
        {
            self.credit -= self.step;
            self.done = input.number + 1;
            steps.push(Some(input));
        }
        if self.inputs.len() > steps_in(MAX_BACKLOG, self.step) {
            self.inputs.drain(..self.inputs.len() - 1);
            self.done = self.received - 1;
        }

        let max_credit = if self.is_started { MAX_CREDIT } else { MAX_FIRST_WAIT };
        if (self.step..max_credit).contains(&self.credit) {
            self.credit -= dt.min(self.credit) / SLIP;
        }
        let unpaid = self.credit.saturating_sub(max_credit).min(LONGEST_FRAME);
        self.credit = self.credit.min(max_credit + unpaid);
        for _ in 0..steps_in(unpaid, self.step) {
            self.credit -= self.step;
            steps.push(None);
        }

        self.has_changed |= !steps.is_empty();
        self.unanswered_for = self.unanswered_for.saturating_add(dt);
        let new_inputs = std::mem::take(&mut self.new_inputs);
        self.unanswered_inputs = self.unanswered_inputs.saturating_add(new_inputs);
        self.watch_surplus(dt);
        self.watch_pause(dt, new_inputs);
        self.watch_lateness(dt, new_inputs);
        steps
    }

    pub(super) fn timing(&self) -> InputTiming {
        InputTiming { behind: self.credit, lateness: self.lateness }
    }

    /// A single frame with time does not end a pause while inputs wait, so that a game can be
    /// advanced frame by frame without their piling up.
    fn watch_pause(&mut self, dt: Duration, new_inputs: Duration) {
        if dt.is_zero() {
            self.timeless_frames = self.timeless_frames.saturating_add(1);
            self.timeless_inputs = self.timeless_inputs.saturating_add(new_inputs);
            self.is_paused |= self.timeless_frames > 1 && self.timeless_inputs >= PAUSED_AFTER;
        } else {
            self.is_paused &= self.timeless_frames > 0 && !self.inputs.is_empty();
            self.timeless_frames = 0;
            self.timeless_inputs = Duration::ZERO;
        }
    }

    fn watch_lateness(&mut self, dt: Duration, new_inputs: Duration) {
        self.lateness = self.lateness.saturating_sub(dt / LATENESS_DECAY);
        self.silence = self.silence.map(|silence| silence.saturating_add(dt));
        if !new_inputs.is_zero() {
            let gap = self.silence.replace(Duration::ZERO).unwrap_or_default();
            let lateness = gap.saturating_sub(self.step.max(dt));
            self.lateness = self.lateness.max(lateness.min(MAX_LATENESS));
        }
    }

    fn watch_surplus(&mut self, dt: Duration) {
        self.span = self.span.saturating_add(dt);
        if self.span >= SURPLUS_SPAN {
            self.span = Duration::ZERO;
            self.shortest = [self.shortest[1], usize::MAX];
        }
        self.shortest[1] = self.shortest[1].min(self.inputs.len());
    }

    /// `Some` if the client is due an answer.
    pub(super) fn take_report(&mut self) -> Option<QueueReport> {
        let is_paused = self.is_paused;
        let is_due = is_paused || self.unanswered_for.max(self.unanswered_inputs) >= ANSWER_EVERY;
        if !(self.is_started && self.has_changed && is_due) {
            return None;
        }
        self.has_changed = false;
        self.unanswered_for = Duration::ZERO;
        self.unanswered_inputs = Duration::ZERO;
        let byte = |count: usize| u8::try_from(count).unwrap_or(u8::MAX);
        Some(QueueReport {
            done: self.done,
            queued: byte(self.inputs.len()),
            surplus: byte(self.shortest[0].min(self.shortest[1])),
            is_paused,
        })
    }
}
