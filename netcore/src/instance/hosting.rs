//! Joins a server endpoint to a transport.

use std::collections::BTreeMap;
use std::time::Duration;

use netcore_runtime::endpoints::{Outlet, Server};
use netcore_runtime::world::ConnectionId;

use super::linked::LinkedTransport;
use crate::transport::{PeerId, Transport, TransportEvent, reason_for};

/// The transport, and which of its peers is which connection.
pub(crate) struct Port {
    pub(super) linked: LinkedTransport,
    connections: BTreeMap<PeerId, ConnectionId>,
    peers: BTreeMap<ConnectionId, PeerId>,
}

impl Port {
    pub(super) fn new(transport: Box<dyn Transport>) -> Self {
        Self {
            linked: LinkedTransport::new(transport),
            connections: BTreeMap::new(),
            peers: BTreeMap::new(),
        }
    }

    pub(super) fn feed(&mut self, server: &mut Server, now: Duration) {
        let Self { linked, connections, peers } = self;
        let mut newcomers = Vec::new();
        linked.receive(&mut |event| match event {
            TransportEvent::Connected(peer) => {
                let connection = server.accept(now, false);
                connections.insert(peer, connection);
                peers.insert(connection, peer);
                newcomers.push((peer, connection));
            }
            TransportEvent::Datagram(peer, datagram) => {
                if let Some(&id) = connections.get(&peer) {
                    server.handle_datagram(now, id, datagram);
                }
            }
            TransportEvent::Closed(peer, farewell) => {
                if let Some(&id) = connections.get(&peer) {
                    server.handle_close(id, farewell);
                }
            }
            TransportEvent::Failed(peer, error) => {
                if let Some(&id) = connections.get(&peer) {
                    server.handle_failure(id, reason_for(error));
                }
            }
        });
        for (peer, connection) in newcomers {
            if let Some(address) = linked.transport.peer_addr(peer) {
                server.set_address(connection, address);
            }
        }
    }
}

impl Outlet for Port {
    fn room(&self, connection: ConnectionId) -> usize {
        self.peers.get(&connection).map_or(0, |&peer| self.linked.room(peer))
    }

    fn send(&mut self, connection: ConnectionId, datagram: &[u8]) {
        if let Some(&peer) = self.peers.get(&connection) {
            self.linked.send(peer, datagram);
        }
    }

    fn close(&mut self, connection: ConnectionId, farewell: &[u8]) {
        if let Some(peer) = self.peers.remove(&connection) {
            self.connections.remove(&peer);
            self.linked.close(peer, farewell);
        }
    }
}
