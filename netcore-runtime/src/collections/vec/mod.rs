//! The list that travels as edits. Every method that writes tells the journal where.

mod capture;
mod changes;
mod diff;
mod field;
mod journal;
mod receive;
mod script;
mod shadow;
mod std_traits;

use std::collections::VecDeque;
use std::ops::{Range, RangeBounds};
use std::slice::{self, SliceIndex};

pub(super) use self::script::Script;
pub use changes::{NetVecChange, NetVecChanges};
use journal::VecJournal;

/// A replicated list that sends only the elements that changed.
///
/// It reads as a slice and is written like a `Vec`. Assigning to an element, pushing, and
/// removing at either end take amortised constant time, and so does sending them. The slice's
/// own mutating methods, such as `sort_by` and `reverse`, work too; after one of those the next
/// send compares every element.
///
/// Its notify can take a [`NetVecChanges`].
///
/// ```
/// # use netcore_runtime::collections::NetVec;
/// let mut scores: NetVec<u32> = [30, 10].into();
/// scores.push(20);
/// scores[1] += 5;
/// scores.sort();
/// assert_eq!(scores, [15, 20, 30]);
/// ```
pub struct NetVec<T> {
    /// Always contiguous. A deque, so that its first element can go without moving the rest.
    items: VecDeque<T>,
    /// `None` until a shadow pairs with this value, and after writes that are too many to list.
    journal: Option<Box<VecJournal>>,
}

impl<T> NetVec<T> {
    /// An empty list.
    pub const fn new() -> Self {
        Self { items: VecDeque::new(), journal: None }
    }

    /// The elements.
    #[inline]
    pub fn as_slice(&self) -> &[T] {
        self.items.as_slices().0
    }

    /// Appends an element.
    pub fn push(&mut self, value: T) {
        self.items.push_back(value);
        self.restore_contiguity();
        self.note_splice(self.len() - 1, 0, 1);
    }

    /// Removes the last element.
    pub fn pop(&mut self) -> Option<T> {
        let value = self.items.pop_back()?;
        self.note_splice(self.len(), 1, 0);
        Some(value)
    }

    /// Inserts an element before the one at `index`.
    ///
    /// # Panics
    /// If `index` is above the length.
    #[track_caller]
    pub fn insert(&mut self, index: usize, value: T) {
        let len = self.len();
        assert!(index <= len, "cannot insert at index {index} of a NetVec of length {len}");
        self.items.insert(index, value);
        self.restore_contiguity();
        self.note_splice(index, 0, 1);
    }

    /// Removes the element at `index`, and keeps the order of the rest.
    ///
    /// # Panics
    /// If there is no such element.
    #[track_caller]
    pub fn remove(&mut self, index: usize) -> T {
        let Some(value) = self.items.remove(index) else { self.no_element_at(index) };
        self.restore_contiguity();
        self.note_splice(index, 1, 0);
        value
    }

    /// Removes the element at `index`, and moves the last one there. Clients are told that the
    /// element at `index` changed, and that the last was removed.
    ///
    /// # Panics
    /// If there is no such element.
    #[track_caller]
    pub fn swap_remove(&mut self, index: usize) -> T {
        if index >= self.len() {
            self.no_element_at(index);
        }
        let last = self.len() - 1;
        self.swap(index, last);
        self.remove(last)
    }

    /// Removes the elements in `range`, at once, and returns them.
    ///
    /// # Panics
    /// If the range is not within the list.
    #[track_caller]
    pub fn drain(&mut self, range: impl RangeBounds<usize>) -> std::vec::IntoIter<T> {
        let range = (range.start_bound().cloned(), range.end_bound().cloned());
        let start = (range.0, std::ops::Bound::Unbounded);
        let start = self.len() - self[start].len();
        let removed: Vec<T> = self.items.drain(range).collect();
        self.restore_contiguity();
        self.note_splice(start, removed.len(), 0);
        removed.into_iter()
    }

