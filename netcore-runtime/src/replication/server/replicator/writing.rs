//! Writes every client's packets.

use std::time::Duration;

use super::Replicator;
#[cfg(feature = "rayon")]
use super::threads::Threads;
use crate::connection::{Connection, Sending};
use crate::replication::server::costs::Costs;
use crate::replication::server::encodings::Source;
use crate::replication::server::outgoing::{Desk, Judge, Remainder, Shared};
use crate::replication::server::peer::Peer;
use crate::replication::server::runs::Runs;
use crate::world::{ConnectionId, World};

/// Where a server's datagrams go.
pub trait Outlet {
    /// How many datagrams `send` takes for this connection now.
    fn room(&self, connection: ConnectionId) -> usize;
    /// Sends a datagram.
    fn send(&mut self, connection: ConnectionId, datagram: &[u8]);
    /// As `send`, but it may keep the buffer, and leave another in its place.
    fn hand_over(&mut self, connection: ConnectionId, datagram: &mut Vec<u8>) {
        self.send(connection, datagram);
    }
    /// The server is done with the connection. `farewell` is its last packet once more.
    fn close(&mut self, connection: ConnectionId, farewell: &[u8]);
}

/// A client that [`Replicator::prepare`] has made ready.
pub(crate) struct Recipient<'a> {
    pub(crate) peer: &'a mut Peer,
    pub(crate) connection: &'a mut Connection,
    /// How many packets it may be sent.
    pub(crate) room: usize,
}

impl Recipient<'_> {
    /// Writes what needs no world. If more is left, `go_on` is given the unfinished sending.
    #[inline]
    pub(super) fn write<R>(
        &mut self,
        (shared, now): (Shared<'_>, Duration),
        desk: &mut Desk,
        mut emit: impl FnMut(ConnectionId, &[u8]),
        go_on: impl FnOnce(&mut Peer, Remainder, &mut Desk, Sending<'_>) -> R,
    ) -> Option<R> {
        if self.peer.is_resting {
            self.connection.rest(now);
            return None;
        }
        let id = self.peer.onlooker.connection;
        let emit = &mut |packet: &[u8]| emit(id, packet);
        let mut sending = self.connection.start_sending(now, self.room, emit);
        let Some(remainder) = self.peer.send(shared, desk, &mut sending) else {
            sending.finish();
            return None;
        };
        Some(go_on(self.peer, remainder, desk, sending))
    }
}

#[derive(Default)]
pub(super) struct Writers {
    desk: Desk,
    #[cfg(feature = "rayon")]
    pub(super) threads: Option<Threads>,
}

impl Writers {
    /// Forgets the last send, after adding what it cost to `costs`.
    pub(super) fn reset(&mut self, runs: &mut Runs, mut costs: Option<&mut Costs>) {
        self.desk.reset(runs, costs.as_deref_mut());
        #[cfg(feature = "rayon")]
        for desk in self.threads.iter_mut().flat_map(Threads::desks) {
            desk.reset(runs, costs.as_deref_mut());
        }
        runs.reset(costs);
    }
}

impl Replicator {
    pub(crate) fn write<'r>(
        &mut self,
        world: &World,
        recipients: impl Iterator<Item = Recipient<'r>> + Send,
        outlet: &mut dyn Outlet,
    ) {
        let source = Source { schema: world.schema(), shadows: &self.shadows, tick: self.tick };
        self.runs.encode(source, &mut self.manifest);
        let changed = (&self.frame.changed[..], &self.frame.is_changed);
        let shared = Shared { source, runs: &self.runs, changed, now: self.now.into() };
        let (judge, desk) = (Judge { world, interest: &self.interest }, &mut self.writers.desk);
        #[cfg(feature = "rayon")]
        if let Some(threads) =
            self.writers.threads.as_mut().filter(|_| self.frame.is_worth_threads())
        {
            return threads.write((shared, self.now), judge, desk, recipients, outlet);
        }
        for mut recipient in recipients {
            let emit = |id, packet: &[u8]| outlet.send(id, packet);
            recipient.write((shared, self.now), desk, emit, |peer, remainder, desk, sending| {
                peer.send_by_score((shared, judge), remainder, desk, sending);
            });
        }
    }
}
