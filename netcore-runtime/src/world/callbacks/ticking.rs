//! The callbacks of every frame: `tick` and `pre_replication`.
//!
//! A type's default says so the first time that it runs, and the type is skipped from then on.

use std::any::TypeId;
use std::collections::BTreeSet;

use std::time::Duration;

use rustc_hash::FxHashSet;

use super::HookPoint;
use crate::schema::{TypeIndex, TypeKind};
use crate::wire::{NetId, Slot};
use crate::world::World;
use crate::world::types::{Event, Hook};

pub(in crate::world) struct Ticking {
    /// For each type and [`Hook`], whether the type is known to have the default.
    defaults: Vec<[bool; 2]>,
    /// The objects whose `pre_replication` may be due. One that sleeps drops out until it is written
    /// or touched.
    awake: BTreeSet<NetId>,
    /// The objects that are about to be called.
    pub(super) queue: Vec<NetId>,
    /// Space for the sets of actors that `run_pre_replication` keeps.
    actors: FxHashSet<Slot>,
}

impl Ticking {
    pub(in crate::world) fn new(types: usize) -> Self {
        Self {
            defaults: vec![[false; 2]; types],
            awake: BTreeSet::new(),
            queue: Vec::new(),
            actors: FxHashSet::default(),
        }
    }

    fn note_default(&mut self, class: TypeIndex, hook: Hook) {
        self.defaults[class.index()][hook as usize] = true;
    }

    fn is_default(&self, class: TypeIndex, hook: Hook) -> bool {
        self.defaults[class.index()][hook as usize]
    }
}

impl World {
    /// Notes that a type has the default of `hook`, if the game lists it as this `kind`.
    pub(in crate::world) fn note_default_hook(&mut self, of: TypeId, kind: TypeKind, hook: Hook) {
        let schema = self.schema();
        if let Some(class) = schema.index_by_id(of).filter(|&class| schema[class].kind == kind) {
            self.ticking.note_default(class, hook);
        }
    }

    /// Ticks the objects that are in the world now: by type, in the order of registration.
    pub(crate) fn tick_objects(&mut self, dt: Duration) {
        for &class in &self.store.catalog().tick_order {
            if !self.ticking.is_default(class, Hook::Tick) {
                self.ticking.queue.extend(self.store.ids_of(class));
            }
        }
        self.run_queued(Hook::Tick, Event::Tick(dt), |_, _| true);
    }

    /// Runs `pre_replication` on the objects of each replicating actor that `is_due` or was written.
    /// Of the actors that sleep, only those that were written or touched are asked about.
    pub(crate) fn run_pre_replication(&mut self, is_due: impl Fn(&World, Slot) -> bool) {
        const HOOK: Hook = Hook::PreReplication;
        self.store.touch_regrouped();
        let may_have_hook = |&class: &TypeIndex| {
            !self.ticking.is_default(class, HOOK) && self.store.has_ever_held(class)
        };
        if !self.store.catalog().tick_order.iter().any(may_have_hook) {
            return self.run_hooks(HookPoint::BeforeSend);
        }
        let has_hook =
            |world: &World, slot| !world.ticking.is_default(world.store[slot].class, HOOK);
        let mut awake = std::mem::take(&mut self.ticking.awake);
        let mut actors = std::mem::take(&mut self.ticking.actors);
        for &slot in self.store.marked().iter().chain(self.store.touched()) {
            let actor = self.store[slot].actor;
            if actors.insert(actor) {
                let members = self.store.subtree(actor).filter(|&member| has_hook(self, member));
                awake.extend(members.map(|member| self.store[member].id));
            }
        }
        self.ticking.queue.extend(&awake);

        // A call or a client's arrival can have any write captured out of turn, and the callback
        // may be what keeps that write secret. Callbacks write too, so the list of marks grows.
        actors.clear();
        let mut marks_seen = 0;
        self.run_queued(HOOK, Event::PreReplication, |world, slot| {
            let marked = world.store.marked();
            let written = marked[marks_seen..].iter().filter(|&&it| world.store.marks_of(it) != 0);
            actors.extend(written.map(|&it| world.store[it].actor));
            marks_seen = marked.len();
            let actor = world.store[slot].actor;
            world.store.replicates_at(actor) && (actors.contains(&actor) || is_due(world, actor))
        });
        actors.clear();
        self.ticking.actors = actors;

        let is_awake = |actor| {
            self.store.replicates_at(actor) && !self.store.details(actor).settings.is_dormant()
        };
        awake.retain(|&id| {
            self.store
                .find(id)
                .is_some_and(|slot| has_hook(self, slot) && is_awake(self.store[slot].actor))
        });
        self.ticking.awake = awake;
        self.run_hooks(HookPoint::BeforeSend);
    }

    fn run_queued(
        &mut self,
        hook: Hook,
        event: Event,
        mut is_wanted: impl FnMut(&World, Slot) -> bool,
    ) {
        let mut queue = std::mem::take(&mut self.ticking.queue);
        for id in queue.drain(..) {
            let Some(slot) = self.store.find(id) else { continue };
            if !self.ticking.is_default(self.store[slot].class, hook) && is_wanted(self, slot) {
                self.fire(slot, event);
            }
        }
        self.ticking.queue = queue;
    }
}
