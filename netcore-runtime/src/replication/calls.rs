//! The layout of calls, and of the other messages on the reliable stream.
//!
//! ```text
//! call:      target's id, its type, the RPC's index, [when it is shown], [request's number], the arguments
//! reliable:  a kind (2), then   call:        waits (1), [actor's slot, tick], call
//!                               owner flags: actor's slot, tick, the flags
//!                               control:     whatever the endpoints say
//!                               a rare kind (2), then
//!                               shown end:   waits (1), [actor's slot, tick], id, when it is shown
//!                               await state: waits (1), [actor's slot, tick]
//!                               reply:       request's number, why it has no value (2), [the value]
//! ```

use super::Tick;
use super::builds::{
    ConvertedArguments, KeptRpc, OlderBuild, OlderRpc, RemovedRpc, convert_outgoing,
};
use super::record::{CODE_BITS, MessageKind, RareKind, read_owner_flags, write_owner_flags};
use super::shown_at::ShownAt;
use crate::interest::OwnerFlags;
use crate::schema::{RpcDescriptor, RpcKind, Schema, TypeIndex};
use crate::wire::{
    BitReader, BitWriter, Conversion, DecodeError, MAX_SLOTS, NetId, Slot, width_of,
};
use crate::world::{Outbox, OutgoingCall, OutgoingReply, Refusal, RequestId, RpcId, World};

const SLOT_ORDER: u32 = 9;

fn rpc_width(schema: &Schema, class: TypeIndex) -> u32 {
    width_of(schema[class].rpcs.len().saturating_sub(1) as u64)
}

fn read_slot(input: &mut BitReader<'_>) -> Result<Slot, DecodeError> {
    let slot = input.read_small(SLOT_ORDER)?;
    if slot < MAX_SLOTS { Ok(Slot(slot)) } else { Err(DecodeError::Invalid("an actor's slot")) }
}

/// `Hero::fire`.
pub(super) fn rpc_name(schema: &Schema, class: TypeIndex, rpc: usize) -> String {
    format!("{}::{}", schema[class].name, schema[class].rpcs[rpc].name())
}

/// Writes a call in place of what `out` holds. A reliable one may wait for a state of its actor.
/// `older` is for a receiver of an older build.
#[inline]
pub(super) fn write_call(
    world: &World,
    outbox: &Outbox,
    call: &OutgoingCall,
    waits_for: Option<(Slot, Tick)>,
    older: Option<(&OlderBuild, &mut ConvertedArguments)>,
    out: &mut BitWriter,
) {
    let schema = world.schema();
    out.clear();
    if call.reliable {
        out.write(MessageKind::Call as u64, CODE_BITS);
        write_awaited_state(waits_for, out);
    }
    call.target.write(out);
    if let Some((build, _)) = &older {
        build.rpcs.write_indices(call.rpc_id(), out);
    } else {
        schema.write_index(call.class, out);
        out.write(call.rpc as u64, rpc_width(schema, call.class));
    }
    if schema[call.class].rpcs[call.rpc].descriptor.when_shown {
        let actor = world.store()[call.target.slot()].actor;
        ShownAt::of_actor(world, actor, call.made_at).write(out);
    }
    match older {
        Some((build, converted)) => converted.write(build, outbox, call, out),
        None => out.append_range(&outbox.arguments, call.arguments.clone()),
    }
}

/// Writes that an actor was destroyed at a moment that the client has yet to draw.
pub(super) fn write_shown_end(
    actor: NetId,
    at: ShownAt,
    waits_for: Option<(Slot, Tick)>,
    out: &mut BitWriter,
) {
    write_rare_kind(RareKind::ShownEnd, out);
    write_awaited_state(waits_for, out);
    actor.write(out);
    at.write(out);
}

/// Writes, in place of what `out` holds, a message that only holds up those behind it.
pub(super) fn write_await_state(waits_for: Option<(Slot, Tick)>, out: &mut BitWriter) {
    out.clear();
    write_rare_kind(RareKind::AwaitState, out);
    write_awaited_state(waits_for, out);
}

/// Writes a reply in place of what `out` holds. `older` is for a receiver that has another form of it.
pub(super) fn write_reply(
    outbox: &Outbox,
    reply: &OutgoingReply,
    older: Option<&Conversion>,
    out: &mut BitWriter,
) {
    let value = match &reply.value {
        Ok(value) => value.clone(),
        Err(refusal) => return write_refusal(reply.request, *refusal, out),
    };
    write_reply_header(reply.request, 0, out);
    match older {
        Some(conversion) => convert_outgoing(conversion, outbox, value, false, out),
        None => out.append_range(&outbox.arguments, value),
    }
}

