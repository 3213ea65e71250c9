//! The edits that lead from one list to another, in order from the front.

use std::collections::VecDeque;

use smallvec::SmallVec;

use crate::wire::{BitReader, BitWriter, DecodeError};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Edit {
    Keep,
    Change,
    Remove,
    Add,
}

impl Edit {
    const ALL: [Self; 4] = [Self::Keep, Self::Change, Self::Remove, Self::Add];

    /// Whether it passes an element of the old list.
    pub(super) fn takes_old(self) -> bool {
        self != Self::Add
    }

    /// Whether it makes an element of the new list.
    pub(super) fn makes_new(self) -> bool {
        self != Self::Remove
    }

    /// Whether a value comes with it.
    pub(super) fn has_value(self) -> bool {
        matches!(self, Self::Change | Self::Add)
    }

    /// The Exp-Golomb order of its count.
    fn order(self) -> u32 {
        if self == Self::Keep { 4 } else { 0 }
    }
}

/// One edit, repeated, and where it starts in the two lists.
#[derive(Debug, Clone, Copy)]
pub(super) struct Span {
    pub(super) edit: Edit,
    pub(super) count: usize,
    pub(super) old: usize,
    pub(super) new: usize,
}

/// What [`Script::apply`] did at an index of the old list.
pub(super) enum AppliedEdit<'a, T> {
    Changed { new: &'a mut T, old: T },
    Removed(T),
    Added,
}

/// Elements past the last edit are kept.
#[derive(Debug, Default)]
pub(in crate::collections) struct Script {
    edits: SmallVec<[(Edit, usize); 4]>,
}

impl Script {
    pub(super) fn push(&mut self, edit: Edit, count: usize) {
        match self.edits.last_mut() {
            _ if count == 0 => {}
            Some(last) if last.0 == edit => last.1 += count,
            _ => self.edits.push((edit, count)),
        }
    }

    pub(super) fn spans(&self) -> impl Iterator<Item = Span> {
        let mut old = 0;
        let mut new = 0;
        self.edits.iter().map(move |&(edit, count)| {
            let span = Span { edit, count, old, new };
            old += if edit.takes_old() { count } else { 0 };
            new += if edit.makes_new() { count } else { 0 };
            span
        })
    }

    /// How many elements are changed, removed or added.
    pub(super) fn cost(&self) -> usize {
        self.spans().filter(|span| span.edit != Edit::Keep).map(|span| span.count).sum()
    }

    pub(in crate::collections) fn value_count(&self) -> usize {
        self.spans().filter(|span| span.edit.has_value()).map(|span| span.count).sum()
    }

    pub(super) fn write(&self, out: &mut BitWriter) {
        let edits = match &self.edits[..] {
            [edits @ .., (Edit::Keep, _)] | edits => edits,
        };
        out.write_small(edits.len() as u32, 1);
        for &(edit, count) in edits {
            out.write(edit as u64, 2);
            out.write_small(count as u32 - 1, edit.order());
        }
    }

    /// Reads a script that passes exactly `old_len` elements, and adds no more than there are
    /// bits left for.
    pub(in crate::collections) fn read(
        input: &mut BitReader<'_>,
        old_len: usize,
    ) -> Result<Self, DecodeError> {
        let mut script = Self::default();
        let mut old_left = old_len;
        let mut room = input.remaining();
        for _ in 0..input.read_small(1)? {
            let edit = Edit::ALL[input.read(2)? as usize];
            let count = (input.read_small(edit.order())? as usize).saturating_add(1);
            let left = if edit.takes_old() { &mut old_left } else { &mut room };
            *left = left.checked_sub(count).ok_or(DecodeError::Invalid("a list's edit"))?;
            script.push(edit, count);
        }
        script.push(Edit::Keep, old_left);
        Ok(script)
    }

    /// Edits `items`, which must be long enough, with a value for each change and addition.
    ///
    /// The deque is turned until an edit's place is at its seam. That takes no time at the ends
    /// of the list, and one turn in all for any number of edits between them.
    pub(super) fn apply<T>(
        &self,
        items: &mut VecDeque<T>,
        values: impl IntoIterator<Item = T>,
        mut report: impl FnMut(usize, AppliedEdit<'_, T>),
    ) {
        let mut values = values.into_iter();
        // The front of the deque is this index of the old list.
        let mut front = 0;
        let old_len = items.len();
        for Span { edit, count, old: start, .. } in self.spans() {
            match edit {
                Edit::Keep => {}
                Edit::Change => {
                    for (index, value) in (start..start + count).zip(&mut values) {
                        let new = &mut items[index - front];
                        let old = std::mem::replace(new, value);
                        report(index, AppliedEdit::Changed { new, old });
                    }
                }
                Edit::Remove => {
                    items.rotate_left(start - front);
                    front = start + count;
                    let removed = (start..front).zip(std::iter::from_fn(|| items.pop_front()));
                    for (index, old) in removed {
                        report(index, AppliedEdit::Removed(old));
                    }
                }
                Edit::Add => {
                    items.rotate_left(start - front);
                    front = start;
                    items.extend(values.by_ref().take(count));
                    for _ in 0..count {
                        report(start, AppliedEdit::Added);
                    }
                }
            }
        }
        items.rotate_left(old_len - front);
    }
}
