//! Levels: sets of actors that every machine builds for itself, under the same ids.
//!
//! A server builds all its levels before anything else, so each has a run of fresh slots. A client
//! is told the first id of the run.

mod casting;

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

pub use self::casting::{RecordedActor, RecordedIds};
use super::{Actor, ActorSettings, LevelIndex, Origin, Spawn, World};
use crate::schema::TypeKind;
use crate::wire::{NetId, NetRef, Slot};

#[derive(Clone)]
pub(crate) struct Level {
    pub(crate) name: String,
    /// A client builds it when its game code asks, not when it joins.
    pub(crate) streamed: bool,
    pub(crate) build: Arc<dyn Fn(&mut LevelBuilder<'_>) + Send + Sync>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Loading {
    No,
    Requested,
    Done,
}

#[derive(Debug)]
pub(crate) struct Levels(Vec<Loading>);

impl Levels {
    pub(super) fn new(count: usize) -> Self {
        Self(vec![Loading::No; count])
    }

    pub(crate) fn is_requested(&self, level: LevelIndex) -> bool {
        self.0[level.index()] == Loading::Requested
    }

    pub(super) fn has_requests(&self) -> bool {
        self.0.contains(&Loading::Requested)
    }
}

/// Places a level's actors. The function that gets it must place the same ones, with the same
/// values and in the same order, on every machine.
pub struct LevelBuilder<'w> {
    world: &'w mut World,
    /// The level and its first id. `None` in a transition map, whose actors stay on their machine.
    shared: Option<(LevelIndex, NetId)>,
    next_slot: u32,
    placed: Vec<Slot>,
    /// In a replay, the ids that the actors had.
    cast: Option<&'w mut RecordedIds>,
}

impl LevelBuilder<'_> {
    /// Adds an actor to the level.
    ///
    /// # Panics
    /// If the `Game` does not list the type.
    #[track_caller]
    pub fn place<T: Actor>(&mut self, actor: T) -> NetRef<T> {
        self.place_with(actor, T::settings())
    }

    /// As [`LevelBuilder::place`], with settings in place of the type's.
    #[track_caller]
    pub fn place_with<T: Actor>(&mut self, actor: T, settings: ActorSettings) -> NetRef<T> {
        let world = &mut *self.world;
        let Some((level, base)) = self.shared else {
            return world.spawn_with(actor, Spawn::new().settings(settings.replicates(false)));
        };
        let class = world.catalog.require(TypeId::of::<T>(), T::NAME, TypeKind::Actor);
        let statics = world.static_subobjects(class);
        let first = self.next_slot;
        self.next_slot = first.saturating_add(1 + statics.declared.len() as u32);
        if let Some(cast) = self.cast.as_mut().filter(|_| settings.net_load_on_client) {
            let (id, slot) = cast.place(world, (class, Box::new(actor), settings), level);
            self.placed.extend(slot);
            return id.cast();
        }
        let id = base.in_slot(Slot(first));
        if world.is_server() || settings.net_load_on_client {
            let origin = if settings.net_load_on_client { Origin::Placed } else { Origin::Spawned };
            let slot = world.insert_actor(Some(id), class, Some(Box::new(actor)), origin);
            let details = world.objects.details_mut(slot);
            details.settings = settings;
            details.level = Some(level);
            let mut ids = (first..self.next_slot).skip(1).map(|slot| base.in_slot(Slot(slot)));
            world.insert_statics(slot, statics, || ids.next());
            self.placed.push(slot);
        }
        id.cast()
    }
}

impl fmt::Debug for LevelBuilder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LevelBuilder").field("placed", &self.placed.len()).finish_non_exhaustive()
    }
}

impl World {
    /// On a client, builds a streamed level at the start of the next frame. Its actors are then
    /// replicated to this client. A server has every level from the start.
    ///
    /// # Panics
    /// If the `Game` has no level of this name.
    #[track_caller]
    pub fn load_level(&mut self, name: &str) {
        let level = self.require_level(name);
        if self.levels.0[level.index()] == Loading::No {
            self.levels.0[level.index()] = Loading::Requested;
        }
    }

    /// Whether this machine has built the level.
    ///
    /// # Panics
    /// If the `Game` has no level of this name.
    #[track_caller]
    pub fn is_level_loaded(&self, name: &str) -> bool {
        self.levels.0[self.require_level(name).index()] == Loading::Done
    }

    #[track_caller]
    pub(super) fn require_level(&self, name: &str) -> LevelIndex {
        match self.catalog.levels.iter().position(|level| level.name == name) {
            Some(index) => LevelIndex(index as u16),
            None => panic!("the game has no level {name:?}: add it with `Game::streamed_level`"),
        }
    }

    /// Builds a level whose ids start at `first`, and returns its actors. They have yet to begin.
    /// In a replay, `cast` has the ids that they were recorded under.
    pub(crate) fn build_level(
        &mut self,
        level: LevelIndex,
        first: NetId,
        cast: Option<&mut RecordedIds>,
    ) -> Vec<Slot> {
        self.levels.0[level.index()] = Loading::Done;
        let build = self.catalog.levels[level.index()].build.clone();
        let mut builder = LevelBuilder {
            world: self,
            shared: Some((level, first)),
            next_slot: first.slot().0,
            placed: Vec::new(),
            cast,
        };
        build(&mut builder);
        builder.placed
    }

    /// Spawns a level's actors as this machine's own.
    pub(crate) fn build_locally(&mut self, level: &Level) {
        (level.build)(&mut LevelBuilder {
            world: self,
            shared: None,
            next_slot: 0,
            placed: Vec::new(),
            cast: None,
        });
    }
}
