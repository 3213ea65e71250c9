//! Copies a world over several frames, and ends up with the world as it is in the last of them.
//!
//! It goes in *rounds*. The first copies every actor, and each later one copies those again that have
//! changed since. A round that begins and ends in one step leaves nothing changed, and is the last. If
//! the rounds stop shrinking, the game writes as fast as they copy, so one is run without a pause.

use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::saver::Saver;
use super::scopes::{all_belongings, finish_world, is_of_world};
use super::{Position, SnapshotError, Taken, saved_layout};
use crate::wire::{NetId, Slot};
use crate::world::World;
use crate::world::store::{ChangedActors, Store, Watcher};

/// How many slots are copied between two looks at the clock.
const BATCH: usize = 8;

/// A snapshot of a world that is under way.
#[derive(Debug)]
pub struct Spread {
    watcher: Watcher,
    copier: Copier,
}

#[derive(Debug)]
struct Copier {
    saver: Saver,
    round: Vec<Slot>,
    /// How many of `round` are done.
    done: usize,
    /// By an actor's slot, one more than the place of its copy among the saved objects.
    copies: Vec<u32>,
    has_outdated: bool,
}

impl Spread {
    /// Copies nothing yet.
    pub fn start(world: &mut World) -> Result<Self, SnapshotError> {
        let saver = Saver::for_world(world)?;
        let slots = world.store().capacity();
        let round = (0..slots as u32).map(Slot).collect();
        let copier = Copier { saver, round, done: 0, copies: vec![0; slots], has_outdated: false };
        Ok(Self { watcher: world.store_mut().watch(), copier })
    }

    /// False for another world, or another map, than it started in.
    pub fn is_of(&self, world: &World) -> bool {
        world.store().is_watched_by(&self.watcher)
            && Arc::ptr_eq(&self.copier.saver.layout, &saved_layout(world))
    }

    /// Copies until `elapsed` reaches `budget`. If it returns true, call `finish` before the world changes.
    /// After an error, the next step tries the same actor again.
    pub fn step(
        &mut self,
        world: &World,
        budget: Duration,
        elapsed: &dyn Fn() -> Duration,
    ) -> Result<bool, SnapshotError> {
        let should_pause = &mut || elapsed() >= budget;
        let store = world.store();
        let belongings = all_belongings(store);
        let copier = &mut self.copier;
        let changed = &mut *self.watcher.changed();
        let was_done = copier.done == copier.round.len();
        if !copier.copy_round(store, &belongings, changed, should_pause)? {
            return Ok(false);
        }
        // The next round may have to run without a pause, so it should have most of a step.
        if !was_done && elapsed() >= budget / 4 {
            return Ok(false);
        }
        store.add_unsent_changes(changed);
        // An actor becomes a player's when its owner does, without any change to itself.
        for &actor in &belongings {
            changed.insert(actor);
        }
        let previous = std::mem::replace(&mut copier.round, changed.take()).len();
        copier.done = 0;
        let is_shrinking = copier.round.len() < previous - previous / 4;
        copier.copy_round(store, &belongings, changed, &mut || is_shrinking && should_pause())
    }

    /// The world as it is now.
    pub fn finish(self, world: &World) -> Taken {
        let Copier { mut saver, has_outdated, .. } = self.copier;
        if has_outdated {
            saver.saved.objects.retain(|object| object.id != NetId::default());
        }
        finish_world(saver, world, &all_belongings(world.store()))
    }
}

impl Copier {
    /// Returns whether the round is done.
    fn copy_round(
        &mut self,
        store: &Store,
        belongings: &FxHashSet<Slot>,
        changed: &mut ChangedActors,
        should_pause: &mut dyn FnMut() -> bool,
    ) -> Result<bool, SnapshotError> {
        while let Some(&slot) = self.round.get(self.done) {
            self.outdate(slot);
            changed.remove(slot);
            // The same map may have started again, with fewer slots.
            let is_actor = slot.index() < store.capacity()
                && store[slot].life.is_present()
                && store[slot].actor == slot;
            if is_actor && is_of_world(store, belongings, slot) {
                self.copy(store, slot)?;
            } else if belongings.contains(&slot) {
                // It may be the world's again by the last round.
                changed.insert(slot);
            }
            self.done += 1;
            if self.done.is_multiple_of(BATCH) && self.done < self.round.len() && should_pause() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn copy(&mut self, store: &Store, actor: Slot) -> Result<(), SnapshotError> {
        let place = self.saver.saved.objects.len();
        self.saver.add_actor(store, actor, None)?;
        if self.copies.len() <= actor.index() {
            self.copies.resize(actor.index() + 1, 0);
        }
        self.copies[actor.index()] = place as u32 + 1;
        Ok(())
    }

    /// Marks the copy of an actor and its subobjects for removal, if there is one.
    fn outdate(&mut self, actor: Slot) {
        let copy = self.copies.get_mut(actor.index()).map_or(0, std::mem::take);
        let Some(place) = copy.checked_sub(1) else { return };
        let objects = &mut self.saver.saved.objects[place as usize..];
        let parts = objects[1..].iter().take_while(|it| it.position != Position::Actor).count();
        for object in &mut objects[..=parts] {
            object.id = NetId::default();
        }
        self.has_outdated = true;
    }
}
