//! Which actors are relevant to each connection.
//!
//! After an update, each connection's set holds exactly the actors whose verdict is "relevant".

use std::time::Duration;

use super::graph::{Graph, News};
use super::scope::{Round, Scope};
use super::sight::Scratch;
use super::timers::Timers;
use super::{InterestSettings, Scorer, SlotList, SlotSet, Verdict};
use crate::wire::Slot;
use crate::world::{ConnectionId, LevelIndex, Player, Touch, World};

/// A connection that was not added, or was removed, has nothing.
pub(crate) struct Interest {
    settings: InterestSettings,
    graph: Graph,
    /// The sorted ids of `scopes`.
    connections: Vec<ConnectionId>,
    scopes: Vec<Scope>,
    no_scope: Scope,
    /// When each `force_relevant` ends.
    forced: Timers,
    scratch: Scratch,
    /// Room for the actors that every connection is told of at once.
    batch: SlotList,
    /// The players as of the last update. `None` if a connection has come or changed since.
    viewers: Option<Vec<Player>>,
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
            scopes: Vec::new(),
            no_scope: Scope::new(ConnectionId(0)),
            forced: Timers::default(),
            scratch: Scratch::default(),
            batch: SlotList::default(),
            viewers: None,
            next_expiry: Duration::ZERO,
            has_transitions: false,
        }
    }

    /// The connection starts without any level.
    pub(crate) fn add_connection(&mut self, connection: ConnectionId) {
        if let Err(at) = self.connections.binary_search(&connection) {
            self.viewers = None;
            self.connections.insert(at, connection);
            self.scopes.insert(at, Scope::new(connection));
        }
    }

    pub(crate) fn remove_connection(&mut self, connection: ConnectionId) {
        if let Ok(at) = self.connections.binary_search(&connection) {
            self.connections.remove(at);
            for sight in self.scopes.remove(at).sights {
                self.graph.grid.remove_lookout(sight.lookout);
            }
        }
    }

    #[inline]
    fn scope(&self, connection: ConnectionId) -> &Scope {
        self.connections.binary_search(&connection).map_or(&self.no_scope, |at| &self.scopes[at])
    }

    fn scope_mut(&mut self, connection: ConnectionId) -> Option<&mut Scope> {
        self.connections.binary_search(&connection).ok().map(|at| &mut self.scopes[at])
    }

    /// The level's actors become relevant at the next update.
    pub(crate) fn load_level(&mut self, connection: ConnectionId, level: LevelIndex) {
        if let Some(scope) = self.scope_mut(connection).filter(|it| !it.levels.contains(&level)) {
            scope.levels.push(level);
            self.viewers = None;
        }
    }

    pub(crate) fn has_level(&self, connection: ConnectionId, level: LevelIndex) -> bool {
        self.scope(connection).levels.contains(&level)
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
        if touched.is_empty() && marked.is_empty() && self.is_still(world, now) {
            if std::mem::take(&mut self.has_transitions) {
                self.scopes.iter_mut().for_each(|scope| scope.transitions.clear());
            }
            return;
        }
        self.graph.update(world, &self.settings, touched, marked);
        // Expiring first lets a grace time of zero hold for this send.
        self.forced.expire(now, &mut self.graph.news.switched);
        for &(actor, _) in touched.iter().filter(|(_, touch)| touch.has(Touch::FORCE_RELEVANT)) {
            self.forced.set(actor, now.saturating_add(self.settings.grace));
            self.graph.news.switched.push(actor);
        }
        let News { toggled, switched, .. } = &mut self.graph.news;
        switched.extend(toggled.iter().filter(|&&actor| self.forced.deadline(actor).is_some()));
        self.batch.fill(toggled.iter().copied());
        self.gather_players(world);
        if let Some(scope) = self.scopes.first() {
            self.graph.poll(world, &scope.roll[0]);
        }
        let round = Round { world, settings: &self.settings, forced: &self.forced, now };
        self.next_expiry = self.forced.next();
        self.has_transitions = false;
        for scope in &mut self.scopes {
            scope.update(&round, &mut self.graph, &self.batch, &mut self.scratch);
            self.next_expiry = self.next_expiry.min(scope.lingering.next());
            self.has_transitions |= !scope.transitions.is_empty();
        }
        world.player_list().all().clone_into(self.viewers.get_or_insert_default());
    }

    /// Whether no answer can change while no actor does. Game code may read anything.
    fn is_still(&self, world: &World, now: Duration) -> bool {
        now < self.next_expiry
            && self.settings.nodes.is_empty()
            && !self.graph.has_own_tests(world)
            && self.viewers.as_deref() == Some(world.player_list().all())
    }

    /// Whether the last update changed what is relevant to any connection.
    #[inline]
    pub(crate) fn has_transitions(&self) -> bool {
        self.has_transitions
    }

    fn gather_players(&mut self, world: &World) {
        for player in world.player_list().present(world.store()) {
            if let Some(scope) = player.connection.and_then(|id| self.scope_mut(id)) {
                scope.roll.push(*player);
            }
        }
        for scope in self.scopes.iter_mut().filter(|scope| scope.roll.is_empty()) {
            scope.roll.push(Player::absent(scope.connection));
        }
    }

    /// The relevant actors, with those in their grace time.
    #[inline]
    pub(crate) fn relevant(&self, connection: ConnectionId) -> &SlotSet {
        &self.scope(connection).relevant
    }

    /// The actors that the last update added to the relevant ones or took from them, ascending.
    pub(crate) fn transitions(&self, connection: ConnectionId) -> &[Slot] {
        &self.scope(connection).transitions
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
        for scope in &mut self.scopes {
            scope.forget(&self.batch);
        }
    }

    /// Scores actors for a connection's viewers, as of the last update.
    pub(crate) fn scorer<'a>(&'a self, world: &'a World, connection: ConnectionId) -> Scorer<'a> {
        Scorer {
            world,
            graph: &self.graph,
            distances: &self.settings.view_distances,
            sights: &self.scope(connection).sights,
        }
    }

    /// Runs the rules on the world as it is. It takes as long as the actor's chains of links.
    pub(crate) fn verdict(
        &self,
        world: &World,
        now: Duration,
        connection: ConnectionId,
        actor: Slot,
    ) -> Verdict {
        let round = Round { world, settings: &self.settings, forced: &self.forced, now };
        match self.connections.binary_search(&connection) {
            Ok(at) => Verdict::reach(&round, &self.scopes[at], actor),
            Err(_) => Verdict::reach(&round, &Scope::new(connection), actor),
        }
    }
}
