//! The store of objects: every actor and subobject, with its value and all that is known about it.
//!
//! The store runs no callback and knows no player's login. Its fields are private, so each rule about
//! objects is in this folder. Interest and replication read it through the methods that are
//! `pub(crate)`. They write to it in two places only: a server takes the frame's changes (`journal`),
//! and a client puts in its copies (`copies`).
//!
//! | Files | Subject |
//! |---|---|
//! | `objects`, `column`, `values` | Where objects and their values are kept, and access to them |
//! | `lifecycle`, `levels`, `level_slots`, `recorded` | How they are added and removed |
//! | `subobjects`, `moves`, `links`, `owners` | How they are related |
//! | `roles`, `settings`, `conditions`, `groups` | Who has authority over them, and who gets them |
//! | `marks`, `journal`, `server_notify`, `visits` | What has changed |
//! | `predicted` | What a client has spawned or destroyed ahead of its server |
//! | `lasting`, `restoring`, `watchers` | What snapshots need: ids that outlast a run, and the actors that change meanwhile |
//! | `warnings` | Mistakes of game code, each logged once |

mod column;
mod conditions;
mod copies;
mod groups;
mod interfaces;
mod journal;
mod lasting;
mod lending;
mod level_slots;
mod levels;
mod lifecycle;
mod links;
mod marks;
mod moves;
mod objects;
mod owners;
mod predicted;
mod recorded;
mod restoring;
mod roles;
mod server_notify;
mod settings;
mod subobjects;
mod values;
mod visits;
mod warnings;
mod watchers;

use std::ops::Index;
use std::sync::Arc;

pub(super) use self::column::{AnyColumn, Column};
pub(crate) use self::conditions::resolve;
pub use self::conditions::{CustomField, DynamicField};
pub use self::groups::Group;
use self::groups::Groups;
use self::journal::Journal;
pub(crate) use self::journal::Touch;
use self::lasting::LastingIds;
use self::levels::Levels;
pub(super) use self::levels::PlacedActor;
use self::links::Dependents;
pub(crate) use self::links::Links;
pub(crate) use self::marks::ALL_MARKS;
use self::marks::Marks;
pub use self::marks::Tracked;
pub use self::moves::MoveSubobjectError;
use self::objects::{Details, Object, Objects};
pub(crate) use self::objects::{LevelIndex, Life, Origin, Place};
pub(crate) use self::owners::OwningPlayer;
use self::predicted::PredictedActors;
pub use self::recorded::{RecordedActor, RecordedIds, Removal, Ties};
pub use self::roles::NetRole;
use self::server_notify::LastNotified;
use self::subobjects::LateParts;
use self::visits::UpdateLists;
pub use self::visits::{UpdateVisitor, Written};
pub(crate) use self::warnings::Topic;
use self::warnings::Warnings;
use self::watchers::Watchers;
pub(super) use self::watchers::{ChangedActors, Watcher};
use crate::schema::Schema;
use crate::wire::{NetId, Slot};
use crate::world::types::Catalog;

/// All objects of one machine.
pub(crate) struct Store {
    catalog: Arc<Catalog>,
    is_server: bool,
    objects: Objects,
    /// The values, in one column for each type.
    columns: Vec<Box<dyn AnyColumn>>,
    marks: Marks,
    journal: Journal,
    groups: Groups,
    dependents: Dependents,
    late_parts: LateParts,
    levels: Levels,
    server_notifies: LastNotified,
    update_lists: UpdateLists,
    predicted: PredictedActors,
    /// Room for the list of objects that `visit_written` goes through.
    written: Vec<Slot>,
    warnings: Warnings,
    lasting: LastingIds,
    watchers: Watchers,
}

impl Store {
    pub(super) fn new(catalog: Arc<Catalog>, is_server: bool) -> Self {
        Self {
            is_server,
            objects: Objects::new(!is_server),
            columns: catalog.classes.iter().map(|class| (class.new_column)()).collect(),
            marks: Marks::default(),
            journal: Journal::default(),
            groups: Groups::default(),
            dependents: Dependents::default(),
            late_parts: LateParts::default(),
            levels: Levels::new(catalog.levels.len()),
            server_notifies: LastNotified::default(),
            update_lists: UpdateLists::new(catalog.classes.len()),
            written: Vec::new(),
            predicted: PredictedActors::default(),
            warnings: Warnings::default(),
            lasting: LastingIds::default(),
            watchers: Watchers::default(),
            catalog,
        }
    }

    /// The game's types, and the levels of the present map.
    #[inline]
    pub(crate) fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    #[inline]
    pub(crate) fn schema(&self) -> &Schema {
        &self.catalog.schema
    }

    #[inline]
    pub(crate) fn is_server(&self) -> bool {
        self.is_server
    }

    #[inline]
    pub(crate) fn contains(&self, object: NetId) -> bool {
        self.objects.find(object).is_some()
    }

    /// The slot of the actor that a living object is, or is part of.
    #[inline]
    pub(crate) fn find_actor(&self, object: NetId) -> Option<Slot> {
        Some(self.objects[self.objects.find(object)?].actor)
    }

    /// The slot of a living object.
    #[inline]
    pub(crate) fn find(&self, id: NetId) -> Option<Slot> {
        self.objects.find(id)
    }

    /// Whether `find_with_unshown` would give `slot`.
    #[inline]
    pub(crate) fn is_living_at(&self, slot: Slot, id: NetId) -> bool {
        self.objects.is_living_at(slot, id)
    }

    /// As `is_living_at`, but also by the id that a predicted spawn had first.
    #[inline]
    pub(crate) fn answers_to(&self, slot: Slot, id: NetId) -> bool {
        self.objects.answers_to(slot, id)
    }

    #[inline]
    pub(crate) fn details(&self, slot: Slot) -> &Details {
        self.objects.details(slot)
    }

    #[inline]
    pub(crate) fn prefetch_details(&self, slot: Slot) {
        self.objects.prefetch_details(slot)
    }

    #[inline]
    pub(crate) fn place(&self, slot: Slot) -> Place {
        self.objects.place(slot)
    }

    pub(crate) fn living(&self) -> impl Iterator<Item = Slot> {
        self.objects.living()
    }

    pub(crate) fn living_actors(&self) -> impl Iterator<Item = Slot> {
        self.objects.living_actors()
    }

    /// One more than the highest slot ever used.
    pub(crate) fn capacity(&self) -> usize {
        self.objects.capacity()
    }
}

impl Index<Slot> for Store {
    type Output = Object;

    #[inline]
    fn index(&self, slot: Slot) -> &Object {
        &self.objects[slot]
    }
}
