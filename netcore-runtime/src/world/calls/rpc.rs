//! What `#[rpcs]` generates code against, and how a received call reaches its body.

use std::any::TypeId;

use super::sender::Sender;
use crate::schema::{Describe, RpcDescriptor, RpcKind, TypeIndex};
use crate::wire::{DecodeError, Decoder, Format, NetId, NetValue, Slot};
use crate::world::World;
use crate::world::types::{Ctx, Replicate};

/// A type with an `#[rpcs]` block.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no RPCs",
    note = "put `#[rpcs]` on an `impl {Self}` block, and `#[rpc(..)]` on its methods"
)]
pub trait Rpcs: Replicate {
    /// What `World::rpc` gives: it has a method to call each RPC.
    type Senders<'w>;

    #[doc(hidden)]
    fn senders(sender: Sender<'_, Self>) -> Self::Senders<'_>;
}

/// The table of a type without RPCs. `#[rpcs]` shadows it with an inherent constant.
pub trait NoRpcs: Sized + 'static {
    /// Empty.
    const __NETCORE_RPCS: &'static [RpcEntry<Self>] = &[];
}

impl<T: 'static> NoRpcs for T {}

/// The parameter struct of one of `T`'s RPCs.
pub trait Call<T>: NetValue {
    /// The RPC's options.
    const DESCRIPTOR: RpcDescriptor;

    /// The server's game code sees no NaN or infinity that it has not asked for.
    #[inline]
    fn has_allowed_floats(&self) -> bool {
        Self::DESCRIPTOR.kind != RpcKind::Server || self.floats_are_finite()
    }

    /// Calls `x_validate`.
    #[inline]
    fn validate(&self, _target: &T) -> bool {
        true
    }

    /// Calls `x_implementation`.
    fn run(self, target: &mut T, ctx: &mut Ctx<'_, T>);
}

/// How a call ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    Ran,
    Invalid,
}

type Receive =
    fn(&mut World, Slot, &mut Decoder<'_>, Option<NetId>) -> Result<Outcome, DecodeError>;

/// One row of `T`'s table of RPCs.
pub struct RpcEntry<T> {
    pub(in crate::world) descriptor: RpcDescriptor,
    pub(in crate::world) params: fn() -> TypeId,
    pub(in crate::world) describe: Describe,
    pub(in crate::world) receive: Receive,
    target: std::marker::PhantomData<fn(T)>,
}

impl<T: Replicate> RpcEntry<T> {
    /// The row of the RPC whose parameter struct is `C`.
    pub const fn of<C: Call<T>>() -> Self {
        Self {
            descriptor: C::DESCRIPTOR,
            params: TypeId::of::<C>,
            describe: C::describe,
            receive: |world, slot, input, caller| {
                let call = C::decode(input, &Format::PLAIN)?;
                if !call.has_allowed_floats() {
                    return Err(DecodeError::NonFinite);
                }
                Ok(world.execute(slot, call, caller))
            },
            target: std::marker::PhantomData,
        }
    }
}

impl World {
    /// Validates and runs a call on an object that is free. Follow it with `run_waiting`.
    #[inline]
    pub(super) fn execute<T: Replicate, C: Call<T>>(
        &mut self,
        slot: Slot,
        call: C,
        caller: Option<NetId>,
    ) -> Outcome {
        tracing::trace!(object = %self.store.label(slot), rpc = C::DESCRIPTOR.name, "call runs");
        let outcome = self.enter(slot, caller, |target: &mut T, ctx| {
            if !call.validate(target) {
                return Outcome::Invalid;
            }
            call.run(target, ctx);
            Outcome::Ran
        });
        outcome.unwrap_or(Outcome::Ran)
    }

    /// Runs a call from the network. `rpc` is one of the object's, and no callback is running.
    #[inline(always)]
    pub(crate) fn receive_rpc(
        &mut self,
        slot: Slot,
        rpc: RpcId,
        arguments: &mut Decoder<'_>,
        caller: Option<NetId>,
    ) -> Result<Outcome, DecodeError> {
        let receive = self.store.catalog()[rpc.class].receive_rpc;
        let outcome = receive(self, slot, rpc.index, arguments, caller);
        self.run_waiting();
        outcome
    }
}

/// One RPC of one type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct RpcId {
    pub(crate) class: TypeIndex,
    /// Its place among the RPCs of its type.
    pub(crate) index: usize,
}
