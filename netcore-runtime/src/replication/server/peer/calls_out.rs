//! Puts the server's calls on one client's connection.

use smallvec::SmallVec;

use super::context::PeerContext;
use super::pending_calls::PendingCall;
use crate::connection::StreamOffset;
use crate::interest::{Audience, SlotSet};
use crate::limits::Limit;
use crate::replication::Tick;
use crate::replication::builds::{ConvertedArguments, OlderBuild};
use crate::replication::calls::{
    rpc_name, write_await_state, write_call, write_refusal, write_reply, write_shown_end,
};
use crate::replication::server::diagnostics::Costs;
use crate::replication::server::tracking::ActorPhase;
use crate::replication::shown_at::ShownAt;
use crate::wire::{BitWriter, ChannelId, Slot};
use crate::world::{
    CallError, DisconnectReason, Outbox, OutgoingCall, OutgoingReply, Recipients, Refusal, RpcId,
};

/// What routing needs beside the client.
pub(crate) struct Routing<'a> {
    pub(crate) outbox: &'a Outbox,
    pub(crate) relevant: &'a SlotSet,
    pub(crate) message: &'a mut BitWriter,
    pub(crate) converted: &'a mut ConvertedArguments,
    pub(crate) costs: Option<&'a mut Costs>,
}

