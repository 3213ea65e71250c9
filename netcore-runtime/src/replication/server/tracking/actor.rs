//! What a connection knows of one tracked actor: what was sent, what arrived, and what is owed.

use std::sync::LazyLock;

use super::phase::{ActorPhase, PhaseState};
use super::urgency::{CoarseTime, Rank, Urgency};
use crate::interest::{Audience, Moment, OwnerFlags, Scorer};
use crate::replication::server::encoding::{CalledParts, ClientView, RUN_ROUNDING, Resend};
use crate::replication::server::shadow::Shadow;
use crate::wire::{Slot, Tick};

/// How an actor's next record travels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SendMethod {
    Packet,
    Transfer,
    /// Not by itself: a transfer is under way, or it is in a bundle.
    Elsewhere,
}

/// Whether a tracked actor with nothing to send can go back to being in step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum InStepCheck {
    InStep,
    /// It will be once the connection's baseline has moved on.
    AwaitsBaseline,
    /// Not before a further ack arrives, or a call finishes.
    No,
}

/// One actor on one connection.
///
/// It fills exactly one cache line, as a saturated connection visits all of its tracked actors in
/// every send. What few actors need is in [`TrackedExtras`].
#[derive(Debug)]
#[repr(align(64))]
pub(crate) struct TrackedActor {
    pub(super) phase_state: PhaseState,
    /// The client lacks more than a change of the present tick.
    pub(crate) is_behind: bool,
    /// Its last update did not fit a packet.
    pub(crate) is_large: bool,
    pub(crate) urgency: Urgency,
    /// It holds while there are no `extras`, whose audience has the flags otherwise.
    owner_flags: OwnerFlags,
    /// Acks and losses of packets from before this tick are ignored. Those were about an earlier
    /// time on this client, or came before the removal.
    pub(crate) since: Tick,
    /// `NEVER` until a spawn is acknowledged.
    acked: Tick,
    /// The tick of the last record that was sent.
    pub(crate) sent: Tick,
    pub(crate) sent_at: Moment,
    /// The recent records whose ack does no work for this actor, and that are not known to be lost.
    /// Each counts as arrived once its tick is resolved: see `acked_by`. Bit `n` stands for the
    /// tick `n` before `sent`.
    not_lost: u32,
    /// How many ticks before `sent` it caught up. Every change after that was sent in its own tick.
    in_time_for: u32,
    extras: Option<Box<TrackedExtras>>,
}

/// What few tracked actors need: groups, something that the client lacks, or calls that wait.
#[derive(Debug, Default)]
pub(crate) struct TrackedExtras {
    /// A record of this tick or later must arrive, even if it has no fields.
    pub(crate) owed: Tick,
    pub(crate) audience: Audience,
    /// When it last became relevant again or got a new audience.
    pub(crate) entitled_at: Tick,
    pub(crate) resend: Resend,
    /// The fields in `resend` are sent until a record of this tick is acknowledged.
    pub(super) resend_at: Tick,
    /// How many reliable calls on it are not known to have run.
    pub(crate) calls: u32,
    /// The subobjects that those calls need.
    pub(crate) held: CalledParts,
    /// How many transfers of its state are under way.
    pub(crate) transfers: u32,
    /// One of those has other actors' records too. The client can read past an update only while it
    /// has the actor, so the removal must wait.
    pub(crate) shares_transfer: bool,
    /// Its records go in one payload with those of other actors, as a subobject has moved.
    pub(crate) is_bundled: bool,
}

/// The extras of an actor that has none, for each combination of [`OwnerFlags`].
static NO_EXTRAS: LazyLock<[TrackedExtras; 8]> = LazyLock::new(|| {
    std::array::from_fn(|bits| {
        let [owned, autonomous, player] = [1, 2, 4].map(|bit| bits & bit != 0);
        TrackedExtras::of(OwnerFlags { owned, autonomous, player })
    })
});

impl TrackedExtras {
    fn of(owner_flags: OwnerFlags) -> Self {
        let mut extras = Self::default();
        extras.audience.owner_flags = owner_flags;
        extras
    }
}

impl TrackedActor {
    #[inline]
    pub(crate) fn new(since: Tick, acked: Option<Tick>, sent_at: Moment) -> Self {
        let acked = acked.unwrap_or(Tick::NEVER);
        Self {
            phase_state: PhaseState::LIVE,
            is_behind: false,
            is_large: false,
            urgency: Urgency::default(),
            since,
            acked,
            sent: acked,
            sent_at,
            owner_flags: OwnerFlags::default(),
            not_lost: 0,
            in_time_for: u32::MAX,
            extras: None,
        }
    }

    /// A placed actor, which the client built with the state of the tick `created`.
    pub(crate) fn placed(since: Tick, created: Tick, sent_at: Moment) -> Self {
        Self { phase_state: PhaseState::FROZEN, ..Self::new(since, Some(created), sent_at) }
    }

