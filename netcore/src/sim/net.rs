//! The simulated network: machines at addresses, the ports that they listen on, and the
//! connections between them. A connection has the link of the machine that made it.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use netcore_runtime::endpoints::{Client, Outlet, Server};
use netcore_runtime::url::DEFAULT_PORT;

use super::Direction;
use super::wire::{InFlight, Interceptor, Wire};
use crate::machine::Wiring;
use crate::transport::{StartError, TransportError, reason_for};
use crate::{ConnectionId, DisconnectReason, NetId, Url};

/// How long a client tries to reach a server, as on the built-in transport.
const REACH_WITHIN: Duration = Duration::from_secs(5);

/// A machine's place in the network.
pub(super) struct Site {
    pub(super) name: Option<String>,
    pub(super) address: SocketAddr,
    pub(super) wire: Wire,
    pub(super) interceptor: Option<Interceptor>,
    pub(super) is_replay: bool,
    pub(super) last_pipe: Option<usize>,
}

impl Site {
    /// The first machine is at 10.0.0.1.
    pub(super) fn new(machine: usize, wire: Wire) -> Self {
        let address = (Ipv4Addr::from_bits(0x0a00_0001 + machine as u32), 50_000).into();
        Self { name: None, address, wire, interceptor: None, is_replay: false, last_pipe: None }
    }
}

struct Port {
    machine: usize,
    address: SocketAddr,
    is_open: bool,
    /// By the number that the server gives them, from 1.
    pipes: Vec<usize>,
}

/// One connection.
pub(super) struct Pipe {
    machine: usize,
    url: Url,
    dialled: Duration,
    packets: InFlight,
    /// The port that took it.
    pub(super) accepted: Option<(usize, ConnectionId)>,
    pub(super) controller: Option<NetId>,
    /// Why the server closed it, if it has.
    pub(super) server_reason: Option<DisconnectReason>,
    is_client_closed: bool,
}

#[derive(Default)]
pub(crate) struct Net {
    /// By machine.
    pub(super) sites: Vec<Site>,
    pub(super) pipes: Vec<Pipe>,
    ports: Vec<Port>,
    /// The pipes that no server has taken.
    ringing: Vec<usize>,
    /// The machine that a new port or pipe belongs to.
    pub(super) acting: usize,
}

impl Net {
    pub(super) fn machine_of(&self, port: usize) -> usize {
        self.ports[port].machine
    }

    /// A machine with a connection that only one side has closed.
    pub(super) fn half_closed(&self) -> Option<usize> {
        let is_half_closed = |pipe: &&Pipe| {
            pipe.accepted.is_some() && pipe.is_client_closed != pipe.server_reason.is_some()
        };
        self.pipes.iter().find(is_half_closed).map(|pipe| pipe.machine)
    }

    /// Hands a server the connections that are ringing at its port.
    pub(super) fn answer(&mut self, port: usize, server: &mut Server, now: Duration) {
        let Self { sites, pipes, ports, ringing, .. } = self;
        let Port { machine, address, pipes: taken, .. } = &mut ports[port];
        ringing.retain(|&index| {
            let pipe = &mut pipes[index];
            let is_host = pipe.url.host().parse() == Ok(address.ip())
                || sites[*machine].name.as_deref() == Some(pipe.url.host());
            if is_host && pipe.url.port() == address.port() && !pipe.is_client_closed {
                let site = &sites[pipe.machine];
                let connection = server.accept(now, site.is_replay);
                server.set_address(connection, site.address);
                pipe.accepted = Some((port, connection));
                taken.push(index);
            }
            pipe.accepted.is_none() && !pipe.is_client_closed
        });
    }

    #[inline]
    fn send(&mut self, pipe: usize, direction: Direction, now: Duration, datagram: &[u8]) {
        let pipe = &mut self.pipes[pipe];
        let site = &mut self.sites[pipe.machine];
        site.wire.send((&mut pipe.packets, direction), now, datagram, site.interceptor.as_mut());
    }

    #[inline]
    fn room(&self, pipe: usize) -> usize {
        self.sites[self.pipes[pipe].machine].wire.link.send_buffer
    }
}

impl Wiring for Net {
    type Port = usize;
    type Line = usize;

    /// Only the port counts: a machine has one address.
    fn listen(&mut self, address: &str) -> Result<usize, StartError> {
        let (machine, ip) = (self.acting, self.sites[self.acting].address.ip());
        let is_free = |number: &u16| {
            !self
                .ports
                .iter()
                .any(|port| port.is_open && port.address == SocketAddr::new(ip, *number))
        };
        let number = match address.rsplit(':').next().and_then(|number| number.parse().ok()) {
            Some(0) => (DEFAULT_PORT..=u16::MAX).find(is_free).unwrap_or(DEFAULT_PORT),
            Some(number) => number,
            None => {
                let cause = std::io::ErrorKind::InvalidInput.into();
                return Err(StartError::BindAddress { address: address.into(), cause });
            }
        };
        let address = SocketAddr::new(ip, number);
        if !is_free(&number) {
            return Err(StartError::PortInUse(address));
        }
        self.ports.push(Port { machine, address, is_open: true, pipes: Vec::new() });
        Ok(self.ports.len() - 1)
    }

