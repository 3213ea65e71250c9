//! The steps that a client has run and the server has not confirmed.

use std::collections::VecDeque;
use std::time::Duration;

use super::messages::{InputAck, InputBatch, InputRun, LONGEST_RUN, MAX_AGE, MAX_RUNS};
use super::stepper::{Packed, Track};
use super::steps_in;
use crate::movement::ViewTime;

/// Older steps are forgotten, and so cannot run again.
const MAX_KEPT: Duration = Duration::from_secs(3);
/// An input is sent again for this long, while it fits in a batch of about this many bytes.
const RESENT_FOR: Duration = Duration::from_secs(1);
const BATCH_BYTES: usize = 600;
const RUN_OVERHEAD: usize = 3;

/// What a step led to.
pub(super) struct StepResult {
    state: Vec<u8>,
    is_jump: bool,
}

impl StepResult {
    /// That of the track's newest step.
    pub(super) fn of<S>(track: &Track<S>) -> Self {
        Self { state: track.state.bytes.clone(), is_jump: track.has_jumped }
    }
}

struct UnconfirmedStep<I> {
    input: Packed<I>,
    view: ViewTime,
    result: StepResult,
}

pub(super) struct Unconfirmed<I> {
    step: Duration,
    /// An ack of an earlier step is about an earlier possession.
    first: u64,
    /// The number of the first entry, and the state before it.
    base: (u64, Vec<u8>),
    entries: VecDeque<UnconfirmedStep<I>>,
    /// The server has the inputs before this one.
    delivered: u64,
    /// The server has run the inputs before this one.
    done: u64,
}

impl<I> Unconfirmed<I> {
    pub(super) fn new(first: u64, state: Vec<u8>, step: Duration) -> Self {
        Self {
            step,
            first,
            base: (first, state),
            entries: VecDeque::new(),
            delivered: first,
            done: first,
        }
    }

    pub(super) fn next_number(&self) -> u64 {
        self.base.0.saturating_add(self.entries.len() as u64)
    }

    pub(super) fn push(&mut self, input: Packed<I>, view: ViewTime, result: StepResult) {
        self.entries.push_back(UnconfirmedStep { input, view, result });
        if self.entries.len() > steps_in(MAX_KEPT, self.step) {
            self.drop_before(self.base.0.saturating_add(1));
        }
    }

    pub(super) fn drop_before(&mut self, number: u64) {
        while self.base.0 < number
            && let Some(entry) = self.entries.pop_front()
        {
            self.base = (self.base.0 + 1, entry.result.state);
        }
    }

    pub(super) fn is_of_this_possession(&self, ack: &InputAck) -> bool {
        (self.first..=self.next_number()).contains(&ack.done)
    }

    /// Notes which inputs the server has, and which it has run. Returns whether it has run any
    /// since its last ack, or all that there are.
    pub(super) fn note_delivery(&mut self, ack: &InputAck) -> bool {
        self.delivered = ack.done.saturating_add(ack.queued.into());
        std::mem::replace(&mut self.done, ack.done) < ack.done || ack.done >= self.next_number()
    }

    /// How many entries lie before the step `number`.
    fn count_before(&self, number: u64) -> usize {
        number.saturating_sub(self.base.0).min(self.entries.len() as u64) as usize
    }

    /// The state that was predicted before the step `number`, or the nearest that is kept.
    pub(super) fn state_before(&self, number: u64) -> &[u8] {
        match self.count_before(number).checked_sub(1) {
            Some(previous) => &self.entries[previous].result.state,
            None => &self.base.1,
        }
    }

    /// The states that are kept, from the oldest to the one before the step `number`.
    pub(super) fn states_up_to(&self, number: u64) -> impl DoubleEndedIterator<Item = &[u8]> {
        let later = self.entries.range(..self.count_before(number));
        std::iter::once(&self.base.1[..]).chain(later.map(|entry| &entry.result.state[..]))
    }

    pub(super) fn has_jump(&self) -> bool {
        self.entries.iter().any(|entry| entry.result.is_jump)
    }

    pub(super) fn mark_newest_as_jump(&mut self) {
        if let Some(entry) = self.entries.back_mut() {
            entry.result.is_jump = true;
        }
    }

    /// Takes `state` as the one before the step `number`, and gives each input from there on to
    /// `step`. Earlier inputs stay unless the server is known to have run them.
    pub(super) fn run_again(
        &mut self,
        number: u64,
        state: Vec<u8>,
        mut step: impl FnMut(&I) -> StepResult,
    ) {
        self.drop_before(number.min(self.done));
        let kept = self.count_before(number);
        // The earlier predictions are known to be wrong, and must not match a later state by chance.
        for entry in self.entries.range_mut(..kept) {
            entry.result.state.clone_from(&state);
        }
        self.base.1 = state;
        for entry in self.entries.range_mut(kept..) {
            let StepResult { state, is_jump } = step(&entry.input.value);
            entry.result = StepResult { state, is_jump: is_jump || entry.result.is_jump };
        }
    }

    /// The `new` last inputs, and as many before them as the server may lack.
    pub(super) fn batch(&self, new: usize) -> InputBatch {
        let end = self.next_number();
        let view = self.entries.back().map(|entry| entry.view);
        let view = view.unwrap_or_default();
        let lacking = end.saturating_sub(self.delivered) as usize;
        let wanted = lacking.min(steps_in(RESENT_FOR, self.step)).min(MAX_RUNS).max(new);
        let mut runs = Vec::<InputRun>::new();
        let mut taken = 0;
        let mut bytes = 0;
        for UnconfirmedStep { input, view: seen, .. } in self.entries.iter().rev().take(wanted) {
            let age = view.millis.zip(seen.millis).map_or(0, |(to, from)| to.saturating_sub(from));
            let age = age.min(MAX_AGE.into()) as u16;
            match runs.last_mut() {
                Some(run) if run.input == input.bytes && run.steps < LONGEST_RUN => {
                    run.steps += 1;
                    run.age = age;
                }
                _ if bytes >= BATCH_BYTES && taken >= new => break,
                _ => {
                    bytes += input.bytes.len() + RUN_OVERHEAD;
                    runs.push(InputRun { input: input.bytes.clone(), steps: 1, age });
                }
            }
            taken += 1;
        }
        runs.reverse();
        InputBatch { first: end - taken as u64, view, runs }
    }
}
