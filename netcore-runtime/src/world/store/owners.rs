//! Owners and possession.
//!
//! Owner links form a forest. Each actor keeps the [`OwningPlayer`] of its tree's root, so asking whose
//! it is takes no walk. Nothing here runs a callback: the caller announces what has changed.

use super::Store;
use super::journal::Touch;
use crate::wire::{NetId, Slot};
use crate::world::players::ConnectionId;
use crate::world::types::Event;

/// The player who owns an actor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum OwningPlayer {
    /// On a client, this stands for other players too.
    #[default]
    Nobody,
    /// A player at this machine.
    Local,
    Remote(ConnectionId),
    /// A player who has left.
    Departed,
}

impl OwningPlayer {
    #[inline]
    pub(crate) fn connection(self) -> Option<ConnectionId> {
        match self {
            Self::Remote(connection) => Some(connection),
            _ => None,
        }
    }
}

impl Store {
    #[inline]
    pub(crate) fn owning_player_at(&self, slot: Slot) -> OwningPlayer {
        self.objects.details(self.objects[slot].actor).owning_player
    }

    pub(in crate::world) fn owned_by(&self, owner: NetId) -> Vec<NetId> {
        let Some(owner) = self.objects.find(owner) else { return Vec::new() };
        let mut owned: Vec<Slot> = self.slots_owned_by(owner).collect();
        owned.sort_unstable();
        owned.into_iter().map(|slot| self.objects[slot].id).collect()
    }

    /// On a server, the player's controller at the top of an actor's chain of owners.
    pub(in crate::world) fn controller_above(&self, actor: Slot) -> Option<Slot> {
        self.objects.details(actor).player
    }

    /// Notes that an actor is a player's controller.
    pub(in crate::world) fn mark_as_controller(&mut self, actor: Slot) {
        self.objects.details_mut(actor).is_player = true;
    }

    pub(in crate::world) fn set_autonomous(&mut self, actor: NetId, autonomous: bool) {
        if let Some(actor) = self.authoritative_actor(actor, "set_autonomous") {
            self.objects.details_mut(actor).autonomous = autonomous;
            self.touch(actor, Touch::AUDIENCE);
        }
    }

    /// The slots of `actor` and of the actor of `owner`, if the one may be given to the other.
    pub(in crate::world) fn find_new_owner(
        &self,
        actor: NetId,
        owner: NetId,
        operation: &'static str,
    ) -> Option<(Slot, Slot)> {
        let actor = self.authoritative_actor(actor, operation)?;
        let owner = self.objects[self.objects.find(owner)?].actor;
        let why = if self.objects.details(actor).is_player {
            "a player's controller cannot have an owner; check the order of the arguments"
        } else if self.leads_to(owner, actor, |links| links.owner) {
            "it would own itself, so nothing was changed; clear the other actor's owner first"
        } else {
            return Some((actor, owner));
        };
        self.warn_misuse(operation, actor, why);
        None
    }

    /// Makes `controller` own and possess `pawn`, and leaves the pawn that it had without an owner.
    pub(in crate::world) fn link_pawn(&mut self, controller: Slot, pawn: Slot) {
        let pawn_id = self.objects[pawn].id;
        let controller_id = self.objects[controller].id;
        let previous = self.objects.details(controller).links.pawn;
        // The previous pawn may own the new one. Linking the new one first keeps all that it owns
        // with their player throughout.
        self.link_owner(pawn, Some(controller));
        if let Some(previous) = previous.and_then(|id| self.objects.find(id)) {
            self.link_owner(previous, None);
        }
        self.edit_links(controller, |links| links.pawn = Some(pawn_id));
        self.edit_links(pawn, |links| links.controller = Some(controller_id));
        self.touch(pawn, Touch::AUDIENCE);
    }

    #[inline]
    pub(crate) fn has_new_controller(&self, actor: Slot) -> bool {
        let details = self.objects.details(actor);
        details.announced_controller != details.links.controller
    }

