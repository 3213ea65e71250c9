//! Hints that start a load from memory and do not wait for it.
//!
//! A tick visits a few of many actors, in an order that the processor cannot guess, and would spend
//! most of its time waiting. So the hot loops ask for an actor some steps before they get to it.

use std::collections::VecDeque;

use prefetch_index::prefetch_index;

/// How many steps of a loop cover the wait for memory.
pub(crate) const AHEAD: usize = 8;

/// Fewer connections than this tend to stay in the cache.
pub const MANY_CONNECTIONS: usize = 256;

/// Prefetches the start of an item. The index may be out of range.
#[inline]
pub fn prefetch_at<T>(items: &[T], index: usize) {
    prefetch_index(items, index);
}

/// Prefetches the start of an item.
#[inline(always)]
pub fn prefetch<T>(item: &T) {
    prefetch_at(std::slice::from_ref(item), 0);
}

/// Prefetches the start of a row of a table whose rows have `width` items, as far as three cache lines
/// go, and for its end.
#[inline(always)]
pub(crate) fn prefetch_row<T>(table: &[T], row: u32, width: usize) {
    if width > 0 {
        let first = row as usize * width;
        let line = (64 / size_of::<T>()).max(1);
        prefetch_at(table, first);
        if width > line {
            prefetch_at(table, first + line);
            prefetch_at(table, first + (2 * line).min(width - 1));
        }
        // An item of several words may end in the next cache line.
        prefetch_at(table, first + width - usize::from(size_of::<T>() <= 8));
    }
}

/// Call it at each step `at` of a loop over `items`. It shows every item to `early`, and some steps
/// later to `late`, which can read what `early` asked for to ask for more.
#[inline(always)]
pub(crate) fn look_ahead<T: Copy>(
    items: &[T],
    at: usize,
    mut early: impl FnMut(T),
    mut late: impl FnMut(T),
) {
    if at == 0 {
        for &item in items.iter().take(2 * AHEAD) {
            early(item);
        }
        for &item in items.iter().take(AHEAD) {
            late(item);
        }
    }
    if let Some(&item) = items.get(at + 2 * AHEAD) {
        early(item);
    }
    if let Some(&item) = items.get(at + AHEAD) {
        late(item);
    }
}

/// Asks for every cache line of an item.
#[inline]
pub fn prefetch_whole<T>(item: &T) {
    // Safe code cannot view an item as bytes, so its bytes are named as indices far out of this list.
    let origin: &[u8] = &[];
    let start = std::ptr::from_ref(item).addr().wrapping_sub(origin.as_ptr().addr());
    for offset in (0..size_of::<T>() + 63).step_by(64) {
        prefetch_at(origin, start.wrapping_add(offset));
    }
}

/// Prefetches the items that a queue will next give up and take.
#[inline]
pub(crate) fn prefetch_ends<T>(queue: &VecDeque<T>) {
    let (front, wrapped) = queue.as_slices();
    let back = if wrapped.is_empty() { front } else { wrapped };
    prefetch_at(front, 0);
    prefetch_at(back, back.len());
    prefetch_at(back, back.len() + 1);
}
