//! How objects enter and leave the world.

use std::any::TypeId;

use smallvec::SmallVec;

use super::objects::Details;
use super::{
    Actor, Change, ConnectionId, EndPlay, Event, Life, Origin, OwningPlayer, Spawn, Touch, World,
};
use crate::schema::{Stored, TypeIndex, TypeKind};
use crate::wire::{NetId, NetRef, Slot};

impl World {
    /// Adds an actor, and runs its `begin_play`. From a server, it replicates.
    ///
    /// On a client the actor stays on that machine, with a warning; [`World::spawn_local`] says
    /// that this is meant.
    ///
    /// # Panics
    /// If the `Game` does not list the type.
    #[track_caller]
    pub fn spawn<T: Actor>(&mut self, actor: T) -> NetRef<T> {
        self.spawn_with(actor, Spawn::new())
    }

    /// As [`World::spawn`], with an owner and the like in place before `begin_play`.
    ///
    /// # Panics
    /// If the `Game` does not list the type, or has no level of the name in `spawn`.
    #[track_caller]
    pub fn spawn_with<T: Actor>(&mut self, actor: T, spawn: Spawn) -> NetRef<T> {
        let slot = self.prepare_actor(actor, &spawn);
        if !self.is_server() && self.objects.details(slot).settings.replicates {
            let why = "a client's actor stays on that client; spawn it on the server, or use `spawn_local`";
            self.warn_misuse("spawn", slot, why);
        }
        self.begin(slot).cast()
    }

    /// Adds an actor that stays on this machine, such as an effect.
    ///
    /// # Panics
    /// If the `Game` does not list the type.
    #[track_caller]
    pub fn spawn_local<T: Actor>(&mut self, actor: T) -> NetRef<T> {
        self.spawn_with(actor, Spawn::new().settings(T::settings().replicates(false)))
    }

    /// Removes an actor with its subobjects, or a dynamic subobject with those below it.
    ///
    /// If the object is in a callback, it goes when that has returned. On a client, destroying a
    /// server's object only logs a warning.
    pub fn destroy(&mut self, object: impl Into<NetId>) {
        let Some(slot) = self.authoritative(object.into(), "destroy") else { return };
        if self.objects.details(slot).is_static {
            let why = "a static subobject lasts as long as its actor; use `add_subobject` for one that does not";
            return self.warn_misuse("destroy", slot, why);
        }
        self.end_when_free(slot, EndPlay::Destroyed);
    }

    /// Spawns a player's controller on a server.
    #[track_caller]
    pub(crate) fn add_player<T: Actor>(
        &mut self,
        controller: T,
        connection: Option<ConnectionId>,
    ) -> Slot {
        let slot = self.prepare_actor(controller, &Spawn::new());
        self.enrol(slot, connection);
        self.set_owning_player(slot, connection.map_or(OwningPlayer::Local, OwningPlayer::Remote));
        slot
    }

    /// Adds an actor, short of beginning play.
    #[track_caller]
    pub(super) fn prepare_actor<T: Actor>(&mut self, actor: T, spawn: &Spawn) -> Slot {
        let class = self.catalog.require(TypeId::of::<T>(), T::NAME, TypeKind::Actor);
        let level = spawn.level.as_deref().map(|name| self.require_level(name));
        let slot = self.insert_actor(None, class, Some(Box::new(actor)), Origin::Spawned);
        let details = self.objects.details_mut(slot);
        details.settings = spawn.settings.unwrap_or(details.settings);
        details.links.instigator = spawn.instigator;
        details.level = level;
        let statics = self.static_subobjects(class);
        self.insert_statics(slot, statics, || None);
        if let Some(owner) = spawn.owner.and_then(|owner| self.objects.find(owner)) {
            self.link_owner(slot, Some(self.objects[owner].actor));
        }
        slot
    }

    pub(super) fn insert_actor(
        &mut self,
        id: Option<NetId>,
        class: TypeIndex,
        value: Option<Stored>,
        origin: Origin,
    ) -> Slot {
        let slot = self.insert_object(id, class, value, origin);
        self.objects.details_mut(slot).settings = (self.catalog[class].settings)();
        self.touch(slot, Touch::SPAWNED);
        slot
    }

