//! Which actors are relevant to each connection.
//!
//! [`rules`] decides one actor for one viewer. The rest finds, at each send, the few pairs for
//! which the answer may have changed: [`graph`] by the actors' links and settings, [`grid`] by
//! distance, and [`viewer`] by what the player views. [`verdict`] runs the rules without any of
//! that, for explanations and tests.
//!
//! After an update, each connection's set holds exactly the actors whose verdict is "relevant".

mod connection;
mod facts;
mod forest;
mod graph;
mod grid;
mod leaders;
mod node;
mod replay;
mod rules;
mod timers;
mod verdict;
mod viewer;

use std::sync::Arc;
use std::time::Duration;

use self::connection::{ConnectionInterest, UpdateContext};
pub(crate) use self::graph::Graph;
use self::graph::GraphChanges;
pub use self::node::{GraphActor, GraphNode, Placement, Zone};
pub(crate) use self::replay::is_public;
pub(crate) use self::rules::Viewpoint;
use self::rules::is_within;
use self::timers::Timers;
pub(crate) use self::verdict::RelevancyVerdict;
use self::viewer::RelevancyScratch;
pub(crate) use self::viewer::ViewerState;
use super::{InterestSettings, Scorer, SlotList, SlotSet};
use crate::wire::Slot;
use crate::world::{ConnectionId, LevelIndex, Player, Touch, World};

/// A connection that was not added, or was removed, has nothing.
pub(crate) struct Interest {
    settings: InterestSettings,
    graph: Graph,
    /// The sorted ids of `by_connection`.
    connections: Vec<ConnectionId>,
    by_connection: Vec<ConnectionInterest>,
    no_interest: ConnectionInterest,
    /// When each `force_relevant` ends.
    forced: Timers,
    scratch: RelevancyScratch,
    /// Scratch space for the actors that every connection is told of at once.
    batch: SlotList,
    /// The players as of the last update. `None` if a connection has come or changed since.
    last_players: Option<Vec<Player>>,
    /// No grace time ends before this.
    next_expiry: Duration,
    has_transitions: bool,
}

impl Interest {
    pub(crate) fn new(settings: &InterestSettings, world: &World) -> Self {
        Self {
            settings: settings.clone(),
            graph: Graph::new(world, settings),
            connections: Vec::new(),
            by_connection: Vec::new(),
            no_interest: ConnectionInterest::new(ConnectionId(0)),
            forced: Timers::default(),
            scratch: RelevancyScratch::default(),
            batch: SlotList::default(),
            last_players: None,
            next_expiry: Duration::ZERO,
            has_transitions: false,
        }
    }

    /// The connection starts without any level. With `known_types`, it gets only actors of the types
    /// for which that says so.
    pub(crate) fn add_connection(
        &mut self,
        connection: ConnectionId,
        known_types: Option<Arc<[bool]>>,
    ) {
        if let Err(at) = self.connections.binary_search(&connection) {
            self.last_players = None;
            self.connections.insert(at, connection);
            self.by_connection.insert(at, ConnectionInterest::new(connection));
            self.by_connection[at].known_types = known_types;
        }
    }

    pub(crate) fn remove_connection(&mut self, connection: ConnectionId) {
        if let Ok(at) = self.connections.binary_search(&connection) {
            self.connections.remove(at);
            for viewer in self.by_connection.remove(at).viewers {
                self.graph.grid.remove_viewer(viewer.grid_viewer);
            }
        }
    }

    #[inline]
    fn interest(&self, connection: ConnectionId) -> &ConnectionInterest {
        self.connections
            .binary_search(&connection)
            .map_or(&self.no_interest, |at| &self.by_connection[at])
    }

    fn interest_mut(&mut self, connection: ConnectionId) -> Option<&mut ConnectionInterest> {
        self.connections.binary_search(&connection).ok().map(|at| &mut self.by_connection[at])
    }

    /// The level's actors become relevant at the next update, or stop being so.
    pub(crate) fn set_level(
        &mut self,
        connection: ConnectionId,
        level: LevelIndex,
        is_loaded: bool,
    ) {
        let Some(interest) = self.interest_mut(connection) else { return };
        if interest.levels.contains(&level) == is_loaded {
            return;
        }
        if is_loaded {
            interest.levels.push(level);
        } else {
            interest.levels.retain(|&other| other != level);
        }
        if let Some(changed) = &mut interest.changed_levels {
            changed.push(level);
        }
        self.last_players = None;
    }

    /// The actors that are in a level, as of the last update.
    pub(crate) fn in_level(&self, level: LevelIndex) -> impl Iterator<Item = Slot> {
        self.graph.in_level(level)
    }

    /// Whether the actor is beyond its `forget_distance` from each of the connection's viewers. One
    /// without a location goes by its leader's.
    pub(crate) fn is_beyond_forget_distance(
        &self,
        world: &World,
        connection: ConnectionId,
        actor: Slot,
    ) -> bool {
        let distance = world.store().details(actor).settings.forget_distance;
        let mut chain = std::iter::successors(Some(actor), |&it| self.graph.leaders.leader_of(it));
        let Some(location) = chain.find_map(|it| world.store().location_at(it)) else {
            return false;
        };
        let is_near =
            |viewer: &ViewerState| is_within(location, viewer.viewpoint.location, distance);
        distance.is_finite() && !self.interest(connection).viewers.iter().any(is_near)
    }