    /// Forgets what the client has, so that the next record is a spawn.
    pub(crate) fn restart(&mut self, since: Tick, audience: Audience) {
        let old =
            std::mem::replace(self, Self::new(since, None, self.sent_at).with_audience(audience));
        self.phase_state = old.phase_state;
        self.sent = old.sent;
    }

    #[inline]
    pub(crate) fn with_audience(mut self, audience: Audience) -> Self {
        self.owner_flags = audience.owner_flags;
        if audience.has_groups() || audience.replay {
            self.extras_mut().audience = audience;
        }
        self
    }

    #[inline]
    pub(crate) fn extras(&self) -> &TrackedExtras {
        self.extras.as_deref().unwrap_or_else(|| {
            let OwnerFlags { owned, autonomous, player } = self.owner_flags;
            &NO_EXTRAS[usize::from(owned) | usize::from(autonomous) << 1 | usize::from(player) << 2]
        })
    }

    /// Whether it gets the same updates as any client that does not own the actor.
    #[inline(always)]
    pub(crate) fn has_common_view(&self) -> bool {
        match &self.extras {
            None => !self.owner_flags.owned,
            Some(it) => {
                it.audience.is_common() && it.resend == Resend::default() && it.held.is_empty()
            }
        }
    }

    /// Whether its next record needs no work when the ack comes, as only a loss would matter.
    /// `unresolved` is how many ticks back the connection has packets in flight.
    #[inline(always)]
    pub(crate) fn is_acked_by_packet(&self, unresolved: u64) -> bool {
        (self.phase() == ActorPhase::Live)
            & self.extras.is_none()
            & (self.acked != Tick::NEVER)
            & (unresolved < u64::from(u32::BITS / 2))
    }

    pub(crate) fn extras_mut(&mut self) -> &mut TrackedExtras {
        self.extras.get_or_insert_with(|| Box::new(TrackedExtras::of(self.owner_flags)))
    }

    #[inline]
    pub(crate) fn owner_flags(&self) -> OwnerFlags {
        self.extras.as_ref().map_or(self.owner_flags, |extras| extras.audience.owner_flags)
    }

    /// The client has this state or a later one. `None` until a spawn is acknowledged.
    #[inline]
    pub(crate) fn acked(&self) -> Option<Tick> {
        (self.acked != Tick::NEVER).then_some(self.acked)
    }

    /// It has been relevant, with this audience, at every send since this one.
    pub(crate) fn entitled_since(&self) -> Tick {
        self.since.max(self.extras().entitled_at)
    }

    /// How far back its baseline may be rounded. An update from before then could tell of a time
    /// when the client had no right to the actor or to some of its fields.
    #[inline(always)]
    pub(crate) fn oldest_baseline(&self) -> Tick {
        let extras = self.extras.as_ref();
        extras.map_or(self.since, |it| self.since.max(it.entitled_at).max(it.resend_at))
    }

