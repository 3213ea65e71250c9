//! All that a game says about one map. `netcore::Map` is its public face.

use std::sync::Arc;
use std::time::Duration;

use crate::schema::SchemaLine;
use crate::world::{Level, LevelBuilder, World};

/// When in a frame a system runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// After what arrived has been applied, before any actor ticks.
    PreTick,
    /// After every actor has ticked, before changes are sent.
    PostTick,
}

/// How far a machine is with what a map needs, such as its models and sounds.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loading {
    /// Ask again in the next frame.
    Pending,
    /// The map can start.
    Done,
    /// It never will, for this reason.
    Failed(String),
}

pub(crate) type System = dyn Fn(&mut World, Duration) + Send + Sync;
type OnStart = dyn Fn(&mut World) + Send + Sync;
type Load = dyn Fn(&mut World) -> Loading + Send + Sync;

/// A map's levels and hooks. The fields are as the methods of `Map`.
#[derive(Clone, Default)]
#[allow(missing_docs, reason = "`Map` documents each")]
pub struct MapSetup {
    pub load: Option<Arc<Load>>,
    pub on_start: Vec<Arc<OnStart>>,
    pub systems: Vec<(Phase, Arc<System>)>,
    pub(crate) levels: Vec<Level>,
}

impl MapSetup {
    /// As `Map::level` and `Map::streamed_level`.
    #[track_caller]
    pub fn add_level(
        &mut self,
        name: String,
        streamed: bool,
        build: Arc<dyn Fn(&mut LevelBuilder<'_>) + Send + Sync>,
    ) {
        self.push_level(Level { name, streamed, build }, "");
    }

    #[track_caller]
    pub(super) fn push_level(&mut self, level: Level, place: &str) {
        let name = &level.name;
        let levels = &mut self.levels;
        let is_new = levels.iter().all(|other| other.name != *name);
        assert!(is_new, "two levels are named {name:?}{place}: give one another name");
        assert!(levels.len() < u16::MAX.into(), "a map can have at most 65,535 levels");
        levels.push(level);
    }

    /// What a client and a server must agree on.
    pub(crate) fn lines(&self) -> impl Iterator<Item = SchemaLine> {
        let mut levels: Vec<_> = self.levels.iter().collect();
        levels.sort_by_key(|level| &level.name);
        levels.into_iter().map(|level| {
            let loading = if level.streamed { "streamed" } else { "loaded on joining" };
            (format!("level `{}`", level.name), loading.to_owned())
        })
    }
}
