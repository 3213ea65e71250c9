//! The subobjects of an actor, called *parts* for short. They form a tree, in which each object lists
//! all that are below it.

use std::any::TypeId;
use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::Store;
use super::journal::Touch;
use super::objects::{Life, Origin};
use crate::schema::{BoxedValue, Cond, TypeIndex, TypeKind};
use crate::wire::{NetId, Slot};
use crate::world::types::{Declared, StaticSubobjects, Subobject};

/// An actor's lists hold the product of these two, so neither is left to a peer.
pub(super) const MAX_SUBOBJECTS: usize = 4096;
pub(super) const MAX_DEPTH: usize = 32;

/// So many are searched one by one, which spares most objects the index.
const EARLY_PARTS: usize = 16;

/// The subobjects that came when an object above them had `EARLY_PARTS` already. They go by that
/// object, their type and their `serial`.
#[derive(Debug, Default)]
pub(super) struct LateParts(BTreeMap<(Slot, TypeIndex, u64), Slot>);

impl Store {
    /// A spawn gives only the ids of an actor's static subobjects, so both ends must declare the same.
    pub(crate) fn static_subobject_lines(&self) -> impl Iterator<Item = (String, String)> {
        self.catalog.classes.iter().filter_map(|class| {
            let mut statics = StaticSubobjects::default();
            (class.subobjects)(&mut statics);
            let subject = format!("the list of static subobjects of `{}`", class.source.name);
            (!statics.declared.is_empty()).then(|| (subject, statics.signature()))
        })
    }

    /// Each static subobject of a type: the types from below the actor down to it, and its condition.
    pub(crate) fn static_subobject_paths(&self, class: TypeIndex) -> Vec<(Vec<String>, Cond)> {
        let mut paths: Vec<(Vec<String>, Cond)> = Vec::new();
        for Declared { type_id, name, parent, cond, .. } in self.static_subobjects(class).declared {
            let mut path = parent.map(|parent| paths[parent].0.clone()).unwrap_or_default();
            // An instance of a generic type may have a longer name in the schema.
            let listed = self.schema().index_by_id(type_id).map(|class| self.schema()[class].name);
            path.push(listed.unwrap_or(name).into());
            paths.push((path, cond));
        }
        paths
    }

    /// Adds a dynamic subobject, short of beginning play. `None` if there is no room for it, or
    /// its parent is gone.
    #[track_caller]
    pub(in crate::world) fn prepare_subobject<T: Subobject>(
        &mut self,
        parent: NetId,
        value: T,
    ) -> Option<Slot> {
        let class = self.catalog.require(TypeId::of::<T>(), T::NAME, TypeKind::Subobject);
        let parent = self.objects.find(parent);
        let parent = parent.filter(|&slot| self.objects[slot].life != Life::Ending)?;
        if !self.has_room_below(parent, MAX_SUBOBJECTS) {
            let why = "an actor has at most 4,096 subobjects, nested 32 deep; use a `NetVec` or more actors";
            self.warn_misuse("add_subobject", parent, why);
            return None;
        }
        Some(self.insert_part(parent, None, class, Some(Box::new(value)), Origin::Spawned))
    }

    /// The object, then the subobjects below it.
    pub(crate) fn subtree(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        std::iter::once(slot).chain(self.objects.details(slot).parts.iter().copied())
    }

    pub(in crate::world) fn subtree_ids(&self, slot: Slot) -> SmallVec<[NetId; 4]> {
        self.subtree(slot).map(|member| self.objects[member].id).collect()
    }

    /// The object, then those above it up to its actor.
    pub(crate) fn path_to_actor(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        std::iter::successors(Some(slot), |&slot| self.objects.details(slot).parent)
    }

    pub(super) fn has_room_below(&self, parent: Slot, most: usize) -> bool {
        self.objects.details(self.objects[parent].actor).parts.len() < most
            && self.path_to_actor(parent).nth(MAX_DEPTH).is_none()
    }

    /// A client also has its own, and those that the server has removed but that are still to end.
    pub(super) fn has_room_for_copy_below(&self, parent: Slot) -> bool {
        self.has_room_below(parent, 4 * MAX_SUBOBJECTS)
    }

