//! Keeps the writes to a `manual_flush` actor from the clients that it sleeps for.

use super::presence::Presence;
use super::stay::{Phase, Stay};
use crate::wire::Slot;
use crate::world::Dormancy;

impl Presence<'_> {
    /// Keeps the change just captured from this client, if the actor sleeps here and all before it
    /// has been sent. Waiting for the acks would keep an actor awake that changes every frame.
    pub(super) fn hold_back(&mut self, actor: Slot) {
        if !self.peer.sleeps(self.world, actor) {
            return;
        }
        let was_in_step = self.peer.stays.in_step.contains(actor);
        let is_free = |stay: &mut Stay| stay.phase == Phase::Live && !stay.is_awaited();
        let is_all_sent = self.stay(actor).is_some_and(is_free) && !self.peer.stays.is_due(actor);
        if is_all_sent || was_in_step {
            self.peer.stays.set_phase(actor, Phase::Asleep);
            if self.world.store().details(actor).settings.dormancy == Dormancy::DormantPartial {
                self.peer.dozing.push(actor);
            }
        }
    }

    /// Sends what was held back.
    pub(super) fn wake(&mut self, actor: Slot) {
        if self.peer.stays.get(actor).is_some_and(|stay| stay.phase == Phase::Asleep) {
            self.peer.stays.set_phase(actor, Phase::Live);
        }
    }

    /// Wakes the partly dormant actors that no longer sleep for this client.
    pub(super) fn wake_the_restless(&mut self) {
        let mut dozing = std::mem::take(&mut self.peer.dozing);
        dozing.retain(|&actor| {
            let is_asleep =
                self.peer.stays.get(actor).is_some_and(|stay| stay.phase == Phase::Asleep);
            let sleeps_on = is_asleep && self.peer.sleeps(self.world, actor);
            if !sleeps_on {
                self.wake(actor);
            }
            sleeps_on
        });
        self.peer.dozing = dozing;
    }
}
