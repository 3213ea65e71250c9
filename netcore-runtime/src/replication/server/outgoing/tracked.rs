//! Encodes and writes the records of the tracked actors that are due.

use super::{LEAD_BITS, Outgoing, WriteScratch};
use crate::replication::server::encodings::{Encoding, EntryIndex, MAX_RECORD_BITS};
use crate::replication::server::sections::Record;
use crate::replication::server::stay::{Carriage, Phase};
use crate::replication::server::stay_table::StayIndex;
use crate::wire::Slot;

/// A due actor, and where its stay is.
#[derive(Debug, Clone, Copy)]
pub(super) struct Candidate {
    pub(super) actor: Slot,
    pub(super) stay: StayIndex,
}

/// How far picking got.
#[derive(Debug, Clone, Copy)]
pub(super) struct Picked {
    /// How many of the candidates were looked at.
    pub(super) actors: usize,
    pub(super) bits: usize,
}

/// How many actors' memory is asked for before the first of them is encoded.
const CHUNK: usize = 32;

impl Outgoing<'_, '_> {
    /// Fills `candidates` with every actor that is due, in ascending order.
    pub(super) fn list_due(&self, candidates: &mut Vec<Candidate>) {
        candidates.clear();
        for word in self.stays.due.words() {
            self.stays.tracked.find_each(word, |actor, stay| {
                self.stays.tracked.prefetch(stay);
                candidates.push(Candidate { actor, stay });
            });
        }
    }

    /// Picks every actor that is due, and says whether `allowance` was enough.
    pub(super) fn pick_all(&mut self, allowance: usize) -> bool {
        if self.stays.due.is_empty() {
            return true;
        }
        let mut batch = std::mem::take(&mut self.scratch.batch);
        self.list_due(&mut batch);
        let fits = self.pick(&batch, allowance).actors == batch.len();
        self.scratch.batch = batch;
        fits
    }

    /// The states that reliable calls wait for go with those calls, past the budget for state.
    pub(super) fn send_awaited(&mut self) {
        let mut awaited = std::mem::take(&mut self.scratch.batch);
        let stays = &*self.stays;
        let is_due = |&actor: &Slot| stays.due.contains(actor);
        let targets = self.calls.iter().filter(|call| call.may_wait()).map(|call| call.actor);
        let candidate = |actor| Some(Candidate { actor, stay: stays.tracked.find(actor)? });
        awaited.clear();
        awaited.extend(targets.filter(is_due).filter_map(candidate));
        awaited.retain(|it| stays.tracked[it.stay].is_awaited());
        // Calls run in order, so the state that has been owed for longest holds up all the others.
        awaited.sort_unstable_by_key(|it| (stays.tracked[it.stay].sent, it.actor));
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
    /// up half empty, so a batch takes half their room, lest the sorting decide who is left out.
    pub(super) fn room_for_batch(&self) -> usize {
        let sending = &self.sections.sending;
        sending.allowance().min(sending.packet_room().div_ceil(2))
    }

    /// Adds candidates to `picked` until `allowance` is spent. It removes no stay.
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
        let Candidate { actor, stay: at } = candidate;
        let source = self.shared.source;
        let WriteScratch { encodings, large, picked, .. } = &mut *self.scratch;
        let resolved = self.stays.resolved;
        let stay = &mut self.stays.tracked[at];
        match stay.carriage() {
            Carriage::Packet => {}
            Carriage::InTransfer => return 0,
            Carriage::Transfer => {
                large.push(actor);
                return 0;
            }
        }
        let mut body = Encoding::default();
        if !matches!(stay.phase, Phase::Removing(_)) {
            stay.take_acks(resolved);
            stay.is_behind |= encodings.ages(entry).has_change_between(stay.sent, source.tick);
            body = encodings.encode(source, entry, stay);
            if !body.has_news() && stay.has_what_is_owed() {
                self.stays.note_no_news(actor, at, source.tick);
                return 0;
            }
            if body.len() > MAX_RECORD_BITS {
                stay.is_large = true;
                large.push(actor);
                return 0;
            }
        }
        picked.push(Record::new(actor, at, stay, body, source.tick.since(resolved)));
        LEAD_BITS + body.len()
    }

    /// Writes `picked`, which ascend. True if all found a packet.
    pub(super) fn write_picked(&mut self) -> bool {
        let WriteScratch { encodings, picked, .. } = &mut *self.scratch;
        let written = self.sections.add_tracked(picked, &encodings.bits);
        self.stays.note_written(&picked[..written], self.shared.source.tick, self.shared.now);
        if encodings.is_counting() {
            let bodies = picked[..written].iter().filter_map(Record::encoding);
            bodies.for_each(|body| encodings.note_use(body));
        }
        *self.sent += written as u64;
        let has_all = written == picked.len();
        picked.clear();
        has_all
    }
}
