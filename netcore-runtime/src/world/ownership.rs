//! Owners and possession.
//!
//! Owner links form a forest. Each actor keeps the [`OwningPlayer`] of its tree's root, so asking whose
//! it is takes no walk.

use super::{ConnectionId, Event, Life, Links, OwningPlayer, Touch, World};
use crate::wire::{NetId, Slot};

impl World {
    /// Gives `actor` to `owner`. The player at the top of its chain of owners may call its `server`
    /// RPCs, and gets its `client` RPCs and its `OwnerOnly` fields.
    ///
    /// It is refused with a warning if it would make a cycle, or if `actor` is a player's controller.
    pub fn set_owner(&mut self, actor: impl Into<NetId>, owner: impl Into<NetId>) {
        if let Some((actor, owner)) = self.find_new_owner(actor.into(), owner.into(), "set_owner") {
            self.change_owner(actor, Some(owner));
        }
    }

    /// Leaves `actor` without an owner, and so without a controller.
    pub fn clear_owner(&mut self, actor: impl Into<NetId>) {
        let actor = self.authoritative_actor(actor.into(), "clear_owner");
        if let Some(actor) = actor.filter(|&actor| !self.objects.details(actor).is_player) {
            self.change_owner(actor, None);
        }
    }

    /// Makes `controller` the owner of `pawn`, and lets go of the pawn that it had. On that player's
    /// client the pawn becomes an autonomous proxy. Any actor can be the controller, as for an AI.
    pub fn possess(&mut self, controller: impl Into<NetId>, pawn: impl Into<NetId>) {
        let Some((pawn, controller)) =
            self.find_new_owner(pawn.into(), controller.into(), "possess")
        else {
            return;
        };
        let pawn_id = self.objects[pawn].id;
        let controller_id = self.objects[controller].id;
        let previous = self.objects.details(controller).links.pawn;
        if !self.is_original(controller) || previous == Some(pawn_id) {
            return;
        }
        let old_owner = self.objects.details(pawn).links.owner;
        // First, so that all below a pawn that the previous one owns keep their player throughout.
        self.link_owner(pawn, Some(controller));
        if let Some(previous) = previous.and_then(|id| self.objects.find(id)) {
            self.link_owner(previous, None);
        }
        self.edit_links(controller, |links| links.pawn = Some(pawn_id));
        self.edit_links(pawn, |links| links.controller = Some(controller_id));
        self.touch(pawn, Touch::AUDIENCE);

        if let Some(previous) = previous {
            self.announce_owner(previous, Some(controller_id));
        }
        if old_owner != Some(controller_id) {
            self.announce_owner(pawn_id, old_owner);
        } else {
            self.announce_controller(pawn_id);
        }
    }

    /// Lets go of the controller's pawn, which is then without an owner.
    pub fn unpossess(&mut self, controller: impl Into<NetId>) {
        let controller = self.authoritative_actor(controller.into(), "unpossess");
        if let Some(pawn) = controller.and_then(|slot| self.objects.details(slot).links.pawn) {
            self.clear_owner(pawn);
        }
    }

    /// Makes an actor that is not possessed an autonomous proxy on its owner's client, or stops that.
    pub fn set_autonomous(&mut self, actor: impl Into<NetId>, autonomous: bool) {
        if let Some(actor) = self.authoritative_actor(actor.into(), "set_autonomous") {
            self.objects.details_mut(actor).autonomous = autonomous;
            self.touch(actor, Touch::AUDIENCE);
        }
    }

    /// The object's owner. On a client, the id of an owner that is not there resolves to nothing.
    pub fn owner(&self, object: impl Into<NetId>) -> Option<NetId> {
        self.links_of(object.into())?.owner
    }

    /// The actors on this machine that `owner` owns directly.
    pub fn owned_by(&self, owner: impl Into<NetId>) -> Vec<NetId> {
        let Some(owner) = self.objects.find(owner.into()) else { return Vec::new() };
        let mut owned: Vec<Slot> = self.slots_owned_by(owner).collect();
        owned.sort_unstable();
        owned.into_iter().map(|slot| self.objects[slot].id).collect()
    }

