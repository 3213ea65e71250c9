//! A running server starts and stops listening. Its world stays as it is.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use netcore_runtime::url::{DEFAULT_PORT, Url};
use netcore_runtime::world::{ConnectionId, TravelError, WorldInternals};

use super::{Endpoint, Machine, MachineNetwork};
use crate::transport::StartError;

/// The address in a `?listen`, which may leave out the host, the port, or both. One that names a
/// network is for that network to read.
pub(super) fn listen_address(given: &str, last: Option<&str>) -> String {
    let ip = given.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>();
    match (given, ip) {
        ("", _) => last.map_or(format!("0.0.0.0:{DEFAULT_PORT}"), str::to_owned),
        (_, Ok(ip)) => SocketAddr::new(ip, DEFAULT_PORT).to_string(),
        _ if given.bytes().all(|byte| byte.is_ascii_digit()) => format!("0.0.0.0:{given}"),
        _ if given.contains(':') => given.to_owned(),
        _ => format!("{given}:{DEFAULT_PORT}"),
    }
}

impl<W: MachineNetwork> Machine<W> {
    pub(crate) fn start_listening(
        &mut self,
        network: &mut W,
        address: &str,
        now: Duration,
    ) -> Result<(), StartError> {
        self.check_is_serving()?;
        let address = listen_address(address, self.last_address.as_deref());
        let opened = self.listen(network, &address, now)?;
        self.add_port(network, opened);
        self.follow_sessions();
        Ok(())
    }

    pub(crate) fn stop_listening(&mut self, network: &mut W, message: &str, now: Duration) {
        self.stop_listening_by(network, message, now, |network, port| {
            network.stop_listening(port, message)
        });
    }

    /// Lets `stop` end some of the port's listening, and closes the connections that it returns.
    pub(crate) fn stop_listening_by(
        &mut self,
        network: &mut W,
        message: &str,
        now: Duration,
        stop: impl FnOnce(&mut W, &mut W::Port) -> Vec<ConnectionId>,
    ) {
        let Endpoint::Server(server, Some(port)) = &mut self.endpoint else { return };
        if server.is_shut_down() {
            return;
        }
        let connections = stop(network, port);
        network.serve(port, server, now, |server, outlet| {
            server.dismiss(now, outlet, &connections, message);
        });
        server.world_mut().set_listening(network.locate(port));
        self.note_address();
        self.follow_sessions();
    }

    /// Whether this is a server that runs, as one must be to start listening.
    pub(crate) fn check_is_serving(&self) -> Result<(), TravelError> {
        match self.server() {
            None => Err(TravelError::NotServer),
            Some((server, _)) if server.is_shut_down() => Err(TravelError::ShutDown),
            Some(_) => Ok(()),
        }
    }

    /// Has the server take players on a new port, beside any that it has.
    pub(crate) fn add_port(&mut self, network: &mut W, opened: W::Port) {
        let Endpoint::Server(server, port) = &mut self.endpoint else { return };
        match port {
            Some(port) => network.merge(port, opened),
            None => *port = Some(opened),
        }
        server.world_mut().set_listening(port.as_ref().and_then(|port| network.locate(port)));
        self.note_address();
    }

    /// Opens a port. A server of this machine's that has shut down, or has stopped listening, may
    /// still have the address.
    pub(super) fn listen(
        &mut self,
        network: &mut W,
        address: &str,
        now: Duration,
    ) -> Result<W::Port, StartError> {
        for endpoint in self.retired.iter_mut().chain([&mut self.endpoint]) {
            match endpoint {
                Endpoint::Server(server, _) if server.is_shut_down() => {
                    endpoint.abort(network, now)
                }
                Endpoint::Server(server, Some(port)) => network.free_stopped(port, server),
                Endpoint::Server(_, None) | Endpoint::Client(..) => {}
            }
        }
        network.listen(address)
    }

    /// Remembers where the server listens, for a later `?listen` that does not say.
    pub(super) fn note_address(&mut self) {
        let address = self.world().local_addr().map(|address| address.to_string());
        let address = match self.world().join_url().and_then(Url::network) {
            Some(name) => Some(format!("netcore+{name}://{}", address.unwrap_or_default())),
            None => address,
        };
        self.last_address = address.or(self.last_address.take());
    }
}
