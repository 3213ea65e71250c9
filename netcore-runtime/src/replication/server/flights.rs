//! Which actors each packet on its way carries, and at which tick.

use std::collections::VecDeque;

use super::manifest::Position;
use crate::connection::Sequence;
use crate::replication::Tick;
use crate::wire::Slot;

/// Space that a burst has grown past this many loads is given back.
const KEEP_LOADS: usize = 4096;

#[derive(Debug, Clone, Copy)]
pub(super) enum Load {
    /// So many actors of the manifest, which were in step. An ack has nothing to do for them.
    Shared(Position, u32),
    Tracked(Slot),
}

#[derive(Debug)]
struct Flight {
    sequence: Sequence,
    tick: Tick,
    /// How many loads there had ever been before its first.
    first_load: u64,
    loads: u32,
    has_landed: bool,
}

#[derive(Debug, Default)]
pub(super) struct Flights {
    /// The first has not met its fate.
    flights: VecDeque<Flight>,
    loads: VecDeque<Load>,
    /// How many loads have been dropped from the front.
    dropped: u64,
}

impl Flights {
    /// Adds to the packet that is being written.
    #[inline]
    pub(super) fn load(
        &mut self,
        sequence: Sequence,
        tick: Tick,
        loads: impl Iterator<Item = Load>,
    ) {
        let before = self.loads.len();
        self.loads.extend(loads);
        let (first_load, loads) =
            (self.dropped + before as u64, (self.loads.len() - before) as u32);
        match self.flights.back_mut().filter(|flight| flight.sequence == sequence) {
            Some(flight) => flight.loads += loads,
            None => self.flights.push_back(Flight {
                sequence,
                tick,
                first_load,
                loads,
                has_landed: false,
            }),
        }
    }

    /// Hands what a packet carried to `settle`, and forgets it.
    #[inline]
    pub(super) fn land(&mut self, sequence: Sequence, mut settle: impl FnMut(Tick, Load)) {
        let index = match self.flights.front() {
            Some(first) if first.sequence == sequence => Ok(0),
            _ => self.flights.binary_search_by_key(&sequence, |flight| flight.sequence),
        };
        let flight = index.ok().map(|index| &mut self.flights[index]);
        let Some(flight) = flight.filter(|flight| !flight.has_landed) else { return };
        flight.has_landed = true;
        let first = (flight.first_load - self.dropped) as usize;
        self.loads
            .range(first..first + flight.loads as usize)
            .for_each(|&load| settle(flight.tick, load));
        while let Some(flight) = self.flights.front().filter(|flight| flight.has_landed) {
            self.loads.drain(..flight.loads as usize);
            self.dropped += u64::from(flight.loads);
            self.flights.pop_front();
        }
        if self.loads.capacity() > KEEP_LOADS + 8 * self.loads.len() {
            self.loads.shrink_to(2 * self.loads.len());
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.flights.is_empty()
    }

    /// The last tick before `current` whose packets have all met their fate.
    pub(super) fn resolved(&self, current: Tick) -> Tick {
        self.flights.front().map_or(current, |flight| flight.tick).previous()
    }
}
