//! Finds every reason to refuse a restore, and the actors that it does away with.

use rustc_hash::FxHashSet;

use super::{RestoreMode, Restorer};
use crate::schema::TypeIndex;
use crate::wire::{NetId, Slot};
use crate::world::World;
use crate::world::saving::scopes::{all_belongings, is_of_world};
use crate::world::saving::{SavedLevel, SkipCause, SnapshotError};
use crate::world::store::{LevelIndex, Life, Store};

impl Restorer<'_> {
    /// Returns the actors to end.
    pub(super) fn check(
        &mut self,
        world: &World,
        mode: RestoreMode,
    ) -> Result<Vec<NetId>, SnapshotError> {
        if !world.is_server() {
            return Err(SnapshotError::NotServer);
        }
        if world.map_name().is_none() {
            return Err(SnapshotError::NoMap);
        }
        let store = world.store();
        for (level, place) in self.saved.levels.iter().zip(0..=u16::MAX) {
            let index = self.find_level(store, level, place)?;
            self.levels.push(index);
        }
        self.check_room(store)?;

        let mut kept = FxHashSet::default();
        let mut surplus = Vec::new();
        for object in self.saved.actors().map(|objects| &objects[0]) {
            let Some(actor) = self.placed_actor(store, object) else { continue };
            kept.insert(actor);
            require_free(world, actor)?;
            // A tear-off is for good, so only a new actor can take that one's place.
            let was_torn_off = object.extras.as_ref().is_some_and(|extras| extras.is_torn_off);
            if store.is_torn_off(actor) && !was_torn_off {
                surplus.push(actor);
            }
        }
        let belongings = all_belongings(store);
        let is_surplus =
            |actor: &Slot| !kept.contains(actor) && is_of_world(store, &belongings, *actor);
        surplus.extend(self.covered_actors(store).into_iter().filter(is_surplus));
        surplus.extend(self.replaced_spawns(store, mode).into_iter().filter(is_surplus));
        for &actor in &surplus {
            require_free(world, actor)?;
        }
        Ok(surplus.into_iter().map(|actor| store[actor].id).collect())
    }

    fn find_level(
        &mut self,
        store: &Store,
        level: &SavedLevel,
        place: u16,
    ) -> Result<Option<LevelIndex>, SnapshotError> {
        let levels = &store.catalog().levels;
        let Ok(index) = levels.binary_search_by(|known| known.name.cmp(&level.name)) else {
            self.skipped.note(&level.name, SkipCause::LevelGone);
            return Ok(None);
        };
        let index = LevelIndex(index as u16);
        // Actors that were spawned into a level can wait for it.
        let has_placed_actor = || {
            let extras = self.saved.objects.iter().filter_map(|object| object.extras.as_ref());
            let mut of_level = extras.filter(|extras| extras.level == Some(place));
            of_level.any(|extras| extras.lasting_id.is_some_and(|id| id.place().is_some()))
        };
        if !store.is_level_built(index) && (level.placed.is_some() || has_placed_actor()) {
            return Err(SnapshotError::LevelNotLoaded(level.name.clone()));
        }
        Ok(Some(index))
    }

    /// It counts a static subobject twice, and a kept actor as new, which is on the safe side.
    fn check_room(&self, store: &Store) -> Result<(), SnapshotError> {
        let classes = self.saved.objects.iter().filter_map(|object| self.class_of(object));
        let sizes = classes.map(|class| 1 + self.layout.types[class.index()].static_conds.len());
        let needed = sizes.fold(0, usize::saturating_add);
        if needed > store.room() { Err(SnapshotError::NoRoom(needed)) } else { Ok(()) }
    }

    /// The spawned actors whose place the snapshot's take: those in the levels that are saved whole, and
    /// for a revert those in no level or in one that the snapshot has any actor of.
    fn replaced_spawns(&self, store: &Store, mode: RestoreMode) -> Vec<Slot> {
        let levels = self.saved.levels.iter().zip(&self.levels);
        let covered: FxHashSet<usize> = levels
            .filter(|(saved, _)| saved.placed.is_some() || mode == RestoreMode::Replace)
            .filter_map(|(_, level)| level.map(LevelIndex::index))
            .collect();
        if covered.is_empty() && mode == RestoreMode::Add {
            return Vec::new();
        }
        let is_replaced = |&actor: &Slot| match store.details(actor).level {
            Some(level) => covered.contains(&level.index()),
            None => mode == RestoreMode::Replace,
        };
        let is_spawned =
            |&actor: &Slot| store.own_lasting_id(actor).is_none_or(|id| id.place().is_none());
        store.living_actors().filter(is_replaced).filter(is_spawned).collect()
    }

    /// The placed actors of the levels that are saved whole, without any that a level has gained since.
    fn covered_actors(&mut self, store: &Store) -> Vec<Slot> {
        let mut actors = Vec::new();
        for (saved, &level) in self.saved.levels.iter().zip(&self.levels) {
            let (Some(placed), Some(level)) = (&saved.placed, level) else { continue };
            let types = self.layout.types.iter().zip(0..).filter(|(of, _)| !of.is_transient);
            for (of, class) in types {
                let then = placed.iter().find(|(name, _)| name == of.name).map_or(0, |it| it.1);
                let (first, now) = store.roster(level, TypeIndex(class)).unwrap_or_default();
                if now != then {
                    self.skipped.note(&saved.name, SkipCause::LevelChanged);
                }
                let ids = (0..now.min(then)).map(|place| first.at_place(place));
                actors.extend(ids.filter_map(|id| store.find_lasting(id)));
            }
        }
        actors
    }
}

/// An actor can be overwritten or ended at once only if no callback runs or waits on any of it.
fn require_free(world: &World, actor: Slot) -> Result<(), SnapshotError> {
    let store = world.store();
    let is_busy = |&member: &Slot| world.must_wait(member) || store[member].life == Life::Ending;
    match store.subtree(actor).find(is_busy) {
        Some(member) => Err(SnapshotError::Busy { object: store.label(member) }),
        None => Ok(()),
    }
}
