//! The replication graph: every actor, filed under whatever can change its relevancy.

use std::collections::BTreeSet;

use super::facts::{Facts, Range, Rule};
use super::forest::{Forest, Walk};
use super::grid::Grid;
use super::leaders::Leaders;
use super::node::ZoneKey;
use super::{InterestSettings, SlotSet};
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
pub(super) struct Record {
    pub(super) facts: Facts,
    class: TypeIndex,
    /// The top of its chain of `use_owner_relevancy`.
    pub(super) scored_as: Slot,
}

/// What one update found. Lists can have repeats.
#[derive(Debug, Default)]
pub(super) struct News {
    /// To judge again for every viewer.
    pub(super) changed: Vec<Slot>,
    /// To judge again only for a connection that owns or owned them. They are for their owner alone,
    /// or are new and go by distance. Sorted.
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

pub(super) struct Graph {
    records: Vec<Option<Record>>,
    pub(super) grid: Grid,
    pub(super) leaders: Leaders,
    pub(super) owners: Forest,
    pub(super) instigators: Forest,
    zones: BTreeSet<(ZoneKey, Slot)>,
    /// The actors that the grid alone would not bring to a new viewer.
    listed: SlotSet,
    /// The actors whose `location` field has a say.
    located: SlotSet,
    own_tests: Vec<OwnTest>,
    pub(super) news: News,
    /// The actors that came onto a cycle of leaders, or off one.
    recycled: Vec<Slot>,
    rescored: Vec<Slot>,
    walk: Walk,
}

impl Graph {
    pub(super) fn new(world: &World, settings: &InterestSettings) -> Self {
        let mut graph = Self {
            records: Vec::new(),
            grid: Grid::default(),
            leaders: Leaders::default(),
            owners: Forest::default(),
            instigators: Forest::default(),
            zones: BTreeSet::new(),
            listed: SlotSet::default(),
            located: SlotSet::default(),
            own_tests: vec![OwnTest::Unknown; world.schema().types().len()],
            news: News::default(),
            recycled: Vec::new(),
            rescored: Vec::new(),
            walk: Walk::default(),
        };
        world.store().living_actors().for_each(|actor| graph.file(world, settings, actor));
        graph.follow_links(world);
        graph
    }

    #[inline]
    pub(super) fn record(&self, actor: Slot) -> Option<&Record> {
        self.records.get(actor.index())?.as_ref()
    }

