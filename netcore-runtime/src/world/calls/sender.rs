//! Makes a call: queues it for the machines that it goes to, and runs it here if it runs here.

use std::any::TypeId;
use std::marker::PhantomData;

use super::dispatch::{Dispatch, DropReason};
use super::outbox::{OutgoingCall, Recipients};
use super::rpc::{Call, Outcome, RpcId, Rpcs};
use crate::schema::RpcKind;
use crate::wire::{EncodeError, Encoder, Format, NetId, NetRef, Slot};
use crate::world::World;
use crate::world::WorldInternals;
use crate::world::store::{Group, Topic};
use crate::world::types::Replicate;

/// The inside of a generated set of senders.
pub struct Sender<'w, T> {
    world: Access<'w>,
    target: NetId,
    group: Option<Group>,
    target_type: PhantomData<fn(T)>,
}

enum Access<'w> {
    Exclusive(&'w mut World),
    /// From the target's own callback, so a local run has to wait in any case.
    Shared(&'w World),
}

/// A call that runs on this machine.
struct LocalRun {
    slot: Slot,
    rpc: RpcId,
    caller: Option<NetId>,
}

impl<'w, T: Replicate> Sender<'w, T> {
    pub(in crate::world) fn from_callback(
        world: &'w World,
        target: NetId,
        group: Option<Group>,
    ) -> Self {
        Self { world: Access::Shared(world), target, group, target_type: PhantomData }
    }

    /// Calls the RPC whose parameter struct is `C`.
    #[inline]
    pub fn call<C: Call<T>>(self, call: C) -> Dispatch {
        let world = match &self.world {
            Access::Exclusive(world) => &**world,
            Access::Shared(world) => world,
        };
        let encode = |out: &mut Encoder| call.encode(out, &Format::PLAIN);
        let encode = call
            .has_allowed_floats()
            .then_some(&encode as &dyn Fn(&mut Encoder))
            .ok_or(EncodeError::NonFinite);
        let (dispatch, local) =
            world.post(self.target, TypeId::of::<T>(), TypeId::of::<C>(), self.group, encode);
        let Some(LocalRun { slot, rpc, caller }) = local else { return dispatch };

        let target = self.target;
        let run = move |world: &mut World, slot| match world.execute(slot, call, caller) {
            Outcome::Ran => dispatch,
            Outcome::Invalid => world.drop_call(rpc, target, DropReason::ValidationFailed),
        };
        let must_wait = world.must_wait(slot);
        let world = match self.world {
            Access::Exclusive(world) if !must_wait => {
                let dispatch = run(world, slot);
                world.run_waiting();
                return dispatch;
            }
            Access::Exclusive(world) => &*world,
            Access::Shared(world) => world,
        };
        world.wait(slot, Box::new(|world, slot| _ = run(world, slot)));
        dispatch
    }
}

impl World {
    /// The senders of an object's RPCs: `world.rpc(hero).fire(aim)`.
    #[inline]
    #[must_use = "nothing is called until one of its methods is"]
    pub fn rpc<T: Rpcs>(&mut self, target: NetRef<T>) -> T::Senders<'_> {
        self.senders(target, None)
    }

    /// As [`World::rpc`], but a multicast goes only to the clients in `group`. It still runs on
    /// the server.
    #[must_use = "nothing is called until one of its methods is"]
    pub fn rpc_to_group<T: Rpcs>(&mut self, target: NetRef<T>, group: Group) -> T::Senders<'_> {
        self.senders(target, Some(group))
    }

    #[inline]
    fn senders<T: Rpcs>(&mut self, target: NetRef<T>, group: Option<Group>) -> T::Senders<'_> {
        let world = Access::Exclusive(self);
        let target = target.id();
        T::senders(Sender { world, target, group, target_type: PhantomData })
    }

    /// Does all of a call that does not depend on its types.
    fn post(
        &self,
        target: NetId,
        target_type: TypeId,
        params_type: TypeId,
        group: Option<Group>,
        encode: Result<&dyn Fn(&mut Encoder), EncodeError>,
    ) -> (Dispatch, Option<LocalRun>) {
        if self.outbox.borrow().is_replaying {
            return (Dispatch::Dropped(DropReason::Replayed), None);
        }
        let rpc = self.schema().index_by_id(target_type).and_then(|class| {
            let index =
                self.store.catalog()[class].calls.iter().position(|&call| call == params_type)?;
            Some(RpcId { class, index })
        });
        let slot = self.store.find(target);
        let refusal = if slot.is_some() { DropReason::WrongType } else { DropReason::NoTarget };
        let Some(rpc @ RpcId { class, index }) = rpc else {
            if let Some(slot) = slot {
                let why =
                    "the reference is to a type that the game does not list; check its `cast`";
                self.store.warn_misuse("rpc", slot, why);
            }
            return (Dispatch::Dropped(refusal), None);
        };
        let Some(slot) = slot.filter(|&slot| self.store[slot].class == class) else {
            return (self.drop_call(rpc, target, refusal), None);
        };

        // The server knows a confirmed spawn only by its second id.
        let target = self.store[slot].id;

        // Also for a call that stays here, so that a host's own player meets the same rule.
        let encode = match encode {
            Ok(encode) => encode,
            Err(error) => {
                return (self.drop_call(rpc, target, DropReason::Unsendable(error)), None);
            }
        };

        let descriptor = &self.schema()[class].rpcs[index].descriptor;
        let dispatch = self.route(slot, descriptor);
        tracing::trace!(object = %self.store.label(slot), rpc = descriptor.name, %dispatch, "call made");
        let run_here = || {
            let caller = self.first_local_player().filter(|_| descriptor.kind == RpcKind::Server);
            let caller = caller.map(|first| self.players.caller_among(&self.store, first, slot));
            Some(LocalRun { slot, rpc, caller })
        };
        let recipients = match dispatch {
            Dispatch::Dropped(reason) => return (self.drop_call(rpc, target, reason), None),
            Dispatch::Local => return (dispatch, run_here()),
            Dispatch::ToServer => Recipients::Server,
            Dispatch::ToClient(connection) => Recipients::Client(connection),
            Dispatch::Multicast => Recipients::Everyone(group),
        };

        let outbox = &mut *self.outbox.borrow_mut();
        let is_multicast = dispatch == Dispatch::Multicast;
        let reliable = descriptor.reliable;
        if let Err(error) = outbox.scratch.run(encode) {
            return (self.drop_call(rpc, target, DropReason::Unsendable(error)), None);
        }
        if is_multicast && !reliable && !outbox.admit_multicast(target, index) {
            let why = "it ran on the server only, as its target has sent all of these that it may in \
                       one frame. Batch the calls, make them reliable, or raise `Game::multicast_cap`";
            self.warn_call_dropped(rpc, target, "capped", why);
            return (Dispatch::Local, run_here());
        }
        if outbox.scratch.clamped
            && self.store.is_new_warning(Topic::Rpc { what: "clamped", class, rpc: index })
        {
            let type_name = self.schema()[class].name;
            let name = descriptor.name;
            tracing::warn!(
                "an argument of {type_name}::{name} was outside its range, and was clamped"
            );
        }
        let start = outbox.arguments.len();
        outbox.arguments.append(&outbox.scratch.bits);
        let arguments = start..outbox.arguments.len();
        outbox.calls.push(OutgoingCall {
            target,
            class,
            rpc: index,
            reliable,
            recipients,
            made_at: self.elapsed(),
            arguments,
        });
        (dispatch, if is_multicast { run_here() } else { None })
    }
}
