//! One client at the moment when its packets are written, and where those go.

use crate::connection::{Connection, PacketWriter};
use crate::replication::server::outgoing::{Remainder, SendContext, WriteScratch};
use crate::replication::server::peer::Peer;
use crate::world::ConnectionId;

/// Where a server's datagrams go.
pub trait Outlet {
    /// How many datagrams `send` takes for this connection now.
    fn room(&self, connection: ConnectionId) -> usize;
    /// Sends a datagram.
    fn send(&mut self, connection: ConnectionId, datagram: &[u8]);
    /// As `send`, but it may keep the buffer, and leave another in its place.
    fn send_owned(&mut self, connection: ConnectionId, datagram: &mut Vec<u8>) {
        self.send(connection, datagram);
    }
    /// The server is done with the connection. `farewell` is its last packet once more.
    fn close(&mut self, connection: ConnectionId, farewell: &[u8]);
}

/// A client that `ServerReplicator::prepare` has made ready.
pub(crate) struct Recipient<'a> {
    pub(crate) peer: &'a mut Peer,
    pub(crate) connection: &'a mut Connection,
    /// How many packets it may be sent.
    pub(crate) room: usize,
}

impl Recipient<'_> {
    /// Writes what needs no world. If more is left, `resume` is given the unfinished sending.
    #[inline]
    pub(super) fn write<R>(
        &mut self,
        shared: SendContext<'_>,
        scratch: &mut WriteScratch,
        mut emit: impl FnMut(ConnectionId, &[u8]),
        resume: impl FnOnce(&mut Peer, Remainder, &mut WriteScratch, PacketWriter<'_>) -> R,
    ) -> Option<R> {
        let now = shared.driver_time;
        if self.peer.is_idle {
            self.connection.skip_frame(now);
            return None;
        }
        let id = self.peer.observer.connection;
        let _span = id.span();
        let emit = &mut |packet: &[u8]| emit(id, packet);
        let mut sending = self.connection.start_sending(now, self.room, emit);
        let Some(remainder) = self.peer.send(shared, scratch, &mut sending) else {
            sending.finish();
            return None;
        };
        Some(resume(self.peer, remainder, scratch, sending))
    }
}
