//! Which actors each packet on its way carries, and at which tick.

use std::collections::VecDeque;

use crate::connection::Sequence;
use crate::replication::Tick;
use crate::wire::Slot;

/// How many finished flights are kept for their space.
const MAX_SPARE: usize = 256;

#[derive(Debug, Default)]
pub(super) struct Cargo {
    /// Actors that were in step. An ack has nothing to do for them.
    pub(super) shared: Vec<Slot>,
    pub(super) tracked: Vec<Slot>,
}

#[derive(Debug)]
struct Flight {
    sequence: Sequence,
    tick: Tick,
    /// `None` once the packet has met its fate.
    cargo: Option<Cargo>,
}

#[derive(Debug, Default)]
pub(super) struct Flights {
    /// The first has not met its fate.
    flights: VecDeque<Flight>,
    spare: Vec<Cargo>,
}

impl Flights {
    /// The list of the packet that is being written.
    #[inline]
    pub(super) fn cargo(&mut self, sequence: Sequence, tick: Tick) -> &mut Cargo {
        if self.flights.back().is_none_or(|flight| flight.sequence != sequence) {
            self.flights.push_back(Flight { sequence, tick, cargo: self.spare.pop() });
        }
        let last = self.flights.len() - 1;
        self.flights[last].cargo.get_or_insert_default()
    }

    /// Hands what a packet carried to `settle`, and forgets it.
    pub(super) fn land(&mut self, sequence: Sequence, settle: impl FnOnce(Tick, &Cargo)) {
        let Ok(index) = self.flights.binary_search_by_key(&sequence, |flight| flight.sequence)
        else {
            return;
        };
        let Some(mut cargo) = self.flights[index].cargo.take() else { return };
        settle(self.flights[index].tick, &cargo);
        if self.spare.len() < MAX_SPARE {
            cargo.shared.clear();
            cargo.tracked.clear();
            self.spare.push(cargo);
        }
        while self.flights.front().is_some_and(|flight| flight.cargo.is_none()) {
            self.flights.pop_front();
        }
    }

    /// The last tick before `current` whose packets have all met their fate.
    pub(super) fn resolved(&self, current: Tick) -> Tick {
        self.flights.front().map_or(current, |flight| flight.tick).previous()
    }
}
