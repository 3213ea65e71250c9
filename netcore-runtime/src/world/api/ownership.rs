//! Owners, possession, and the other links between actors.

use crate::wire::{NetId, Slot};
use crate::world::World;
use crate::world::players::ConnectionId;
use crate::world::store::OwningPlayer;

impl World {
    /// Gives `actor` to `owner`. The player at the top of its chain of owners may call its `server`
    /// RPCs, and gets its `client` RPCs and its `OwnerOnly` fields.
    ///
    /// It is refused with a warning if it would make a cycle, or if `actor` is a player's controller.
    pub fn set_owner(&mut self, actor: impl Into<NetId>, owner: impl Into<NetId>) {
        if let Some((actor, owner)) =
            self.store.find_new_owner(actor.into(), owner.into(), "set_owner")
        {
            self.change_owner(actor, Some(owner));
        }
    }

    /// Leaves `actor` without an owner, and so without a controller.
    pub fn clear_owner(&mut self, actor: impl Into<NetId>) {
        let actor = self.store.authoritative_actor(actor.into(), "clear_owner");
        if let Some(actor) = actor.filter(|&actor| !self.store.details(actor).is_player) {
            self.change_owner(actor, None);
        }
    }

    fn change_owner(&mut self, actor: Slot, owner: Option<Slot>) {
        let old = self.store.details(actor).links.owner;
        if old != owner.map(|owner| self.store[owner].id) {
            self.store.link_owner(actor, owner);
            self.announce_owner(self.store[actor].id, old);
        } else if owner.is_none() {
            self.store.set_owning_player(actor, OwningPlayer::Nobody);
        }
    }

    /// Makes `controller` the owner of `pawn`, and lets go of the pawn that it had. On that player's
    /// client the pawn becomes an autonomous proxy. Any actor can be the controller, as for an AI.
    pub fn possess(&mut self, controller: impl Into<NetId>, pawn: impl Into<NetId>) {
        let found = self.store.find_new_owner(pawn.into(), controller.into(), "possess");
        let Some((pawn, controller)) = found else { return };
        let pawn_id = self.store[pawn].id;
        let controller_id = self.store[controller].id;
        let previous = self.store.details(controller).links.pawn;
        if !self.store.is_original(controller) || previous == Some(pawn_id) {
            return;
        }
        let old_owner = self.store.details(pawn).links.owner;
        self.store.link_pawn(controller, pawn);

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
        let controller = self.store.authoritative_actor(controller.into(), "unpossess");
        if let Some(pawn) = controller.and_then(|slot| self.store.details(slot).links.pawn) {
            self.clear_owner(pawn);
        }
    }

    /// Makes an actor that is not possessed an autonomous proxy on its owner's client, or stops that.
    pub fn set_autonomous(&mut self, actor: impl Into<NetId>, autonomous: bool) {
        self.store.set_autonomous(actor.into(), autonomous);
    }

    /// The object's owner. On a client, the id of an owner that is not there resolves to nothing.
    pub fn owner(&self, object: impl Into<NetId>) -> Option<NetId> {
        self.store.links_of(object.into())?.owner
    }

    /// The actors on this machine that `owner` owns directly.
    pub fn owned_by(&self, owner: impl Into<NetId>) -> Vec<NetId> {
        self.store.owned_by(owner.into())
    }

    /// The pawn that a controller possesses.
    pub fn pawn_of(&self, controller: impl Into<NetId>) -> Option<NetId> {
        self.store.links_of(controller.into())?.pawn
    }

    /// The controller that possesses a pawn.
    pub fn controller_of(&self, pawn: impl Into<NetId>) -> Option<NetId> {
        self.store.links_of(pawn.into())?.controller
    }

    /// On a server, the connection of the remote player who owns the object. It still answers in
    /// `Game::on_leave`.
    pub fn owning_connection(&self, object: impl Into<NetId>) -> Option<ConnectionId> {
        self.players.connection_of(&self.store, object.into())
    }

    /// Whether a player at this machine owns the object.
    pub fn is_locally_owned(&self, object: impl Into<NetId>) -> bool {
        self.store
            .find(object.into())
            .is_some_and(|slot| self.store.owning_player_at(slot) == OwningPlayer::Local)
    }

    /// Names the pawn that caused an actor, such as who fired a rocket. The actor is always relevant
    /// to a player who views that pawn.
    pub fn set_instigator(&mut self, actor: impl Into<NetId>, instigator: impl Into<NetId>) {
        self.store.set_instigator(actor.into(), instigator.into());
    }

    /// Leaves the actor without an instigator.
    pub fn clear_instigator(&mut self, actor: impl Into<NetId>) {
        self.store.clear_instigator(actor.into());
    }

    /// The pawn that caused an actor. It may be gone by now.
    pub fn instigator(&self, actor: impl Into<NetId>) -> Option<NetId> {
        self.store.links_of(actor.into())?.instigator
    }

    /// Makes `actor` relevant to whoever `parent` is. It does not move the actor. A cycle is refused
    /// with a warning.
    pub fn attach(&mut self, actor: impl Into<NetId>, parent: impl Into<NetId>) {
        self.store.attach(actor.into(), parent.into());
    }

    /// Undoes [`World::attach`].
    pub fn detach(&mut self, actor: impl Into<NetId>) {
        self.store.detach(actor.into());
    }

    /// The actor that this one is attached to.
    pub fn attached_to(&self, actor: impl Into<NetId>) -> Option<NetId> {
        self.store.links_of(actor.into())?.attached_to
    }

    /// A hidden actor that does not collide is relevant only to its owner and the like. The flag
    /// replicates, for a renderer to read.
    pub fn set_hidden(&mut self, actor: impl Into<NetId>, hidden: bool) {
        self.store.set_hidden(actor.into(), hidden);
    }

    /// Whether the actor is hidden.
    pub fn is_hidden(&self, actor: impl Into<NetId>) -> bool {
        self.store.links_of(actor.into()).is_some_and(|links| links.hidden)
    }
}
