//! Chooses what one client gets in one send: everything if it fits, and else by score.

mod ranking;
mod transfers;

use std::collections::BinaryHeap;
use std::ops::Range;
use std::time::Duration;

use super::encodings::{EncodingId, Encodings, MAX_RECORD_BITS, Source};
use super::peer::Peer;
use super::sections::Sections;
use super::shadow::Shadows;
use super::stay::{Due, Phase};
use super::stays::Stays;
use crate::connection::Sending;
use crate::interest::Interest;
use crate::replication::Tick;
use crate::wire::Slot;
use crate::world::{ConnectionId, World};

/// About what a record costs beside its body.
const LEAD_BITS: usize = 12;

/// Space that every client's send reuses.
#[derive(Default)]
pub(super) struct Scratch {
    /// The stretches of the run that the client is in step with.
    spans: Vec<Range<usize>>,
    candidates: Vec<Slot>,
    large: Vec<Slot>,
    /// What is to be written. A removal has no encoding.
    picked: Vec<(Slot, Option<EncodingId>)>,
    ranked: BinaryHeap<Rank>,
}

/// The bits of a score and the inverted bits of a distance, which order as the numbers do.
type Rank = (u32, u32, Slot);

/// What all clients' sends share.
pub(super) struct Shared<'a> {
    pub(super) world: &'a World,
    pub(super) interest: &'a Interest,
    pub(super) shadows: &'a mut Shadows,
    pub(super) encodings: &'a mut Encodings,
    pub(super) scratch: &'a mut Scratch,
    /// The actors that changed in this tick, ascending.
    pub(super) changed: &'a [Slot],
    pub(super) tick: Tick,
    pub(super) now: Duration,
}

struct Outgoing<'o, 'a, 's> {
    shared: &'o mut Shared<'s>,
    stays: &'o mut Stays,
    sections: Sections<'o, 'a>,
    viewer: ConnectionId,
    sent: u64,
}

impl Peer {
    /// Writes this client's records.
    pub(super) fn send(&mut self, shared: &mut Shared<'_>, sending: &mut Sending<'_>) {
        if self.stays.has_tracked() {
            for &actor in shared.changed {
                if self.stays.tracked_slots.contains(actor) {
                    self.stays.mark_due(actor, Due::Changed);
                }
            }
        }
        let sections = Sections::new(sending, &mut self.flights, shared.tick);
        let viewer = self.onlooker.connection;
        let mut outgoing = Outgoing { shared, stays: &mut self.stays, sections, viewer, sent: 0 };
        if !self.calls.is_empty() {
            outgoing.send_awaited();
        }
        outgoing.sections.sending.start_state();
        let is_saturated = outgoing.send_state(&mut self.was_cut);
        outgoing.start_transfers(&mut self.transfers);
        let sent = outgoing.sent;

        let stays = &mut self.stays;
        let mut waiting = std::mem::take(&mut stays.due);
        waiting.retain(|&actor| {
            let stay = stays.get_mut(actor).filter(|stay| stay.due != Due::No);
            stay.map(|stay| stay.due = Due::Behind).is_some()
        });
        let counts = &mut self.counts;
        counts.actors_sent += sent;
        counts.actors_considered += sent + waiting.len() as u64;
        counts.saturation += (f32::from(is_saturated) - counts.saturation) / 30.0;
        stays.due = waiting;
    }
}

