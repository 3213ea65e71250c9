//! What is relevant to one connection: what any of its viewers sees, or saw within the grace time.

use std::sync::Arc;
use std::time::Duration;

use super::facts::{RelevancyFacts, RelevancyRule};
use super::graph::Graph;
use super::grid::Grid;
use super::rules::{RelevancyReason, lacks_level};
use super::timers::Timers;
use super::viewer::{RelevancyScratch, ViewerState};
use crate::interest::{InterestSettings, SlotList, SlotSet};
use crate::schema::TypeIndex;
use crate::wire::Slot;
use crate::world::{ConnectionId, LevelIndex, Player, World};

/// What every connection's update reads.
pub(crate) struct UpdateContext<'a> {
    pub(crate) world: &'a World,
    pub(crate) settings: &'a InterestSettings,
    pub(super) forced: &'a Timers,
    pub(crate) now: Duration,
}

#[derive(Debug)]
pub(crate) struct ConnectionInterest {
    pub(crate) connection: ConnectionId,
    pub(crate) relevant: SlotSet,
    /// The actors that the last update made relevant or irrelevant, sorted. During an update, those
    /// that may be.
    pub(crate) transitions: Vec<Slot>,
    pub(crate) viewers: Vec<ViewerState>,
    /// Its players, as gathered for the coming update.
    pub(super) players: Vec<Player>,
    pub(super) levels: Vec<LevelIndex>,
    /// The levels that it has loaded or unloaded since the last update. `None` before the first.
    pub(super) changed_levels: Option<Vec<LevelIndex>>,
    /// When each actor's grace time ends, counted from when a viewer last lost sight of it.
    pub(super) grace_timers: Timers,
    /// For a client of an older build, whether it has each of the types.
    pub(super) known_types: Option<Arc<[bool]>>,
}

impl ConnectionInterest {
    pub(crate) fn new(connection: ConnectionId) -> Self {
        Self {
            connection,
            relevant: SlotSet::default(),
            transitions: Vec::new(),
            viewers: Vec::new(),
            players: Vec::new(),
            levels: Vec::new(),
            changed_levels: None,
            grace_timers: Timers::default(),
            known_types: None,
        }
    }

    #[inline]
    fn has_type(&self, class: TypeIndex) -> bool {
        self.known_types.as_ref().is_none_or(|known| known[class.index()])
    }

    /// What keeps the actor from this connection, in spite of grace time and `force_relevant`.
    #[inline]
    pub(super) fn exclusion(
        &self,
        facts: &RelevancyFacts,
        class: TypeIndex,
    ) -> Option<RelevancyReason> {
        if !facts.replicates {
            Some(RelevancyReason::NotReplicated)
        } else if !self.has_type(class) {
            Some(RelevancyReason::TypeMissing)
        } else if lacks_level(facts, &self.levels) {
            Some(RelevancyReason::LevelMissing)
        } else if matches!(facts.rule, RelevancyRule::Controller)
            && facts.owning_player != Some(self.connection)
        {
            Some(RelevancyReason::Controller(false))
        } else {
            None
        }
    }

    /// `toggled` has the actors that began or ceased to replicate.
    pub(crate) fn update(
        &mut self,
        context: &UpdateContext<'_>,
        graph: &mut Graph,
        toggled: &SlotList,
        scratch: &mut RelevancyScratch,
    ) {
        self.transitions.clear();
        self.transitions.extend_from_slice(&graph.changes.switched);
        for &word in toggled.words() {
            self.transitions.extend(self.relevant.intersect(word).slots());
            for viewer in &self.viewers {
                self.transitions.extend(viewer.seen.intersect(word).slots());
            }
        }
        self.grace_timers.expire(context.now, &mut self.transitions);
        let changed_levels = self.changed_levels.replace(Vec::new());
        if changed_levels.is_none() {
            self.transitions.extend(context.forced.slots());
        }
        let changed_levels = changed_levels.unwrap_or_default();
        // Grace time and `force_relevant` keep actors relevant that no viewer sees.
        self.transitions.extend(changed_levels.iter().flat_map(|&level| graph.in_level(level)));
        let grace = context.settings.grace;
        let mut report = |actor, is_seen: bool| {
            self.transitions.push(actor);
            if !is_seen && !grace.is_zero() && self.relevant.contains(actor) {
                self.grace_timers.set(actor, context.now.saturating_add(grace));
            }
        };
        for gone in match_viewers(&mut self.viewers, &mut self.players, &mut graph.grid) {
            for actor in gone.seen.iter() {
                report(actor, false);
            }
        }
        for viewer in &mut self.viewers {
            viewer.gather(context.world, context.settings, graph, scratch);
            scratch
                .candidates
                .extend(changed_levels.iter().flat_map(|&level| graph.in_level(level)));
            viewer.evaluate(context.world, graph, &self.levels, scratch, &mut report);
        }

        let mut transitions = std::mem::take(&mut self.transitions);
        transitions.retain(|&actor| self.settle(actor, graph, context.forced));
        // They come as a few ascending stretches, which this sort merges.
        if transitions.len() > 1024 {
            transitions.sort()
        } else {
            transitions.sort_unstable()
        }
        if !transitions.is_empty() {
            let _span = self.connection.span();
            for &actor in &transitions {
                tracing::trace!(
                    slot = actor.0,
                    is_relevant = self.relevant.contains(actor),
                    "relevancy changes"
                );
            }
        }
        self.transitions = transitions;
    }

    /// Decides whether the actor is relevant now, and says whether that is a change.
    #[inline]
    fn settle(&mut self, actor: Slot, graph: &Graph, forced: &Timers) -> bool {
        if graph
            .record(actor)
            .is_none_or(|record| self.exclusion(&record.facts, record.class).is_some())
        {
            self.grace_timers.cancel(actor);
            return self.relevant.remove(actor);
        }
        let is_relevant = self.viewers.iter().any(|viewer| viewer.seen.contains(actor))
            || self.grace_timers.deadline(actor).is_some()
            || forced.deadline(actor).is_some();
        self.relevant.set(actor, is_relevant)
    }

    pub(crate) fn forget(&mut self, actors: &SlotList) {
        for &word in actors.words() {
            for actor in self.relevant.take(word).slots() {
                self.grace_timers.cancel(actor);
            }
        }
        for viewer in &mut self.viewers {
            viewer.forget(actors);
        }
    }
}

/// Empties `players`, leaves one viewer for each player in it, and returns the other viewers.
fn match_viewers(
    viewers: &mut Vec<ViewerState>,
    players: &mut Vec<Player>,
    grid: &mut Grid,
) -> Vec<ViewerState> {
    let is_of = |viewer: &ViewerState, player: &Player| {
        viewer.viewpoint.player.controller == player.controller
    };
    let is_gone = |viewer: &mut ViewerState| !players.iter().any(|player| is_of(viewer, player));
    let gone: Vec<ViewerState> = viewers.extract_if(.., is_gone).collect();
    for viewer in &gone {
        grid.remove_viewer(viewer.grid_viewer);
    }
    for player in players.drain(..) {
        match viewers.iter_mut().find(|viewer| is_of(viewer, &player)) {
            Some(viewer) => viewer.viewpoint.player = player,
            None => viewers.push(ViewerState::new(player, grid.add_viewer())),
        }
    }
    gone
}
