//! One client's two turns in a send: before the capture what it loses, and after it what it gets.

use super::ServerReplicator;
use crate::connection::Connection;
use crate::replication::record::Removal;
use crate::replication::server::peer::Peer;
use crate::replication::server::presence::Presence;
use crate::replication::server::routing::Routing;
use crate::world::{DisconnectReason, World};

impl ServerReplicator {
    pub(crate) fn take_leave(
        &mut self,
        world: &World,
        peer: &mut Peer,
        connection: &mut Connection,
    ) {
        let shadows = &mut self.shadows;
        let tick = self.tick;
        let now = self.now;
        let id = peer.observer.connection;
        // A write that was held may be captured for someone else, and then concerns this client too.
        peer.is_resting = self.frame.is_still
            && self.frame.needed.is_empty()
            && !self.interest.has_transitions()
            && connection.is_quiet(now)
            && peer.rest(tick);
        if peer.is_resting {
            return;
        }
        connection.detect_losses(now);
        peer.take_news(connection, (shadows, &self.manifest), tick);
        self.frame.resolved = self.frame.resolved.min(peer.stays.resolved);

        let relevant = self.interest.relevant(id);
        let mut recheck = std::mem::take(&mut peer.recheck);
        for &word in self.frame.touches.reconfigured.words() {
            recheck.extend(peer.stays.intersect(word).slots());
        }
        let mut presence = Presence { peer, connection, world, shadows, tick, now };
        self.interest.transitions(id).iter().take(16).for_each(|&actor| presence.prefetch(actor));
        for &actor in self.interest.transitions(id).iter().chain(&recheck) {
            if !relevant.contains(actor) {
                presence.leave(actor);
            }
        }
        if !presence.peer.calls.is_empty() {
            presence.for_own(&self.frame.touches.regrouped, Presence::hand_over_hidden_parts);
        }
        let arriving =
            self.interest.transitions(id).iter().filter(|&&actor| relevant.contains(actor));
        self.frame.needed.extend(arriving.filter(|&&actor| self.dirty.contains(actor)));
        recheck.clear();
        peer.recheck = recheck;
    }

    /// Brings a client's stays in line with this frame, and queues its calls. An error is the reason
    /// to close its connection.
    pub(crate) fn prepare(
        &mut self,
        world: &World,
        peer: &mut Peer,
        connection: &mut Connection,
    ) -> Result<(), DisconnectReason> {
        if peer.is_resting {
            return Ok(());
        }
        let interest = &self.interest;
        let frame = &self.frame;
        let id = peer.observer.connection;
        let relevant = interest.relevant(id);
        let gone_before = std::mem::take(&mut peer.gone_before);
        let has_level = |actor| interest.has_level_of(world, id, actor);
        let shadows = &mut self.shadows;
        let tick = self.tick;
        let now = self.now;
        let mut presence = Presence { peer, connection, world, shadows, tick, now };
        let touches = &frame.touches;

        presence.for_own(&frame.held_list, Presence::hold_back);
        presence.wake_the_restless();
        presence.for_own(&touches.flushed, Presence::wake);

        presence.enter_all(interest.transitions(id), relevant);
        // After the arrivals, so that a copy that thaws gets its new standing with its new state.
        presence.refresh_audiences(&touches.regrouped);
        presence.for_own(&touches.rescored, Presence::forget_score);

        let outbox = &world.outbox();
        let message = &mut self.message;
        let costs = self.costs.as_mut();
        let mut routing = Routing { outbox, relevant, message, costs };
        for place in frame.calls.places_for(id) {
            presence.route(&outbox.calls[place], &mut routing, has_level)?;
        }

        presence.for_own(&touches.destroyed, |it, actor| it.end(actor, Removal::Destroyed, false));
        presence.for_own(&touches.torn_off, |it, actor| it.end(actor, Removal::TornOff, false));
        for &(actor, why) in &touches.ended_in_levels {
            presence.end(actor, why, has_level(actor));
        }
        gone_before.into_iter().for_each(|actor| presence.end(actor, Removal::Destroyed, true));
        peer.stays.unpin_released(&mut self.shadows);
        peer.run = self.runs.request(&peer.stays, self.tick, &mut peer.hits);
        Ok(())
    }
}
