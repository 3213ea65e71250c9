//! What an inspector reads of a server's connections.

use super::Server;
use crate::endpoints::inspection::{Sighting, Visibility};
use crate::endpoints::session::Stage;
use crate::endpoints::stats::{ConnectionStats, Stats, type_stats};
use crate::world::ConnectionId;

impl Server {
    /// As [`Server::stats`], but it visits no actor: `actors` counts the relevant ones, and
    /// `actors_dormant` none. It keeps the clients that are on their way into a map.
    pub fn quick_stats(&self) -> Stats {
        let world = &self.host.world;
        let replicator = &self.host.replicator;
        let connections = self.sessions.iter().filter_map(|(&id, session)| {
            let counts = match &session.stage {
                Stage::Playing(peer) => peer.counts,
                Stage::Waiting | Stage::Loading => Default::default(),
                _ => return None,
            };
            let relevant = replicator.interest.relevant(id).count();
            Some(ConnectionStats::of_server(id, &session.connection, counts, (0, relevant)))
        });
        let types = replicator.costs.as_ref().map(|costs| type_stats(world.schema(), costs));
        Stats { connections: connections.collect(), types: types.unwrap_or_default() }
    }

    /// Notes what a client has of each of these actors, if it has joined.
    pub fn note_visibility(&self, connection: ConnectionId, actors: &mut [Sighting]) {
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
