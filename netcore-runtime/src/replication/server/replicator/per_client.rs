//! One client's two turns in a send: before the capture what it loses, and after it what it gets.

use super::ServerReplicator;
use crate::connection::Connection;
use crate::replication::record::Removal;
use crate::replication::server::peer::PeerContext;
use crate::replication::server::peer::{Peer, Routing};
use crate::world::{DisconnectReason, World};

impl ServerReplicator {
    /// Applies a client's acks and losses, and takes away the actors that it may no longer see.
    pub(crate) fn process_departures(
        &mut self,
        world: &World,
        peer: &mut Peer,
        connection: &mut Connection,
    ) {
        let shadows = &mut self.shadows;
        let tick = self.tick;
        let now = self.now;
        let id = peer.observer.connection;
        peer.find_far_copies(world, &self.interest);
        // A write that was held may be captured for someone else, and then concerns this client too.
        peer.is_idle = self.frame.is_empty
            && self.frame.needed.is_empty()
            && !self.interest.has_transitions()
            && connection.is_quiet(now)
            && peer.skip_if_idle(tick);
        if peer.is_idle {
            return;
        }
        let _span = id.span();
        connection.detect_losses(now);
        peer.process_acks(connection, shadows, &self.run_history, tick);
        self.frame.resolved = self.frame.resolved.min(peer.actors.resolved);

        let relevant = self.interest.relevant(id);
        let mut recheck = std::mem::take(&mut peer.recheck);
        for &word in self.frame.touches.reconfigured.words() {
            recheck.extend(peer.actors.intersect(word).slots());
        }
        let mut context = PeerContext { peer, connection, world, shadows, tick, now };
        for &actor in self.interest.transitions(id).iter().take(16) {
            context.prefetch(actor);
        }
        for &actor in self.interest.transitions(id).iter().chain(&recheck) {
            if !relevant.contains(actor) {
                context.leave(actor);
            }
        }
        context.forget_far_copies();
        if !context.peer.calls.is_empty() {
            let moved = &self.frame.moved;
            context.peer.has_moved_calls |= !moved.is_empty();
            context.for_known(&self.frame.touches.with_moved_parts, |it, actor| {
                it.transfer_moved_parts(actor, moved);
            });
            context.for_known(
                &self.frame.touches.audience_changed,
                PeerContext::transfer_hidden_parts,
            );
        }
        let arriving =
            self.interest.transitions(id).iter().filter(|&&actor| relevant.contains(actor));
        self.frame.needed.extend(arriving.filter(|&&actor| self.dirty.contains(actor)));
        recheck.clear();
        peer.recheck = recheck;
    }

    /// Gives a client the actors that have become relevant, queues its calls, and starts the
    /// removal of the actors that have ended. An error is the reason to close its connection.
    pub(crate) fn prepare(
        &mut self,
        world: &World,
        peer: &mut Peer,
        connection: &mut Connection,
    ) -> Result<(), DisconnectReason> {
        if peer.is_idle {
            return Ok(());
        }
        let interest = &self.interest;
        let frame = &self.frame;
        let id = peer.observer.connection;
        let _span = id.span();
        let relevant = interest.relevant(id);
        let gone_before = std::mem::take(&mut peer.gone_before);
        let has_level = |actor| interest.has_level_of(world, id, actor);
        let shadows = &mut self.shadows;
        let tick = self.tick;
        let now = self.now;
        let mut context = PeerContext { peer, connection, world, shadows, tick, now };
        let touches = &frame.touches;

        context.for_known(&frame.held_list, PeerContext::hold_back);
        context.wake_partly_dormant();
        context.for_known(&touches.flushed, PeerContext::wake);

        context.enter_all(interest.transitions(id), relevant);
        // This follows the arrivals, so that a frozen copy gets its new owner flags with its new
        // state.
        context.refresh_audiences(&touches.audience_changed);
        context.for_known(&touches.rescored, PeerContext::forget_score);
        if context.peer.has_moved_calls {
            context.follow_moved_calls();
        }

        let outbox = &world.outbox();
        let message = &mut self.message;
        let costs = self.costs.as_mut();
        let converted = &mut self.converted;
        let mut routing = Routing { outbox, relevant, message, converted, costs };
        for place in frame.calls.places_for(id) {
            context.route(&outbox.calls[place], &mut routing, has_level)?;
        }
        for reply in outbox.replies_to(id) {
            context.route_reply(reply, &mut routing)?;
        }
        context.refuse_removed_requests(routing.message)?;

        context.for_known(&touches.destroyed, |it, actor| it.end(actor, Removal::Destroyed, false));
        context.for_known(&touches.torn_off, |it, actor| it.end(actor, Removal::TornOff, false));
        context.for_known(&touches.unloaded, |it, actor| it.end(actor, Removal::Unloaded, false));
        for &(actor, why) in &touches.ended_in_levels {
            context.end(actor, why, has_level(actor));
        }
        for actor in gone_before {
            context.end(actor, Removal::Destroyed, true);
        }
        context.prepare_bundles(&frame.moves);
        // The client has had the level up to here, for the sake of this frame's calls.
        for at in 0..self.frame.unloaded_levels.len() {
            self.unload_level(world, peer, self.frame.unloaded_levels[at]);
        }
        peer.drain_levels(&self.shadows);
        peer.actors.unpin_released(&mut self.shadows);
        peer.run = self.runs.request(
            &peer.actors,
            peer.build_number(),
            self.tick,
            &mut peer.in_step_words,
        );
        Ok(())
    }
}
