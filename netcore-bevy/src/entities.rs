//! Which entity stands for which object, and what was last put on it.

use std::any::TypeId;
use std::collections::{BTreeSet, HashMap};

use bevy_ecs::prelude::*;
use netcore::NetId;

pub(crate) struct Entry {
    pub(crate) entity: Entity,
    pub(crate) rust_type: TypeId,
    pub(crate) is_locally_owned: bool,
    pub(crate) is_hidden: bool,
    /// Its location has never left the plane where `z` is zero.
    pub(crate) is_flat: bool,
    /// The actor that it is attached to, with the entity that that had.
    attachment: Option<(NetId, Option<Entity>)>,
}

#[derive(Resource, Default)]
pub(crate) struct NetEntities {
    entries: HashMap<NetId, Entry>,
    /// What is attached to each actor, which may come and go on a client.
    attached: HashMap<NetId, BTreeSet<NetId>>,
    /// The objects whose entities the app has despawned.
    pub(crate) lost: Vec<NetId>,
    /// The objects whose `Transform` the app has replaced.
    pub(crate) displaced: Vec<NetId>,
}

impl NetEntities {
    pub(crate) fn entity(&self, id: NetId) -> Option<Entity> {
        self.entries.get(&id).map(|entry| entry.entity)
    }

    pub(crate) fn get(&self, id: NetId) -> Option<&Entry> {
        self.entries.get(&id)
    }

    pub(crate) fn get_mut(&mut self, id: NetId) -> Option<&mut Entry> {
        self.entries.get_mut(&id)
    }

    /// Sorted, so that a run repeats.
    pub(crate) fn ids(&self) -> Vec<NetId> {
        let mut ids: Vec<_> = self.entries.keys().copied().collect();
        ids.sort_unstable();
        ids
    }

    pub(crate) fn insert(&mut self, id: NetId, entity: Entity, rust_type: TypeId) -> &mut Entry {
        let entry = Entry {
            entity,
            rust_type,
            is_locally_owned: false,
            is_hidden: false,
            is_flat: true,
            attachment: None,
        };
        self.entries.entry(id).insert_entry(entry).into_mut()
    }

    pub(crate) fn remove(&mut self, id: NetId) -> Option<Entity> {
        self.attach(id, None);
        self.entries.remove(&id).map(|entry| entry.entity)
    }

    /// The plugin removes an entry before it despawns the entity, so its own despawns do not count.
    pub(crate) fn note_loss(&mut self, id: NetId, entity: Entity) {
        if self.entity(id) == Some(entity) {
            self.remove(id);
            self.lost.push(id);
        }
    }

    /// Notes what an actor is attached to, and says whether that or its entity is news.
    pub(crate) fn attach(&mut self, id: NetId, parent: Option<NetId>) -> bool {
        let new = parent.map(|parent| (parent, self.entity(parent)));
        let Some(entry) = self.entries.get_mut(&id).filter(|entry| entry.attachment != new) else {
            return false;
        };
        if let Some((old, _)) = std::mem::replace(&mut entry.attachment, new)
            && let Some(siblings) = self.attached.get_mut(&old)
        {
            siblings.remove(&id);
            if siblings.is_empty() {
                self.attached.remove(&old);
            }
        }
        if let Some(parent) = parent {
            self.attached.entry(parent).or_default().insert(id);
        }
        true
    }

    pub(crate) fn attached_to(&self, parent: NetId) -> impl Iterator<Item = NetId> {
        self.attached.get(&parent).into_iter().flatten().copied()
    }
}
