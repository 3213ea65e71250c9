//! The parts of an actor. They form a tree, in which each object lists all that are below it.

use std::any::TypeId;
use std::fmt;

use smallvec::SmallVec;

use super::late_parts::EARLY_PARTS;
use super::{Life, Origin, Replicate, Subobject, Touch, World};
use crate::schema::{Cond, Stored, TypeIndex, TypeKind};
use crate::wire::{NetId, NetRef, Slot};

/// An actor's lists hold the product of these two, so neither is left to a peer.
const MAX_SUBOBJECTS: usize = 4096;
const MAX_DEPTH: usize = 32;

/// The subobjects that an actor's type declares in `Actor::subobjects`.
#[derive(Default)]
pub struct StaticSubobjects {
    pub(super) declared: Vec<Declared>,
}

pub(super) struct Declared {
    pub(super) type_id: TypeId,
    name: &'static str,
    value: Stored,
    parent: Option<usize>,
    cond: Cond,
}

/// One declared subobject, to give a condition or subobjects of its own.
#[derive(Debug)]
pub struct StaticSubobject<'a> {
    list: &'a mut StaticSubobjects,
    index: usize,
}

impl StaticSubobjects {
    /// Gives each actor of the type a subobject that starts as `value`.
    pub fn add<T: Subobject>(&mut self, value: T) -> StaticSubobject<'_> {
        self.declare(value, None)
    }

    fn declare<T: Subobject>(&mut self, value: T, parent: Option<usize>) -> StaticSubobject<'_> {
        let type_id = TypeId::of::<T>();
        let value = Box::new(value);
        self.declared.push(Declared { type_id, name: T::NAME, value, parent, cond: Cond::None });
        StaticSubobject { index: self.declared.len() - 1, list: self }
    }

    /// `1: Turret; 2: Sight, in 1, OwnerOnly`.
    fn signature(&self) -> String {
        let parts = self.declared.iter().zip(1..).map(|(part, number): (_, usize)| {
            let parent = part.parent.map(|parent| format!(", in {}", parent + 1));
            let cond = (part.cond != Cond::None).then(|| format!(", {:?}", part.cond));
            let parent = parent.unwrap_or_default();
            let cond = cond.unwrap_or_default();
            format!("{number}: {}{parent}{cond}", part.name)
        });
        parts.collect::<Vec<_>>().join("; ")
    }
}

impl fmt::Debug for StaticSubobjects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.declared.iter().map(|declared| declared.name)).finish()
    }
}

impl StaticSubobject<'_> {
    /// Sets the condition that it starts with.
    pub fn condition(self, cond: Cond) -> Self {
        self.list.declared[self.index].cond = cond;
        self
    }

    /// Declares a subobject below this one.
    pub fn add<T: Subobject>(&mut self, value: T) -> StaticSubobject<'_> {
        self.list.declare(value, Some(self.index))
    }
}

impl World {
    /// A spawn gives only the ids of an actor's static subobjects, so both ends must declare the same.
    pub(crate) fn static_subobject_lines(&self) -> impl Iterator<Item = (String, String)> {
        self.catalog.classes.iter().filter_map(|class| {
            let mut statics = StaticSubobjects::default();
            (class.subobjects)(&mut statics);
            let subject = format!("the list of static subobjects of `{}`", class.source.name);
            (!statics.declared.is_empty()).then(|| (subject, statics.signature()))
        })
    }

