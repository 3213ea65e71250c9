//! The simulated network: machines at addresses, the ports that they listen on, and the
//! connections between them. A connection has the link of the machine that made it.

mod network;
mod outlet;

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use netcore_runtime::endpoints::Server;
use netcore_runtime::url::Url;
use netcore_runtime::wire::{MANY_CONNECTIONS, NetId, prefetch_whole};
use netcore_runtime::world::{ConnectionId, DisconnectReason};

use super::Direction;
use super::wire::{InFlight, Interceptor, Wire};

/// A machine's place in the network.
pub(super) struct SimHost {
    pub(super) name: Option<String>,
    pub(super) address: SocketAddr,
    pub(super) wire: Wire,
    pub(super) interceptor: Option<Interceptor>,
    pub(super) is_replay: bool,
    /// Its connections that are not yet forgotten, the present or last one at the end.
    pipes: Vec<usize>,
}

impl SimHost {
    /// The first machine is at 10.0.0.1.
    pub(super) fn new(machine: usize, wire: Wire) -> Self {
        let address = (Ipv4Addr::from_bits(0x0a00_0001 + machine as u32), 50_000).into();
        Self { name: None, address, wire, interceptor: None, is_replay: false, pipes: Vec::new() }
    }
}

struct SimPort {
    machine: usize,
    /// Where it takes new connections. Empty once it has stopped listening.
    addresses: Vec<SocketAddr>,
    /// A server still has it.
    is_open: bool,
    /// In the order of the numbers that the server gives them.
    pipes: Vec<(ConnectionId, usize)>,
}

impl SimPort {
    #[inline]
    fn pipe(&self, connection: ConnectionId) -> usize {
        // The numbers count from 1, so until a pipe is forgotten there is no need to search.
        match self.pipes.get(connection.get() as usize - 1) {
            Some(&(found, pipe)) if found == connection => pipe,
            _ => self.pipes[self.pipes.partition_point(|&(other, _)| other < connection)].1,
        }
    }
}

/// One connection.
pub(super) struct SimConnection {
    machine: usize,
    url: Url,
    started: Duration,
    packets: InFlight,
    /// The port that took it.
    pub(super) accepted: Option<(usize, ConnectionId)>,
    pub(super) controller: Option<NetId>,
    /// Why the server closed it, if it has.
    pub(super) server_reason: Option<DisconnectReason>,
    is_client_closed: bool,
    /// Its client has let go of it, and will send no more.
    is_aborted: bool,
    /// A server has taken it, and may still send.
    is_served: bool,
}

#[derive(Default)]
pub(crate) struct SimNetwork {
    /// By machine.
    pub(super) sites: Vec<SimHost>,
    pipes: Vec<SimConnection>,
    /// The pipes that are forgotten, whose places the next ones take.
    spare_pipes: Vec<usize>,
    ports: Vec<SimPort>,
    /// The connections that no server has accepted.
    unaccepted: Vec<usize>,
    /// The machine that a new port or pipe belongs to.
    pub(super) acting: usize,
}

impl SimNetwork {
    pub(super) fn machine_of(&self, port: usize) -> usize {
        self.ports[port].machine
    }

    /// A machine's present or last connection to a server.
    pub(super) fn last_pipe(&self, machine: usize) -> Option<&SimConnection> {
        self.sites[machine].pipes.last().map(|&pipe| &self.pipes[pipe])
    }

    /// Gives the acting machine a new connection, and forgets those that both ends are done with.
    fn add_pipe(&mut self, pipe: SimConnection) -> usize {
        let Self { sites, pipes, spare_pipes, ports, unaccepted, acting } = self;
        let is_done = |&mut old: &mut usize| pipes[old].is_aborted && !pipes[old].is_served;
        for old in sites[*acting].pipes.extract_if(.., is_done).collect::<Vec<_>>() {
            unaccepted.retain(|&other| other != old);
            if let Some((port, _)) = pipes[old].accepted.take() {
                ports[port].pipes.retain(|&(_, other)| other != old);
            }
            spare_pipes.push(old);
        }
        let index = put(pipes, spare_pipes.pop(), pipe);
        sites[*acting].pipes.push(index);
        unaccepted.push(index);
        index
    }

    /// Adds a port, in the place of a closed one that no connection leads to.
    fn add_port(&mut self, port: SimPort) -> usize {
        let unused = self.ports.iter().position(|old| !old.is_open && old.pipes.is_empty());
        put(&mut self.ports, unused, port)
    }

    /// A machine with a connection that only one side has closed.
    pub(super) fn half_closed(&self) -> Option<usize> {
        let is_half_closed = |pipe: &&SimConnection| {
            pipe.accepted.is_some() && pipe.is_client_closed != pipe.server_reason.is_some()
        };
        self.pipes.iter().find(is_half_closed).map(|pipe| pipe.machine)
    }

    /// Hands a server the connections that wait at its port.
    pub(super) fn answer(&mut self, port: usize, server: &mut Server, now: Duration) {
        let Self { sites, pipes, ports, unaccepted, .. } = self;
        let SimPort { machine, addresses, pipes: taken, .. } = &mut ports[port];
        unaccepted.retain(|&index| {
            let pipe = &mut pipes[index];
            let has_name = sites[*machine].name.as_deref() == Some(pipe.url.host());
            let leads_to = |address: &SocketAddr| {
                let is_host = has_name || pipe.url.host().parse() == Ok(address.ip());
                is_host && pipe.url.port() == address.port()
            };
            if addresses.iter().any(leads_to) && !pipe.is_client_closed {
                let site = &sites[pipe.machine];
                let connection = server.accept(now, site.is_replay);
                server.set_address(connection, site.address);
                pipe.accepted = Some((port, connection));
                pipe.is_served = true;
                taken.push((connection, index));
            }
            pipe.accepted.is_none() && !pipe.is_client_closed
        });
    }

    #[inline]
    fn send(&mut self, pipe: usize, direction: Direction, now: Duration, datagram: &[u8]) {
        let pipe = &mut self.pipes[pipe];
        let site = &mut self.sites[pipe.machine];
        site.wire.send(&mut pipe.packets, direction, now, datagram, site.interceptor.as_mut());
    }

    /// A server takes its pipes in order, and with hundreds would wait for the memory of each.
    #[inline]
    fn prefetch_after(&self, pipe: usize) {
        let coming = self.pipes.get(pipe + 1..).filter(|_| self.pipes.len() >= MANY_CONNECTIONS);
        // Each step follows the pointers that the step before has loaded.
        if let Some([first, second, third, fourth, ..]) = coming {
            first.packets.prefetch_next_to_server();
            self.sites[first.machine].wire.prefetch_empty_buffer();
            self.sites[second.machine].wire.prefetch_spares();
            third.packets.prefetch_queues();
            prefetch_whole(&self.sites[third.machine]);
            prefetch_whole(fourth);
        }
    }

    #[inline]
    fn room(&self, pipe: usize) -> usize {
        self.sites[self.pipes[pipe].machine].wire.link.send_buffer
    }
}

/// Puts an item at an unused place, or else at the end.
fn put<T>(list: &mut Vec<T>, unused: Option<usize>, item: T) -> usize {
    match unused {
        Some(place) => list[place] = item,
        None => list.push(item),
    }
    unused.unwrap_or(list.len() - 1)
}
