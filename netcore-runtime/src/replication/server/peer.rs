//! One client, as replication sees it, and how news from its connection reaches its stays.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::costs::Counts;
use super::flights::{Cargo, Flights};
use super::manifest::Manifest;
use super::outgoing::Load;
use super::quota::Quota;
use super::rates::Rates;
use super::runs::{Hits, RunId};
use super::shadow::{Extras, Shadows};
use super::stays::Stays;
use crate::connection::{Connection, Delivery, StreamOffset};
use crate::interest::Observer;
use crate::replication::LastCall;
use crate::replication::newest_calls::NewestCalls;
use crate::wire::{Slot, Tick, prefetch_ends};

/// A full connection lets go of the actors that have come to rest once in this many sends. The
/// connections take turns, so that no tick is slow.
const TIDY_EVERY: u64 = 32;

/// A reliable call that is not known to have run.
#[derive(Debug)]
pub(super) struct PendingCall {
    pub(super) end: StreamOffset,
    pub(super) actor: Slot,
    /// The state that it waits for, or `NEVER`.
    pub(super) waits_for: Tick,
    /// Its target and the subobjects above that, if the target is one.
    pub(super) parts: SmallVec<[Slot; 2]>,
}

impl PendingCall {
    /// Whether the client may be waiting for its target's state.
    pub(super) fn may_wait(&self) -> bool {
        self.waits_for != Tick::NEVER
    }
}

#[derive(Debug)]
pub(super) struct Transfer {
    pub(super) end: StreamOffset,
    pub(super) actor: Slot,
    pub(super) tick: Tick,
    /// Its bytes, if calls made it join an earlier transfer of the same actor.
    pub(super) surplus: usize,
}

#[derive(Debug)]
pub(crate) struct Peer {
    pub(crate) observer: Observer,
    pub(crate) counts: Counts,
    pub(super) stays: Stays,
    pub(super) flights: Flights,
    pub(super) transfers: VecDeque<Transfer>,
    /// The sum over `transfers`. It counts towards the limit of reliable calls.
    pub(super) surplus: usize,
    pub(super) calls: VecDeque<PendingCall>,
    pub(crate) last_call: Option<LastCall>,
    /// The client has run everything on the reliable stream before this.
    pub(super) run_up_to: StreamOffset,
    /// Actors whose relevancy is looked at again at the next send.
    pub(super) recheck: Vec<Slot>,
    /// Actors that are `Asleep` by their type's own say, which is asked again at each send.
    pub(super) dozing: Vec<Slot>,
    /// Level actors that were gone before the client built their level.
    pub(super) gone_before: Vec<Slot>,
    pub(super) load: Load,
    /// There is nothing to do for it in the present send.
    pub(super) is_resting: bool,
    /// The run that has this send's changes for the actors in step.
    pub(super) run: Option<RunId>,
    pub(super) hits: Hits,
    pub(super) rates: Rates,
    pub(super) quota: Quota,
    /// How many bytes of reliable calls may wait for it.
    pub(super) reliable_limit: usize,
    pub(super) newest_calls: NewestCalls,
}

impl Peer {
    /// Asks for what `prefetch_called_actor` reads.
    pub(crate) fn prefetch_called_index(&self) {
        if let Some(call) = self.calls.front() {
            self.stays.tracked.prefetch_index(call.actor);
            self.stays.in_step.prefetch_member(call.actor);
        }
    }

    /// Asks for what the ack of its oldest reliable call will touch.
    pub(crate) fn prefetch_called_actor(&self) {
        if let Some(call) = self.calls.front() {
            self.stays.tracked.prefetch_terms_of(call.actor);
        }
    }

    pub(crate) fn prefetch_buffers(&self) {
        prefetch_ends(&self.calls);
        self.flights.prefetch_buffers();
        self.stays.tracked.prefetch_buffers();
    }

    pub(super) fn new(
        observer: Observer,
        connection: &Connection,
        last_tick: Tick,
        (quota, reliable_limit): (Quota, usize),
    ) -> Self {
        Self {
            observer,
            counts: Counts::default(),
            stays: Stays::new(last_tick),
            flights: Flights::default(),
            transfers: VecDeque::new(),
            surplus: 0,
            calls: VecDeque::new(),
            last_call: None,
            run_up_to: connection.reliable.outgoing.acked(),
            recheck: Vec::new(),
            dozing: Vec::new(),
            gone_before: Vec::new(),
            load: Load::default(),
            is_resting: false,
            run: None,
            hits: Hits::default(),
            rates: Rates::default(),
            quota,
            reliable_limit,
            newest_calls: NewestCalls::default(),
        }
    }