    pub(crate) fn has_level(&self, connection: ConnectionId, level: LevelIndex) -> bool {
        self.interest(connection).levels.contains(&level)
    }

    /// Whether the client has built the actor's level, if the actor is in one.
    pub(crate) fn has_level_of(
        &self,
        world: &World,
        connection: ConnectionId,
        actor: Slot,
    ) -> bool {
        world.store().details(actor).level.is_none_or(|level| self.has_level(connection, level))
    }

    /// Runs once a send, with all that the world's journal and marks held.
    pub(crate) fn update(
        &mut self,
        world: &World,
        now: Duration,
        touched: &[(Slot, Touch)],
        marked: &[(Slot, u64)],
    ) {
        if touched.is_empty() && marked.is_empty() && self.is_unchanged(world, now) {
            if std::mem::take(&mut self.has_transitions) {
                for interest in &mut self.by_connection {
                    interest.transitions.clear();
                }
            }
            return;
        }
        self.graph.update(world, &self.settings, touched, marked);
        // Expiring first lets a grace time of zero hold for this send.
        self.forced.expire(now, &mut self.graph.changes.switched);
        for &(actor, _) in touched.iter().filter(|(_, touch)| touch.has(Touch::FORCE_RELEVANT)) {
            self.forced.set(actor, now.saturating_add(self.settings.grace));
            self.graph.changes.switched.push(actor);
        }
        let GraphChanges { toggled, switched, .. } = &mut self.graph.changes;
        switched.extend(toggled.iter().filter(|&&actor| self.forced.deadline(actor).is_some()));
        self.batch.fill(toggled.iter().copied());
        self.gather_players(world);
        if let Some(interest) = self.by_connection.first() {
            self.graph.poll(world, &interest.players[0]);
        }
        let context = UpdateContext { world, settings: &self.settings, forced: &self.forced, now };
        self.next_expiry = self.forced.next();
        self.has_transitions = false;
        for interest in &mut self.by_connection {
            interest.update(&context, &mut self.graph, &self.batch, &mut self.scratch);
            self.next_expiry = self.next_expiry.min(interest.grace_timers.next());
            self.has_transitions |= !interest.transitions.is_empty();
        }
        world.player_list().all().clone_into(self.last_players.get_or_insert_default());
    }

    /// Whether no answer can have changed, given that no actor has. Graph nodes and a type's own
    /// `is_relevant` may read anything, so with those the answer is no.
    fn is_unchanged(&self, world: &World, now: Duration) -> bool {
        now < self.next_expiry
            && self.settings.nodes.is_empty()
            && !self.graph.has_own_tests(world)
            && self.last_players.as_deref() == Some(world.player_list().all())
    }

    /// Whether the last update changed what is relevant to any connection.
    #[inline]
    pub(crate) fn has_transitions(&self) -> bool {
        self.has_transitions
    }

    fn gather_players(&mut self, world: &World) {
        for player in world.player_list().present(world.store()) {
            if let Some(interest) = player.connection.and_then(|id| self.interest_mut(id)) {
                interest.players.push(*player);
            }
        }
        for interest in self.by_connection.iter_mut().filter(|interest| interest.players.is_empty())
        {
            interest.players.push(Player::absent(interest.connection));
        }
    }

    /// The relevant actors, with those in their grace time.
    #[inline]
    pub(crate) fn relevant(&self, connection: ConnectionId) -> &SlotSet {
        &self.interest(connection).relevant
    }

    /// The actors that the last update added to the relevant ones or took from them, ascending.
    pub(crate) fn transitions(&self, connection: ConnectionId) -> &[Slot] {
        &self.interest(connection).transitions
    }

    /// Drops destroyed actors, without a transition, so that their slots can be used again.
    pub(crate) fn forget(&mut self, actors: impl Iterator<Item = Slot>) {
        self.batch.fill(actors);
        if self.batch.slots().is_empty() {
            return;
        }
        for &actor in self.batch.slots() {
            self.graph.forget(actor);
            self.forced.cancel(actor);
        }
        for interest in &mut self.by_connection {
            interest.forget(&self.batch);
        }
    }

    /// Scores actors for a connection's viewers, as of the last update.
    pub(crate) fn scorer<'a>(&'a self, world: &'a World, connection: ConnectionId) -> Scorer<'a> {
        Scorer {
            world,
            graph: &self.graph,
            distances: &self.settings.view_distances,
            viewers: &self.interest(connection).viewers,
        }
    }

    /// Runs the rules on the world as it is. It takes as long as the actor's chains of links.
    pub(crate) fn verdict(
        &self,
        world: &World,
        now: Duration,
        connection: ConnectionId,
        actor: Slot,
    ) -> RelevancyVerdict {
        let context = UpdateContext { world, settings: &self.settings, forced: &self.forced, now };
        match self.connections.binary_search(&connection) {
            Ok(at) => RelevancyVerdict::reach(&context, &self.by_connection[at], actor),
            Err(_) => {
                RelevancyVerdict::reach(&context, &ConnectionInterest::new(connection), actor)
            }
        }
    }
}
