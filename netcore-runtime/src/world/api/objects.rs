//! Spawning, destroying, reading and writing objects.

use glam::{Quat, Vec3};

use crate::schema::{Location, TypeInfo};
use crate::wire::{NetId, NetRef};
use crate::world::World;
use crate::world::store::NetRole;
use crate::world::types::{Actor, EndPlay, RefTarget, Replicate, Spawn};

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
        let slot = self.store.prepare_actor(actor, &spawn);
        if !self.is_server() && self.store.details(slot).settings.replicates {
            let why = "a client's actor stays on that client; spawn it on the server, or use `spawn_local`";
            self.store.warn_misuse("spawn", slot, why);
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
        let Some(slot) = self.store.authoritative(object.into(), "destroy") else { return };
        if self.store.details(slot).is_static {
            let why = "a static subobject lasts as long as its actor; use `add_subobject` for one that does not";
            return self.store.warn_misuse("destroy", slot, why);
        }
        self.end_when_free(slot, EndPlay::Destroyed);
    }

    /// The object, unless it is absent, of another type, or in one of its own callbacks.
    #[inline]
    pub fn get<T: RefTarget + ?Sized>(&self, object: NetRef<T>) -> Option<&T> {
        T::__get(self, object.id())
    }

    /// A handle to write to the object through. On a server, what changes is sent.
    ///
    /// Assigning to a field marks the whole object, and a comparison finds what changed. The
    /// handle's `set_x` and `x_mut` mark the field `x` alone, which saves that work.
    #[inline]
    pub fn get_mut<T: RefTarget + ?Sized>(&mut self, object: NetRef<T>) -> Option<T::Handle<'_>> {
        T::__get_mut(self, object.id())
    }

    /// Handles to two objects at once. `None` if either is missing, or if they are the same.
    pub fn get_pair_mut<A: Replicate, B: Replicate>(
        &mut self,
        a: NetRef<A>,
        b: NetRef<B>,
    ) -> Option<(A::Mut<'_>, B::Mut<'_>)> {
        self.store.get_pair_mut(a, b)
    }

    /// Whether the object is in this world, even if it is in one of its callbacks.
    pub fn contains(&self, object: impl Into<NetId>) -> bool {
        self.store.contains(object.into())
    }

    /// Every object of one type.
    pub fn iter<T: Replicate>(&self) -> impl Iterator<Item = (NetRef<T>, &T)> {
        self.store.iter()
    }

    /// A handle to every object of one type. Only those that are written to are marked.
    pub fn iter_mut<T: Replicate>(&mut self) -> impl Iterator<Item = (NetRef<T>, T::Mut<'_>)> {
        self.store.iter_mut()
    }

    /// References to every object of one type, for a loop that needs the world.
    pub fn refs<T: Replicate>(&self) -> Vec<NetRef<T>> {
        self.iter::<T>().map(|(object, _)| object).collect()
    }

    /// The one object of a type. `None` if there is none, or more than one. As in [`World::iter`],
    /// one that is in a callback does not count.
    pub fn single<T: Replicate>(&self) -> Option<NetRef<T>> {
        let mut objects = self.iter::<T>();
        objects.next().filter(|_| objects.next().is_none()).map(|(object, _)| object)
    }

    /// Every actor, of any type.
    pub fn actors(&self) -> impl Iterator<Item = NetId> {
        self.store.living_actors().map(|slot| self.store[slot].id)
    }

    /// Every actor and subobject, of any type.
    pub fn objects(&self) -> impl Iterator<Item = NetId> {
        self.store.living().map(|slot| self.store[slot].id)
    }

    /// The description of an object's type, which has its name.
    pub fn type_of(&self, object: impl Into<NetId>) -> Option<&TypeInfo> {
        self.store.find(object.into()).map(|slot| self.store.type_at(slot))
    }

    /// The value of the actor's `location` field, if it has one.
    pub fn location(&self, actor: impl Into<NetId>) -> Option<Vec3> {
        self.store.location_at(self.store.find_actor(actor.into())?)
    }

    /// Where to draw the actor: its location, as interpolated or predicted if the field is.
    pub fn shown_location(&self, actor: impl Into<NetId>) -> Option<Vec3> {
        self.store.location_field(actor.into()).map(Location::shown_location)
    }

    /// How to turn the actor when drawing it, if its `location` field has a rotation.
    pub fn shown_rotation(&self, actor: impl Into<NetId>) -> Option<Quat> {
        self.store.location_field(actor.into())?.shown_rotation()
    }

    /// What the object is on this machine. A subobject has its actor's role.
    pub fn role(&self, object: impl Into<NetId>) -> NetRole {
        self.store.find(object.into()).map_or(NetRole::None, |slot| self.store.role_at(slot))
    }

    /// Whether this machine has the original of the object.
    pub fn has_authority(&self, object: impl Into<NetId>) -> bool {
        self.role(object) == NetRole::Authority
    }

    /// What the object is on the other side: on a server, its role on its owner's client or else
    /// on any client. [`NetRole::None`] for an object that does not replicate.
    pub fn remote_role(&self, object: impl Into<NetId>) -> NetRole {
        self.store.remote_role(object.into())
    }
}
