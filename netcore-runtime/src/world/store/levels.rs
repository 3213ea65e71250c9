//! Which levels are built, and the placing of their actors. A level is a set
//! of actors that every machine builds for itself, under the same ids.
//!
//! A server builds all its levels before anything else, so each has a run of fresh slots. A client
//! is told the first id of the run.

use std::sync::Arc;

use super::Store;
use super::objects::{LevelIndex, Origin};
use crate::schema::{BoxedValue, TypeIndex};
use crate::wire::{NetId, Slot};
use crate::world::types::{ActorSettings, Catalog};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum LevelState {
    No,
    Requested,
    Done,
}

#[derive(Debug)]
pub(super) struct Levels(Vec<LevelState>);

impl Levels {
    pub(super) fn new(count: usize) -> Self {
        Self(vec![LevelState::No; count])
    }
}

impl Store {
    /// Game code wants the level built at the start of the next frame.
    pub(in crate::world) fn request_level(&mut self, level: LevelIndex) {
        let state = &mut self.levels.0[level.index()];
        if *state == LevelState::No {
            *state = LevelState::Requested;
        }
    }

    pub(crate) fn is_level_requested(&self, level: LevelIndex) -> bool {
        self.levels.0[level.index()] == LevelState::Requested
    }

    pub(in crate::world) fn has_level_requests(&self) -> bool {
        self.levels.0.contains(&LevelState::Requested)
    }

    pub(in crate::world) fn is_level_built(&self, level: LevelIndex) -> bool {
        self.levels.0[level.index()] == LevelState::Done
    }

    pub(in crate::world) fn mark_level_built(&mut self, level: LevelIndex) {
        self.levels.0[level.index()] = LevelState::Done;
    }

    #[track_caller]
    pub(in crate::world) fn require_level(&self, name: &str) -> LevelIndex {
        match self.catalog.levels.iter().position(|level| level.name == name) {
            Some(index) => LevelIndex(index as u16),
            None => panic!("the game has no level {name:?}: add it with `Game::streamed_level`"),
        }
    }

    /// Takes on the levels of another map, of which none is built.
    pub(crate) fn change_catalog(&mut self, catalog: Arc<Catalog>) {
        self.levels = Levels::new(catalog.levels.len());
        self.catalog = catalog;
        for actor in self.objects.living_actors().collect::<Vec<_>>() {
            self.objects.details_mut(actor).level = None;
        }
    }

    /// Adds a level's actor, without its static subobjects.
    pub(in crate::world) fn insert_placed(
        &mut self,
        id: Option<NetId>,
        actor: PlacedActor,
    ) -> Slot {
        let PlacedActor { class, value, settings, level } = actor;
        // An actor that clients leave out of the level reaches them as a spawned one does.
        let origin = if settings.net_load_on_client { Origin::Placed } else { Origin::Spawned };
        let slot = self.insert_actor(id, class, Some(value), origin);
        let details = self.objects.details_mut(slot);
        details.settings = settings;
        details.level = Some(level);
        slot
    }
}

/// An actor as a level's builder gives it.
pub(in crate::world) struct PlacedActor {
    pub(in crate::world) class: TypeIndex,
    pub(in crate::world) value: BoxedValue,
    pub(in crate::world) settings: ActorSettings,
    pub(in crate::world) level: LevelIndex,
}
