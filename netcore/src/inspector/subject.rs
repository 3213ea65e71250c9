//! What the inspector asks of the game or replay that it shows.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::Vec3;
use netcore_runtime::endpoints::Explanation;
use netcore_runtime::endpoints::inspection::{Reading, Sighting};
use netcore_runtime::wire::NetId;
use netcore_runtime::world::ConnectionId;

/// Where a player sees from.
pub(super) struct Eye {
    pub(super) target: Option<NetId>,
    pub(super) location: Vec3,
}

pub(super) trait Subject {
    /// Adds the actors in these places, and says how many places there are.
    fn survey(
        &self,
        places: Range<usize>,
        viewer: Option<ConnectionId>,
        actors: &mut Vec<Sighting>,
    ) -> usize;

    /// The actor that an object is, or is part of.
    fn sight(&self, object: NetId) -> Option<Sighting>;

    /// The actor to show for an owner: itself if it is here.
    fn stand_in_for(&self, owner: NetId) -> Option<NetId> {
        self.sight(owner).map(|actor| actor.id)
    }

    /// A replay's players. Their numbers are what its sightings give for a connection.
    fn recorded_players(&self) -> BTreeMap<u64, String> {
        BTreeMap::new()
    }

    /// The first `limit` of an actor's fields that are wanted.
    fn read(&self, actor: NetId, is_wanted: &dyn Fn(&str) -> bool, limit: usize) -> Vec<Reading>;

    /// Only a server has the answer.
    fn explain(&self, actor: NetId, viewer: ConnectionId) -> Option<Explanation>;

    /// A connection's players, or without one this machine's own.
    fn eyes(&self, viewer: Option<ConnectionId>) -> Vec<Eye>;
}
