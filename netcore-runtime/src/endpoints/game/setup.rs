//! All that a game says about itself before it runs. `netcore::Game` is its public face.

use std::any::{Any, TypeId};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::builds::AcceptedSchema;
use super::credential::CredentialProvider;
use super::framework::LoginGate;
use super::framework::RenderClock;
use super::framework::{Framework, PlainFramework};
use super::map::MapSetup;
use super::map::System;

use crate::interest::{GraphNode, InterestSettings, ViewDistances};
use crate::limits::Limits;
use crate::replication::AcceptedBuilds;
use crate::schema::{Checksum, FieldKey, Schema, SchemaLine};
use crate::wire::{NetId, ValueLimits};
use crate::world::{
    Actor, CarriedState, Catalog, Class, Departure, Destination, DisconnectReason, Level,
    MapRegistry, NetMode, TravelError, World, is_same_map,
};

type Hooks<F> = Vec<Arc<F>>;
type OnFrame = dyn Fn(&mut World) + Send + Sync;

type OnJoin = dyn Fn(&mut World, NetId) + Send + Sync;
type OnLeave = dyn Fn(&mut World, NetId, &DisconnectReason) + Send + Sync;

/// A game's types, levels, hooks and settings. The fields are as the methods of `Game`.
#[derive(Clone)]
#[allow(missing_docs, reason = "`Game` documents each setting")]
pub struct Setup {
    pub name: String,
    pub version: String,
    /// As `Game::public_address`.
    pub public_address: Option<String>,
    pub bandwidth: Option<u32>,
    pub timeout: Duration,
    pub limits: Limits,
    pub multicast_cap: u32,
    pub reply_timeout: Duration,
    #[cfg(feature = "rayon")]
    pub send_threads: usize,
    pub change_feed: bool,
    pub detailed_stats: bool,
    pub on_frame: Hooks<OnFrame>,
    pub on_join: Hooks<OnJoin>,
    pub on_leave: Hooks<OnLeave>,
    /// More that both ends must agree on: each subject with its description.
    pub terms: std::collections::BTreeMap<String, String>,
    /// The earlier builds whose clients may join.
    pub accepted: Vec<AcceptedSchema>,
    /// `Some` in a game that interpolates.
    pub render_clock: Option<Arc<dyn RenderClock>>,
    /// One for each interpolated field. They run before the systems, so that those read what is drawn.
    pub interpolation: Vec<(FieldKey, Arc<System>)>,
    /// `Some` in a game with fields that their owner decides. It runs after `interpolation`.
    pub owner_fields: Option<Arc<System>>,
    /// The rules of a game that predicts. Only `netcore` knows their type.
    pub prediction: Option<Arc<dyn Any + Send + Sync>>,
    pub credentials: Option<Arc<CredentialProvider>>,
    pub login_gate: Option<Arc<dyn LoginGate>>,
    pub framework: Arc<dyn Framework>,
    /// The levels, start hooks and systems that every map has.
    pub every_map: MapSetup,
    pub default_map: Option<String>,
    pub transition_map: Option<MapSetup>,
    maps: Vec<(String, MapSetup)>,
    pub(crate) interest: InterestSettings,
    pub(super) classes: Vec<Class>,
    /// The classes that are listed only because an actor has one as a static subobject.
    pub(super) implied: Vec<TypeId>,
    derived: Option<Arc<Derived>>,
}

/// [`Setup::prediction`], as a resource of each world.
pub struct PredictionRules(pub Arc<dyn Any + Send + Sync>);

/// What every connection needs of a finished game. It is worked out once, for all clones.
struct Derived {
    /// That of no map, and then one for each of `Setup::maps`.
    catalogs: Vec<OnceLock<Arc<Catalog>>>,
    checksum: OnceLock<Checksum>,
    builds: OnceLock<Result<Arc<AcceptedBuilds>, TravelError>>,
}

