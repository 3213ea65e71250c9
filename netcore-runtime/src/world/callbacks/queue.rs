//! Running game code on an object.
//!
//! The object's value leaves its column for the length of a callback, which is how the callback can
//! have both `&mut self` and the world. Whatever needs that value meanwhile waits here.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;

use crate::wire::{NetId, Slot};
use crate::world::World;
use crate::world::store::Life;
use crate::world::types::{Ctx, EndPlay, Event, Replicate};

type Waiting = Box<dyn FnOnce(&mut World, Slot) + Send>;

#[derive(Default)]
pub(in crate::world) struct Callbacks {
    waiting: RefCell<WaitingWork>,
    /// Objects to destroy once nothing of theirs is running or waiting.
    doomed: Vec<(NetId, EndPlay)>,
}

/// A queue for each object, so that work for a busy object is never looked through.
#[derive(Default)]
struct WaitingWork {
    /// Each piece has a number, by the order in which all were queued. No queue is empty.
    queues: FxHashMap<NetId, VecDeque<(u64, Waiting)>>,
    /// The objects, by the number of the first piece in their queue.
    fronts: BTreeMap<u64, NetId>,
    last_number: u64,
}

impl WaitingWork {
    #[inline]
    fn is_empty(&self) -> bool {
        self.fronts.is_empty()
    }

    #[inline]
    fn has_any_for(&self, object: NetId) -> bool {
        !self.is_empty() && self.queues.contains_key(&object)
    }

    fn push(&mut self, object: NetId, work: Waiting) {
        self.last_number += 1;
        let queue = self.queues.entry(object).or_default();
        if queue.is_empty() {
            self.fronts.insert(self.last_number, object);
        }
        queue.push_back((self.last_number, work));
    }

    /// The oldest piece for an object that `is_free`.
    fn pop(&mut self, is_free: impl Fn(NetId) -> bool) -> Option<(NetId, Waiting)> {
        let object = self.fronts.values().copied().find(|&object| is_free(object))?;
        let queue = self.queues.get_mut(&object)?;
        let (number, work) = queue.pop_front()?;
        self.fronts.remove(&number);
        match queue.front() {
            Some(&(next, _)) => _ = self.fronts.insert(next, object),
            None => _ = self.queues.remove(&object),
        }
        Some((object, work))
    }
}

impl World {
    /// Lends out the object, a `T` that is not busy. Follow it with `run_waiting`.
    #[inline]
    pub(in crate::world) fn enter<T: Replicate, R>(
        &mut self,
        slot: Slot,
        caller: Option<NetId>,
        callback: impl FnOnce(&mut T, &mut Ctx<'_, T>) -> R,
    ) -> Option<R> {
        // The store's two halves are compiled once for a type, and not once for each callback.
        let (mut value, id) = self.store.lend::<T>(slot)?;
        let result = callback(&mut value, &mut Ctx::new(self, id, caller));
        self.store.take_back(slot, value);
        Some(result)
    }

    /// Runs a callback now, or as soon as the object is free.
    pub(crate) fn fire(&mut self, slot: Slot, event: Event) {
        let fire = self.store.catalog()[self.store[slot].class].fire;
        if self.must_wait(slot) {
            return self.wait(slot, Box::new(move |world, slot| fire(world, slot, event)));
        }
        fire(self, slot, event);
        self.run_waiting();
    }

    /// Whether the object is busy, or earlier work for it has yet to run.
    #[inline]
    pub(in crate::world) fn must_wait(&self, slot: Slot) -> bool {
        let object = &self.store[slot];
        object.busy || self.callbacks.waiting.borrow().has_any_for(object.id)
    }

    pub(in crate::world) fn wait(&self, slot: Slot, work: Waiting) {
        self.callbacks.waiting.borrow_mut().push(self.store[slot].id, work);
    }

    /// Destroys the object now, or behind what is running on it and its subobjects.
    pub(crate) fn end_when_free(&mut self, slot: Slot, reason: EndPlay) {
        if self.can_end(slot) {
            self.end(slot, reason);
            self.run_waiting();
            return;
        }
        // The list is short, as each entry has a callback running on it or below it.
        let id = self.store[slot].id;
        if self.callbacks.doomed.iter().all(|&(doomed, _)| doomed != id) {
            self.callbacks.doomed.push((id, reason));
        }
    }

    /// A subobject that is ending by itself finishes first, or those below it would miss their turn.
    fn can_end(&self, slot: Slot) -> bool {
        let is_ending = |member: Slot| self.store[member].life == Life::Ending;
        is_ending(slot)
            || self.store.subtree(slot).all(|member| !self.must_wait(member) && !is_ending(member))
    }

    /// Runs what was waiting for an object that is free now.
    #[inline]
    pub(in crate::world) fn run_waiting(&mut self) {
        if !self.callbacks.waiting.get_mut().is_empty() || !self.callbacks.doomed.is_empty() {
            self.run_all_waiting();
        }
    }

    #[inline(never)]
    fn run_all_waiting(&mut self) {
        while self.run_next_waiting() || self.end_next_doomed() {}
    }

    fn run_next_waiting(&mut self) -> bool {
        let store = &self.store;
        let is_free = |id| store.find(id).is_none_or(|slot| !store[slot].busy);
        let Some((id, work)) = self.callbacks.waiting.get_mut().pop(is_free) else { return false };
        if let Some(slot) = self.store.find(id) {
            work(self, slot);
        }
        true
    }

    fn end_next_doomed(&mut self) -> bool {
        let is_free = |id| self.store.find(id).is_none_or(|slot| self.can_end(slot));
        let Some(at) = self.callbacks.doomed.iter().position(|(id, _)| is_free(*id)) else {
            return false;
        };
        let (id, reason) = self.callbacks.doomed.remove(at);
        if let Some(slot) = self.store.find(id) {
            self.end(slot, reason);
        }
        true
    }
}
