//! Bounds what reading a snapshot allocates.

use crate::stored::Malformed;
use crate::stored::bytes::{Input, Parsed};

/// How many more bytes a reader may allocate. A few bytes of a file can stand for many in memory.
pub(super) struct Memory(usize);

pub(super) const OUT_OF_MEMORY: Malformed = Malformed("it takes over 2 GiB of memory");

impl Memory {
    pub(super) fn new() -> Self {
        Self(i32::MAX as usize)
    }

    pub(super) fn take<T>(&mut self, count: usize) -> Parsed<()> {
        self.0 = self.0.checked_sub(count.saturating_mul(size_of::<T>())).ok_or(OUT_OF_MEMORY)?;
        Ok(())
    }

    /// Reads how many items follow, and makes room for them. Each takes at least a byte.
    pub(super) fn room_for_list<T>(&mut self, input: &Input<'_>) -> Parsed<(usize, Vec<T>)> {
        let count = input.index()?;
        if count > input.rest().len() {
            return Err(Malformed("a list is longer than the file"));
        }
        self.take::<T>(count)?;
        Ok((count, Vec::with_capacity(count)))
    }

    pub(super) fn list<T>(
        &mut self,
        input: &Input<'_>,
        item: impl Fn() -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let (count, mut items) = self.room_for_list(input)?;
        for _ in 0..count {
            items.push(item()?);
        }
        Ok(items)
    }
}
