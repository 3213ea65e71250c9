//! What `#[rpcs]` generates code against, and how a call reaches its body.

use std::any::{Any, TypeId};

use super::sender::Sender;
use crate::schema::{Describe, RpcDescriptor, RpcKind, TypeIndex};
use crate::wire::{DecodeError, Decoder, Format, NetId, NetValue, Slot};
use crate::world::World;
use crate::world::players::ConnectionId;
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

/// What RPCs are called on: a type with an `#[rpcs]` block, or the `dyn` of an `#[rpcs]` trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no RPCs of its own",
    note = "put `#[rpcs]` on an `impl {Self}` block, and `#[rpc(..)]` on its methods",
    note = "for an RPC of a trait or of a flattened struct, write `rpc_as::<dyn Trait>` or `rpc_as::<Struct>`"
)]
pub trait RpcTarget {
    /// What `World::rpc` gives: it has a method to call each RPC.
    type Calls<'w>;

    #[doc(hidden)]
    fn calls(sender: Sender<'_, Self>) -> Self::Calls<'_>;
}

#[diagnostic::do_not_recommend]
impl<T: Rpcs> RpcTarget for T {
    type Calls<'w> = T::Senders<'w>;

    #[inline]
    fn calls(sender: Sender<'_, T>) -> T::Senders<'_> {
        T::senders(sender)
    }
}

/// The table of a type without RPCs. `#[rpcs]` shadows it with an inherent constant.
pub trait NoRpcs {
    /// Empty. A second `#[rpcs]` block defines it twice, and the compiler then shows this name.
    const A_TYPE_HAS_ONE_RPCS_BLOCK_SO_PUT_MORE_RPCS_IN_AN_RPCS_TRAIT: &'static [RpcEntry] = &[];
}

impl<T> NoRpcs for T {}

/// The parameter struct of an RPC.
pub trait Params: NetValue {
    /// The RPC's options.
    const DESCRIPTOR: RpcDescriptor;

    /// What its body returns.
    type Reply: NetValue;
}

/// The parameter struct of an RPC that runs on a `T`.
pub trait Call<T>: Params {
    /// Calls `x_validate`.
    #[inline]
    fn validate(&self, _target: &T) -> bool {
        true
    }

    /// Calls `x_implementation`.
    fn run(self, target: &mut T, ctx: &mut Ctx<'_, T>) -> Self::Reply;
}

/// The server's game code sees no NaN or infinity that it has not asked for.
#[inline]
pub(super) fn has_allowed_floats<C: Params>(call: &C) -> bool {
    C::DESCRIPTOR.kind != RpcKind::Server || call.floats_are_finite()
}

/// How a call ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    Ran,
    Invalid,
}

/// A call that runs where it was made. The caller may know its target only by a trait, so this
/// reaches the body as a `dyn Any`.
pub(super) struct LocalCall<C: Params> {
    pub(super) params: Option<C>,
    /// Stays `None` if the validator refuses.
    pub(super) reply: Option<C::Reply>,
}

type Receive =
    fn(&mut World, Slot, &mut Decoder<'_>, Option<NetId>) -> Result<Outcome, DecodeError>;

/// Runs a [`LocalCall`].
pub(super) type RunLocal = fn(&mut World, Slot, &mut dyn Any, Option<NetId>);

/// One row of a table of RPCs.
#[derive(Clone, Copy)]
pub struct RpcEntry {
    pub(in crate::world) descriptor: RpcDescriptor,
    pub(in crate::world) params: fn() -> TypeId,
    pub(in crate::world) describe: Describe,
    pub(in crate::world) describe_reply: Describe,
    receive: Receive,
    /// Only an RPC of a trait has it. The caller of any other knows the type of its target.
    pub(super) run_local: Option<RunLocal>,
}

impl RpcEntry {
    /// The row of the RPC whose parameter struct is `C`, and which runs on a `T`.
    pub const fn of<T: Replicate, C: Call<T>>() -> Self {
        Self {
            descriptor: C::DESCRIPTOR,
            params: TypeId::of::<C>,
            describe: C::describe,
            describe_reply: <C::Reply>::describe,
            receive: receive::<T, C>,
            run_local: None,
        }
    }

    /// As [`RpcEntry::of`], for an RPC of a trait.
    pub const fn of_trait<T: Replicate, C: Call<T>>() -> Self {
        Self { run_local: Some(run_local::<T, C>), ..Self::of::<T, C>() }
    }
}

fn receive<T: Replicate, C: Call<T>>(
    world: &mut World,
    slot: Slot,
    input: &mut Decoder<'_>,
    caller: Option<NetId>,
) -> Result<Outcome, DecodeError> {
    let call = C::decode(input, &Format::PLAIN)?;
    if !has_allowed_floats(&call) {
        return Err(DecodeError::NonFinite);
    }
    let Some(reply) = world.execute::<T, C>(slot, call, caller) else {
        return Ok(Outcome::Invalid);
    };
    if const { C::DESCRIPTOR.has_reply } {
        world.keep_reply(&reply);
    }
    Ok(Outcome::Ran)
}

pub(super) fn run_local<T: Replicate, C: Call<T>>(
    world: &mut World,
    slot: Slot,
    call: &mut dyn Any,
    caller: Option<NetId>,
) {
    if let Some(call) = call.downcast_mut::<LocalCall<C>>()
        && let Some(params) = call.params.take()
    {
        call.reply = world.execute::<T, C>(slot, params, caller);
    }
}

impl World {
    /// Runs a call on an object that is free, and that is a `T` or flattens one. `None` if the
    /// validator refuses. Follow it with `run_waiting`.
    #[inline]
    fn execute<T: Replicate, C: Call<T>>(
        &mut self,
        slot: Slot,
        call: C,
        caller: Option<NetId>,
    ) -> Option<C::Reply> {
        self.trace_run(slot, C::DESCRIPTOR.name);
        let (mut lent, id) = self.store.lend_target::<T>(slot);
        let target = lent.target();
        let reply = match call.validate(target) {
            true => Some(call.run(target, &mut Ctx::new(self, id, caller))),
            false => None,
        };
        self.store.take_back_target(slot, lent);
        reply
    }

    fn trace_run(&self, slot: Slot, rpc: &str) {
        tracing::trace!(object = %self.store.label(slot), rpc, "call runs");
    }

    /// Runs a call from the network. `rpc` is one of the object's, and no callback is running.
    /// `from` is `None` on a client.
    #[inline(always)]
    pub(crate) fn receive_rpc(
        &mut self,
        slot: Slot,
        rpc: RpcId,
        arguments: &mut Decoder<'_>,
        caller: Option<NetId>,
        from: Option<ConnectionId>,
    ) -> Result<Outcome, DecodeError> {
        let entry = &self.store.catalog()[rpc.class].rpcs.entries[rpc.index];
        let receive = entry.receive;
        let has_reply = entry.descriptor.has_reply;
        let mut run = |world: &mut World, arguments: &mut Decoder<'_>| {
            let outcome = receive(world, slot, arguments, caller);
            world.run_waiting();
            outcome
        };
        if has_reply { self.answer(rpc, from, arguments, &mut run) } else { run(self, arguments) }
    }
}

/// One RPC of one type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct RpcId {
    pub(crate) class: TypeIndex,
    /// Its place among the RPCs of its type.
    pub(crate) index: usize,
}
