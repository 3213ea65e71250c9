//! Which fields with a notify hold which ids, so that the notify can run again when a target arrives.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::wire::{Encoder, NetId, Slot};
use crate::world::World;

/// An object, and the index of one of its fields.
pub(crate) type Watcher = (NetId, usize);

/// About what it takes to watch one id in one field.
const WATCH_BYTES: usize = 256;

#[derive(Debug, Default)]
struct Watched {
    targets: Vec<NetId>,
    /// A collection's targets are only added to, until there are this many.
    recount_at: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Watches {
    by_target: FxHashMap<NetId, BTreeSet<Watcher>>,
    by_watcher: FxHashMap<Watcher, Watched>,
    /// The targets of all watchers.
    count: usize,
}

impl Watches {
    /// About how much memory it takes.
    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.count.saturating_mul(WATCH_BYTES)
    }

    /// A field has a new value. For a collection, `added` has the ids of its new elements.
    pub(crate) fn update(
        &mut self,
        world: &World,
        slot: Slot,
        index: usize,
        mut added: Vec<NetId>,
        scratch: &mut Encoder,
    ) {
        let watcher = (world.store()[slot].id, index);
        let field = &world.store().type_at(slot).fields[index];
        let is_full = |watched: &Watched| watched.targets.len() + added.len() >= watched.recount_at;
        if field.codec.collection.is_none() || self.by_watcher.get(&watcher).is_none_or(is_full) {
            let Some(object) = world.store().members(slot) else { return };
            self.forget(watcher);
            field.encode_exact(field.get(object), scratch);
            added.clone_from(&scratch.refs);
            self.by_watcher
                .insert(watcher, Watched { targets: Vec::new(), recount_at: 2 * added.len() + 64 });
        }
        added.retain(|&target| self.by_target.entry(target).or_default().insert(watcher));
        self.count += added.len();
        self.by_watcher.entry(watcher).or_default().targets.append(&mut added);
    }

    pub(crate) fn forget(&mut self, watcher: Watcher) {
        for target in
            self.by_watcher.remove(&watcher).map(|watched| watched.targets).unwrap_or_default()
        {
            self.count -= 1;
            if self
                .by_target
                .get_mut(&target)
                .is_some_and(|watchers| watchers.remove(&watcher) && watchers.is_empty())
            {
                self.by_target.remove(&target);
            }
        }
    }

    /// The fields that hold any of `arrived`, each with which of them, sorted.
    pub(crate) fn waiting_for(&self, arrived: &mut [NetId]) -> BTreeMap<Watcher, Vec<NetId>> {
        let mut waiting = BTreeMap::<_, Vec<_>>::new();
        if !self.by_target.is_empty() {
            arrived.sort_unstable();
            for target in &*arrived {
                for &watcher in self.by_target.get(target).into_iter().flatten() {
                    waiting.entry(watcher).or_default().push(*target);
                }
            }
        }
        waiting
    }
}
