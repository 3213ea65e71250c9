//! Adds and changes objects as a snapshot says. No callback runs here.

use super::Store;
use super::journal::Touch;
use super::marks::ALL_MARKS;
use super::objects::{LevelIndex, Origin};
use super::subobjects::MAX_SUBOBJECTS;
use crate::schema::{Cond, TypeIndex};
use crate::wire::Slot;
use crate::world::types::{ActorSettings, Dormancy};

impl Store {
    /// How many more objects fit.
    pub(in crate::world) fn room(&self) -> usize {
        self.objects.room()
    }

    /// Makes room for so many more objects, which spares copying the table as it grows.
    pub(in crate::world) fn reserve(&mut self, objects: usize) {
        self.objects.reserve(objects);
    }

    /// Adds the default of an actor's type, with its static subobjects.
    #[inline]
    pub(in crate::world) fn insert_default_actor(&mut self, class: TypeIndex) -> Slot {
        let slot = self.insert_actor(None, class, None, Origin::Spawned);
        self.objects.details_mut(slot).is_restored = true;
        self.insert_statics(slot, self.static_subobjects(class), || None);
        slot
    }

    /// Adds the default of a subobject's type, if there is room below `parent`.
    pub(in crate::world) fn insert_default_part(
        &mut self,
        parent: Slot,
        class: TypeIndex,
    ) -> Option<Slot> {
        let has_room = self.has_room_below(parent, MAX_SUBOBJECTS);
        has_room.then(|| self.insert_part(parent, None, class, None, Origin::Spawned))
    }

    /// A new object has its saved values. They are what it starts with, so no notify runs for them.
    #[inline]
    pub(in crate::world) fn finish_new_values(&mut self, slot: Slot) {
        // An actor's details are out of the cache by now, and were marked as it was made.
        if self.objects[slot].actor != slot {
            self.objects.details_mut(slot).is_restored = true;
        }
        self.remember_for_server_notifies(slot);
    }

    /// An object that was there has its saved values. They are sent even if it waits for a flush.
    pub(in crate::world) fn finish_overwriting(&mut self, slot: Slot, has_changed: bool) {
        self.objects.details_mut(slot).is_restored = true;
        if has_changed {
            self.marks.add(slot, ALL_MARKS);
            self.touch(self.objects[slot].actor, Touch::FLUSHED);
        }
    }

    /// For an actor that has not been sent yet.
    pub(in crate::world) fn start_with(
        &mut self,
        actor: Slot,
        settings: ActorSettings,
        level: Option<LevelIndex>,
        is_torn_off: bool,
    ) {
        let details = self.objects.details_mut(actor);
        details.settings = settings;
        details.level = level;
        details.torn_off = is_torn_off;
        self.note_if_predictable(actor);
    }

    /// As `configure`, but it also undoes `Dormancy::Never`.
    pub(in crate::world) fn overwrite_settings(&mut self, actor: Slot, settings: ActorSettings) {
        let id = self.objects[actor].id;
        if settings.is_dormant() && self.objects.details(actor).settings.dormancy == Dormancy::Never
        {
            self.configure(id, |old| old.dormancy(Dormancy::Awake));
        }
        self.configure(id, |_| settings);
    }

    /// Replaces all conditions that were set at run time.
    pub(in crate::world) fn set_switches(&mut self, slot: Slot, switches: Vec<(usize, Cond)>) {
        if self.objects.details(slot).switches != switches {
            self.objects.details_mut(slot).switches = switches;
            self.touch(self.objects[slot].actor, Touch::STRUCTURE);
        }
    }

    /// Whether the actor is torn off, or will be at the next send.
    #[inline]
    pub(in crate::world) fn is_torn_off(&self, actor: Slot) -> bool {
        let details = self.objects.details(actor);
        details.torn_off || details.touch.has(Touch::TORN_OFF)
    }
}
