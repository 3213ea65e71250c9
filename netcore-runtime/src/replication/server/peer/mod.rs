//! One client as replication sees it, and how its connection's acks and losses reach its actors.

mod awaited_state;
mod bundles;
mod call_limits;
mod calls_in;
mod calls_out;
mod context;
mod dormancy;
mod forgetting;
mod levels;
mod moved_calls;
mod pending_calls;

use std::collections::VecDeque;
use std::sync::Arc;

pub(super) use self::bundles::Bundles;
pub(crate) use self::call_limits::CallQuota;
use self::call_limits::RpcRates;
pub(crate) use self::calls_out::Routing;
pub(crate) use self::context::PeerContext;
use self::forgetting::KeptCopies;
use self::levels::LeavingLevel;
pub(super) use self::pending_calls::PendingCalls;
use super::diagnostics::SendCounts;
use super::encoding::{InStepWords, RunId};
use super::outgoing::Saturation;
use super::shadow::{ShadowExtras, Shadows};
use super::tracking::{PacketContents, PacketsInFlight, RunHistory, TrackedActors};
use crate::connection::{Connection, Delivery, StreamOffset};
use crate::interest::Observer;
use crate::replication::SentCalls;
use crate::replication::builds::OlderBuild;
use crate::replication::newest_calls::NewestCalls;
use crate::schema::TypeIndex;
use crate::wire::{ChannelId, Slot, Tick, prefetch_ends};
use crate::world::RequestId;

/// A saturated connection stops tracking its idle actors once in this many sends. The connections
/// take turns, so that no tick is slow.
const TIDY_EVERY: u64 = 32;

/// An update that is larger than a packet, on its way in the bulk stream.
#[derive(Debug)]
pub(super) struct Transfer {
    pub(super) end: StreamOffset,
    pub(super) actor: Slot,
    pub(super) tick: Tick,
    /// Its bytes, if calls made it join an earlier transfer of the same actor.
    pub(super) surplus: usize,
}

/// A client that is in the present map.
#[derive(Debug)]
pub(crate) struct Peer {
    pub(crate) observer: Observer,
    /// `None` if it has the server's own build.
    pub(crate) build: Option<Arc<OlderBuild>>,
    pub(crate) counts: SendCounts,
    pub(super) actors: TrackedActors,
    pub(super) in_flight: PacketsInFlight,
    pub(super) transfers: VecDeque<Transfer>,
    /// The sum over `transfers`. It counts towards the limit of reliable calls.
    pub(super) surplus: usize,
    pub(super) calls: PendingCalls,
    pub(crate) sent_calls: SentCalls,
    /// Actors whose relevancy is looked at again at the next send.
    pub(super) recheck: Vec<Slot>,
    /// The `DormantPartial` actors that are `Asleep`. Their type is asked again at each send.
    pub(super) partly_dormant: Vec<Slot>,
    /// Level actors that were gone before the client built their level.
    pub(super) gone_before: Vec<Slot>,
    leaving_levels: Vec<LeavingLevel>,
    pub(super) kept: KeptCopies,
    pub(super) bundles: Bundles,
    /// A subobject may have moved while a reliable call on it has yet to run.
    pub(super) has_moved_calls: bool,
    pub(super) saturation: Saturation,
    /// There is nothing to do for it in the present send.
    pub(super) is_idle: bool,
    /// The run that has this send's changes for the actors in step.
    pub(super) run: Option<RunId>,
    pub(super) in_step_words: InStepWords,
    /// Its requests of RPCs that this build lacks, each with the channel to refuse it in.
    removed_requests: Vec<(ChannelId, RequestId)>,
    pub(super) rates: RpcRates,
    pub(super) quota: CallQuota,
    /// How many bytes of reliable calls may wait for it.
    pub(super) reliable_limit: usize,
    pub(super) newest_calls: NewestCalls,
}

