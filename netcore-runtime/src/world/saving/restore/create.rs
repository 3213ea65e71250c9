//! Finds or makes the object for each saved one.

use smallvec::SmallVec;

use super::{Restorer, Target};
use crate::schema::Cond;
use crate::wire::{NetId, Slot};
use crate::world::saving::{Position, SavedObject, SkipCause};
use crate::world::store::Store;

/// The subobjects that an actor has, and that no saved one has taken yet. Each comes with the condition
/// that it starts with.
type Unclaimed = SmallVec<[(Slot, Cond); 4]>;

impl Restorer<'_> {
    /// Fills `targets` and `renames`, and returns the actors.
    pub(super) fn create(&mut self, store: &mut Store) -> Vec<NetId> {
        let mut actors = Vec::new();
        for objects in self.saved.actors() {
            let first = self.targets.len();
            let target = self.create_actor(store, &objects[0]);
            self.add_target(store, &objects[0], target);
            let Some(actor) = target else {
                self.targets.resize(first + objects.len(), None);
                continue;
            };
            actors.push(store[actor.slot].id);
            if objects.len() > 1 || actor.is_kept {
                self.create_parts(store, actor, &objects[1..], first);
            }
        }
        for &(old, lasting) in &self.saved.outside {
            if let Some(slot) = store.find_lasting(lasting) {
                self.renames.insert(old, store[slot].id);
            }
        }
        actors
    }

    #[inline]
    fn create_actor(&mut self, store: &mut Store, object: &SavedObject) -> Option<Target> {
        let class = self.class_of(object)?;
        Some(match self.placed_actor(store, object) {
            Some(slot) => Target { slot, is_kept: true },
            None => Target { slot: store.insert_default_actor(class), is_kept: false },
        })
    }

    #[inline]
    fn add_target(&mut self, store: &mut Store, object: &SavedObject, target: Option<Target>) {
        self.targets.push(target);
        let Some(Target { slot, .. }) = target else { return };
        self.renames.insert(object.id, store[slot].id);
        if let Some(id) = object.extras.as_ref().and_then(|extras| extras.lasting_id)
            && !store.restore_lasting_id(slot, id)
        {
            self.contested.push((store[slot].id, id));
        }
    }

    /// `first` is the place of the actor in `targets`.
    fn create_parts(
        &mut self,
        store: &mut Store,
        actor: Target,
        saved: &[SavedObject],
        first: usize,
    ) {
        let of_actor = &self.layout.types[store[actor.slot].class.index()];
        let parts = store.details(actor.slot).parts.iter().enumerate();
        let mut unclaimed: Unclaimed =
            parts.map(|(place, &part)| (part, of_actor.declared_cond(place))).collect();
        for object in saved {
            let target = self.create_part(store, actor, object, first, &mut unclaimed);
            self.add_target(store, object, target);
        }
        // A subobject of a type that the saved game lacked has come with this build, and stays.
        let surplus = unclaimed.into_iter().map(|(part, _)| part).filter(|&part| {
            let of_part = &self.layout.types[store[part].class.index()];
            !store.details(part).is_static
                && !of_part.is_transient
                && self.values.saves_subobject(of_part.name)
        });
        self.surplus_parts.extend(surplus.map(|part| store[part].id));
    }

    /// Subobjects are matched by type and order, so those of a kept actor keep their ids.
    fn create_part(
        &mut self,
        store: &mut Store,
        actor: Target,
        object: &SavedObject,
        first: usize,
        unclaimed: &mut Unclaimed,
    ) -> Option<Target> {
        let class = self.class_of(object)?;
        let name = store.schema()[class].name;
        // A static one is found wherever the actor declares it now.
        let parent = match object.position {
            Position::Dynamic { parent } => Some(self.targets[first + usize::from(parent)]?.slot),
            _ => None,
        };
        let lasting_id = object.extras.as_ref().and_then(|extras| extras.lasting_id);
        let found = unclaimed.iter().position(|&(part, _)| {
            let details = store.details(part);
            let is_in_place =
                if parent.is_some() { details.parent == parent } else { details.is_static };
            // Lasting references to another subobject must not come to name this one.
            let is_another = store.own_lasting_id(part).is_some_and(|id| Some(id) != lasting_id);
            store[part].class == class && is_in_place && !is_another
        });
        let (slot, declared) = match (found, parent) {
            (Some(found), _) => unclaimed.remove(found),
            (None, Some(parent)) => {
                let Some(slot) = store.insert_default_part(parent, class) else {
                    self.skipped.note(name, SkipCause::NoRoom);
                    return None;
                };
                (slot, Cond::None)
            }
            (None, None) => {
                self.skipped.note(name, SkipCause::StaticGone);
                return None;
            }
        };
        let cond = object.extras.as_ref().and_then(|extras| extras.cond);
        store.set_subobject_condition(store[slot].id, cond.unwrap_or(declared));
        Some(Target { slot, is_kept: actor.is_kept && found.is_some() })
    }
}
