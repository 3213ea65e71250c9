//! The lists that [`Tick::refs`](super::Tick::refs) gives. They are kept from tick to tick, so that going
//! through one allocates nothing.

use std::any::Any;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use netcore_runtime::wire::NetRef;

/// The objects of one type that a [`Tick`](super::Tick) simulates. It derefs to a slice, and does not
/// borrow the tick.
pub struct TickRefs<T>(Arc<[NetRef<T>]>);

/// Goes through a [`TickRefs`].
pub struct TickRefsIter<T> {
    refs: TickRefs<T>,
    left: std::ops::Range<usize>,
}

impl<T> Clone for TickRefs<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Deref for TickRefs<T> {
    type Target = [NetRef<T>];

    #[inline]
    fn deref(&self) -> &[NetRef<T>] {
        &self.0
    }
}

impl<T> fmt::Debug for TickRefs<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T> IntoIterator for TickRefs<T> {
    type Item = NetRef<T>;
    type IntoIter = TickRefsIter<T>;

    #[inline]
    fn into_iter(self) -> TickRefsIter<T> {
        TickRefsIter { left: 0..self.len(), refs: self }
    }
}

impl<'a, T> IntoIterator for &'a TickRefs<T> {
    type Item = &'a NetRef<T>;
    type IntoIter = std::slice::Iter<'a, NetRef<T>>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T> Iterator for TickRefsIter<T> {
    type Item = NetRef<T>;

    #[inline]
    fn next(&mut self) -> Option<NetRef<T>> {
        self.left.next().map(|at| self.refs[at])
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.left.size_hint()
    }
}

impl<T> DoubleEndedIterator for TickRefsIter<T> {
    fn next_back(&mut self) -> Option<NetRef<T>> {
        self.left.next_back().map(|at| self.refs[at])
    }
}

impl<T> ExactSizeIterator for TickRefsIter<T> {}

impl<T> fmt::Debug for TickRefsIter<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.refs[self.left.clone()].fmt(f)
    }
}

#[derive(Default)]
pub(super) struct RefsCache {
    /// The count of changes to the world and to the ticks' members when the lists were made.
    changes: u64,
    lists: Vec<Box<dyn Any + Send>>,
}

impl RefsCache {
    pub(super) fn get_or_make<T: 'static>(
        &mut self,
        changes: u64,
        make: impl FnOnce() -> Arc<[NetRef<T>]>,
    ) -> TickRefs<T> {
        if std::mem::replace(&mut self.changes, changes) != changes {
            self.lists.clear();
        }
        if let Some(refs) = self.lists.iter().find_map(|list| list.downcast_ref::<TickRefs<T>>()) {
            return refs.clone();
        }
        let refs = TickRefs(make());
        self.lists.push(Box::new(refs.clone()));
        refs
    }
}
