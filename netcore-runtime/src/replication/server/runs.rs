//! The records of one send's changed actors, laid out once for all connections with one baseline.

use std::ops::Range;

use smallvec::SmallVec;

use super::costs::{Accounts, Costs};
use super::encodings::{MAX_RECORD_BITS, Source};
use super::manifest::{Manifest, Position};
use super::stays::Stays;
use super::update::{self, UpdateWriter, View};
use crate::interest::{SlotSet, SlotWord};
use crate::replication::Tick;
use crate::replication::record::Gaps;
use crate::wire::{BitWriter, Slot, ones};

/// A run's place among those of its send.
#[derive(Debug, Clone, Copy)]
pub(super) struct RunId(usize);

/// The words of the changed actors in which a connection has any in step, at a bit each.
#[derive(Debug, Default)]
pub(super) struct Hits(SmallVec<[u64; 4]>);

impl Hits {
    #[inline]
    fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(at, &word)| ones(word).map(move |bit| at * 64 + bit))
    }
}

/// Where a record starts in its run.
#[derive(Debug, Clone, Copy, Default)]
struct Start {
    gap: usize,
    body: usize,
}

/// A record for each changed actor that some connection has in step from this baseline.
#[derive(Default)]
pub(super) struct Run {
    baseline: Tick,
    /// Beside each word of the changed actors, those that are wanted.
    wanted: Vec<usize>,
    pub(super) slots: Vec<Slot>,
    /// Beside each word of the changed actors, those that have a record, and their records.
    words: Vec<(SlotWord, Range<usize>)>,
    /// Where `slots` is in the manifest.
    pub(super) position: Position,
    gaps: BitWriter,
    bodies: BitWriter,
    /// One for each record, and one for the end.
    starts: Vec<Start>,
    accounts: Accounts,
    /// The actors that are left out as too large.
    pub(super) oversized: Vec<Slot>,
}

#[derive(Default)]
pub(super) struct Runs {
    changed: Vec<SlotWord>,
    runs: Vec<Run>,
    in_use: usize,
    is_counting: bool,
    scratch: update::Scratch,
}

impl Runs {
    /// Starts a send in which these actors, which ascend, have changed.
    pub(super) fn begin(&mut self, changed: &[Slot]) {
        self.changed.clear();
        SlotWord::gather(changed, &mut self.changed);
    }

    /// Notes what a connection needs, and returns the run that will have it, if it needs anything.
    pub(super) fn request(&mut self, stays: &Stays, hits: &mut Hits) -> Option<RunId> {
        let is_hit = |&word: &SlotWord| u64::from(stays.in_step.intersect(word).bits != 0);
        let of_chunk =
            |words: &[SlotWord]| words.iter().rfold(0, |hits, word| hits << 1 | is_hit(word));
        hits.0.clear();
        hits.0.extend(self.changed.chunks(64).map(of_chunk));
        hits.iter().next()?;
        let known = self.runs[..self.in_use].iter().position(|run| run.baseline == stays.resolved);
        let index = known.unwrap_or_else(|| {
            self.in_use += 1;
            self.runs.resize_with(self.runs.len().max(self.in_use), Run::default);
            self.runs[self.in_use - 1].restart(stays.resolved, self.changed.len());
            self.runs[self.in_use - 1].accounts.switch(self.is_counting);
            self.in_use - 1
        });
        let wanted = &mut self.runs[index].wanted;
        hits.iter().for_each(|at| wanted[at] |= stays.in_step.intersect(self.changed[at]).bits);
        Some(RunId(index))
    }

    /// Writes the runs that were requested.
    pub(super) fn encode(&mut self, source: Source<'_>, manifest: &mut Manifest) {
        let runs = &mut self.runs[..self.in_use];
        for (at, &(mut word)) in self.changed.iter().enumerate() {
            let ahead = |by: usize| self.changed.get(at + by).into_iter().flat_map(|it| it.slots());
            ahead(2).for_each(|actor| source.shadows.prefetch(actor));
            ahead(1).for_each(|actor| source.shadows.prefetch_fields(actor));
            for run in &mut *runs {
                word.bits = run.wanted[at];
                let first = run.slots.len();
                word.slots().for_each(|actor| run.add(actor, source, &mut self.scratch));
                run.words.push((word.only(&run.slots[first..]), first..run.slots.len()));
            }
        }
        for run in runs {
            run.position = manifest.add(source.tick, &run.slots);
        }
    }

