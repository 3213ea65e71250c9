//! What `#[rpcs]` generates code against, and how a call reaches its body.

use std::any::{Any, TypeId};

use super::sender::Sender;
use crate::schema::{Describe, Member, Members, RpcDescriptor, RpcKind, TypeIndex, find_flattened};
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

/// What the body of a call runs on. The code of each RPC is kept short, as a game compiles it for
/// every one: all that is the same for them happens before this is handed over.
pub(super) struct CallSite<'a> {
    /// The object, or the flattened struct in it that has the RPC.
    target: &'a mut dyn Any,
    world: &'a mut World,
    this: NetId,
    caller: Option<NetId>,
}

impl<'a> CallSite<'a> {
    #[inline]
    fn open<T: Replicate>(self) -> (&'a mut T, Ctx<'a, T>) {
        let target = self.target.downcast_mut().expect("an RPC runs on its own type");
        (target, Ctx::new(self.world, self.this, self.caller))
    }
}

type Receive = fn(CallSite<'_>, &mut Decoder<'_>) -> Result<Outcome, DecodeError>;

/// Runs a [`LocalCall`].
pub(super) type RunLocal = fn(CallSite<'_>, &mut dyn Any);

/// One row of a table of RPCs.
#[derive(Clone, Copy)]
pub struct RpcEntry {
    pub(in crate::world) descriptor: RpcDescriptor,
    pub(in crate::world) params: fn() -> TypeId,
    pub(in crate::world) describe: Describe,
    pub(in crate::world) describe_reply: Describe,
    /// The flattened struct that has it, if one does.
    pub(super) part: Option<TypeId>,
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
            part: None,
            receive: receive::<T, C>,
            run_local: None,
        }
    }

    /// As [`RpcEntry::of`], for an RPC of a trait.
    pub const fn of_trait<T: Replicate, C: Call<T>>() -> Self {
        Self { run_local: Some(run_local::<T, C>), ..Self::of::<T, C>() }
    }
}

#[allow(clippy::question_mark, reason = "`?` would generate another function for each RPC")]
fn receive<T: Replicate, C: Call<T>>(
    site: CallSite<'_>,
    input: &mut Decoder<'_>,
) -> Result<Outcome, DecodeError> {
    const PLAIN: &Format = &Format::PLAIN;
    let call = match C::decode(input, PLAIN) {
        Ok(call) => call,
        Err(error) => return Err(error),
    };
    if const { matches!(C::DESCRIPTOR.kind, RpcKind::Server) } && !call.floats_are_finite() {
        return Err(DecodeError::NonFinite);
    }
    let (target, mut ctx) = site.open::<T>();
    if const { C::DESCRIPTOR.validate } && !call.validate(target) {
        return Ok(Outcome::Invalid);
    }
    let reply = call.run(target, &mut ctx);
    if const { C::DESCRIPTOR.has_reply } {
        ctx.world().keep_reply(&reply);
    }
    Ok(Outcome::Ran)
}

pub(super) fn run_local<T: Replicate, C: Call<T>>(site: CallSite<'_>, call: &mut dyn Any) {
    let (target, mut ctx) = site.open::<T>();
    if let Some(call) = call.downcast_mut::<LocalCall<C>>()
        && let Some(params) = call.params.take()
        && params.validate(target)
    {
        call.reply = Some(params.run(target, &mut ctx));
    }
}

/// The code of one RPC, with its arguments.
pub(super) enum Body<'a, 'd> {
    Received(Receive, &'a mut Decoder<'d>),
    Local(RunLocal, &'a mut dyn Any),
}

/// A call that lacks only its target's value.
pub(in crate::world) struct Invocation<'a, 'd> {
    body: Body<'a, 'd>,
    part: Option<TypeId>,
    caller: Option<NetId>,
}

impl Invocation<'_, '_> {
    /// `members` are those of the object's type.
    #[inline]
    pub(in crate::world) fn run(
        &mut self,
        object: &mut dyn Members,
        members: &[Member],
        world: &mut World,
        this: NetId,
    ) -> Result<Outcome, DecodeError> {
        let target = match self.part {
            None => object,
            Some(part) => {
                find_flattened(object, members, part).expect("a type has only its own RPCs")
            }
        };
        let site = CallSite { target, world, this, caller: self.caller };
        match &mut self.body {
            Body::Received(receive, arguments) => receive(site, arguments),
            Body::Local(run_local, call) => {
                run_local(site, *call);
                Ok(Outcome::Ran)
            }
        }
    }
}

impl World {
    /// Runs a call on a target that is not busy. Follow it with `run_waiting`.
    #[inline(always)]
    pub(super) fn enter_call(
        &mut self,
        slot: Slot,
        rpc: RpcId,
        caller: Option<NetId>,
        body: Body<'_, '_>,
    ) -> Result<Outcome, DecodeError> {
        let class = &self.store.catalog()[rpc.class];
        let RpcEntry { part, descriptor, .. } = &class.rpcs.entries[rpc.index];
        tracing::trace!(object = %self.store.label(slot), rpc = descriptor.name, "call runs");
        let invocation = &mut Invocation { body, part: *part, caller };
        (class.run_call)(self, slot, invocation)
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
        if entry.descriptor.has_reply {
            return self.answer(rpc, from, arguments, &mut |world, arguments| {
                let outcome =
                    world.enter_call(slot, rpc, caller, Body::Received(receive, arguments));
                world.run_waiting();
                outcome
            });
        }
        let outcome = self.enter_call(slot, rpc, caller, Body::Received(receive, arguments));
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
