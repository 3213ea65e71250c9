//! Encodes and writes the records of the tracked actors that are due.

use super::sections::TrackedRecord;
use super::{LEAD_BITS, PeerSend, WriteScratch};
use crate::replication::server::encoding::{Encoding, EntryIndex, MAX_RECORD_BITS};
use crate::replication::server::tracking::{ActorPhase, SendMethod, TrackedIndex};
use crate::wire::{BitWriter, Slot};

/// A due actor, and its place in the table of tracked actors.
#[derive(Debug, Clone, Copy)]
pub(super) struct Candidate {
    pub(super) actor: Slot,
    pub(super) index: TrackedIndex,
}

/// How far picking got.
#[derive(Debug, Clone, Copy)]
pub(super) struct Picked {
    /// How many of the candidates were looked at.
    pub(super) actors: usize,
    pub(super) bits: usize,
}

/// How many actors are prefetched before the first of them is encoded.
const CHUNK: usize = 32;

impl PeerSend<'_, '_> {
    /// Fills `candidates` with every actor that is due, in ascending order.
    pub(super) fn list_due(&self, candidates: &mut Vec<Candidate>) {
        candidates.clear();
        for word in self.actors.due.words() {
            self.actors.tracked.find_each(word, |actor, index| {
                self.actors.tracked.prefetch(index);
                candidates.push(Candidate { actor, index });
            });
        }
    }

    /// Picks every actor that is due, and says whether `allowance` was enough.
    pub(super) fn pick_all(&mut self, allowance: usize) -> bool {
        if self.actors.due.is_empty() {
            return true;
        }
        let mut batch = std::mem::take(&mut self.scratch.batch);
        self.list_due(&mut batch);
        let fits = self.pick(&batch, allowance).actors == batch.len();
        self.scratch.batch = batch;
        fits
    }

    /// Sends the records of a bundle. As calls may wait for it, it goes outside the budget for state.
    pub(super) fn send_bundle(&mut self, actors: &[Slot], records: &BitWriter) {
        if !self.sections.add_together(actors, records) {
            return;
        }
        for &actor in actors {
            if let Some(tracked) = self.actors.get_mut(actor) {
                tracked.note_sent(self.shared.source.tick, self.shared.now);
            }
            self.actors.clear_due(actor);
        }
        *self.sent += actors.len() as u64;
    }

    /// Sends the states that reliable calls wait for. They go with the calls, outside the budget
    /// for state.
    pub(super) fn send_awaited(&mut self) {
        let mut awaited = std::mem::take(&mut self.scratch.batch);
        let actors = &*self.actors;
        let is_due = |&actor: &Slot| actors.due.contains(actor);
        let targets = self.calls.iter().filter(|call| call.may_wait()).map(|call| call.actor);
        let candidate = |actor| Some(Candidate { actor, index: actors.tracked.find(actor)? });
        awaited.clear();
        awaited.extend(targets.filter(is_due).filter_map(candidate));
        awaited.retain(|it| actors.tracked[it.index].is_awaited());
        // Calls run in order, so the state that has been owed for longest holds up all the others.
        awaited.sort_unstable_by_key(|it| (actors.tracked[it.index].sent, it.actor));
        awaited.dedup_by_key(|it| it.actor);
        let mut rest = &awaited[..];
        while let room @ 1.. = self.room_for_batch()
            && !rest.is_empty()
        {
            rest = &rest[self.pick(rest, room).actors..];
            self.scratch.picked.sort_unstable_by_key(|record| record.actor);
            if !self.write_picked() {
                break;
            }
        }
        self.scratch.batch = awaited;
    }

    /// How many bits the next batch may take, when not everything may fit.
    ///
    /// Records are cheapest in the order of their slots, so each batch is sorted. Packets may end
    /// up half empty, so a batch takes half their room. Otherwise the order of slots, and not the
    /// score, would decide which actors are left out.
    pub(super) fn room_for_batch(&self) -> usize {
        let sending = &self.sections.sending;
        sending.allowance().min(sending.packet_room().div_ceil(2))
    }

    /// Adds candidates to `picked` until `allowance` is spent. No actor's place in the table
    /// changes.
    pub(super) fn pick(&mut self, candidates: &[Candidate], allowance: usize) -> Picked {
        let mut picked = Picked { actors: 0, bits: 0 };
        for chunk in candidates.chunks(CHUNK) {
            let mut entries = [EntryIndex::default(); CHUNK];
            for (entry, candidate) in entries.iter_mut().zip(chunk) {
                *entry = self.scratch.encodings.open(self.shared.source, candidate.actor);
            }
            for (&entry, &candidate) in entries.iter().zip(chunk) {
                if picked.bits >= allowance {
                    return picked;
                }
                picked.bits += self.pick_one(candidate, entry);
                picked.actors += 1;
            }
        }
        picked
    }

    /// Returns about how many bits it has added to `picked`.
    #[inline(always)]
    fn pick_one(&mut self, candidate: Candidate, entry: EntryIndex) -> usize {
        let Candidate { actor, index: at } = candidate;
        let source = self.shared.source;
        let WriteScratch { encodings, large, picked, .. } = &mut *self.scratch;
        let resolved = self.actors.resolved;
        let tracked = &mut self.actors.tracked[at];
        match tracked.send_method() {
            SendMethod::Packet => {}
            SendMethod::Elsewhere => return 0,
            SendMethod::Transfer => {
                large.push(actor);
                return 0;
            }
        }
        let mut body = Encoding::default();
        if !matches!(tracked.phase(), ActorPhase::Removing(_)) {
            tracked.take_acks(resolved);
            tracked.is_behind |=
                encodings.ages(entry).has_change_between(tracked.sent, source.tick);
            body = encodings.encode(source, entry, tracked);
            if !body.has_changes() && tracked.has_what_is_owed() {
                self.actors.note_unchanged(actor, at, source.tick);
                return 0;
            }
            if body.len() > MAX_RECORD_BITS {
                tracked.is_large = true;
                large.push(actor);
                return 0;
            }
        }
        picked.push(TrackedRecord::new(actor, at, tracked, body, source.tick.since(resolved)));
        LEAD_BITS + body.len()
    }

    /// Writes `picked`, which ascend. True if all found a packet.
    pub(super) fn write_picked(&mut self) -> bool {
        let WriteScratch { encodings, picked, .. } = &mut *self.scratch;
        let written = self.sections.add_tracked(picked, &encodings.bits);
        self.actors.note_written(&picked[..written], self.shared.source.tick, self.shared.now);
        if encodings.is_counting() {
            for body in picked[..written].iter().filter_map(TrackedRecord::encoding) {
                encodings.note_use(body);
            }
        }
        *self.sent += written as u64;
        let has_all = written == picked.len();
        picked.clear();
        has_all
    }
}
