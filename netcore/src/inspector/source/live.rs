//! A running game, as the source of what the inspector shows.

use std::collections::BTreeMap;
use std::ops::Range;

use netcore_runtime::endpoints::inspection::{self, ActorSummary, FieldReading};
use netcore_runtime::endpoints::{Client, Explanation, Server, Stats};
use netcore_runtime::wire::NetId;
use netcore_runtime::world::{ConnectionId, World, WorldInternals};

use super::{InspectionSource, PlayerViewPoint};
use crate::framework::PlayerState;

#[derive(Clone, Copy)]
pub(crate) enum LiveGame<'a> {
    Server(&'a Server),
    Client(&'a Client),
}

impl LiveGame<'_> {
    pub(in crate::inspector) fn world(&self) -> &World {
        match self {
            Self::Server(server) => server.world(),
            Self::Client(client) => client.world(),
        }
    }

    pub(in crate::inspector) fn stats(&self) -> Stats {
        match self {
            Self::Server(server) => server.quick_stats(),
            Self::Client(client) => client.quick_stats(),
        }
    }

    /// The name of each connection's first player: its state's, or else the one it logged in with.
    pub(in crate::inspector) fn names(&self) -> BTreeMap<ConnectionId, &str> {
        let world = self.world();
        let mut names = BTreeMap::new();
        for (state, player) in world.iter::<PlayerState>() {
            if let Some(connection) = world.owning_connection(state) {
                names.entry(connection).or_insert(player.name());
            }
        }
        for (controller, _) in world.player_controllers() {
            if let Some(connection) = world.owning_connection(controller)
                && !names.contains_key(&connection)
                && let Some(name) = world.login_options(controller).and_then(|it| it.get("name"))
            {
                names.insert(connection, name);
            }
        }
        names
    }
}

impl InspectionSource for LiveGame<'_> {
    fn survey(
        &self,
        places: Range<usize>,
        viewer: Option<ConnectionId>,
        actors: &mut Vec<ActorSummary>,
    ) -> usize {
        let before = actors.len();
        let count = inspection::survey(self.world(), places, actors);
        if let (Self::Server(server), Some(viewer)) = (self, viewer) {
            server.note_visibility(viewer, &mut actors[before..]);
        }
        count
    }

    fn summarise(&self, object: NetId) -> Option<ActorSummary> {
        inspection::summarise(self.world(), object)
    }

    fn read(
        &self,
        actor: NetId,
        is_wanted: &dyn Fn(&str) -> bool,
        limit: usize,
    ) -> Vec<FieldReading> {
        inspection::read(self.world(), actor, is_wanted).take(limit).collect()
    }

    fn explain(&self, actor: NetId, viewer: ConnectionId) -> Option<Explanation> {
        if let Self::Server(server) = self { Some(server.explain(actor, viewer)) } else { None }
    }

    fn view_points(&self, viewer: Option<ConnectionId>) -> Vec<PlayerViewPoint> {
        let world = self.world();
        let players = world.player_controllers().map(|(controller, _)| controller);
        let view_point = |controller| {
            let target = world.view_target(controller);
            PlayerViewPoint {
                target,
                location: target.and_then(|it| world.location(it)).unwrap_or_default(),
            }
        };
        players.filter(|&it| world.owning_connection(it) == viewer).map(view_point).collect()
    }
}