impl Setup {
    /// A game whose players' controllers are of the type `Controller`.
    pub fn new<Controller: Actor>(name: String) -> Self {
        Self {
            name,
            version: String::new(),
            public_address: None,
            bandwidth: Some(100_000),
            timeout: Duration::from_secs(20),
            limits: Limits::new(),
            multicast_cap: 2,
            reply_timeout: Duration::from_secs(30),
            #[cfg(feature = "rayon")]
            send_threads: 1,
            change_feed: false,
            detailed_stats: false,
            on_frame: Vec::new(),
            on_join: Vec::new(),
            on_leave: Vec::new(),
            terms: Default::default(),
            accepted: Vec::new(),
            render_clock: None,
            interpolation: Vec::new(),
            owner_fields: None,
            prediction: None,
            credentials: None,
            login_gate: None,
            framework: Arc::new(PlainFramework::<Controller>::default()),
            every_map: MapSetup::default(),
            default_map: None,
            transition_map: None,
            maps: Vec::new(),
            interest: InterestSettings::default(),
            classes: vec![Class::of_actor::<Controller>()],
            implied: Vec::new(),
            derived: None,
        }
    }

    /// Says that the game will not change any more, so that its tables can be kept.
    pub fn finish(&mut self) {
        let catalogs = vec![OnceLock::new(); 1 + self.maps.len()];
        self.derived = Some(Arc::new(Derived {
            catalogs,
            checksum: OnceLock::new(),
            builds: OnceLock::new(),
        }));
    }

    fn derived(&self) -> &Derived {
        self.derived.as_ref().expect("a game is finished before it runs")
    }

