//! Tells a snapshot that is spread over frames which actors have changed since it copied them.
//!
//! A send clears the marks and touches, so they are noted here as they are drained. Without a watcher
//! that costs one test for each send.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::Store;
use super::objects::Objects;
use crate::wire::Slot;

/// A set of slots that hold an actor, or held one.
#[derive(Debug, Default)]
pub(in crate::world) struct ChangedActors {
    is_member: Vec<bool>,
    /// Has every member, and perhaps some that were removed.
    listed: Vec<Slot>,
}

impl ChangedActors {
    #[inline]
    pub(in crate::world) fn insert(&mut self, actor: Slot) {
        if self.is_member.len() <= actor.index() {
            self.is_member.resize(actor.index() + 1, false);
        }
        if !std::mem::replace(&mut self.is_member[actor.index()], true) {
            self.listed.push(actor);
        }
    }

    /// Returns whether it was a member.
    #[inline]
    pub(in crate::world) fn remove(&mut self, actor: Slot) -> bool {
        self.is_member.get_mut(actor.index()).is_some_and(std::mem::take)
    }

    /// Empties the set.
    pub(in crate::world) fn take(&mut self) -> Vec<Slot> {
        let mut members = std::mem::take(&mut self.listed);
        members.retain(|&actor| self.remove(actor));
        members
    }
}

/// The store holds it weakly, so dropping it ends the watch.
#[derive(Debug)]
pub(in crate::world) struct Watcher(Arc<Mutex<ChangedActors>>);

impl Watcher {
    pub(in crate::world) fn changed(&self) -> MutexGuard<'_, ChangedActors> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Debug, Default)]
pub(super) struct Watchers(Vec<Weak<Mutex<ChangedActors>>>);

impl Watchers {
    /// Notes the actors of the objects that `changed` gives.
    #[inline]
    pub(super) fn note<I: Iterator<Item = Slot>>(
        &mut self,
        objects: &Objects,
        changed: impl Fn() -> I,
    ) {
        self.0.retain(|watcher| {
            let Some(watcher) = watcher.upgrade().map(Watcher) else { return false };
            let mut actors = watcher.changed();
            for slot in changed() {
                actors.insert(objects[slot].actor);
            }
            true
        });
    }
}

impl Store {
    pub(in crate::world) fn watch(&mut self) -> Watcher {
        let changed = Arc::default();
        self.watchers.0.push(Arc::downgrade(&changed));
        Watcher(changed)
    }

    pub(in crate::world) fn is_watched_by(&self, watcher: &Watcher) -> bool {
        self.watchers.0.iter().any(|known| known.as_ptr() == Arc::as_ptr(&watcher.0))
    }

    /// Adds the actors whose changes the next send will drain, and those that a running callback may
    /// be changing.
    pub(in crate::world) fn add_unsent_changes(&self, actors: &mut ChangedActors) {
        let marked = self.marks.marked();
        let unsent = marked.iter().chain(self.journal.touched()).copied();
        let busy = self.objects.living().filter(|&slot| self.objects[slot].busy);
        for slot in unsent.chain(self.marks.set_aside_slots()).chain(busy) {
            actors.insert(self.objects[slot].actor);
        }
    }
}
