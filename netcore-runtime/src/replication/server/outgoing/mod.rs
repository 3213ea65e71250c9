//! Chooses what one client gets in one send: everything if it fits, and else by score.
//!
//! Scores need the world, which only one thread may read. So a send has two steps: [`Peer::send`]
//! needs no world and is mostly all there is, and [`Peer::send_by_score`] does the rest.

mod in_step;
mod ranking;
mod sections;
mod tracked;
mod transfers;

use std::ops::Range;
use std::time::Duration;

pub(super) use self::ranking::{Saturation, ScoreSource};
use self::sections::Sections;
pub(crate) use self::sections::{TrackedRecord, write_together};
use self::tracked::Candidate;
use super::diagnostics::Costs;
use super::encoding::{Encodings, InStepWords, RunId, Runs, UpdateSource};
use super::peer::{Peer, PendingCalls};
use super::tracking::{ChangedActors, Rank, TrackedActors};
use crate::connection::PacketWriter;
use crate::interest::Moment;
use crate::wire::{Slot, Tick};
use crate::world::ConnectionId;

/// About what a record costs beside its body.
const LEAD_BITS: usize = 8;

/// What one thread needs to write packets. Every client that it serves reuses the space.
#[derive(Default)]
pub(super) struct WriteScratch {
    /// Those of the build whose client is being served.
    encodings: Encodings,
    /// That build's number.
    build: usize,
    /// The encodings of the other builds, each at its number.
    other_encodings: Vec<Encodings>,
    /// The stretches of the run that the client is in step with.
    spans: Vec<Range<usize>>,
    pieces: Vec<Range<usize>>,
    /// The stretches of runs that were sent, if costs are wanted.
    used: Vec<(RunId, Range<usize>)>,
    /// The actors that are due, and those of them that are about to be picked. Both ascend.
    candidates: Vec<Candidate>,
    batch: Vec<Candidate>,
    /// The due actors whose updates are larger than a packet, some perhaps twice.
    large: Vec<Slot>,
    /// What is to be written.
    picked: Vec<TrackedRecord>,
    /// Beside each of `candidates`.
    ranks: Vec<Rank>,
    /// The same ranks, with those that have been sent in front.
    queue: Vec<Rank>,
}

impl WriteScratch {
    /// Forgets the last send, after adding what it cost to `runs` and `costs`.
    pub(super) fn reset(&mut self, runs: &mut Runs, mut costs: Option<&mut Costs>) {
        for (run, records) in self.used.drain(..) {
            runs.note_use(run, records);
        }
        self.encodings.reset(costs.as_deref_mut());
        for encodings in &mut self.other_encodings {
            encodings.reset(costs.as_deref_mut());
        }
    }

    /// Brings up the encodings of another build, as only clients of one build can share them.
    #[cold]
    fn switch_to(&mut self, build: usize) {
        let count = self.other_encodings.len().max(build + 1).max(self.build + 1);
        self.other_encodings.resize_with(count, || self.encodings.empty_like());
        std::mem::swap(&mut self.encodings, &mut self.other_encodings[self.build]);
        std::mem::swap(&mut self.encodings, &mut self.other_encodings[build]);
        self.build = build;
    }
}

/// What all clients' sends read.
#[derive(Clone, Copy)]
pub(super) struct SendContext<'a> {
    /// One for each build, at its number.
    pub(super) sources: &'a [UpdateSource<'a>],
    /// Within a client's send, that of its build.
    pub(super) source: &'a UpdateSource<'a>,
    pub(super) runs: &'a Runs,
    pub(super) changed: ChangedActors<'a>,
    pub(super) now: Moment,
    /// `now`, as a connection takes it.
    pub(super) driver_time: Duration,
    /// The time since the send before.
    pub(super) frame_seconds: f32,
}

/// What a send leaves to be done by score.
#[derive(Debug, Clone, Copy)]
pub(super) enum Remainder {
    /// Only the updates that are larger than a packet.
    Transfers,
    Everything,
}

/// One client's send, while its packets are written.
struct PeerSend<'o, 'a> {
    shared: SendContext<'o>,
    scratch: &'o mut WriteScratch,
    actors: &'o mut TrackedActors,
    in_step_words: &'o InStepWords,
    calls: &'o PendingCalls,
    sections: Sections<'o, 'a>,
    viewer: ConnectionId,
    saturation: &'o mut Saturation,
    sent: &'o mut u64,
}

