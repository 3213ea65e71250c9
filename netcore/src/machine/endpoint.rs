//! An endpoint, with its end of the network.

use std::time::Duration;

use netcore_runtime::endpoints::inspection::Stopwatch;
use netcore_runtime::endpoints::{Client, Outlet, Server, Setup};
use netcore_runtime::url::Url;
use netcore_runtime::world::{CarriedState, Destination, DisconnectReason, NetMode};

use super::network::{MachineNetwork, NoOutlet};

pub(crate) enum Endpoint<W: MachineNetwork> {
    Server(Box<Server>, Option<W::Port>),
    Client(Box<Client>, W::ClientLink),
}

/// Lets a server send, whether it listens or not.
pub(super) fn serve<W: MachineNetwork, R>(
    network: &mut W,
    server: &mut Server,
    port: &mut Option<W::Port>,
    now: Duration,
    work: impl FnOnce(&mut Server, &mut dyn Outlet) -> R,
) -> R {
    match port {
        Some(port) => network.serve(port, server, now, work),
        None => work(server, &mut NoOutlet),
    }
}

impl<W: MachineNetwork> Endpoint<W> {
    pub(crate) fn host(
        setup: Setup,
        mode: NetMode,
        to: Destination,
        network: &W,
        port: Option<W::Port>,
        carried_state: CarriedState,
    ) -> Self {
        let listening = port.as_ref().and_then(|port| network.locate(port)).unwrap_or_default();
        Self::Server(
            Box::new(Server::new(setup, mode, to, carried_state.listening(listening))),
            port,
        )
    }

    pub(crate) fn join(
        setup: Setup,
        url: Option<Url>,
        line: W::ClientLink,
        carried_state: CarriedState,
    ) -> Self {
        Self::Client(Box::new(Client::new(setup, url, carried_state)), line)
    }

    pub(super) fn receive(&mut self, network: &mut W, now: Duration) {
        match self {
            Self::Server(server, port) => {
                if let Some(port) = port {
                    network.feed_server(port, server, now);
                }
                server.receive(now);
            }
            Self::Client(client, line) => {
                network.feed_client(line, client, now);
                client.receive(now);
            }
        }
    }

    pub(super) fn send(
        &mut self,
        network: &mut W,
        now: Duration,
        stopwatch: Option<&mut dyn Stopwatch>,
    ) {
        match self {
            Self::Server(server, port) => serve(network, server, port, now, |server, outlet| {
                server.send_timed(now, outlet, stopwatch)
            }),
            Self::Client(client, line) => network.send_client(line, client, now),
        }
    }

    pub(super) fn disconnect(&mut self, network: &mut W, now: Duration) {
        match self {
            Self::Server(server, port) => {
                serve(network, server, port, now, |server, outlet| server.shut_down(now, outlet))
            }
            Self::Client(client, _) => client.disconnect(now),
        }
    }

    /// Ends its world and starts to close. A client tells its server `reason`.
    pub(super) fn retire(
        &mut self,
        network: &mut W,
        reason: DisconnectReason,
        now: Duration,
    ) -> CarriedState {
        match self {
            Self::Server(server, port) => {
                serve(network, server, port, now, |server, outlet| server.retire(now, outlet))
            }
            Self::Client(client, _) => client.retire(reason, now),
        }
    }

    /// Whether the other side is still being told that the connection has ended.
    pub(super) fn is_closing(&self) -> bool {
        match self {
            Self::Server(server, _) => server.is_closing(),
            Self::Client(client, _) => client.is_closing(),
        }
    }

    /// Lets go of the network at once, without running game code.
    pub(super) fn abort(&mut self, network: &mut W, now: Duration) {
        match self {
            Self::Server(server, port) => {
                if let Some(port) = port.take() {
                    network.close_port(port, server, now);
                }
            }
            Self::Client(client, line) => {
                client.abandon();
                network.close_link(line, client);
            }
        }
    }
}
