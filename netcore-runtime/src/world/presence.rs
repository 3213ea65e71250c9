//! What game code says about how one actor replicates: its settings, its sleep, and the facts that
//! relevancy reads.

use super::{ActorSettings, Dormancy, Touch, World};
use crate::wire::{NetId, Slot};

impl World {
    /// The actor's settings on this machine.
    pub fn settings(&self, actor: impl Into<NetId>) -> Option<ActorSettings> {
        Some(self.objects.details(self.objects[self.objects.find(actor.into())?].actor).settings)
    }

    /// Changes one actor's settings: `world.configure(id, |settings| settings.priority(5.0))`.
    pub fn configure(
        &mut self,
        actor: impl Into<NetId>,
        change: impl FnOnce(ActorSettings) -> ActorSettings,
    ) {
        let Some(actor) = self.authoritative_actor(actor.into(), "configure") else { return };
        let old = self.objects.details(actor).settings;
        let mut new = change(old);
        if old.dormancy == Dormancy::Never && new.is_dormant() {
            let why =
                "its dormancy is `Never`, so it stays awake; set `Awake` first if it should sleep";
            self.warn_misuse("set_dormancy", actor, why);
            new.dormancy = Dormancy::Never;
        }
        if new == old {
            return;
        }
        self.objects.details_mut(actor).settings = new;
        self.touch(actor, Touch::SETTINGS);
        if new.replicates_physics != old.replicates_physics
            || new.replicates_movement != old.replicates_movement
        {
            self.touch(actor, Touch::STRUCTURE);
        }
        // It must not sit out a wait that the old rate set.
        if new.periods().1 < old.periods().1 {
            self.touch(actor, Touch::FORCE_UPDATE);
        }
        // Writes from before it sleeps are sent, and so are those held while it slept.
        if (new.dormancy, new.manual_flush) != (old.dormancy, old.manual_flush) {
            self.touch(actor, Touch::FLUSHED);
        }
    }

    /// Starts or stops replicating an actor. Stopping freezes the clients' copies, which still end
    /// when the actor is destroyed.
    pub fn set_replicates(&mut self, actor: impl Into<NetId>, replicates: bool) {
        let Some(actor) = self.authoritative_actor(actor.into(), "set_replicates") else { return };
        if replicates && self.objects.details(actor).torn_off {
            let why = "it is torn off, which is for good; spawn a new actor";
            return self.warn_misuse("set_replicates", actor, why);
        }
        self.configure(self.objects[actor].id, |settings| settings.replicates(replicates));
    }

    /// Whether this is a server, and the actor is sent from it.
    pub fn replicates(&self, actor: impl Into<NetId>) -> bool {
        let slot = self.objects.find(actor.into());
        self.is_server() && slot.is_some_and(|slot| self.replicates_at(self.objects[slot].actor))
    }

    /// Sends the actor's state one last time, and makes each client's copy that client's own, with
    /// the role `Authority`. The server's actor goes on as a local one.
    pub fn tear_off(&mut self, actor: impl Into<NetId>) {
        let Some(actor) = self.authoritative_actor(actor.into(), "tear_off") else { return };
        if self.objects.details(actor).is_player {
            return self.warn_misuse("tear_off", actor, "a player's controller cannot be torn off");
        }
        if !self.objects.details(actor).torn_off {
            self.touch(actor, Touch::TORN_OFF | Touch::FLUSHED);
        }
    }

    /// The send that tells clients of the tear-off is done.
    pub(crate) fn finish_tear_off(&mut self, actor: Slot) {
        self.objects.details_mut(actor).torn_off = true;
        self.touch(actor, Touch::SETTINGS);
    }

    /// A torn-off actor replicates up to the send that says so.
    #[inline]
    pub(crate) fn replicates_at(&self, actor: Slot) -> bool {
        let details = self.objects.details(actor);
        details.settings.replicates && !details.torn_off
    }

    /// Puts the actor to sleep, or wakes it.
    pub fn set_dormancy(&mut self, actor: impl Into<NetId>, dormancy: Dormancy) {
        self.configure(actor, |settings| settings.dormancy(dormancy));
    }

