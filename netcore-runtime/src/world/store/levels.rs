//! Which levels are built, and the placing of their actors. A level is a set
//! of actors that every machine builds for itself, under the same ids.
//!
//! A server builds all its levels before anything else. Each gets a range of slots, and a client is
//! told the first id of that range.

use std::ops::Range;
use std::sync::Arc;

use super::Store;
use super::journal::Touch;
use super::level_slots::OpenRange;
use super::objects::{LevelIndex, Life, Origin};
use crate::schema::{BoxedValue, TypeIndex};
use crate::wire::{NetId, Slot};
use crate::world::types::{ActorSettings, Catalog};

#[derive(Debug, Clone, Default)]
struct LevelState {
    /// What game code has last asked for, if anything.
    is_wanted: Option<bool>,
    is_built: bool,
    /// On a server, how often it has been built.
    loads: u32,
    /// On a server, the first id and the slots of its last load.
    first: NetId,
    slots: Range<u32>,
}

#[derive(Debug)]
pub(super) struct Levels {
    states: Vec<LevelState>,
    /// Game code has changed its wish for a level since the endpoint last looked.
    has_orders: bool,
    /// On a server, the levels that were unloaded since the last send.
    unloaded: Vec<LevelIndex>,
    /// How often a level has been built or unloaded.
    changes: u64,
}

impl Levels {
    pub(super) fn new(count: usize) -> Self {
        let states = vec![LevelState::default(); count];
        Self { states, has_orders: false, unloaded: Vec::new(), changes: 0 }
    }
}

impl Store {
    /// Notes whether game code wants the level. The endpoint acts on that in the next frame.
    pub(in crate::world) fn want_level(&mut self, level: LevelIndex, is_wanted: bool) {
        self.levels.has_orders |= self.is_level_wanted(level) != is_wanted;
        self.levels.states[level.index()].is_wanted = Some(is_wanted);
    }

    pub(crate) fn is_level_wanted(&self, level: LevelIndex) -> bool {
        let by_default = self.is_server || !self.catalog.levels[level.index()].streamed;
        self.levels.states[level.index()].is_wanted.unwrap_or(by_default)
    }

    pub(in crate::world) fn has_level_orders(&self) -> bool {
        self.levels.has_orders
    }

    /// Whether any wish has changed. A server gets none while it has yet to tell of an unloading, so
    /// that no send has two loads of one level in it.
    #[inline]
    pub(crate) fn take_level_orders(&mut self) -> bool {
        self.levels.unloaded.is_empty() && std::mem::take(&mut self.levels.has_orders)
    }

    pub(crate) fn levels(&self) -> impl Iterator<Item = LevelIndex> + use<> {
        (0..self.levels.states.len() as u16).map(LevelIndex)
    }

    pub(crate) fn is_level_built(&self, level: LevelIndex) -> bool {
        self.levels.states[level.index()].is_built
    }

    pub(crate) fn set_level_built(&mut self, level: LevelIndex, is_built: bool) {
        self.levels.states[level.index()].is_built = is_built;
        self.levels.changes += 1;
        self.clear_rosters(level);
        if self.is_server && !is_built {
            self.levels.unloaded.push(level);
        }
    }

    /// A count that grows whenever a level is built or unloaded.
    #[inline]
    pub(crate) fn level_changes(&self) -> u64 {
        self.levels.changes
    }

    /// Moves the levels that the server has unloaded since the last send to `out`.
    #[inline]
    pub(crate) fn drain_unloaded_levels(&mut self, out: &mut Vec<LevelIndex>) {
        out.append(&mut self.levels.unloaded);
    }

    /// On a server, the number of the level's present load and its first id. `None` if it is unloaded.
    pub(crate) fn level_load(&self, level: LevelIndex) -> Option<(u32, NetId)> {
        let state = &self.levels.states[level.index()];
        state.is_built.then_some((state.loads, state.first))
    }

    /// On a server, the first id of the level's last load.
    pub(crate) fn first_id_of_level(&self, level: LevelIndex) -> NetId {
        self.levels.states[level.index()].first
    }

    /// On a server, the slots of the level's last load.
    pub(crate) fn slots_of_level(&self, level: LevelIndex) -> impl Iterator<Item = Slot> + use<> {
        self.levels.states[level.index()].slots.clone().map(Slot)
    }

    /// On a server, has the next objects go into a range of the level's, until `finish_load`.
    pub(in crate::world) fn start_load(&mut self, level: LevelIndex) -> OpenRange {
        self.objects.open_range(level, self.levels.states[level.index()].loads > 0)
    }

    pub(in crate::world) fn finish_load(&mut self, level: LevelIndex, range: OpenRange) {
        let state = &mut self.levels.states[level.index()];
        state.is_wanted = Some(true);
        state.loads = state.loads.wrapping_add(1);
        state.first = range.first;
        state.slots = self.objects.close_range(range);
    }

    /// The actors that were placed in the level, or spawned in it on this machine.
    pub(crate) fn actors_in_level(&self, level: LevelIndex) -> Vec<NetId> {
        let slots = (0..self.objects.capacity() as u32).map(Slot);
        let is_in_level = |&slot: &Slot| {
            let object = &self.objects[slot];
            object.actor == slot
                && object.life != Life::Dead
                && self.objects.details(slot).level == Some(level)
        };
        slots.filter(is_in_level).map(|slot| self.objects[slot].id).collect()
    }

    /// Call it for an actor that ends with its level.
    pub(in crate::world) fn note_unloaded(&mut self, actor: Slot) {
        self.touch(actor, Touch::UNLOADED);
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
        self.lasting.forget_levels();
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
        self.note_placed(slot);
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
