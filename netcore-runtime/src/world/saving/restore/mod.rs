//! Puts saved actors into a world.
//!
//! | Step | File | Game code |
//! |---|---|---|
//! | Find every reason to refuse, while nothing has changed | `check` | none |
//! | End the actors that the snapshot does away with | | `end_play` |
//! | Make the objects, so that each has its new id | `create` | none |
//! | Give them their values and links | `values`, `extras` | none |
//! | Begin play | | all the rest |
//!
//! A level's actor that is in the world already is *kept*: it gets the saved state, and no copy is made.

mod check;
mod create;
mod extras;
mod values;

use std::sync::Arc;

pub use self::values::FieldFiller;
use self::values::ValueScratch;
use super::{
    SavedLayout, SavedObject, SavedWorld, SkipCause, SkipList, Skipped, SnapshotError, Taken,
    saved_layout,
};
use crate::schema::TypeIndex;
use crate::wire::{IdRenames, LastingId, NetId, NetRef, Slot};
use crate::world::World;
use crate::world::store::{LevelIndex, Store};
use crate::world::types::EndPlay;

/// How a snapshot's types and values become those of the running game.
pub trait SavedValues {
    /// The place in the game's schema of one of the snapshot's types. It is of the same kind, and is not
    /// transient.
    fn class_of(&self, saved_type: u16) -> Option<usize>;

    /// Whether the game that was saved would have saved a subobject of this type.
    fn saves_subobject(&self, name: &str) -> bool;

    /// Gives `fields` the values of an object for which `class_of` has a type.
    fn fill(&self, object: &SavedObject, fields: &mut FieldFiller<'_>);
}

/// For a game with an equal layout.
impl SavedValues for Taken {
    #[inline]
    fn class_of(&self, saved_type: u16) -> Option<usize> {
        Some(saved_type.into())
    }

    fn saves_subobject(&self, _: &str) -> bool {
        true
    }

    fn fill(&self, object: &SavedObject, fields: &mut FieldFiller<'_>) {
        for (place, value) in self.values_of(object).enumerate() {
            fields.set(place, value);
        }
    }
}

/// What becomes of the spawned actors that are in the world already, and in no level.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RestoreMode {
    /// They stay.
    Add,
    /// Those that a snapshot of the world would have are ended.
    Replace,
}

/// What restoring a snapshot has made.
#[derive(Debug, Clone)]
pub struct Restored {
    actors: Vec<NetId>,
    renames: IdRenames,
    skipped: Vec<Skipped>,
}

impl Restored {
    /// The actors, in the order in which they were saved. A `begin_play` may have destroyed some.
    pub fn actors(&self) -> &[NetId] {
        &self.actors
    }

    /// The id that an actor or subobject has now, by the one that it had when it was saved.
    pub fn id(&self, saved: impl Into<NetId>) -> Option<NetId> {
        self.renames.get(saved.into())
    }

    /// As [`id`](Self::id), with the type.
    pub fn get<T: ?Sized>(&self, saved: NetRef<T>) -> Option<NetRef<T>> {
        self.id(saved).map(NetId::cast)
    }

    /// What was not restored as it was saved, sorted by subject. It is logged too.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }
}

/// The object that stands for a saved one.
#[derive(Debug, Clone, Copy)]
struct Target {
    slot: Slot,
    /// It was playing before the restore.
    is_kept: bool,
}

/// One restore that is under way.
struct Restorer<'a> {
    saved: &'a SavedWorld,
    values: &'a dyn SavedValues,
    layout: Arc<SavedLayout>,
    skipped: SkipList,
    /// This map's level for each of the snapshot's.
    levels: Vec<Option<LevelIndex>>,
    /// For each saved object. `None` if it is left out.
    targets: Vec<Option<Target>>,
    renames: IdRenames,
    /// The subobjects of kept actors that the snapshot lacks.
    surplus_parts: Vec<NetId>,
    /// The objects whose lasting id another has. That other may be among the `surplus_parts`.
    contested: Vec<(NetId, LastingId)>,
    /// The kept actors whose owner or controller may have changed, each with its old owner.
    relinked: Vec<(NetId, Option<NetId>)>,
    /// The actors that have a controller now.
    possessed: Vec<NetId>,
}

/// Restores `saved`. `skipped` has what matching its types has left out.
pub fn restore(
    world: &mut World,
    saved: &SavedWorld,
    values: &dyn SavedValues,
    skipped: SkipList,
    mode: RestoreMode,
) -> Result<Restored, SnapshotError> {
    let old_ids = saved.objects.iter().map(|it| it.id).chain(saved.outside.iter().map(|it| it.0));
    let mut restorer = Restorer {
        saved,
        values,
        layout: saved_layout(world),
        skipped,
        levels: Vec::new(),
        targets: Vec::with_capacity(saved.objects.len()),
        renames: IdRenames::for_ids(old_ids),
        surplus_parts: Vec::new(),
        contested: Vec::new(),
        relinked: Vec::new(),
        possessed: Vec::new(),
    };
    let surplus = restorer.check(world, mode)?;
    end_reverted(world, &surplus);

    let store = world.store_mut();
    store.reserve(saved.objects.len());
    let actors = restorer.create(store);
    restorer.unlink_kept(store);
    let mut scratch = ValueScratch::new();
    for (place, object) in saved.objects.iter().enumerate() {
        if let Some(target) = restorer.targets[place] {
            restorer.fill(store, object, target, &mut scratch);
            restorer.apply_extras(store, object, target);
        }
    }
    Ok(restorer.begin_play(world, actors))
}

fn end_reverted(world: &mut World, objects: &[NetId]) {
    for &object in objects {
        if let Some(slot) = world.store().find(object) {
            world.end_when_free(slot, EndPlay::Reverted);
        }
    }
}

impl Restorer<'_> {
    #[inline]
    fn class_of(&self, object: &SavedObject) -> Option<TypeIndex> {
        self.values.class_of(object.saved_type).map(|class| TypeIndex(class as u16))
    }

    /// The level's actor in the world that a saved actor stands for.
    #[inline]
    fn placed_actor(&self, store: &Store, actor: &SavedObject) -> Option<Slot> {
        let id = actor.extras.as_ref()?.lasting_id.filter(|id| id.place().is_some())?;
        store.find_lasting(id).filter(|&slot| Some(store[slot].class) == self.class_of(actor))
    }

    fn begin_play(mut self, world: &mut World, actors: Vec<NetId>) -> Restored {
        end_reverted(world, &self.surplus_parts);
        let store = world.store_mut();
        for (object, id) in self.contested {
            if let Some(slot) = store.find(object)
                && !store.restore_lasting_id(slot, id)
            {
                self.skipped.note(store.type_at(slot).name, SkipCause::IdTaken);
            }
        }
        let skipped = self.skipped.finish();
        for &actor in &actors {
            // Of a kept actor, only the new subobjects begin.
            if let Some(slot) = world.store().find(actor) {
                world.begin(slot);
            }
        }
        for (actor, old_owner) in self.relinked {
            if world.owner(actor) == old_owner {
                world.announce_controller(actor);
            } else {
                world.announce_owner(actor, old_owner);
            }
        }
        for pawn in self.possessed {
            world.announce_controller(pawn);
        }
        Restored { actors, renames: self.renames, skipped }
    }
}
