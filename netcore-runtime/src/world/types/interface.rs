//! References to objects by a trait that their types implement.

use std::any::{Any, TypeId};
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::actor::Replicate;
use crate::wire::{NetId, NetRef};
use crate::world::ObjectHandle;
use crate::world::World;
use crate::world::calls::RpcEntry;
use crate::world::store::Tracked;

/// What a [`NetRef`] can be resolved to: a struct that derives `Replicate`, or an [`Interface`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not derive `Replicate`",
    note = "add `#[derive(Replicate)]` to the struct, or for a `dyn`, put `#[rpcs]` on the trait"
)]
pub trait RefTarget: 'static {
    /// What `World::get_mut` gives: `Replicate::Mut` for a struct, and [`TraitMut`] for a trait.
    type Handle<'w>: DerefMut<Target = Self>;

    #[doc(hidden)]
    fn __get(world: &World, object: NetId) -> Option<&Self>;

    #[doc(hidden)]
    fn __get_mut(world: &mut World, object: NetId) -> Option<Self::Handle<'_>>;

    /// As `__get_mut`, for an object that has just been looked up.
    #[doc(hidden)]
    fn __get_mut_found(world: &mut World, object: ObjectHandle) -> Option<Self::Handle<'_>> {
        Self::__get_mut(world, object.id())
    }
}

#[diagnostic::do_not_recommend]
impl<T: Replicate> RefTarget for T {
    type Handle<'w> = T::Mut<'w>;

    #[inline]
    fn __get(world: &World, object: NetId) -> Option<&T> {
        world.store.get(object.cast())
    }

    #[inline]
    fn __get_mut(world: &mut World, object: NetId) -> Option<T::Mut<'_>> {
        world.store.get_mut::<T>(object.cast())
    }

    #[inline]
    fn __get_mut_found(world: &mut World, object: ObjectHandle) -> Option<T::Mut<'_>> {
        world.store.get_mut_at::<T>(object.place.slot)
    }
}

/// The `dyn` of a trait that has `#[rpcs]`. Its items are for generated code.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the `dyn` of an `#[rpcs]` trait",
    note = "put `#[rpcs]` on the trait, which needs no RPC for that, and write `dyn Trait` here"
)]
pub trait Interface: 'static {
    /// The trait's name.
    const NAME: &'static str;

    #[doc(hidden)]
    fn find(world: &World, object: NetId) -> Option<&Self> {
        world.store.get_as(object)
    }

    #[doc(hidden)]
    fn find_mut(world: &mut World, object: NetId) -> Option<TraitMut<'_, Self>> {
        world.store.get_mut_as(object).map(TraitMut)
    }
}

/// Says that `T` implements the trait whose `dyn` this is. `#[rpcs]` implements it.
#[diagnostic::on_unimplemented(
    message = "`{T}` cannot be used as `{Self}`",
    note = "implement the trait for `{T}`, and see that the trait has `#[rpcs]`"
)]
pub trait ImplementedBy<T>: Interface {
    #[doc(hidden)]
    const RPCS: &'static [RpcEntry];

    #[doc(hidden)]
    fn upcast(object: &T) -> &Self;

    #[doc(hidden)]
    fn upcast_mut(object: &mut T) -> &mut Self;
}

impl<T> NetRef<T> {
    /// This reference as one to a trait that `T` implements: `barrel.upcast::<dyn Breakable>()`.
    pub fn upcast<U: ImplementedBy<T> + ?Sized>(self) -> NetRef<U> {
        self.id().cast()
    }
}

/// What `World::get_mut` gives for a `NetRef<dyn Trait>`. Writing through it marks the whole object.
pub struct TraitMut<'w, U: ?Sized>(Tracked<'w, U>);

impl<U: ?Sized> Deref for TraitMut<'_, U> {
    type Target = U;

    fn deref(&self) -> &U {
        self.0.get()
    }
}

impl<U: ?Sized> DerefMut for TraitMut<'_, U> {
    fn deref_mut(&mut self) -> &mut U {
        self.0.mark_all()
    }
}

impl<U: ?Sized> fmt::Debug for TraitMut<'_, U> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TraitMut").finish_non_exhaustive()
    }
}

/// Turns the objects of one type into a `U`.
pub(in crate::world) struct Upcast<U: ?Sized> {
    pub(in crate::world) get: fn(&dyn Any) -> Option<&U>,
    pub(in crate::world) get_mut: fn(&mut dyn Any) -> Option<&mut U>,
}

/// The traits that a type is listed with: the [`Upcast`] of each, by the id of its `dyn`.
#[derive(Clone, Default)]
pub(in crate::world) struct Interfaces(Vec<(TypeId, Arc<dyn Any + Send + Sync>)>);

impl Interfaces {
    pub(super) fn add<T: Replicate, U: ImplementedBy<T> + ?Sized>(&mut self) {
        let upcast = Upcast::<U> {
            get: |object| object.downcast_ref().map(U::upcast),
            get_mut: |object| object.downcast_mut().map(U::upcast_mut),
        };
        self.0.push((TypeId::of::<U>(), Arc::new(upcast)));
    }

    pub(in crate::world) fn get<U: ?Sized + 'static>(&self) -> Option<&Upcast<U>> {
        self.0.iter().find(|(id, _)| *id == TypeId::of::<U>())?.1.downcast_ref()
    }
}
