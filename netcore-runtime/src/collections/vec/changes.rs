//! What a `NetVec`'s notify is told: the net change since it last ran, however many batches that
//! took. So the list of changes is never longer than the old and the new list together.

use std::ops::Deref;
use std::{fmt, slice, vec};

use crate::collections::element::ElementEncoder;
use crate::wire::Via;

/// One difference between a [`NetVec`](super::NetVec) and what it was before.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum NetVecChange<T> {
    /// An element is new.
    Added {
        /// Where it is now.
        index: usize,
    },
    /// An element has a new value, or an object that it refers to has arrived.
    Changed {
        /// Where it is now.
        index: usize,
        /// Its value before. Its `#[net(skip)]` fields have moved to the new value.
        old: T,
    },
    /// An element is gone.
    Removed {
        /// Where it was in the list as it was before all of these changes.
        index: usize,
        /// Its value before, with its `#[net(skip)]` fields.
        value: T,
    },
}

/// How a [`NetVec`](super::NetVec) differs from what it was before. Its notify can take this.
///
/// It reads as a slice of [`NetVecChange`], with at most one for each element. Removals come first,
/// from the back of the list to the front, and then additions and changes from front to back. In
/// that order they turn the old list into the new, so they can keep a second list in step:
///
/// ```
/// # use netcore_runtime::collections::{NetVecChange, NetVecChanges};
/// fn update_labels(labels: &mut Vec<String>, scores: &[u32], changes: &NetVecChanges<u32>) {
///     for change in changes {
///         match *change {
///             NetVecChange::Removed { index, .. } => drop(labels.remove(index)),
///             NetVecChange::Added { index } => labels.insert(index, scores[index].to_string()),
///             NetVecChange::Changed { index, .. } => labels[index] = scores[index].to_string(),
///             _ => {}
///         }
///     }
/// }
/// ```
#[derive(Clone)]
pub struct NetVecChanges<T> {
    changes: Vec<NetVecChange<T>>,
    /// Whether some `Changed` stands for an arrival, and so must stay though its value is the same.
    has_resolved: bool,
}

/// What one edit did, with the value that was there.
pub(super) enum ChangeStep<T> {
    Added,
    Changed(T),
    Resolved(T),
    Removed(T),
}

impl<T> NetVecChange<T> {
    fn index(&self) -> usize {
        let (Self::Added { index } | Self::Changed { index, .. } | Self::Removed { index, .. }) =
            self;
        *index
    }

    fn moved_by(mut self, shift: isize) -> Self {
        if let Self::Added { index } | Self::Changed { index, .. } = &mut self {
            *index = index.saturating_add_signed(shift);
        }
        self
    }
}

impl<T> NetVecChanges<T> {
    /// Merges `steps` in. Their indices ascend, and are of the list before they made it `items`.
    pub(super) fn note<W: Via<T>>(&mut self, steps: Vec<(usize, ChangeStep<T>)>, items: &[T]) {
        if steps.is_empty() {
            return;
        }
        let mut removed = std::mem::take(&mut self.changes);
        let count =
            removed.partition_point(|change| matches!(change, NetVecChange::Removed { .. }));
        let mut earlier = removed.split_off(count).into_iter().peekable();
        let gaps: Vec<usize> = removed.iter().rev().map(NetVecChange::index).collect();

        let mut present = Vec::new();
        let mut element_encoder = ElementEncoder::<T, W>::new();
        // Before the current step: the earlier additions and removals, and what `steps` moved.
        let mut added = 0;
        let mut gaps_passed = 0;
        let mut shift = 0;
        for (at, step) in steps {
            while let Some(change) = earlier.next_if(|change| change.index() < at) {
                added += usize::from(matches!(change, NetVecChange::Added { .. }));
                present.push(change.moved_by(shift));
            }
            let index = at.saturating_add_signed(shift);
            let noted =
                earlier.next_if(|next| next.index() == at && !matches!(step, ChangeStep::Added));
            added += usize::from(matches!(noted, Some(NetVecChange::Added { .. })));
            self.has_resolved |= matches!(step, ChangeStep::Resolved(_));
            shift += match step {
                ChangeStep::Added => 1,
                ChangeStep::Removed(_) => -1,
                _ => 0,
            };
            match (step, noted) {
                (ChangeStep::Removed(_), Some(NetVecChange::Added { .. })) => {}
                (ChangeStep::Removed(mut value), noted) => {
                    if let Some(NetVecChange::Changed { mut old, .. }) = noted {
                        W::keep_local(&mut old, &mut value);
                        value = old;
                    }
                    let rank = at.saturating_sub(added);
                    while gaps.get(gaps_passed).is_some_and(|&gap| gap <= rank + gaps_passed) {
                        gaps_passed += 1;
                    }
                    removed.push(NetVecChange::Removed { index: rank + gaps_passed, value });
                }
                (ChangeStep::Added, _) | (_, Some(NetVecChange::Added { .. })) => {
                    present.push(NetVecChange::Added { index });
                }
                (_, Some(NetVecChange::Changed { old, .. })) => {
                    if self.has_resolved || !element_encoder.same(&old, &items[index]) {
                        present.push(NetVecChange::Changed { index, old });
                    }
                }
                (ChangeStep::Changed(old) | ChangeStep::Resolved(old), _) => {
                    present.push(NetVecChange::Changed { index, old });
                }
            }
        }
        present.extend(earlier.map(|change| change.moved_by(shift)));
        removed.sort_by_key(|change| std::cmp::Reverse(change.index()));
        removed.append(&mut present);
        self.changes = removed;
    }
}

impl<T> Default for NetVecChanges<T> {
    fn default() -> Self {
        Self { changes: Vec::new(), has_resolved: false }
    }
}

impl<T: fmt::Debug> fmt::Debug for NetVecChanges<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.changes.fmt(f)
    }
}

impl<T> Deref for NetVecChanges<T> {
    type Target = [NetVecChange<T>];

    fn deref(&self) -> &Self::Target {
        &self.changes
    }
}

impl<T> IntoIterator for NetVecChanges<T> {
    type Item = NetVecChange<T>;
    type IntoIter = vec::IntoIter<NetVecChange<T>>;

    fn into_iter(self) -> Self::IntoIter {
        self.changes.into_iter()
    }
}

impl<'a, T> IntoIterator for &'a NetVecChanges<T> {
    type Item = &'a NetVecChange<T>;
    type IntoIter = slice::Iter<'a, NetVecChange<T>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
