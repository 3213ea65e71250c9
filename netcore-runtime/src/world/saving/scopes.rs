//! Which actors a snapshot has: those that are named, a level's, a player's, or a world's.
//!
//! A player's *belongings* are their pawn and all that it owns. They leave with the player, so the
//! snapshot of a world or a level lacks them. A bot counts as a player.

use rustc_hash::FxHashSet;

use super::saver::Saver;
use super::{SnapshotError, Taken};
use crate::schema::{Members, TypeIndex};
use crate::wire::{NetId, Slot};
use crate::world::World;
use crate::world::store::Store;

/// An object whose callback is running, with the value that the callback has.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Lent<'a> {
    pub id: NetId,
    pub value: &'a dyn Members,
}

/// Saves the actors that `objects` are, or are part of, in that order.
pub fn save_actors(
    world: &World,
    objects: &mut dyn Iterator<Item = NetId>,
    lent: Option<Lent<'_>>,
) -> Result<Taken, SnapshotError> {
    let store = world.store();
    let mut saver = Saver::new(world)?;
    let mut chosen = FxHashSet::default();
    let expected = objects.size_hint().0.min(store.capacity());
    chosen.reserve(expected);
    saver.expect(expected);
    let mut left_out = Vec::new();
    for object in objects {
        let Some(actor) = store.find_actor(object) else {
            return Err(SnapshotError::Missing(object));
        };
        if saver.is_transient(store, actor) {
            left_out.push(store[actor].id);
        } else if chosen.insert(actor) {
            saver.add_actor(store, actor, lent)?;
        }
    }
    if store
        .living_actors()
        .all(|actor| chosen.contains(&actor) || saver.is_transient(store, actor))
    {
        cover_levels(&mut saver, store);
    }
    Ok(Taken { left_out, ..finish_set(saver, world, |actor| chosen.contains(&actor)) })
}

/// Saves the belongings of the player with this controller, the pawn first. They are saved as if they had
/// never been a level's, so that they can be restored whatever has become of that level.
pub fn save_player(world: &World, controller: NetId) -> Result<Taken, SnapshotError> {
    let store = world.store();
    let controller = store.find_actor(controller).ok_or(SnapshotError::Missing(controller))?;
    let mut saver = Saver::new(world)?;
    let mut actors = belongings_of(store, controller);
    actors.retain(|&actor| !saver.is_transient(store, actor));
    for &actor in &actors {
        saver.add_actor(store, actor, None)?;
    }
    saver.forget_levels();
    let actors = FxHashSet::from_iter(actors);
    Ok(finish_set(saver, world, |actor| actors.contains(&actor)))
}

/// Saves the actors that were placed in a level, or spawned into it.
#[track_caller]
pub fn save_level(world: &World, name: &str) -> Result<Taken, SnapshotError> {
    let store = world.store();
    let level = store.require_level(name);
    let mut saver = Saver::new(world)?;
    if !store.is_level_built(level) {
        return Err(SnapshotError::LevelNotLoaded(name.into()));
    }
    let belongings = all_belongings(store);
    let is_saved =
        |actor| store.details(actor).level == Some(level) && is_of_world(store, &belongings, actor);
    for actor in store.living_actors().filter(|&actor| is_saved(actor)) {
        saver.add_actor(store, actor, None)?;
    }
    saver.cover_level(store, level);
    Ok(finish_set(saver, world, is_saved))
}

/// Saves all but the players and their belongings.
pub fn save_world(world: &World, lent: Option<Lent<'_>>) -> Result<Taken, SnapshotError> {
    let store = world.store();
    let mut saver = Saver::for_world(world)?;
    let belongings = all_belongings(store);
    for actor in store.living_actors().filter(|&actor| is_of_world(store, &belongings, actor)) {
        saver.add_actor(store, actor, lent)?;
    }
    Ok(finish_world(saver, world, &belongings))
}

/// Whether the snapshot of a world has this actor.
#[inline]
pub(super) fn is_of_world(store: &Store, belongings: &FxHashSet<Slot>, actor: Slot) -> bool {
    !store.catalog()[store[actor].class].is_transient && !belongings.contains(&actor)
}

fn finish_set(saver: Saver, world: &World, is_saved: impl Fn(Slot) -> bool) -> Taken {
    let store = world.store();
    let targets = saver.referenced.iter().flatten().filter_map(|&id| store.find(id));
    let outside = targets.filter(|&target| !is_saved(store[target].actor)).collect();
    saver.finish(world, outside)
}

/// What a world's snapshot lacks is little, so listing all of it is quicker than following references.
pub(super) fn finish_world(mut saver: Saver, world: &World, belongings: &FxHashSet<Slot>) -> Taken {
    let store = world.store();
    cover_levels(&mut saver, store);
    let unsaved = belongings.iter().copied().chain(transient_objects(store));
    saver.finish(world, unsaved.flat_map(|object| store.subtree(object)).collect())
}

fn cover_levels(saver: &mut Saver, store: &Store) {
    for level in store.levels().filter(|&level| store.is_level_built(level)) {
        saver.cover_level(store, level);
    }
}

fn transient_objects(store: &Store) -> impl Iterator<Item = Slot> {
    let classes = store.catalog().classes.iter().zip(0..).filter(|(class, _)| class.is_transient);
    classes.flat_map(|(_, class)| store.objects_of(TypeIndex(class)))
}

/// The belongings of every controller that is not saved itself, as those of players and bots are not.
pub(in crate::world) fn all_belongings(store: &Store) -> FxHashSet<Slot> {
    transient_objects(store).flat_map(|controller| belongings_of(store, controller)).collect()
}

fn belongings_of(store: &Store, controller: Slot) -> Vec<Slot> {
    let pawn = store.details(controller).links.pawn.and_then(|pawn| store.find(pawn));
    let mut actors = Vec::from_iter(pawn);
    let mut next = 0;
    while let Some(&owner) = actors.get(next) {
        actors.extend(store.slots_owned_by(owner));
        next += 1;
    }
    actors
}
