//! The end of a server's connections: one at a time, or all as it stops.

use std::time::Duration;

use super::Server;
use crate::endpoints::protocol::{Closing, ServerStage, farewell};
use crate::replication::Outlet;
use crate::world::{CarriedState, ConnectionId, DisconnectReason, EndPlay};

/// While this many connections are closing, one that never logged in is told only once.
const MAX_CLOSING: usize = 1024;

impl Server {
    pub(super) fn end_kicked(&mut self) {
        for (id, reason) in self.host.world.player_list_mut().take_kicks() {
            if let Some(remote) = self.remotes.get_mut(&id) {
                remote.end(reason);
            }
        }
    }

    pub(super) fn log_out_kicked_guests(&mut self) {
        for (controller, (id, reason)) in self.host.world.player_list_mut().take_guest_kicks() {
            if let Some(remote) = self.remotes.get_mut(&id) {
                remote.kick_guest(&mut self.host, controller, &reason);
            }
        }
    }

    pub(super) fn close_ended(&mut self, now: Duration) {
        let ended =
            self.remotes.iter().filter_map(|(&id, remote)| Some((id, remote.ending.clone()?)));
        for (id, ending) in ended.collect::<Vec<_>>() {
            let Some(mut remote) = self.remotes.remove(&id) else { continue };
            let _span = id.span();
            let reason = ending.reason();
            if let Some(held_back) = self.departure_log.admit(now) {
                tracing::info!("{id} is disconnected: {reason}{held_back}");
            }
            let never_logged_in = !remote.has_players();
            remote.return_permit(&mut self.host);
            remote.withdraw_applications(&mut self.host);
            self.host.world.fail_requests_to(id, &reason);
            remote.travel.held.discard(&self.host.world);
            let sent_calls = remote.peer().map(|peer| peer.sent_calls.clone()).unwrap_or_default();
            if let ServerStage::Playing(peer) = remote.stage {
                self.host.replicator.remove_peer(peer);
            }
            let mut closing = Closing::new(
                &self.host.world,
                remote.build,
                remote.connection,
                sent_calls,
                &ending,
                now,
            );
            if never_logged_in && self.closing.len() >= MAX_CLOSING {
                closing.give_up();
            }
            self.closing.insert(id, closing);
            self.host.log_out_connection(id, &reason);
            self.departures.push((id, reason));
        }
    }

    /// Sends what is waiting, closes every connection, and ends every actor. Keep calling `send`
    /// while [`Server::is_closing`].
    pub fn shut_down(&mut self, now: Duration, outlet: &mut dyn Outlet) {
        self.stop(now, outlet, EndPlay::Disconnected);
    }

    /// As [`Server::shut_down`], for an instance that goes on in another endpoint.
    pub fn retire(&mut self, now: Duration, outlet: &mut dyn Outlet) -> CarriedState {
        self.stop(now, outlet, EndPlay::Travel);
        self.host.world.take_carried_state()
    }

    fn stop(&mut self, now: Duration, outlet: &mut dyn Outlet, why: EndPlay) {
        self.is_shut_down = true;
        self.send(now, outlet);
        let reason = self.shutdown_reason();
        for remote in self.remotes.values_mut() {
            remote.end(reason.clone());
        }
        self.close_ended(now);
        self.host.stop(why);
        self.send(now, outlet);
    }

    /// Sends what is waiting, and then closes the chosen connections as if the server shut down.
    /// The world goes on.
    pub fn dismiss(
        &mut self,
        now: Duration,
        outlet: &mut dyn Outlet,
        connections: &[ConnectionId],
        message: &str,
    ) {
        if connections.is_empty() {
            return;
        }
        self.send(now, outlet);
        for connection in connections {
            if let Some(remote) = self.remotes.get_mut(connection) {
                remote.end(DisconnectReason::ServerShutdown(message.into()));
            }
        }
        self.close_ended(now);
    }

    /// What clients are told when this server stops.
    pub fn set_shutdown_message(&mut self, message: String) {
        self.shutdown_message = message;
    }

    pub(super) fn shutdown_reason(&self) -> DisconnectReason {
        DisconnectReason::ServerShutdown(self.shutdown_message.clone())
    }

    /// Whether [`Server::shut_down`] has been called.
    pub fn is_shut_down(&self) -> bool {
        self.is_shut_down
    }

    /// Whether any client is still being told that its connection has ended.
    pub fn is_closing(&self) -> bool {
        !self.closing.is_empty()
    }

    /// Closes every connection at once, without running game code.
    pub fn abandon(&mut self, outlet: &mut dyn Outlet) {
        let farewell = farewell::write(&self.shutdown_reason());
        let world = &self.host.world;
        if !self.remotes.is_empty() {
            world.warn_of_calls_behind_close();
        }
        for (&id, remote) in &mut self.remotes {
            remote.travel.held.discard(world);
            if let Some(peer) = remote.peer() {
                peer.sent_calls.warn_if_unconfirmed(world, &remote.connection);
            }
            outlet.close(id, &farewell);
        }
        for (id, closing) in std::mem::take(&mut self.closing) {
            closing.warn_of_unconfirmed_calls(world);
            outlet.close(id, &closing.farewell);
        }
    }

    /// The connections that have ended since the last call. A driver must call it every frame.
    pub fn drain_departures(&mut self) -> impl Iterator<Item = (ConnectionId, DisconnectReason)> {
        self.departures.drain(..)
    }
}