impl Peer {
    fn outgoing<'o, 'a>(
        &'o mut self,
        shared: SendContext<'o>,
        scratch: &'o mut WriteScratch,
        sending: &'o mut PacketWriter<'a>,
    ) -> PeerSend<'o, 'a> {
        let build = self.build_number();
        if scratch.build != build {
            scratch.switch_to(build);
        }
        let shared = SendContext { source: &shared.sources[build], ..shared };
        scratch.large.clear();
        PeerSend {
            shared,
            scratch,
            actors: &mut self.actors,
            in_step_words: &self.in_step_words,
            calls: &self.calls,
            sections: Sections {
                sending,
                header: shared.source.header().after(self.in_flight.newest_acked),
                in_flight: &mut self.in_flight,
            },
            viewer: self.observer.connection,
            saturation: &mut self.saturation,
            sent: &mut self.counts.actors_sent,
        }
    }

    /// Writes this client's records, as far as that takes no scores.
    pub(super) fn send(
        &mut self,
        shared: SendContext<'_>,
        scratch: &mut WriteScratch,
        sending: &mut PacketWriter<'_>,
    ) -> Option<Remainder> {
        let tick = shared.source.tick;
        self.actors.unpark(tick);
        self.actors.mark_changed(shared.changed);
        let run = self.run.take();
        let bundles = std::mem::take(&mut self.bundles.encoded);
        let mut outgoing = self.outgoing(shared, scratch, sending);
        for bundle in bundles {
            outgoing.send_bundle(&bundle.actors, &bundle.records);
        }
        if !outgoing.calls.is_empty() {
            outgoing.send_awaited();
        }
        outgoing.sections.sending.start_state();
        let Some(is_whole) = outgoing.send_all_if_it_fits(run) else {
            return Some(Remainder::Everything);
        };
        outgoing.actors.parked_until = Tick::NEVER;
        if !is_whole {
            outgoing.saturation.saturated_at = tick;
        }
        if outgoing.has_transfers() {
            return Some(Remainder::Transfers);
        }
        self.end_send(tick);
        None
    }

    /// Writes what `send` left, and finishes the sending.
    pub(super) fn send_by_score(
        &mut self,
        shared: SendContext<'_>,
        scoring: ScoreSource<'_>,
        remainder: Remainder,
        scratch: &mut WriteScratch,
        mut sending: PacketWriter<'_>,
    ) {
        let tick = shared.source.tick;
        tracing::trace!(due = self.actors.due.count(), ?remainder, "sending by score");
        let mut outgoing = self.outgoing(shared, scratch, &mut sending);
        let scorer = scoring.interest.scorer(scoring.world, outgoing.viewer);
        match remainder {
            Remainder::Transfers => outgoing.list_large(),
            Remainder::Everything if outgoing.send_best(&scorer) => {}
            Remainder::Everything => outgoing.saturation.saturated_at = tick,
        }
        let transfers = outgoing.start_transfers(scoring.world, &scorer);
        self.transfers.extend(transfers);
        self.end_send(tick);
        sending.finish();
    }

    fn end_send(&mut self, tick: Tick) {
        let TrackedActors { due, parked, .. } = &self.actors;
        self.counts.actors_left += (due.count() + parked.count()) as u64;
        self.counts.note_send(self.saturation.saturated_at == tick || !parked.is_empty());
    }
}

impl PeerSend<'_, '_> {
    /// Writes every due record, and says whether all found a packet. `None` if they do not seem to
    /// fit, in which case nothing is written.
    fn send_all_if_it_fits(&mut self, run: Option<RunId>) -> Option<bool> {
        let run_bits = run.map_or(0, |run| self.select_from(run));
        let allowance = self.sections.sending.allowance().checked_sub(run_bits);
        // After a send that left something, trying for everything would mostly be wasted work.
        let was_saturated = self.saturation.saturated_at == self.shared.source.tick.previous();
        let seems_to_fit = allowance.filter(|_| !was_saturated).is_some_and(|it| self.pick_all(it));
        let has_all_shared = run.is_none_or(|run| {
            if seems_to_fit {
                self.write_spans(run);
            }
            self.track_spans(run)
        });
        if !seems_to_fit {
            self.scratch.picked.clear();
            return None;
        }
        Some(self.write_picked() && has_all_shared)
    }
}
