//! Moves a subobject's copy to the parent that a record or a replay gives it.

use smallvec::SmallVec;

use super::ClientReplicator;
use crate::wire::{DecodeError, Slot};
use crate::world::{Life, World};

impl ClientReplicator {
    /// Moves `part` with all that is below it. Returns the actors whose events must not wait to be
    /// shown any longer, as later calls on the subobject would pass them.
    pub(super) fn move_part(
        &mut self,
        world: &mut World,
        part: Slot,
        parent: Slot,
    ) -> Result<SmallVec<[Slot; 2]>, DecodeError> {
        let from = world.store()[part].actor;
        let to = world.store()[parent].actor;
        let old_parent = world.store().details(part).parent.map(|old| world.store()[old].id);
        let mut early = SmallVec::new();
        // An actor is concealed as a whole, and a subobject that has begun is never concealed again.
        if from != to {
            early.extend([from, to].into_iter().filter(|&actor| self.reveal_actor(world, actor)));
        }
        world.store_mut().move_copy(part, parent)?;
        // Game code has never seen the old parent of a subobject that has yet to begin.
        if !matches!(world.store()[part].life, Life::Arriving | Life::Unshown) {
            self.moved.entry(world.store()[part].id).or_insert(old_parent.unwrap_or_default());
        }
        if from == to {
            return Ok(early);
        }
        for member in world.store().subtree(part).collect::<SmallVec<[Slot; 4]>>() {
            if world.store().is_original(member) && !world.store()[member].id.is_local() {
                world.store_mut().reclaim(member);
                self.init_replica(world, member);
                self.watch_references(world, member);
                self.count_object(world, member);
            }
        }
        let has_left = |id| {
            world.store().find_with_unshown(id).is_some_and(|it| world.store()[it].actor != from)
        };
        if self.shown.called(from).any(has_left) {
            early.push(from);
        }
        Ok(early)
    }

    /// Has the copies from `part` down end in this frame, unless they are listed again.
    pub(super) fn unlist_subtree(&mut self, world: &World, part: Slot) {
        for member in world.store().subtree(part) {
            if !world.store().is_original(member) {
                self.replicas[member].is_unlisted = true;
            }
        }
    }

    /// Runs `parent_changed` for this frame's moves.
    #[inline]
    pub(super) fn announce_moves(&mut self, world: &mut World) {
        while let Some((id, old)) = self.moved.pop_first() {
            if let Some(part) = world.store().find(id).filter(|_| world.parent(id) != Some(old)) {
                world.announce_parent(part, old);
            }
        }
    }
}
