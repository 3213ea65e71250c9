//! What each object is on this machine, and whether this machine may give orders about it.

use super::Store;
use super::objects::Origin;
use super::owners::OwningPlayer;
use crate::wire::{NetId, Slot};

/// What an object is on one machine.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum NetRole {
    /// It is not there.
    None,
    /// A copy that follows the server.
    SimulatedProxy,
    /// A copy that this machine's player controls.
    AutonomousProxy,
    /// The original: anything on a server, and what a client spawned for itself.
    Authority,
}

impl Store {
    pub(in crate::world) fn remote_role(&self, object: NetId) -> NetRole {
        let Some(slot) = self.objects.find(object) else { return NetRole::None };
        let actor = self.objects[slot].actor;
        let owner_is_remote =
            matches!(self.objects.details(actor).owning_player, OwningPlayer::Remote(_));
        match self.is_server() {
            false if self.is_original(slot) => NetRole::None,
            false => NetRole::Authority,
            true if !self.replicates_at(actor) => NetRole::None,
            true if owner_is_remote && self.is_autonomous(actor) => NetRole::AutonomousProxy,
            true => NetRole::SimulatedProxy,
        }
    }

    pub(crate) fn role_at(&self, slot: Slot) -> NetRole {
        if self.is_server() { NetRole::Authority } else { self.objects.role_on_client(slot) }
    }

    #[inline]
    pub(crate) fn is_original(&self, slot: Slot) -> bool {
        self.is_server() || self.objects.details(slot).origin == Origin::Spawned
    }

    /// On a server, whether the actor is an autonomous proxy for the player who owns it.
    pub(crate) fn is_autonomous(&self, actor: Slot) -> bool {
        let details = self.objects.details(actor);
        let controller = details.links.controller.and_then(|id| self.objects.find(id));
        details.autonomous
            || details.is_player
            || controller.is_some_and(|controller| self.objects.details(controller).is_player)
    }

    /// The slot of an actor that this machine may give orders about. Warns about a mere copy.
    pub(in crate::world) fn authoritative_actor(
        &self,
        id: NetId,
        operation: &'static str,
    ) -> Option<Slot> {
        // A client may have the original of a subobject, and only a copy of its actor.
        self.authoritative(self.objects[self.find_actor(id)?].id, operation)
    }

    pub(in crate::world) fn authoritative(
        &self,
        id: NetId,
        operation: &'static str,
    ) -> Option<Slot> {
        let slot = self.objects.find(id)?;
        if !self.is_original(slot) {
            self.warn_misuse(
                operation,
                slot,
                "only the server can do that to a server's object; ask it with a `server` RPC",
            );
            return None;
        }
        Some(slot)
    }
}