    /// Has the objects of a listed type take part in ticks, with `field` as one more predicted field.
    pub fn add_predictable<T: 'static>(&mut self, field: Option<FieldKey>) {
        let mut sources = self.classes.iter_mut().map(|class| &mut class.source);
        if let Some(source) = sources.find(|source| source.type_id == TypeId::of::<T>()) {
            source.is_predictable = true;
            source.also_predicted.extend(field.map(|field| field.index));
        }
    }

    /// As `Game::map`.
    #[track_caller]
    pub fn add_map(&mut self, name: String, map: MapSetup) {
        let is_plain = name.trim() == name && !name.contains(char::is_control);
        assert!(
            is_plain && !name.trim_matches('/').is_empty(),
            "{name:?} cannot be a map's name: write one such as \"Harbour\" or \"/Game/Maps/Harbour\", without spaces around it"
        );
        let is_new = self.maps.iter().all(|(other, _)| !is_same_map(other, &name));
        assert!(is_new, "two maps are named {name:?}, and URLs ignore case: give one another name");
        self.maps.push((name, map));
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

    /// How many named channels the game's RPCs have.
    pub(crate) fn channel_count(&self) -> usize {
        self.catalog("").schema.channels.len()
    }

    /// As `Game::schema`.
    pub fn schema(&self) -> Schema {
        Catalog::new(&self.classes, &[]).schema
    }

    /// `None` for the one map of a game that lists none.
    pub(crate) fn map(&self, name: &str) -> Option<&MapSetup> {
        self.maps.iter().find(|(known, _)| known == name).map(|(_, map)| map)
    }

    /// Sorted. A game that lists no map has one without a name.
    pub(super) fn map_names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.maps.iter().map(|(name, _)| name.as_str()).collect();
        names.extend(self.maps.is_empty().then_some(""));
        names.sort_unstable();
        names
    }

    /// The earlier builds that are accepted. A game for which this is an error cannot host.
    pub(crate) fn builds(&self) -> Result<Arc<AcceptedBuilds>, TravelError> {
        self.derived().builds.get_or_init(|| self.match_builds()).clone()
    }

    pub(crate) fn has_map(&self, name: &str) -> bool {
        self.map(name).is_some() || (self.maps.is_empty() && name.is_empty())
    }

    pub(crate) fn catalog(&self, map: &str) -> Arc<Catalog> {
        let place = self.maps.iter().position(|(known, _)| known == map).map_or(0, |at| at + 1);
        let build = || {
            let own = self.map(map).into_iter().flat_map(|map| &map.levels);
            let levels: Vec<Level> = self.every_map.levels.iter().chain(own).cloned().collect();
            Arc::new(Catalog::new(&self.classes, &levels).of_game(&self.name, &self.version))
        };
        self.derived().catalogs[place].get_or_init(build).clone()
    }

    /// Also checks what can be checked only when the game is complete.
    fn map_registry(&self) -> MapRegistry {
        for (name, map) in &self.maps {
            let mut all = self.every_map.clone();
            for level in &map.levels {
                all.push_level(level.clone(), &format!(" in map {name:?}"));
            }
        }
        let maps: Vec<String> = self.maps.iter().map(|(name, _)| name.clone()).collect();
        let default_map = match &self.default_map {
            None => maps.first().cloned().unwrap_or_default(),
            Some(name) => match maps.iter().find(|known| is_same_map(known, name)) {
                Some(known) => known.clone(),
                None => {
                    panic!("the default map {name:?} is none of {maps:?}: add it with `Game::map`")
                }
            },
        };
        let framework = self.framework.clone();
        let check = Arc::new(move |map: &str, options: &_| framework.check_map(map, options));
        let cannot_host =
            self.stripped_rpc().map(TravelError::ClientOnly).or_else(|| self.builds().err());
        MapRegistry { maps, default_map, check: Some(check), cannot_host }
    }

    /// The name of an RPC whose body is not in this build.
    fn stripped_rpc(&self) -> Option<String> {
        self.classes.iter().find_map(|Class { source, .. }| {
            let rpc = source.rpcs.iter().map(|rpc| rpc.descriptor).find(|rpc| rpc.stripped)?;
            Some(format!("{}::{}", source.name, rpc.name))
        })
    }

    /// A world that is in no map yet.
    pub(crate) fn new_world(&self, mode: NetMode, carried_state: CarriedState) -> World {
        let mut world = World::new(self.catalog(""), mode, self.change_feed);
        world.outbox_mut().multicast_cap = self.multicast_cap;
        world.set_reply_timeout(self.reply_timeout);
        world.outbox_mut().scratch.limits = ValueLimits::of(&self.limits);
        world.instance_mut().set_map_registry(self.map_registry());
        world.player_list_mut().set_local_limit(self.limits.local_players);
        world.restore_carried_state(carried_state);
        if let Some(rules) = &self.prediction {
            world.insert_resource(PredictionRules(rules.clone()));
        }
        world
    }

    /// Where a URL leads on a machine that has just started.
    ///
    /// # Errors
    /// As `World::browse`.
    pub fn resolve(&self, url: &str) -> Result<Departure, TravelError> {
        self.map_registry().first_departure(url)
    }

    /// As [`Setup::resolve`], for a URL that must name a map.
    ///
    /// # Errors
    /// As `World::server_travel`.
    pub fn resolve_map(&self, url: &str) -> Result<Destination, TravelError> {
        self.map_registry().first_destination(url)
    }

    /// The default map, for a start that has no way to return an error.
    ///
    /// # Panics
    /// If this build cannot host.
    #[track_caller]
    pub fn home(&self) -> Destination {
        match self.try_home() {
            Ok(home) => home,
            Err(error) => panic!("{error}"),
        }
    }

    /// As [`Setup::home`], with an error if this build cannot host.
    pub fn try_home(&self) -> Result<Destination, TravelError> {
        let map_registry = self.map_registry();
        map_registry.cannot_host.clone().map_or(Ok(map_registry.home(false)), Err)
    }

    /// The checksum of [`Setup::agreement`].
    pub(crate) fn checksum(&self, world: &World) -> Checksum {
        *self.derived().checksum.get_or_init(|| Checksum::of_lines(&self.agreement(world)))
    }

    /// Everything that a client and a server must agree on.
    pub(crate) fn agreement(&self, world: &World) -> Vec<SchemaLine> {
        let game = [("the game's name", &self.name), ("the game's version", &self.version)];
        let game = game.into_iter().map(|(subject, value)| (subject.to_owned(), value.clone()));
        let mut maps: Vec<_> = self.maps.iter().collect();
        maps.sort_by_key(|(name, _)| name);
        let maps = maps.into_iter().flat_map(|(name, map)| {
            let levels = map
                .lines()
                .map(move |(level, loading)| (format!("{level} of map `{name}`"), loading));
            [(format!("map `{name}`"), "a map".to_owned())].into_iter().chain(levels)
        });
        game.chain(self.limit_lines())
            .chain(world.schema().lines())
            .chain(world.store().static_subobject_lines())
            .chain(self.terms.clone())
            .chain(self.every_map.lines())
            .chain(maps)
            .collect()
    }

    /// A value is encoded once for all clients, so none can have limits of its own on it.
    pub(super) fn limit_lines(&self) -> [SchemaLine; 4] {
        let limits = [
            ("value_bytes", self.limits.value_bytes),
            ("value_memory", self.limits.value_memory),
            ("value_depth", self.limits.value_depth as usize),
            ("reassembly_bytes", self.limits.reassembly_bytes),
        ];
        limits.map(|(name, value)| (format!("`Limits::{name}`"), value.to_string()))
    }
}
