//! What is relevant to one connection: what any of its viewers sees, or saw within the grace time.

use std::time::Duration;

use super::facts::{Facts, Rule};
use super::graph::Graph;
use super::grid::Grid;
use super::rules::{Reason, lacks_level};
use super::sight::{Scratch, Sight};
use super::timers::Timers;
use super::{InterestSettings, SlotList, SlotSet};
use crate::wire::Slot;
use crate::world::{ConnectionId, LevelIndex, Player, World};

/// What every connection's update reads.
pub(super) struct Round<'a> {
    pub(super) world: &'a World,
    pub(super) settings: &'a InterestSettings,
    pub(super) forced: &'a Timers,
    pub(super) now: Duration,
}

#[derive(Debug)]
pub(super) struct Scope {
    pub(super) connection: ConnectionId,
    pub(super) relevant: SlotSet,
    /// Sorted. During an update, the actors to settle.
    pub(super) transitions: Vec<Slot>,
    pub(super) sights: Vec<Sight>,
    /// Its players, as gathered for the coming update.
    pub(super) roll: Vec<Player>,
    pub(super) levels: Vec<LevelIndex>,
    /// How many of the levels the last update knew of. `None` before the first.
    levels_known: Option<usize>,
    /// When the grace time ends, counted from when a viewer last lost sight of the actor.
    pub(super) lingering: Timers,
}

impl Scope {
    pub(super) fn new(connection: ConnectionId) -> Self {
        Self {
            connection,
            relevant: SlotSet::default(),
            transitions: Vec::new(),
            sights: Vec::new(),
            roll: Vec::new(),
            levels: Vec::new(),
            levels_known: None,
            lingering: Timers::default(),
        }
    }

    /// What keeps the actor from this connection, in spite of grace time and `force_relevant`.
    #[inline]
    pub(super) fn bar(&self, facts: &Facts) -> Option<Reason> {
        if !facts.replicates {
            Some(Reason::NotReplicated)
        } else if lacks_level(facts, &self.levels) {
            Some(Reason::LevelMissing)
        } else if matches!(facts.rule, Rule::Controller)
            && facts.owning_player != Some(self.connection)
        {
            Some(Reason::Controller(false))
        } else {
            None
        }
    }

    /// `toggled` has the actors that began or ceased to replicate.
    pub(super) fn update(
        &mut self,
        round: &Round<'_>,
        graph: &mut Graph,
        toggled: &SlotList,
        scratch: &mut Scratch,
    ) {
        self.transitions.clear();
        self.transitions.extend_from_slice(&graph.news.switched);
        for &word in toggled.words() {
            self.transitions.extend(self.relevant.intersect(word).slots());
            for sight in &self.sights {
                self.transitions.extend(sight.seen.intersect(word).slots());
            }
        }
        self.lingering.expire(round.now, &mut self.transitions);
        let levels_known = self.levels_known.replace(self.levels.len());
        if levels_known != self.levels_known {
            self.transitions.extend(round.forced.slots());
        }
        let new_levels = &self.levels[levels_known.unwrap_or(self.levels.len())..];

        let grace = round.settings.grace;
        let mut report = |actor, is_seen: bool| {
            self.transitions.push(actor);
            if !is_seen && !grace.is_zero() && self.relevant.contains(actor) {
                self.lingering.set(actor, round.now.saturating_add(grace));
            }
        };
        for gone in match_sights(&mut self.sights, &mut self.roll, &mut graph.grid) {
            gone.seen.iter().for_each(|actor| report(actor, false));
        }
        for sight in &mut self.sights {
            sight.gather(round.world, round.settings, graph, scratch);
            scratch.suspects.extend(new_levels.iter().flat_map(|&level| graph.in_level(level)));
            sight.judge(round.world, graph, &self.levels, scratch, &mut report);
        }

        let mut transitions = std::mem::take(&mut self.transitions);
        transitions.retain(|&actor| self.settle(actor, graph, round.forced));
        // They come as a few ascending stretches, which this sort merges.
        if transitions.len() > 1024 {
            transitions.sort()
        } else {
            transitions.sort_unstable()
        }
        self.transitions = transitions;
    }

    /// Whether the actor's membership changed.
    #[inline]
    fn settle(&mut self, actor: Slot, graph: &Graph, forced: &Timers) -> bool {
        if graph.record(actor).is_none_or(|record| self.bar(&record.facts).is_some()) {
            self.lingering.cancel(actor);
            return self.relevant.remove(actor);
        }
        let is_relevant = self.sights.iter().any(|sight| sight.seen.contains(actor))
            || self.lingering.deadline(actor).is_some()
            || forced.deadline(actor).is_some();
        self.relevant.set(actor, is_relevant)
    }

    pub(super) fn forget(&mut self, actors: &SlotList) {
        for &word in actors.words() {
            for actor in self.relevant.take(word).slots() {
                self.lingering.cancel(actor);
            }
        }
        for sight in &mut self.sights {
            sight.forget(actors);
        }
    }
}

/// Empties `roll`, leaves one sight for each player on it, and returns the other sights.
fn match_sights(sights: &mut Vec<Sight>, roll: &mut Vec<Player>, grid: &mut Grid) -> Vec<Sight> {
    let is_of = |sight: &Sight, player: &Player| sight.eye.player.controller == player.controller;
    let is_gone = |sight: &mut Sight| !roll.iter().any(|player| is_of(sight, player));
    let gone: Vec<Sight> = sights.extract_if(.., is_gone).collect();
    gone.iter().for_each(|sight| grid.remove_lookout(sight.lookout));
    for player in roll.drain(..) {
        match sights.iter_mut().find(|sight| is_of(sight, &player)) {
            Some(sight) => sight.eye.player = player,
            None => sights.push(Sight::new(player, grid.add_lookout())),
        }
    }
    gone
}
