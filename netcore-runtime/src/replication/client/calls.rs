//! A client's calls in both directions, and the order in which game code hears of a frame's updates
//! and calls.

use super::ClientReplicator;
use crate::connection::{Connection, StreamOffset};
use crate::limits::TokenBucket;
use crate::replication::Tick;
use crate::replication::calls::{
    IncomingCall, Message, ReadCall, rpc_name, write_call, write_reply,
};
use crate::replication::shown_at::ShownAt;
use crate::wire::{BitReader, ChannelId, DecodeError, Decoder, Slot};
use crate::world::{DisconnectReason, HookPoint, Life, Refusal, RequestId, RpcId, World};

pub(super) type Handled = Result<(), DisconnectReason>;

impl ClientReplicator {
    /// Tells game code of all that has arrived. The endpoints' own messages go to `control`.
    pub(crate) fn dispatch(
        &mut self,
        world: &mut World,
        connection: &mut Connection,
        control: &mut dyn FnMut(BitReader<'_>) -> Handled,
    ) -> Handled {
        self.decode_patched(world)?;
        if std::mem::take(&mut self.has_updates) {
            world.run_hooks(HookPoint::AfterUpdates);
        }
        world.store_mut().begin_server_events();
        let outcome = self.run_arrived(world, connection, control);
        world.store_mut().end_server_events();
        outcome
    }

    fn run_arrived(
        &mut self,
        world: &mut World,
        connection: &mut Connection,
        control: &mut dyn FnMut(BitReader<'_>) -> Handled,
    ) -> Handled {
        // An unreliable call on a subobject that goes in the same frame has this one chance.
        self.run_unreliable(world, connection, true)?;
        self.end_unlisted(world);
        self.announce_updates(world);
        self.show_early(world)?;
        for channel in connection.channels() {
            self.run_reliable(world, connection, channel, control)?;
        }
        self.run_unreliable(world, connection, false)?;
        connection.unreliable.inbox.clear();
        self.apply_shown_ends(world);
        self.announce_removals(world)?;
        self.limit_unshown(world)?;
        self.memory.end_frame();
        if std::mem::take(&mut self.is_newly_resolved) {
            self.server_slots.drop_vacant(self.resolved);
        }
        Ok(())
    }

    fn run_reliable(
        &mut self,
        world: &mut World,
        connection: &mut Connection,
        channel: ChannelId,
        control: &mut dyn FnMut(BitReader<'_>) -> Handled,
    ) -> Handled {
        let incoming = &mut connection.channel_mut(channel).incoming;
        while let Some(message) = incoming.peek()? {
            match Message::read(world, None, self.tick, message)? {
                Message::Call(call, arguments, waits_for) => {
                    if !self.has_state(waits_for) {
                        tracing::trace!(
                            rpc = call.name(world),
                            "call waits for its target's state"
                        );
                        break;
                    }
                    match call.find_target(world) {
                        Some(slot) => self.run_or_defer(world, slot, call, arguments)?,
                        None => refuse(world, call, arguments)?,
                    }
                }
                Message::AwaitState(waits_for) if !self.has_state(waits_for) => break,
                Message::AwaitState(_) => {}
                Message::Reply(request, value) => self.take_reply(world, request, value)?,
                _ if channel != ChannelId::DEFAULT => {
                    return Err(DecodeError::Invalid("a message in a named channel").into());
                }
                Message::ShownEnd(id, at, waits_for) => {
                    if !self.has_state(waits_for) {
                        break;
                    }
                    self.shown_ends.push((id, at));
                }
                Message::OwnerFlags(actor, tick, owner_flags) => {
                    let entry = self.server_slots.open(actor);
                    let owner_flags = entry.on_owner_flags(tick, owner_flags);
                    if let Some(copy) = entry.copy {
                        self.apply_owner_flags(world, actor, copy.slot, owner_flags);
                        self.announce_updates(world);
                    }
                    self.check_memory(world)?;
                }
                Message::RemovedCall(rpc, _) => rpc.warn_dropped(),
                Message::Control(message) => control(message)?,
            }
            incoming.pop();
        }
        Ok(())
    }

    fn take_reply(
        &mut self,
        world: &mut World,
        request: RequestId,
        value: Result<BitReader<'_>, Refusal>,
    ) -> Handled {
        let mut value = value.map(|value| Decoder::within(self.memory.values, value));
        world.receive_reply(request, None, value.as_mut().map_err(|refusal| (*refusal).into()))?;
        Ok(self.memory.note_decoded(value.map_or(0, |value| value.decoded_bytes()))?)
    }

    /// Whether the state that a message waits for has arrived.
    fn has_state(&self, waits_for: Option<(Slot, Tick)>) -> bool {
        waits_for.is_none_or(|(actor, tick)| {
            self.server_slots.get(actor).is_some_and(|entry| entry.latest >= tick)
        })
    }

    /// With `only_unlisted`, just the calls on subobjects that are about to end.
    fn run_unreliable(
        &mut self,
        world: &mut World,
        connection: &mut Connection,
        only_unlisted: bool,
    ) -> Handled {
        for (number, mut message) in connection.unreliable.inbox.sorted() {
            let ReadCall::Known(call) = IncomingCall::read(world, None, false, &mut message)?
            else {
                continue;
            };
            let is_ending = |&slot: &Slot| {
                !world.store().is_original(slot)
                    && self.replicas[slot].is_unlisted
                    && world.store()[slot].life == Life::Playing
            };
            let target = match only_unlisted {
                true => world
                    .store()
                    .find(call.target)
                    .filter(is_ending)
                    .and_then(|_| call.find_target(world)),
                false if self.newest_calls.has_run(&call, number) => None,
                false => call.find_target(world),
            };
            if let Some(slot) = target.filter(|_| self.newest_calls.admit(world, &call, number)) {
                self.run_or_defer(world, slot, call, message)?;
            }
        }
        Ok(())
    }

    fn run_or_defer(
        &mut self,
        world: &mut World,
        slot: Slot,
        call: IncomingCall,
        mut arguments: BitReader<'_>,
    ) -> Handled {
        let at =
            call.descriptor(world).when_shown.then(|| ShownAt::read(&mut arguments)).transpose()?;
        if self.defer_call(world, slot, call, at, &arguments) {
            return Ok(());
        }
        self.run(world, slot, call, arguments)
    }

    pub(super) fn run(
        &mut self,
        world: &mut World,
        slot: Slot,
        call: IncomingCall,
        arguments: BitReader<'_>,
    ) -> Handled {
        let arguments = &mut Decoder::within(self.memory.values, arguments);
        arguments.check_length()?;
        world.receive_rpc(slot, call.rpc_id(), arguments, None, None)?;
        Ok(self.memory.note_decoded(arguments.decoded_bytes())?)
    }

    /// Queues the calls that game code has made, and of unreliable ones as many as the server takes.
    pub(crate) fn queue_calls(
        &mut self,
        world: &World,
        connection: &mut Connection,
        reliable_limit: usize,
        unreliable: &mut TokenBucket,
    ) -> Handled {
        let outbox = &world.outbox();
        for call in &outbox.calls {
            write_call(world, outbox, call, None, None, &mut self.bits);
            tracing::trace!(object = %call.target, rpc = rpc_name(world.schema(), call.class, call.rpc), reliable = call.reliable, "call queued");
            if !call.reliable && !unreliable.has_any() {
                connection.unreliable.count_dropped(&self.bits);
            } else if !call.reliable {
                unreliable.spend(1);
                connection.queue_unreliable(&self.bits);
            } else {
                let (channel, end) = self.push(world, connection, call.rpc_id(), reliable_limit)?;
                self.sent_calls.note(call, channel, end, self.bits.as_bytes().len());
            }
        }
        for reply in &outbox.replies {
            write_reply(outbox, reply, None, &mut self.bits);
            self.push(world, connection, reply.rpc, reliable_limit)?;
        }
        Ok(())
    }

    /// Queues the message that was last written in the channel of `rpc`, and says where it ends.
    #[inline]
    fn push(
        &self,
        world: &World,
        connection: &mut Connection,
        rpc: RpcId,
        reliable_limit: usize,
    ) -> Result<(ChannelId, StreamOffset), DisconnectReason> {
        let schema = world.schema();
        let channel = schema[rpc.class].rpcs[rpc.index].channel;
        let stream = &mut connection.channel_mut(channel).outgoing;
        if stream.unacked() >= reliable_limit {
            return Err(DisconnectReason::ReliableOverflow(rpc_name(schema, rpc.class, rpc.index)));
        }
        Ok((channel, stream.push(self.bits.as_bytes())))
    }
}

/// Tells the server that a call's target is gone, if it waits for a reply.
fn refuse(world: &mut World, call: IncomingCall, mut arguments: BitReader<'_>) -> Handled {
    if call.descriptor(world).when_shown {
        ShownAt::read(&mut arguments)?;
    }
    Ok(world.refuse_request(call.rpc_id(), None, arguments, Refusal::TargetGone)?)
}
