//! What a callback gets beside `self`.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use glam::Vec3;

use super::actor::{Actor, Subobject};
use super::event::Hook;
use super::interface::RefTarget;
use super::settings::{ActorSettings, Dormancy};
use super::spawn::Spawn;
use crate::schema::{Cond, TypeKind};
use crate::wire::{LastingRef, NetId, NetRef};
use crate::world::World;
use crate::world::calls::{RpcTarget, Sender};
use crate::world::store::{CustomField, DynamicField, Group, MoveSubobjectError, NetRole};

/// The world, as seen from a callback of a `T`.
///
/// It derefs to [`World`], and repeats the methods that take an id, so that
/// `ctx.destroy(ctx.this())` and the like pass the borrow checker.
pub struct Ctx<'w, T> {
    world: &'w mut World,
    this: NetId,
    caller: Option<NetId>,
    object: PhantomData<fn() -> T>,
}

impl<'w, T> Ctx<'w, T> {
    #[inline]
    pub(in crate::world) fn new(world: &'w mut World, this: NetId, caller: Option<NetId>) -> Self {
        Self { world, this, caller, object: PhantomData }
    }

    /// The object whose callback this is.
    #[inline]
    pub fn this(&self) -> NetRef<T> {
        self.this.cast()
    }

    /// The world, without this object: use `self` for that.
    #[inline]
    pub fn world(&mut self) -> &mut World {
        self.world
    }

    /// This object's role on this machine.
    pub fn role(&self) -> NetRole {
        self.world.role(self.this)
    }

    /// The senders of this object's RPCs. A call that runs here does so when this callback returns.
    #[must_use = "nothing is called until one of its methods is"]
    pub fn rpc(&self) -> T::Calls<'_>
    where
        T: RpcTarget,
    {
        self.rpc_as::<T>()
    }

    /// As [`Ctx::rpc`], for the RPCs that this object has from a trait or from a flattened struct:
    /// `ctx.rpc_as::<dyn Breakable>().hit(4)`.
    #[must_use = "nothing is called until one of its methods is"]
    pub fn rpc_as<U: RpcTarget + ?Sized>(&self) -> U::Calls<'_> {
        self.senders::<U>(None)
    }

    /// As [`Ctx::rpc`], but a multicast goes only to the clients in `group`.
    #[must_use = "nothing is called until one of its methods is"]
    pub fn rpc_to_group(&self, group: Group) -> T::Calls<'_>
    where
        T: RpcTarget,
    {
        self.senders::<T>(Some(group))
    }

    fn senders<U: RpcTarget + ?Sized>(&self, group: Option<Group>) -> U::Calls<'_> {
        U::calls(Sender::from_callback(self.world, self.this, group))
    }

    /// In the body of a `server` RPC, the controller of the player who called it.
    pub(in crate::world) fn caller_id(&self) -> Option<NetId> {
        self.caller
    }

    /// Notes that the default of `hook` in the trait for `kind` has run. A type may implement both
    /// traits, and call one's default from the other's override.
    pub(in crate::world) fn note_default(&mut self, kind: TypeKind, hook: Hook)
    where
        T: 'static,
    {
        self.world.note_default_hook(TypeId::of::<T>(), kind, hook);
    }
}

/// What `ctx` is in the default body of an RPC of the trait `U`, which runs on a `T`. It derefs to
/// [`Ctx`], but its `rpc` has the RPCs of the trait.
pub struct TraitCtx<'c, 'w, T, U: ?Sized> {
    ctx: &'c mut Ctx<'w, T>,
    interface: PhantomData<fn(&U)>,
}

impl<'c, 'w, T, U: RpcTarget + ?Sized> TraitCtx<'c, 'w, T, U> {
    /// Wraps the context that the body was given.
    pub fn new(ctx: &'c mut Ctx<'w, T>) -> Self {
        Self { ctx, interface: PhantomData }
    }

    /// As [`Ctx::rpc`].
    #[must_use = "nothing is called until one of its methods is"]
    pub fn rpc(&self) -> U::Calls<'_> {
        self.ctx.senders::<U>(None)
    }

    /// As [`Ctx::rpc_to_group`].
    #[must_use = "nothing is called until one of its methods is"]
    pub fn rpc_to_group(&self, group: Group) -> U::Calls<'_> {
        self.ctx.senders::<U>(Some(group))
    }
}

