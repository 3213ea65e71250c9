//! The description of a game: its types, levels, hooks and settings.

mod browsers;
mod clock;
mod credentials;
#[cfg(feature = "quic")]
mod deployment;
mod fields;
mod framework;
mod networks;
mod tuning;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use netcore_runtime::endpoints::{Phase, Setup};
use netcore_runtime::schema::Schema;
use netcore_runtime::wire::NetRef;
use netcore_runtime::world::{
    Actor, DisconnectReason, ImplementedBy, LevelBuilder, Replicate, Subobject, World,
};

pub(crate) use self::fields::FieldInstaller;
pub(crate) use self::networks::NamedNetworks;
use crate::framework::FrameworkRules;
use crate::map::Map;
use crate::player::PlayerController;
use crate::transport::Origins;

/// What a game is made of. The server and its clients each start from the same one.
///
/// ```
/// use netcore::prelude::*;
///
/// #[derive(Replicate, Default)]
/// struct Hero {
///     #[replicated]
///     health: u16,
/// }
///
/// impl Actor for Hero {}
///
/// let game = Game::new("heroes").actor::<Hero>().on_join(|world, controller| {
///     let hero = world.spawn(Hero { health: 100 });
///     world.possess(controller, hero);
/// });
///
/// let instance = GameInstance::standalone(game);
/// assert_eq!(instance.world_ref().iter::<Hero>().count(), 1);
/// ```
///
/// A method panics, with the cause, when given a setting that makes no sense.
#[derive(Clone)]
#[must_use]
pub struct Game {
    pub(crate) setup: Setup,
    /// `None` unless the game uses the framework.
    pub(crate) rules: Option<FrameworkRules>,
    pub(crate) browsers: Option<Origins>,
    pub(crate) networks: NamedNetworks,
    pub(crate) allows_websocket: bool,
    #[cfg(feature = "quic")]
    pub(crate) deployment: deployment::Deployment,
}

impl Game {
    /// A game with no types but [`PlayerController`]. A client joins only a server of the same name.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            setup: Setup::new::<PlayerController>(name.into()),
            rules: None,
            browsers: None,
            networks: NamedNetworks::new(),
            allows_websocket: false,
            #[cfg(feature = "quic")]
            deployment: Default::default(),
        }
    }

    /// Keeps out clients of another version, even if their types are the same.
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.setup.version = version.into();
        self
    }

    /// Lists an actor type, with the types of its static subobjects. Types tick in the order in which
    /// they are listed; the order makes no difference on the wire.
    ///
    /// # Panics
    /// If another type has the same name.
    #[track_caller]
    pub fn actor<T: Actor>(mut self) -> Self {
        let fields = self.setup.add_actor::<T>();
        self.with_fields(fields)
    }

    /// Lists a subobject type. One that a listed actor declares as static needs no listing.
    ///
    /// # Panics
    /// If another type has the same name.
    #[track_caller]
    pub fn subobject<T: Subobject>(mut self) -> Self {
        let fields = self.setup.add_subobject::<T>();
        self.with_fields(fields)
    }

    /// Says that a listed type implements an `#[rpcs]` trait: `.implements::<Barrel, dyn Breakable>()`.
    /// Its objects then have the trait's RPCs, and a `NetRef<dyn Breakable>` resolves to them.
    ///
    /// # Panics
    /// If the type is not listed yet.
    #[track_caller]
    pub fn implements<T: Replicate, U: ImplementedBy<T> + ?Sized>(mut self) -> Self {
        self.setup.add_implementation::<T, U>();
        self
    }

    /// Adds a level that every machine builds for itself: a server when it starts, and a client
    /// when it joins. Its actors cost nothing until they change. It is part of every map.
    #[track_caller]
    pub fn level(
        mut self,
        name: impl Into<String>,
        build: impl Fn(&mut LevelBuilder<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.setup.every_map.add_level(name.into(), false, Arc::new(build));
        self
    }

    /// As [`Game::level`], but a client builds it only after [`World::load_level`].
    #[track_caller]
    pub fn streamed_level(
        mut self,
        name: impl Into<String>,
        build: impl Fn(&mut LevelBuilder<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.setup.every_map.add_level(name.into(), true, Arc::new(build));
        self
    }

    /// Adds a map to travel to. The first is the default map. URLs ignore the case of its name.
    /// That may be a path, as in `/Game/Maps/Lobby`, for which `/Lobby` is then short.
    ///
    /// # Panics
    /// If another map has the same name, or the name is empty.
    #[track_caller]
    pub fn map(mut self, name: impl Into<String>, map: Map) -> Self {
        let name = name.into();
        self.setup.add_map(name.clone(), map.setup);
        self.map_mode(&name, map.mode)
    }

    /// The map that an instance starts in, and goes to with `?closed` when it loses its server or
    /// cannot load another. An instance panics at its start if there is no such map.
    pub fn default_map(mut self, name: impl Into<String>) -> Self {
        self.setup.default_map = Some(name.into());
        self
    }

    /// What each machine shows during seamless travel, while it loads: its levels' actors stay on
    /// that machine. Its `load` is never asked.
    pub fn transition_map(mut self, map: Map) -> Self {
        self.setup.transition_map = Some(map.setup);
        self
    }

    /// Runs on every machine at the start of each map, before any player joins it. Ask
    /// [`World::is_server`] before spawning.
    pub fn on_start(mut self, hook: impl Fn(&mut World) + Send + Sync + 'static) -> Self {
        self.setup.every_map.on_start.push(Arc::new(hook));
        self
    }

    /// Runs on the server for each player who joins, its own local player too. It runs again in
    /// each new map, when the player has arrived there.
    pub fn on_join(
        mut self,
        hook: impl Fn(&mut World, NetRef<PlayerController>) + Send + Sync + 'static,
    ) -> Self {
        self.setup.on_join.push(Arc::new(move |world, controller| hook(world, controller.cast())));
        self
    }

    /// Runs on the server for each remote or split-screen player who leaves. Afterwards the controller is destroyed,
    /// with the pawn that it still possesses: [`World::unpossess`] keeps the pawn.
    pub fn on_leave(
        mut self,
        hook: impl Fn(&mut World, NetRef<PlayerController>, &DisconnectReason) + Send + Sync + 'static,
    ) -> Self {
        self.setup.on_leave.push(Arc::new(move |world, controller, reason| {
            hook(world, controller.cast(), reason)
        }));
        self
    }

    /// Runs once a frame on every machine, with the frame's `dt`. The systems of a phase run in the
    /// order in which they were added. None runs between maps.
    pub fn system(
        mut self,
        phase: Phase,
        system: impl Fn(&mut World, Duration) + Send + Sync + 'static,
    ) -> Self {
        self.setup.every_map.systems.push((phase, Arc::new(system)));
        self
    }

    /// Runs in every frame on every machine, between maps too, before the systems.
    pub fn on_frame(mut self, hook: impl Fn(&mut World) + Send + Sync + 'static) -> Self {
        self.setup.on_frame.push(Arc::new(hook));
        self
    }

    /// Turns on the feed that [`World::drain_changes`] reads.
    pub fn change_feed(mut self) -> Self {
        self.setup.change_feed = true;
        self
    }

    /// Makes a server count bytes by type, field and RPC from the start.
    pub fn detailed_stats(mut self) -> Self {
        self.setup.detailed_stats = true;
        self
    }

    /// The game's types, with their fields and RPCs.
    pub fn schema(&self) -> Schema {
        self.setup.schema()
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Game")
            .field("name", &self.setup.name)
            .field("version", &self.setup.version)
            .finish_non_exhaustive()
    }
}
