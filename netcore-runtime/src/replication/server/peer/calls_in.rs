//! Runs a client's calls, after checking its right to make them and how often it does.

use super::Peer;
use crate::connection::{Connection, RecvStream};
use crate::interest::Audience;
use crate::limits::{Limit, ReceiveTime};
use crate::replication::calls::{IncomingCall, Message, RecentCall};
use crate::replication::server::replicator::ServerReplicator;
use crate::wire::{BitReader, DecodeError, Decoder, Slot};
use crate::world::{DisconnectReason, Outcome, OwningPlayer, Refusal, World};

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
                recent = RecentCall::read(world, &mut input.bits)?;
            }
            let Some(RecentCall { call, rate, .. }) = &recent else {
                return self.take_reply(world, peer, input.bits.clone(), queued);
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

    /// Takes the client's reply to a request. False for a message of another kind, and for a reply
    /// that must wait for the client's quota, with `queued` bytes in its channel.
    #[inline(never)]
    fn take_reply(
        &self,
        world: &mut World,
        peer: &mut Peer,
        message: BitReader<'_>,
        queued: usize,
    ) -> Result<bool, DisconnectReason> {
        let Message::Reply(request, value) = Message::read(world, self.tick, message)? else {
            return Ok(false);
        };
        if !peer.quota.allows_reliable_call() {
            let is_full = queued > self.limits.reliable_queue_bytes;
            return if is_full { Err(Limit::ReliableQueueBytes.into()) } else { Ok(false) };
        }
        let mut value = value.map(|value| Decoder::within(self.value_limits, value));
        let from = Some(peer.observer.connection);
        world.receive_reply(request, from, value.as_mut().map_err(|refusal| (*refusal).into()))?;
        peer.quota.memory.spend(value.map_or(0, |value| value.decoded_bytes()));
        peer.quota.reliable_calls.spend(1);
        Ok(true)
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
            let call = IncomingCall::read(world, false, &mut message)?;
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
        let outcome = world.receive_rpc(slot, call.rpc_id(), arguments, caller, from);
        if let bytes @ 1.. = arguments.decoded_bytes() {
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
