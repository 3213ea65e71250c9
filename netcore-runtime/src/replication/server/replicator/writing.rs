//! Writes every client's packets.

use super::Replicator;
use crate::connection::Connection;
use crate::replication::server::costs::Costs;
use crate::replication::server::encodings::Source;
use crate::replication::server::outgoing::{Desk, Judge, Shared};
use crate::replication::server::peer::Peer;
use crate::replication::server::runs::Runs;
use crate::world::{ConnectionId, World};

/// A client that [`Replicator::prepare`] has made ready.
pub(crate) struct Recipient<'a> {
    pub(crate) peer: &'a mut Peer,
    pub(crate) connection: &'a mut Connection,
    /// How many packets it may be sent.
    pub(crate) room: usize,
}

#[derive(Default)]
pub(super) struct Writers {
    desk: Desk,
}

impl Writers {
    /// Forgets the last send, after adding what it cost to `costs`.
    pub(super) fn reset(&mut self, runs: &mut Runs, mut costs: Option<&mut Costs>) {
        self.desk.reset(runs, costs.as_deref_mut());
        runs.reset(costs);
    }
}

impl Replicator {
    pub(crate) fn write<'r>(
        &mut self,
        world: &World,
        recipients: impl Iterator<Item = Recipient<'r>>,
        emit: &mut dyn FnMut(ConnectionId, &[u8]),
    ) {
        let source = Source { schema: world.schema(), shadows: &self.shadows, tick: self.tick };
        self.runs.encode(source, &mut self.manifest);
        let changed = (&self.frame.changed[..], &self.frame.is_changed);
        let shared = Shared { source, runs: &self.runs, changed, now: self.now.into() };
        let (judge, desk) = (Judge { world, interest: &self.interest }, &mut self.writers.desk);
        for Recipient { peer, connection, room } in recipients {
            let id = peer.onlooker.connection;
            let emit = &mut |packet: &[u8]| emit(id, packet);
            let mut sending = connection.start_sending(self.now, room, emit);
            if let Some(remainder) = peer.send(shared, desk, &mut sending) {
                peer.send_by_score((shared, judge), remainder, desk, &mut sending);
            }
            sending.finish();
        }
    }
}
