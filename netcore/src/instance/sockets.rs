//! What a machine needs of a network, on real transports.

use std::time::Duration;

use netcore_runtime::endpoints::{Client, Outlet, Server};
use netcore_runtime::url::Url;
use netcore_runtime::world::{ConnectionId, Listening};

use super::disposal::Disposal;
use super::hosting::Port;
use super::linked::{ASK_EVERY, LinkedTransport};
use super::listener::Listener;
use super::listening::TransportId;
use super::networks::Networks;
use crate::machine::MachineNetwork;
use crate::sim::Link;
use crate::transport::{PeerId, StartError, Transport, TransportEvent, reason_for};

pub(crate) struct Sockets {
    networks: Networks,
    pub(super) link: Option<Link>,
    last_transport: u64,
    pub(super) disposal: Disposal,
}

pub(crate) struct ClientLink {
    linked: LinkedTransport,
    /// While the transport is connected to it.
    server: Option<PeerId>,
    /// When the transport is next asked for its path.
    next_question: Duration,
}

impl Sockets {
    pub(super) fn new(networks: Networks) -> Self {
        Self { networks, link: None, last_transport: 0, disposal: Disposal::default() }
    }

    pub(super) fn new_listener(&mut self, transport: Box<dyn Transport>) -> Listener {
        self.last_transport += 1;
        Listener::new(TransportId(self.last_transport), transport)
    }

    pub(super) fn new_port(&mut self, transports: Vec<Box<dyn Transport>>) -> Port {
        Port::new(transports.into_iter().map(|transport| self.new_listener(transport)).collect())
    }
}

impl ClientLink {
    pub(super) fn new(transport: Box<dyn Transport>) -> Self {
        let linked = LinkedTransport::new(transport);
        Self { linked, server: None, next_question: Duration::ZERO }
    }
}

impl MachineNetwork for Sockets {
    type Port = Port;
    type ClientLink = ClientLink;

    fn listen(&mut self, address: &str) -> Result<Port, StartError> {
        self.disposal.wait();
        let transports = self.networks.listen(address)?;
        Ok(self.new_port(transports))
    }

    fn merge(&mut self, port: &mut Port, opened: Port) {
        port.merge(opened);
    }

    fn locate(&self, port: &Port) -> Option<Listening> {
        port.locate()
    }

    fn stop_listening(&mut self, port: &mut Port, message: &str) -> Vec<ConnectionId> {
        port.stop(|_| true, message)
    }

    fn free_stopped(&mut self, port: &mut Port, server: &mut Server) {
        port.cut_off_stopped(server);
        drop(port.take_finished());
    }

    fn feed_server(&mut self, port: &mut Port, server: &mut Server, now: Duration) {
        port.prepare(self.link, now);
        port.feed(server, now);
    }

    fn serve<R>(
        &mut self,
        port: &mut Port,
        server: &mut Server,
        now: Duration,
        work: impl FnOnce(&mut Server, &mut dyn Outlet) -> R,
    ) -> R {
        port.prepare(self.link, now);
        let result = work(server, port);
        // Game code hears of these through its hooks and the feed.
        server.drain_departures().for_each(drop);
        port.flush();
        self.disposal.dispose_of(port.take_finished());
        result
    }

    fn close_port(&mut self, mut port: Port, server: &mut Server, _: Duration) {
        server.abandon(&mut port);
    }

    fn connect(&mut self, url: &Url, _: Duration) -> Result<ClientLink, StartError> {
        self.networks.connect(url).map(ClientLink::new)
    }

    fn feed_client(&mut self, line: &mut ClientLink, client: &mut Client, now: Duration) {
        line.linked.prepare(self.link, now);
        line.linked.receive(&mut |event| match event {
            TransportEvent::Connected(peer) => {
                line.server = Some(peer);
                client.open(now);
            }
            TransportEvent::Datagram(_, datagram) => client.handle_datagram(now, datagram),
            TransportEvent::Closed(_, farewell) => client.handle_close(farewell),
            TransportEvent::Failed(_, error) => client.handle_failure(reason_for(error)),
        });
        if let Some(server) = line.server.filter(|_| now >= line.next_question) {
            line.next_question = now + ASK_EVERY;
            client.set_path(line.linked.transport.peer_path(server));
        }
    }

    fn send_client(&mut self, line: &mut ClientLink, client: &mut Client, now: Duration) {
        let linked = &mut line.linked;
        let server = line.server;
        linked.prepare(self.link, now);
        let room = server.map_or(0, |server| linked.room(server));
        client.send(now, room, &mut |datagram| {
            if let Some(server) = server {
                linked.send(server, datagram);
            }
        });
        if client.disconnect_reason().is_some() && !client.is_closing() {
            self.close_link(line, client);
        }
        line.linked.flush();
    }

    fn close_link(&mut self, line: &mut ClientLink, client: &Client) {
        if let Some(server) = line.server.take() {
            line.linked.close(server, &client.farewell());
        }
    }
}
