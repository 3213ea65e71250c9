//! One send's updates. Each is encoded once, and copied for every connection that needs the same.

use std::ops::Range;

use super::costs::{Costs, FieldCost};
use super::shadow::Shadows;
use super::update::{self, Key, UpdateWriter};
use crate::connection::MAX_PAYLOAD_BITS;
use crate::replication::Tick;
use crate::replication::record::GAP_ORDER;
use crate::schema::{Schema, TypeIndex};
use crate::wire::{BitWriter, Slot};

/// A longer record does not fit a packet with its headers and the usual acks, and is transferred.
pub(super) const MAX_RECORD_BITS: usize = MAX_PAYLOAD_BITS - 512;
/// Space that one huge send has grown past this many bits is given back.
const KEEP_BITS: usize = 64 << 20;

/// What encoding reads.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) schema: &'a Schema,
    pub(super) shadows: &'a Shadows,
    pub(super) tick: Tick,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct EncodingId(u32);

#[derive(Debug)]
pub(super) struct Encoding {
    actor: Slot,
    key: Key,
    /// The encoding of the same actor before this one.
    earlier: Option<EncodingId>,
    /// Where in [`Encodings::bits`].
    pub(super) bits: Range<usize>,
    pub(super) has_news: bool,
    class: TypeIndex,
    costs: Range<usize>,
    uses: u64,
}

/// The records of every changed actor, for connections in step from one baseline.
#[derive(Debug, Default)]
pub(super) struct Run {
    baseline: Tick,
    /// Gap, body, gap, body, and so on.
    pub(super) bits: BitWriter,
    pub(super) slots: Vec<Slot>,
    /// Where each body is in `bits`.
    pub(super) bodies: Vec<Range<usize>>,
    pub(super) encodings: Vec<EncodingId>,
    /// The actors that are left out as too large.
    pub(super) oversized: Vec<Slot>,
}

#[derive(Default)]
pub(super) struct Encodings {
    pub(super) bits: BitWriter,
    list: Vec<Encoding>,
    /// By slot. It is stale unless it leads to an encoding of that slot.
    latest: Vec<EncodingId>,
    runs: Vec<Run>,
    runs_in_use: usize,
    scratch: update::Scratch,
    /// `None` unless costs are wanted.
    field_costs: Option<Vec<FieldCost>>,
}

impl Encodings {
    /// Forgets the last send, after adding what it cost to `costs`.
    pub(super) fn reset(&mut self, costs: Option<&mut Costs>) {
        let is_counting = costs.is_some();
        if let (Some(costs), Some(field_costs)) = (costs, &self.field_costs) {
            for encoding in &self.list {
                costs.of(encoding.class).updates.add(encoding.uses, encoding.bits.len());
                for &FieldCost { class, field, bits } in &field_costs[encoding.costs.clone()] {
                    costs.of(class).fields[field].add(encoding.uses, bits);
                }
            }
        }
        if self.bits.len() > KEEP_BITS {
            (self.bits, self.list) = Default::default();
        }
        self.bits.clear();
        self.list.clear();
        self.runs_in_use = 0;
        self.field_costs = is_counting.then(Vec::new);
    }

    #[inline]
    pub(super) fn get(&self, id: EncodingId) -> &Encoding {
        &self.list[id.0 as usize]
    }

    /// Counts one more sending of an encoding.
    #[inline]
    pub(super) fn note_use(&mut self, id: EncodingId) {
        self.list[id.0 as usize].uses += 1;
    }

    pub(super) fn note_run_use(&mut self, run: usize, records: Range<usize>) {
        if self.field_costs.is_some() {
            for id in &self.runs[run].encodings[records] {
                self.list[id.0 as usize].uses += 1;
            }
        }
    }

    /// The body of an actor's spawn or update.
    #[inline]
    pub(super) fn encode(&mut self, source: Source<'_>, actor: Slot, mut key: Key) -> EncodingId {
        let Source { schema, shadows, tick } = source;
        let shadow = &shadows[actor];
        // Baselines between which the actor did not change call for the same bits.
        key.baseline = key.baseline.map(|baseline| match baseline {
            _ if !key.held.is_empty() => baseline,
            _ if baseline >= shadow.version => shadow.version,
            _ if baseline >= shadow.previous => shadow.previous.max(shadow.created),
            _ => baseline.max(shadow.created),
        });

        if self.latest.len() <= actor.index() {
            self.latest.resize(actor.index() + 1, EncodingId(0));
        }
        let latest = self.latest[actor.index()];
        let earlier =
            self.list.get(latest.0 as usize).filter(|found| found.actor == actor).map(|_| latest);
        let mut chain = std::iter::successors(earlier, |&id| self.get(id).earlier);
        if let Some(id) = chain.find(|&id| self.get(id).key == key) {
            return id;
        }

        let costs_len = |costs: &Option<Vec<FieldCost>>| costs.as_ref().map_or(0, Vec::len);
        let (start, first_cost) = (self.bits.len(), costs_len(&self.field_costs));
        let (out, scratch, costs) = (&mut self.bits, &mut self.scratch, self.field_costs.as_mut());
        let has_news =
            UpdateWriter { schema, shadows, tick, key: &key, out, scratch, costs }.actor(actor);
        let (bits, costs) = (start..self.bits.len(), first_cost..costs_len(&self.field_costs));
        self.latest[actor.index()] = EncodingId(self.list.len() as u32);
        self.list.push(Encoding {
            actor,
            key,
            earlier,
            bits,
            has_news,
            class: shadow.class,
            costs,
            uses: 0,
        });
        self.latest[actor.index()]
    }

    pub(super) fn run(&self, index: usize) -> &Run {
        &self.runs[index]
    }

    /// The index of the run of `changed`, which ascend, from `baseline`.
    pub(super) fn prepare_run(
        &mut self,
        source: Source<'_>,
        changed: &[Slot],
        baseline: Tick,
    ) -> usize {
        if let Some(index) =
            self.runs[..self.runs_in_use].iter().position(|run| run.baseline == baseline)
        {
            return index;
        }
        if self.runs_in_use == self.runs.len() {
            self.runs.push(Run::default());
        }
        let mut run = std::mem::take(&mut self.runs[self.runs_in_use]);
        run.restart(baseline);
        for &actor in changed {
            // Nobody is in step with an actor that is newer than their baseline.
            let shadow = &source.shadows[actor];
            if shadow.followers == 0 || shadow.created > baseline {
                continue;
            }
            let id = self.encode(source, actor, Key { baseline: Some(baseline), ..Key::default() });
            let Encoding { bits, has_news, .. } = self.get(id);
            if bits.len() > MAX_RECORD_BITS {
                run.oversized.push(actor);
            } else if *has_news {
                run.bits
                    .write_small(run.slots.last().map_or(0, |last| actor.0 - last.0), GAP_ORDER);
                let start = run.bits.len();
                run.bits.append_range(&self.bits, bits.clone());
                run.bodies.push(start..run.bits.len());
                run.slots.push(actor);
                run.encodings.push(id);
            }
        }
        self.runs[self.runs_in_use] = run;
        self.runs_in_use += 1;
        self.runs_in_use - 1
    }
}

impl Run {
    fn restart(&mut self, baseline: Tick) {
        self.baseline = baseline;
        self.bits.clear();
        self.slots.clear();
        self.bodies.clear();
        self.encodings.clear();
        self.oversized.clear();
    }

    /// The bits of these records, from the first one's body on.
    #[inline]
    pub(super) fn span(&self, records: Range<usize>) -> Range<usize> {
        self.bodies[records.start].start..self.bodies[records.end - 1].end
    }
}
