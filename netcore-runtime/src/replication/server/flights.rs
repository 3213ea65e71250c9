//! Which actors each packet on its way carries, and at which tick.

use std::collections::VecDeque;
use std::ops::Range;

use super::manifest::Listing;
use super::shadow::Shadow;
use crate::connection::{Delivery, Sequence};
use crate::wire::{Slot, Tick, prefetch_ends};

/// Space that a burst has grown past this many items is given back.
const KEEP_ITEMS: usize = 8192;

/// A queue whose items keep their number when those before them are dropped.
#[derive(Debug)]
struct Log<T> {
    items: Vec<T>,
    /// The number of the first of `items`.
    start: u64,
}

impl<T> Default for Log<T> {
    fn default() -> Self {
        Self { items: Vec::new(), start: 0 }
    }
}

impl<T> Log<T> {
    #[inline]
    fn end(&self) -> u64 {
        self.start + self.items.len() as u64
    }

    #[inline]
    fn get(&self, numbers: &Range<u64>) -> &[T] {
        &self.items[(numbers.start - self.start) as usize..(numbers.end - self.start) as usize]
    }

    /// The items before `number` are dropped once they are half of all.
    #[inline]
    fn forget_before(&mut self, number: u64) {
        let done = (number - self.start) as usize;
        if done > 0 && 2 * done >= self.items.len() {
            self.items.drain(..done);
            self.start = number;
            if self.items.capacity() > KEEP_ITEMS + 16 * self.items.len() {
                self.items.shrink_to(2 * self.items.len());
            }
        }
    }
}

#[derive(Debug)]
struct Flight {
    sequence: Sequence,
    tick: Tick,
    shared: Range<u64>,
    tracked: Range<u64>,
    confirmed: Range<u64>,
    fate: Option<Delivery>,
}

/// What one packet carried.
pub(super) struct Cargo<'a> {
    pub(super) tick: Tick,
    /// The actors that were in step. An ack has nothing to do for them.
    pub(super) shared: &'a [Listing],
    pub(super) tracked: &'a [Slot],
    /// Those of the tracked actors that wait to hear of an ack: for a spawn, an end or a call.
    pub(super) confirmed: &'a [Slot],
    /// For a lost packet, the later ticks whose packets have all arrived.
    pub(super) clean: CleanTicks,
}

/// Some of the 32 ticks after one.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct CleanTicks {
    last: Tick,
    /// Bit `n` stands for the tick `n` before `last`.
    bits: u32,
}

impl CleanTicks {
    #[inline]
    pub(super) fn has_a_change_of(self, actor: &Shadow) -> bool {
        let distance = self.last.0.abs_diff(actor.version.0).min(u32::BITS.into()) as u32;
        let changes = if actor.version <= self.last {
            actor.recent_changes.unbounded_shl(distance)
        } else {
            actor.recent_changes.unbounded_shr(distance)
        };
        changes & self.bits != 0
    }
}

#[derive(Debug, Default)]
pub(super) struct Flights {
    /// The first has not met its fate.
    flights: VecDeque<Flight>,
    shared: Log<Listing>,
    tracked: Log<Slot>,
    confirmed: Log<Slot>,
    /// The last tick of which a packet has arrived.
    pub(super) newest_acked: Tick,
}

impl Flights {
    pub(super) fn prefetch_buffers(&self) {
        prefetch_ends(&self.flights);
    }

    /// Adds actors in step to the packet that is being written.
    #[inline]
    pub(super) fn load_shared(
        &mut self,
        sequence: Sequence,
        tick: Tick,
        listings: impl Iterator<Item = Listing>,
    ) {
        self.load(sequence, tick, |flights| flights.shared.items.extend(listings));
    }

    /// Adds tracked actors to the packet that is being written.
    #[inline]
    pub(super) fn load_tracked(
        &mut self,
        sequence: Sequence,
        tick: Tick,
        actors: impl Iterator<Item = Slot>,
        confirmed: impl Iterator<Item = Slot>,
    ) {
        self.load(sequence, tick, |flights| {
            flights.tracked.items.extend(actors);
            flights.confirmed.items.extend(confirmed);
        });
    }

    #[inline]
    fn load(&mut self, sequence: Sequence, tick: Tick, add: impl FnOnce(&mut Self)) {
        if self.flights.back().is_none_or(|flight| flight.sequence != sequence) {
            self.flights.push_back(Flight {
                sequence,
                tick,
                shared: self.shared.end()..self.shared.end(),
                tracked: self.tracked.end()..self.tracked.end(),
                confirmed: self.confirmed.end()..self.confirmed.end(),
                fate: None,
            });
        }
        add(self);
        if let Some(flight) = self.flights.back_mut() {
            flight.shared.end = self.shared.end();
            flight.tracked.end = self.tracked.end();
            flight.confirmed.end = self.confirmed.end();
        }
    }

    /// Hands what a packet carried to `settle`, and forgets it.
    #[inline]
    pub(super) fn land(
        &mut self,
        sequence: Sequence,
        fate: Delivery,
        settle: impl FnOnce(Cargo<'_>),
    ) {
        let index = match self.flights.front() {
            Some(first) if first.sequence == sequence => Ok(0),
            _ => self.flights.binary_search_by_key(&sequence, |flight| flight.sequence),
        };
        let Some(index) = index.ok().filter(|&it| self.flights[it].fate.is_none()) else { return };
        self.flights[index].fate = Some(fate);
        let flight = &self.flights[index];
        if fate == Delivery::Acked {
            self.newest_acked = self.newest_acked.max(flight.tick);
        }
        settle(Cargo {
            tick: flight.tick,
            shared: self.shared.get(&flight.shared),
            tracked: self.tracked.get(&flight.tracked),
            confirmed: self.confirmed.get(&flight.confirmed),
            clean: if fate == Delivery::Lost {
                self.clean_after(index)
            } else {
                CleanTicks::default()
            },
        });
        while let Some(flight) = self.flights.front().filter(|flight| flight.fate.is_some()) {
            self.shared.forget_before(flight.shared.end);
            self.tracked.forget_before(flight.tracked.end);
            self.confirmed.forget_before(flight.confirmed.end);
            self.flights.pop_front();
        }
    }

    /// Looks at a bounded number of packets, so that many losses do not cost their square.
    fn clean_after(&self, index: usize) -> CleanTicks {
        const MOST_PACKETS: usize = 256;
        let lost = self.flights[index].tick;
        let last = lost.plus(u32::BITS.into());
        let mut seen = 0_u32;
        let mut unclean = 0_u32;
        for (count, flight) in self.flights.range(index..).enumerate() {
            if flight.tick > last {
                break;
            }
            let bit = 1_u32.unbounded_shl(last.since(flight.tick) as u32);
            seen |= bit;
            if flight.fate != Some(Delivery::Acked) || count == MOST_PACKETS {
                unclean |= bit;
            }
            if count == MOST_PACKETS {
                break;
            }
        }
        CleanTicks { last, bits: seen & !unclean }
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
