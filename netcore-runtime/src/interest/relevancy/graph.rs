//! The replication graph: every actor, indexed by whatever can change its relevancy.

use std::collections::BTreeSet;

use super::facts::{CullRange, RelevancyFacts, RelevancyRule};
use super::forest::{Forest, Walk};
use super::grid::Grid;
use super::leaders::Leaders;
use super::node::ZoneKey;
use crate::interest::{InterestSettings, SlotSet};
use crate::schema::TypeIndex;
use crate::wire::{NetId, Slot, look_ahead, prefetch_at};
use crate::world::{ConnectionId, LevelIndex, Player, Touch, Viewer, World};

/// Whether a type has its own test of relevancy. Only asking an actor tells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum OwnTest {
    Unknown,
    No,
    Yes,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct GraphEntry {
    pub(super) facts: RelevancyFacts,
    pub(super) class: TypeIndex,
    /// The top of its chain of `use_owner_relevancy`.
    pub(crate) scored_as: Slot,
}

/// What one update found. Lists can have repeats.
#[derive(Debug, Default)]
pub(crate) struct GraphChanges {
    /// The actors to test again for every viewer.
    pub(crate) changed: Vec<Slot>,
    /// The actors to test again only for a connection that owns or owned them. Each is for its
    /// owner alone, or is new and goes by distance. Sorted.
    pub(super) by_owning_player: Vec<(ConnectionId, Slot)>,
    /// The same, for those who view their instigator.
    pub(super) by_instigator: Vec<(NetId, Slot)>,
    /// Those that lost an owner. Sorted.
    pub(super) disowned: Vec<Slot>,
    /// Each new owner, with the actor that it got. Sorted.
    pub(super) adopted: Vec<(Slot, Slot)>,
    /// Those that a connection may have gained or lost, whatever its viewers see.
    pub(super) switched: Vec<Slot>,
    /// Those that began or ceased to replicate.
    pub(super) toggled: Vec<Slot>,
}

pub(crate) struct Graph {
    records: Vec<Option<GraphEntry>>,
    pub(crate) grid: Grid,
    pub(super) leaders: Leaders,
    pub(super) owners: Forest,
    pub(super) instigators: Forest,
    zones: BTreeSet<(ZoneKey, Slot)>,
    levels: BTreeSet<(LevelIndex, Slot)>,
    /// The actors that the grid alone would not bring to a new viewer.
    listed: SlotSet,
    /// The actors whose `location` field has a say.
    located: SlotSet,
    own_tests: Vec<OwnTest>,
    pub(super) changes: GraphChanges,
    /// The actors that came onto a cycle of leaders, or off one.
    cycle_changes: Vec<Slot>,
    rescored: Vec<Slot>,
    walk: Walk,
}

impl Graph {
    pub(crate) fn new(world: &World, settings: &InterestSettings) -> Self {
        let mut graph = Self {
            records: Vec::new(),
            grid: Grid::default(),
            leaders: Leaders::default(),
            owners: Forest::default(),
            instigators: Forest::default(),
            zones: BTreeSet::new(),
            levels: BTreeSet::new(),
            listed: SlotSet::default(),
            located: SlotSet::default(),
            own_tests: vec![OwnTest::Unknown; world.schema().types().len()],
            changes: GraphChanges::default(),
            cycle_changes: Vec::new(),
            rescored: Vec::new(),
            walk: Walk::default(),
        };
        for actor in world.store().living_actors() {
            graph.index_actor(world, settings, actor);
        }
        graph.follow_links(world);
        graph
    }

    #[inline]
    pub(crate) fn record(&self, actor: Slot) -> Option<&GraphEntry> {
        self.records.get(actor.index())?.as_ref()
    }

    #[inline]
    pub(super) fn may_have_own_test(&self, record: &GraphEntry) -> bool {
        self.own_tests[record.class.index()] != OwnTest::No
    }

    /// Whether any actor may have a test of its own.
    pub(super) fn has_own_tests(&self, world: &World) -> bool {
        let mut classes = (0..).map(TypeIndex).zip(&self.own_tests);
        classes.any(|(class, &test)| {
            test != OwnTest::No && world.store().objects_of(class).next().is_some()
        })
    }

    #[inline]
    pub(crate) fn prefetch(&self, actor: Slot) {
        prefetch_at(&self.records, actor.index());
        prefetch_at(&self.records, actor.index() + 1);
        self.grid.prefetch(actor);
    }

