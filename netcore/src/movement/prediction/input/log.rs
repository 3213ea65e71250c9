//! The inputs that a client's ticks have given to a pawn that it drives.

use std::collections::VecDeque;

use netcore_runtime::wire::NetId;

use super::TickInput;
use crate::movement::prediction::messages::{InputBatch, InputRun, LONGEST_RUN, MAX_AGE, MAX_RUNS};
use crate::movement::prediction::time::TickNumber;

/// An input is sent again while it fits in a batch of about this many bytes.
const BATCH_BYTES: usize = 600;
const RUN_OVERHEAD: usize = 3;

#[derive(Debug, Default)]
pub(in crate::movement::prediction) struct InputLog {
    /// The tick of the last entry. There is one for each tick before it, back to the first.
    newest: TickNumber,
    entries: VecDeque<TickInput>,
}

impl InputLog {
    pub(in crate::movement::prediction) fn push(&mut self, tick: TickNumber, input: TickInput) {
        if tick != self.newest.next() {
            self.entries.clear();
        }
        self.newest = tick;
        self.entries.push_back(input);
    }

    pub(in crate::movement::prediction) fn get(&self, tick: TickNumber) -> Option<&TickInput> {
        let age = usize::try_from(self.newest.since(tick)).ok().filter(|_| tick <= self.newest)?;
        self.entries.iter().nth_back(age)
    }

    /// Drops the inputs up to and with those of `tick`.
    pub(in crate::movement::prediction) fn forget_up_to(&mut self, tick: TickNumber) {
        let kept = self.newest.since(tick).min(self.entries.len() as u64) as usize;
        self.entries.drain(..self.entries.len() - kept);
    }

    /// The `new` last inputs, and as many others after the tick `done` as fit.
    pub(in crate::movement::prediction) fn batch(
        &self,
        pawn: NetId,
        done: TickNumber,
        new: u64,
    ) -> InputBatch {
        let view = self.entries.back().map(|entry| entry.view).unwrap_or_default();
        let wanted = self.newest.since(done).max(new).min(MAX_RUNS as u64);
        let mut batch = InputBatch { pawn, newest: self.newest, view, runs: Default::default() };
        let mut bytes = 0;
        for (taken, entry) in (0..wanted).zip(self.entries.iter().rev()) {
            let age =
                view.millis.zip(entry.view.millis).map_or(0, |(to, from)| to.saturating_sub(from));
            let age = age.min(MAX_AGE.into()) as u16;
            match batch.runs.last_mut() {
                Some(run) if run.input == entry.bytes && run.ticks < LONGEST_RUN => {
                    run.ticks += 1;
                    run.age = age;
                }
                _ if bytes >= BATCH_BYTES && taken >= new => break,
                _ => {
                    bytes += entry.bytes.len() + RUN_OVERHEAD;
                    batch.runs.push(InputRun { input: entry.bytes.clone(), ticks: 1, age });
                }
            }
        }
        batch.runs.reverse();
        batch
    }
}
