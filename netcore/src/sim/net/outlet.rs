//! Where a simulated server's packets go.

use std::time::Duration;

use netcore_runtime::endpoints::Outlet;
use netcore_runtime::world::ConnectionId;

use super::{SimHost, SimNetwork};
use crate::sim::Direction;

pub(super) struct PortOutlet<'a> {
    pub(super) net: &'a mut SimNetwork,
    pub(super) port: usize,
    pub(super) now: Duration,
    /// The port closes before its farewells have been repeated to the end.
    pub(super) is_closing: bool,
}

impl Outlet for PortOutlet<'_> {
    fn room(&self, connection: ConnectionId) -> usize {
        let pipe = self.net.ports[self.port].pipe(connection);
        self.net.prefetch_after(pipe);
        self.net.room(pipe)
    }

    fn send(&mut self, connection: ConnectionId, datagram: &[u8]) {
        let pipe = self.net.ports[self.port].pipe(connection);
        self.net.prefetch_after(pipe);
        self.net.send(pipe, Direction::ToClient, self.now, datagram);
    }

    fn send_owned(&mut self, connection: ConnectionId, datagram: &mut Vec<u8>) {
        let pipe = &mut self.net.pipes[self.net.ports[self.port].pipe(connection)];
        let SimHost { wire, interceptor, .. } = &mut self.net.sites[pipe.machine];
        let packet = std::mem::replace(datagram, wire.empty_buffer());
        wire.launch(&mut pipe.packets, Direction::ToClient, self.now, packet, interceptor.as_mut());
    }

    /// A simulated link has no close of its own: the farewell packets are all there is.
    fn close(&mut self, connection: ConnectionId, farewell: &[u8]) {
        if self.is_closing {
            self.send(connection, farewell);
        }
        self.net.pipes[self.net.ports[self.port].pipe(connection)].is_served = false;
    }
}
