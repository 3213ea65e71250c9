//! The simulated network as a machine uses it.

use std::net::SocketAddr;
use std::time::Duration;

use netcore_runtime::endpoints::{Client, Outlet, Server};
use netcore_runtime::url::{DEFAULT_PORT, Url};
use netcore_runtime::world::{ConnectionId, DisconnectReason, Listening};

use super::outlet::PortOutlet;
use super::{SimConnection, SimNetwork, SimPort};
use crate::machine::MachineNetwork;
use crate::sim::Direction;
use crate::sim::wire::InFlight;
use crate::transport::{StartError, TransportError, reason_for};

/// How long a client tries to reach a server, as on the built-in transport.
const REACH_WITHIN: Duration = Duration::from_secs(5);

impl MachineNetwork for SimNetwork {
    type Port = usize;
    type ClientLink = usize;

    /// Only the port counts: a machine has one address.
    fn listen(&mut self, address: &str) -> Result<usize, StartError> {
        let machine = self.acting;
        let ip = self.sites[self.acting].address.ip();
        let is_free = |number: &u16| {
            !self.ports.iter().any(|port| port.addresses.contains(&SocketAddr::new(ip, *number)))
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
        Ok(self.add_port(SimPort {
            machine,
            addresses: vec![address],
            is_open: true,
            pipes: Vec::new(),
        }))
    }

    fn merge(&mut self, &mut port: &mut usize, opened: usize) {
        let addresses = std::mem::take(&mut self.ports[opened].addresses);
        self.ports[opened].is_open = false;
        self.ports[port].addresses.extend(addresses);
    }

    fn locate(&self, &port: &usize) -> Option<Listening> {
        let &address = self.ports[port].addresses.first()?;
        Some(Listening { address: Some(address), join_url: address.to_string().parse().ok() })
    }

    fn stop_listening(&mut self, &mut port: &mut usize, _: &str) -> Vec<ConnectionId> {
        self.ports[port].addresses.clear();
        let served = self.ports[port].pipes.iter().filter(|&&(_, pipe)| self.pipes[pipe].is_served);
        served.map(|&(connection, _)| connection).collect()
    }

    /// A simulated connection needs no address to say goodbye.
    fn free_stopped(&mut self, _: &mut usize, _: &mut Server) {}

    fn feed_server(&mut self, &mut port: &mut usize, server: &mut Server, now: Duration) {
        self.answer(port, server, now);
        for &(_, pipe) in &self.ports[port].pipes {
            self.prefetch_after(pipe);
            let SimConnection { machine, packets, accepted: Some((_, connection)), .. } =
                &mut self.pipes[pipe]
            else {
                continue;
            };
            self.sites[*machine].wire.deliver(packets, Direction::ToServer, now, |packet| {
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
        for &(_, pipe) in &self.ports[port].pipes {
            if let SimConnection {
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
        self.ports[port].addresses.clear();
        for &(_, pipe) in &self.ports[port].pipes {
            self.pipes[pipe]
                .server_reason
                .get_or_insert(DisconnectReason::ServerShutdown(String::new()));
            self.pipes[pipe].is_served = false;
        }
    }

    fn connect(&mut self, url: &Url, now: Duration) -> Result<usize, StartError> {
        Ok(self.add_pipe(SimConnection {
            machine: self.acting,
            url: url.clone(),
            started: now,
            packets: InFlight::default(),
            accepted: None,
            controller: None,
            server_reason: None,
            is_client_closed: false,
            is_aborted: false,
            is_served: false,
        }))
    }

    fn feed_client(&mut self, &mut pipe: &mut usize, client: &mut Client, now: Duration) {
        let SimConnection { machine, packets, accepted, url, started, .. } = &mut self.pipes[pipe];
        if accepted.is_some() {
            client.open(now);
        } else if now >= *started + REACH_WITHIN {
            let address = url.authority();
            let cause = "no answer came in time".into();
            client.handle_failure(reason_for(TransportError::Unreachable { address, cause }));
        }
        self.sites[*machine].wire.deliver(packets, Direction::ToClient, now, |packet| {
            client.handle_datagram(now, packet)
        });
    }

    fn send_client(&mut self, &mut pipe: &mut usize, client: &mut Client, now: Duration) {
        client.send(now, self.room(pipe), &mut |packet| {
            self.send(pipe, Direction::ToServer, now, packet)
        });
        self.pipes[pipe].is_client_closed = client.disconnect_reason().is_some();
    }

    fn close_link(&mut self, &mut pipe: &mut usize, _: &Client) {
        let pipe = &mut self.pipes[pipe];
        pipe.is_client_closed = true;
        pipe.is_aborted = true;
    }
}