/// Writes a reply without a value in place of what `out` holds.
pub(super) fn write_refusal(request: RequestId, refusal: Refusal, out: &mut BitWriter) {
    write_reply_header(request, refusal as u64 + 1, out);
}

fn write_reply_header(request: RequestId, code: u64, out: &mut BitWriter) {
    out.clear();
    write_rare_kind(RareKind::Reply, out);
    request.write(out);
    out.write(code, CODE_BITS);
}

fn read_reply(mut input: BitReader<'_>) -> Result<Message<'_>, DecodeError> {
    let request = RequestId::read(&mut input)?;
    let value = match input.read(CODE_BITS)? {
        0 => Ok(input),
        1 => Err(Refusal::TargetGone),
        2 => Err(Refusal::NotOwner),
        _ => Err(Refusal::Unsendable),
    };
    Ok(Message::Reply(request, value))
}

fn write_rare_kind(kind: RareKind, out: &mut BitWriter) {
    out.write(MessageKind::Rare as u64, CODE_BITS);
    out.write(kind as u64, CODE_BITS);
}

#[inline]
fn write_awaited_state(waits_for: Option<(Slot, Tick)>, out: &mut BitWriter) {
    out.write_bit(waits_for.is_some());
    if let Some((actor, tick)) = waits_for {
        out.write_small(actor.0, SLOT_ORDER);
        tick.write(out);
    }
}

#[inline]
fn read_awaited_state(
    input: &mut BitReader<'_>,
    near: Tick,
) -> Result<Option<(Slot, Tick)>, DecodeError> {
    if input.read_bit()? {
        Ok(Some((read_slot(input)?, Tick::read(input, near)?)))
    } else {
        Ok(None)
    }
}

pub(super) fn owner_flags_message(actor: Slot, tick: Tick, owner_flags: OwnerFlags) -> BitWriter {
    let mut out = BitWriter::default();
    out.write(MessageKind::OwnerFlags as u64, CODE_BITS);
    out.write_small(actor.0, SLOT_ORDER);
    tick.write(&mut out);
    write_owner_flags(owner_flags, &mut out);
    out
}

/// Wraps a message of the endpoints' own.
pub(crate) fn control_message(content: &BitWriter) -> BitWriter {
    let mut out = BitWriter::default();
    out.write(MessageKind::Control as u64, CODE_BITS);
    out.append(content);
    out
}

/// What a call that has arrived is for. Its arguments follow.
#[derive(Debug, Clone, Copy)]
pub(crate) struct IncomingCall {
    pub(super) target: NetId,
    pub(super) class: TypeIndex,
    pub(super) rpc: usize,
}

/// A call as it is read. Only a client of an older build can make one of a removed RPC.
pub(super) enum ReadCall<'b> {
    Known(IncomingCall),
    Removed(&'b RemovedRpc),
}

impl IncomingCall {
    /// Reads a call that came to `world`, and refuses one that cannot have been sent this way.
    /// `build` is the sender's, if that is an older one.
    #[inline]
    pub(super) fn read<'b>(
        world: &World,
        build: Option<&'b OlderBuild>,
        reliable: bool,
        input: &mut BitReader<'_>,
    ) -> Result<ReadCall<'b>, DecodeError> {
        let read = Self::read_unchecked(world.schema(), build, input)?;
        let ReadCall::Known(call) = &read else { return Ok(read) };
        let info = &world.schema()[call.class].rpcs[call.rpc];
        if (info.kind() == RpcKind::Server) != world.is_server() {
            return Err(DecodeError::Invalid("the direction of a call"));
        }
        if info.is_reliable() != reliable {
            return Err(DecodeError::Invalid("the reliability of a call"));
        }
        Ok(read)
    }

    #[inline]
    pub(super) fn read_unchecked<'b>(
        schema: &Schema,
        build: Option<&'b OlderBuild>,
        input: &mut BitReader<'_>,
    ) -> Result<ReadCall<'b>, DecodeError> {
        let target = NetId::read(input)?;
        if let Some(build) = build {
            return Ok(match build.rpcs.read_indices(input)? {
                OlderRpc::Kept(KeptRpc { id, .. }) => {
                    ReadCall::Known(Self { target, class: id.class, rpc: id.index })
                }
                OlderRpc::Removed(rpc) => ReadCall::Removed(rpc),
            });
        }
        let class = schema.read_index(input)?;
        let rpc = input.read(rpc_width(schema, class))? as usize;
        schema[class].rpcs.get(rpc).ok_or(DecodeError::Invalid("an RPC's index"))?;
        Ok(ReadCall::Known(Self { target, class, rpc }))
    }

    #[inline]
    pub(super) fn descriptor<'w>(&self, world: &'w World) -> &'w RpcDescriptor {
        &world.schema()[self.class].rpcs[self.rpc].descriptor
    }

    #[inline]
    pub(super) fn rpc_id(&self) -> RpcId {
        RpcId { class: self.class, index: self.rpc }
    }

    pub(super) fn name(&self, world: &World) -> String {
        rpc_name(world.schema(), self.class, self.rpc)
    }

    /// The target's slot. Warns if it is gone.
    #[inline(always)]
    pub(super) fn find_target(&self, world: &World) -> Option<Slot> {
        let slot = world
            .store()
            .find_with_unshown(self.target)
            .filter(|&slot| world.store()[slot].class == self.class);
        if slot.is_none() {
            let why = "its target was not there when it arrived: destroyed, or not yet replicated. \
                       A reliable call to a client waits for its target";
            self.warn_dropped(world, "gone on arrival", why);
        }
        slot
    }

    pub(super) fn warn_dropped(&self, world: &World, topic: &'static str, why: &str) {
        world.warn_call_dropped(self.rpc_id(), self.target, topic, why);
    }
}

