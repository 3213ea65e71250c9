//! What game code says about how an object replicates: settings, dormancy, conditions and groups.

use crate::schema::Cond;
use crate::wire::NetId;
use crate::world::World;
use crate::world::store::{CustomField, DynamicField, Group, Touch};
use crate::world::types::{ActorSettings, Dormancy};

impl World {
    /// The actor's settings on this machine.
    pub fn settings(&self, actor: impl Into<NetId>) -> Option<ActorSettings> {
        Some(self.store.details(self.store.find_actor(actor.into())?).settings)
    }

    /// Changes one actor's settings: `world.configure(id, |settings| settings.priority(5.0))`.
    pub fn configure(
        &mut self,
        actor: impl Into<NetId>,
        change: impl FnOnce(ActorSettings) -> ActorSettings,
    ) {
        self.store.configure(actor.into(), change);
    }

    /// Starts or stops replicating an actor. Stopping freezes the clients' copies, which still end
    /// when the actor is destroyed.
    pub fn set_replicates(&mut self, actor: impl Into<NetId>, replicates: bool) {
        self.store.set_replicates(actor.into(), replicates);
    }

    /// Whether this is a server, and the actor is sent from it.
    pub fn replicates(&self, actor: impl Into<NetId>) -> bool {
        let slot = self.store.find(actor.into());
        self.is_server()
            && slot.is_some_and(|slot| self.store.replicates_at(self.store[slot].actor))
    }

    /// Sends the actor's state one last time, and makes each client's copy that client's own, with
    /// the role `Authority`. The server's actor goes on as a local one.
    pub fn tear_off(&mut self, actor: impl Into<NetId>) {
        self.store.tear_off(actor.into());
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
        self.store.order(actor.into(), "flush_dormancy", Touch::FLUSHED);
    }

    /// Sends the actor's changes at the next send, whatever its update rate, and even if it sleeps.
    pub fn force_update(&mut self, actor: impl Into<NetId>) {
        self.store.order(actor.into(), "force_update", Touch::FORCE_UPDATE | Touch::FLUSHED);
    }

    /// Makes the actor relevant to everyone who has its level, for the length of the grace time.
    pub fn force_relevant(&mut self, actor: impl Into<NetId>) {
        self.store.order(actor.into(), "force_relevant", Touch::FORCE_RELEVANT);
    }

    /// Switches a `Custom` field of one object on or off. While it is off, nobody is sent it.
    pub fn set_field_active(&mut self, object: impl Into<NetId>, field: CustomField, active: bool) {
        self.store.set_field_active(object.into(), field, active);
    }

    /// Sets the condition of a `Dynamic` field of one object.
    pub fn set_field_condition(
        &mut self,
        object: impl Into<NetId>,
        field: DynamicField,
        cond: Cond,
    ) {
        self.store.set_field_condition(object.into(), field, cond);
    }

    /// Sets who gets a subobject, those below it and their RPCs. A dynamic subobject is removed
    /// from a client that stops qualifying; a static one freezes.
    pub fn set_subobject_condition(&mut self, subobject: impl Into<NetId>, cond: Cond) {
        self.store.set_subobject_condition(subobject.into(), cond);
    }

    /// Adds an actor, a subobject or a player's controller to a group. An object's `NetGroup`
    /// fields go to the players who share a group with that very object.
    pub fn join_group(&mut self, object: impl Into<NetId>, group: Group) {
        self.store.join_group(object.into(), group);
    }

    /// Takes an object out of a group.
    pub fn leave_group(&mut self, object: impl Into<NetId>, group: Group) {
        self.store.leave_group(object.into(), group);
    }

    /// The groups that an object is in. Only the server knows them.
    pub fn groups(&self, object: impl Into<NetId>) -> &[Group] {
        self.store.groups(object.into())
    }

    /// Whether an object is in a group. Only the server knows.
    pub fn is_in_group(&self, object: impl Into<NetId>, group: Group) -> bool {
        self.store.is_in_group(object.into(), group)
    }

    /// The controllers and other objects that are in a group. Only the server knows them.
    pub fn members_of(&self, group: Group) -> Vec<NetId> {
        self.store.group_members(group).map(|slot| self.store[slot].id).collect()
    }
}
