//! What a machine needs of a network, on real transports.

use std::net::SocketAddr;
use std::time::Duration;

use netcore_runtime::endpoints::{Client, Outlet, Server};
use netcore_runtime::url::Url;

use super::hosting::Port;
use super::linked::LinkedTransport;
use crate::machine::MachineNetwork;
use crate::sim::Link;
use crate::transport::{Network, PeerId, StartError, Transport, TransportEvent, reason_for};

pub(crate) struct Sockets {
    network: Option<Box<dyn Network>>,
    pub(super) link: Option<Link>,
}

pub(crate) struct ClientLink {
    linked: LinkedTransport,
    /// While the transport is connected to it.
    server: Option<PeerId>,
}

impl Sockets {
    pub(super) fn new(network: Option<Box<dyn Network>>) -> Self {
        Self { network, link: None }
    }
}

impl ClientLink {
    pub(super) fn new(transport: Box<dyn Transport>) -> Self {
        Self { linked: LinkedTransport::new(transport), server: None }
    }
}

impl MachineNetwork for Sockets {
    type Port = Port;
    type ClientLink = ClientLink;

    fn listen(&mut self, address: &str) -> Result<Port, StartError> {
        self.network.as_mut().ok_or(StartError::NoNetwork)?.listen(address).map(Port::new)
    }

    fn locate(&self, port: &Port) -> (Option<SocketAddr>, Option<Url>) {
        (port.linked.transport.local_addr(), port.linked.transport.join_url())
    }

    fn feed_server(&mut self, port: &mut Port, server: &mut Server, now: Duration) {
        port.linked.prepare(self.link, now);
        port.feed(server, now);
    }

    fn serve<R>(
        &mut self,
        port: &mut Port,
        server: &mut Server,
        now: Duration,
        work: impl FnOnce(&mut Server, &mut dyn Outlet) -> R,
    ) -> R {
        port.linked.prepare(self.link, now);
        let result = work(server, port);
        // Game code hears of these through its hooks and the feed.
        server.drain_departures().for_each(drop);
        port.linked.flush();
        result
    }

    fn close_port(&mut self, mut port: Port, server: &mut Server, _: Duration) {
        server.abandon(&mut port);
    }

    fn connect(&mut self, url: &Url, _: Duration) -> Result<ClientLink, StartError> {
        self.network.as_mut().ok_or(StartError::NoNetwork)?.connect(url).map(ClientLink::new)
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
