//! The layout of calls, and of the other messages on the reliable stream.
//!
//! ```text
//! call:      target's id, its type, the RPC's index, the arguments
//! reliable:  a kind (2), then   call:     waits (1), [actor's slot, tick], call
//!                               standing: actor's slot, tick, standing
//!                               control:  whatever the endpoints say
//! ```

use super::Tick;
use super::record::{MessageKind, read_standing, write_standing};
use crate::interest::Standing;
use crate::schema::{RpcDescriptor, RpcKind, Schema, TypeIndex};
use crate::wire::{BitReader, BitWriter, DecodeError, MAX_SLOTS, NetId, Slot, width_of};
use crate::world::{Outbox, OutgoingCall, World};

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
#[inline]
pub(super) fn write_call(
    schema: &Schema,
    outbox: &Outbox,
    call: &OutgoingCall,
    waits_for: Option<(Slot, Tick)>,
    out: &mut BitWriter,
) {
    out.clear();
    if call.reliable {
        MessageKind::Call.write(out);
        out.write_bit(waits_for.is_some());
        if let Some((actor, tick)) = waits_for {
            out.write_small(actor.0, SLOT_ORDER);
            tick.write(out);
        }
    }
    call.target.write(out);
    schema.write_index(call.class, out);
    out.write(call.rpc as u64, rpc_width(schema, call.class));
    out.append_range(&outbox.arguments, call.arguments.clone());
}

pub(super) fn standing_message(actor: Slot, tick: Tick, standing: Standing) -> BitWriter {
    let mut out = BitWriter::default();
    MessageKind::Standing.write(&mut out);
    out.write_small(actor.0, SLOT_ORDER);
    tick.write(&mut out);
    write_standing(standing, &mut out);
    out
}

/// Wraps a message of the endpoints' own.
pub(crate) fn control_message(content: &BitWriter) -> BitWriter {
    let mut out = BitWriter::default();
    MessageKind::Control.write(&mut out);
    out.append(content);
    out
}

/// A call that has arrived.
#[derive(Debug)]
pub(crate) struct IncomingCall<'a> {
    pub(super) target: NetId,
    pub(super) class: TypeIndex,
    pub(super) rpc: usize,
    pub(super) arguments: BitReader<'a>,
}

impl<'a> IncomingCall<'a> {
    /// Reads a call that came to `world`, and refuses one that cannot have been sent this way.
    #[inline]
    pub(super) fn read(
        world: &World,
        reliable: bool,
        mut input: BitReader<'a>,
    ) -> Result<Self, DecodeError> {
        let schema = world.schema();
        let (target, class) = (NetId::read(&mut input)?, schema.read_index(&mut input)?);
        let rpc = input.read(rpc_width(schema, class))? as usize;
        let info = schema[class].rpcs.get(rpc).ok_or(DecodeError::Invalid("an RPC's index"))?;
        if (info.kind() == RpcKind::Server) != world.is_server() {
            return Err(DecodeError::Invalid("the direction of a call"));
        }
        if info.is_reliable() != reliable {
            return Err(DecodeError::Invalid("the reliability of a call"));
        }
        Ok(Self { target, class, rpc, arguments: input })
    }

    #[inline]
    pub(super) fn descriptor<'w>(&self, world: &'w World) -> &'w RpcDescriptor {
        &world.schema()[self.class].rpcs[self.rpc].descriptor
    }

    pub(super) fn name(&self, world: &World) -> String {
        rpc_name(world.schema(), self.class, self.rpc)
    }

    /// The target's slot. Warns if it is gone.
    #[inline(always)]
    pub(super) fn find_target(&self, world: &World) -> Option<Slot> {
        let slot =
            world.objects.find(self.target).filter(|&slot| world.objects[slot].class == self.class);
        if slot.is_none() {
            let why = "its target was not there when it arrived: destroyed, or not yet replicated. \
                       A reliable call to a client waits for its target";
            self.warn_dropped(world, "gone on arrival", why);
        }
        slot
    }

    pub(super) fn warn_dropped(&self, world: &World, topic: &'static str, why: &str) {
        world.warn_call_dropped((self.class, self.rpc), self.target, topic, why);
    }
}

/// The heading of the last reliable call from a client. Calls come in runs, and
/// one with the same bits need not be read and checked again.
#[derive(Debug, Default)]
pub(super) struct RecentCall(Option<Heading>);

#[derive(Debug, Clone, Copy)]
struct Heading {
    bits: u64,
    width: u32,
    target: NetId,
    class: TypeIndex,
    rpc: usize,
    rate: Option<f64>,
}

impl RecentCall {
    /// The call and its `rate`. `None` for a message that is not a client's call.
    #[inline(always)]
    pub(super) fn read<'a>(
        &mut self,
        world: &World,
        message: BitReader<'a>,
    ) -> Result<Option<(IncomingCall<'a>, Option<f64>)>, DecodeError> {
        let mut arguments = message.clone();
        if let Some(Heading { bits, width, target, class, rpc, rate }) = self.0
            && arguments.read(width).is_ok_and(|read| read == bits)
        {
            return Ok(Some((IncomingCall { target, class, rpc, arguments }, rate)));
        }
        let Message::Call(call, None) = Message::read(world, Tick::FIRST, message.clone())? else {
            return Ok(None);
        };
        let IncomingCall { target, class, rpc, .. } = call;
        let (width, rate) = (
            (message.remaining() - call.arguments.remaining()) as u32,
            call.descriptor(world).rate,
        );
        let bits = (width <= 64).then(|| message.clone().read(width)).transpose()?;
        self.0 = bits.map(|bits| Heading { bits, width, target, class, rpc, rate });
        Ok(Some((call, rate)))
    }
}

/// A message from the reliable stream.
#[derive(Debug)]
pub(crate) enum Message<'a> {
    /// With the slot and the tick of the actor's state that it must not run before.
    Call(IncomingCall<'a>, Option<(Slot, Tick)>),
    /// News of who owns an actor whose copy is frozen.
    Standing(Slot, Tick, Standing),
    Control(BitReader<'a>),
}

impl<'a> Message<'a> {
    /// Ticks are taken to be near `near`.
    #[inline]
    pub(crate) fn read(
        world: &World,
        near: Tick,
        mut input: BitReader<'a>,
    ) -> Result<Self, DecodeError> {
        Ok(match MessageKind::read(&mut input)? {
            MessageKind::Call => {
                let waits_for = match input.read_bit()? {
                    true => Some((read_slot(&mut input)?, Tick::read(&mut input, near)?)),
                    false => None,
                };
                Self::Call(IncomingCall::read(world, true, input)?, waits_for)
            }
            MessageKind::Standing => Self::Standing(
                read_slot(&mut input)?,
                Tick::read(&mut input, near)?,
                read_standing(&mut input)?,
            ),
            MessageKind::Control => Self::Control(input),
        })
    }
}