    fn locate(&self, &port: &usize) -> (Option<SocketAddr>, Option<Url>) {
        let address = self.ports[port].address;
        (Some(address), address.to_string().parse().ok())
    }

    fn feed_server(&mut self, &mut port: &mut usize, server: &mut Server, now: Duration) {
        self.answer(port, server, now);
        for &pipe in &self.ports[port].pipes {
            let Pipe { machine, packets, accepted: Some((_, connection)), .. } =
                &mut self.pipes[pipe]
            else {
                continue;
            };
            self.sites[*machine].wire.deliver((packets, Direction::ToServer), now, |packet| {
                server.handle_datagram(now, *connection, packet)
            });
        }
    }

    fn serve<R>(
        &mut self,
        &mut port: &mut usize,
        server: &mut Server,
        now: Duration,
        work: impl FnOnce(&mut Server, &mut dyn Outlet) -> R,
    ) -> R {
        for &pipe in &self.ports[port].pipes {
            if let Pipe {
                controller: controller @ None,
                server_reason: None,
                accepted: Some((_, id)),
                ..
            } = &mut self.pipes[pipe]
            {
                *controller = server.controller_of(*id);
            }
        }
        let result = work(server, &mut PortOutlet { net: self, port, now, is_closing: false });
        for (connection, reason) in server.drain_departures() {
            self.pipes[self.ports[port].pipe(connection)].server_reason = Some(reason);
        }
        result
    }

    fn close_port(&mut self, port: usize, server: &mut Server, now: Duration) {
        server.abandon(&mut PortOutlet { net: self, port, now, is_closing: true });
        self.ports[port].is_open = false;
        for &pipe in &self.ports[port].pipes {
            self.pipes[pipe]
                .server_reason
                .get_or_insert(DisconnectReason::ServerShutdown(String::new()));
        }
    }

    fn dial(&mut self, url: &Url, now: Duration) -> Result<usize, StartError> {
        let pipe = self.pipes.len();
        self.pipes.push(Pipe {
            machine: self.acting,
            url: url.clone(),
            dialled: now,
            packets: InFlight::default(),
            accepted: None,
            controller: None,
            server_reason: None,
            is_client_closed: false,
        });
        self.sites[self.acting].last_pipe = Some(pipe);
        self.ringing.push(pipe);
        Ok(pipe)
    }

    fn feed_client(&mut self, &mut pipe: &mut usize, client: &mut Client, now: Duration) {
        let Pipe { machine, packets, accepted, url, dialled, .. } = &mut self.pipes[pipe];
        if accepted.is_some() {
            client.open(now);
        } else if now >= *dialled + REACH_WITHIN {
            let (address, cause) = (url.authority(), "no answer came in time".into());
            client.handle_failure(reason_for(TransportError::Unreachable { address, cause }));
        }
        self.sites[*machine].wire.deliver((packets, Direction::ToClient), now, |packet| {
            client.handle_datagram(now, packet)
        });
    }

    fn send_client(&mut self, &mut pipe: &mut usize, client: &mut Client, now: Duration) {
        client.send(now, self.room(pipe), &mut |packet| {
            self.send(pipe, Direction::ToServer, now, packet)
        });
        self.pipes[pipe].is_client_closed = client.disconnect_reason().is_some();
    }

    fn close_line(&mut self, &mut pipe: &mut usize, _: &Client) {
        self.pipes[pipe].is_client_closed = true;
    }
}

impl Port {
    #[inline]
    fn pipe(&self, connection: ConnectionId) -> usize {
        self.pipes[connection.get() as usize - 1]
    }
}

struct PortOutlet<'a> {
    net: &'a mut Net,
    port: usize,
    now: Duration,
    /// The port closes before its farewells have been repeated to the end.
    is_closing: bool,
}

impl Outlet for PortOutlet<'_> {
    fn room(&self, connection: ConnectionId) -> usize {
        self.net.room(self.net.ports[self.port].pipe(connection))
    }

    fn send(&mut self, connection: ConnectionId, datagram: &[u8]) {
        self.net.send(
            self.net.ports[self.port].pipe(connection),
            Direction::ToClient,
            self.now,
            datagram,
        );
    }

    fn hand_over(&mut self, connection: ConnectionId, datagram: &mut Vec<u8>) {
        let pipe = &mut self.net.pipes[self.net.ports[self.port].pipe(connection)];
        let Site { wire, interceptor, .. } = &mut self.net.sites[pipe.machine];
        let packet = std::mem::replace(datagram, wire.empty_buffer());
        wire.launch(
            (&mut pipe.packets, Direction::ToClient),
            self.now,
            packet,
            interceptor.as_mut(),
        );
    }

    /// A simulated link has no close of its own: the farewell packets are all there is.
    fn close(&mut self, connection: ConnectionId, farewell: &[u8]) {
        if self.is_closing {
            self.send(connection, farewell);
        }
    }
}