    #[inline]
    pub(super) fn get(&self, id: RunId) -> &Run {
        &self.runs[id.0]
    }

    /// Counts one more sending of these records.
    pub(super) fn note_use(&mut self, id: RunId, records: Range<usize>) {
        records.for_each(|record| self.runs[id.0].accounts.note_use(record));
    }

    /// Forgets the last send, after adding what it cost to `costs`.
    pub(super) fn reset(&mut self, mut costs: Option<&mut Costs>) {
        for run in &mut self.runs[..self.in_use] {
            run.accounts.settle(costs.as_deref_mut());
        }
        self.is_counting = costs.is_some();
        self.in_use = 0;
    }
}

impl Run {
    fn restart(&mut self, baseline: Tick, words: usize) {
        self.baseline = baseline;
        self.wanted.clear();
        self.wanted.resize(words, 0);
        self.slots.clear();
        self.words.clear();
        self.gaps.clear();
        self.bodies.clear();
        self.starts.clear();
        self.starts.push(Start::default());
        self.oversized.clear();
    }

    #[inline]
    fn add(&mut self, actor: Slot, source: Source<'_>, scratch: &mut update::Scratch) {
        let (Source { schema, shadows, tick }, start) = (source, self.bodies.len());
        let (baseline, view) = (Some(self.baseline.max(shadows[actor].created)), View::common());
        let (out, costs) = (&mut self.bodies, self.accounts.fields());
        let has_news = UpdateWriter { schema, shadows, tick, baseline, view, out, scratch, costs }
            .actor(actor);
        let is_oversized = self.bodies.len() - start > MAX_RECORD_BITS;
        if is_oversized || !has_news {
            self.oversized.extend(is_oversized.then_some(actor));
            self.accounts.discard();
            return self.bodies.truncate(start);
        }
        self.accounts.add(shadows[actor].class, self.bodies.len() - start);
        self.slots
            .last()
            .map_or(Gaps::default(), |&last| Gaps::after(last))
            .write(actor, &mut self.gaps);
        self.starts.push(Start { gap: self.gaps.len(), body: self.bodies.len() });
        self.slots.push(actor);
    }

    /// Appends the stretches of records whose actors are in `set`.
    #[inline]
    pub(super) fn select(&self, set: &SlotSet, hits: &Hits, spans: &mut Vec<Range<usize>>) {
        let mut open = 0..0;
        let mut add = |records: Range<usize>| {
            if open.end != records.start {
                let closed = std::mem::replace(&mut open, records.clone());
                spans.extend(Some(closed).filter(|span| !span.is_empty()));
            }
            open.end = records.end;
        };
        hits.iter().for_each(|at| {
            let (word, records) = &self.words[at];
            let hit = set.intersect(*word);
            if hit.bits == word.bits {
                add(records.clone());
            } else {
                let indices = hit.slots().map(|actor| records.start + word.rank(actor));
                indices.for_each(|index| add(index..index + 1));
            }
        });
        spans.extend(Some(open).filter(|span| !span.is_empty()));
    }

    /// The bits of these records, but for the first one's gap.
    #[inline]
    pub(super) fn cost(&self, Range { start, end }: Range<usize>) -> usize {
        self.starts[end].gap - self.starts[start + 1].gap + self.starts[end].body
            - self.starts[start].body
    }

    /// The end of the longest start of `records` that costs at most `room`, and the first at least.
    #[inline]
    pub(super) fn fit(&self, records: Range<usize>, room: usize) -> usize {
        let limit = room + self.starts[records.start + 1].gap + self.starts[records.start].body;
        let ends = &self.starts[records.start + 2..records.end + 1];
        records.start + 1 + ends.partition_point(|end| end.gap + end.body <= limit)
    }

    #[inline]
    pub(super) fn write_slots(&self, records: Range<usize>, gaps: &mut Gaps, out: &mut BitWriter) {
        gaps.write(self.slots[records.start], out);
        out.append_range(
            &self.gaps,
            self.starts[records.start + 1].gap..self.starts[records.end].gap,
        );
        *gaps = Gaps::after(self.slots[records.end - 1]);
    }

    #[inline]
    pub(super) fn write_bodies(&self, records: Range<usize>, out: &mut BitWriter) {
        out.append_range(
            &self.bodies,
            self.starts[records.start].body..self.starts[records.end].body,
        );
    }
}
