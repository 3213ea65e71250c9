//! What a server knows about one actor on one client, while that is more than "in step".

use std::sync::LazyLock;

use super::baseline::RUN_ROUNDING;
use super::shadow::Shadow;
use super::update::{Fresh, HeldParts, View};
use super::urgency::{CoarseTime, Rank, Urgency};
use crate::interest::{Audience, Moment, OwnerFlags, Scorer};
use crate::replication::record::Removal;
use crate::wire::{Slot, Tick};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    /// Changes are sent.
    Live,
    /// It is relevant, but sleeps with its writes held.
    Asleep,
    /// It is not relevant, and the client keeps its copy.
    Frozen,
    /// Its last state is still being delivered, and then it is removed.
    Finishing(Removal),
    /// Nothing more is sent. It is removed once its reliable calls have run.
    Closing(Removal),
    /// The removal is what is sent.
    Removing(Removal),
}

/// How an actor's next record travels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Carriage {
    Packet,
    Transfer,
    /// Not at all, until the transfer that is under way has ended.
    InTransfer,
}

/// Whether a stay that has nothing to send can be dropped, as its actor is in step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Settling {
    InStep,
    /// It will be once the connection's baseline has moved on.
    AwaitsBaseline,
    /// Not before a further ack or call has been heard of.
    No,
}

/// It is one cache line, as a full connection goes through all of its stays in every send.
#[derive(Debug)]
#[repr(align(64))]
pub(super) struct Stay {
    pub(super) phase: Phase,
    /// The client lacks more than a change of the present tick.
    pub(super) is_behind: bool,
    /// Its last update did not fit a packet.
    pub(super) is_large: bool,
    pub(super) urgency: Urgency,
    /// Its standing, while it has no terms.
    owner_flags: OwnerFlags,
    /// Packets from before this tick were about an earlier stay, or came before the removal.
    pub(super) since: Tick,
    /// `NEVER` until a spawn is acknowledged.
    acked: Tick,
    pub(super) sent: Tick,
    pub(super) sent_at: Moment,
    /// The recent records whose acks are not looked at, and that are not known to be lost. Bit `n`
    /// stands for the tick `n` before `sent`.
    unconfirmed: u32,
    /// How many ticks before `sent` it caught up. Every change after that was sent in its own tick.
    in_time_for: u32,
    terms: Option<Box<Terms>>,
}

/// What few stays have: groups, something that the client lacks, or something that waits for them.
#[derive(Debug, Default)]
pub(super) struct Terms {
    /// A record of this tick or later must arrive, even if it has no fields.
    pub(super) owed: Tick,
    pub(super) audience: Audience,
    /// When it last became relevant again or got a new audience.
    pub(super) entitled_at: Tick,
    pub(super) fresh: Fresh,
    /// `fresh` holds until this tick is acknowledged.
    pub(super) fresh_at: Tick,
    /// How many reliable calls on it are not known to have run.
    pub(super) calls: u32,
    /// The subobjects that those calls need.
    pub(super) held: HeldParts,
    pub(super) transfers: u32,
}

/// The terms of a stay that has none, for each standing.
static NO_TERMS: LazyLock<[Terms; 8]> = LazyLock::new(|| {
    std::array::from_fn(|bits| {
        let [owned, autonomous, player] = [1, 2, 4].map(|bit| bits & bit != 0);
        Terms::of(OwnerFlags { owned, autonomous, player })
    })
});

impl Terms {
    fn of(owner_flags: OwnerFlags) -> Self {
        let mut terms = Self::default();
        terms.audience.owner_flags = owner_flags;
        terms
    }
}

impl Stay {
    #[inline]
    pub(super) fn new(since: Tick, acked: Option<Tick>, sent_at: Moment) -> Self {
        let acked = acked.unwrap_or(Tick::NEVER);
        Self {
            phase: Phase::Live,
            is_behind: false,
            is_large: false,
            urgency: Urgency::default(),
            since,
            acked,
            sent: acked,
            sent_at,
            owner_flags: OwnerFlags::default(),
            unconfirmed: 0,
            in_time_for: u32::MAX,
            terms: None,
        }
    }

    #[inline]
    pub(super) fn with_audience(mut self, audience: Audience) -> Self {
        self.owner_flags = audience.owner_flags;
        if audience.has_groups() || audience.replay {
            self.terms_mut().audience = audience;
        }
        self
    }

