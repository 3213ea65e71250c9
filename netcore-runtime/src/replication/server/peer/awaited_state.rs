//! A reliable call waits at the client for its target's state. This file makes sure that the state
//! arrives even if the target is about to leave, or to be hidden.
//!
//! Normally a newer update makes up for a lost one. A client that has lost its right to the target
//! gets no newer update. So the state of the last send goes into a transfer, which is reliable.
//! That happens before the capture, which may take in values that the client must not see.

use super::context::PeerContext;
use crate::interest::Audience;
use crate::replication::server::tracking::ActorPhase;
use crate::schema::Cond;
use crate::wire::Slot;
use crate::world::Group;

/// Whether an audience gets a subobject, and whether it gets its changes too. A pair that compares
/// as less means less access.
fn access(audience: &Audience, cond: Cond, groups: &[Group]) -> (bool, bool) {
    (audience.gets_part(cond, groups), audience.meets(groups).contains(cond))
}

impl PeerContext<'_> {
    /// Transfers the awaited state, if a change of audience or conditions hides a called subobject.
    pub(crate) fn transfer_hidden_parts(&mut self, actor: Slot) {
        let Some(tracked) =
            self.peer.actors.get(actor).filter(|tracked| !tracked.extras().held.is_empty())
        else {
            return;
        };
        let world = self.world;
        let shadows = &*self.shadows;
        let audience = self.audience_of(actor);
        let is_lost = |&slot: &Slot| {
            let Some(part) = shadows[slot].extras() else { return false };
            let before = access(&tracked.extras().audience, part.cond, &part.groups);
            if shadows.is_listed(slot) {
                access(
                    &audience,
                    world.store().part_cond(slot),
                    &world.store().details(slot).groups,
                ) < before
            } else {
                audience != tracked.extras().audience && part.removed >= tracked.entitled_since()
            }
        };
        if tracked.extras().held.keys().any(is_lost) {
            self.transfer_awaited_state(actor);
        }
    }

    /// Transfers the awaited state, if a called subobject is among `moved`, which ascend.
    pub(crate) fn transfer_moved_parts(&mut self, actor: Slot, moved: &[Slot]) {
        let Some(tracked) = self.peer.actors.get(actor) else { return };
        if tracked.extras().held.keys().any(|part| moved.binary_search(part).is_ok()) {
            self.transfer_awaited_state(actor);
        }
    }

    /// Transfers the actor's state of the last send, if a reliable call waits for it. The rest of its
    /// bundle goes with it.
    pub(crate) fn transfer_awaited_state(&mut self, actor: Slot) {
        let tracked = self.peer.actors.get(actor);
        if !tracked.is_some_and(|it| it.phase() == ActorPhase::Live && it.is_awaited()) {
            return;
        }
        let tick = self.tick.previous();
        let actors = self.peer.bundle_of(actor, tick);
        let records = self.encode_together(&actors, tick);
        self.transfer_together(&actors, &records, tick);
        tracing::trace!(slot = actor.0, "state that a call waits for is transferred");
        for actor in actors {
            self.peer.actors.mark_behind(actor);
        }
    }
}
