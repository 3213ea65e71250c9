//! Which entity stands for which object, and what was last put on it.

use std::any::TypeId;
use std::collections::BTreeSet;

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use netcore::{EndPlay, NetId};
use rustc_hash::FxHashMap;

use crate::messages::Removed;
use crate::replicated::ActorKind;

pub(crate) struct Entry {
    pub(crate) entity: Entity,
    pub(crate) rust_type: TypeId,
    /// `Some` for the actor of a replicated entity.
    pub(crate) kind: Option<&'static ActorKind>,
    pub(crate) is_locally_owned: bool,
    pub(crate) is_hidden: bool,
    /// Its location has never left the plane where `z` is zero.
    pub(crate) is_flat: bool,
    /// The actor that it is attached to, with the entity that that had.
    attachment: Option<(NetId, Option<Entity>)>,
}

#[derive(Resource, Default)]
pub(crate) struct NetEntities {
    entries: FxHashMap<NetId, Entry>,
    by_entity: EntityHashMap<(NetId, Option<&'static ActorKind>)>,
    /// Entities whose objects have ended, and which wait for the calls on them to be observed.
    departing: Vec<Removed>,
    departing_by_id: FxHashMap<NetId, Entity>,
    /// The entries that have come or gone since the last mirror.
    pub(crate) turnover: Vec<(NetId, Entity)>,
    /// The entities whose next `Transform` is a jump.
    teleports: EntityHashSet,
    /// What is attached to each actor, which may come and go on a client.
    attached: FxHashMap<NetId, BTreeSet<NetId>>,
    /// The objects whose entities the app has despawned.
    pub(crate) lost: Vec<NetId>,
    /// The objects whose `Transform` the app has replaced.
    pub(crate) displaced: Vec<NetId>,
}

impl NetEntities {
    pub(crate) fn entity(&self, id: NetId) -> Option<Entity> {
        self.entries.get(&id).map(|entry| entry.entity)
    }

    pub(crate) fn entity_or_departing(&self, id: NetId) -> Option<Entity> {
        self.entity(id).or_else(|| self.departing_entity(id))
    }

    pub(crate) fn departing_entity(&self, id: NetId) -> Option<Entity> {
        self.departing_by_id.get(&id).copied()
    }

    pub(crate) fn id(&self, entity: Entity) -> Option<NetId> {
        self.by_entity.get(&entity).map(|&(id, _)| id)
    }

    /// The actor of a replicated entity.
    #[inline]
    pub(crate) fn replicated(&self, entity: Entity) -> Option<(NetId, &'static ActorKind)> {
        self.by_entity.get(&entity).and_then(|&(id, kind)| Some((id, kind?)))
    }

    #[inline]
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

    /// `kind` is `Some` for the actor of a replicated entity.
    pub(crate) fn insert(
        &mut self,
        id: NetId,
        entity: Entity,
        rust_type: TypeId,
        kind: Option<&'static ActorKind>,
    ) -> &mut Entry {
        self.by_entity.insert(entity, (id, kind));
        self.turnover.push((id, entity));
        let entry = Entry {
            entity,
            rust_type,
            kind,
            is_locally_owned: false,
            is_hidden: false,
            is_flat: true,
            attachment: None,
        };
        self.entries.entry(id).insert_entry(entry).into_mut()
    }

    pub(crate) fn remove(&mut self, id: NetId) {
        self.attach(id, None);
        if let Some(Entry { entity, .. }) = self.entries.remove(&id) {
            self.by_entity.remove(&entity);
            self.take_teleport(entity);
            self.turnover.push((id, entity));
        }
    }

    pub(crate) fn depart(&mut self, id: NetId, entity: Entity, reason: EndPlay) {
        self.departing.push(Removed { entity, reason });
        self.departing_by_id.insert(id, entity);
    }

    pub(crate) fn take_departing(&mut self) -> Vec<Removed> {
        self.departing_by_id.clear();
        std::mem::take(&mut self.departing)
    }

    pub(crate) fn note_teleport(&mut self, entity: Entity) {
        if self.replicated(entity).is_some() {
            self.teleports.insert(entity);
        }
    }

    #[inline]
    pub(crate) fn take_teleport(&mut self, entity: Entity) -> bool {
        !self.teleports.is_empty() && self.teleports.remove(&entity)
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
