//! Joins a server endpoint to its transports.

use std::collections::BTreeMap;
use std::time::Duration;

use netcore_runtime::endpoints::{Outlet, Server};
use netcore_runtime::world::{ConnectionId, Listening, WorldInternals};

use super::linked::ASK_EVERY;
use super::listener::Listener;
use super::listening::TransportId;
use crate::sim::Link;
use crate::transport::PeerId;

/// A server's transports, and which of them has each connection.
pub(crate) struct Port {
    /// The oldest first. One that has stopped listening stays until its connections have closed.
    listeners: Vec<Listener>,
    peers: BTreeMap<ConnectionId, (TransportId, PeerId)>,
    /// When the transports are next asked for their paths and URLs.
    next_question: Duration,
}

impl Port {
    pub(super) fn new(listeners: Vec<Listener>) -> Self {
        Self { listeners, peers: BTreeMap::new(), next_question: Duration::ZERO }
    }

    pub(super) fn merge(&mut self, opened: Self) {
        debug_assert!(opened.peers.is_empty(), "a new port has no connections");
        self.listeners.extend(opened.listeners);
    }

    pub(super) fn listening(&self) -> impl Iterator<Item = &Listener> {
        self.listeners.iter().filter(|listener| listener.is_listening())
    }

    /// Where the oldest transport with a URL listens, or else the oldest with an address.
    pub(super) fn locate(&self) -> Option<Listening> {
        let places = self.listening().map(Listener::transport).map(|transport| Listening {
            address: transport.local_addr(),
            join_url: transport.join_url(),
        });
        places.min_by_key(|place| match place {
            Listening { join_url: Some(_), .. } => 0,
            Listening { address: Some(_), .. } => 1,
            _ => 2,
        })
    }

    /// Has the chosen transports take no more connections, and returns those that they have.
    pub(super) fn stop(
        &mut self,
        is_chosen: impl Fn(TransportId) -> bool,
        message: &str,
    ) -> Vec<ConnectionId> {
        let chosen = self.listeners.iter_mut().filter(|listener| is_chosen(listener.id));
        chosen.flat_map(|listener| listener.stop(message)).collect()
    }

    /// Closes the connections of the transports that have stopped listening, at once.
    pub(super) fn cut_off_stopped(&mut self, server: &mut Server) {
        for listener in &mut self.listeners {
            for connection in listener.cut_off_if_stopped(server) {
                self.peers.remove(&connection);
            }
        }
    }

    /// Takes out the transports that have stopped listening, and have no connections left.
    pub(super) fn take_finished(&mut self) -> Vec<Listener> {
        let is_finished = |it: &mut Listener| !it.is_listening() && it.connections.is_empty();
        self.listeners.extract_if(.., is_finished).collect()
    }

    /// Call it before each round of receiving or sending.
    pub(super) fn prepare(&mut self, link: Option<Link>, now: Duration) {
        for listener in &mut self.listeners {
            listener.linked.prepare(link, now);
        }
    }

    pub(super) fn feed(&mut self, server: &mut Server, now: Duration) {
        for listener in &mut self.listeners {
            for (peer, connection) in listener.feed(server, now) {
                self.peers.insert(connection, (listener.id, peer));
            }
        }
        if now >= self.next_question && !server.is_shut_down() {
            self.next_question = now + ASK_EVERY;
            for listener in &self.listeners {
                listener.report_paths(server);
            }
            server.world_mut().set_listening(self.locate());
        }
    }

    pub(super) fn flush(&mut self) {
        for listener in &mut self.listeners {
            listener.linked.flush();
        }
    }

    fn listener_mut(&mut self, id: TransportId) -> Option<&mut Listener> {
        self.listeners.iter_mut().find(|listener| listener.id == id)
    }
}

impl Outlet for Port {
    fn room(&self, connection: ConnectionId) -> usize {
        let Some(&(id, peer)) = self.peers.get(&connection) else { return 0 };
        let listener = self.listeners.iter().find(|listener| listener.id == id);
        listener.map_or(0, |listener| listener.linked.room(peer))
    }

    fn send(&mut self, connection: ConnectionId, datagram: &[u8]) {
        if let Some(&(id, peer)) = self.peers.get(&connection)
            && let Some(listener) = self.listener_mut(id)
        {
            listener.linked.send(peer, datagram);
        }
    }

    fn close(&mut self, connection: ConnectionId, farewell: &[u8]) {
        if let Some((id, peer)) = self.peers.remove(&connection)
            && let Some(listener) = self.listener_mut(id)
        {
            listener.connections.remove(&peer);
            listener.linked.close(peer, farewell);
        }
    }
}