    /// Lets the send of `tick` pass, if nothing waits to be sent or settled.
    #[inline]
    pub(super) fn rest(&mut self, tick: Tick) -> bool {
        let is_done = self.stays.is_settled()
            && self.flights.is_empty()
            && (self.transfers.is_empty() && self.calls.is_empty())
            && (self.recheck.is_empty() && self.dozing.is_empty() && self.gone_before.is_empty());
        if is_done {
            self.stays.resolved = tick.previous();
            self.counts.note_send(false);
        }
        is_done
    }

    /// Takes in what has arrived or been lost, before the send of `tick`.
    pub(super) fn take_news(
        &mut self,
        connection: &mut Connection,
        (shadows, manifest): (&Shadows, &Manifest),
        tick: Tick,
    ) {
        let stays = &mut self.stays;
        for (sequence, fate) in connection.sent.deliveries.drain(..) {
            self.flights.land(sequence, fate, |cargo| {
                let Cargo { tick: sent, shared, tracked, confirmed, clean } = cargo;
                if fate == Delivery::Acked {
                    confirmed.iter().for_each(|&actor| stays.tracked.prefetch_index(actor));
                    confirmed.iter().for_each(|&actor| stays.tracked.prefetch_stay_of(actor));
                    return confirmed.iter().for_each(|&actor| stays.on_ack(actor, sent, tick));
                }
                let in_step = shared.iter().flat_map(|&listing| manifest.list(listing));
                for actor in in_step.clone() {
                    shadows.prefetch(actor);
                    stays.tracked.prefetch_index(actor);
                }
                stays.tracked.prefetch_free(in_step.clone().count());
                for actor in in_step.chain(tracked.iter().copied()) {
                    stays.on_loss(actor, sent, clean, shadows, tick);
                }
            });
        }
        while let Some(&Transfer { end, actor, tick: sent, surplus }) = self.transfers.front() {
            if !connection.is_transferred(end) {
                break;
            }
            self.transfers.pop_front();
            self.surplus -= surplus;
            // The actor's slot may have gone to another by now, whose stay began later.
            if let Some(stay) = stays.get_mut(actor).filter(|stay| sent >= stay.since) {
                stay.terms_mut().transfers = stay.terms().transfers.saturating_sub(1);
                stay.is_large = false;
                stays.on_ack(actor, sent, tick);
            }
        }
        self.retire_calls(connection.reliable.outgoing.acked(), shadows, tick);
        self.stays.resolved = self.flights.resolved(tick);
        if self.load.is_calm(tick) {
            self.stays.settle(shadows, tick);
        } else if (tick.0 + self.observer.connection.0).is_multiple_of(TIDY_EVERY) {
            self.stays.settle(shadows, tick.minus(TIDY_EVERY / 2));
            self.stays.tracked.compact();
        }
    }

    /// A call has run once it, all before it, and the states that those wait for have arrived.
    fn retire_calls(&mut self, acked: StreamOffset, shadows: &Shadows, tick: Tick) {
        while let Some(call) = self.calls.front().filter(|call| call.end <= acked) {
            let stay =
                self.stays.tracked.get_mut(call.actor).expect("a call keeps its actor's stay");
            if call.waits_for != Tick::NEVER && !stay.has_acked(call.waits_for) {
                return;
            }
            let terms = stay.terms_mut();
            terms.calls -= 1;
            let mut is_relisted = false;
            for &part in &call.parts {
                let Some(calls) = terms.held.get_mut(&part) else { continue };
                *calls -= 1;
                if *calls > 0 {
                    continue;
                }
                terms.held.remove(&part);
                let shadow = &shadows[part];
                let is_hidden = |part: &Extras| !terms.audience.gets_part(part.cond, &part.groups);
                is_relisted |= !shadow.alive || shadow.extras().is_some_and(is_hidden);
                self.stays.released.push(part);
            }
            let actor = call.actor;
            if is_relisted {
                stay.add_fresh(tick, |fresh| fresh.parts = true);
                self.stays.mark_behind(actor);
            }
            self.run_up_to = call.end;
            self.calls.pop_front();
            self.stays.review(actor, tick);
        }
        if self.calls.is_empty() {
            self.run_up_to = acked;
        }
    }

    /// What is still to be sent or confirmed, if anything.
    pub(crate) fn pending(&self) -> Option<&'static str> {
        if self.stays.is_any_due() {
            Some("actors wait for bandwidth")
        } else if !self.calls.is_empty() {
            Some("reliable calls have not run")
        } else {
            (!self.recheck.is_empty() || !self.gone_before.is_empty())
                .then_some("actors are about to leave")
        }
    }
}
