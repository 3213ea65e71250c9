//! A queue whose items keep their number when those before them are dropped.

use std::ops::Range;

/// Items are appended to `items`, and dropped from the front in bulk. Any stretch is one slice.
#[derive(Debug)]
pub(crate) struct NumberedQueue<T> {
    pub(crate) items: Vec<T>,
    /// The number of the first of `items`.
    start: u64,
}

impl<T> Default for NumberedQueue<T> {
    fn default() -> Self {
        Self::starting_at(0)
    }
}

impl<T> NumberedQueue<T> {
    /// The space that a burst has grown past this many bytes is given back.
    const KEEP_BYTES: usize = 64 << 10;
    /// Fewer bytes than this are not worth moving the rest for.
    const LEAST_DROPPED_BYTES: usize = 4096;

    pub(crate) const fn starting_at(start: u64) -> Self {
        Self { items: Vec::new(), start }
    }

    /// The number that the next item gets.
    #[inline]
    pub(crate) fn end(&self) -> u64 {
        self.start + self.items.len() as u64
    }

    #[inline]
    pub(crate) fn get(&self, numbers: &Range<u64>) -> &[T] {
        &self.items[(numbers.start - self.start) as usize..(numbers.end - self.start) as usize]
    }

    /// The items from `number` on.
    #[inline]
    pub(crate) fn get_from(&self, number: u64) -> &[T] {
        &self.items[(number - self.start) as usize..]
    }

    /// Says that the items before `number` are no longer needed. They are dropped once they are
    /// half of all, so that each item is moved about once.
    #[inline]
    pub(crate) fn forget_before(&mut self, number: u64) {
        let done = (number - self.start) as usize;
        let least = Self::LEAST_DROPPED_BYTES / size_of::<T>();
        if done == self.items.len() || done >= (self.items.len() / 2).max(least) {
            self.items.drain(..done);
            self.start = number;
            let kept = Self::KEEP_BYTES / size_of::<T>();
            if self.items.capacity() > kept + 16 * self.items.len() {
                self.items.shrink_to(kept.max(2 * self.items.len()));
            }
        }
    }
}
