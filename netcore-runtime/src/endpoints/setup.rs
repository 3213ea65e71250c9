//! All that a game says about itself before it runs. `netcore::Game` is its public face.

use std::sync::Arc;
use std::time::Duration;

use crate::interest::{GraphNode, InterestSettings, ViewDistances};
use crate::schema::{Line, Schema};
use crate::wire::NetId;
use crate::world::{
    Actor, Catalog, Class, ConnectionId, DisconnectReason, Level, LevelBuilder, NetMode, Subobject,
    World,
};

/// When in a frame a system runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// After what arrived has been applied, before any actor ticks.
    PreTick,
    /// After every actor has ticked, before changes are sent.
    PostTick,
}

type Hooks<F> = Vec<Arc<F>>;
type System = dyn Fn(&mut World, Duration) + Send + Sync;
type OnStart = dyn Fn(&mut World) + Send + Sync;
type OnJoin = dyn Fn(&mut World, NetId) + Send + Sync;
type OnLeave = dyn Fn(&mut World, NetId, &DisconnectReason) + Send + Sync;

/// A game's types, levels, hooks and settings. The fields are as the methods of `Game`.
#[derive(Clone)]
#[allow(missing_docs, reason = "`Game` documents each setting")]
pub struct Setup {
    pub name: String,
    pub version: String,
    pub bandwidth: Option<u32>,
    pub timeout: Duration,
    pub reliable_limit: usize,
    pub multicast_cap: u32,
    pub change_feed: bool,
    pub detailed_stats: bool,
    pub on_start: Hooks<OnStart>,
    pub on_join: Hooks<OnJoin>,
    pub on_leave: Hooks<OnLeave>,
    pub systems: Vec<(Phase, Arc<System>)>,
    /// More that both ends must agree on: each subject with its description.
    pub terms: std::collections::BTreeMap<String, String>,
    pub(super) interest: InterestSettings,
    pub(super) add_player: fn(&mut World, Option<ConnectionId>) -> NetId,
    classes: Vec<Class>,
    levels: Vec<Level>,
}

impl Setup {
    /// A game whose players' controllers are of the type `Controller`.
    pub fn new<Controller: Actor>(name: String) -> Self {
        Self {
            name,
            version: String::new(),
            bandwidth: Some(100_000),
            timeout: Duration::from_secs(20),
            reliable_limit: 8 << 20,
            multicast_cap: 2,
            change_feed: false,
            detailed_stats: false,
            on_start: Vec::new(),
            on_join: Vec::new(),
            on_leave: Vec::new(),
            systems: Vec::new(),
            terms: Default::default(),
            interest: InterestSettings::default(),
            add_player: World::add_player::<Controller>,
            classes: vec![Class::of_actor::<Controller>()],
            levels: Vec::new(),
        }
    }

    /// As `Game::actor`.
    #[track_caller]
    pub fn add_actor<T: Actor>(&mut self) {
        self.add_class(Class::of_actor::<T>());
    }

    /// As `Game::subobject`.
    #[track_caller]
    pub fn add_subobject<T: Subobject>(&mut self) {
        self.add_class(Class::of_subobject::<T>());
    }

    #[track_caller]
    fn add_class(&mut self, class: Class) {
        let (new, name) = (&class.source, class.source.name);
        match self.classes.iter().map(|class| &class.source).find(|old| old.name == name) {
            None => self.classes.push(class),
            Some(old) if old.type_id == new.type_id => assert!(
                old.kind == new.kind,
                "`{name}` is listed as both an actor and a subobject: it can be only one in a game"
            ),
            Some(_) => panic!(
                "two types are named `{name}`: give one another name in the schema, with \
                 `#[replicated(name = \"Other{name}\")]` on its struct"
            ),
        }
    }

    /// As `Game::level` and `Game::streamed_level`.
    #[track_caller]
    pub fn add_level(
        &mut self,
        name: String,
        streamed: bool,
        build: Arc<dyn Fn(&mut LevelBuilder<'_>) + Send + Sync>,
    ) {
        let is_new = self.levels.iter().all(|level| level.name != name);
        assert!(is_new, "two levels are named {name:?}: give one another name");
        assert!(self.levels.len() < u16::MAX.into(), "a game can have at most 65,535 levels");
        self.levels.push(Level { name, streamed, build });
    }

    /// As `Game::relevancy_grace`.
    pub fn set_relevancy_grace(&mut self, grace: Duration) {
        self.interest.grace = grace;
    }

    /// As `Game::distance_culling`.
    pub fn set_distance_culling(&mut self, on: bool) {
        self.interest.distance_culling = on;
    }

    /// As `Game::view_distances`.
    pub fn set_view_distances(&mut self, distances: ViewDistances) {
        self.interest.view_distances = distances;
    }

    /// As `Game::graph_node`.
    pub fn add_graph_node(&mut self, node: Arc<dyn GraphNode>) {
        self.interest.nodes.push(node);
    }

    /// As `Game::schema`.
    pub fn schema(&self) -> Schema {
        Catalog::new(&self.classes, &self.levels).schema
    }

    pub(super) fn new_world(&self, mode: NetMode) -> World {
        let catalog = Arc::new(Catalog::new(&self.classes, &self.levels));
        let mut world = World::new(catalog, mode, self.change_feed);
        world.outbox.get_mut().multicast_cap = self.multicast_cap;
        world
    }

    /// Everything that a client and a server must agree on.
    pub(super) fn agreement(&self, world: &World) -> Vec<Line> {
        let game = [("the game's name", &self.name), ("the game's version", &self.version)];
        let levels = world.catalog.levels.iter().map(|level| {
            let loading = if level.streamed { "streamed" } else { "loaded on joining" };
            (format!("level `{}`", level.name), loading.to_owned())
        });
        let game = game.into_iter().map(|(subject, value)| (subject.to_owned(), value.clone()));
        game.chain(world.schema().lines()).chain(self.terms.clone()).chain(levels).collect()
    }

    /// The game's part of a frame, the same on every machine.
    pub(super) fn update(&self, world: &mut World, dt: Duration) {
        let run = |world: &mut World, phase| {
            let systems = self.systems.iter().filter(|(when, _)| *when == phase);
            systems.for_each(|(_, system)| system(world, dt));
        };
        world.advance_clock(dt);
        run(world, Phase::PreTick);
        world.tick_objects(dt);
        run(world, Phase::PostTick);
    }
}
