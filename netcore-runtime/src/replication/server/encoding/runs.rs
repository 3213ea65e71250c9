//! The records of one send's changed actors, laid out once for all connections with about the same
//! baseline and the same build.

use std::ops::Range;

use smallvec::SmallVec;

use super::baseline::RunBand;
use super::cache::MAX_RECORD_BITS;
use super::update::{ClientView, UpdateScratch, UpdateSource, UpdateWriter};
use crate::interest::{Audience, SlotSet, SlotWord};
use crate::replication::record::{GapCode, Gaps};
use crate::replication::server::diagnostics::{Costs, RecordCosts};
use crate::replication::server::shadow::PartsStep;
use crate::replication::server::tracking::{Position, RunHistory, RunSpan, TrackedActors};
use crate::wire::{BitWriter, Slot, Tick, ones};

/// A run's place among those of its send.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RunId(usize);

/// The words of the changed actors in which a connection has any in step, at a bit each.
#[derive(Debug, Default)]
pub(crate) struct InStepWords(SmallVec<[u64; 4]>);

impl InStepWords {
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
pub(crate) struct Run {
    band: RunBand,
    /// The number of its connections' build.
    build: usize,
    /// The oldest of its connections' baselines.
    baseline: Tick,
    pub(crate) gap_code: GapCode,
    /// Beside each word of the changed actors, those that are wanted.
    wanted: Vec<usize>,
    pub(crate) slots: Vec<Slot>,
    /// Beside each word of the changed actors, those that have a record, and their records.
    words: Vec<(SlotWord, Range<usize>)>,
    /// Where `slots` is in the history of runs.
    position: Position,
    gaps: BitWriter,
    bodies: BitWriter,
    /// One for each record, and one for the end.
    starts: Vec<Start>,
    record_costs: RecordCosts,
    /// The actors that are left out as too large.
    pub(crate) oversized: Vec<Slot>,
}

#[derive(Default)]
pub(crate) struct Runs {
    pub(crate) changed: Vec<SlotWord>,
    gap_code: GapCode,
    runs: Vec<Run>,
    in_use: usize,
    is_counting: bool,
    scratch: UpdateScratch,
}

impl Runs {
    /// Starts a send in which these actors, which ascend, have changed.
    pub(crate) fn begin(&mut self, changed: &[Slot]) {
        self.changed.clear();
        SlotWord::gather(changed, &mut self.changed);
        if let Some((&first, &last)) = changed.first().zip(changed.last()) {
            self.gap_code = GapCode::for_slots(changed.len(), first, last);
        }
    }

    /// Notes what a connection needs, and returns the run that will have it, if it needs anything.
    pub(crate) fn request(
        &mut self,
        actors: &TrackedActors,
        build: usize,
        tick: Tick,
        in_step_words: &mut InStepWords,
    ) -> Option<RunId> {
        let is_hit = |&word: &SlotWord| u64::from(actors.in_step.intersect(word).bits != 0);
        let of_chunk = |words: &[SlotWord]| {
            words.iter().rfold(0, |in_step_words, word| in_step_words << 1 | is_hit(word))
        };
        in_step_words.0.clear();
        in_step_words.0.extend(self.changed.chunks(64).map(of_chunk));
        in_step_words.iter().next()?;
        let band = RunBand::of(actors.resolved, tick);
        let known =
            self.runs[..self.in_use].iter().position(|run| run.band == band && run.build == build);
        let index = known.unwrap_or_else(|| {
            self.in_use += 1;
            self.runs.resize_with(self.runs.len().max(self.in_use), Run::default);
            let run = &mut self.runs[self.in_use - 1];
            run.restart(self.changed.len());
            run.band = band;
            run.build = build;
            run.baseline = actors.resolved;
            run.gap_code = self.gap_code;
            run.record_costs.switch(self.is_counting);
            self.in_use - 1
        });
        let Run { baseline, wanted, .. } = &mut self.runs[index];
        *baseline = actors.resolved.min(*baseline);
        for at in in_step_words.iter() {
            wanted[at] |= actors.in_step.intersect(self.changed[at]).bits;
        }
        Some(RunId(index))
    }

