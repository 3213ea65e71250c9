//! What the store does for rollback: it says which actors may be predicted, hides those whose
//! destruction is predicted, and gives a predicted spawn the server's id.

use std::any::{Any, TypeId};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Store;
use super::marks::ALL_MARKS;
use super::objects::{Life, Origin, Place};
use crate::schema::{Members, TypeIndex, TypeInfo, TypeKind};
use crate::wire::{DecodeError, NetId, Slot, SpawnKey};
use crate::world::types::Actor;

#[derive(Default)]
pub(super) struct PredictedActors {
    /// The actors that have become worth a look since the last one. `None` while nobody looks.
    noted: Option<Vec<NetId>>,
    /// On a client, the actors that a tick has spawned, here or on the server.
    by_key: FxHashMap<SpawnKey, Slot>,
    /// The actors that game code is not to find, outside of the server's notifies and calls.
    withheld: FxHashSet<Slot>,
    /// How many runs of such notifies and calls are under way.
    server_event_depth: u32,
    /// Grows whenever the objects that game code can find change.
    pub(super) population_changes: u64,
}

impl Store {
    pub(in crate::world) fn population_changes(&self) -> u64 {
        self.predicted.population_changes
    }

    /// Starts noting actors for `take_predictable`, with those that are here.
    pub(in crate::world) fn watch_predictable(&mut self) {
        self.predicted.noted = Some(Vec::new());
        for slot in self.objects.living().collect::<Vec<_>>() {
            self.note_if_predictable(slot);
        }
    }

    pub(in crate::world) fn stop_watching_predictable(&mut self) {
        self.predicted.noted = None;
    }

    /// Notes the actor of an object that is new, or whose role or settings have changed.
    #[inline]
    pub(super) fn note_if_predictable(&mut self, slot: Slot) {
        let Some(noted) = &mut self.predicted.noted else { return };
        let object = &self.objects[slot];
        let is_shared = self.objects.details(slot).settings.predicted_by.is_beyond_owner();
        if is_shared || self.catalog.schema[object.class].is_predictable {
            noted.push(self.objects[object.actor].id);
        }
    }

    pub(in crate::world) fn take_predictable(&mut self, out: &mut Vec<NetId>) {
        if let Some(noted) = &mut self.predicted.noted {
            out.append(noted);
        }
    }

    /// An object's value beside the description of its type.
    #[inline]
    pub(in crate::world) fn described_value(
        &mut self,
        place: Place,
    ) -> Option<(&TypeInfo, &mut dyn Members)> {
        let value = self.columns[place.class.index()].get_mut(place.row)?;
        Some((&self.catalog.schema[place.class], value))
    }

    #[inline]
    pub(in crate::world) fn mark_all_fields(&self, slot: Slot) {
        self.marks.add(slot, ALL_MARKS);
    }

    /// Hides an actor from game code, or ends that. Updates go on reaching it.
    pub(in crate::world) fn set_withheld(&mut self, actor: Slot, is_withheld: bool) {
        let withheld = &mut self.predicted.withheld;
        let has_changed =
            if is_withheld { withheld.insert(actor) } else { withheld.remove(&actor) };
        if has_changed && self.predicted.server_event_depth == 0 {
            self.set_findable(actor, !is_withheld);
        }
    }

    /// Lets game code find the withheld actors until `end_server_events`. The server still has them, so
    /// its notifies, calls and removals must reach them.
    #[inline]
    pub(crate) fn begin_server_events(&mut self) {
        self.predicted.server_event_depth += 1;
        if self.predicted.server_event_depth == 1 {
            self.set_withheld_findable(true);
        }
    }

    #[inline]
    pub(crate) fn end_server_events(&mut self) {
        self.predicted.server_event_depth -= 1;
        if self.predicted.server_event_depth == 0 {
            self.set_withheld_findable(false);
        }
    }

    fn set_withheld_findable(&mut self, is_findable: bool) {
        let withheld = std::mem::take(&mut self.predicted.withheld);
        for &actor in &withheld {
            self.set_findable(actor, is_findable);
        }
        self.predicted.withheld = withheld;
    }

