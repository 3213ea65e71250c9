//! One send's updates of tracked actors. Most are encoded once, and copied for every connection that
//! needs about the same.

use std::ops::Range;

use super::baseline::{Ages, Band};
use super::update::{UpdateScratch, UpdateSource, UpdateWriter};
use crate::connection::MAX_PAYLOAD_BITS;
use crate::replication::server::diagnostics::{Costs, RecordCosts};
use crate::replication::server::tracking::TrackedActor;
use crate::wire::{BitWriter, Slot, Tick};

/// A longer record does not fit a packet with its headers and the usual acks, and is transferred.
pub(crate) const MAX_RECORD_BITS: usize = MAX_PAYLOAD_BITS - 512;
/// Space that one huge send has grown past this many bits is given back.
const KEEP_BITS: usize = 64 << 20;
/// Space that none of so many sends has needed is given back too, down to `LEAST_BITS`. Otherwise a
/// server would keep that of its busiest moment for good.
const SHRINK_EVERY: u32 = 1024;
const LEAST_BITS: usize = 64 << 10;

/// The body of a spawn or an update.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Encoding {
    /// Where in [`Encodings::bits`].
    start: usize,
    /// Zero for one that has not been made, as every body has a bit.
    len: u32,
    /// Its place among this send's encodings, or `UNCHANGED`.
    number: u32,
}

impl Encoding {
    const UNCHANGED: u32 = 1 << 31;

    #[inline(always)]
    pub(crate) fn has_changes(self) -> bool {
        self.number & Self::UNCHANGED == 0
    }

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.len as usize
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> Range<usize> {
        self.start..self.start + self.len()
    }
}

/// An actor's place among those that this send has looked at.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct EntryIndex(u32);

/// What one actor's encodings are for the view that most have.
struct ActorEncodings {
    actor: Slot,
    ages: Ages,
    by_band: [Encoding; Band::COUNT],
}

#[derive(Default)]
pub(crate) struct Encodings {
    pub(crate) bits: BitWriter,
    entries: Vec<ActorEncodings>,
    /// By slot. It is stale unless it leads to an entry of that slot.
    index: Vec<EntryIndex>,
    count: u32,
    scratch: UpdateScratch,
    record_costs: RecordCosts,
    /// The sends since `bits` was last shrunk, and the most that one of them wrote.
    sends: u32,
    peak_bits: usize,
}

impl Encodings {
    /// Empty ones, which count costs if these do.
    pub(crate) fn empty_like(&self) -> Self {
        let mut empty = Self::default();
        empty.record_costs.switch(self.is_counting());
        empty
    }

    /// Forgets the last send, after adding what it cost to `costs`.
    pub(crate) fn reset(&mut self, costs: Option<&mut Costs>) {
        self.record_costs.settle(costs);
        if self.bits.len() > KEEP_BITS {
            self.bits = BitWriter::default();
        }
        self.peak_bits = self.peak_bits.max(self.bits.len());
        self.sends += 1;
        if self.sends == SHRINK_EVERY {
            self.bits.clear_and_shrink(self.peak_bits.max(LEAST_BITS));
            self.sends = 0;
            self.peak_bits = 0;
        }
        self.bits.clear();
        self.entries.clear();
        self.count = 0;
    }

    #[inline]
    pub(crate) fn is_counting(&self) -> bool {
        self.record_costs.is_on()
    }

    /// Counts one more sending of an encoding.
    #[inline]
    pub(crate) fn note_use(&mut self, encoding: Encoding) {
        self.record_costs.note_use((encoding.number & !Encoding::UNCHANGED) as usize);
    }

    /// Finds the actor's entry. Adding one prefetches what encoding the actor will read.
    #[inline(always)]
    pub(crate) fn open(&mut self, source: &UpdateSource<'_>, actor: Slot) -> EntryIndex {
        let at = self.index.get(actor.index()).copied().unwrap_or_default();
        if self.entries.get(at.0 as usize).is_some_and(|entry| entry.actor == actor) {
            return at;
        }
        self.add(source, actor)
    }

    #[inline]
    fn add(&mut self, source: &UpdateSource<'_>, actor: Slot) -> EntryIndex {
        if self.index.len() <= actor.index() {
            self.index.resize(actor.index() + 1, EntryIndex::default());
        }
        let at = EntryIndex(self.entries.len() as u32);
        self.index[actor.index()] = at;
        let ages = Ages::of(&source.shadows[actor], source.tick);
        self.entries.push(ActorEncodings { actor, ages, by_band: Default::default() });
        source.shadows.prefetch_fields(actor);
        at
    }

    #[inline(always)]
    pub(crate) fn ages(&self, entry: EntryIndex) -> Ages {
        self.entries[entry.0 as usize].ages
    }

    /// The update that brings a client to the actor's present state.
    #[inline(always)]
    pub(crate) fn encode(
        &mut self,
        source: &UpdateSource<'_>,
        at: EntryIndex,
        tracked: &TrackedActor,
    ) -> Encoding {
        let entry = &self.entries[at.0 as usize];
        let actor = entry.actor;
        let Some((band, baseline)) = entry.ages.band_for(tracked, source.tick) else {
            return self.write(source, actor, tracked, tracked.acked());
        };
        let mut encoding = entry.by_band[band.index()];
        if encoding.len == 0 {
            encoding = self.write(source, actor, tracked, baseline);
            self.entries[at.0 as usize].by_band[band.index()] = encoding;
        }
        encoding
    }

    #[inline(never)]
    fn write(
        &mut self,
        source: &UpdateSource<'_>,
        actor: Slot,
        tracked: &TrackedActor,
        baseline: Option<Tick>,
    ) -> Encoding {
        let shadow = &source.shadows[actor];
        let start = self.bits.len();
        let mut writer = UpdateWriter {
            source,
            baseline: baseline.map(|baseline| baseline.max(shadow.created)),
            view: &tracked.view(),
            out: &mut self.bits,
            scratch: &mut self.scratch,
            costs: self.record_costs.fields(),
        };
        let has_changes = writer.actor(actor);
        let len = self.bits.len() - start;
        self.record_costs.add(shadow.class, len);
        let number = self.count | if has_changes { 0 } else { Encoding::UNCHANGED };
        self.count += 1;
        // A length that does not fit is far beyond what may be transferred, and stays so.
        Encoding { start, len: u32::try_from(len).unwrap_or(u32::MAX), number }
    }
}
