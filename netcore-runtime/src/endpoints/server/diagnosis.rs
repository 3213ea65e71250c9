//! What a server tells tests and tools: explanations, convergence and figures.

use super::Server;
use crate::endpoints::Client;
use crate::endpoints::host::Host;
use crate::endpoints::stats::{ConnectionStats, Stats, type_stats};
use crate::replication::{Costs, Divergence, Explanation, compare};
use crate::wire::NetId;
use crate::world::ConnectionId;

impl Server {
    /// Why an actor does or does not replicate to a connection.
    pub fn explain(&self, object: NetId, connection: ConnectionId) -> Explanation {
        match self.peer(connection) {
            Some(peer) => self.host.replicator.explain(&self.host.world, peer, object),
            None => Explanation::without_fields(format!(
                "{connection} has not finished joining, or has left"
            )),
        }
    }

    /// Checks that the client on a connection has exactly what it should.
    pub fn compare(
        &self,
        connection: Option<ConnectionId>,
        client: &Client,
    ) -> Result<(), Divergence> {
        let peer = connection.and_then(|connection| self.peer(connection));
        let peer = peer.ok_or_else(Divergence::not_joined)?;
        compare(&self.host.replicator, peer, &self.host.world, client.world())
    }

    /// Something that is not yet delivered, if there is anything.
    pub fn pending(&self) -> Option<String> {
        let Host { world, replicator, .. } = &self.host;
        let on_connection = self.sessions.iter().find_map(|(id, session)| {
            let what = session.pending();
            Some(format!("{id}: {}", what.or(session.connection.pending())?))
        });
        on_connection
            .or_else(|| self.closing.keys().next().map(|id| format!("{id}: it is closing")))
            .or_else(|| self.host.is_on_its_way().then(|| "it is changing maps".into()))
            .or_else(|| world.has_unsent_orders().then(|| "game code keeps giving orders".into()))
            .or_else(|| replicator.pending(world))
    }

    /// Whether any unreliable call is on its way to a client.
    pub fn has_unreliable_in_flight(&self) -> bool {
        self.sessions.values().any(|session| session.connection.sent.has_unreliable_in_flight())
    }

    /// Starts or stops counting bytes by type, field and RPC. Stopping forgets the counts.
    pub fn set_detailed_stats(&mut self, on: bool) {
        let Host { world, replicator, .. } = &mut self.host;
        let costs = replicator.costs.take().filter(|_| on);
        replicator.set_costs(costs.or_else(|| on.then(|| Costs::new(world.schema()))));
    }

    /// The figures so far.
    pub fn stats(&self) -> Stats {
        let Host { world, replicator, .. } = &self.host;
        let connections = self.sessions.iter().filter_map(|(&id, session)| {
            let peer = session.peer()?;
            Some(ConnectionStats::of_server(
                id,
                &session.connection,
                peer.counts,
                replicator.census(world, peer),
            ))
        });
        let types = replicator.costs.as_ref().map(|costs| type_stats(world.schema(), costs));
        Stats { connections: connections.collect(), types: types.unwrap_or_default() }
    }
}
