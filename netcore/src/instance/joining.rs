//! Joins a client endpoint to a transport.

use std::time::Duration;

use netcore_runtime::endpoints::Client;

use crate::Game;
use crate::transport::{PeerId, Transport, TransportEvent, reason_for};

pub(super) struct Joining {
    pub(super) client: Client,
    transport: Box<dyn Transport>,
    /// While the transport is connected to it.
    server: Option<PeerId>,
}

impl Joining {
    pub(super) fn new(game: Game, transport: Box<dyn Transport>) -> Self {
        Self { client: Client::new(game.0), transport, server: None }
    }

    pub(super) fn receive(&mut self, now: Duration) {
        self.transport.receive(&mut |event| match event {
            TransportEvent::Connected(peer) => {
                self.server = Some(peer);
                self.client.open(now);
            }
            TransportEvent::Datagram(_, datagram) => self.client.handle_datagram(now, datagram),
            TransportEvent::Closed(_, farewell) => self.client.handle_close(farewell),
            TransportEvent::Failed(_, error) => self.client.handle_failure(reason_for(error)),
        });
        self.client.receive(now);
    }

    pub(super) fn send(&mut self, now: Duration) {
        let (transport, server) = (&mut self.transport, self.server);
        let room = server.map_or(0, |server| transport.room(server));
        self.client.send(now, room, &mut |datagram| {
            _ = server.inspect(|&server| transport.send(server, datagram))
        });
        if self.client.disconnect_reason().is_some() && !self.client.is_closing() {
            self.hang_up();
        }
        self.transport.flush();
    }

    pub(super) fn disconnect(&mut self, now: Duration) {
        self.client.disconnect(now);
        self.send(now);
    }

    fn hang_up(&mut self) {
        if let Some(server) = self.server.take() {
            self.transport.close(server, &self.client.farewell());
        }
    }
}

impl Drop for Joining {
    fn drop(&mut self) {
        self.hang_up();
    }
}