    fn set_findable(&mut self, actor: Slot, is_findable: bool) {
        self.predicted.population_changes += 1;
        for member in self.subtree(actor).collect::<SmallVec<[Slot; 4]>>() {
            let object = &mut self.objects[member];
            let column = &mut self.columns[object.class.index()];
            match object.life {
                Life::Withheld if is_findable => {
                    object.life = Life::Playing;
                    column.occupy(object.row, (object.id, member));
                    self.update_lists.note_role(self.objects.place(member));
                }
                Life::Playing if !is_findable => {
                    object.life = Life::Withheld;
                    column.vacate(object.row);
                }
                _ => {}
            }
        }
    }

    /// Adds the actor that a tick spawns, short of beginning play. It has the owner of its spawner,
    /// which is its instigator. If that is a copy, so is the new actor, and it waits for `confirm_spawn`.
    #[track_caller]
    pub(in crate::world) fn prepare_tick_spawn<T: Actor>(
        &mut self,
        actor: T,
        spawner: Option<Slot>,
        key: Option<SpawnKey>,
    ) -> Slot {
        let class = self.catalog.require(TypeId::of::<T>(), T::NAME, TypeKind::Actor);
        let is_original = spawner.map_or(self.is_server, |spawner| self.is_original(spawner));
        let origin = if is_original { Origin::Spawned } else { Origin::Predicted };
        let value: Box<dyn Any + Send> = Box::new(actor);
        let slot = self.insert_actor(None, class, Some(value), origin);
        let statics = self.static_subobjects(class);
        self.insert_statics(slot, statics, || None);
        if let Some(key) = key {
            self.set_spawn_key(slot, key);
        }
        let Some(spawner) = spawner else { return slot };

        let mut links = self.objects.details(slot).links;
        links.instigator = Some(self.objects[spawner].id);
        let owner = self.objects.details(spawner).links.owner;
        if is_original {
            self.set_links(slot, links);
            self.link_owner(slot, owner.and_then(|owner| self.objects.find(owner)));
        } else {
            // This client need not have the owner.
            links.owner = owner;
            self.set_links(slot, links);
            self.objects.details_mut(slot).owning_player = self.owning_player_at(spawner);
        }
        slot
    }

    pub(crate) fn set_spawn_key(&mut self, actor: Slot, key: SpawnKey) {
        if let Some(old) = self.objects.details_mut(actor).spawn_key.replace(key) {
            self.predicted.by_key.remove(&old);
        }
        if !self.is_server {
            self.predicted.by_key.insert(key, actor);
        }
    }

    pub(crate) fn find_spawn(&self, key: SpawnKey) -> Option<Slot> {
        self.predicted.by_key.get(&key).copied()
    }

    /// Gives a predicted spawn and its static subobjects the server's ids. The old ids go on resolving.
    /// Returns the objects that it has renamed, or `None` if no such spawn waits.
    pub(in crate::world) fn confirm_spawn(
        &mut self,
        key: SpawnKey,
        id: NetId,
        class: TypeIndex,
        static_ids: &[NetId],
    ) -> Result<Option<SmallVec<[Slot; 4]>>, DecodeError> {
        let is_waiting = |&actor: &Slot| {
            self.objects.details(actor).origin == Origin::Predicted
                && self.objects[actor].class == class
        };
        let Some(actor) = self.find_spawn(key).filter(is_waiting) else { return Ok(None) };
        let is_predicted =
            |&member: &Slot| self.objects.details(member).origin == Origin::Predicted;
        let members: SmallVec<[Slot; 4]> = self.subtree(actor).filter(is_predicted).collect();
        self.admit_actor(id, class, members.len() - 1, static_ids)?;
        for (&member, &id) in members.iter().zip(std::iter::once(&id).chain(static_ids)) {
            self.objects.rename(member, id);
            self.objects.details_mut(member).origin = Origin::Received;
            let object = &self.objects[member];
            if object.life.is_present() {
                self.columns[object.class.index()].occupy(object.row, (id, member));
            }
        }
        self.predicted.population_changes += 1;
        self.note_if_predictable(actor);
        Ok(Some(members))
    }

    /// Call it for an actor that is being removed.
    pub(super) fn forget_predicted(&mut self, actor: Slot) {
        if !self.predicted.withheld.is_empty() {
            self.predicted.withheld.remove(&actor);
        }
        let key = self.objects.details(actor).spawn_key;
        if let Some(key) = key.filter(|&key| self.find_spawn(key) == Some(actor)) {
            self.predicted.by_key.remove(&key);
        }
    }
}
