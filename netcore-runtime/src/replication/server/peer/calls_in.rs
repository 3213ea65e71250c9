//! Runs a client's calls, after checking its right to make them and how often it does.

use super::{CallQuota, Peer};
use crate::connection::{Connection, RecvStream};
use crate::interest::Audience;
use crate::limits::{Limit, ReceiveTime};
use crate::replication::calls::{IncomingCall, Message, ReadCall, RecentCall};
use crate::replication::server::replicator::ServerReplicator;
use crate::wire::{BitReader, BitWriter, Conversion, DecodeError, Decoder, Slot};
use crate::world::{DisconnectReason, Outcome, OwningPlayer, Refusal, RequestId, World};

impl ServerReplicator {
    /// Runs the reliable calls that are next in the stream, up to one that must wait for its `rate`
    /// or for the client's quota.
    pub(crate) fn run_reliable(
        &mut self,
        world: &mut World,
        peer: &mut Peer,
        incoming: &mut RecvStream,
        receive_time: ReceiveTime,
    ) -> Result<(), DisconnectReason> {
        peer.quota.refill(receive_time);
        let mut recent: Option<RecentCall> = None;
        incoming.drain(|message, queued| {
            if world.player_list().is_kicked(peer.observer.connection) {
                return Ok(false);
            }
            let input = &mut Decoder::within(self.value_limits, message);
            if !recent.as_ref().is_some_and(|recent| recent.repeats_in(&mut input.bits)) {
                recent = RecentCall::read(world, peer.build.as_deref(), &mut input.bits)?;
            }
            let Some(RecentCall { call, rate, .. }) = &recent else {
                return self.take_other(world, peer, input.bits.clone(), queued);
            };
            let most_queued = self.limits.reliable_queue_bytes;
            let wait = |world: &World| match queued > most_queued {
                true => Err(DisconnectReason::ReliableOverflow(call.name(world))),
                false => Ok(false),
            };
            if !peer.quota.allows_reliable_call() {
                return wait(world);
            }
            if let Some(slot) = self.authorise(world, peer, call) {
                if rate.is_some_and(|rate| !peer.rates.admit(call, rate, receive_time.now)) {
                    return wait(world);
                }
                self.run(world, peer, slot, call, input)?;
            } else {
                self.refuse(world, peer, call, input.bits.clone())?;
            }
            peer.quota.reliable_calls.spend(1);
            Ok(true)
        })
    }

    /// Takes the client's reply to a request, or drops its call of a removed RPC. False for a message
    /// of another kind, and for one that must wait for the client's quota, with `queued` bytes in its
    /// channel.
    #[inline(never)]
    fn take_other(
        &self,
        world: &mut World,
        peer: &mut Peer,
        message: BitReader<'_>,
        queued: usize,
    ) -> Result<bool, DisconnectReason> {
        let build = peer.build.clone();
        match Message::read(world, build.as_deref(), self.tick, message)? {
            Message::Reply(..) | Message::RemovedCall(..) if !peer.quota.allows_reliable_call() => {
                let is_full = queued > self.limits.reliable_queue_bytes;
                return if is_full { Err(Limit::ReliableQueueBytes.into()) } else { Ok(false) };
            }
            Message::Reply(request, value) => self.take_reply(world, peer, request, value)?,
            Message::RemovedCall(rpc, mut arguments) => {
                rpc.warn_dropped();
                if let Some(channel) = rpc.reply_channel {
                    peer.removed_requests.push((channel, RequestId::read(&mut arguments)?));
                }
            }
            _ => return Ok(false),
        }
        peer.quota.reliable_calls.spend(1);
        Ok(true)
    }

    fn take_reply(
        &self,
        world: &mut World,
        peer: &mut Peer,
        request: RequestId,
        value: Result<BitReader<'_>, Refusal>,
    ) -> Result<(), DecodeError> {
        let from = Some(peer.observer.connection);
        let value = &mut match value {
            Ok(value) => Decoder::within(self.value_limits, value),
            Err(refusal) => return world.receive_reply(request, from, Err(refusal.into())),
        };
        let older = peer.build.as_ref().zip(world.rpc_of_request(request));
        let mut resolve = |value: &mut Decoder<'_>| world.receive_reply(request, from, Ok(value));
        match older.and_then(|(build, rpc)| build.rpcs.reply_of(rpc)) {
            None => resolve(value)?,
            Some(conversion) => {
                self.read_converted(conversion, false, value, &mut peer.quota, resolve)?;
            }
        }
        peer.quota.memory.spend(value.decoded_bytes());
        Ok(())
    }