    /// Whether the actor sleeps.
    pub fn dormancy(&self, actor: impl Into<NetId>) -> Option<Dormancy> {
        self.settings(actor).map(|settings| settings.dormancy)
    }

    /// Sends a sleeping actor's changes at the next send. Only `manual_flush` actors need it.
    pub fn flush_dormancy(&mut self, actor: impl Into<NetId>) {
        self.order(actor.into(), "flush_dormancy", Touch::FLUSHED);
    }

    /// Sends the actor's changes at the next send, whatever its update rate, and even if it sleeps.
    pub fn force_update(&mut self, actor: impl Into<NetId>) {
        self.order(actor.into(), "force_update", Touch::FORCE_UPDATE | Touch::FLUSHED);
    }

    /// Makes the actor relevant to everyone who has its level, for the length of the grace time.
    pub fn force_relevant(&mut self, actor: impl Into<NetId>) {
        self.order(actor.into(), "force_relevant", Touch::FORCE_RELEVANT);
    }

    fn order(&mut self, actor: NetId, operation: &'static str, touch: Touch) {
        if let Some(actor) = self.authoritative_actor(actor, operation) {
            self.touch(actor, touch);
        }
    }

    /// Names the pawn that caused an actor, such as who fired a rocket. The actor is always relevant
    /// to a player who views that pawn.
    pub fn set_instigator(&mut self, actor: impl Into<NetId>, instigator: impl Into<NetId>) {
        let actor = self.authoritative_actor(actor.into(), "set_instigator");
        if let (Some(actor), Some(instigator)) = (actor, self.actor_of(instigator)) {
            self.edit_links(actor, |links| links.instigator = Some(instigator));
        }
    }

    /// Leaves the actor without an instigator.
    pub fn clear_instigator(&mut self, actor: impl Into<NetId>) {
        if let Some(actor) = self.authoritative_actor(actor.into(), "clear_instigator") {
            self.edit_links(actor, |links| links.instigator = None);
        }
    }

    /// The pawn that caused an actor. It may be gone by now.
    pub fn instigator(&self, actor: impl Into<NetId>) -> Option<NetId> {
        self.links_of(actor.into())?.instigator
    }

    /// Makes `actor` relevant to whoever `parent` is. It does not move the actor. A cycle is refused
    /// with a warning.
    pub fn attach(&mut self, actor: impl Into<NetId>, parent: impl Into<NetId>) {
        let Some(actor) = self.authoritative_actor(actor.into(), "attach") else { return };
        let Some(parent) = self.objects.find(parent.into()) else { return };
        let parent = self.objects[parent].actor;
        if self.leads_to(parent, actor, |links| links.attached_to) {
            let why = "it would be attached to itself, so nothing was changed; detach the other actor first";
            return self.warn_misuse("attach", actor, why);
        }
        let parent = self.objects[parent].id;
        self.edit_links(actor, |links| links.attached_to = Some(parent));
    }

    /// Undoes [`World::attach`].
    pub fn detach(&mut self, actor: impl Into<NetId>) {
        if let Some(actor) = self.authoritative_actor(actor.into(), "detach") {
            self.edit_links(actor, |links| links.attached_to = None);
        }
    }

    /// The actor that this one is attached to.
    pub fn attached_to(&self, actor: impl Into<NetId>) -> Option<NetId> {
        self.links_of(actor.into())?.attached_to
    }

    /// A hidden actor that does not collide is relevant only to its owner and the like. The flag
    /// replicates, for a renderer to read.
    pub fn set_hidden(&mut self, actor: impl Into<NetId>, hidden: bool) {
        if let Some(actor) = self.authoritative_actor(actor.into(), "set_hidden") {
            self.edit_links(actor, |links| links.hidden = hidden);
        }
    }

    /// Whether the actor is hidden.
    pub fn is_hidden(&self, actor: impl Into<NetId>) -> bool {
        self.links_of(actor.into()).is_some_and(|links| links.hidden)
    }
}
