//! What the rules let one viewer see. Only the actors whose answer may have changed are tested.

use rustc_hash::FxHashSet;

use super::forest::{Forest, Walk};
use super::graph::{Graph, GraphChanges};
use super::grid::GridViewerId;
use super::node::ZoneKey;
use super::rules::{RelevancyTest, Viewpoint};
use crate::interest::{InterestSettings, SlotList, SlotSet, Zone};
use crate::wire::{NetId, Slot};
use crate::world::{LevelIndex, Player, World};

/// Scratch space that all viewers share.
#[derive(Debug, Default)]
pub(crate) struct RelevancyScratch {
    /// The actors to test.
    pub(super) candidates: Vec<Slot>,
    stack: Vec<Slot>,
    /// The actors whose change of owner concerns the viewer.
    tops: Vec<Slot>,
    zones: Vec<Zone>,
    old_zones: Vec<ZoneKey>,
    walk: Walk,
}

#[derive(Debug)]
pub(crate) struct ViewerState {
    pub(crate) viewpoint: Viewpoint,
    /// The actors that the rules let it see. That includes those that do not replicate, as other
    /// actors can follow them. The grace time is not counted here.
    pub(super) seen: SlotSet,
    /// The view target and all that it owns, at any depth.
    owned_by_target: FxHashSet<Slot>,
    pub(super) grid_viewer: GridViewerId,
    is_new: bool,
}

impl ViewerState {
    pub(crate) fn new(player: Player, grid_viewer: GridViewerId) -> Self {
        Self {
            viewpoint: Viewpoint::new(player),
            seen: SlotSet::default(),
            owned_by_target: FxHashSet::default(),
            grid_viewer,
            is_new: true,
        }
    }

    /// Adds to the candidates each actor for which this viewer's answer may have changed.
    pub(crate) fn gather(
        &mut self,
        world: &World,
        settings: &InterestSettings,
        graph: &mut Graph,
        scratch: &mut RelevancyScratch,
    ) {
        let old_target = self.viewpoint.target;
        scratch.old_zones.clone_from(&self.viewpoint.zones);
        self.viewpoint.look(world, settings, &mut scratch.zones);

        graph.grid.move_viewer(self.grid_viewer, self.viewpoint.location, &mut scratch.candidates);
        scratch.candidates.extend_from_slice(&graph.changes.changed);
        if let Some(connection) = self.viewpoint.player.connection {
            scratch.candidates.extend(filed_under(&graph.changes.by_owning_player, connection));
        }
        if let Some(target) = self.viewpoint.target {
            scratch.candidates.extend(filed_under(&graph.changes.by_instigator, target));
        }
        if std::mem::take(&mut self.is_new) {
            scratch.candidates.extend(graph.listed());
        }
        let old = &scratch.old_zones;
        let new = &self.viewpoint.zones;
        if old != new {
            for (these, those) in [(old, new), (new, old)] {
                let zones = these.iter().filter(|zone| those.binary_search(zone).is_err());
                scratch.candidates.extend(zones.flat_map(|&zone| graph.in_zone(zone)));
            }
        }
        if old_target == self.viewpoint.target {
            self.follow_owners(graph, scratch);
        } else {
            self.change_target(old_target, graph, scratch);
        }
    }

    fn change_target(&mut self, old: Option<NetId>, graph: &Graph, scratch: &mut RelevancyScratch) {
        for target in [old, self.viewpoint.target].into_iter().flatten() {
            scratch.candidates.extend(graph.instigators.children(target.slot()));
        }
        scratch.candidates.extend(self.owned_by_target.drain());
        if let Some(target) = self.viewpoint.target {
            spread(&graph.owners, target.slot(), scratch, |actor| {
                self.owned_by_target.insert(actor)
            });
        }
    }

    /// Updates `owned_by_target` after changes of owner. All removals come before all additions, so that no
    /// actor is moved more than twice.
    fn follow_owners(&mut self, graph: &Graph, scratch: &mut RelevancyScratch) {
        let Some(target) = self.viewpoint.target.map(NetId::slot) else { return };
        let GraphChanges { disowned, adopted, .. } = &graph.changes;
        let mut tops = std::mem::take(&mut scratch.tops);

        // Each search goes through the shorter of its two lists.
        if self.owned_by_target.len() < disowned.len() {
            tops.extend(
                self.owned_by_target.iter().filter(|actor| disowned.binary_search(actor).is_ok()),
            );
        } else {
            tops.extend(disowned);
        }
        for top in tops.drain(..) {
            spread(&graph.owners, top, scratch, |actor| {
                actor != target && self.owned_by_target.remove(&actor)
            });
        }

        if self.owned_by_target.len() < adopted.len() {
            tops.extend(self.owned_by_target.iter().flat_map(|&owner| filed_under(adopted, owner)));
        } else {
            let ours = adopted.iter().filter(|(owner, _)| self.owned_by_target.contains(owner));
            tops.extend(ours.map(|&(_, top)| top));
        }
        for top in tops.drain(..) {
            spread(&graph.owners, top, scratch, |actor| self.owned_by_target.insert(actor));
        }
        scratch.tops = tops;
    }

    /// Tests the candidates and their followers, and reports each that came into sight or left it.
    pub(super) fn evaluate(
        &mut self,
        world: &World,
        graph: &Graph,
        levels: &[LevelIndex],
        scratch: &mut RelevancyScratch,
        mut report: impl FnMut(Slot, bool),
    ) {
        for &actor in scratch.candidates.iter().take(16) {
            graph.prefetch(actor);
        }
        scratch.walk.down(graph.leaders.links(), &mut scratch.candidates, |actor| {
            let Some(record) = graph.record(actor) else { return };
            let leader = graph.leaders.leader_of(actor);
            let test = RelevancyTest {
                world,
                viewpoint: &self.viewpoint,
                levels,
                actor,
                facts: &record.facts,
                location: graph.grid.location(actor),
                is_owned_by_target: record.facts.owner.is_some()
                    && self.owned_by_target.contains(&actor),
                leader_is_relevant: leader.map(|leader| self.seen.contains(leader)),
            };
            let is_seen = test.evaluate(graph.may_have_own_test(record)).is_relevant();
            if self.seen.set(actor, is_seen) {
                report(actor, is_seen);
            }
        });
    }

    pub(crate) fn forget(&mut self, actors: &SlotList) {
        for &word in actors.words() {
            self.seen.take(word);
        }
        if self.owned_by_target.len() < actors.slots().len() {
            self.owned_by_target.retain(|actor| actors.slots().binary_search(actor).is_err());
        } else {
            for actor in actors.slots() {
                self.owned_by_target.remove(actor);
            }
        }
    }
}

/// The actors under one key of a sorted list.
fn filed_under<K: Ord + Copy>(list: &[(K, Slot)], key: K) -> impl Iterator<Item = Slot> {
    let first = list.partition_point(|&(other, _)| other < key);
    list[first..].iter().take_while(move |&&(other, _)| other == key).map(|&(_, actor)| actor)
}

/// Goes down from `top` as far as `change` changes something, and makes those actors candidates.
#[inline]
fn spread(
    owners: &Forest,
    top: Slot,
    scratch: &mut RelevancyScratch,
    mut change: impl FnMut(Slot) -> bool,
) {
    let mut next = Some(top);
    while let Some(actor) = next {
        if change(actor) {
            scratch.candidates.push(actor);
            scratch.stack.extend(owners.children(actor));
        }
        next = scratch.stack.pop();
    }
}
