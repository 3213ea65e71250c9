//! What a server tells tests and tools: explanations, convergence and figures.

use super::Server;
use super::host::Host;
use crate::endpoints::Client;
use crate::endpoints::inspection::{ActorSummary, Visibility};
use crate::endpoints::protocol::ServerStage;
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
        let on_connection = self.remotes.iter().find_map(|(id, remote)| {
            let has_far_copies =
                remote.peer().is_some_and(|it| replicator.has_far_copies(world, it));
            let what =
                remote.pending().or(has_far_copies.then_some("far actors are about to leave"));
            Some(format!("{id}: {}", what.or(remote.connection.pending())?))
        });
        on_connection
            .or_else(|| self.closing.keys().next().map(|id| format!("{id}: it is closing")))
            .or_else(|| self.host.is_travelling().then(|| "it is changing maps".into()))
            .or_else(|| world.has_unsent_orders().then(|| "game code keeps giving orders".into()))
            .or_else(|| replicator.pending(world))
    }

    /// Whether any unreliable call is on its way to a client.
    pub fn has_unreliable_in_flight(&self) -> bool {
        self.remotes.values().any(|remote| remote.connection.sent.has_unreliable_in_flight())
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
        let connections = self.remotes.iter().filter_map(|(&id, remote)| {
            let peer = remote.peer()?;
            let (dormant, actors) = replicator.count_dormant(world, peer);
            let stats =
                ConnectionStats::of_server(id, &remote.connection, peer.counts, dormant, actors);
            Some(ConnectionStats { path: remote.path, ..stats })
        });
        let types = replicator.costs.as_ref().map(|costs| type_stats(world.schema(), costs));
        Stats { connections: connections.collect(), types: types.unwrap_or_default() }
    }

    /// As [`Server::stats`], but it visits no actor: `actors` counts the relevant ones, and
    /// `actors_dormant` none. It keeps the clients that are on their way into a map.
    pub fn quick_stats(&self) -> Stats {
        let world = &self.host.world;
        let replicator = &self.host.replicator;
        let connections = self.remotes.iter().filter_map(|(&id, remote)| {
            let counts = match &remote.stage {
                ServerStage::Playing(peer) => peer.counts,
                ServerStage::Waiting | ServerStage::Loading => Default::default(),
                _ => return None,
            };
            let relevant = replicator.interest.relevant(id).count();
            let stats = ConnectionStats::of_server(id, &remote.connection, counts, 0, relevant);
            Some(ConnectionStats { path: remote.path, ..stats })
        });
        let types = replicator.costs.as_ref().map(|costs| type_stats(world.schema(), costs));
        Stats { connections: connections.collect(), types: types.unwrap_or_default() }
    }

    /// Notes what a client has of each of these actors, if it has joined.
    pub fn note_visibility(&self, connection: ConnectionId, actors: &mut [ActorSummary]) {
        let world = &self.host.world;
        let replicator = &self.host.replicator;
        let Some(peer) = self.peer(connection) else { return };
        let relevant = replicator.interest.relevant(connection);
        for actor in actors {
            actor.visibility = world.store().find(actor.id).map(|slot| match slot {
                _ if relevant.contains(slot) => Visibility::Relevant,
                _ if replicator.client_has(world, peer, slot) => Visibility::Kept,
                _ => Visibility::Absent,
            });
        }
    }
}