    /// The next callback that tells a pawn of its controller: first of the old one's going, and
    /// then of the new one's coming.
    pub(in crate::world) fn take_possession_event(&mut self, pawn: Slot) -> Option<Event> {
        if !self.has_new_controller(pawn) {
            return None;
        }
        let details = self.objects.details_mut(pawn);
        if let Some(old) = details.announced_controller.take() {
            return Some(Event::Unpossessed(old));
        }
        details.announced_controller = details.links.controller;
        details.links.controller.map(Event::Possessed)
    }

    /// Sets the owner, and ends any possession of the actor. No callback runs.
    pub(in crate::world) fn link_owner(&mut self, actor: Slot, owner: Option<Slot>) {
        self.release_from_controller(actor);
        let owner_id = owner.map(|owner| self.objects[owner].id);
        self.edit_links(actor, |links| (links.owner, links.controller) = (owner_id, None));
        self.touch(actor, Touch::AUDIENCE);
        self.set_owning_player(
            actor,
            owner.map_or(OwningPlayer::Nobody, |owner| self.owning_player_at(owner)),
        );
    }

    fn release_from_controller(&mut self, pawn: Slot) {
        let controller = self.objects.details(pawn).links.controller;
        if let Some(controller) = controller.and_then(|id| self.objects.find(id)) {
            self.edit_links(controller, |links| links.pawn = None);
        }
    }

    /// Sets the owning player of an actor and of all that it owns.
    pub(in crate::world) fn set_owning_player(&mut self, actor: Slot, owning_player: OwningPlayer) {
        let details = self.objects.details(actor);
        let owner = details.links.owner.and_then(|owner| self.objects.find(owner));
        let inherited = owner.and_then(|owner| self.objects.details(owner).player);
        let player = if details.is_player { Some(actor) } else { inherited };

        let mut pending = smallvec::SmallVec::<[Slot; 8]>::from_slice(&[actor]);
        while let Some(slot) = pending.pop() {
            let details = self.objects.details_mut(slot);
            let is_new_owner =
                std::mem::replace(&mut details.owning_player, owning_player) != owning_player;
            let is_new_player = std::mem::replace(&mut details.player, player) != player;
            if is_new_owner {
                self.touch(slot, Touch::AUDIENCE);
            }
            if is_new_owner || is_new_player {
                // The server says who owns a client's copies.
                pending.extend(self.slots_owned_by(slot).filter(|&it| self.is_original(it)));
            }
        }
    }

    pub(in crate::world) fn slots_owned_by(&self, owner: Slot) -> impl Iterator<Item = Slot> {
        let id = Some(self.objects[owner].id);
        self.dependents_of(owner).filter(move |&slot| self.objects.details(slot).links.owner == id)
    }

    /// Cuts every tie to a dying actor, and returns those that it owned. Its own links stay.
    pub(super) fn unlink(&mut self, actor: Slot) -> Vec<NetId> {
        if self.is_original(actor) {
            self.release_from_controller(actor);
        }
        let id = Some(self.objects[actor].id);
        let departed = self.objects.details(actor).owning_player == OwningPlayer::Departed
            || self.objects.details(actor).is_player;
        // A client's copies keep the links that the server gave them, also once they are torn off.
        let is_from_server = |slot: Slot| {
            !self.is_original(slot) || (!self.is_server() && self.objects.details(slot).torn_off)
        };
        let keeps_link =
            |slot: Slot| !self.is_original(slot) || (is_from_server(slot) && is_from_server(actor));
        let dependents = self.dependents_of(actor).filter(|&slot| !keeps_link(slot));
        let mut dependents: Vec<Slot> = dependents.collect();
        dependents.sort_unstable();

        let mut orphans = Vec::new();
        for slot in dependents {
            if self.objects.details(slot).links.attached_to == id {
                self.edit_links(slot, |links| links.attached_to = None);
            }
            if self.objects.details(slot).links.owner == id {
                self.link_owner(slot, None);
                self.set_owning_player(
                    slot,
                    if departed { OwningPlayer::Departed } else { OwningPlayer::Nobody },
                );
                orphans.push(self.objects[slot].id);
            }
        }
        // Last, as letting go of a pawn edits this actor's links.
        self.unlist_as_dependent(actor);
        orphans
    }
}
