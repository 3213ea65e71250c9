//! Sorts out what has happened since the entities were last brought up to date.

use netcore::{Change, EndPlay, NetId};

use crate::entities::NetEntities;
use crate::instance::Running;
use crate::messages::Removed;

#[derive(Default)]
pub(super) struct PendingChanges {
    /// Their entries are gone already, so an object that came back counts as new.
    pub(super) removed: Vec<Removed>,
    /// Objects that may need an entity.
    pub(super) spawned: Vec<NetId>,
    /// Objects with an entity that the feed says have changed, each once.
    pub(super) changed: Vec<NetId>,
    /// Objects whose entities may be out of date.
    pub(super) stale: Vec<NetId>,
    /// What is about no one object.
    pub(super) others: Vec<Change>,
}

impl PendingChanges {
    pub(super) fn gather(running: &mut Running, entities: &mut NetEntities) -> Self {
        let mut changes = Self { spawned: std::mem::take(&mut entities.lost), ..Self::default() };
        destroy_own(running.instance.world(), &changes.spawned);

        let mut has_overflowed = false;
        for change in running.drain_changes() {
            match change {
                Change::Spawned(id) => changes.spawned.push(id),
                Change::Changed(id) => changes.changed.push(id),
                Change::Removed(id, reason) => changes.remove(entities, id, reason),
                Change::Overflowed => has_overflowed = true,
                other => changes.others.push(other),
            }
        }
        let world = running.instance.world_ref();
        if has_overflowed {
            changes.compare_all(world, entities);
        }
        changes.changed.sort_unstable();
        changes.changed.dedup();
        changes.changed.retain(|&id| entities.get(id).is_some());
        changes.stale = world.written_objects();
        changes.stale.extend(entities.displaced.drain(..).chain(changes.changed.iter().copied()));
        changes
    }

    fn remove(&mut self, entities: &mut NetEntities, id: NetId, reason: EndPlay) {
        if let Some(entity) = entities.remove(id) {
            self.removed.push(Removed { entity, reason });
        }
    }

    /// Takes everything for changed. Why an object went is not known, so none is said to be destroyed.
    fn compare_all(&mut self, world: &netcore::World, entities: &mut NetEntities) {
        self.changed = entities.ids();
        for id in entities.ids() {
            let rust_type = world.type_of(id).map(|info| info.rust_type());
            if rust_type != entities.get(id).map(|entry| entry.rust_type) {
                self.remove(entities, id, EndPlay::NoLongerRelevant);
            }
        }
        self.spawned.extend(world.objects());
    }
}

/// Actors go first, as a static subobject can go only with its actor.
fn destroy_own(world: &mut netcore::World, lost: &[NetId]) {
    let (actors, parts): (Vec<NetId>, Vec<NetId>) =
        lost.iter().partition(|&&id| world.parent(id).is_none());
    for id in actors.into_iter().chain(parts) {
        if world.has_authority(id) {
            world.destroy(id);
        }
    }
}
