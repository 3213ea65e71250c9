//! Moves a subobject, with those below it, to another parent.

use smallvec::SmallVec;

use super::Store;
use super::journal::Touch;
use super::objects::{Life, Origin};
use super::subobjects::{MAX_DEPTH, MAX_SUBOBJECTS};
use crate::limits::Limit;
use crate::wire::{DecodeError, NetId, Slot};

/// Why [`World::move_subobject`](crate::world::World::move_subobject) has moved nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MoveSubobjectError {
    /// The subobject is not in this world, or is ending.
    #[error("the subobject is gone or is ending; move it before its actor is destroyed")]
    Gone,
    /// The new parent is not in this world, or is ending.
    #[error("the new parent is gone or is ending")]
    ParentGone,
    /// The object is an actor.
    #[error("an actor has no parent; use `attach` or `set_owner`")]
    IsActor,
    /// The subobject is one of its actor's static ones.
    #[error("a static subobject stays with its actor; use `add_subobject` for one that moves")]
    IsStatic,
    /// The new parent is the subobject itself, or is below it.
    #[error("a subobject cannot be below itself; move the new parent out of it first")]
    Cycle,
    /// The new actor would have too many subobjects, or have them nested too deep.
    #[error("an actor has at most 4,096 subobjects, nested 32 deep; use a `NetVec` or more actors")]
    NoRoom,
    /// A client has tried to move a server's subobject, or to put a torn-off one into a server's actor.
    #[error("only the server can do that to a server's object; ask it with a `server` RPC")]
    NoAuthority,
}

impl Store {
    /// The slots of a subobject and its new parent, if game code may make that move.
    pub(in crate::world) fn check_move(
        &self,
        part: NetId,
        parent: NetId,
    ) -> Result<(Slot, Slot), MoveSubobjectError> {
        let find = |id| self.find(id).filter(|&slot| self[slot].life != Life::Ending);
        let part = find(part).ok_or(MoveSubobjectError::Gone)?;
        let parent = find(parent).ok_or(MoveSubobjectError::ParentGone)?;
        // Updates of a copy can name a torn-off subobject, which has a server's id.
        let is_torn_off_into_copy = || {
            !self.is_original(self[parent].actor)
                && self.subtree(part).any(|member| !self[member].id.is_local())
        };
        if self[part].actor != part && (!self.is_original(part) || is_torn_off_into_copy()) {
            return Err(MoveSubobjectError::NoAuthority);
        }
        self.check_place(part, parent, MAX_SUBOBJECTS, MAX_DEPTH)?;
        Ok((part, parent))
    }

    fn check_place(
        &self,
        part: Slot,
        parent: Slot,
        most_parts: usize,
        most_depth: usize,
    ) -> Result<(), MoveSubobjectError> {
        if self[part].actor == part {
            return Err(MoveSubobjectError::IsActor);
        }
        if self.details(part).is_static {
            return Err(MoveSubobjectError::IsStatic);
        }
        if self.path_to_actor(parent).any(|above| above == part) {
            return Err(MoveSubobjectError::Cycle);
        }
        let actor = self[parent].actor;
        let added = if self[part].actor == actor { 0 } else { self.subtree(part).count() };
        let below = |member| self.path_to_actor(member).take_while(|&it| it != part).count();
        let height = self.subtree(part).map(below).max().unwrap_or(0);
        if self.details(actor).parts.len() + added > most_parts
            || self.path_to_actor(parent).count() + height > most_depth
        {
            return Err(MoveSubobjectError::NoRoom);
        }
        Ok(())
    }

    /// The move has been checked.
    pub(in crate::world) fn move_part(&mut self, part: Slot, parent: Slot) {
        let subtree: SmallVec<[Slot; 4]> = self.subtree(part).collect();
        let from = self[part].actor;
        let to = self[parent].actor;
        for &member in &subtree {
            self.note_if_predictable(member);
            self.unlist_late_part(member);
        }
        self.unlist_parts(&subtree);
        self.objects.details_mut(part).parent = Some(parent);
        for &member in &subtree {
            self.objects.details_mut(member).parts.clear();
            self.list_part(self.details(member).parent.unwrap_or(parent), member);
            self.list_for_playback(self.place(member));
        }
        self.predicted.population_changes += 1;
        for actor in [from, to] {
            self.touch(actor, Touch::STRUCTURE | Touch::PART_MOVED);
            // A client gets both ends of a move at once, so neither may hold it back.
            if from != to {
                self.touch(actor, Touch::FLUSHED);
            }
        }
        if self.is_server {
            self.journal.moved.extend(subtree);
        }
    }

    /// On a client, makes a move that the server has made. Neither actor may be unshown, unless they
    /// are the same.
    pub(crate) fn move_copy(&mut self, part: Slot, parent: Slot) -> Result<(), DecodeError> {
        // A client also has its own subobjects, and those that are still to end.
        match self.check_place(part, parent, 4 * MAX_SUBOBJECTS, 3 * MAX_DEPTH) {
            Ok(()) => {}
            Err(MoveSubobjectError::NoRoom) => {
                return Err(DecodeError::Exceeded(Limit::ReplicatedObjects));
            }
            Err(_) => return Err(DecodeError::Invalid("a subobject's place")),
        }
        // This way the subobject is withheld afterwards if its new actor is, and only then.
        self.begin_server_events();
        self.move_part(part, parent);
        self.end_server_events();
        Ok(())
    }

    /// Makes a torn-off subobject a copy again, as the server has moved it to an actor that replicates.
    pub(crate) fn reclaim(&mut self, part: Slot) {
        self.objects.details_mut(part).origin = Origin::Received;
        self.list_for_role(part);
    }

    /// Moves the subobjects that have moved since the last send to `out`, in ascending order. Call it
    /// before the touches and the dead are drained.
    #[inline]
    pub(crate) fn drain_moves(&mut self, out: &mut Vec<Slot>) {
        if self.journal.moved.is_empty() {
            return;
        }
        // Calls may still need one that was destroyed before its parent moved, so it follows that.
        for at in 0..self.journal.dead.len() {
            let dead = self.journal.dead[at];
            let actor = self.path_to_actor(dead).last().unwrap_or(dead);
            if std::mem::replace(&mut self.objects[dead].actor, actor) != actor {
                self.journal.moved.push(dead);
            }
        }
        out.append(&mut self.journal.moved);
        out.sort_unstable();
        out.dedup();
    }
}
