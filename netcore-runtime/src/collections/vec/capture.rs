//! Finds how a list differs from its shadow, looking only where the journal points.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::ops::Range;

use smallvec::SmallVec;

use super::diff::diff;
use super::journal::VecJournal;
use super::script::{Edit, Script};
use crate::collections::element::Element;
use crate::collections::footprint::Footprint;
use crate::wire::{EncodeError, Encoder, Format, Via};

/// How many moved elements are compared to see whether edits cancel out. Only a long row of equal
/// elements needs more, and its edits are then sent though they change nothing.
const MAX_SHIFTED: usize = 256;

/// A script that covers the whole shadow, and its values.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) script: Script,
    pub(super) values: SmallVec<[Element; 2]>,
}

/// What it means when one element stands in the place of another.
#[derive(Clone, Copy, PartialEq)]
enum Replacement {
    /// The journal saw one go and the other come.
    Distinct,
    /// Nothing is known, and most likely it is the same element, written to.
    Changed,
}

/// What a search reads of the shadow.
pub(super) struct Captured<'a> {
    pub(super) elements: &'a VecDeque<Element>,
    pub(super) footprint: Footprint,
    pub(super) format: Format,
}

struct EditSearch<'a, T, W> {
    items: &'a [T],
    shadow: Captured<'a>,
    scratch: &'a mut Encoder,
    /// Of the items encoded so far, to stop early on a list that is far too large.
    seen: Footprint,
    found: Findings,
    via: PhantomData<W>,
}

impl Findings {
    pub(super) fn of<T, W: Via<T>>(
        items: &[T],
        journal: Option<&mut VecJournal>,
        shadow: Captured<'_>,
        scratch: &mut Encoder,
    ) -> Result<Self, EncodeError> {
        shadow.footprint.check_len(items.len())?;
        let seen = shadow.footprint.emptied();
        let old = 0..shadow.elements.len();
        let found = Self::default();
        let mut search =
            EditSearch::<T, W> { items, shadow, scratch, seen, found, via: PhantomData };
        match journal {
            Some(journal) => search.follow(journal)?,
            None => search.compare(old, 0..items.len(), Replacement::Changed)?,
        }
        Ok(if search.cancels_out() { Self::default() } else { search.found })
    }
}

impl<T, W: Via<T>> EditSearch<'_, T, W> {
    fn encode(&mut self, index: usize) -> Result<Element, EncodeError> {
        let item = &self.items[index];
        let format = &self.shadow.format;
        let element = Element::encode(self.scratch, |out| W::encode(item, out, format))?;
        self.seen.add(&element);
        self.seen.check()?;
        Ok(element)
    }

    fn follow(&mut self, journal: &mut VecJournal) -> Result<(), EncodeError> {
        journal.sort_touched();
        // How far the script has come in the shadow and the list, and where the next run starts.
        let mut old = 0;
        let mut new = 0;
        let mut start = 0;
        for run in journal.runs() {
            if let Some(origin) = run.origin {
                self.compare(old..origin, new..start, Replacement::Distinct)?;
                old = origin;
                for &touched in journal.touched(origin..origin + run.len) {
                    let element = self.encode(start + (touched - origin))?;
                    if element.bits != self.shadow.elements[touched].bits {
                        self.found.script.push(Edit::Keep, touched - old);
                        self.found.script.push(Edit::Change, 1);
                        self.found.values.push(element);
                        old = touched + 1;
                    }
                }
                self.found.script.push(Edit::Keep, origin + run.len - old);
                old = origin + run.len;
                new = start + run.len;
            }
            start += run.len;
        }
        self.compare(old..self.shadow.elements.len(), new..start, Replacement::Distinct)
    }

    /// Adds the edits that turn the shadow's elements at `old` into the items at `new`.
    fn compare(
        &mut self,
        old: Range<usize>,
        new: Range<usize>,
        replacement: Replacement,
    ) -> Result<(), EncodeError> {
        if old.is_empty() || new.is_empty() {
            self.found.script.push(Edit::Remove, old.len());
            self.found.script.push(Edit::Add, new.len());
            for index in new {
                let element = self.encode(index)?;
                self.found.values.push(element);
            }
            return Ok(());
        }
        let new: Vec<_> = new.map(|index| self.encode(index)).collect::<Result<_, _>>()?;
        let old: Vec<_> = self.shadow.elements.range(old).map(|element| &element.bits).collect();
        let edits = diff(&old, &new.iter().map(|element| &element.bits).collect::<Vec<_>>());

        let Findings { script, values } = &mut self.found;
        let mut new = new.into_iter();
        for span in edits.spans() {
            if span.edit == Edit::Change && replacement == Replacement::Distinct {
                script.push(Edit::Remove, span.count);
                script.push(Edit::Add, span.count);
            } else {
                script.push(span.edit, span.count);
            }
            let passed = new.by_ref().take(if span.edit.makes_new() { span.count } else { 0 });
            values.extend(passed.filter(|_| span.edit.has_value()));
        }
        Ok(())
    }

    /// Whether the edits, though real, leave the list as it was: `[a, a]` rotated, say.
    fn cancels_out(&self) -> bool {
        let old = self.shadow.elements;
        let mut values = self.found.values.iter();
        let mut shifted = 0;
        old.len() == self.items.len()
            && self.found.script.spans().all(|span| match span.edit {
                Edit::Keep if span.old != span.new => (0..span.count).all(|offset| {
                    shifted += 1;
                    shifted <= MAX_SHIFTED
                        && old[span.old + offset].bits == old[span.new + offset].bits
                }),
                Edit::Keep | Edit::Remove => true,
                Edit::Change | Edit::Add => old
                    .range(span.new..span.new + span.count)
                    .zip(&mut values)
                    .all(|(old, new)| old.bits == new.bits),
            })
    }
}
