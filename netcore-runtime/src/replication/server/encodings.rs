//! One send's updates of tracked actors. Each is encoded once, and copied for every connection that needs the same.

use std::ops::Range;

use super::costs::{Accounts, Costs};
use super::shadow::Shadows;
use super::update::{self, UpdateWriter, View};
use crate::connection::MAX_PAYLOAD_BITS;
use crate::replication::Tick;
use crate::schema::Schema;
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
    baseline: Option<Tick>,
    /// Where in [`Encodings::views`]. `None` for the common view.
    view: Option<u32>,
    /// The encoding of the same actor before this one.
    earlier: Option<EncodingId>,
    /// Where in [`Encodings::bits`].
    pub(super) bits: Range<usize>,
    pub(super) has_news: bool,
}

#[derive(Default)]
pub(super) struct Encodings {
    pub(super) bits: BitWriter,
    list: Vec<Encoding>,
    /// By slot. It is stale unless it leads to an encoding of that slot.
    latest: Vec<EncodingId>,
    views: Vec<View>,
    scratch: update::Scratch,
    accounts: Accounts,
}

impl Encodings {
    /// Forgets the last send, after adding what it cost to `costs`.
    pub(super) fn reset(&mut self, costs: Option<&mut Costs>) {
        self.accounts.settle(costs);
        if self.bits.len() > KEEP_BITS {
            (self.bits, self.list) = Default::default();
        }
        self.bits.clear();
        self.list.clear();
        self.views.clear();
    }

    #[inline]
    pub(super) fn get(&self, id: EncodingId) -> &Encoding {
        &self.list[id.0 as usize]
    }

    #[inline]
    pub(super) fn is_counting(&self) -> bool {
        self.accounts.is_on()
    }

    /// Counts one more sending of an encoding.
    #[inline]
    pub(super) fn note_use(&mut self, id: EncodingId) {
        self.accounts.note_use(id.0 as usize);
    }

    /// The body of an actor's spawn or update. Without a `view`, it is the one that most get.
    #[inline]
    pub(super) fn encode(
        &mut self,
        source: Source<'_>,
        actor: Slot,
        baseline: Option<Tick>,
        view: Option<View>,
    ) -> EncodingId {
        let Source { schema, shadows, tick } = source;
        let (shadow, view) = (&shadows[actor], view.filter(|view| view != View::common()));
        // Baselines between which the actor did not change call for the same bits.
        let baseline = baseline.map(|baseline| match baseline {
            _ if view.as_ref().is_some_and(|view| !view.held.is_empty()) => baseline,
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
        let is_same = |found: &Encoding| {
            found.baseline == baseline
                && found.view.map(|at| &self.views[at as usize]) == view.as_ref()
        };
        let mut chain = std::iter::successors(earlier, |&id| self.get(id).earlier);
        if let Some(id) = chain.find(|&id| is_same(self.get(id))) {
            return id;
        }

        let (start, costs) = (self.bits.len(), self.accounts.fields());
        let (out, scratch) = (&mut self.bits, &mut self.scratch);
        let shown = view.as_ref().unwrap_or(View::common());
        let has_news =
            UpdateWriter { schema, shadows, tick, baseline, view: shown, out, scratch, costs }
                .actor(actor);
        self.accounts.add(shadow.class, self.bits.len() - start);
        let view = view.map(|view| {
            self.views.push(view);
            self.views.len() as u32 - 1
        });
        let (id, bits) = (EncodingId(self.list.len() as u32), start..self.bits.len());
        self.list.push(Encoding { actor, baseline, view, earlier, bits, has_news });
        self.latest[actor.index()] = id;
        id
    }
}
