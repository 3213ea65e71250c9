//! One transport of a server, and which of its peers is which connection.

use std::collections::BTreeMap;
use std::time::Duration;

use netcore_runtime::endpoints::{Server, dismissal};
use netcore_runtime::world::ConnectionId;

use super::linked::LinkedTransport;
use super::listening::TransportId;
use crate::transport::{PeerId, Transport, TransportEvent, reason_for};

pub(super) struct Listener {
    pub(super) id: TransportId,
    pub(super) linked: LinkedTransport,
    pub(super) connections: BTreeMap<PeerId, ConnectionId>,
    /// Once it has stopped listening, what newcomers are turned away with.
    farewell: Option<Vec<u8>>,
}

impl Listener {
    pub(super) fn new(id: TransportId, transport: Box<dyn Transport>) -> Self {
        let linked = LinkedTransport::new(transport);
        Self { id, linked, connections: BTreeMap::new(), farewell: None }
    }

    pub(super) fn transport(&self) -> &dyn Transport {
        &*self.linked.transport
    }

    pub(super) fn is_listening(&self) -> bool {
        self.farewell.is_none()
    }

    /// Takes no more connections, and returns those that it has.
    pub(super) fn stop(&mut self, message: &str) -> impl Iterator<Item = ConnectionId> {
        self.farewell.get_or_insert_with(|| dismissal(message));
        self.connections.values().copied()
    }

    /// Hands the server what has arrived, and returns the new connections.
    pub(super) fn feed(
        &mut self,
        server: &mut Server,
        now: Duration,
    ) -> Vec<(PeerId, ConnectionId)> {
        let Self { linked, connections, farewell, .. } = self;
        let mut newcomers = Vec::new();
        let mut turned_away = Vec::new();
        linked.receive(&mut |event| match event {
            TransportEvent::Connected(peer) if farewell.is_some() => turned_away.push(peer),
            TransportEvent::Connected(peer) => {
                let connection = server.accept(now, false);
                connections.insert(peer, connection);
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
        for peer in turned_away {
            linked.close(peer, farewell.as_deref().unwrap_or_default());
        }
        for &(peer, connection) in &newcomers {
            if let Some(address) = linked.transport.peer_addr(peer) {
                server.set_address(connection, address);
            }
            if let Some(identity) = linked.transport.peer_identity(peer) {
                server.set_identity(connection, identity);
            }
            server.set_path(connection, linked.transport.peer_path(peer));
        }
        newcomers
    }

    pub(super) fn report_paths(&self, server: &mut Server) {
        for (&peer, &connection) in &self.connections {
            server.set_path(connection, self.transport().peer_path(peer));
        }
    }

    /// If it has stopped listening, closes its connections at once, and returns them.
    pub(super) fn cut_off_if_stopped(&mut self, server: &mut Server) -> Vec<ConnectionId> {
        let Some(farewell) = &self.farewell else { return Vec::new() };
        let mut closed = Vec::new();
        for (peer, connection) in std::mem::take(&mut self.connections) {
            self.linked.close(peer, farewell);
            // The server then waits for no answer to its goodbye.
            server.handle_close(connection, farewell);
            closed.push(connection);
        }
        closed
    }
}