    /// Writes the runs that were requested. `sources` has one for each build.
    pub(crate) fn encode(&mut self, sources: &[UpdateSource<'_>], run_history: &mut RunHistory) {
        let runs = &mut self.runs[..self.in_use];
        if runs.is_empty() {
            return;
        }
        let audience = Audience::default();
        let view = ClientView::of(&audience);
        let UpdateSource { shadows, tick, .. } = sources[0];
        // A bit for each of the last words that were looked ahead to: whether subobjects changed in it.
        let mut recent_parts = 0_u8;
        let oldest = runs.iter().map(|run| run.baseline).min().unwrap_or(tick);
        for (at, &(mut word)) in self.changed.iter().enumerate() {
            let ahead = |by: usize| self.changed.get(at + by).into_iter().flat_map(|it| it.slots());
            ahead(4).for_each(|actor| shadows.prefetch_version(actor));
            let mut has_parts = false;
            for actor in ahead(3) {
                shadows.prefetch_fields(actor);
                shadows.prefetch_parts(actor, oldest, PartsStep::List);
                has_parts |= shadows[actor].extras_changed > oldest;
            }
            recent_parts = recent_parts << 1 | u8::from(has_parts);
            if recent_parts & 0b110 != 0 {
                ahead(2)
                    .for_each(|actor| shadows.prefetch_parts(actor, oldest, PartsStep::Shadows));
                ahead(1).for_each(|actor| shadows.prefetch_parts(actor, oldest, PartsStep::Fields));
            }
            for run in &mut *runs {
                let source = &sources[run.build];
                word.bits = run.wanted[at];
                let first = run.slots.len();
                word.slots().for_each(|actor| run.add(actor, source, &view, &mut self.scratch));
                run.words.push((word.only(&run.slots[first..]), first..run.slots.len()));
            }
        }
        for run in runs {
            run.position = run_history.add(tick, &run.slots);
        }
    }

    #[inline]
    pub(crate) fn get(&self, id: RunId) -> &Run {
        &self.runs[id.0]
    }

    /// Counts one more sending of these records.
    pub(crate) fn note_use(&mut self, id: RunId, records: Range<usize>) {
        for record in records {
            self.runs[id.0].record_costs.note_use(record);
        }
    }

    /// Forgets the last send, after adding what it cost to `costs`.
    pub(crate) fn reset(&mut self, mut costs: Option<&mut Costs>) {
        for run in &mut self.runs[..self.in_use] {
            run.record_costs.settle(costs.as_deref_mut());
        }
        self.is_counting = costs.is_some();
        self.in_use = 0;
    }
}

impl Run {
    fn restart(&mut self, words: usize) {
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
    fn add(
        &mut self,
        actor: Slot,
        source: &UpdateSource<'_>,
        view: &ClientView<'_>,
        scratch: &mut UpdateScratch,
    ) {
        let shadow = &source.shadows[actor];
        let start = self.bodies.len();
        let mut writer = UpdateWriter {
            source,
            baseline: Some(self.baseline.max(shadow.created)),
            view,
            out: &mut self.bodies,
            scratch,
            costs: self.record_costs.fields(),
        };
        let has_changes = writer.actor(actor);
        let is_oversized = self.bodies.len() - start > MAX_RECORD_BITS;
        if is_oversized || !has_changes {
            self.oversized.extend(is_oversized.then_some(actor));
            self.record_costs.discard();
            return self.bodies.truncate(start);
        }
        self.record_costs.add(shadow.class, self.bodies.len() - start);
        let mut gaps = Gaps::new(self.gap_code);
        if let Some(&last) = self.slots.last() {
            gaps.pass(last);
        }
        gaps.write(actor, &mut self.gaps);
        self.starts.push(Start { gap: self.gaps.len(), body: self.bodies.len() });
        self.slots.push(actor);
    }

    /// Appends the stretches of records whose actors are in `set`.
    #[inline]
    pub(crate) fn select(
        &self,
        set: &SlotSet,
        in_step_words: &InStepWords,
        spans: &mut Vec<Range<usize>>,
    ) {
        let mut open = 0..0;
        let mut add = |records: Range<usize>| {
            if open.end != records.start {
                let closed = std::mem::replace(&mut open, records.clone());
                spans.extend(Some(closed).filter(|span| !span.is_empty()));
            }
            open.end = records.end;
        };
        in_step_words.iter().for_each(|at| {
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

    /// Where the actors of these records are in the history of runs.
    #[inline]
    pub(crate) fn span_in_history(&self, records: Range<usize>) -> RunSpan {
        RunSpan { first: self.position.plus(records.start), count: records.len() as u32 }
    }

    /// The bits of these records, but for the first one's gap.
    #[inline]
    pub(crate) fn cost(&self, records: Range<usize>) -> usize {
        let Range { start, end } = records;
        self.starts[end].gap - self.starts[start + 1].gap + self.starts[end].body
            - self.starts[start].body
    }

    /// The end of the longest start of `records` that costs at most `room`, and the first at least.
    #[inline]
    pub(crate) fn fit(&self, records: Range<usize>, room: usize) -> usize {
        let limit = room + self.starts[records.start + 1].gap + self.starts[records.start].body;
        let ends = &self.starts[records.start + 2..records.end + 1];
        records.start + 1 + ends.partition_point(|end| end.gap + end.body <= limit)
    }

    #[inline]
    pub(crate) fn write_slots(&self, records: Range<usize>, gaps: &mut Gaps, out: &mut BitWriter) {
        gaps.write(self.slots[records.start], out);
        out.append_range(
            &self.gaps,
            self.starts[records.start + 1].gap..self.starts[records.end].gap,
        );
        gaps.pass(self.slots[records.end - 1]);
    }

    #[inline]
    pub(crate) fn write_bodies(&self, records: Range<usize>, out: &mut BitWriter) {
        out.append_range(
            &self.bodies,
            self.starts[records.start].body..self.starts[records.end].body,
        );
    }
}
