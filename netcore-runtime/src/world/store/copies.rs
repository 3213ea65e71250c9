//! How a client's store applies what its server says. Nothing here runs game code.

use smallvec::SmallVec;

use super::Store;
use super::objects::{Details, Life, Object, Origin, Place};
use super::owners::OwningPlayer;
use crate::limits::Limit;
use crate::schema::{TypeIndex, TypeKind};
use crate::wire::{DecodeError, NetId, Slot};

impl Store {
    fn admit(&self, id: NetId, class: TypeIndex, kind: TypeKind) -> Result<(), DecodeError> {
        if self.objects.is_full() {
            Err(DecodeError::OverLimit("objects in a world"))
        } else if self.schema()[class].kind != kind || self.is_taken(id) || id == NetId::default() {
            Err(DecodeError::Invalid("a new object"))
        } else {
            Ok(())
        }
    }

    /// Checks the ids of a new actor whose type has `static_count` static subobjects.
    pub(super) fn admit_actor(
        &self,
        id: NetId,
        class: TypeIndex,
        static_count: usize,
        static_ids: &[NetId],
    ) -> Result<(), DecodeError> {
        self.admit(id, class, TypeKind::Actor)?;
        let is_taken = |at: usize| {
            static_ids[at] == id
                || static_ids[..at].contains(&static_ids[at])
                || self.is_taken(static_ids[at])
        };
        if static_count != static_ids.len() || (0..static_ids.len()).any(is_taken) {
            return Err(DecodeError::Invalid("a list of static subobjects"));
        }
        Ok(())
    }

    /// Whether some object has this id, even one that game code cannot find yet.
    pub(super) fn is_taken(&self, id: NetId) -> bool {
        self.find_with_unshown(id).is_some()
    }

    /// As `find`, but also for a copy that is `Unshown` or `Withheld`. Updates go on reaching such
    /// a copy.
    #[inline]
    pub(crate) fn find_with_unshown(&self, id: NetId) -> Option<Slot> {
        self.objects.find_with_unshown(id)
    }

    /// Keeps a new copy, and those below it, from game code until `reveal`.
    pub(crate) fn conceal(&mut self, copy: Slot) {
        for member in self.subtree(copy).collect::<SmallVec<[Slot; 4]>>() {
            let object = &mut self.objects[member];
            debug_assert_eq!(object.life, Life::Arriving, "only a new copy is concealed");
            object.life = Life::Unshown;
            self.columns[object.class.index()].vacate(object.row);
        }
    }

    /// Lets game code find an actor that `conceal` kept from it. It has yet to begin play.
    pub(crate) fn reveal(&mut self, actor: Slot) {
        for member in self.subtree(actor).collect::<SmallVec<[Slot; 4]>>() {
            let object = &mut self.objects[member];
            debug_assert_eq!(object.life, Life::Unshown, "an actor is concealed as a whole");
            object.life = Life::Arriving;
            self.columns[object.class.index()].occupy(object.row, (object.id, member));
            self.list_for_role(member);
        }
        self.predicted.population_changes += 1;
    }

    /// About how many bytes an object takes, apart from what its value points to.
    pub(crate) fn inline_bytes(&self, slot: Slot) -> usize {
        size_of::<(Object, Details)>() + self.members(slot).map_or(0, size_of_val)
    }

    /// Adds the default of an actor's type, with its static subobjects under `static_ids`.
    pub(crate) fn insert_copy(
        &mut self,
        id: NetId,
        class: TypeIndex,
        static_ids: &[NetId],
    ) -> Result<Slot, DecodeError> {
        let statics = self.static_subobjects(class);
        self.admit_actor(id, class, statics.declared.len(), static_ids)?;
        let slot = self.insert_actor(Some(id), class, None, Origin::Received);
        let mut ids = static_ids.iter().copied();
        self.insert_statics(slot, statics, || ids.next());
        Ok(slot)
    }

    /// Adds the default of a dynamic subobject's type.
    pub(crate) fn insert_part_copy(
        &mut self,
        parent: Slot,
        id: NetId,
        class: TypeIndex,
    ) -> Result<Slot, DecodeError> {
        self.admit(id, class, TypeKind::Subobject)?;
        if !self.has_room_for_copy_below(parent) {
            return Err(DecodeError::Exceeded(Limit::ReplicatedObjects));
        }
        let part = self.insert_part(parent, Some(id), class, None, Origin::Received);
        if self.objects[parent].life == Life::Unshown {
            self.conceal(part);
        }
        Ok(part)
    }

    /// Sets whether this client owns the actor and controls it. Returns whether either changed.
    #[inline]
    pub(in crate::world) fn set_copy_owner(
        &mut self,
        actor: Slot,
        owned: bool,
        autonomous: bool,
    ) -> bool {
        let details = self.objects.details_mut(actor);
        let owning_player = if owned { OwningPlayer::Local } else { OwningPlayer::Nobody };
        let has_changed =
            details.owning_player != owning_player || details.autonomous != autonomous;
        details.owning_player = owning_player;
        details.autonomous = autonomous;
        if has_changed {
            for member in self.subtree(actor).collect::<SmallVec<[Slot; 4]>>() {
                self.list_for_role(member);
            }
        }
        has_changed
    }

    /// The server has updated fields of this copy.
    #[inline]
    pub(crate) fn note_updated_fields(&mut self, copy: Place) {
        self.update_lists.note_fields(copy);
    }

    /// Makes the copy of a torn-off actor this client's own.
    pub(crate) fn adopt(&mut self, actor: Slot) {
        for member in self.subtree(actor).collect::<Vec<_>>() {
            self.objects.details_mut(member).origin = Origin::Spawned;
            self.list_for_role(member);
        }
        self.objects.details_mut(actor).torn_off = true;
    }
}
