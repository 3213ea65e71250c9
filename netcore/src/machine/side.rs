//! An endpoint, with its end of the network.

use std::time::Duration;

use netcore_runtime::endpoints::inspection::Stopwatch;
use netcore_runtime::endpoints::{Client, Outlet, Server, Setup};
use netcore_runtime::url::Url;
use netcore_runtime::world::{CarriedState, Destination, DisconnectReason, NetMode};

use super::wiring::{Nowhere, Wiring};

pub(crate) enum Side<W: Wiring> {
    Server(Box<Server>, Option<W::Port>),
    Client(Box<Client>, W::Line),
}

/// Lets a server send, whether it listens or not.
pub(super) fn serve<W: Wiring, R>(
    wiring: &mut W,
    (server, port): (&mut Server, &mut Option<W::Port>),
    now: Duration,
    work: impl FnOnce(&mut Server, &mut dyn Outlet) -> R,
) -> R {
    match port {
        Some(port) => wiring.serve(port, server, now, work),
        None => work(server, &mut Nowhere),
    }
}

impl<W: Wiring> Side<W> {
    pub(crate) fn host(
        setup: Setup,
        (mode, to): (NetMode, Destination),
        (wiring, port): (&W, Option<W::Port>),
        carried_state: CarriedState,
    ) -> Self {
        let (address, url) = port.as_ref().map(|port| wiring.locate(port)).unwrap_or_default();
        Self::Server(
            Box::new(Server::new(setup, mode, to, carried_state.listening(address, url))),
            port,
        )
    }

    pub(crate) fn join(
        setup: Setup,
        url: Option<Url>,
        line: W::Line,
        carried_state: CarriedState,
    ) -> Self {
        Self::Client(Box::new(Client::new(setup, url, carried_state)), line)
    }

    pub(super) fn receive(&mut self, wiring: &mut W, now: Duration) {
        match self {
            Self::Server(server, port) => {
                if let Some(port) = port {
                    wiring.feed_server(port, server, now);
                }
                server.receive(now);
            }
            Self::Client(client, line) => {
                wiring.feed_client(line, client, now);
                client.receive(now);
            }
        }
    }

    pub(super) fn send(
        &mut self,
        wiring: &mut W,
        now: Duration,
        stopwatch: Option<&mut dyn Stopwatch>,
    ) {
        match self {
            Self::Server(server, port) => serve(wiring, (server, port), now, |server, outlet| {
                server.send_timed(now, outlet, stopwatch)
            }),
            Self::Client(client, line) => wiring.send_client(line, client, now),
        }
    }

    pub(super) fn disconnect(&mut self, wiring: &mut W, now: Duration) {
        match self {
            Self::Server(server, port) => {
                serve(wiring, (server, port), now, |server, outlet| server.shut_down(now, outlet))
            }
            Self::Client(client, _) => client.disconnect(now),
        }
    }

    /// Ends its world and starts to close. A client tells its server `reason`.
    pub(super) fn retire(
        &mut self,
        wiring: &mut W,
        reason: DisconnectReason,
        now: Duration,
    ) -> CarriedState {
        match self {
            Self::Server(server, port) => {
                serve(wiring, (server, port), now, |server, outlet| server.retire(now, outlet))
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
    pub(super) fn hang_up(&mut self, wiring: &mut W, now: Duration) {
        match self {
            Self::Server(server, port) => {
                if let Some(port) = port.take() {
                    wiring.close_port(port, server, now);
                }
            }
            Self::Client(client, line) => {
                client.abandon();
                wiring.close_line(line, client);
            }
        }
    }
}
