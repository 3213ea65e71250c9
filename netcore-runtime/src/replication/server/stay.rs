//! What a server knows about one actor on one client, while that is more than "in step".

use std::sync::LazyLock;

use super::update::{Fresh, View};
use crate::interest::{Audience, Moment, Standing};
use crate::replication::Tick;
use crate::replication::record::Removal;
use crate::wire::Slot;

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

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Due {
    No,
    /// For a change of this very tick, and nothing older.
    Changed,
    Behind,
}

/// It is small, as a join or a lossy link has thousands.
#[derive(Debug)]
pub(super) struct Stay {
    pub(super) phase: Phase,
    pub(super) due: Due,
    /// Its last update did not fit a packet.
    pub(super) is_large: bool,
    /// It is due, but in the list of parked stays.
    pub(super) is_parked: bool,
    /// Packets from before this tick were about an earlier stay, or came before the removal.
    pub(super) since: Tick,
    /// `NEVER` until a spawn is acknowledged.
    acked: Tick,
    pub(super) sent: Tick,
    pub(super) sent_at: Moment,
    /// Every change after this tick was sent in its own tick.
    pub(super) caught_up: Tick,
    terms: Option<Box<Terms>>,
}

/// What few stays have: a standing of their own, or something that waits for them.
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
    /// The subobjects that those calls need, each with how many do.
    pub(super) held: Vec<(Slot, u32)>,
    pub(super) transfers: u32,
}

static NO_TERMS: LazyLock<Terms> = LazyLock::new(Terms::default);

impl Stay {
    #[inline]
    pub(super) fn new(since: Tick, acked: Option<Tick>, sent_at: Moment) -> Self {
        let acked = acked.unwrap_or(Tick::NEVER);
        Self {
            phase: Phase::Live,
            due: Due::No,
            is_large: false,
            is_parked: false,
            since,
            acked,
            sent: acked,
            sent_at,
            caught_up: Tick::NEVER,
            terms: None,
        }
    }

    #[inline]
    pub(super) fn with_audience(mut self, audience: Audience) -> Self {
        if !audience.is_common() {
            self.terms_mut().audience = audience;
        }
        self
    }

    #[inline]
    pub(super) fn terms(&self) -> &Terms {
        self.terms.as_deref().unwrap_or_else(|| &NO_TERMS)
    }

    pub(super) fn terms_mut(&mut self) -> &mut Terms {
        self.terms.get_or_insert_default()
    }

    #[inline]
    pub(super) fn standing(&self) -> Standing {
        self.terms().audience.standing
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

    /// `None` stands for the view that most have.
    #[inline]
    pub(super) fn view(&self) -> Option<View> {
        self.terms.as_ref().map(|terms| View {
            audience: terms.audience.clone(),
            fresh: terms.fresh,
            held: terms.held.iter().map(|&(part, _)| part).collect(),
            entitled_since: if terms.held.is_empty() { Tick::NEVER } else { self.entitled_since() },
        })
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
        self.has_acked(version.max(self.terms().owed).max(self.terms().fresh_at))
    }

    /// Whether a reliable call waits at the client for this actor's state.
    #[inline]
    pub(super) fn is_awaited(&self) -> bool {
        self.terms().calls > 0 && !self.has_what_is_owed()
    }

    pub(super) fn add_fresh(&mut self, tick: Tick, add: impl FnOnce(&mut Fresh)) {
        let terms = self.terms_mut();
        add(&mut terms.fresh);
        terms.fresh_at = tick;
    }

    #[inline]
    pub(super) fn note_sent(&mut self, tick: Tick, now: Moment) {
        if std::mem::replace(&mut self.due, Due::No) == Due::Behind {
            self.caught_up = tick;
        }
        (self.sent, self.sent_at) = (tick, now);
    }

    #[inline]
    pub(super) fn note_acked(&mut self, tick: Tick) {
        self.acked = self.acked.max(tick);
        if let Some(terms) = self.terms.as_mut().filter(|terms| tick >= terms.fresh_at) {
            terms.fresh = Fresh::default();
        }
    }

    /// Whether acks alone can bring it in step.
    #[inline]
    pub(super) fn may_settle(&self) -> bool {
        self.terms.as_ref().is_none_or(|terms| terms.calls == 0 && terms.audience.is_common())
    }

    /// Whether nothing sets it apart any more, given that `resolved` is the connection's baseline.
    ///
    /// That baseline must not be from before the client caught up, or an update could carry a
    /// collection's edits from a time when the client was not entitled to them.
    #[inline]
    pub(super) fn can_fall_in_step(&self, resolved: Tick) -> bool {
        let terms = self.terms();
        self.phase == Phase::Live
            && self.due == Due::No
            && (terms.calls, terms.transfers) == (0, 0)
            && self.has_all_of(self.caught_up)
            && resolved >= self.caught_up.max(terms.fresh_at)
            && terms.audience.is_common()
    }
}