    #[inline]
    pub(super) fn terms(&self) -> &Terms {
        self.terms.as_deref().unwrap_or_else(|| {
            let OwnerFlags { owned, autonomous, player } = self.owner_flags;
            &NO_TERMS[usize::from(owned) | usize::from(autonomous) << 1 | usize::from(player) << 2]
        })
    }

    /// Whether its updates are those that any client without a standing gets.
    #[inline(always)]
    pub(super) fn has_common_view(&self) -> bool {
        match &self.terms {
            None => !self.owner_flags.owned,
            Some(it) => {
                it.audience.is_common() && it.fresh == Fresh::default() && it.held.is_empty()
            }
        }
    }

    /// Whether the ack of its next record need not be looked at. `unresolved` is for how many ticks
    /// the connection has packets without a fate.
    #[inline(always)]
    pub(super) fn is_acked_by_packet(&self, unresolved: u64) -> bool {
        (self.phase == Phase::Live)
            & self.terms.is_none()
            & (self.acked != Tick::NEVER)
            & (unresolved < u64::from(u32::BITS / 2))
    }

    pub(super) fn terms_mut(&mut self) -> &mut Terms {
        self.terms.get_or_insert_with(|| Box::new(Terms::of(self.owner_flags)))
    }

    #[inline]
    pub(super) fn owner_flags(&self) -> OwnerFlags {
        self.terms.as_ref().map_or(self.owner_flags, |terms| terms.audience.owner_flags)
    }

    /// The client has this state or a later one. `None` until a spawn is acknowledged.
    #[inline]
    pub(super) fn acked(&self) -> Option<Tick> {
        (self.acked != Tick::NEVER).then_some(self.acked)
    }

    /// It has been relevant, with this audience, at every send since this one.
    pub(super) fn entitled_since(&self) -> Tick {
        self.since.max(self.terms().entitled_at)
    }

    /// How far back its baseline may be rounded. An update from before then could tell of a time
    /// when the client had no right to the actor or to some of its fields.
    #[inline(always)]
    pub(super) fn oldest_baseline(&self) -> Tick {
        let terms = self.terms.as_ref();
        terms.map_or(self.since, |it| self.since.max(it.entitled_at).max(it.fresh_at))
    }

