//! A remote player's inputs on the server. Each belongs to one tick and runs at most once, never before
//! that tick is due. So a client cannot speed its pawn up.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use netcore_runtime::wire::PackedBytes;
use netcore_runtime::world::ConnectionId;

use super::{TickInput, carry_presses};
use crate::movement::ViewTime;
use crate::movement::prediction::messages::InputBatch;
use crate::movement::prediction::rules::PawnType;
use crate::movement::prediction::time::{TickLength, TickNumber};

/// What a queue has for one tick.
pub(in crate::movement::prediction) enum Queued {
    Input(TickInput),
    /// A later input has come, so this one never will.
    Skipped,
    Missing,
}

#[derive(Debug)]
pub(in crate::movement::prediction) struct InputQueue {
    pub(in crate::movement::prediction) connection: ConnectionId,
    /// In the order of their ticks.
    inputs: VecDeque<(TickNumber, TickInput)>,
    /// The tick of the newest input that has come.
    received: TickNumber,
    /// The inputs that came after their tick had run, merged.
    late: Option<PackedBytes>,
}

impl InputQueue {
    /// No input up to the tick `done` is meant for this possession.
    pub(in crate::movement::prediction) fn new(connection: ConnectionId, done: TickNumber) -> Self {
        Self { connection, inputs: VecDeque::new(), received: done, late: None }
    }

    /// Queues the new inputs of the ticks in `open`. Returns whether any input was new.
    pub(in crate::movement::prediction) fn receive(
        &mut self,
        batch: &InputBatch,
        kind: &PawnType,
        tick_length: TickLength,
        open: RangeInclusive<TickNumber>,
    ) -> bool {
        let before = self.received;
        let count: u64 = batch.runs.iter().map(|run| u64::from(run.ticks)).sum();
        let ticks = batch.newest.minus(count).up_to(batch.newest.min(*open.end()));
        let entries = batch.runs.iter().flat_map(|run| (0..run.ticks).map(move |at| (run, at)));
        for (tick, (run, at)) in ticks.zip(entries).filter(|&(tick, _)| tick > before) {
            self.received = tick;
            if tick < *open.start() {
                let earlier = self.late.as_deref().unwrap_or_default();
                self.late = Some(carry_presses(kind, earlier, &run.input));
                continue;
            }
            let age =
                u64::from(run.age).saturating_sub((tick_length.0 * at.into()).as_millis() as u64);
            let millis = batch.view.millis.map(|millis| millis.saturating_sub(age));
            let view = ViewTime { millis, ..batch.view };
            self.inputs.push_back((tick, TickInput { bytes: run.input.clone(), view }));
        }
        self.received > before
    }

    pub(in crate::movement::prediction) fn has_input_for(&self, tick: TickNumber) -> bool {
        self.received >= tick
    }

    /// The tick of the oldest input that waits.
    pub(in crate::movement::prediction) fn oldest(&self) -> Option<TickNumber> {
        self.inputs.front().map(|&(tick, _)| tick)
    }

    /// Takes the input of a tick, and drops those of earlier ticks.
    pub(in crate::movement::prediction) fn take(&mut self, tick: TickNumber) -> Queued {
        while self.oldest().is_some_and(|oldest| oldest <= tick) {
            if let Some((_, input)) = self.inputs.pop_front().filter(|&(oldest, _)| oldest == tick)
            {
                return Queued::Input(input);
            }
        }
        if self.has_input_for(tick) { Queued::Skipped } else { Queued::Missing }
    }

    /// The inputs that came too late for their ticks, merged.
    pub(in crate::movement::prediction) fn take_late(&mut self) -> Option<PackedBytes> {
        self.late.take()
    }
}
