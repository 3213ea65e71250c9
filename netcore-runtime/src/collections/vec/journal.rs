//! Where each element of a list was when the list last equalled its shadow, and which were lent
//! out for writing since. Its size is bounded by the list's, whether or not anyone reads it.

use std::ops::Range;

use smallvec::SmallVec;

use crate::collections::stamp::EditStamp;

/// Each note walks the runs. Past this many, comparing the whole list once is cheaper.
const MAX_RUNS: usize = 256;

/// Neighbouring elements of the list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct JournalRun {
    /// The first one's index in the shadow, or `None` for new elements.
    pub(super) origin: Option<usize>,
    pub(super) len: usize,
}

type Runs = SmallVec<[JournalRun; 4]>;

#[derive(Debug)]
pub(super) struct VecJournal {
    stamp: EditStamp,
    mirror_len: usize,
    /// They cover the list. None is empty, and their origins ascend.
    runs: Runs,
    /// Indices in the shadow, with repeats. No longer than the shadow.
    touched: Vec<usize>,
    all_touched: bool,
}

fn push_run(runs: &mut Runs, run: JournalRun) {
    match runs.last_mut() {
        _ if run.len == 0 => {}
        Some(last) if last.origin.map(|origin| origin + last.len) == run.origin => {
            last.len += run.len;
        }
        _ => runs.push(run),
    }
}

/// The parts of `runs` that cover `indices` of the list.
fn runs_within(runs: &[JournalRun], indices: Range<usize>) -> impl Iterator<Item = JournalRun> {
    let mut start = 0;
    runs.iter().filter_map(move |run| {
        let from = indices.start.max(start);
        let to = indices.end.min(start + run.len);
        let origin = run.origin.map(|origin| origin + (from - start));
        start += run.len;
        (from < to).then(|| JournalRun { origin, len: to - from })
    })
}

impl VecJournal {
    /// The journal in `slot`, if it was started by the shadow that holds `stamp`.
    pub(super) fn paired(slot: &mut Option<Box<Self>>, stamp: EditStamp) -> Option<&mut Self> {
        slot.as_deref_mut().filter(|journal| journal.stamp == stamp)
    }

    /// Starts over for a list of `len` elements that equals the shadow that holds `stamp`.
    pub(super) fn restart(slot: &mut Option<Box<Self>>, stamp: &mut EditStamp, len: usize) {
        let mut runs = Runs::new();
        push_run(&mut runs, JournalRun { origin: Some(0), len });
        if let Some(journal) = Self::paired(slot, *stamp) {
            journal.touched.clear();
            journal.mirror_len = len;
            journal.runs = runs;
            journal.all_touched = false;
            return;
        }
        *stamp = EditStamp::unique();
        let stamp = *stamp;
        let touched = Vec::new();
        *slot = Some(Box::new(Self { stamp, mirror_len: len, runs, touched, all_touched: false }));
    }

    /// Notes that at `index`, `removed` elements gave way to `added` new ones.
    pub(super) fn splice(slot: &mut Option<Box<Self>>, index: usize, removed: usize, added: usize) {
        let Some(journal) = slot else { return };
        let spliced = runs_within(&journal.runs, 0..index)
            .chain([JournalRun { origin: None, len: added }])
            .chain(runs_within(&journal.runs, index + removed..usize::MAX));
        let mut runs = Runs::new();
        for run in spliced {
            push_run(&mut runs, run);
        }
        if runs.len() > MAX_RUNS {
            *slot = None;
        } else {
            journal.runs = runs;
        }
    }

    /// Notes that the elements at `indices`, which ascend, are removed. It takes one pass, so it
    /// may leave more runs than a splice would.
    pub(super) fn remove_all(&mut self, indices: &[usize]) {
        let mut indices = indices.iter().copied().peekable();
        let mut runs = Runs::new();
        let mut start = 0;
        for run in &self.runs {
            let end = start + run.len;
            let piece = |from: usize, to: usize| JournalRun {
                origin: run.origin.map(|origin| origin + (from - start)),
                len: to - from,
            };
            let mut from = start;
            while let Some(index) = indices.next_if(|&index| index < end) {
                push_run(&mut runs, piece(from, index));
                from = index + 1;
            }
            push_run(&mut runs, piece(from, end));
            start = end;
        }
        self.runs = runs;
    }

    pub(super) fn touch(&mut self, indices: Range<usize>) {
        self.all_touched |=
            self.touched.len() + indices.len() > self.mirror_len || self.runs.len() > MAX_RUNS;
        if !self.all_touched {
            let origins = runs_within(&self.runs, indices)
                .filter_map(|run| run.origin.map(|origin| origin..origin + run.len));
            self.touched.extend(origins.flatten());
        }
    }

    pub(super) fn runs(&self) -> &[JournalRun] {
        &self.runs
    }

    /// Whether each element is at its index in the shadow.
    pub(super) fn keeps_places(&self) -> bool {
        match self.runs[..] {
            [] => self.mirror_len == 0,
            [run] => run == JournalRun { origin: Some(0), len: self.mirror_len },
            _ => false,
        }
    }

    pub(super) fn is_blank(&self) -> bool {
        self.touched.is_empty() && !self.all_touched && self.keeps_places()
    }

    /// Makes [`touched`](Self::touched) ascend without repeats.
    pub(super) fn sort_touched(&mut self) {
        if self.all_touched {
            self.touched.clear();
            self.touched.extend(0..self.mirror_len);
        }
        self.touched.sort_unstable();
        self.touched.dedup();
    }

    /// Those of the shadow's `indices` whose elements were lent out. Sort them first.
    pub(super) fn touched(&self, indices: Range<usize>) -> &[usize] {
        let position = |end| self.touched.partition_point(|&index| index < end);
        &self.touched[position(indices.start)..position(indices.end)]
    }
}
