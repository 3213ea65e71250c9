//! Levels, as game code describes and loads them.

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

use crate::schema::TypeKind;
use crate::wire::{NetId, NetRef, Slot};
use crate::world::World;
use crate::world::store::{LevelIndex, PlacedActor, RecordedIds};
use crate::world::types::{Actor, ActorSettings, Spawn};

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
    /// On a client, builds a streamed level at the start of the next frame. Its actors are then
    /// replicated to this client. A server has every level from the start.
    ///
    /// # Panics
    /// If the `Game` has no level of this name.
    #[track_caller]
    pub fn load_level(&mut self, name: &str) {
        let level = self.store.require_level(name);
        self.store.request_level(level);
    }

    /// Whether this machine has built the level.
    ///
    /// # Panics
    /// If the `Game` has no level of this name.
    #[track_caller]
    pub fn is_level_loaded(&self, name: &str) -> bool {
        self.store.is_level_built(self.store.require_level(name))
    }

    /// Builds a level whose ids start at `first`, and returns its actors. They have yet to begin.
    /// In a replay, `recorded` has the ids that they were recorded under.
    pub(crate) fn build_level(
        &mut self,
        level: LevelIndex,
        first: NetId,
        recorded: Option<&mut RecordedIds>,
    ) -> Vec<Slot> {
        self.store.mark_level_built(level);
        let build = self.store.catalog().levels[level.index()].build.clone();
        let mut builder = LevelBuilder {
            world: self,
            shared: Some((level, first)),
            next_slot: first.slot().0,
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
            placed: Vec::new(),
            recorded: None,
        });
    }
}
