//! What a machine needs of a network, real or simulated.

use std::time::Duration;

use netcore_runtime::endpoints::{Client, Outlet, Server};
use netcore_runtime::url::Url;
use netcore_runtime::world::{ConnectionId, Listening};

use crate::transport::StartError;

pub(crate) trait MachineNetwork {
    /// The places where a server listens, with its connections. It may have stopped listening in
    /// all of them.
    type Port;
    /// A client's connection.
    type ClientLink;

    fn listen(&mut self, address: &str) -> Result<Self::Port, StartError>;
    /// Makes `port` listen where the new port `opened` does, too.
    fn merge(&mut self, port: &mut Self::Port, opened: Self::Port);
    /// The port's address, and the URL that leads to it. `None` if it no longer listens.
    fn locate(&self, port: &Self::Port) -> Option<Listening>;
    /// Takes no more connections, and returns those that it has, for the server to close.
    fn stop_listening(&mut self, port: &mut Self::Port, message: &str) -> Vec<ConnectionId>;
    /// Frees the addresses that the port keeps only for its goodbyes, and cuts those short.
    fn free_stopped(&mut self, port: &mut Self::Port, server: &mut Server);
    /// Hands the server its new connections and their datagrams.
    fn feed_server(&mut self, port: &mut Self::Port, server: &mut Server, now: Duration);
    /// Lets the server send.
    fn serve<R>(
        &mut self,
        port: &mut Self::Port,
        server: &mut Server,
        now: Duration,
        work: impl FnOnce(&mut Server, &mut dyn Outlet) -> R,
    ) -> R;
    /// Closes the port's connections at once, and frees it.
    fn close_port(&mut self, port: Self::Port, server: &mut Server, now: Duration);

    fn connect(&mut self, url: &Url, now: Duration) -> Result<Self::ClientLink, StartError>;
    fn feed_client(&mut self, line: &mut Self::ClientLink, client: &mut Client, now: Duration);
    fn send_client(&mut self, line: &mut Self::ClientLink, client: &mut Client, now: Duration);
    fn close_link(&mut self, line: &mut Self::ClientLink, client: &Client);
}

/// The outlet of a server that does not listen.
pub(super) struct NoOutlet;

impl Outlet for NoOutlet {
    fn room(&self, _: ConnectionId) -> usize {
        0
    }

    fn send(&mut self, _: ConnectionId, _: &[u8]) {}

    fn close(&mut self, _: ConnectionId, _: &[u8]) {}
}
