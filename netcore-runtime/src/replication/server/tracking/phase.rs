//! The six phases of an actor on one connection, and every change between them.
//!
//! An actor that is in step is always `Live`. [`ActorPhase::after`] is the table of transitions, and
//! [`TrackedActors::change_phase`] is the only code that applies it. The table stands in words in
//! `docs/internals/state-machines.md`.
//!
//! | The actor starts as | If |
//! |---|---|
//! | `Live` | it is spawned, and becomes relevant |
//! | `Frozen` | it is placed in a level, so that the client has built a copy already |
//!
//! The connection forgets it when its removal is acknowledged, or without a removal if nothing of
//! it was ever sent. A placed actor also goes without a removal when its level does.

use super::actor::TrackedActor;
use super::actors::TrackedActors;
use crate::replication::record::Removal;
use crate::wire::{Slot, Tick};

/// What a connection does about an actor.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ActorPhase {
    /// Its changes are sent.
    Live,
    /// It is relevant but dormant, and its changes wait for a flush.
    Asleep,
    /// It is not relevant, and the client keeps its copy.
    Frozen,
    /// It has ended. Its last state is still sent if it is torn off, or while a reliable call needs
    /// it.
    Finishing(Removal),
    /// No more state is sent. The removal waits until the actor's reliable calls have run.
    Closing(Removal),
    /// The removal is sent until it is acknowledged.
    Removing(Removal),
}

/// What can move an actor to another [`ActorPhase`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PhaseEvent {
    BecameRelevant,
    /// The client keeps its copy of a placed or dormant actor, or of one that asks for that.
    BecameIrrelevant {
        keeps_copy: bool,
    },
    /// The client meets other conditions than before, so it needs an update.
    AudienceChanged,
    /// A change was captured that must wait for a flush.
    ChangeHeld,
    /// The actor was flushed, was called reliably, or is no longer dormant for this client.
    Woken,
    /// The packet with the last state that was sent is lost.
    LastStateLost,
    /// The actor was destroyed, unloaded or torn off.
    Ended(Removal),
    /// The client has all that must reach it before the removal.
    Drained,
}

impl ActorPhase {
    /// The phase that follows on `event`. `None` if the event means nothing in this phase.
    pub(crate) fn after(self, event: PhaseEvent) -> Option<Self> {
        use ActorPhase::{Asleep, Closing, Finishing, Frozen, Live, Removing};
        use PhaseEvent::*;
        use Removal::{Destroyed, NoLongerRelevant, Unloaded};

        Some(match (self, event) {
            (Frozen | Closing(NoLongerRelevant) | Removing(NoLongerRelevant), BecameRelevant) => {
                Live
            }
            (Live | Asleep | Frozen, BecameIrrelevant { keeps_copy: true }) => Frozen,
            (Live | Asleep | Frozen, BecameIrrelevant { keeps_copy: false }) => {
                Closing(NoLongerRelevant)
            }
            (Live | Asleep, AudienceChanged) => Live,
            (Live, ChangeHeld) => Asleep,
            (Asleep, Woken | LastStateLost) => Live,
            (Live | Asleep, Ended(why)) => Finishing(why),
            (Frozen, Ended(why)) => Closing(why),
            (Closing(NoLongerRelevant), Ended(why @ (Destroyed | Unloaded))) => Closing(why),
            (Finishing(why) | Closing(why), Drained) => Removing(why),
            _ => return None,
        })
    }

    /// Whether records are sent in this phase.
    #[inline]
    pub(crate) fn is_sending(self) -> bool {
        matches!(self, Self::Live | Self::Finishing(_) | Self::Removing(_))
    }

    /// Whether the client is about to lose its copy.
    pub(crate) fn is_leaving(self) -> bool {
        matches!(self, Self::Finishing(_) | Self::Closing(_) | Self::Removing(_))
    }
}

/// A tracked actor's present phase. Other files can read it, and only this one can change it.
#[derive(Debug)]
pub(crate) struct PhaseState(ActorPhase);

impl PhaseState {
    pub(super) const LIVE: Self = Self(ActorPhase::Live);
    pub(super) const FROZEN: Self = Self(ActorPhase::Frozen);
}

impl TrackedActor {
    #[inline(always)]
    pub(crate) fn phase(&self) -> ActorPhase {
        self.phase_state.0
    }
}

impl TrackedActors {
    /// Applies `event` to a tracked actor, and says whether it meant anything in the actor's phase.
    /// An actor that enters a sending phase becomes due.
    pub(crate) fn change_phase(&mut self, actor: Slot, event: PhaseEvent) -> bool {
        let Some(tracked) = self.tracked.get_mut(actor) else { return false };
        let from = tracked.phase();
        let Some(to) = from.after(event) else { return false };
        tracing::trace!(slot = actor.0, ?event, ?from, ?to, "actor changes phase");
        tracked.phase_state = PhaseState(to);
        if to.is_sending() {
            self.start_sending(actor);
        } else {
            self.stop_sending(actor);
        }
        true
    }

    /// Moves an actor on after an ack, a finished call or the start of its removal. Nothing moves
    /// while a reliable call on the actor has yet to run.
    pub(crate) fn advance(&mut self, actor: Slot, tick: Tick) {
        let Some(tracked) = self.get_mut(actor).filter(|tracked| tracked.extras().calls == 0)
        else {
            return;
        };
        match tracked.phase() {
            ActorPhase::Live => {
                tracked.drop_spent_extras();
                if !tracked.owner_flags().owned {
                    self.settling.insert(actor);
                }
            }
            // The client keeps a torn-off copy, so the last state must arrive first.
            ActorPhase::Finishing(Removal::TornOff) if !tracked.has_what_is_owed() => {}
            ActorPhase::Finishing(_) | ActorPhase::Closing(_)
                if tracked.extras().shares_transfer => {}
            ActorPhase::Finishing(_) | ActorPhase::Closing(_) if tracked.sent == Tick::NEVER => {
                self.remove(actor)
            }
            ActorPhase::Finishing(_) | ActorPhase::Closing(_) => {
                // The ack of an earlier update must not be taken for that of the removal.
                tracked.since = tick;
                self.change_phase(actor, PhaseEvent::Drained);
            }
            ActorPhase::Asleep | ActorPhase::Frozen | ActorPhase::Removing(_) => {}
        }
    }
}
