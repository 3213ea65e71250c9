//! A deadline for each of some actors. Memory is bounded by the slots, however often they are set.

use std::collections::VecDeque;
use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::interest::Moment;
use crate::wire::Slot;

#[derive(Debug, Default)]
pub(crate) struct Timers {
    deadlines: FxHashMap<Slot, Moment>,
    /// Every deadline in the order of setting, and some that have been replaced or cancelled.
    queue: VecDeque<(Moment, Slot)>,
    /// The front of the queue, so that asking reads no other memory.
    next: Option<Moment>,
}

impl Timers {
    /// `deadline` is no earlier than any before it.
    pub(crate) fn set(&mut self, slot: Slot, deadline: Duration) {
        let deadline = Moment::from(deadline);
        if self.deadlines.insert(slot, deadline) == Some(deadline) {
            return;
        }
        self.queue.push_back((deadline, slot));
        if self.queue.len() > 2 * self.deadlines.len() + 64 {
            // Deadlines at the end of time are all equal, and so may be there twice. Taking each
            // out of the map keeps only its first.
            let live = &mut self.deadlines;
            self.queue
                .retain(|(at, slot)| live.get(slot) == Some(at) && live.remove(slot).is_some());
            live.extend(self.queue.iter().map(|&(at, slot)| (slot, at)));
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
    pub(crate) fn slots(&self) -> impl Iterator<Item = Slot> {
        self.queue.iter().map(|&(_, slot)| slot)
    }

    /// No timer is due before this.
    #[inline]
    pub(crate) fn next(&self) -> Duration {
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::time::Duration;

    use fastrand::Rng;

    use super::Timers;
    use crate::wire::Slot;

    #[test]
    fn each_timer_ends_once_at_its_last_deadline_in_bounded_memory() {
        for span in [0, 30, 3000, u64::MAX].map(Duration::from_secs) {
            let mut rng = Rng::with_seed(1);
            let mut timers = Timers::default();
            let mut model = BTreeMap::<Slot, Duration>::new();
            let mut now = Duration::ZERO;
            for _ in 0..20_000 {
                let slot = Slot(rng.u32(..20));
                match rng.u8(..4) {
                    0 => {
                        timers.cancel(slot);
                        model.remove(&slot);
                    }
                    1 => {
                        now += Duration::from_secs(rng.u64(..3));
                        let mut ended = Vec::new();
                        let mut due = Vec::new();
                        timers.expire(now, &mut ended);
                        due.extend(model.iter().filter(|&(_, &at)| at <= now).map(|(&it, _)| it));
                        model.retain(|_, &mut at| at > now);
                        ended.sort_unstable();
                        assert_eq!(ended, due, "{span:?} at {now:?}");
                    }
                    _ => {
                        timers.set(slot, now.saturating_add(span));
                        model.insert(slot, now.saturating_add(span));
                    }
                }
                assert_eq!(timers.deadline(slot).is_some(), model.contains_key(&slot));
                assert!(model.values().all(|&at| timers.next() <= at));
                assert!(timers.queue.len() <= 2 * 20 + 64);
            }
        }
    }
}
