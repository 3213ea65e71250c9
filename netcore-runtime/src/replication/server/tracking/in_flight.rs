//! Which actors each packet in flight carries, and at which tick.

use std::collections::VecDeque;
use std::ops::Range;

use super::run_history::RunSpan;
use crate::connection::{Delivery, Sequence};
use crate::replication::server::shadow::Shadow;
use crate::wire::{NumberedQueue, Slot, Tick, prefetch_ends};

#[derive(Debug)]
struct PacketInFlight {
    sequence: Sequence,
    tick: Tick,
    shared: Range<u64>,
    tracked: Range<u64>,
    awaiting_ack: Range<u64>,
    delivery: Option<Delivery>,
}

/// What one packet carried.
pub(crate) struct PacketContents<'a> {
    pub(crate) tick: Tick,
    /// The actors that were in step. An ack has nothing to do for them.
    pub(crate) shared: &'a [RunSpan],
    pub(crate) tracked: &'a [Slot],
    /// Those of the tracked actors that have work to do on an ack: for a spawn, a removal or a
    /// call.
    pub(crate) awaiting_ack: &'a [Slot],
    /// For a lost packet, the later ticks whose packets have all arrived.
    pub(crate) clean: CleanTicks,
}

/// Some of the 32 ticks after one.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct CleanTicks {
    last: Tick,
    /// Bit `n` stands for the tick `n` before `last`.
    bits: u32,
}

impl CleanTicks {
    /// Whether the actor changed in one of these ticks.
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
pub(crate) struct PacketsInFlight {
    /// In the order of their numbers. The first is neither acknowledged nor lost.
    packets: VecDeque<PacketInFlight>,
    shared: NumberedQueue<RunSpan>,
    tracked: NumberedQueue<Slot>,
    awaiting_ack: NumberedQueue<Slot>,
    /// The last tick of which a packet has arrived.
    pub(crate) newest_acked: Tick,
}

impl PacketsInFlight {
    pub(crate) fn prefetch_buffers(&self) {
        prefetch_ends(&self.packets);
    }

    /// Adds actors in step to the packet that is being written.
    #[inline]
    pub(crate) fn add_shared(
        &mut self,
        sequence: Sequence,
        tick: Tick,
        spans: impl Iterator<Item = RunSpan>,
    ) {
        self.add(sequence, tick, |packets| packets.shared.items.extend(spans));
    }

    /// Adds tracked actors to the packet that is being written.
    #[inline]
    pub(crate) fn add_tracked(
        &mut self,
        sequence: Sequence,
        tick: Tick,
        actors: impl Iterator<Item = Slot>,
        awaiting_ack: impl Iterator<Item = Slot>,
    ) {
        self.add(sequence, tick, |packets| {
            packets.tracked.items.extend(actors);
            packets.awaiting_ack.items.extend(awaiting_ack);
        });
    }

    #[inline]
    fn add(&mut self, sequence: Sequence, tick: Tick, add: impl FnOnce(&mut Self)) {
        if self.packets.back().is_none_or(|packet| packet.sequence != sequence) {
            self.packets.push_back(PacketInFlight {
                sequence,
                tick,
                shared: self.shared.end()..self.shared.end(),
                tracked: self.tracked.end()..self.tracked.end(),
                awaiting_ack: self.awaiting_ack.end()..self.awaiting_ack.end(),
                delivery: None,
            });
        }
        add(self);
        if let Some(packet) = self.packets.back_mut() {
            packet.shared.end = self.shared.end();
            packet.tracked.end = self.tracked.end();
            packet.awaiting_ack.end = self.awaiting_ack.end();
        }
    }

    /// Hands the contents of a packet that was acknowledged or lost to `handle`, and forgets them.
    #[inline]
    pub(crate) fn on_delivery(
        &mut self,
        sequence: Sequence,
        delivery: Delivery,
        handle: impl FnOnce(PacketContents<'_>),
    ) {
        let index = match self.packets.front() {
            Some(first) if first.sequence == sequence => Ok(0),
            _ => self.packets.binary_search_by_key(&sequence, |packet| packet.sequence),
        };
        let Some(index) = index.ok().filter(|&it| self.packets[it].delivery.is_none()) else {
            return;
        };
        self.packets[index].delivery = Some(delivery);
        let packet = &self.packets[index];
        if delivery == Delivery::Acked {
            self.newest_acked = self.newest_acked.max(packet.tick);
        }
        handle(PacketContents {
            tick: packet.tick,
            shared: self.shared.get(&packet.shared),
            tracked: self.tracked.get(&packet.tracked),
            awaiting_ack: self.awaiting_ack.get(&packet.awaiting_ack),
            clean: if delivery == Delivery::Lost {
                self.clean_after(index)
            } else {
                CleanTicks::default()
            },
        });
        while let Some(packet) = self.packets.front().filter(|packet| packet.delivery.is_some()) {
            self.shared.forget_before(packet.shared.end);
            self.tracked.forget_before(packet.tracked.end);
            self.awaiting_ack.forget_before(packet.awaiting_ack.end);
            self.packets.pop_front();
        }
    }

    /// The ticks after a lost packet's that lost nothing. It looks at a bounded number of packets,
    /// so that many losses do not cost their square.
    fn clean_after(&self, index: usize) -> CleanTicks {
        const MOST_PACKETS: usize = 256;
        let lost = self.packets[index].tick;
        let last = lost.plus(u32::BITS.into());
        let mut seen = 0_u32;
        let mut unclean = 0_u32;
        for (count, packet) in self.packets.range(index..).enumerate() {
            if packet.tick > last {
                break;
            }
            let bit = 1_u32.unbounded_shl(last.since(packet.tick) as u32);
            seen |= bit;
            if packet.delivery != Some(Delivery::Acked) || count == MOST_PACKETS {
                unclean |= bit;
            }
            if count == MOST_PACKETS {
                break;
            }
        }
        CleanTicks { last, bits: seen & !unclean }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.packets.is_empty()
    }

    /// The last tick before `current` whose packets are all acknowledged or lost.
    pub(crate) fn resolved(&self, current: Tick) -> Tick {
        self.packets.front().map_or(current, |packet| packet.tick).previous()
    }
}
