//! What the rules let one viewer see, kept up to date by judging only what may have changed.

use rustc_hash::FxHashSet;

use super::forest::{Forest, Walk};
use super::graph::{Graph, News};
use super::grid::LookoutId;
use super::node::ZoneKey;
use super::rules::{Case, Eye};
use super::{InterestSettings, SlotList, SlotSet, Zone};
use crate::wire::{NetId, Slot};
use crate::world::{LevelIndex, Player, World};

/// Room to work in, shared by all viewers.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    /// The actors to judge.
    pub(super) suspects: Vec<Slot>,
    stack: Vec<Slot>,
    /// The actors whose change of owner concerns the viewer.
    tops: Vec<Slot>,
    zones: Vec<Zone>,
    old_zones: Vec<ZoneKey>,
    walk: Walk,
}

#[derive(Debug)]
pub(super) struct Sight {
    pub(super) eye: Eye,
    /// Without the grace time, and with actors that do not replicate, as those can have followers.
    pub(super) seen: SlotSet,
    /// The view target and all that it owns, at any depth.
    estate: FxHashSet<Slot>,
    pub(super) lookout: LookoutId,
    is_new: bool,
}

impl Sight {
    pub(super) fn new(player: Player, lookout: LookoutId) -> Self {
        let (seen, estate) = Default::default();
        Self { eye: Eye::new(player), seen, estate, lookout, is_new: true }
    }

    /// Adds to the suspects each actor for which this viewer's answer may have changed.
    pub(super) fn gather(
        &mut self,
        world: &World,
        settings: &InterestSettings,
        graph: &mut Graph,
        scratch: &mut Scratch,
    ) {
        let old_target = self.eye.target;
        scratch.old_zones.clone_from(&self.eye.zones);
        self.eye.look(world, settings, &mut scratch.zones);

        graph.grid.move_lookout(self.lookout, self.eye.location, &mut scratch.suspects);
        scratch.suspects.extend_from_slice(&graph.news.changed);
        if let Some(connection) = self.eye.player.connection {
            scratch.suspects.extend(filed_under(&graph.news.by_owning_player, connection));
        }
        if let Some(target) = self.eye.target {
            scratch.suspects.extend(filed_under(&graph.news.by_instigator, target));
        }
        if std::mem::take(&mut self.is_new) {
            scratch.suspects.extend(graph.listed());
        }
        let old = &scratch.old_zones;
        let new = &self.eye.zones;
        if old != new {
            for (these, those) in [(old, new), (new, old)] {
                let zones = these.iter().filter(|zone| those.binary_search(zone).is_err());
                scratch.suspects.extend(zones.flat_map(|&zone| graph.in_zone(zone)));
            }
        }
        if old_target == self.eye.target {
            self.follow_owners(graph, scratch);
        } else {
            self.change_target(old_target, graph, scratch);
        }
    }

    fn change_target(&mut self, old: Option<NetId>, graph: &Graph, scratch: &mut Scratch) {
        for target in [old, self.eye.target].into_iter().flatten() {
            scratch.suspects.extend(graph.instigators.children(target.slot()));
        }
        scratch.suspects.extend(self.estate.drain());
        if let Some(target) = self.eye.target {
            spread(&graph.owners, target.slot(), scratch, |actor| self.estate.insert(actor));
        }
    }

    /// All that changed hands leaves the estate before any of it enters, so none moves thrice.
    fn follow_owners(&mut self, graph: &Graph, scratch: &mut Scratch) {
        let Some(target) = self.eye.target.map(NetId::slot) else { return };
        let News { disowned, adopted, .. } = &graph.news;
        let mut tops = std::mem::take(&mut scratch.tops);

        // Each search goes through the shorter of its two lists.
        if self.estate.len() < disowned.len() {
            tops.extend(self.estate.iter().filter(|actor| disowned.binary_search(actor).is_ok()));
        } else {
            tops.extend(disowned);
        }
        for top in tops.drain(..) {
            spread(&graph.owners, top, scratch, |actor| {
                actor != target && self.estate.remove(&actor)
            });
        }

        if self.estate.len() < adopted.len() {
            tops.extend(self.estate.iter().flat_map(|&owner| filed_under(adopted, owner)));
        } else {
            let ours = adopted.iter().filter(|(owner, _)| self.estate.contains(owner));
            tops.extend(ours.map(|&(_, top)| top));
        }
        for top in tops.drain(..) {
            spread(&graph.owners, top, scratch, |actor| self.estate.insert(actor));
        }
        scratch.tops = tops;
    }

    /// Judges the suspects and their followers, and reports each that came into sight or left it.
    pub(super) fn judge(
        &mut self,
        world: &World,
        graph: &Graph,
        levels: &[LevelIndex],
        scratch: &mut Scratch,
        mut report: impl FnMut(Slot, bool),
    ) {
        scratch.suspects.iter().take(16).for_each(|&actor| graph.prefetch(actor));
        scratch.walk.down(graph.leaders.links(), &mut scratch.suspects, |actor| {
            let Some(record) = graph.record(actor) else { return };
            let leader = graph.leaders.leader_of(actor);
            let case = Case {
                world,
                eye: &self.eye,
                levels,
                actor,
                facts: &record.facts,
                location: graph.grid.location(actor),
                is_owned_by_target: record.facts.owner.is_some() && self.estate.contains(&actor),
                leader_is_relevant: leader.map(|leader| self.seen.contains(leader)),
            };
            let is_seen = case.judge(graph.may_have_own_test(record)).is_relevant();
            if self.seen.set(actor, is_seen) {
                report(actor, is_seen);
            }
        });
    }

    pub(super) fn forget(&mut self, actors: &SlotList) {
        for &word in actors.words() {
            self.seen.take(word);
        }
        if self.estate.len() < actors.slots().len() {
            self.estate.retain(|actor| actors.slots().binary_search(actor).is_err());
        } else {
            for actor in actors.slots() {
                self.estate.remove(actor);
            }
        }
    }
}

/// The actors under one key of a sorted list.
fn filed_under<K: Ord + Copy>(list: &[(K, Slot)], key: K) -> impl Iterator<Item = Slot> {
    let first = list.partition_point(|&(other, _)| other < key);
    list[first..].iter().take_while(move |&&(other, _)| other == key).map(|&(_, actor)| actor)
}

/// Goes down from `top` as far as `change` changes something, and suspects those actors.
#[inline]
fn spread(owners: &Forest, top: Slot, scratch: &mut Scratch, mut change: impl FnMut(Slot) -> bool) {
    let mut next = Some(top);
    while let Some(actor) = next {
        if change(actor) {
            scratch.suspects.push(actor);
            scratch.stack.extend(owners.children(actor));
        }
        next = scratch.stack.pop();
    }
}