    pub(super) fn listed(&self) -> impl Iterator<Item = Slot> {
        self.listed.iter()
    }

    pub(super) fn in_zone(&self, zone: ZoneKey) -> impl Iterator<Item = Slot> {
        self.zones.range((zone, Slot(0))..=(zone, Slot(u32::MAX))).map(|&(_, actor)| actor)
    }

    pub(super) fn in_level(&self, level: LevelIndex) -> impl Iterator<Item = Slot> {
        self.levels.range((level, Slot(0))..=(level, Slot(u32::MAX))).map(|&(_, actor)| actor)
    }

    /// Applies what happened since the last send, and lists in `changes` whose relevancy may have
    /// changed.
    pub(crate) fn update(
        &mut self,
        world: &World,
        settings: &InterestSettings,
        touched: &[(Slot, Touch)],
        marked: &[(Slot, u64)],
    ) {
        self.changes.changed.clear();
        self.changes.by_owning_player.clear();
        self.changes.by_instigator.clear();
        self.changes.toggled.clear();
        self.changes.disowned.clear();
        self.changes.adopted.clear();
        self.changes.switched.clear();
        for &(actor, touch) in touched {
            self.index_actor(world, settings, actor);
            let Some(record) = self.record(actor) else { continue };
            // A destroyed actor is in none of the world's groups, and its type is no longer asked.
            let is_dead = touch.has(Touch::DESTROYED);
            if record.facts.rule == RelevancyRule::Group && (is_dead || touch.has(Touch::AUDIENCE))
                || is_dead && self.may_have_own_test(record)
            {
                self.changes.changed.push(actor);
            }
        }
        for (at, &(slot, marks)) in marked.iter().enumerate() {
            let prefetch = |(slot, _)| {
                if self.located.contains(slot) {
                    self.grid.prefetch(slot);
                }
            };
            look_ahead(marked, at, prefetch, |_| {});
            if !settings.nodes.is_empty() && self.record(slot).is_some() {
                self.index_actor(world, settings, slot);
            } else if self.located.contains(slot)
                && marks & world.store().type_at(slot).location_mark() != 0
            {
                match world.store().location_at(slot).filter(|_| self.grid.contains(slot)) {
                    Some(location) => self.grid.move_actor(slot, location),
                    None => self.index_actor(world, settings, slot),
                }
            }
        }
        self.follow_links(world);
        self.changes.by_owning_player.sort_unstable();
        self.changes.by_instigator.sort_unstable();
        self.changes.disowned.sort_unstable();
        self.changes.adopted.sort_unstable();
    }

    /// Lists in `changes` each actor whose type has its own `is_relevant`. `player` is any viewer.
    pub(super) fn poll(&mut self, world: &World, player: &Player) {
        for (class, own_test) in (0..).map(TypeIndex).zip(&mut self.own_tests) {
            if *own_test == OwnTest::Unknown
                && let Some(object) = world.store().objects_of(class).next()
            {
                let is_actor = world.store()[object].actor == object;
                let ask = || Viewer::new(world, object, player).ask_relevancy(false);
                *own_test = if is_actor && ask().is_some() { OwnTest::Yes } else { OwnTest::No };
            }
            if *own_test == OwnTest::Yes {
                self.changes.changed.extend(world.store().objects_of(class));
            }
        }
    }

    /// Reads the actor's facts again, and updates the indices if they have changed.
    fn index_actor(&mut self, world: &World, settings: &InterestSettings, actor: Slot) {
        let facts = RelevancyFacts::of(world, settings, actor);
        let old = self.record(actor).copied();
        if old.is_none_or(|old| old.facts != facts) {
            self.records.resize(self.records.len().max(actor.index() + 1), None);
            let scored_as = old.map_or(actor, |old| old.scored_as);
            let class = world.store()[actor].class;
            self.records[actor.index()] = Some(GraphEntry { facts, class, scored_as });
            self.reindex(world, actor, old.map(|old| old.facts), &facts);
        }
        self.locate(world, actor);
    }

