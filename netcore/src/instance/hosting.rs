//! Joins a server endpoint to a transport.

use std::collections::BTreeMap;
use std::time::Duration;

use netcore_runtime::endpoints::{Outlet, Server};

use crate::transport::{PeerId, Transport, TransportEvent, reason_for};
use crate::{ConnectionId, Game, NetMode};

pub(super) struct Hosting {
    pub(super) server: Server,
    wires: Wires,
}

/// The transport, and which of its peers is which connection.
struct Wires {
    transport: Option<Box<dyn Transport>>,
    connections: BTreeMap<PeerId, ConnectionId>,
    peers: BTreeMap<ConnectionId, PeerId>,
}

impl Hosting {
    pub(super) fn new(game: Game, mode: NetMode, transport: Option<Box<dyn Transport>>) -> Self {
        let wires = Wires { transport, connections: BTreeMap::new(), peers: BTreeMap::new() };
        Self { server: Server::new(game.0, mode), wires }
    }

    pub(super) fn receive(&mut self, now: Duration) {
        let (server, Wires { transport, connections, peers }) = (&mut self.server, &mut self.wires);
        if let Some(transport) = transport {
            transport.receive(&mut |event| match event {
                TransportEvent::Connected(peer) => {
                    let connection = server.accept(now, false);
                    connections.insert(peer, connection);
                    peers.insert(connection, peer);
                }
                TransportEvent::Datagram(peer, datagram) => {
                    connections
                        .get(&peer)
                        .inspect(|&&id| server.handle_datagram(now, id, datagram));
                }
                TransportEvent::Closed(peer, farewell) => {
                    connections.get(&peer).inspect(|&&id| server.handle_close(id, farewell));
                }
                TransportEvent::Failed(peer, error) => {
                    connections
                        .get(&peer)
                        .inspect(|&&id| server.handle_failure(id, reason_for(error)));
                }
            });
        }
        server.receive(now);
    }

    pub(super) fn send(&mut self, now: Duration) {
        self.server.send(now, &mut self.wires);
        // Game code hears of these through its hooks and the feed.
        self.server.drain_departures().for_each(drop);
        self.wires.flush();
    }

    pub(super) fn shut_down(&mut self, now: Duration) {
        self.server.shut_down(now, &mut self.wires);
        self.wires.flush();
    }
}

impl Drop for Hosting {
    fn drop(&mut self) {
        self.server.abandon(&mut self.wires);
    }
}

impl Wires {
    fn flush(&mut self) {
        if let Some(transport) = &mut self.transport {
            transport.flush();
        }
    }
}

impl Outlet for Wires {
    fn room(&self, connection: ConnectionId) -> usize {
        let route = self.transport.as_ref().zip(self.peers.get(&connection));
        route.map_or(0, |(transport, &peer)| transport.room(peer))
    }

    fn send(&mut self, connection: ConnectionId, datagram: &[u8]) {
        if let Some((transport, &peer)) = self.transport.as_mut().zip(self.peers.get(&connection)) {
            transport.send(peer, datagram);
        }
    }

    fn close(&mut self, connection: ConnectionId, farewell: &[u8]) {
        if let Some((transport, peer)) = self.transport.as_mut().zip(self.peers.remove(&connection))
        {
            self.connections.remove(&peer);
            transport.close(peer, farewell);
        }
    }
}