impl Outgoing<'_, '_, '_> {
    /// The states that reliable calls wait for go with those calls, past the budget for state.
    fn send_awaited(&mut self) {
        self.list_candidates();
        let mut candidates = std::mem::take(&mut self.shared.scratch.candidates);
        candidates.retain(|&actor| self.stays.get(actor).is_some_and(|stay| stay.is_awaited()));
        // Calls run in order, so the state that has been owed for longest holds up all the others.
        candidates
            .sort_unstable_by_key(|&actor| self.stays.get(actor).map(|stay| (stay.sent, actor)));
        self.write_in_order(candidates.iter().copied());
        self.shared.scratch.candidates = candidates;
    }

    /// True if something had to wait. `was_cut` says that the last send's estimate was too hopeful.
    fn send_state(&mut self, was_cut: &mut bool) -> bool {
        let (run, run_bits) = self.select_from_run();
        self.list_candidates();
        let allowance = self.sections.sending.allowance();
        let mut candidates = std::mem::take(&mut self.shared.scratch.candidates);
        let seems_to_fit = !std::mem::take(was_cut)
            && run_bits <= allowance
            && self.pick(&mut candidates.iter().copied(), allowance - run_bits);
        let is_all_sent = if seems_to_fit {
            self.write_spans(run);
            let listed = candidates.len();
            self.track_spans(run, &mut candidates);
            *was_cut = !self.write_picked() || candidates.len() > listed;
            !*was_cut
        } else {
            self.shared.scratch.picked.clear();
            self.track_spans(run, &mut candidates);
            allowance > 0 && {
                let mut ranked = self.rank(&candidates);
                let is_done = self.write_in_order(std::iter::from_fn(|| Some(ranked.pop()?.2)));
                self.shared.scratch.ranked = ranked;
                is_done
            }
        };
        self.shared.scratch.candidates = candidates;
        !is_all_sent
    }

    /// Writes actors until the budget or the packets run out. True if that was all of them.
    ///
    /// Records are cheapest in the order of their slots, so each batch is sorted. Packets may end
    /// up half empty, so a batch takes half their room, lest the sorting decide who is left out.
    fn write_in_order(&mut self, mut actors: impl Iterator<Item = Slot>) -> bool {
        loop {
            let sending = &self.sections.sending;
            let batch = sending.allowance().min(sending.packet_room().div_ceil(2));
            let is_last = self.pick(&mut actors, batch);
            let is_written = self.write_picked();
            if is_last || !is_written || batch == 0 {
                return is_last && is_written;
            }
        }
    }

    /// Fills `spans`, and returns the run with the size of what this client needs of it.
    fn select_from_run(&mut self) -> (usize, usize) {
        let Shared { world, shadows, encodings, scratch, changed, tick, .. } = &mut *self.shared;
        scratch.spans.clear();
        if !changed.iter().any(|&actor| self.stays.in_step.contains(actor)) {
            return (0, 0);
        }
        let source = Source { schema: world.schema(), shadows, tick: *tick };
        let index = encodings.prepare_run(source, changed, self.stays.resolved);
        let run = encodings.run(index);
        for &actor in &run.oversized {
            self.stays.track(actor, shadows, *tick);
        }
        let (mut start, mut bits) = (0, 0);
        while start < run.slots.len() {
            let in_step =
                run.slots[start..].iter().take_while(|&&actor| self.stays.in_step.contains(actor));
            let end = start + in_step.count();
            if end > start {
                bits += LEAD_BITS + run.span(start..end).len();
                scratch.spans.push(start..end);
            }
            start = end + 1;
        }
        (index, bits)
    }

    /// Writes `spans`, and leaves in them what found no packet.
    fn write_spans(&mut self, run: usize) {
        for span in &mut self.shared.scratch.spans {
            let stop = self.sections.add_shared(self.shared.encodings.run(run), span.clone());
            self.shared.encodings.note_run_use(run, span.start..stop);
            self.sent += (stop - span.start) as u64;
            span.start = stop;
        }
    }

    /// The actors in `spans` are not sent with the run, so they are no longer in step.
    fn track_spans(&mut self, run: usize, candidates: &mut Vec<Slot>) {
        let Shared { shadows, encodings, scratch, tick, .. } = &mut *self.shared;
        for &actor in scratch.spans.drain(..).flat_map(|span| &encodings.run(run).slots[span]) {
            self.stays.track(actor, shadows, *tick);
            candidates.push(actor);
        }
    }

    /// Sorts what is due into `candidates` and `large`. An actor in a transfer waits for its end.
    fn list_candidates(&mut self) {
        let Scratch { candidates, large, .. } = &mut *self.shared.scratch;
        candidates.clear();
        large.clear();
        self.stays.due.sort_unstable();
        self.stays.due.dedup();
        for &actor in &self.stays.due {
            match self.stays.get(actor).filter(|stay| stay.due != Due::No) {
                Some(stay) if matches!(stay.phase, Phase::Removing(..)) => candidates.push(actor),
                Some(stay) if stay.transfers > 0 => {}
                Some(stay) if stay.is_large => large.push(actor),
                Some(_) => candidates.push(actor),
                None => {}
            }
        }
    }

    fn encode(&mut self, actor: Slot) -> Option<EncodingId> {
        let stay =
            self.stays.get(actor).filter(|stay| !matches!(stay.phase, Phase::Removing(..)))?;
        let Shared { world, shadows, encodings, tick, .. } = &mut *self.shared;
        Some(encodings.encode(
            Source { schema: world.schema(), shadows, tick: *tick },
            actor,
            stay.key(),
        ))
    }

    /// Adds actors to `picked` until `allowance` is spent. True if that was all of them.
    fn pick(&mut self, actors: &mut impl Iterator<Item = Slot>, mut allowance: usize) -> bool {
        while allowance > 0 {
            let Some(actor) = actors.next() else { return true };
            let id = self.encode(actor);
            let encoding = id.map(|id| self.shared.encodings.get(id));
            let (bits, has_news) =
                encoding.map_or((0, true), |found| (found.bits.len(), found.has_news));
            let Some(stay) = self.stays.get_mut(actor).filter(|stay| stay.due != Due::No) else {
                continue;
            };
            if !has_news && stay.has_acked(stay.owed) {
                // Nothing that this client sees has changed, so it has the present state.
                let tick = self.shared.tick;
                stay.note_sent(tick, stay.sent_at);
                self.stays.on_ack(actor, tick, tick.next(), self.shared.shadows);
            } else if bits > MAX_RECORD_BITS {
                stay.is_large = true;
                self.shared.scratch.large.push(actor);
            } else {
                allowance = allowance.saturating_sub(LEAD_BITS + bits);
                self.shared.scratch.picked.push((actor, id));
            }
        }
        actors.size_hint() == (0, Some(0))
    }

    /// True if all found a packet.
    fn write_picked(&mut self) -> bool {
        let Shared { encodings, scratch, tick, now, .. } = &mut *self.shared;
        scratch.picked.sort_unstable_by_key(|&(actor, _)| actor);
        scratch.picked.drain(..).all(|(actor, id)| {
            let Some(stay) = self.stays.get_mut(actor) else { return true };
            let body = id.map_or(0..0, |id| encodings.get(id).bits.clone());
            let is_written = self.sections.add_tracked(actor, stay, &encodings.bits, body);
            if is_written {
                stay.note_sent(*tick, *now);
                id.inspect(|&id| encodings.note_use(id));
                self.sent += 1;
            }
            is_written
        })
    }
}
