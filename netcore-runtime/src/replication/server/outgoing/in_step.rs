//! Copies from the run the stretches that a client is in step with.

use std::ops::Range;

use super::{LEAD_BITS, PeerSend, WriteScratch};
use crate::replication::server::encoding::{RunId, UpdateSource};

impl PeerSend<'_, '_> {
    /// Fills `spans`, and returns about how many bits they take.
    pub(super) fn select_from(&mut self, run: RunId) -> usize {
        let run = self.shared.runs.get(run);
        let UpdateSource { shadows, tick, .. } = *self.shared.source;
        for &actor in &run.oversized {
            self.actors.track(actor, shadows, tick);
        }
        run.select(&self.actors.in_step, self.in_step_words, &mut self.scratch.spans);
        self.scratch.spans.iter().map(|span| LEAD_BITS + run.cost(span.clone())).sum()
    }

    /// Writes `spans`, and leaves in them what found no packet.
    pub(super) fn write_spans(&mut self, run: RunId) {
        let WriteScratch { encodings, spans, pieces, used, .. } = &mut *self.scratch;
        let count = spans.iter().map(Range::len).sum::<usize>();
        let first_used = used.len();
        if encodings.is_counting() {
            used.extend(spans.iter().map(|span| (run, span.clone())));
        }
        self.sections.add_shared(self.shared.runs.get(run), spans, pieces);
        if let Some(stop) = spans.first().map(|span| span.start) {
            for (_, span) in &mut used[first_used..] {
                span.end = stop.clamp(span.start, span.end);
            }
        }
        *self.sent += (count - spans.iter().map(Range::len).sum::<usize>()) as u64;
    }

    /// Tracks the actors that are left in `spans`, as they were not sent with the run. True if
    /// there are none.
    pub(super) fn track_spans(&mut self, run: RunId) -> bool {
        let run = self.shared.runs.get(run);
        let UpdateSource { shadows, tick, .. } = *self.shared.source;
        let is_empty = self.scratch.spans.is_empty();
        for &actor in self.scratch.spans.drain(..).flat_map(|span| &run.slots[span]) {
            self.actors.track(actor, shadows, tick);
        }
        is_empty
    }
}
