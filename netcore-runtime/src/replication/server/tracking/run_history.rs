//! The actors of each recent run. A packet in flight only remembers a stretch of this history.

use std::collections::VecDeque;

use crate::wire::{Slot, Tick};

/// A place in the history.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Position(u64);

impl Position {
    #[inline]
    pub(crate) fn plus(self, count: usize) -> Self {
        Self(self.0 + count as u64)
    }
}

/// A stretch of the history.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RunSpan {
    pub(crate) first: Position,
    pub(crate) count: u32,
}

/// It goes back as far as the oldest packet in flight, which the time-out bounds.
#[derive(Debug, Default)]
pub(crate) struct RunHistory {
    slots: VecDeque<Slot>,
    start: Position,
    /// The tick and the length of each list.
    lists: VecDeque<(Tick, usize)>,
}

impl RunHistory {
    pub(crate) fn add(&mut self, tick: Tick, slots: &[Slot]) -> Position {
        let position = self.start.plus(self.slots.len());
        self.slots.extend(slots);
        self.lists.push_back((tick, slots.len()));
        position
    }

    pub(crate) fn list(&self, span_in_history: RunSpan) -> impl Iterator<Item = Slot> + Clone {
        let first = (span_in_history.first.0 - self.start.0) as usize;
        self.slots.range(first..first + span_in_history.count as usize).copied()
    }

    /// Call it when every packet up to `tick` is acknowledged or lost.
    pub(crate) fn forget_up_to(&mut self, tick: Tick) {
        while let Some(&(_, count)) = self.lists.front().filter(|&&(of, _)| of <= tick) {
            self.lists.pop_front();
            self.slots.drain(..count);
            self.start = self.start.plus(count);
        }
    }
}
