//! A remote player's inputs on the server. Each runs once, in order, and only when enough of the
//! server's own time has passed for it, so a client cannot speed its pawn up.
//!
//! Inputs that come early wait, which evens out jitter. While the queue is empty, the steps' clock
//! slips back a little. While it is never empty, the client is told to slow down.

use std::collections::VecDeque;
use std::time::Duration;

use netcore_runtime::world::ConnectionId;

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
const ANSWER_EVERY: Duration = Duration::from_millis(30);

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
    pub(super) done: u64,
    /// How far the steps' clock is behind the server's.
    pub(super) credit: Duration,
    is_started: bool,
    shortest: [usize; 2],
    span: Duration,
    has_changed: bool,
    unanswered_for: Duration,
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
        self.watch_surplus(dt);
        steps
    }

    fn watch_surplus(&mut self, dt: Duration) {
        self.span = self.span.saturating_add(dt);
        if self.span >= SURPLUS_SPAN {
            self.span = Duration::ZERO;
            self.shortest = [self.shortest[1], usize::MAX];
        }
        self.shortest[1] = self.shortest[1].min(self.inputs.len());
    }

    /// The queue's length and its surplus, if the client is due an answer.
    pub(super) fn take_answer(&mut self) -> Option<(u8, u8)> {
        if !(self.is_started && self.has_changed && self.unanswered_for >= ANSWER_EVERY) {
            return None;
        }
        self.has_changed = false;
        self.unanswered_for = Duration::ZERO;
        let byte = |count: usize| u8::try_from(count).unwrap_or(u8::MAX);
        Some((byte(self.inputs.len()), byte(self.shortest[0].min(self.shortest[1]))))
    }
}