impl PeerContext<'_> {
    /// Queues a call if it is for this client. `has_level` is asked about the target's level.
    pub(crate) fn route(
        &mut self,
        call: &OutgoingCall,
        routing: &mut Routing<'_>,
        has_level: impl FnOnce(Slot) -> bool,
    ) -> Result<(), DisconnectReason> {
        let world = self.world;
        let observer = &self.peer.observer;
        let target = call.target.slot();
        let actor = world.store()[target].actor;
        let is_recipient = match call.recipients {
            Recipients::Client(connection) => connection == observer.connection,
            Recipients::Everyone(group) => {
                let is_in = |group| {
                    observer.controllers.iter().any(|&id| world.groups(id).contains(&group))
                };
                routing.relevant.contains(actor) && group.is_none_or(is_in)
            }
            Recipients::Server => false,
        };
        let gets_target = || {
            let mut audience = Audience::of(world, actor, observer);
            for part in world.store().path_to_actor(target) {
                audience.add_groups_of(world, part, observer);
            }
            audience.gets(world, target)
        };
        if !is_recipient {
            return Ok(());
        }
        let build = self.peer.build.as_deref();
        let is_known = |build: &OlderBuild| {
            build.rpcs.knows(call.rpc_id()) && build.knows_object(world, target)
        };
        let refusal = if !build.is_none_or(is_known) {
            let why = "its owner has an older build, which lacks the RPC or its target. Ask `older_build_of` first";
            Some(("older build", why))
        } else if !has_level(actor) {
            Some((
                "level missing",
                "its owner has not loaded the target's level. Wait until the client has called `load_level`",
            ))
        } else if !routing.relevant.contains(actor) && self.has_just_moved(target) {
            let why = "its target has moved to an actor that is not relevant to that client. Move it in a later frame, or call an actor";
            Some(("moved", why))
        } else {
            let why = "its owner does not meet the condition of the subobject. Use `set_subobject_condition`, or call the actor";
            (target != actor && !gets_target()).then_some(("condition", why))
        };
        if let Some((topic, why)) = refusal {
            if matches!(call.recipients, Recipients::Client(_)) {
                world.warn_call_dropped(call.rpc_id(), call.target, topic, why);
                world.fail_request(call, CallError::TargetGone);
            }
            return Ok(());
        }

        if call.reliable {
            let channel = self.channel_with_room(call.rpc_id())?;
            // Ownership has moved on since the call. The target is still needed for this one send.
            if !routing.relevant.contains(actor) {
                self.enter(actor);
                self.peer.recheck.push(actor);
            }
            self.queue_reliable(call, channel, actor, routing);
        } else {
            let older = build.map(|build| (build, &mut *routing.converted));
            write_call(world, routing.outbox, call, None, older, routing.message);
            self.connection.queue_unreliable(routing.message);
        }
        tracing::trace!(object = %world.store().label(target), rpc = rpc_name(world.schema(), call.class, call.rpc), reliable = call.reliable, "call queued");
        if let Some(costs) = &mut routing.costs {
            costs.of(call.class).calls_sent[call.rpc].add(1, routing.message.len());
        }
        Ok(())
    }

    fn has_just_moved(&self, object: Slot) -> bool {
        let extras = self.shadows.get(object).and_then(|shadow| shadow.extras());
        extras.is_some_and(|extras| extras.moved == self.tick)
    }

    /// Queues a reply, behind the state of each actor that its body wrote and that the client has.
    pub(crate) fn route_reply(
        &mut self,
        reply: &OutgoingReply,
        routing: &mut Routing<'_>,
    ) -> Result<(), DisconnectReason> {
        let channel = self.channel_with_room(reply.rpc)?;
        for &actor in &reply.written {
            let actor = self.world.store().find(actor);
            if let Some(actor) = actor.filter(|&actor| routing.relevant.contains(actor))
                && self.wake_for_message(actor)
            {
                let parts = SmallVec::new();
                self.push_behind_state(channel, actor, parts, routing.message, write_await_state);
            }
        }
        let older = self.peer.build.as_deref().and_then(|build| build.rpcs.reply_of(reply.rpc));
        write_reply(routing.outbox, reply, older, routing.message);
        self.connection.channel_mut(channel).outgoing.push(routing.message.as_bytes());
        Ok(())
    }

    /// Answers the client's requests of RPCs that this build lacks.
    pub(crate) fn refuse_removed_requests(
        &mut self,
        message: &mut BitWriter,
    ) -> Result<(), DisconnectReason> {
        for (channel, request) in std::mem::take(&mut self.peer.removed_requests) {
            if self.is_full(channel) {
                return Err(Limit::ReliableQueueBytes.into());
            }
            write_refusal(request, Refusal::TargetGone, message);
            self.connection.channel_mut(channel).outgoing.push(message.as_bytes());
        }
        Ok(())
    }

    /// Whether the actor is tracked, and updates of it are sent.
    fn wake_for_message(&mut self, actor: Slot) -> bool {
        self.wake(actor);
        self.track(actor).is_some_and(|tracked| tracked.phase() == ActorPhase::Live)
    }

    /// Queues a reliable call. Until it has run, the client keeps its target, and is owed the state
    /// in which the call was made.
    fn queue_reliable(
        &mut self,
        call: &OutgoingCall,
        channel: ChannelId,
        actor: Slot,
        routing: &mut Routing<'_>,
    ) {
        self.wake(actor);
        let world = self.world;
        let tick = self.tick;
        let shadows = &mut *self.shadows;
        let tracked = self.peer.actors.track(actor, shadows, tick);
        let Some(tracked) = tracked.filter(|tracked| tracked.phase() == ActorPhase::Live) else {
            return;
        };

        // Most calls are on the actor itself, whose details need not be read.
        let mut parts = SmallVec::<[Slot; 2]>::new();
        if call.target.slot() != actor {
            parts.extend(
                world.store().path_to_actor(call.target.slot()).filter(|&part| part != actor),
            );
        }
        parts.reverse();
        for &part in &parts {
            let extras = tracked.extras_mut();
            let calls = extras.held.entry(part).or_insert_with(|| {
                shadows.pin(part);
                0
            });
            *calls += 1;
            if !shadows[part].alive {
                let before = extras.audience.clone();
                extras.audience.add_groups_of(world, part, &self.peer.observer);
                let revealed = extras.audience.difference(&before);
                tracked.add_resend(tick, |resend| {
                    resend.parts = true;
                    resend.conds |= revealed;
                });
            }
        }

        let build = self.peer.build.clone();
        let older = build.as_deref().map(|build| (build, &mut *routing.converted));
        let end = self.push_behind_state(channel, actor, parts, routing.message, |state, out| {
            write_call(world, routing.outbox, call, state, older, out);
        });
        self.peer.sent_calls.note(call, channel, end, routing.message.as_bytes().len());
    }

    /// Tells the client when to end an actor that lives in shown time, and has been destroyed.
    ///
    /// The message goes as a reliable call does. So it comes behind the actor's last calls and its
    /// last state, and the removal waits for it. If the stream is full, the removal alone ends the
    /// actor, when it arrives.
    pub(super) fn queue_shown_end(&mut self, actor: Slot) {
        if self.wake_for_message(actor) && !self.is_full(ChannelId::DEFAULT) {
            let id = self.shadows[actor].id;
            let at = ShownAt::of_present(self.world, actor);
            self.push_behind_state(
                ChannelId::DEFAULT,
                actor,
                SmallVec::new(),
                &mut BitWriter::default(),
                |state, out| write_shown_end(id, at, state, out),
            );
        }
    }

    /// The channel of an RPC, as the client numbers it. An error is the reason to close the connection.
    #[inline]
    fn channel_with_room(&mut self, rpc: RpcId) -> Result<ChannelId, DisconnectReason> {
        let schema = self.world.schema();
        let channel = match &self.peer.build {
            Some(build) => build.rpcs.channel_of(rpc),
            None => schema[rpc.class].rpcs[rpc.index].channel,
        };
        if self.is_full(channel) {
            return Err(DisconnectReason::ReliableOverflow(rpc_name(schema, rpc.class, rpc.index)));
        }
        Ok(channel)
    }

    #[inline]
    fn is_full(&mut self, channel: ChannelId) -> bool {
        let end = self.connection.channel(channel).outgoing.end();
        end.bytes_since(self.peer.calls.of(channel).run_up_to) + self.peer.surplus
            >= self.peer.reliable_limit
    }

    /// Queues a message about a tracked actor, which the client must not read before it has the
    /// actor's present state. `write` is given that state, unless the client has it already.
    #[inline]
    fn push_behind_state(
        &mut self,
        channel: ChannelId,
        actor: Slot,
        parts: SmallVec<[Slot; 2]>,
        message: &mut BitWriter,
        write: impl FnOnce(Option<(Slot, Tick)>, &mut BitWriter),
    ) -> StreamOffset {
        let tracked = self.peer.actors.get_mut(actor).expect("the caller has tracked the actor");
        let waits_for =
            if tracked.has_all_of(self.shadows[actor].version) { Tick::NEVER } else { self.tick };
        let extras = tracked.extras_mut();
        extras.calls += 1;
        extras.owed = extras.owed.max(waits_for);
        let state = (waits_for != Tick::NEVER).then_some((actor, waits_for));
        if state.is_some() {
            self.peer.actors.mark_behind(actor);
        }
        write(state, message);
        let end = self.connection.channel_mut(channel).outgoing.push(message.as_bytes());
        self.peer.calls.of(channel).calls.push_back(PendingCall { end, actor, waits_for, parts });
        end
    }
}
