//! What the inspector asks of the game or replay that it shows.
//!
//! `live` answers for a running game, and `replay` for a file.

pub(super) mod live;
pub(super) mod replay;

use std::collections::BTreeMap;
use std::ops::Range;

use glam::Vec3;
use netcore_runtime::endpoints::Explanation;
use netcore_runtime::endpoints::inspection::{ActorSummary, FieldReading};
use netcore_runtime::wire::NetId;
use netcore_runtime::world::ConnectionId;

/// Where a player sees from.
pub(super) struct PlayerViewPoint {
    pub(super) target: Option<NetId>,
    pub(super) location: Vec3,
}

pub(super) trait InspectionSource {
    /// Appends the actors in this range of the source's list, and returns the list's length.
    fn survey(
        &self,
        places: Range<usize>,
        viewer: Option<ConnectionId>,
        actors: &mut Vec<ActorSummary>,
    ) -> usize;

    /// The actor that an object is, or is part of.
    fn summarise(&self, object: NetId) -> Option<ActorSummary>;

    /// The actor that a link to this owner should open. That is the owner itself, if it exists.
    fn stand_in_for(&self, owner: NetId) -> Option<NetId> {
        self.summarise(owner).map(|actor| actor.id)
    }

    /// A replay's players. Their numbers are what its sightings give for a connection.
    fn recorded_players(&self) -> BTreeMap<u64, String> {
        BTreeMap::new()
    }

    /// The first `limit` of an actor's fields that are wanted.
    fn read(
        &self,
        actor: NetId,
        is_wanted: &dyn Fn(&str) -> bool,
        limit: usize,
    ) -> Vec<FieldReading>;

    /// Why an actor does or does not reach a client. Only a server can tell.
    fn explain(&self, actor: NetId, viewer: ConnectionId) -> Option<Explanation>;

    /// Where a connection's players look from. Without a connection, those of this machine.
    fn view_points(&self, viewer: Option<ConnectionId>) -> Vec<PlayerViewPoint>;
}
