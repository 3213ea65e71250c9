//! Sends the most urgent of the actors that wait for a connection, when not all of them fit.
//!
//! Nothing is sorted. The size of recent records says how many will fit, and that many are split
//! off from the rest by their rank.

use super::PeerSend;
use super::tracked::Candidate;
use crate::interest::{Interest, Scorer};
use crate::replication::server::tracking::{CoarseTime, Rank, SendMethod};
use crate::wire::Tick;
use crate::world::World;

/// What scoring reads. It may run game code.
#[derive(Clone, Copy)]
pub(crate) struct ScoreSource<'a> {
    pub(crate) world: &'a World,
    pub(crate) interest: &'a Interest,
}

/// The far end of a backlog is looked at again only after this many sends.
const PARKED_FOR: usize = 8;
/// A shorter backlog is ranked whole in every send.
const LONG_BACKLOG: usize = 1024;
/// A batch may overshoot its room by one part in this many. The next send makes up for it.
const OVERSHOOT: usize = 16;
/// A connection that has carried everything for this many sends is taken to have room again.
const CALM_SENDS: u64 = 16;

/// How full a connection is.
#[derive(Debug)]
pub(crate) struct Saturation {
    /// The last send that left something waiting for room.
    pub(super) saturated_at: Tick,
    /// The mean size of the records in the last batch.
    record_bits: usize,
}

impl Default for Saturation {
    fn default() -> Self {
        Self { saturated_at: Tick::NEVER, record_bits: 64 }
    }
}

impl Saturation {
    /// Whether actors that go back in step are likely to stay so. On a saturated connection each
    /// would be tracked again at its next change, and have to be scored again.
    #[inline]
    pub(crate) fn is_calm(&self, tick: Tick) -> bool {
        tick.since(self.saturated_at) > CALM_SENDS
    }
}

/// The actors that compete in one send.
struct Ranking {
    candidates: Vec<Candidate>,
    /// Beside each candidate.
    ranks: Vec<Rank>,
    /// The ranks of those that go in packets. The first `taken` have had their turn.
    queue: Vec<Rank>,
    taken: usize,
}

impl Ranking {
    /// Lists the `count` candidates whose turn is next, in ascending order of their slots.
    fn list_next(&mut self, count: usize, batch: &mut Vec<Candidate>) {
        let rest = &mut self.queue[self.taken..];
        let last = *rest.select_nth_unstable(count - 1).1;
        let first = if self.taken == 0 { Rank::FIRST } else { self.queue[self.taken - 1].next() };
        // Each candidate is written, and kept only if it is in. A branch here could not be
        // predicted.
        batch.clear();
        batch.resize(count + 1, self.candidates[0]);
        let mut len = 0;
        for (&candidate, &rank) in self.candidates.iter().zip(&self.ranks) {
            batch[len] = candidate;
            len += usize::from((first <= rank) & (rank <= last));
        }
        batch.truncate(count);
    }
}

impl PeerSend<'_, '_> {
    /// Writes the due actors by score. True if that was all of them.
    pub(super) fn send_best(&mut self, scorer: &Scorer<'_>) -> bool {
        if self.room_for_batch() == 0 {
            self.list_large();
            return !self.actors.is_any_due();
        }
        let mut ranking = Ranking {
            candidates: std::mem::take(&mut self.scratch.candidates),
            ranks: std::mem::take(&mut self.scratch.ranks),
            queue: std::mem::take(&mut self.scratch.queue),
            taken: 0,
        };
        self.rank_due(scorer, &mut ranking);
        let is_done = self.write_best_of(&mut ranking) && ranking.taken == ranking.queue.len();
        if is_done {
            self.actors.parked_until = Tick::NEVER;
        }
        self.park_backlog(&mut ranking);
        self.scratch.candidates = ranking.candidates;
        self.scratch.ranks = ranking.ranks;
        self.scratch.queue = ranking.queue;
        is_done
    }

    /// Ranks the due actors that go in packets, and lists in `large` those that need a transfer.
    fn rank_due(&mut self, scorer: &Scorer<'_>, ranking: &mut Ranking) {
        let Ranking { candidates, ranks, queue, .. } = ranking;
        let now = self.shared.now;
        let coarse_now = CoarseTime::of(now);
        self.list_due(candidates);
        let mut has_large = false;
        ranks.clear();
        ranks.extend(candidates.iter().enumerate().map(|(place, candidate)| {
            let tracked = &mut self.actors.tracked[candidate.index];
            if tracked.send_method() != SendMethod::Packet {
                has_large = true;
                return Rank::NONE;
            }
            tracked.rank(candidate.actor, scorer, now, coarse_now).at(place)
        }));
        queue.clone_from(ranks);
        if has_large {
            queue.retain(|&rank| rank != Rank::NONE);
            self.list_large();
        }
    }

    /// Writes batches until the room is spent. False if a record found no packet.
    fn write_best_of(&mut self, ranking: &mut Ranking) -> bool {
        let mut batch = std::mem::take(&mut self.scratch.batch);
        let mut has_packets = true;
        let mut most = usize::MAX;
        while let room @ 1.. = self.room_for_batch()
            && let left @ 1.. = ranking.queue.len() - ranking.taken
            && has_packets
        {
            let expected = (room + room / OVERSHOOT / 2).div_ceil(self.saturation.record_bits);
            let count = expected.min(left).min(most);
            ranking.list_next(count, &mut batch);
            let picked = self.pick(&batch, room + room / OVERSHOOT);
            if !self.scratch.picked.is_empty() {
                self.saturation.record_bits = picked.bits.div_ceil(self.scratch.picked.len());
            }
            if picked.actors < count {
                // The records were larger than expected, and the slots would decide who is left out.
                self.scratch.picked.clear();
                most = count - count.div_ceil(16);
                continue;
            }
            has_packets = self.write_picked();
            ranking.taken += count;
            most = usize::MAX;
        }
        self.scratch.batch = batch;
        has_packets
    }

    /// Sets aside the actors that are too far down to be reached soon, so that a send costs what it
    /// carries and not what waits.
    fn park_backlog(&mut self, ranking: &mut Ranking) {
        let left = &mut ranking.queue[ranking.taken..];
        let kept = (2 * PARKED_FOR * ranking.taken).max(LONG_BACKLOG / 2);
        if left.len() < 2 * kept || !self.actors.parked.is_empty() {
            return;
        }
        // An actor that has only just been sent ranks low now, but may not by then.
        let horizon = self.shared.frame_seconds * PARKED_FOR as f32;
        for rank in &mut *left {
            let tracked = &self.actors.tracked[ranking.candidates[rank.place()].index];
            *rank = tracked.rank_in(self.shared.now, horizon).at(rank.place());
        }
        left.select_nth_unstable(kept);
        for rank in left[kept..].iter().filter(|rank| rank.is_by_score()) {
            self.actors.park(ranking.candidates[rank.place()].actor);
        }
        self.actors.parked_until = self.shared.source.tick.plus(PARKED_FOR as u64);
    }
}