    /// The pawn that a controller possesses.
    pub fn pawn_of(&self, controller: impl Into<NetId>) -> Option<NetId> {
        self.links_of(controller.into())?.pawn
    }

    /// The controller that possesses a pawn.
    pub fn controller_of(&self, pawn: impl Into<NetId>) -> Option<NetId> {
        self.links_of(pawn.into())?.controller
    }

    /// On a server, the connection of the remote player who owns the object. It still answers in
    /// `Game::on_leave`.
    pub fn owning_connection(&self, object: impl Into<NetId>) -> Option<ConnectionId> {
        let object = object.into();
        match self.owning_player_at(self.objects.find(object)?) {
            OwningPlayer::Departed => {
                let leaver = self.players.last_to_leave?;
                leaver
                    .connection
                    .filter(|_| self.player_controller_of(object) == Some(leaver.controller))
            }
            owning_player => owning_player.connection(),
        }
    }

    /// Whether a player at this machine owns the object.
    pub fn is_locally_owned(&self, object: impl Into<NetId>) -> bool {
        self.objects
            .find(object.into())
            .is_some_and(|slot| self.owning_player_at(slot) == OwningPlayer::Local)
    }

    #[inline]
    pub(crate) fn owning_player_at(&self, slot: Slot) -> OwningPlayer {
        self.objects.details(self.objects[slot].actor).owning_player
    }

    pub(super) fn links_of(&self, object: NetId) -> Option<&Links> {
        Some(&self.objects.details(self.objects[self.objects.find(object)?].actor).links)
    }

    /// The actor, then what `next` leads to from it, as long as that is there.
    pub(crate) fn chain(
        &self,
        actor: Slot,
        next: fn(&Links) -> Option<NetId>,
    ) -> impl Iterator<Item = Slot> {
        let step = move |&slot: &Slot| self.objects.find(next(&self.objects.details(slot).links)?);
        // A client's links come from the network, and can be a cycle while updates are under way.
        std::iter::successors(Some(actor), step).take(self.objects.capacity())
    }

    fn find_new_owner(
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

    fn change_owner(&mut self, actor: Slot, owner: Option<Slot>) {
        let old = self.objects.details(actor).links.owner;
        if old != owner.map(|owner| self.objects[owner].id) {
            self.link_owner(actor, owner);
            self.announce_owner(self.objects[actor].id, old);
        } else if owner.is_none() {
            self.set_owning_player(actor, OwningPlayer::Nobody);
        }
    }

    pub(super) fn announce_owner(&mut self, actor: NetId, old: Option<NetId>) {
        let slot = self.objects.find(actor);
        if let Some(slot) = slot.filter(|&slot| self.objects[slot].life == Life::Playing) {
            self.fire(slot, Event::OwnerChanged(old));
            self.announce_controller(actor);
        }
    }

    #[inline]
    pub(crate) fn has_new_controller(&self, actor: Slot) -> bool {
        let details = self.objects.details(actor);
        details.announced_controller != details.links.controller
    }

    /// Runs `unpossessed` and `possessed` by turns, as either may change the controller again.
    pub(crate) fn announce_controller(&mut self, pawn: NetId) {
        while let Some(slot) = self.objects.find(pawn)
            && self.objects[slot].life == Life::Playing
            && self.has_new_controller(slot)
        {
            let details = self.objects.details_mut(slot);
            if let Some(old) = details.announced_controller.take() {
                self.fire(slot, Event::Unpossessed(old));
            } else if let Some(new) = details.links.controller {
                details.announced_controller = Some(new);
                self.fire(slot, Event::Possessed(new));
            }
        }
    }

    /// Sets the owner, and ends any possession of the actor. No callback runs.
    pub(super) fn link_owner(&mut self, actor: Slot, owner: Option<Slot>) {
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

    /// Sets the holder of an actor and of all that it owns, and notes their player.
    pub(super) fn set_owning_player(&mut self, actor: Slot, owning_player: OwningPlayer) {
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
                // A client's copies have their holder from the server.
                pending.extend(self.slots_owned_by(slot).filter(|&it| self.is_original(it)));
            }
        }
    }

    fn slots_owned_by(&self, owner: Slot) -> impl Iterator<Item = Slot> {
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
