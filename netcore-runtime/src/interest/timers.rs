//! A deadline for each of some actors. Memory is bounded by the slots, however often they are set.

use std::collections::VecDeque;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::Moment;
use crate::wire::Slot;

#[derive(Debug, Default)]
pub(super) struct Timers {
    deadlines: FxHashMap<Slot, Moment>,
    /// Every deadline in the order of setting, and some that have been replaced or cancelled.
    queue: VecDeque<(Moment, Slot)>,
    /// The front of the queue, so that asking reads no other memory.
    next: Option<Moment>,
}

impl Timers {
    /// `deadline` is no earlier than any before it.
    pub(super) fn set(&mut self, slot: Slot, deadline: Duration) {
        let deadline = Moment::from(deadline);
        if self.deadlines.insert(slot, deadline) == Some(deadline) {
            return;
        }
        self.queue.push_back((deadline, slot));
        if self.queue.len() > 2 * self.deadlines.len() + 64 {
            // Deadlines at the end of time are all equal, and so may be there twice.
            let mut live = self.deadlines.clone();
            self.queue
                .retain(|(at, slot)| live.get(slot) == Some(at) && live.remove(slot).is_some());
        }
        self.next = self.queue.front().map(|&(at, _)| at);
    }

    pub(super) fn cancel(&mut self, slot: Slot) {
        self.deadlines.remove(&slot);
    }

    /// A timer runs until [`Timers::expire`] has reported it.
    #[inline]
    pub(super) fn deadline(&self, slot: Slot) -> Option<Duration> {
        self.deadlines.get(&slot).map(|at| at.since(Moment::default()))
    }

    /// Every slot whose timer runs, and perhaps others.
    pub(super) fn slots(&self) -> impl Iterator<Item = Slot> {
        self.queue.iter().map(|&(_, slot)| slot)
    }

    /// No timer is due before this.
    #[inline]
    pub(super) fn next(&self) -> Duration {
        self.next.map_or(Duration::MAX, |at| at.since(Moment::default()))
    }

    /// Ends the timers that are due, and adds their slots to `out`.
    #[inline]
    pub(super) fn expire(&mut self, now: Duration, out: &mut Vec<Slot>) {
        while self.next.is_some_and(|next| next <= now.into()) {
            if let Some((at, slot)) = self.queue.pop_front()
                && self.deadlines.get(&slot) == Some(&at)
            {
                self.deadlines.remove(&slot);
                out.push(slot);
            }
            self.next = self.queue.front().map(|&(at, _)| at);
        }
    }
}