impl<'w, T, U: ?Sized> Deref for TraitCtx<'_, 'w, T, U> {
    type Target = Ctx<'w, T>;

    fn deref(&self) -> &Ctx<'w, T> {
        self.ctx
    }
}

impl<'w, T, U: ?Sized> DerefMut for TraitCtx<'_, 'w, T, U> {
    fn deref_mut(&mut self) -> &mut Ctx<'w, T> {
        self.ctx
    }
}

macro_rules! repeat {
    ($($methods:tt)+) => {
        impl<T> Ctx<'_, T> {
            repeat_methods!($($methods)+);
        }

        impl<T, I: ?Sized> TraitCtx<'_, '_, T, I> {
            repeat_methods!($($methods)+);
        }
    };
}

macro_rules! repeat_methods {
    ($($name:ident $([$($generics:tt)+])? ($($arg:ident: $ty:ty),*) $(-> $result:ty)?;)+) => {$(
        #[doc = concat!("As [`World::", stringify!($name), "`].")]
        #[inline]
        #[track_caller]
        pub fn $name $(<$($generics)+>)? (&mut self, $($arg: $ty),*) $(-> $result)? {
            self.world().$name($($arg),*)
        }
    )+};
}

repeat! {
    get_mut[U: RefTarget + ?Sized](object: NetRef<U>) -> Option<U::Handle<'_>>;
    spawn[U: Actor](actor: U) -> NetRef<U>;
    spawn_with[U: Actor](actor: U, spawn: Spawn) -> NetRef<U>;
    spawn_local[U: Actor](actor: U) -> NetRef<U>;
    destroy(object: impl Into<NetId>);
    add_subobject[U: Subobject](parent: impl Into<NetId>, value: U) -> NetRef<U>;
    move_subobject(subobject: impl Into<NetId>, parent: impl Into<NetId>) -> Result<(), MoveSubobjectError>;
    set_subobject_condition(subobject: impl Into<NetId>, cond: Cond);
    set_owner(actor: impl Into<NetId>, owner: impl Into<NetId>);
    clear_owner(actor: impl Into<NetId>);
    possess(controller: impl Into<NetId>, pawn: impl Into<NetId>);
    unpossess(controller: impl Into<NetId>);
    set_autonomous(actor: impl Into<NetId>, autonomous: bool);
    kick(object: impl Into<NetId>, message: impl Into<String>);
    set_view_target(controller: impl Into<NetId>, target: impl Into<NetId>);
    clear_view_target(controller: impl Into<NetId>);
    set_view_direction(controller: impl Into<NetId>, direction: Vec3);
    configure(actor: impl Into<NetId>, change: impl FnOnce(ActorSettings) -> ActorSettings);
    set_replicates(actor: impl Into<NetId>, replicates: bool);
    tear_off(actor: impl Into<NetId>);
    set_dormancy(actor: impl Into<NetId>, dormancy: Dormancy);
    flush_dormancy(actor: impl Into<NetId>);
    force_update(actor: impl Into<NetId>);
    force_relevant(actor: impl Into<NetId>);
    set_instigator(actor: impl Into<NetId>, instigator: impl Into<NetId>);
    clear_instigator(actor: impl Into<NetId>);
    attach(actor: impl Into<NetId>, parent: impl Into<NetId>);
    detach(actor: impl Into<NetId>);
    set_hidden(actor: impl Into<NetId>, hidden: bool);
    set_field_active(object: impl Into<NetId>, field: CustomField, active: bool);
    set_field_condition(object: impl Into<NetId>, field: DynamicField, cond: Cond);
    join_group(object: impl Into<NetId>, group: Group);
    leave_group(object: impl Into<NetId>, group: Group);
    lasting_ref[U: ?Sized](object: NetRef<U>) -> LastingRef<U>;
}

impl<T> Deref for Ctx<'_, T> {
    type Target = World;

    #[inline]
    fn deref(&self) -> &World {
        self.world
    }
}

impl<T> DerefMut for Ctx<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut World {
        self.world
    }
}

impl<T> fmt::Debug for Ctx<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ctx").field("this", &self.this()).finish_non_exhaustive()
    }
}
