//! The steps that a client has run and the server has not confirmed.

use std::collections::VecDeque;
use std::time::Duration;

use super::messages::{InputAck, InputBatch, InputRun, LONGEST_RUN, MAX_AGE, MAX_RUNS};
use super::stepper::Packed;
use super::steps_in;
use crate::movement::ViewTime;

/// Older steps are forgotten, and so cannot run again.
const MAX_KEPT: Duration = Duration::from_secs(3);
/// An input is sent again for this long, while it fits in a batch of about this many bytes.
const RESENT_FOR: Duration = Duration::from_secs(1);
const BATCH_BYTES: usize = 600;
const RUN_OVERHEAD: usize = 3;

struct UnconfirmedStep<I> {
    input: Packed<I>,
    view: ViewTime,
    /// The state that it led to.
    result: Vec<u8>,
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
}

impl<I> Unconfirmed<I> {
    pub(super) fn new(first: u64, state: Vec<u8>, step: Duration) -> Self {
        Self { step, first, base: (first, state), entries: VecDeque::new(), delivered: first }
    }

    pub(super) fn next_number(&self) -> u64 {
        self.base.0.saturating_add(self.entries.len() as u64)
    }

    pub(super) fn push(&mut self, input: Packed<I>, view: ViewTime, result: Vec<u8>) {
        self.entries.push_back(UnconfirmedStep { input, view, result });
        if self.entries.len() > steps_in(MAX_KEPT, self.step) {
            self.drop_before(self.base.0.saturating_add(1));
        }
    }

    fn drop_before(&mut self, number: u64) {
        while self.base.0 < number
            && let Some(entry) = self.entries.pop_front()
        {
            self.base = (self.base.0 + 1, entry.result);
        }
        self.base.0 = self.base.0.max(number);
    }

    /// Drops the steps that the ack covers, and says whether they were predicted rightly. `None`
    /// for an ack from an earlier possession.
    pub(super) fn confirm(&mut self, ack: &InputAck) -> Option<bool> {
        (ack.done >= self.first).then(|| {
            self.drop_before(ack.done);
            self.delivered = ack.done.saturating_add(ack.queued.into());
            std::mem::replace(&mut self.base.1, ack.state.clone()) == ack.state
        })
    }

    /// Gives each input to `step`, which returns its new result.
    pub(super) fn run_again(&mut self, mut step: impl FnMut(&I) -> Vec<u8>) {
        for entry in &mut self.entries {
            entry.result = step(&entry.input.value);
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
