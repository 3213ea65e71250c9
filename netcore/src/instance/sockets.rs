//! A machine's wiring on real transports.

use std::net::SocketAddr;
use std::time::Duration;

use netcore_runtime::endpoints::{Client, Outlet, Server};
use netcore_runtime::url::Url;

use super::carrier::Carrier;
use super::hosting::Port;
use crate::machine::Wiring;
use crate::sim::Link;
use crate::transport::{Network, PeerId, StartError, Transport, TransportEvent, reason_for};

pub(crate) struct Sockets {
    network: Option<Box<dyn Network>>,
    pub(super) link: Option<Link>,
}

pub(crate) struct Line {
    carrier: Carrier,
    /// While the transport is connected to it.
    server: Option<PeerId>,
}

impl Sockets {
    pub(super) fn new(network: Option<Box<dyn Network>>) -> Self {
        Self { network, link: None }
    }
}

impl Line {
    pub(super) fn new(transport: Box<dyn Transport>) -> Self {
        Self { carrier: Carrier::new(transport), server: None }
    }
}

impl Wiring for Sockets {
    type Port = Port;
    type Line = Line;

    fn listen(&mut self, address: &str) -> Result<Port, StartError> {
        self.network.as_mut().ok_or(StartError::NoNetwork)?.listen(address).map(Port::new)
    }

    fn locate(&self, port: &Port) -> (Option<SocketAddr>, Option<Url>) {
        (port.carrier.transport.local_addr(), port.carrier.transport.join_url())
    }

    fn feed_server(&mut self, port: &mut Port, server: &mut Server, now: Duration) {
        port.carrier.prepare(self.link, now);
        port.feed(server, now);
    }

    fn serve<R>(
        &mut self,
        port: &mut Port,
        server: &mut Server,
        now: Duration,
        work: impl FnOnce(&mut Server, &mut dyn Outlet) -> R,
    ) -> R {
        port.carrier.prepare(self.link, now);
        let result = work(server, port);
        // Game code hears of these through its hooks and the feed.
        server.drain_departures().for_each(drop);
        port.carrier.flush();
        result
    }

    fn close_port(&mut self, mut port: Port, server: &mut Server, _: Duration) {
        server.abandon(&mut port);
    }

    fn dial(&mut self, url: &Url, _: Duration) -> Result<Line, StartError> {
        self.network.as_mut().ok_or(StartError::NoNetwork)?.connect(url).map(Line::new)
    }

    fn feed_client(&mut self, line: &mut Line, client: &mut Client, now: Duration) {
        line.carrier.prepare(self.link, now);
        line.carrier.receive(&mut |event| match event {
            TransportEvent::Connected(peer) => {
                line.server = Some(peer);
                client.open(now);
            }
            TransportEvent::Datagram(_, datagram) => client.handle_datagram(now, datagram),
            TransportEvent::Closed(_, farewell) => client.handle_close(farewell),
            TransportEvent::Failed(_, error) => client.handle_failure(reason_for(error)),
        });
    }

    fn send_client(&mut self, line: &mut Line, client: &mut Client, now: Duration) {
        let carrier = &mut line.carrier;
        let server = line.server;
        carrier.prepare(self.link, now);
        let room = server.map_or(0, |server| carrier.room(server));
        client.send(now, room, &mut |datagram| {
            _ = server.inspect(|&server| carrier.send(server, datagram))
        });
        if client.disconnect_reason().is_some() && !client.is_closing() {
            self.close_line(line, client);
        }
        line.carrier.flush();
    }

    fn close_line(&mut self, line: &mut Line, client: &Client) {
        if let Some(server) = line.server.take() {
            line.carrier.close(server, &client.farewell());
        }
    }
}
