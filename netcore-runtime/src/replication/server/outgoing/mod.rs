//! Chooses what one client gets in one send: everything if it fits, and else by score.
//!
//! Scores need the world, which only one thread may read. So a send has two steps: [`Peer::send`]
//! needs no world and is mostly all there is, and [`Peer::send_by_score`] does the rest.

mod in_step;
mod ranking;
mod tracked;
mod transfers;

use std::collections::BinaryHeap;
use std::ops::Range;

pub(super) use self::ranking::Judge;
use super::costs::Costs;
use super::encodings::{Encodings, Source};
use super::peer::Peer;
use super::runs::{Hits, RunId, Runs};
use super::sections::{Record, Sections};
use super::stay::Due;
use super::stays::Stays;
use crate::connection::Sending;
use crate::interest::{Moment, SlotSet};
use crate::replication::Tick;
use crate::wire::Slot;
use crate::world::ConnectionId;

/// About what a record costs beside its body.
const LEAD_BITS: usize = 12;

/// What one thread needs to write packets. Every client that it serves reuses the space.
#[derive(Default)]
pub(super) struct Desk {
    encodings: Encodings,
    /// The stretches of the run that the client is in step with.
    spans: Vec<Range<usize>>,
    pieces: Vec<Range<usize>>,
    /// The stretches of runs that were sent, if costs are wanted.
    used: Vec<(RunId, Range<usize>)>,
    candidates: Vec<Slot>,
    large: Vec<Slot>,
    /// What is to be written.
    picked: Vec<Record>,
    ranked: BinaryHeap<Rank>,
}

impl Desk {
    /// Forgets the last send, after adding what it cost to `runs` and `costs`.
    pub(super) fn reset(&mut self, runs: &mut Runs, costs: Option<&mut Costs>) {
        self.used.drain(..).for_each(|(run, records)| runs.note_use(run, records));
        self.encodings.reset(costs);
    }
}

/// The bits of a score and the inverted bits of a distance, which order as the numbers do.
type Rank = (u32, u32, Slot);

/// What all clients' sends read.
#[derive(Clone, Copy)]
pub(super) struct Shared<'a> {
    pub(super) source: Source<'a>,
    pub(super) runs: &'a Runs,
    /// The actors that changed in this tick, ascending, and as a set.
    pub(super) changed: (&'a [Slot], &'a SlotSet),
    pub(super) now: Moment,
}

/// What a send leaves to be done by score.
#[derive(Debug, Clone, Copy)]
pub(super) enum Remainder {
    /// Only the updates that are larger than a packet.
    Transfers,
    Everything,
}

struct Outgoing<'o, 'a> {
    shared: Shared<'o>,
    desk: &'o mut Desk,
    stays: &'o mut Stays,
    hits: &'o Hits,
    sections: Sections<'o, 'a>,
    viewer: ConnectionId,
    sent: &'o mut u64,
}

impl Peer {
    fn outgoing<'o, 'a>(
        &'o mut self,
        shared: Shared<'o>,
        desk: &'o mut Desk,
        sending: &'o mut Sending<'a>,
    ) -> Outgoing<'o, 'a> {
        let sections = Sections { sending, flights: &mut self.flights, tick: shared.source.tick };
        let (stays, viewer) = (&mut self.stays, self.onlooker.connection);
        Outgoing {
            shared,
            desk,
            stays,
            hits: &self.hits,
            sections,
            viewer,
            sent: &mut self.counts.actors_sent,
        }
    }

    /// Writes this client's records, as far as that takes no scores.
    pub(super) fn send(
        &mut self,
        shared: Shared<'_>,
        desk: &mut Desk,
        sending: &mut Sending<'_>,
    ) -> Option<Remainder> {
        self.stays.unpark(shared.source.tick);
        self.stays.mark_changed(shared.changed.0, shared.changed.1);
        let (run, has_calls, was_cut) = (self.run.take(), !self.calls.is_empty(), self.was_cut);
        let mut outgoing = self.outgoing(shared, desk, sending);
        if has_calls {
            outgoing.send_awaited();
        }
        outgoing.sections.sending.start_state();
        let is_whole = outgoing.send_all_if_it_fits(run, was_cut);
        let has_transfers = outgoing.has_transfers();
        self.was_cut = is_whole == Some(false);
        if is_whole.is_some() {
            self.stays.parked_until = Tick::NEVER;
        }
        match is_whole {
            None => return Some(Remainder::Everything),
            Some(_) if has_transfers => return Some(Remainder::Transfers),
            Some(is_whole) => self.end_send(!is_whole),
        }
        None
    }

    /// Writes what `send` left, and finishes the sending.
    pub(super) fn send_by_score(
        &mut self,
        (shared, judge): (Shared<'_>, Judge<'_>),
        remainder: Remainder,
        desk: &mut Desk,
        mut sending: Sending<'_>,
    ) {
        let was_cut = self.was_cut;
        let mut outgoing = self.outgoing(shared, desk, &mut sending);
        outgoing.list_candidates();
        let is_saturated = match remainder {
            Remainder::Transfers => was_cut,
            Remainder::Everything => !outgoing.send_best(judge),
        };
        let transfers = outgoing.start_transfers(judge);
        self.transfers.extend(transfers);
        self.end_send(is_saturated);
        sending.finish();
    }

    /// Whatever is still due is behind from now on.
    fn end_send(&mut self, is_saturated: bool) {
        let Stays { due, tracked, parked, .. } = &mut self.stays;
        due.retain(|&actor| {
            let stay = tracked.get_mut(actor).filter(|stay| stay.due != Due::No && !stay.is_parked);
            stay.map(|stay| stay.due = Due::Behind).is_some()
        });
        self.counts.actors_left += (due.len() + parked.len()) as u64;
        self.counts.note_send(is_saturated || !parked.is_empty());
    }
}

impl Outgoing<'_, '_> {
    /// The states that reliable calls wait for go with those calls, past the budget for state.
    fn send_awaited(&mut self) {
        self.list_candidates();
        let mut candidates = std::mem::take(&mut self.desk.candidates);
        candidates.retain(|&actor| self.stays.get(actor).is_some_and(|stay| stay.is_awaited()));
        // Calls run in order, so the state that has been owed for longest holds up all the others.
        candidates
            .sort_unstable_by_key(|&actor| self.stays.get(actor).map(|stay| (stay.sent, actor)));
        self.write_in_order(candidates.iter().copied());
        self.desk.candidates = candidates;
    }

    /// `None` if it does not seem to fit, and nothing was written. Else whether all found a packet.
    /// `was_cut` says that the last send's estimate was too hopeful.
    fn send_all_if_it_fits(&mut self, run: Option<RunId>, was_cut: bool) -> Option<bool> {
        let run_bits = run.map_or(0, |run| self.select_from(run));
        let allowance = self.sections.sending.allowance().checked_sub(run_bits);
        let seems_to_fit = allowance.filter(|_| !was_cut).is_some_and(|it| self.pick_all(it));
        let has_all_shared = run.is_none_or(|run| {
            if seems_to_fit {
                self.write_spans(run);
            }
            self.track_spans(run)
        });
        if !seems_to_fit {
            self.desk.picked.clear();
            return None;
        }
        Some(self.write_picked() && has_all_shared)
    }
}