    pub(super) fn insert_part(
        &mut self,
        parent: Slot,
        id: Option<NetId>,
        class: TypeIndex,
        value: Option<BoxedValue>,
        origin: Origin,
    ) -> Slot {
        let slot = self.insert_object(id, class, value, origin);
        self.list_part(parent, slot);
        slot
    }

    /// Puts a subobject that is on no list, and has none below it, behind its new actor's others.
    pub(super) fn list_part(&mut self, parent: Slot, slot: Slot) {
        let actor = self.objects[parent].actor;
        self.objects[slot].actor = actor;
        let last = self.objects.details(actor).parts.last();
        let serial = last.map_or(0, |&last| self.objects.details(last).serial + 1);
        let details = self.objects.details_mut(slot);
        details.parent = Some(parent);
        details.serial = serial;
        for above in self.path_to_actor(parent).collect::<SmallVec<[Slot; 4]>>() {
            if self.objects.details(above).parts.len() >= EARLY_PARTS {
                self.list_late_part(above, slot);
            }
            self.objects.details_mut(above).parts.push(slot);
        }
        self.touch(actor, Touch::STRUCTURE);
        self.note_if_predictable(slot);
    }

    /// Takes a subobject's `subtree` off the lists of the objects above it.
    pub(super) fn unlist_parts(&mut self, subtree: &[Slot]) {
        for above in self.path_to_actor(subtree[0]).skip(1).collect::<SmallVec<[Slot; 4]>>() {
            let mut parts = std::mem::take(&mut self.objects.details_mut(above).parts);
            for &member in subtree.iter().rev() {
                let serial = |part: &Slot| self.objects.details(*part).serial;
                if let Ok(place) = parts.binary_search_by_key(&serial(&member), serial) {
                    parts.remove(place);
                }
            }
            self.objects.details_mut(above).parts = parts;
        }
    }

    pub(in crate::world) fn static_subobjects(&self, class: TypeIndex) -> StaticSubobjects {
        let mut statics = StaticSubobjects::default();
        (self.catalog[class].subobjects)(&mut statics);
        statics
    }

    /// Gives a new actor its static subobjects, under the ids that `next_id` gives, if any.
    #[track_caller]
    pub(in crate::world) fn insert_statics(
        &mut self,
        actor: Slot,
        statics: StaticSubobjects,
        mut next_id: impl FnMut() -> Option<NetId>,
    ) {
        let origin = self.objects.details(actor).origin;
        for Declared { type_id, name, value, parent, cond, .. } in statics.declared {
            let class = self.catalog.require(type_id, name, TypeKind::Subobject);
            let parent = parent.map_or(actor, |index| self.objects.details(actor).parts[index]);
            let slot = self.insert_part(parent, next_id(), class, Some(value), origin);
            let details = self.objects.details_mut(slot);
            details.cond = cond;
            details.is_static = true;
        }
    }

    /// The first subobject of a type below an object, at any depth.
    pub(in crate::world) fn first_part(&self, above: Slot, class: TypeIndex) -> Option<Slot> {
        let parts = &self.objects.details(above).parts;
        let early = parts.iter().take(EARLY_PARTS).find(|&&part| self.objects[part].class == class);
        let late = || {
            let mut late = self.late_parts.0.range((above, class, 0)..=(above, class, u64::MAX));
            late.next().map(|(_, part)| part)
        };
        early.or_else(late).copied()
    }

    fn list_late_part(&mut self, above: Slot, part: Slot) {
        self.late_parts.0.insert(self.late_part_key(above, part), part);
    }

    /// Call it for each object that ends, while those above it are still there.
    pub(super) fn unlist_late_part(&mut self, part: Slot) {
        let mut below = part;
        while let Some(above) = self.objects.details(below).parent {
            self.late_parts.0.remove(&self.late_part_key(above, part));
            below = above;
        }
    }

    fn late_part_key(&self, above: Slot, part: Slot) -> (Slot, TypeIndex, u64) {
        (above, self.objects[part].class, self.objects.details(part).serial)
    }
}
