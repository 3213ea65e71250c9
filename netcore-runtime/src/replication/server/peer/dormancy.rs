//! Keeps the writes to a `manual_flush` actor from the clients that it sleeps for.

use super::context::PeerContext;
use crate::replication::server::tracking::{ActorPhase, PhaseEvent, TrackedActor};
use crate::wire::Slot;
use crate::world::Dormancy;

impl PeerContext<'_> {
    /// Holds back the change that was just captured, if the actor is dormant for this client and
    /// every earlier change has been sent. To wait for their acks too would keep an actor awake
    /// that changes in every frame.
    pub(crate) fn hold_back(&mut self, actor: Slot) {
        if !self.peer.sleeps(self.world, actor) {
            return;
        }
        let was_in_step = self.peer.actors.in_step.contains(actor);
        let is_free = |tracked: &mut TrackedActor| {
            tracked.phase() == ActorPhase::Live && !tracked.is_awaited()
        };
        let is_all_sent = self.track(actor).is_some_and(is_free) && !self.peer.actors.is_due(actor);
        if is_all_sent || was_in_step {
            self.peer.actors.change_phase(actor, PhaseEvent::ChangeHeld);
            if self.world.store().details(actor).settings.dormancy == Dormancy::DormantPartial {
                self.peer.partly_dormant.push(actor);
            }
        }
    }

    /// Sends what was held back.
    pub(crate) fn wake(&mut self, actor: Slot) {
        self.peer.actors.change_phase(actor, PhaseEvent::Woken);
    }

    /// Wakes the partly dormant actors that no longer sleep for this client.
    pub(crate) fn wake_partly_dormant(&mut self) {
        let mut partly_dormant = std::mem::take(&mut self.peer.partly_dormant);
        partly_dormant.retain(|&actor| {
            let is_asleep = self
                .peer
                .actors
                .get(actor)
                .is_some_and(|tracked| tracked.phase() == ActorPhase::Asleep);
            let sleeps_on = is_asleep && self.peer.sleeps(self.world, actor);
            if !sleeps_on {
                self.wake(actor);
            }
            sleeps_on
        });
        self.peer.partly_dormant = partly_dormant;
    }
}