    fn reindex(
        &mut self,
        world: &World,
        actor: Slot,
        old: Option<RelevancyFacts>,
        facts: &RelevancyFacts,
    ) {
        self.leaders.set(actor, facts.leader_slot(), &mut self.cycle_changes);
        self.instigators.set_parent(actor, facts.instigator.and_then(|id| world.store().find(id)));
        let is_reowned = self.owners.parent(actor) != facts.owner;
        if is_reowned {
            self.changes.disowned.extend(self.owners.parent(actor).map(|_| actor));
            self.changes.adopted.extend(facts.owner.map(|owner| (owner, actor)));
            self.owners.set_parent(actor, facts.owner);
        }
        if is_reowned || old.is_some_and(|old| old.takes_owners_score != facts.takes_owners_score) {
            self.rescored.push(actor);
        }
        if let Some(zone) = old.and_then(|old| old.zone()) {
            self.zones.remove(&(zone, actor));
        }
        self.zones.extend(facts.zone().map(|zone| (zone, actor)));
        // An actor keeps its level until the map ends, and the graph ends with that.
        if let (None, Some(level)) = (old, facts.level) {
            self.levels.insert((level, actor));
        }
        if old.is_some_and(|old| old.replicates != facts.replicates) {
            self.changes.toggled.push(actor);
        }
        // A leader that does not replicate may never have been tested: see below.
        if let Some(leader) = facts.leader_slot()
            && old.is_none_or(|old| old.leader != facts.leader)
            && !world.store().replicates_at(leader)
        {
            self.changes.changed.push(leader);
        }
        let goes_by_distance = matches!(facts.rule, RelevancyRule::Near(CullRange::Within(_)))
            && facts.leader.is_none();
        self.listed.set(actor, !goes_by_distance || facts.owning_player.is_some());
        let is_private =
            |it: &RelevancyFacts| it.rule == RelevancyRule::Owner && it.leader.is_none();
        let concerns_owners_only = match &old {
            None => goes_by_distance || is_private(facts),
            Some(old) => is_private(old) && is_private(facts) && old.level == facts.level,
        };
        if !concerns_owners_only {
            // A new local actor, such as an effect, need not be tested until another actor follows
            // it.
            let is_local = old.is_none() && !facts.replicates;
            if !is_local || self.leaders.links().children(actor).next().is_some() {
                self.changes.changed.push(actor);
            }
            return;
        }
        for RelevancyFacts { owning_player, instigator, .. } in old.into_iter().chain([*facts]) {
            self.changes
                .by_owning_player
                .extend(owning_player.map(|owning_player| (owning_player, actor)));
            self.changes.by_instigator.extend(instigator.map(|instigator| (instigator, actor)));
        }
    }

    /// Puts the actor in the grid if its distance counts, and takes it out otherwise.
    fn locate(&mut self, world: &World, actor: Slot) {
        let record = self.record(actor).filter(|_| self.leaders.leader_of(actor).is_none());
        let range = record.and_then(|record| record.facts.range());
        self.located.set(actor, matches!(range, Some(CullRange::Within(_) | CullRange::Unlocated)));
        if let Some(CullRange::Within(cull_distance)) = range
            && let Some(location) = world.store().location_at(actor)
        {
            self.grid.place(actor, location, cull_distance);
        } else {
            self.grid.remove(actor);
        }
    }

    /// Works out what depends on whole chains, now that every link is in place.
    fn follow_links(&mut self, world: &World) {
        self.leaders.find_cycles(&mut self.cycle_changes);
        while let Some(actor) = self.cycle_changes.pop() {
            self.locate(world, actor);
            self.changes.changed.push(actor);
        }
        let records = &mut self.records;
        self.walk.down(&self.owners, &mut self.rescored, |actor| {
            let facts = records[actor.index()].map(|record| record.facts);
            let owner = facts.and_then(|facts| facts.owner.filter(|_| facts.takes_owners_score));
            let top = owner.and_then(|owner| Some(records.get(owner.index())?.as_ref()?.scored_as));
            if let Some(record) = &mut records[actor.index()] {
                record.scored_as = top.unwrap_or(actor);
            }
        });
    }

    pub(crate) fn forget(&mut self, actor: Slot) {
        let Some(record) = self.records.get_mut(actor.index()).and_then(Option::take) else {
            return;
        };
        if let Some(zone) = record.facts.zone() {
            self.zones.remove(&(zone, actor));
        }
        if let Some(level) = record.facts.level {
            self.levels.remove(&(level, actor));
        }
        self.grid.remove(actor);
        self.leaders.forget(actor);
        self.owners.remove(actor);
        self.instigators.remove(actor);
        self.listed.remove(actor);
        self.located.remove(actor);
    }
}
