//! What a client has predicted for each recent tick.

use std::collections::VecDeque;

use netcore_runtime::world::World;

use crate::movement::prediction::rules::{ExternalState, SavedState};
use crate::movement::prediction::time::TickNumber;

/// A history grows by this many states at a time, as doubling would waste up to half of it.
const GROWTH: usize = 8;

/// One object's state after each tick of an unbroken run. The states lie in a ring, so keeping one more
/// and dropping the oldest allocates nothing.
#[derive(Debug, Default)]
pub(in crate::movement::prediction) struct History {
    first: TickNumber,
    len: usize,
    /// The place in the ring of the first state, and how many places there are.
    start: usize,
    places: usize,
    /// The words of a place: as many as the longest state has had. A shorter state is padded with zeros.
    stride: usize,
    words: Vec<u64>,
}

impl History {
    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether it has a state for this very tick.
    pub(super) fn covers(&self, tick: TickNumber) -> bool {
        tick >= self.first && tick.since(self.first) < self.len as u64
    }

    /// The state after `tick`, or else the nearest that it has.
    #[inline]
    pub(super) fn at(&self, tick: TickNumber) -> &[u64] {
        match self.len.checked_sub(1) {
            Some(last) => {
                &self.words[self.range_of(tick.since(self.first).min(last as u64) as usize)]
            }
            None => &[],
        }
    }

    /// Keeps the state after `tick`. One that would break the run starts a new run.
    #[inline]
    pub(super) fn set(&mut self, tick: TickNumber, state: &[u64]) {
        if self.len == 0 || tick < self.first || tick.since(self.first) > self.len as u64 {
            self.first = tick;
            self.len = 0;
        }
        let index = tick.since(self.first) as usize;
        if index >= self.places || state.len() > self.stride {
            self.grow(self.places.max((index + 1).next_multiple_of(GROWTH)), state.len());
        }
        self.len = self.len.max(index + 1);
        let range = self.range_of(index);
        let (used, padding) = self.words[range].split_at_mut(state.len());
        used.copy_from_slice(state);
        if !padding.is_empty() {
            padding.fill(0);
        }
    }

    /// Makes the state after `from` the only one, and has it hold for `to`.
    pub(super) fn move_to(&mut self, from: TickNumber, to: TickNumber) {
        self.forget_before(from);
        self.len = self.len.min(1);
        self.first = to;
    }

    /// Keeps the newest state in any case.
    pub(super) fn forget_before(&mut self, tick: TickNumber) {
        let count = tick.since(self.first).min(self.len.saturating_sub(1) as u64) as usize;
        if count > 0 {
            self.start = (self.start + count) % self.places;
            self.len -= count;
            self.first = self.first.plus(count as u64);
        }
    }

    #[inline]
    fn range_of(&self, index: usize) -> std::ops::Range<usize> {
        let place = self.start + index;
        let place = if place >= self.places { place - self.places } else { place };
        place * self.stride..(place + 1) * self.stride
    }

    #[cold]
    fn grow(&mut self, places: usize, stride: usize) {
        let stride = stride.max(self.stride);
        let mut words = vec![0; places * stride];
        for index in 0..self.len {
            words[index * stride..][..self.stride]
                .copy_from_slice(&self.words[self.range_of(index)]);
        }
        *self = Self { start: 0, places, stride, words, ..*self };
    }
}

/// What the game's own hooks have saved after each tick of an unbroken run.
#[derive(Default)]
pub(super) struct ExternalHistory {
    first: TickNumber,
    ticks: VecDeque<Vec<SavedState>>,
}

impl ExternalHistory {
    pub(super) fn save(&mut self, world: &World, hooks: &[ExternalState], tick: TickNumber) {
        if hooks.is_empty() {
            return;
        }
        if tick < self.first || tick.since(self.first) > self.ticks.len() as u64 {
            self.ticks.clear();
            self.first = tick;
        }
        self.ticks.truncate(tick.since(self.first) as usize);
        self.ticks.push_back(hooks.iter().map(|hook| (hook.save)(world)).collect());
    }

    /// Loads what was saved after `tick`, or else the nearest.
    pub(super) fn load(&self, world: &mut World, hooks: &[ExternalState], tick: TickNumber) {
        let saved = self.ticks.get(tick.since(self.first) as usize).or(self.ticks.back());
        for (hook, state) in hooks.iter().zip(saved.into_iter().flatten()) {
            (hook.load)(world, state);
        }
    }

    pub(super) fn forget_before(&mut self, tick: TickNumber) {
        while self.first < tick && self.ticks.len() > 1 {
            self.ticks.pop_front();
            self.first = self.first.next();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn a_history_keeps_what_a_map_of_ticks_would() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut history = History::default();
        let mut model = BTreeMap::new();
        let mut newest = 0;
        for _ in 0..5000 {
            let oldest = model.keys().next().copied().unwrap_or(1);
            match rng.u8(..10) {
                0 => {
                    let tick = rng.u64(oldest..=newest.max(oldest));
                    history.forget_before(TickNumber(tick));
                    model.retain(|&kept, _| kept >= tick.min(newest));
                }
                choice => {
                    let tick = if choice < 4 { rng.u64(oldest..=newest + 1) } else { newest + 1 };
                    let state: Vec<u64> = (0..rng.usize(1..6)).map(|_| rng.u64(1..)).collect();
                    history.set(TickNumber(tick), &state);
                    model.insert(tick, state);
                    newest = newest.max(tick);
                }
            }
            for (&tick, state) in &model {
                let (kept, padding) = history.at(TickNumber(tick)).split_at(state.len());
                assert_eq!(kept, state);
                assert!(padding.iter().all(|&word| word == 0));
            }
        }
    }
}
