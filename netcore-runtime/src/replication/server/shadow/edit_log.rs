//! The recent edits of a collection or a large value: one batch for each tick in which it changed.
//!
//! The log holds as many bits as the value. A connection that is further behind gets the whole,
//! which is then the shorter. If the edits fit a link, those that are made while the whole crosses
//! it are fewer bits than the whole. So they are still here afterwards, and the client catches up.

use std::collections::VecDeque;

use crate::replication::Tick;
use crate::replication::record::{COLLECTION_ORDER, MAX_BATCHES};
use crate::schema::CollectionShadow;
use crate::wire::{BitWriter, Bits};

/// A log keeps room for this many, however short it gets.
const KEEP_BATCHES: usize = 8;

#[derive(Debug)]
pub(crate) struct EditLog {
    batches: VecDeque<(Tick, Bits)>,
    bits: usize,
    /// Every batch after this tick is in the log.
    complete_after: Tick,
}

impl EditLog {
    pub(crate) fn new(complete_after: Tick) -> Self {
        Self { batches: VecDeque::new(), bits: 0, complete_after }
    }

    /// Drops the oldest batches beyond `most_bits`.
    pub(crate) fn push(&mut self, tick: Tick, batch: &BitWriter, most_bits: usize) {
        self.bits += batch.len();
        self.batches.push_back((tick, batch.to_bits()));
        while self.batches.len() > MAX_BATCHES || self.bits > most_bits {
            let Some((dropped, batch)) = self.batches.pop_front() else { break };
            self.bits -= batch.len();
            self.complete_after = dropped;
        }
        let needed = self.batches.len().max(KEEP_BATCHES);
        if self.batches.capacity() > 4 * needed {
            self.batches.shrink_to(needed);
        }
    }

    /// Writes whether the log brings a client from `baseline` to `tick`, and if so the batches that
    /// do. Returns that answer. `None` stands for a client that may hold anything.
    pub(crate) fn write(&self, baseline: Option<Tick>, tick: Tick, out: &mut BitWriter) -> bool {
        let baseline = baseline.filter(|&baseline| baseline >= self.complete_after);
        out.write_bit(baseline.is_some());
        let Some(baseline) = baseline else { return false };
        let first = self.batches.partition_point(|&(at, _)| at <= baseline);
        for (at, batch) in self.batches.range(first..) {
            out.write_bit(true);
            out.write_varying(tick.0 - at.0);
            out.write_small(batch.len() as u32, COLLECTION_ORDER);
            out.append_bits(batch);
        }
        out.write_bit(false);
        true
    }
}

/// Even a small collection keeps this many bits of edits.
const LEAST_BITS: usize = 4096;

/// A collection in wire form, with its recent edits.
pub(crate) struct CollectionLog {
    pub(super) shadow: Box<dyn CollectionShadow>,
    edits: EditLog,
}

impl CollectionLog {
    pub(crate) fn new(shadow: Box<dyn CollectionShadow>) -> Self {
        Self { shadow, edits: EditLog::new(Tick::NEVER) }
    }

    pub(crate) fn push(&mut self, tick: Tick, batch: &BitWriter) {
        self.edits.push(tick, batch, self.most_bits());
    }

    /// How many bits of edits it keeps. A batch is never longer.
    pub(super) fn most_bits(&self) -> usize {
        self.shadow.whole_len() + LEAST_BITS
    }

    /// The newest batch, if that is of `tick`.
    pub(super) fn batch_of(&self, tick: Tick) -> Option<&Bits> {
        self.edits.batches.back().filter(|(at, _)| *at == tick).map(|(_, batch)| batch)
    }

    /// Writes what brings a client from `baseline` to `tick`: the batches, or else the whole.
    pub(crate) fn write(&self, baseline: Option<Tick>, tick: Tick, out: &mut BitWriter) {
        if !self.edits.write(baseline, tick, out) {
            out.write_small(self.shadow.whole_len() as u32, COLLECTION_ORDER);
            self.shadow.write_whole(out);
        }
    }
}