impl Peer {
    /// Prefetches what `prefetch_called_actor` reads.
    pub(crate) fn prefetch_called_index(&self) {
        if let Some(call) = self.calls.default.calls.front() {
            self.actors.tracked.prefetch_index(call.actor);
            self.actors.in_step.prefetch_member(call.actor);
        }
    }

    /// Prefetches what the ack of the oldest reliable call will touch.
    pub(crate) fn prefetch_called_actor(&self) {
        if let Some(call) = self.calls.default.calls.front() {
            self.actors.tracked.prefetch_extras_of(call.actor);
        }
    }

    pub(crate) fn prefetch_buffers(&self) {
        prefetch_ends(&self.calls.default.calls);
        self.in_flight.prefetch_buffers();
        self.actors.tracked.prefetch_buffers();
    }

    pub(super) fn new(
        observer: Observer,
        build: Option<Arc<OlderBuild>>,
        connection: &Connection,
        last_tick: Tick,
        quota: CallQuota,
        reliable_limit: usize,
    ) -> Self {
        Self {
            observer,
            build,
            counts: SendCounts::default(),
            actors: TrackedActors::new(last_tick),
            in_flight: PacketsInFlight::default(),
            transfers: VecDeque::new(),
            surplus: 0,
            calls: PendingCalls::new(connection),
            sent_calls: SentCalls::default(),
            recheck: Vec::new(),
            partly_dormant: Vec::new(),
            gone_before: Vec::new(),
            leaving_levels: Vec::new(),
            kept: KeptCopies::default(),
            bundles: Bundles::default(),
            has_moved_calls: false,
            saturation: Saturation::default(),
            is_idle: false,
            run: None,
            in_step_words: InStepWords::default(),
            removed_requests: Vec::new(),
            rates: RpcRates::default(),
            quota,
            reliable_limit,
            newest_calls: NewestCalls::default(),
        }
    }

    /// Its build's place among the server's.
    #[inline]
    pub(super) fn build_number(&self) -> usize {
        self.build.as_ref().map_or(0, |build| build.number)
    }

    /// Whether its build has a type.
    #[inline]
    pub(super) fn knows(&self, class: TypeIndex) -> bool {
        self.build.as_ref().is_none_or(|build| build.knows(class))
    }

    /// Skips the send of `tick` if nothing waits to be sent or acknowledged, and says whether it
    /// did.
    #[inline]
    pub(super) fn skip_if_idle(&mut self, tick: Tick) -> bool {
        let is_done = self.actors.is_settled()
            && self.in_flight.is_empty()
            && self.removed_requests.is_empty()
            && (self.leaving_levels.is_empty() && self.bundles.is_empty() && !self.kept.has_far())
            && (self.transfers.is_empty() && self.calls.is_empty())
            && (self.recheck.is_empty()
                && self.partly_dormant.is_empty()
                && self.gone_before.is_empty());
        if is_done {
            self.actors.resolved = tick.previous();
            self.counts.note_send(false);
        }
        is_done
    }

