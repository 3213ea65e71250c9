//! Joins a server endpoint to a transport.

use std::collections::BTreeMap;
use std::time::Duration;

use netcore_runtime::endpoints::{Outlet, Server};
use netcore_runtime::world::ConnectionId;

use super::carrier::Carrier;
use crate::transport::{PeerId, Transport, TransportEvent, reason_for};

/// The transport, and which of its peers is which connection.
pub(crate) struct Port {
    pub(super) carrier: Carrier,
    connections: BTreeMap<PeerId, ConnectionId>,
    peers: BTreeMap<ConnectionId, PeerId>,
}

impl Port {
    pub(super) fn new(transport: Box<dyn Transport>) -> Self {
        Self {
            carrier: Carrier::new(transport),
            connections: BTreeMap::new(),
            peers: BTreeMap::new(),
        }
    }

    pub(super) fn feed(&mut self, server: &mut Server, now: Duration) {
        let Self { carrier, connections, peers } = self;
        let mut newcomers = Vec::new();
        carrier.receive(&mut |event| match event {
            TransportEvent::Connected(peer) => {
                let connection = server.accept(now, false);
                connections.insert(peer, connection);
                peers.insert(connection, peer);
                newcomers.push((peer, connection));
            }
            TransportEvent::Datagram(peer, datagram) => {
                connections.get(&peer).inspect(|&&id| server.handle_datagram(now, id, datagram));
            }
            TransportEvent::Closed(peer, farewell) => {
                connections.get(&peer).inspect(|&&id| server.handle_close(id, farewell));
            }
            TransportEvent::Failed(peer, error) => {
                connections.get(&peer).inspect(|&&id| server.handle_failure(id, reason_for(error)));
            }
        });
        for (peer, connection) in newcomers {
            carrier
                .transport
                .peer_addr(peer)
                .inspect(|&address| server.set_address(connection, address));
        }
    }
}

impl Outlet for Port {
    fn room(&self, connection: ConnectionId) -> usize {
        self.peers.get(&connection).map_or(0, |&peer| self.carrier.room(peer))
    }

    fn send(&mut self, connection: ConnectionId, datagram: &[u8]) {
        if let Some(&peer) = self.peers.get(&connection) {
            self.carrier.send(peer, datagram);
        }
    }

    fn close(&mut self, connection: ConnectionId, farewell: &[u8]) {
        if let Some(peer) = self.peers.remove(&connection) {
            self.connections.remove(&peer);
            self.carrier.close(peer, farewell);
        }
    }
}