/// The last reliable call from a client. Calls come in runs, and a message that starts with the same
/// bits need not be read and checked again.
#[derive(Debug)]
pub(super) struct RecentCall {
    /// Those bits and their number, if they fit a word.
    start: Option<(u64, u32)>,
    pub(super) call: IncomingCall,
    pub(super) rate: Option<f64>,
}

impl RecentCall {
    /// Reads a message up to its arguments. `None` for one that is not a client's call.
    pub(super) fn read(
        world: &World,
        build: Option<&OlderBuild>,
        input: &mut BitReader<'_>,
    ) -> Result<Option<Self>, DecodeError> {
        let Message::Call(call, arguments, None) =
            Message::read(world, build, Tick::FIRST, input.clone())?
        else {
            return Ok(None);
        };
        let width = (input.remaining() - arguments.remaining()) as u32;
        let mut start = input.take(width as usize)?;
        let start = (width <= 56).then(|| start.read(width)).transpose()?.zip(Some(width));
        Ok(Some(Self { start, call, rate: call.descriptor(world).rate }))
    }

    /// Moves `input` to its arguments, if it is the same call again.
    #[inline(always)]
    pub(super) fn repeats_in(&self, input: &mut BitReader<'_>) -> bool {
        self.start.is_some_and(|(bits, width)| input.skip_if(bits, width))
    }
}

/// A message from the reliable stream.
#[derive(Debug)]
pub(crate) enum Message<'a> {
    /// With its arguments, and the slot and the tick of the actor's state that it must not run before.
    Call(IncomingCall, BitReader<'a>, Option<(Slot, Tick)>),
    /// A call from a client of an older build, which cannot run. With its arguments.
    RemovedCall(&'a RemovedRpc, BitReader<'a>),
    /// A change of who owns an actor whose copy is frozen.
    OwnerFlags(Slot, Tick, OwnerFlags),
    /// An actor that lives in shown time is destroyed. It waits for a state as a call does.
    ShownEnd(NetId, ShownAt, Option<(Slot, Tick)>),
    /// The messages behind it wait for a state.
    AwaitState(Option<(Slot, Tick)>),
    Reply(RequestId, Result<BitReader<'a>, Refusal>),
    Control(BitReader<'a>),
}

impl<'a> Message<'a> {
    /// Ticks are taken to be near `near`.
    #[inline]
    pub(crate) fn read(
        world: &World,
        build: Option<&'a OlderBuild>,
        near: Tick,
        mut input: BitReader<'a>,
    ) -> Result<Self, DecodeError> {
        Ok(match MessageKind::read(&mut input)? {
            MessageKind::Call => {
                let waits_for = read_awaited_state(&mut input, near)?;
                match IncomingCall::read(world, build, true, &mut input)? {
                    ReadCall::Known(call) => Self::Call(call, input, waits_for),
                    ReadCall::Removed(rpc) => Self::RemovedCall(rpc, input),
                }
            }
            MessageKind::OwnerFlags => Self::OwnerFlags(
                read_slot(&mut input)?,
                Tick::read(&mut input, near)?,
                read_owner_flags(&mut input)?,
            ),
            MessageKind::Rare => match RareKind::read(&mut input)? {
                RareKind::ShownEnd => {
                    let waits_for = read_awaited_state(&mut input, near)?;
                    Self::ShownEnd(NetId::read(&mut input)?, ShownAt::read(&mut input)?, waits_for)
                }
                RareKind::AwaitState => Self::AwaitState(read_awaited_state(&mut input, near)?),
                RareKind::Reply => read_reply(input)?,
            },
            MessageKind::Control => Self::Control(input),
        })
    }
}
