//! A deadline for each of some actors. Memory is bounded by the slots, however often they are set.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::wire::Slot;

#[derive(Debug, Default)]
pub(super) struct Timers {
    /// `None` once cancelled. Each key is in the queue once, at or before its deadline.
    deadlines: FxHashMap<Slot, Option<Duration>>,
    queue: BinaryHeap<Reverse<(Duration, Slot)>>,
}

impl Timers {
    /// `deadline` is no earlier than any that the slot had before.
    pub(super) fn set(&mut self, slot: Slot, deadline: Duration) {
        if self.deadlines.insert(slot, Some(deadline)).is_none() {
            self.queue.push(Reverse((deadline, slot)));
        }
    }

    pub(super) fn cancel(&mut self, slot: Slot) {
        if let Some(deadline) = self.deadlines.get_mut(&slot) {
            *deadline = None;
        }
    }

    /// A timer runs until [`Timers::expire`] has reported it.
    #[inline]
    pub(super) fn deadline(&self, slot: Slot) -> Option<Duration> {
        *self.deadlines.get(&slot)?
    }

    /// Every slot whose timer runs, and perhaps some whose timer was cancelled.
    pub(super) fn slots(&self) -> impl Iterator<Item = Slot> {
        self.queue.iter().map(|&Reverse((_, slot))| slot)
    }

    /// No timer is due before this.
    #[inline]
    pub(super) fn next(&self) -> Duration {
        self.queue.peek().map_or(Duration::MAX, |next| next.0.0)
    }

    /// Ends the timers that are due, and adds their slots to `out`.
    pub(super) fn expire(&mut self, now: Duration, out: &mut Vec<Slot>) {
        while let Some(&Reverse((_, slot))) = self.queue.peek().filter(|next| next.0.0 <= now) {
            self.queue.pop();
            match self.deadlines.remove(&slot).flatten() {
                Some(deadline) if deadline > now => self.set(slot, deadline),
                Some(_) => out.push(slot),
                None => {}
            }
        }
    }
}