    pub(super) fn insert_object(
        &mut self,
        id: Option<NetId>,
        class: TypeIndex,
        value: Option<Stored>,
        origin: Origin,
    ) -> Slot {
        let slot = self.objects.insert(id, class);
        let occupant = (self.objects[slot].id, slot);
        self.objects[slot].row = self.columns[class.index()].insert(value, occupant);
        self.objects.details_mut(slot).origin = origin;
        self.marks.cover(slot);
        self.list_for_role(slot);
        self.remember_for_server_notifies(slot);
        slot
    }

    /// Begins play for an object and those below it that have not, those first.
    pub(crate) fn begin(&mut self, slot: Slot) -> NetId {
        let id = self.objects[slot].id;
        if self.objects.details(slot).parts.is_empty() {
            self.begin_alone(slot);
            return id;
        }
        let mut subtree = self.subtree_ids(slot);
        subtree.rotate_left(1);
        for member in subtree {
            if let Some(slot) = self.objects.find(member) {
                self.begin_alone(slot);
            }
        }
        id
    }

    fn begin_alone(&mut self, slot: Slot) {
        if self.objects[slot].life == Life::Arriving {
            self.objects[slot].life = Life::Playing;
            self.feed.push(Change::Spawned(self.objects[slot].id));
            self.fire(slot, Event::BeginPlay);
        }
    }

    /// Ends play for an object and those below it, none of which is busy.
    pub(super) fn end(&mut self, slot: Slot, reason: EndPlay) {
        if self.objects[slot].life == Life::Ending {
            return;
        }
        let mut playing: SmallVec<[Slot; 4]> = self.subtree(slot).collect();
        playing.retain(|&mut member| {
            std::mem::replace(&mut self.objects[member].life, Life::Ending) == Life::Playing
        });
        for member in playing {
            self.fire(member, Event::EndPlay(reason));
            self.feed.push(Change::Removed(self.objects[member].id, reason));
        }
        self.remove(slot);
    }

    fn remove(&mut self, slot: Slot) {
        let subtree: SmallVec<[Slot; 4]> = self.subtree(slot).collect();
        let actor = self.objects[slot].actor;
        let orphans = if actor == slot { self.unlink(actor) } else { Vec::new() };
        let id = self.objects[slot].id;
        if actor == slot {
            // Its subobjects stay listed, as they are part of its final state.
            self.touch(actor, Touch::DESTROYED);
        } else {
            self.unlist_parts(&subtree);
            self.touch(actor, Touch::STRUCTURE);
        }
        subtree.iter().for_each(|&member| self.unlist_late_part(member));
        for member in subtree {
            self.objects[member].life = Life::Dead;
            self.columns[self.objects[member].class.index()].vacate(self.objects[member].row);
            for &group in &self.objects.details(member).groups {
                self.groups.remove(group, member);
            }
            if self.is_server() {
                self.journal.dead.push(member);
            } else {
                self.free_dead(member);
                self.objects.release(member);
            }
        }
        for orphan in orphans {
            self.announce_owner(orphan, Some(id));
        }
    }

    /// Drops what is left of a dead object.
    pub(crate) fn free_dead(&mut self, slot: Slot) {
        self.columns[self.objects[slot].class.index()].free(self.objects[slot].row);
        *self.objects.details_mut(slot) = Details::default();
        self.marks.clear(slot);
        self.server_notifies.forget(slot);
    }

    /// Ends play for every actor that `is_ending` picks.
    pub(crate) fn end_all(&mut self, reason: EndPlay, is_ending: impl Fn(&World, Slot) -> bool) {
        let actors = self.objects.living_actors().filter(|&slot| is_ending(self, slot));
        for id in actors.map(|slot| self.objects[slot].id).collect::<Vec<_>>() {
            if let Some(slot) = self.objects.find(id) {
                self.end_when_free(slot, reason);
            }
        }
    }
}
