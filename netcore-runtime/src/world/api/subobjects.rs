//! Adding, moving and finding subobjects.

use crate::wire::{NetId, NetRef, Slot};
use crate::world::World;
use crate::world::instance::Change;
use crate::world::store::{Life, MoveSubobjectError};
use crate::world::types::{Event, Replicate, Subobject};

impl World {
    /// Adds a subobject to an actor, or below another subobject. [`World::destroy`] removes it.
    ///
    /// One that a client adds stays on that client. If `parent` is gone, so is the result. Past
    /// 4,096 subobjects on one actor, or a depth of 32, it adds nothing and logs a warning.
    ///
    /// # Panics
    /// If the `Game` does not list the type.
    #[track_caller]
    pub fn add_subobject<T: Subobject>(&mut self, parent: impl Into<NetId>, value: T) -> NetRef<T> {
        match self.store.prepare_subobject(parent.into(), value) {
            Some(slot) => self.begin(slot).cast(),
            None => NetRef::default(),
        }
    }

    /// Gives a dynamic subobject another parent, in its own actor or in any other. It keeps its id,
    /// its values, its condition and the subobjects below it, and its `parent_changed` runs.
    ///
    /// A client that is sent both actors keeps its copy. For any other, the subobject comes or goes.
    /// A move between two actors flushes both, if they are dormant.
    ///
    /// # Errors
    /// If the move cannot be made. Nothing has changed then.
    pub fn move_subobject(
        &mut self,
        subobject: impl Into<NetId>,
        parent: impl Into<NetId>,
    ) -> Result<(), MoveSubobjectError> {
        let (part, parent) = self.store.check_move(subobject.into(), parent.into())?;
        let Some(old) = self.store.details(part).parent.filter(|&old| old != parent) else {
            return Ok(());
        };
        self.store.move_part(part, parent);
        self.announce_parent(part, self.store[old].id);
        // Its old actor may have been waiting for it, in order to end.
        self.run_waiting();
        Ok(())
    }

    /// Tells game code that a subobject has moved away from the parent `old`.
    pub(crate) fn announce_parent(&mut self, part: Slot, old: NetId) {
        if self.store[part].life == Life::Playing {
            self.instance.report(Change::Changed(self.store[part].id));
            self.fire(part, Event::ParentChanged(old));
        }
    }

    /// The first subobject of type `T` below `parent`, at any depth.
    pub fn subobject<T: Replicate>(&self, parent: impl Into<NetId>) -> Option<NetRef<T>> {
        let parent = self.store.find(parent.into())?;
        let part = self.store.first_part(parent, self.schema().index_of::<T>()?)?;
        Some(self.store[part].id.cast())
    }

    /// Every subobject of type `T` below `parent`, at any depth.
    pub fn subobjects<T: Replicate>(
        &self,
        parent: impl Into<NetId>,
    ) -> impl Iterator<Item = NetRef<T>> {
        let class = self.schema().index_of::<T>();
        let below = self
            .store
            .find(parent.into())
            .into_iter()
            .flat_map(|slot| self.store.subtree(slot).skip(1));
        below
            .filter(move |&part| Some(self.store[part].class) == class)
            .map(|part| self.store[part].id.cast())
    }

    /// The actor or subobject directly above a subobject.
    pub fn parent(&self, subobject: impl Into<NetId>) -> Option<NetId> {
        let parent = self.store.details(self.store.find(subobject.into())?).parent?;
        Some(self.store[parent].id)
    }

    /// The actor that a subobject is part of. For an actor, itself.
    pub fn actor_of(&self, object: impl Into<NetId>) -> Option<NetId> {
        self.store.find_actor(object.into()).map(|actor| self.store[actor].id)
    }
}
