//! Levels, as game code describes and loads them.

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

use crate::schema::TypeKind;
use crate::wire::{NetId, NetRef, Slot};
use crate::world::World;
use crate::world::saving::all_belongings;
use crate::world::store::{LevelIndex, PlacedActor, RecordedIds};
use crate::world::types::{Actor, ActorSettings, EndPlay, Spawn};

#[derive(Clone)]
pub(crate) struct Level {
    pub(crate) name: String,
    /// A client builds it when its game code asks, not when it joins.
    pub(crate) streamed: bool,
    pub(crate) build: Arc<dyn Fn(&mut LevelBuilder<'_>) + Send + Sync>,
}

/// Places a level's actors. The function that gets it must place the same ones, with the same
/// values and in the same order, on every machine.
pub struct LevelBuilder<'w> {
    world: &'w mut World,
    /// The level and its first id. `None` in a transition map, whose actors stay on their machine.
    shared: Option<(LevelIndex, NetId)>,
    next_slot: u32,
    /// The slot behind the level's range, if that is from an earlier load.
    end_slot: Option<u32>,
    placed: Vec<Slot>,
    /// In a replay, the ids that the actors had.
    recorded: Option<&'w mut RecordedIds>,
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
        let class = world.store.catalog().require(TypeId::of::<T>(), T::NAME, TypeKind::Actor);
        let statics = world.store.static_subobjects(class);
        let first = self.next_slot;
        self.next_slot = first.saturating_add(1 + statics.declared.len() as u32);
        if self.end_slot.is_some_and(|end| self.next_slot > end) {
            if self.end_slot >= Some(first) {
                let name = &world.store.catalog().levels[level.index()].name;
                tracing::error!(
                    "level `{name}` places more actors than when it was first built, and those are left out; its builder must place the same ones each time"
                );
            }
            return NetRef::default();
        }
        let actor = PlacedActor { class, value: Box::new(actor), settings, level };
        if let Some(recorded) = self.recorded.as_mut().filter(|_| settings.net_load_on_client) {
            let (id, slot) = recorded.place(&mut world.store, actor);
            self.placed.extend(slot);
            return id.cast();
        }
        let id = base.in_slot(Slot(first));
        if world.is_server() || settings.net_load_on_client {
            let slot = world.store.insert_placed(Some(id), actor);
            let mut ids = (first..self.next_slot).skip(1).map(|slot| base.in_slot(Slot(slot)));
            world.store.insert_statics(slot, statics, || ids.next());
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
    /// Builds a level at the start of the next frame, unless this machine has it.
    ///
    /// A client is then sent the level's actors. It has the level whenever its server does, until
    /// [`World::unload_level`]. A server has every level from the start. One that it loads again is
    /// as it was first built, and its actors have new ids.
    ///
    /// # Panics
    /// If the `Game` has no level of this name.
    #[track_caller]
    pub fn load_level(&mut self, name: &str) {
        let level = self.store.require_level(name);
        self.store.want_level(level, true);
    }

    /// Ends a level's actors, with [`EndPlay::Unloaded`].
    ///
    /// A server ends them at once, with those that were spawned in the level, and every client
    /// follows. A client unloads the level for itself alone. That takes a round trip, in which the
    /// reliable calls that are under way still run.
    ///
    /// # Panics
    /// If the `Game` has no level of this name.
    #[track_caller]
    pub fn unload_level(&mut self, name: &str) {
        let level = self.store.require_level(name);
        self.store.want_level(level, false);
        if !self.is_server() || !self.store.is_level_built(level) {
            return;
        }
        self.store.set_level_built(level, false);
        for actor in all_belongings(&self.store) {
            if self.store.details(actor).level == Some(level) {
                let why = "it is a player's pawn or belongs to one, and ends with its level. When a player \
                           takes a level's actor along, destroy it and spawn one that is in no level";
                self.store.warn_misuse("unload_level", actor, why);
            }
        }
        for actor in self.store.actors_in_level(level) {
            if let Some(actor) = self.store.find(actor) {
                self.end_when_free(actor, EndPlay::Unloaded);
            }
        }
    }

    /// Whether this machine has built the level, and has not unloaded it since.
    ///
    /// # Panics
    /// If the `Game` has no level of this name.
    #[track_caller]
    pub fn is_level_loaded(&self, name: &str) -> bool {
        self.store.is_level_built(self.store.require_level(name))
    }

    /// On a client, builds a level whose ids start at `first`, and returns its actors. They have yet
    /// to begin. In a replay, `recorded` has the ids that they were recorded under.
    pub(crate) fn build_level(
        &mut self,
        level: LevelIndex,
        first: NetId,
        recorded: Option<&mut RecordedIds>,
    ) -> Vec<Slot> {
        self.run_builder(level, first, None, recorded)
    }

    /// On a server, builds a level under new ids, and returns its actors. They have yet to begin.
    pub(crate) fn build_original_level(&mut self, level: LevelIndex) -> Vec<Slot> {
        let range = self.store.start_load(level);
        let actors = self.run_builder(level, range.first, range.end, None);
        self.store.finish_load(level, range);
        actors
    }

    fn run_builder(
        &mut self,
        level: LevelIndex,
        first: NetId,
        end_slot: Option<u32>,
        recorded: Option<&mut RecordedIds>,
    ) -> Vec<Slot> {
        self.store.set_level_built(level, true);
        let build = self.store.catalog().levels[level.index()].build.clone();
        let mut builder = LevelBuilder {
            world: self,
            shared: Some((level, first)),
            next_slot: first.slot().0,
            end_slot,
            placed: Vec::new(),
            recorded,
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
            end_slot: None,
            placed: Vec::new(),
            recorded: None,
        });
    }
}