    #[inline]
    pub(super) fn may_have_own_test(&self, record: &Record) -> bool {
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
    pub(super) fn prefetch(&self, actor: Slot) {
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
        let slots = (0..self.records.len() as u32).map(Slot);
        slots.filter(move |&slot| self.record(slot).is_some_and(|it| it.facts.level == Some(level)))
    }

    /// Takes in what happened since the last send, and leaves the outcome in `news`.
    pub(super) fn update(
        &mut self,
        world: &World,
        settings: &InterestSettings,
        touched: &[(Slot, Touch)],
        marked: &[(Slot, u64)],
    ) {
        self.news.changed.clear();
        self.news.by_owning_player.clear();
        self.news.by_instigator.clear();
        self.news.toggled.clear();
        self.news.disowned.clear();
        self.news.adopted.clear();
        self.news.switched.clear();
        for &(actor, touch) in touched {
            self.file(world, settings, actor);
            let Some(record) = self.record(actor) else { continue };
            // The dead are in none of the world's groups, and no longer polled.
            let is_dead = touch.has(Touch::DESTROYED);
            if record.facts.rule == Rule::Group && (is_dead || touch.has(Touch::AUDIENCE))
                || is_dead && self.may_have_own_test(record)
            {
                self.news.changed.push(actor);
            }
        }
        for (at, &(slot, marks)) in marked.iter().enumerate() {
            let is_located = |slot| self.located.contains(slot);
            look_ahead(
                marked,
                at,
                |(it, _)| _ = is_located(it).then(|| self.grid.prefetch(it)),
                |_| {},
            );
            if !settings.nodes.is_empty() && self.record(slot).is_some() {
                self.file(world, settings, slot);
            } else if self.located.contains(slot)
                && marks & world.store().type_at(slot).location_mark() != 0
            {
                match world.store().location_at(slot).filter(|_| self.grid.contains(slot)) {
                    Some(location) => self.grid.move_actor(slot, location),
                    None => self.file(world, settings, slot),
                }
            }
        }
        self.follow_links(world);
        self.news.by_owning_player.sort_unstable();
        self.news.by_instigator.sort_unstable();
        self.news.disowned.sort_unstable();
        self.news.adopted.sort_unstable();
    }

    /// Adds to the news each actor whose type has its own test. `player` is any viewer.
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
                self.news.changed.extend(world.store().objects_of(class));
            }
        }
    }

    fn file(&mut self, world: &World, settings: &InterestSettings, actor: Slot) {
        let facts = Facts::of(world, settings, actor);
        let old = self.record(actor).copied();
        if old.is_none_or(|old| old.facts != facts) {
            self.records.resize(self.records.len().max(actor.index() + 1), None);
            let scored_as = old.map_or(actor, |old| old.scored_as);
            let class = world.store()[actor].class;
            self.records[actor.index()] = Some(Record { facts, class, scored_as });
            self.refile(world, actor, old.map(|old| old.facts), &facts);
        }
        self.locate(world, actor);
    }

    fn refile(&mut self, world: &World, actor: Slot, old: Option<Facts>, facts: &Facts) {
        self.leaders.set(actor, facts.leader_slot(), &mut self.recycled);
        self.instigators.set_parent(actor, facts.instigator.and_then(|id| world.store().find(id)));
        let is_reowned = self.owners.parent(actor) != facts.owner;
        if is_reowned {
            self.news.disowned.extend(self.owners.parent(actor).map(|_| actor));
            self.news.adopted.extend(facts.owner.map(|owner| (owner, actor)));
            self.owners.set_parent(actor, facts.owner);
        }
        if is_reowned || old.is_some_and(|old| old.takes_owners_score != facts.takes_owners_score) {
            self.rescored.push(actor);
        }
        if let Some(zone) = old.and_then(|old| old.zone()) {
            self.zones.remove(&(zone, actor));
        }
        self.zones.extend(facts.zone().map(|zone| (zone, actor)));
        if old.is_some_and(|old| old.replicates != facts.replicates) {
            self.news.toggled.push(actor);
        }
        // A leader that does not replicate may never have been judged: see below.
        if let Some(leader) = facts.leader_slot()
            && old.is_none_or(|old| old.leader != facts.leader)
            && !world.store().replicates_at(leader)
        {
            self.news.changed.push(leader);
        }
        let goes_by_distance =
            matches!(facts.rule, Rule::Near(Range::Within(_))) && facts.leader.is_none();
        self.listed.set(actor, !goes_by_distance || facts.owning_player.is_some());
        let is_private = |it: &Facts| it.rule == Rule::Owner && it.leader.is_none();
        let is_for_claimants = match &old {
            None => goes_by_distance || is_private(facts),
            Some(old) => is_private(old) && is_private(facts) && old.level == facts.level,
        };
        if !is_for_claimants {
            // Nobody need judge a new local actor, such as an effect, until another follows it.
            let is_local = old.is_none() && !facts.replicates;
            if !is_local || self.leaders.links().children(actor).next().is_some() {
                self.news.changed.push(actor);
            }
            return;
        }
        for Facts { owning_player, instigator, .. } in old.into_iter().chain([*facts]) {
            self.news
                .by_owning_player
                .extend(owning_player.map(|owning_player| (owning_player, actor)));
            self.news.by_instigator.extend(instigator.map(|instigator| (instigator, actor)));
        }
    }

    /// Puts the actor in the grid if its distance counts, and takes it out otherwise.
    fn locate(&mut self, world: &World, actor: Slot) {
        let record = self.record(actor).filter(|_| self.leaders.leader_of(actor).is_none());
        let range = record.and_then(|record| record.facts.range());
        self.located.set(actor, matches!(range, Some(Range::Within(_) | Range::Unlocated)));
        if let Some(Range::Within(cull_distance)) = range
            && let Some(location) = world.store().location_at(actor)
        {
            self.grid.place(actor, location, cull_distance);
        } else {
            self.grid.remove(actor);
        }
    }

    /// Works out what depends on whole chains, now that every link is in place.
    fn follow_links(&mut self, world: &World) {
        self.leaders.find_cycles(&mut self.recycled);
        while let Some(actor) = self.recycled.pop() {
            self.locate(world, actor);
            self.news.changed.push(actor);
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

    pub(super) fn forget(&mut self, actor: Slot) {
        let Some(record) = self.records.get_mut(actor.index()).and_then(Option::take) else {
            return;
        };
        if let Some(zone) = record.facts.zone() {
            self.zones.remove(&(zone, actor));
        }
        self.grid.remove(actor);
        self.leaders.forget(actor);
        self.owners.remove(actor);
        self.instigators.remove(actor);
        self.listed.remove(actor);
        self.located.remove(actor);
    }
}
