//! What a server knows about one actor on one client, while that is more than "in step".

use std::time::Duration;

use super::update::{Fresh, Key};
use crate::interest::Audience;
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
    /// The removal is what is sent, since this tick.
    Removing(Removal, Tick),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Due {
    No,
    /// For a change of this very tick, and nothing older.
    Changed,
    Behind,
}

#[derive(Debug)]
pub(super) struct Stay {
    pub(super) phase: Phase,
    pub(super) due: Due,
    /// Packets from before this tick were about an earlier stay.
    pub(super) since: Tick,
    /// The client has this state or a later one. `None` until a spawn is acknowledged.
    pub(super) acked: Option<Tick>,
    pub(super) sent: Tick,
    pub(super) sent_at: Duration,
    /// A record of this tick or later must arrive, even if it has no fields.
    pub(super) owed: Tick,
    /// Every change after this tick was sent in its own tick.
    pub(super) caught_up: Tick,
    pub(super) audience: Audience,
    /// It has been relevant, with this audience, at every send since this one.
    pub(super) entitled_since: Tick,
    pub(super) fresh: Fresh,
    /// `fresh` holds until this tick is acknowledged.
    pub(super) fresh_at: Tick,
    /// How many reliable calls on it are not known to have run.
    pub(super) calls: u32,
    /// The subobjects that those calls need, each with how many do.
    pub(super) held: Vec<(Slot, u32)>,
    pub(super) transfers: u32,
    /// Its last update did not fit a packet.
    pub(super) is_large: bool,
}

impl Stay {
    pub(super) fn new(
        since: Tick,
        acked: Option<Tick>,
        sent_at: Duration,
        audience: Audience,
    ) -> Self {
        Self {
            phase: Phase::Live,
            due: Due::No,
            since,
            acked,
            sent: acked.unwrap_or(Tick::NEVER),
            sent_at,
            owed: Tick::NEVER,
            caught_up: Tick::NEVER,
            audience,
            entitled_since: since,
            fresh: Fresh::default(),
            fresh_at: Tick::NEVER,
            calls: 0,
            held: Vec::new(),
            transfers: 0,
            is_large: false,
        }
    }

    #[inline]
    pub(super) fn key(&self) -> Key {
        Key {
            baseline: self.acked,
            audience: self.audience.clone(),
            fresh: self.fresh,
            held: self.held.iter().map(|&(part, _)| part).collect(),
            entitled_since: if self.held.is_empty() { Tick::NEVER } else { self.entitled_since },
        }
    }

    /// Whether records are sent in this phase.
    #[inline]
    pub(super) fn is_sending(&self) -> bool {
        matches!(self.phase, Phase::Live | Phase::Finishing(_) | Phase::Removing(..))
    }

    #[inline]
    pub(super) fn has_acked(&self, tick: Tick) -> bool {
        self.acked.is_some_and(|acked| acked >= tick)
    }

    /// Whether the client has all that it should of the actor as it was at `version`.
    pub(super) fn has_all_of(&self, version: Tick) -> bool {
        self.has_acked(version.max(self.owed).max(self.fresh_at))
    }

    /// Whether a reliable call waits at the client for this actor's state.
    #[inline]
    pub(super) fn is_awaited(&self) -> bool {
        self.calls > 0 && !self.has_acked(self.owed)
    }

    pub(super) fn add_fresh(&mut self, tick: Tick, add: impl FnOnce(&mut Fresh)) {
        add(&mut self.fresh);
        self.fresh_at = tick;
    }

    #[inline]
    pub(super) fn note_sent(&mut self, tick: Tick, now: Duration) {
        if std::mem::replace(&mut self.due, Due::No) == Due::Behind {
            self.caught_up = tick;
        }
        (self.sent, self.sent_at) = (tick, now);
    }

    #[inline]
    pub(super) fn note_acked(&mut self, tick: Tick) {
        self.acked = self.acked.max(Some(tick));
        if tick >= self.fresh_at {
            self.fresh = Fresh::default();
        }
    }

    /// Whether nothing sets it apart any more, given that `resolved` is the connection's baseline.
    ///
    /// That baseline must not be from before the client caught up, or an update could carry a
    /// collection's edits from a time when the client was not entitled to them.
    #[inline]
    pub(super) fn can_fall_in_step(&self, resolved: Tick) -> bool {
        self.phase == Phase::Live
            && self.due == Due::No
            && (self.calls, self.transfers) == (0, 0)
            && self.has_all_of(self.caught_up)
            && resolved >= self.caught_up.max(self.fresh_at)
            && self.audience.is_common()
    }
}