    #[inline]
    pub(crate) fn view(&self) -> ClientView<'_> {
        let extras = self.extras();
        ClientView::of(&extras.audience).with(extras.resend, &extras.held, self.entitled_since())
    }

    #[inline(always)]
    pub(crate) fn send_method(&self) -> SendMethod {
        match self.phase() {
            _ if self.extras.as_ref().is_some_and(|it| it.is_bundled) => SendMethod::Elsewhere,
            ActorPhase::Removing(_) => SendMethod::Packet,
            _ if self.extras.as_ref().is_some_and(|it| it.transfers > 0) => SendMethod::Elsewhere,
            _ if self.is_large => SendMethod::Transfer,
            _ => SendMethod::Packet,
        }
    }

    /// Its rank among the actors that wait for room. A stale score is computed again.
    #[inline(always)]
    pub(crate) fn rank(
        &mut self,
        actor: Slot,
        scorer: &Scorer<'_>,
        now: Moment,
        coarse_now: CoarseTime,
    ) -> Rank {
        if self.goes_first() {
            return Rank::FIRST;
        }
        let waited = now.seconds_since(self.sent_at);
        if self.urgency.is_stale(actor, coarse_now) {
            self.urgency = Urgency::score_now(scorer, actor, waited, coarse_now);
        }
        self.urgency.rank(waited)
    }

    /// The rank that it will have after `seconds` more, by the score that `rank` last used.
    #[inline]
    pub(crate) fn rank_in(&self, now: Moment, seconds: f32) -> Rank {
        if self.goes_first() {
            return Rank::FIRST;
        }
        self.urgency.rank(now.seconds_since(self.sent_at) + seconds)
    }

    /// Removals, last states and the states that calls wait for go first, whatever their score.
    #[inline(always)]
    fn goes_first(&self) -> bool {
        self.phase() != ActorPhase::Live || self.is_awaited()
    }

    #[inline]
    pub(crate) fn has_acked(&self, tick: Tick) -> bool {
        self.acked().is_some_and(|acked| acked >= tick)
    }

    /// Whether the client has the record that must arrive.
    #[inline]
    pub(crate) fn has_what_is_owed(&self) -> bool {
        self.has_acked(self.extras().owed)
    }

    /// Whether the client has all that it should of the actor as it was at `version`.
    #[inline]
    pub(crate) fn has_all_of(&self, version: Tick) -> bool {
        self.has_acked(version.max(self.owed()))
    }

    /// The client lacks something other than a change unless it has a record of this tick or later.
    #[inline]
    pub(crate) fn owed(&self) -> Tick {
        self.extras.as_ref().map_or(Tick::NEVER, |extras| extras.owed.max(extras.resend_at))
    }

    /// Whether a reliable call waits at the client for this actor's state.
    #[inline]
    pub(crate) fn is_awaited(&self) -> bool {
        self.extras.as_ref().is_some_and(|extras| extras.calls > 0 && !self.has_acked(extras.owed))
    }

    pub(crate) fn add_resend(&mut self, tick: Tick, add: impl FnOnce(&mut Resend)) {
        let extras = self.extras_mut();
        add(&mut extras.resend);
        extras.resend_at = tick;
    }

    /// A record with the actor's present state is on its way.
    #[inline(always)]
    pub(crate) fn note_sent(&mut self, tick: Tick, now: Moment) {
        let ticks = tick.since(self.sent).min(u32::MAX.into()) as u32;
        self.not_lost = self.not_lost.unbounded_shl(ticks);
        let is_behind = std::mem::take(&mut self.is_behind);
        self.in_time_for = if is_behind { 0 } else { self.in_time_for.saturating_add(ticks) };
        self.sent = tick;
        self.sent_at = now;
    }

    /// The record that was just sent counts as acknowledged once its tick is resolved.
    #[inline(always)]
    pub(super) fn ack_by_packet(&mut self) {
        self.not_lost |= 1;
    }

    /// The record of `sent` is lost.
    #[inline]
    pub(super) fn note_lost(&mut self, sent: Tick) {
        if let Some(ticks) = self.sent.0.checked_sub(sent.0).filter(|&it| it < u32::BITS.into()) {
            self.not_lost &= !(1 << ticks);
        }
    }

    /// A later record makes up for a lost one, so the client catches up only with the last.
    #[inline]
    pub(super) fn note_gap(&mut self) {
        self.in_time_for = 0;
    }

    /// The newest record that is known to have arrived, given that every packet up to `resolved` is
    /// acknowledged or lost.
    #[inline(always)]
    pub(crate) fn acked_by(&self, resolved: Tick) -> Tick {
        let unresolved = self.sent.since(resolved).min(u32::BITS.into());
        let arrived = u64::from(self.not_lost) >> unresolved;
        let newest =
            Tick(self.sent.0.wrapping_sub(unresolved + u64::from(arrived.trailing_zeros())));
        if arrived == 0 { self.acked } else { self.acked.max(newest) }
    }

    /// Brings `acked` up to date with the records that were acknowledged by their packet.
    #[inline(always)]
    pub(crate) fn take_acks(&mut self, resolved: Tick) {
        self.acked = self.acked_by(resolved);
    }

    #[inline]
    pub(super) fn note_acked(&mut self, tick: Tick) {
        self.acked = self.acked.max(tick);
        if let Some(extras) = self.extras.as_mut().filter(|extras| tick >= extras.resend_at) {
            extras.resend = Resend::default();
        }
    }

    /// Drops extras that say no more than the owner flags, as reading them costs a cache miss.
    #[inline]
    pub(super) fn drop_spent_extras(&mut self) {
        let Some(extras) = &self.extras else { return };
        let oldest_baseline = self.oldest_baseline();
        let is_spent = extras.calls == 0
            && extras.transfers == 0
            && !extras.is_bundled
            && !extras.audience.has_groups()
            && !extras.audience.replay
            && extras.resend == Resend::default()
            && self.has_all_of(oldest_baseline);
        if is_spent {
            self.owner_flags = extras.audience.owner_flags;
            self.since = oldest_baseline;
            self.extras = None;
        }
    }

    /// Whether the actor can be in step again, given that `resolved` is the connection's baseline.
    ///
    /// The client must have caught up by that baseline. A run's baseline may be some ticks older
    /// still, and an update from it must not reveal a change from before the client was entitled.
    #[inline]
    pub(super) fn settling(&mut self, shadow: &Shadow, resolved: Tick) -> InStepCheck {
        if self.phase() != ActorPhase::Live || self.extras.is_some() || self.owner_flags.owned {
            return InStepCheck::No;
        }
        self.take_acks(resolved);
        let caught_up = self.sent.minus(self.in_time_for.into());
        if !self.has_acked(caught_up) {
            return if self.sent > resolved {
                InStepCheck::AwaitsBaseline
            } else {
                InStepCheck::No
            };
        }
        // The shadow is seldom in the cache, so it is read only if tracking began lately.
        let rounded = resolved.minus(RUN_ROUNDING);
        let is_entitled =
            || rounded >= self.since || shadow.created >= self.since || shadow.version <= rounded;
        if resolved >= caught_up && is_entitled() {
            InStepCheck::InStep
        } else {
            InStepCheck::AwaitsBaseline
        }
    }
}