    /// Adds a subobject to an actor, or below another subobject. [`World::destroy`] removes it.
    ///
    /// One that a client adds stays on that client. If `parent` is gone, so is the result. Past
    /// 4,096 subobjects on one actor, or a depth of 32, it adds nothing and logs a warning.
    ///
    /// # Panics
    /// If the `Game` does not list the type.
    #[track_caller]
    pub fn add_subobject<T: Subobject>(&mut self, parent: impl Into<NetId>, value: T) -> NetRef<T> {
        let class = self.catalog.require(TypeId::of::<T>(), T::NAME, TypeKind::Subobject);
        let parent = self.objects.find(parent.into());
        let Some(parent) = parent.filter(|&slot| self.objects[slot].life != Life::Ending) else {
            return NetRef::default();
        };
        if !self.has_room_below(parent, MAX_SUBOBJECTS) {
            let why = "an actor has at most 4,096 subobjects, nested 32 deep; use a `NetVec` or more actors";
            self.warn_misuse("add_subobject", parent, why);
            return NetRef::default();
        }
        let slot = self.insert_part(parent, None, class, Some(Box::new(value)), Origin::Spawned);
        self.begin(slot).cast()
    }

    /// The first subobject of type `T` below `parent`, at any depth.
    pub fn subobject<T: Replicate>(&self, parent: impl Into<NetId>) -> Option<NetRef<T>> {
        let parent = self.objects.find(parent.into())?;
        let part = self.first_part(parent, self.schema().index_of::<T>()?)?;
        Some(self.objects[part].id.cast())
    }

    /// Every subobject of type `T` below `parent`, at any depth.
    pub fn subobjects<T: Replicate>(
        &self,
        parent: impl Into<NetId>,
    ) -> impl Iterator<Item = NetRef<T>> {
        let class = self.schema().index_of::<T>();
        let below = self
            .objects
            .find(parent.into())
            .into_iter()
            .flat_map(|slot| self.subtree(slot).skip(1));
        below
            .filter(move |&part| Some(self.objects[part].class) == class)
            .map(|part| self.objects[part].id.cast())
    }

    /// The actor or subobject directly above a subobject.
    pub fn parent(&self, subobject: impl Into<NetId>) -> Option<NetId> {
        let parent = self.objects.details(self.objects.find(subobject.into())?).parent?;
        Some(self.objects[parent].id)
    }

    /// The actor that a subobject is part of. For an actor, itself.
    pub fn actor_of(&self, object: impl Into<NetId>) -> Option<NetId> {
        Some(self.objects[self.objects[self.objects.find(object.into())?].actor].id)
    }

    /// The object, then the subobjects below it.
    pub(crate) fn subtree(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        std::iter::once(slot).chain(self.objects.details(slot).parts.iter().copied())
    }

    pub(super) fn subtree_ids(&self, slot: Slot) -> SmallVec<[NetId; 4]> {
        self.subtree(slot).map(|member| self.objects[member].id).collect()
    }

    /// The object, then those above it up to its actor.
    pub(crate) fn path_to_actor(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        std::iter::successors(Some(slot), |&slot| self.objects.details(slot).parent)
    }

    fn has_room_below(&self, parent: Slot, most: usize) -> bool {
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
        value: Option<Stored>,
        origin: Origin,
    ) -> Slot {
        let actor = self.objects[parent].actor;
        let slot = self.insert_object(id, class, value, origin);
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
        slot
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

    pub(super) fn static_subobjects(&self, class: TypeIndex) -> StaticSubobjects {
        let mut statics = StaticSubobjects::default();
        (self.catalog[class].subobjects)(&mut statics);
        statics
    }

    /// Gives a new actor its static subobjects, under the ids that `next_id` gives, if any.
    #[track_caller]
    pub(super) fn insert_statics(
        &mut self,
        actor: Slot,
        statics: StaticSubobjects,
        mut next_id: impl FnMut() -> Option<NetId>,
    ) {
        let origin = self.objects.details(actor).origin;
        for Declared { type_id, name, value, parent, cond } in statics.declared {
            let class = self.catalog.require(type_id, name, TypeKind::Subobject);
            let parent = parent.map_or(actor, |index| self.objects.details(actor).parts[index]);
            let slot = self.insert_part(parent, next_id(), class, Some(value), origin);
            let details = self.objects.details_mut(slot);
            details.cond = cond;
            details.is_static = true;
        }
    }
}
