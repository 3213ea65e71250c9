//! Makes a call: the part that knows the types of its arguments and its reply.

use std::any::TypeId;
use std::marker::PhantomData;

use super::dispatch::{Dispatch, DropReason};
use super::post::{LocalRun, NewCall, Posted};
use super::response::{Resolver, Response};
use super::rpc::{
    Body, Call, LocalCall, Params, RpcTarget, RunLocal, has_allowed_floats, run_local,
};
use crate::wire::{EncodeError, Encoder, Format, NetId, NetRef};
use crate::world::World;
use crate::world::store::Group;
use crate::world::types::{Interface, Replicate};

/// The inside of a generated set of senders.
pub struct Sender<'w, T: ?Sized> {
    world: Access<'w>,
    target: NetId,
    group: Option<Group>,
    target_type: PhantomData<fn(&T)>,
}

enum Access<'w> {
    Exclusive(&'w mut World),
    /// From the target's own callback, so a local run has to wait in any case.
    Shared(&'w World),
}

impl Access<'_> {
    #[inline]
    fn get(&self) -> &World {
        match self {
            Self::Exclusive(world) => world,
            Self::Shared(world) => world,
        }
    }

    /// Runs a call on this machine: now, or as soon as its target is free.
    #[inline]
    fn run<C: Params>(
        self,
        local: LocalRun,
        dispatch: Dispatch,
        params: C,
        run_local: Option<RunLocal>,
        resolver: Option<Resolver<C::Reply>>,
    ) -> Dispatch {
        let LocalRun { slot, rpc, caller } = local;
        let run = move |world: &mut World, slot| {
            let mut call = LocalCall { params: Some(params), reply: None };
            let listed = world.store.catalog()[rpc.class].rpcs.entries[rpc.index].run_local;
            let run_local = run_local.or(listed).expect("the row of a trait's RPC can run it");
            // Nothing is decoded, so nothing fails.
            _ = world.enter_call(slot, rpc, caller, Body::Local(run_local, &mut call));
            let refusal = DropReason::ValidationFailed;
            let is_refused = call.reply.is_none();
            if let Some(mut resolver) = resolver {
                resolver.resolve(call.reply.ok_or(refusal.into()));
            }
            if is_refused { world.drop_call(rpc, world.store[slot].id, refusal) } else { dispatch }
        };
        match self {
            Self::Exclusive(world) if !world.must_wait(slot) => {
                let dispatch = run(world, slot);
                world.run_waiting();
                dispatch
            }
            busy => {
                busy.get().wait(slot, Box::new(|world, slot| _ = run(world, slot)));
                dispatch
            }
        }
    }
}

impl<T: Replicate> Sender<'_, T> {
    /// Calls the RPC whose parameter struct is `C`.
    #[inline]
    pub fn call<C: Call<T>>(self, params: C) -> Dispatch {
        self.send(params, Some(run_local::<T, C>))
    }

    /// As [`Sender::call`], for an RPC that returns a value.
    pub fn request<C: Call<T>>(self, params: C) -> Response<C::Reply> {
        self.send_request(params, Some(run_local::<T, C>))
    }
}

impl<U: Interface + ?Sized> Sender<'_, U> {
    /// As [`Sender::call`], for an RPC of a trait.
    #[inline]
    pub fn call_trait<C: Params>(self, params: C) -> Dispatch {
        self.send(params, None)
    }

    /// As [`Sender::request`], for an RPC of a trait.
    pub fn request_trait<C: Params>(self, params: C) -> Response<C::Reply> {
        self.send_request(params, None)
    }
}

impl<'w, T: ?Sized> Sender<'w, T> {
    pub(in crate::world) fn from_callback(
        world: &'w World,
        target: NetId,
        group: Option<Group>,
    ) -> Self {
        Self { world: Access::Shared(world), target, group, target_type: PhantomData }
    }

    #[inline]
    fn send<C: Params>(self, params: C, run_local: Option<RunLocal>) -> Dispatch {
        match self.post(&params) {
            Posted { dispatch, local: Some(local), .. } => {
                self.world.run(local, dispatch, params, run_local, None)
            }
            Posted { dispatch, .. } => dispatch,
        }
    }

    fn send_request<C: Params>(self, params: C, run_local: Option<RunLocal>) -> Response<C::Reply> {
        let Posted { dispatch, local, request } = self.post(&params);
        let world = self.world.get();
        let (mut response, mut resolver) = Response::new(dispatch, &world.requests.borrow().due);
        if let Some((id, to, rpc)) = request {
            world.requests.borrow_mut().open(id, to, rpc, world.elapsed(), Box::new(resolver));
        } else if let Some(local) = local {
            response.dispatch = self.world.run(local, dispatch, params, run_local, Some(resolver));
        } else if let Dispatch::Dropped(reason) = dispatch {
            resolver.resolve(Err(reason.into()));
        }
        response
    }

    #[inline]
    fn post<C: Params>(&self, params: &C) -> Posted {
        let encode = |out: &mut Encoder| params.encode(out, &Format::PLAIN);
        self.world.get().post(&NewCall {
            target: self.target,
            params: TypeId::of::<C>(),
            name: C::DESCRIPTOR.name,
            group: self.group,
            encode: match has_allowed_floats(params) {
                true => Ok(&encode),
                false => Err(EncodeError::NonFinite),
            },
        })
    }
}

impl World {
    /// The senders of an object's RPCs: `world.rpc(hero).fire(aim)`.
    #[inline]
    #[must_use = "nothing is called until one of its methods is"]
    pub fn rpc<T: RpcTarget + ?Sized>(&mut self, target: NetRef<T>) -> T::Calls<'_> {
        self.senders(target, None)
    }

    /// The senders of the RPCs that an object has from a trait or from a flattened struct:
    /// `world.rpc_as::<dyn Breakable>(barrel).hit(4)`.
    #[must_use = "nothing is called until one of its methods is"]
    pub fn rpc_as<T: RpcTarget + ?Sized>(&mut self, target: impl Into<NetId>) -> T::Calls<'_> {
        self.senders::<T>(target.into().cast(), None)
    }

    /// As [`World::rpc`], but a multicast goes only to the clients in `group`. It still runs on
    /// the server.
    #[must_use = "nothing is called until one of its methods is"]
    pub fn rpc_to_group<T: RpcTarget + ?Sized>(
        &mut self,
        target: NetRef<T>,
        group: Group,
    ) -> T::Calls<'_> {
        self.senders(target, Some(group))
    }

    #[inline]
    fn senders<T: RpcTarget + ?Sized>(
        &mut self,
        target: NetRef<T>,
        group: Option<Group>,
    ) -> T::Calls<'_> {
        let world = Access::Exclusive(self);
        let target = target.id();
        T::calls(Sender { world, target, group, target_type: PhantomData })
    }
}