    /// Has `read` read a value from a client of an older build, in this build's form. With
    /// `has_request`, a request's number comes first.
    #[inline(never)]
    fn read_converted<T>(
        &self,
        conversion: &Conversion,
        has_request: bool,
        input: &mut Decoder<'_>,
        quota: &mut CallQuota,
        read: impl FnOnce(&mut Decoder<'_>) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        let mut bits = BitWriter::default();
        if has_request {
            RequestId::read(&mut input.bits)?.write(&mut bits);
        }
        conversion.run(input, &mut bits)?;
        let converted = &mut Decoder::within(self.value_limits, bits.reader());
        let outcome = read(converted);
        // A short value can grow long, so the conversion counts as memory too.
        quota.memory.spend(bits.len() / 8 + converted.decoded_bytes());
        outcome
    }

    /// Tells the client why a call did not run, if it waits for a reply. It learns nothing of an
    /// object that it does not have.
    #[inline(never)]
    fn refuse(
        &self,
        world: &mut World,
        peer: &Peer,
        call: &IncomingCall,
        arguments: BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let actor = world.store().find_actor(call.target);
        let has_target = actor.is_some_and(|actor| {
            world.store()[actor].id == call.target && self.client_has(world, peer, actor)
        });
        let why = if has_target { Refusal::NotOwner } else { Refusal::TargetGone };
        world.refuse_request(call.rpc_id(), Some(peer.observer.connection), arguments, why)
    }

    /// Runs the unreliable calls that have arrived.
    pub(crate) fn run_unreliable(
        &mut self,
        world: &mut World,
        peer: &mut Peer,
        connection: &mut Connection,
        receive_time: ReceiveTime,
    ) -> Result<(), DisconnectReason> {
        peer.quota.refill(receive_time);
        for (number, mut message) in connection.unreliable.inbox.sorted() {
            if world.player_list().is_kicked(peer.observer.connection) {
                break;
            }
            let call = match IncomingCall::read(world, peer.build.as_deref(), false, &mut message)?
            {
                ReadCall::Known(call) => call,
                ReadCall::Removed(rpc) => {
                    rpc.warn_dropped();
                    continue;
                }
            };
            let Some(slot) = self.authorise(world, peer, &call) else { continue };
            if !peer.newest_calls.admit(world, &call, number) {
                continue;
            }
            if !peer.quota.memory.has_any() {
                let why =
                    "the client's calls decode to more than `Limits::client_memory_per_second`";
                call.warn_dropped(world, "memory", why);
            } else if call
                .descriptor(world)
                .rate
                .is_none_or(|rate| peer.rates.admit(&call, rate, receive_time.now))
            {
                let arguments = &mut Decoder::within(self.value_limits, message);
                self.run(world, peer, slot, &call, arguments)?;
            } else {
                call.warn_dropped(
                    world,
                    "rate",
                    "the client calls it more often than its `rate` allows",
                );
            }
        }
        connection.unreliable.inbox.clear();
        Ok(())
    }

    /// The target, if this client may call it. A refusal does not disconnect, as ownership may just
    /// have moved.
    #[inline(always)]
    fn authorise(&self, world: &World, peer: &Peer, call: &IncomingCall) -> Option<Slot> {
        let slot = call.find_target(world)?;
        let actor = world.store()[slot].actor;
        let may_call = world.store().details(actor).owning_player
            == OwningPlayer::Remote(peer.observer.connection)
            || (call.descriptor(world).any_client && self.client_has(world, peer, actor));
        if may_call
            && (slot == actor || Audience::of(world, actor, &peer.observer).gets(world, slot))
        {
            return Some(slot);
        }
        let why = "the client that made it does not own or have its target, which may just have changed hands";
        call.warn_dropped(world, "not the caller's", why);
        None
    }

    #[inline(always)]
    fn run(
        &mut self,
        world: &mut World,
        peer: &mut Peer,
        slot: Slot,
        call: &IncomingCall,
        arguments: &mut Decoder<'_>,
    ) -> Result<(), DisconnectReason> {
        arguments.check_length()?;
        if let Some(costs) = &mut self.costs {
            costs.of(call.class).calls_received[call.rpc].add(1, arguments.bits.remaining());
        }
        let caller = match peer.observer.controllers[..] {
            [first, _, ..] => Some(world.player_list().caller_among(world.store(), first, slot)),
            ref alone => alone.first().copied(),
        };

        let from = Some(peer.observer.connection);
        let rpc = call.rpc_id();
        let outcome = match peer.build.as_ref().and_then(|build| build.rpcs.arguments_of(rpc)) {
            None => world.receive_rpc(slot, rpc, arguments, caller, from),
            Some(conversion) => {
                let has_request = call.descriptor(world).has_reply;
                let run = |arguments: &mut Decoder<'_>| {
                    world.receive_rpc(slot, rpc, arguments, caller, from)
                };
                self.read_converted(conversion, has_request, arguments, &mut peer.quota, run)
            }
        };
        let unpacked = std::mem::take(&mut world.outbox_mut().unpacked_bytes);
        if let bytes @ 1.. = arguments.decoded_bytes() + unpacked {
            peer.quota.memory.spend(bytes);
        }
        match outcome {
            Ok(Outcome::Ran) => Ok(()),
            Ok(Outcome::Invalid) => Err(DisconnectReason::ValidationFailed(call.name(world))),
            Err(DecodeError::Exceeded(limit)) => Err(limit.into()),
            Err(error) => Err(DisconnectReason::Protocol(format!(
                "a call of {} is malformed: {error}",
                call.name(world)
            ))),
        }
    }
}