    /// Applies the acks and losses since the last send. The present send is `tick`.
    pub(super) fn process_acks(
        &mut self,
        connection: &mut Connection,
        shadows: &Shadows,
        run_history: &RunHistory,
        tick: Tick,
    ) {
        let actors = &mut self.actors;
        for (sequence, delivery) in connection.sent.deliveries.drain(..) {
            self.in_flight.on_delivery(sequence, delivery, |contents| {
                let PacketContents { tick: sent, shared, tracked, awaiting_ack, clean } = contents;
                if delivery == Delivery::Acked {
                    for &actor in awaiting_ack {
                        actors.tracked.prefetch_index(actor);
                    }
                    for &actor in awaiting_ack {
                        actors.tracked.prefetch_entry_of(actor);
                    }
                    for &actor in awaiting_ack {
                        actors.on_ack(actor, sent, tick);
                    }
                    return;
                }
                let in_step =
                    shared.iter().flat_map(|&span_in_history| run_history.list(span_in_history));
                for actor in in_step.clone() {
                    shadows.prefetch(actor);
                    actors.tracked.prefetch_index(actor);
                }
                actors.tracked.prefetch_free(in_step.clone().count());
                for actor in in_step.chain(tracked.iter().copied()) {
                    actors.on_loss(actor, sent, clean, shadows, tick);
                }
            });
        }
        while let Some(&Transfer { end, actor, tick: sent, surplus }) = self.transfers.front() {
            if !connection.is_transferred(end) {
                break;
            }
            self.transfers.pop_front();
            self.surplus -= surplus;
            // The slot may belong to another actor by now, whose tracking began later.
            if let Some(tracked) = actors.get_mut(actor).filter(|tracked| sent >= tracked.since) {
                let extras = tracked.extras_mut();
                extras.transfers = extras.transfers.saturating_sub(1);
                extras.shares_transfer &= extras.transfers > 0;
                tracked.is_large = false;
                actors.on_ack(actor, sent, tick);
            }
        }
        for channel in connection.channels() {
            self.retire_calls(channel, connection.channel(channel).outgoing.acked(), shadows, tick);
        }
        self.actors.resolved = self.in_flight.resolved(tick);
        if self.saturation.is_calm(tick) {
            self.actors.settle(shadows, tick);
        } else if (tick.0 + self.observer.connection.0).is_multiple_of(TIDY_EVERY) {
            self.actors.settle(shadows, tick.minus(TIDY_EVERY / 2));
            self.actors.tracked.compact();
        }
    }

    /// Forgets the reliable calls that the client has run. A call has run once it has arrived, with
    /// all calls before it in its channel and the states that they wait for.
    fn retire_calls(
        &mut self,
        channel: ChannelId,
        acked: StreamOffset,
        shadows: &Shadows,
        tick: Tick,
    ) {
        let pending = self.calls.of(channel);
        while let Some(call) = pending.calls.front().filter(|call| call.end <= acked) {
            let tracked = self
                .actors
                .tracked
                .get_mut(call.actor)
                .expect("an actor with a pending call stays tracked");
            if call.waits_for != Tick::NEVER && !tracked.has_acked(call.waits_for) {
                return;
            }
            let extras = tracked.extras_mut();
            extras.calls -= 1;
            let mut is_relisted = false;
            for &part in &call.parts {
                let Some(calls) = extras.held.get_mut(&part) else { continue };
                *calls -= 1;
                if *calls > 0 {
                    continue;
                }
                extras.held.remove(&part);
                let shadow = &shadows[part];
                let is_hidden =
                    |part: &ShadowExtras| !extras.audience.gets_part(part.cond, &part.groups);
                is_relisted |= !shadow.alive || shadow.extras().is_some_and(is_hidden);
                is_relisted |= shadow.extras().is_some_and(|part| part.moved != Tick::NEVER);
                self.actors.released.push(part);
            }
            let actor = call.actor;
            if is_relisted {
                tracked.add_resend(tick, |resend| resend.parts = true);
                self.actors.mark_behind(actor);
            }
            pending.run_up_to = call.end;
            pending.calls.pop_front();
            self.actors.advance(actor, tick);
        }
        if pending.calls.is_empty() {
            pending.run_up_to = acked;
        }
    }

    /// Whether the client has run what was in the named channels at `mark_channels`.
    pub(crate) fn has_run_marked(&self, connection: &Connection) -> bool {
        connection.has_delivered_marked() && !self.calls.has_any_before(connection.channel_marks())
    }

    /// What is still to be sent or confirmed, if anything.
    pub(crate) fn pending(&self) -> Option<&'static str> {
        if self.actors.is_any_due() {
            Some("actors wait for bandwidth")
        } else if !self.calls.is_empty() {
            Some("reliable calls have not run")
        } else if !self.leaving_levels.is_empty() {
            Some("a level is being unloaded")
        } else {
            (!self.recheck.is_empty() || !self.gone_before.is_empty())
                .then_some("actors are about to leave")
        }
    }
}
