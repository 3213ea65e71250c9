//! The description of one map.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use netcore_runtime::endpoints::{Loading, MapSetup, Phase};
use netcore_runtime::world::{LevelBuilder, World};

use crate::framework::{GameMode, ModeFactory};

/// A place to travel to, with levels and hooks beside those that the [`Game`](crate::Game) has for
/// every map.
///
/// ```
/// use netcore::prelude::*;
///
/// #[derive(Replicate, Default)]
/// struct Crane {}
///
/// impl Actor for Crane {}
///
/// let game = Game::new("docks")
///     .actor::<Crane>()
///     .map("Menu", Map::new())
///     .map("Harbour", Map::new().level("quay", |level| _ = level.place(Crane {})));
///
/// let mut instance = GameInstance::standalone(game);
/// instance.browse("/Harbour?weather=fog")?;
/// assert_eq!(instance.world().iter::<Crane>().count(), 1);
/// assert_eq!(instance.world().options().get("weather"), Some("fog"));
/// # Ok::<(), TravelError>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Map {
    pub(crate) setup: MapSetup,
    pub(crate) mode: Option<ModeFactory>,
}

impl Map {
    /// A map with nothing of its own.
    pub fn new() -> Self {
        Self::default()
    }

    /// As [`Game::level`](crate::Game::level), in this map alone.
    #[track_caller]
    pub fn level(
        mut self,
        name: impl Into<String>,
        build: impl Fn(&mut LevelBuilder<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.setup.add_level(name.into(), false, Arc::new(build));
        self
    }

    /// As [`Game::streamed_level`](crate::Game::streamed_level), in this map alone.
    #[track_caller]
    pub fn streamed_level(
        mut self,
        name: impl Into<String>,
        build: impl Fn(&mut LevelBuilder<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.setup.add_level(name.into(), true, Arc::new(build));
        self
    }

    /// This map's mode, unless `?game=` picks another.
    pub fn mode<M: GameMode>(mut self, make: impl Fn() -> M + Send + Sync + 'static) -> Self {
        self.mode = Some(ModeFactory::new(make));
        self
    }

    /// Is asked once a frame on each machine that is on its way here, until it is done. Then the
    /// levels are built. Start slow work on a thread, and keep its handle in a map resource.
    pub fn load(mut self, load: impl Fn(&mut World) -> Loading + Send + Sync + 'static) -> Self {
        self.setup.load = Some(Arc::new(load));
        self
    }

    /// Runs on every machine when the map starts, after the game's own `on_start`.
    pub fn on_start(mut self, hook: impl Fn(&mut World) + Send + Sync + 'static) -> Self {
        self.setup.on_start.push(Arc::new(hook));
        self
    }

    /// Runs once a frame on every machine that is in this map, after the game's own systems.
    pub fn system(
        mut self,
        phase: Phase,
        system: impl Fn(&mut World, Duration) + Send + Sync + 'static,
    ) -> Self {
        self.setup.systems.push((phase, Arc::new(system)));
        self
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Map").finish_non_exhaustive()
    }
}
