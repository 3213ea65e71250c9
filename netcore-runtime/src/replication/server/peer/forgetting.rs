//! Keeps what a client holds from growing with the distance that it has walked.
//!
//! A frozen copy ends beyond its `forget_distance`. And a client remembers each slot that it has lost,
//! in order to tell late packets, until it is told that no such packet matters any more.

use std::collections::BTreeSet;
use std::ops::Bound;

use super::Peer;
use super::context::PeerContext;
use crate::interest::Interest;
use crate::replication::server::tracking::{ActorPhase, PhaseEvent};
use crate::wire::{Slot, Tick};
use crate::world::{Origin, World};

/// Each kept copy is measured about once in this many sends.
const SENDS_PER_ROUND: usize = 16;
/// A client is told to drop its records of ended copies when there are at least this many.
const LEAST_ENDED: usize = 256;

/// A client's frozen copies that have a `forget_distance`.
#[derive(Debug, Default)]
pub(crate) struct KeptCopies {
    /// It may have actors that are no longer frozen. They go when their turn comes.
    actors: BTreeSet<Slot>,
    last_measured: Option<Slot>,
    /// Those that the present send takes away.
    far: Vec<Slot>,
}

impl KeptCopies {
    pub(super) fn insert(&mut self, actor: Slot) {
        self.actors.insert(actor);
    }

    #[inline]
    pub(super) fn has_far(&self) -> bool {
        !self.far.is_empty()
    }

    fn next_turn(&mut self) -> Option<Slot> {
        let after = self.last_measured.map_or(Bound::Unbounded, Bound::Excluded);
        let next = self.actors.range((after, Bound::Unbounded)).next().or(self.actors.first());
        self.last_measured = next.copied();
        self.last_measured
    }
}

impl Peer {
    /// Whether the client has a frozen copy that it may be made to forget.
    fn may_forget(&self, world: &World, interest: &Interest, actor: Slot) -> bool {
        let store = world.store();
        self.actors.get(actor).is_some_and(|tracked| tracked.phase() == ActorPhase::Frozen)
            && !interest.relevant(self.observer.connection).contains(actor)
            && store[actor].life.is_present()
            && store.replicates_at(actor)
            && store.details(actor).origin != Origin::Placed
    }

    /// Measures the kept copies whose turn it is.
    #[inline]
    pub(crate) fn find_far_copies(&mut self, world: &World, interest: &Interest) {
        for _ in 0..self.kept.actors.len().div_ceil(SENDS_PER_ROUND) {
            let Some(actor) = self.kept.next_turn() else { return };
            if !self.may_forget(world, interest, actor) {
                self.kept.actors.remove(&actor);
            } else if interest.is_beyond_forget_distance(world, self.observer.connection, actor) {
                self.kept.actors.remove(&actor);
                self.kept.far.push(actor);
            }
        }
    }

    /// Whether a kept copy is to end when its turn comes.
    pub(crate) fn has_far_copies(&self, world: &World, interest: &Interest) -> bool {
        self.kept.actors.iter().any(|&actor| {
            self.may_forget(world, interest, actor)
                && interest.is_beyond_forget_distance(world, self.observer.connection, actor)
        })
    }

    /// A tick up to which every packet is acknowledged or lost and every transfer has arrived, if it is
    /// time to tell the client of one.
    #[inline]
    pub(crate) fn take_resolved_notice(&mut self) -> Option<Tick> {
        if self.actors.ended < LEAST_ENDED {
            return None;
        }
        self.actors.ended = 0;
        let transferred = self.transfers.iter().map(|transfer| transfer.tick.previous());
        Some(transferred.fold(self.actors.resolved, Tick::min))
    }
}

impl PeerContext<'_> {
    /// Starts the removal of the copies that `find_far_copies` has found.
    #[inline]
    pub(crate) fn forget_far_copies(&mut self) {
        while let Some(actor) = self.peer.kept.far.pop() {
            let event = PhaseEvent::BecameIrrelevant { keeps_copy: false };
            if self.peer.actors.change_phase(actor, event) {
                self.peer.actors.advance(actor, self.tick);
            }
        }
    }
}