    /// Removes every element from index `len` on.
    pub fn truncate(&mut self, len: usize) {
        if let Some(removed) = self.len().checked_sub(len) {
            self.note_splice(len, removed, 0);
            self.items.truncate(len);
        }
    }

    /// Removes every element.
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// Removes the elements for which `keep` returns false.
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        self.retain_untouched(|value| keep(value));
    }

    /// As [`retain`](Self::retain), but `keep` may write to each element.
    pub fn retain_mut(&mut self, keep: impl FnMut(&mut T) -> bool) {
        self.note_touch(0..self.len());
        self.retain_untouched(keep);
    }

    /// Cuts the list to `len` elements, or fills it up with clones of `value`.
    pub fn resize(&mut self, len: usize, value: T)
    where
        T: Clone,
    {
        self.truncate(len);
        self.extend(std::iter::repeat_n(value, len - self.len()));
    }

    /// Appends clones of `values`.
    pub fn extend_from_slice(&mut self, values: &[T])
    where
        T: Clone,
    {
        self.extend(values.iter().cloned());
    }

    /// Swaps two elements. Clients are told that both changed.
    ///
    /// # Panics
    /// If there is no element at `a` or `b`.
    #[track_caller]
    pub fn swap(&mut self, a: usize, b: usize) {
        self.items.as_mut_slices().0.swap(a, b);
        self.note_touch(a..a + 1);
        self.note_touch(b..b + 1);
    }

    /// An element, or a range of them, to write to.
    pub fn get_mut<I: SliceIndex<[T]>>(&mut self, index: I) -> Option<&mut I::Output> {
        self.select(|items| items.get_mut(index))
    }

    /// The first element, to write to.
    pub fn first_mut(&mut self) -> Option<&mut T> {
        self.get_mut(0)
    }

    /// The last element, to write to.
    pub fn last_mut(&mut self) -> Option<&mut T> {
        self.get_mut(self.len().checked_sub(1)?)
    }

    /// Every element, to write to. The next send compares them all, and sends those that differ.
    pub fn iter_mut(&mut self) -> slice::IterMut<'_, T> {
        self[..].iter_mut()
    }

    /// Lends out the part of the slice that `pick` chooses. A `SliceIndex` does not tell which
    /// elements it means, but their address does.
    fn select<Part: ?Sized>(
        &mut self,
        pick: impl FnOnce(&mut [T]) -> Option<&mut Part>,
    ) -> Option<&mut Part> {
        let items = self.items.as_mut_slices().0;
        let first = items.as_ptr().addr();
        let part = pick(items)?;
        if let (Some(journal), size @ 1..) = (&mut self.journal, size_of::<T>()) {
            let start = (std::ptr::from_ref(part).addr() - first) / size;
            journal.touch(start..start + size_of_val(part) / size);
        }
        Some(part)
    }

    fn retain_untouched(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
        // Should `keep` panic, the list is left without a journal instead of with a wrong one.
        let mut journal = self.journal.take();
        let mut index = 0;
        let mut removed = Vec::new();
        self.items.retain_mut(|value| {
            let kept = keep(value);
            if !kept && journal.is_some() {
                removed.push(index);
            }
            index += 1;
            kept
        });
        if let Some(journal) = &mut journal {
            journal.remove_all(&removed);
        }
        self.restore_contiguity();
        self.journal = journal;
    }

    /// With as much spare room as there are elements, a queue wraps once in that many pushes.
    fn restore_contiguity(&mut self) {
        if !self.items.as_slices().1.is_empty() {
            self.items.reserve(self.items.len());
            self.items.make_contiguous();
        }
    }

    fn note_splice(&mut self, index: usize, removed: usize, added: usize) {
        VecJournal::splice(&mut self.journal, index, removed, added);
    }

    fn note_touch(&mut self, indices: Range<usize>) {
        if let Some(journal) = &mut self.journal {
            journal.touch(indices);
        }
    }

    #[cold]
    #[track_caller]
    fn no_element_at(&self, index: usize) -> ! {
        panic!("cannot remove index {index} of a NetVec of length {}", self.len())
    }
}