    #[inline]
    pub(super) fn view(&self) -> View<'_> {
        let terms = self.terms();
        View::of(&terms.audience).with(terms.fresh, &terms.held, self.entitled_since())
    }

    #[inline(always)]
    pub(super) fn carriage(&self) -> Carriage {
        match self.phase {
            Phase::Removing(_) => Carriage::Packet,
            _ if self.terms.as_ref().is_some_and(|it| it.transfers > 0) => Carriage::InTransfer,
            _ if self.is_large => Carriage::Transfer,
            _ => Carriage::Packet,
        }
    }

    /// Its place among the actors that wait. It asks for a score if the last one is stale.
    #[inline(always)]
    pub(super) fn rank(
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
            self.urgency = Urgency::ask(scorer, actor, waited, coarse_now);
        }
        self.urgency.rank(waited)
    }

    /// What `rank` has just said, for when it has waited `seconds` more.
    #[inline]
    pub(super) fn rank_in(&self, now: Moment, seconds: f32) -> Rank {
        if self.goes_first() {
            return Rank::FIRST;
        }
        self.urgency.rank(now.seconds_since(self.sent_at) + seconds)
    }

    /// Ends, and the states that calls wait for, go whatever their score.
    #[inline(always)]
    fn goes_first(&self) -> bool {
        self.phase != Phase::Live || self.is_awaited()
    }

    /// Whether records are sent in this phase.
    #[inline]
    pub(super) fn is_sending(&self) -> bool {
        matches!(self.phase, Phase::Live | Phase::Finishing(_) | Phase::Removing(_))
    }

    #[inline]
    pub(super) fn has_acked(&self, tick: Tick) -> bool {
        self.acked().is_some_and(|acked| acked >= tick)
    }

    /// Whether the client has the record that must arrive.
    #[inline]
    pub(super) fn has_what_is_owed(&self) -> bool {
        self.has_acked(self.terms().owed)
    }

    /// Whether the client has all that it should of the actor as it was at `version`.
    #[inline]
    pub(super) fn has_all_of(&self, version: Tick) -> bool {
        self.has_acked(version.max(self.owed()))
    }

    /// The client lacks something other than a change unless it has a record of this tick or later.
    #[inline]
    pub(super) fn owed(&self) -> Tick {
        self.terms.as_ref().map_or(Tick::NEVER, |terms| terms.owed.max(terms.fresh_at))
    }

    /// Whether a reliable call waits at the client for this actor's state.
    #[inline]
    pub(super) fn is_awaited(&self) -> bool {
        self.terms.as_ref().is_some_and(|terms| terms.calls > 0 && !self.has_acked(terms.owed))
    }

    pub(super) fn add_fresh(&mut self, tick: Tick, add: impl FnOnce(&mut Fresh)) {
        let terms = self.terms_mut();
        add(&mut terms.fresh);
        terms.fresh_at = tick;
    }

    /// A record with the actor's present state is on its way.
    #[inline(always)]
    pub(super) fn note_sent(&mut self, tick: Tick, now: Moment) {
        let ticks = tick.since(self.sent).min(u32::MAX.into()) as u32;
        self.unconfirmed = self.unconfirmed.unbounded_shl(ticks);
        let is_behind = std::mem::take(&mut self.is_behind);
        self.in_time_for = if is_behind { 0 } else { self.in_time_for.saturating_add(ticks) };
        self.sent = tick;
        self.sent_at = now;
    }

    /// The record that was just sent counts as acknowledged once its tick is resolved.
    #[inline(always)]
    pub(super) fn ack_by_packet(&mut self) {
        self.unconfirmed |= 1;
    }

    /// The record of `sent` is lost.
    #[inline]
    pub(super) fn note_lost(&mut self, sent: Tick) {
        if let Some(ticks) = self.sent.0.checked_sub(sent.0).filter(|&it| it < u32::BITS.into()) {
            self.unconfirmed &= !(1 << ticks);
        }
    }

    /// A later record makes up for a lost one, so the client catches up only with the last.
    #[inline]
    pub(super) fn note_gap(&mut self) {
        self.in_time_for = 0;
    }

    /// The newest record that is known to have arrived, given that every packet up to `resolved`
    /// has met its fate.
    #[inline(always)]
    pub(super) fn acked_by(&self, resolved: Tick) -> Tick {
        let unresolved = self.sent.since(resolved).min(u32::BITS.into());
        let arrived = u64::from(self.unconfirmed) >> unresolved;
        let newest =
            Tick(self.sent.0.wrapping_sub(unresolved + u64::from(arrived.trailing_zeros())));
        if arrived == 0 { self.acked } else { self.acked.max(newest) }
    }

    /// Takes in the acks that were not looked at when they came.
    #[inline(always)]
    pub(super) fn take_acks(&mut self, resolved: Tick) {
        self.acked = self.acked_by(resolved);
    }

    #[inline]
    pub(super) fn note_acked(&mut self, tick: Tick) {
        self.acked = self.acked.max(tick);
        if let Some(terms) = self.terms.as_mut().filter(|terms| tick >= terms.fresh_at) {
            terms.fresh = Fresh::default();
        }
    }

    /// Drops terms that say no more than a standing, as reading them is a wait for memory.
    #[inline]
    pub(super) fn drop_spent_terms(&mut self) {
        let Some(terms) = &self.terms else { return };
        let oldest_baseline = self.oldest_baseline();
        let is_spent = terms.calls == 0
            && terms.transfers == 0
            && !terms.audience.has_groups()
            && !terms.audience.replay
            && terms.fresh == Fresh::default()
            && self.has_all_of(oldest_baseline);
        if is_spent {
            self.owner_flags = terms.audience.owner_flags;
            self.since = oldest_baseline;
            self.terms = None;
        }
    }

    /// Whether nothing sets it apart any more, given that `resolved` is the connection's baseline.
    ///
    /// That baseline must not be from before the client caught up. A run's may be some ticks older
    /// still. The actor must not have changed between then and when the client became entitled.
    #[inline]
    pub(super) fn settling(&mut self, shadow: &Shadow, resolved: Tick) -> Settling {
        if self.phase != Phase::Live || self.terms.is_some() || self.owner_flags.owned {
            return Settling::No;
        }
        self.take_acks(resolved);
        let caught_up = self.sent.minus(self.in_time_for.into());
        if !self.has_acked(caught_up) {
            return if self.sent > resolved { Settling::AwaitsBaseline } else { Settling::No };
        }
        // The shadow is seldom in the cache, so it is read only if the stay is young.
        let rounded = resolved.minus(RUN_ROUNDING);
        let is_entitled =
            || rounded >= self.since || shadow.created >= self.since || shadow.version <= rounded;
        if resolved >= caught_up && is_entitled() {
            Settling::InStep
        } else {
            Settling::AwaitsBaseline
        }
    }
}
