//! Builds actors under the ids that a replay has for them. The game may have changed since, so a
//! level's actors and an actor's static subobjects are matched by type, in their order.

use std::collections::{BTreeMap, VecDeque};

use crate::schema::{Stored, TypeIndex, TypeKind};
use crate::wire::{NetId, Slot};
use crate::world::{ActorSettings, LevelIndex, Origin, World};

/// An actor by its id. Types are places in the schema.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RecordedActor {
    /// Its id.
    pub id: NetId,
    /// Its type.
    pub class: usize,
    /// The type and id of each of its static subobjects.
    pub statics: Vec<(usize, NetId)>,
}

/// The ids for one run of a level's builder.
#[derive(Debug, Default)]
pub struct RecordedIds {
    /// By type, each with whether to build it.
    roles: BTreeMap<usize, VecDeque<(RecordedActor, bool)>>,
    builds_scenery: bool,
    has_strangers: bool,
}

impl RecordedIds {
    /// With `builds_scenery`, actors that have no id here are built if they do not replicate.
    pub fn new(roles: impl Iterator<Item = (RecordedActor, bool)>, builds_scenery: bool) -> Self {
        let mut cast = Self { builds_scenery, ..Self::default() };
        roles.for_each(|role| cast.roles.entry(role.0.class).or_default().push_back(role));
        cast
    }

    /// After the run, whether the level had just these actors.
    pub fn fits(&self) -> bool {
        !self.has_strangers && self.roles.values().all(VecDeque::is_empty)
    }

    /// The actor's id, and its slot if it was built.
    pub(super) fn place(
        &mut self,
        world: &mut World,
        (class, actor, settings): (TypeIndex, Stored, ActorSettings),
        level: LevelIndex,
    ) -> (NetId, Option<Slot>) {
        let role = self.roles.get_mut(&class.index()).and_then(VecDeque::pop_front);
        self.has_strangers |= role.is_none();
        let (id, statics) = match role {
            Some((RecordedActor { id, statics, .. }, true)) if !world.contains(id) => {
                (Some(id), statics)
            }
            Some((identity, _)) => return (identity.id, None),
            None if self.builds_scenery && !settings.replicates => (None, Vec::new()),
            None => return (NetId::default(), None),
        };
        let slot = world.insert_actor(id, class, Some(actor), Origin::Placed);
        let details = world.objects.details_mut(slot);
        details.settings = settings;
        details.level = Some(level);
        world.insert_recorded_statics(slot, &statics);
        (world.objects[slot].id, Some(slot))
    }
}

impl World {
    /// Adds the default of an actor's type, unless its id is taken.
    pub(crate) fn insert_recorded_actor(
        &mut self,
        RecordedActor { id, class, statics }: &RecordedActor,
    ) -> Option<Slot> {
        let is_actor = self.schema().types().get(*class)?.kind == TypeKind::Actor;
        if !is_actor || self.contains(*id) || self.objects.is_full() {
            return None;
        }
        let slot = self.insert_actor(Some(*id), TypeIndex(*class as u16), None, Origin::Received);
        self.insert_recorded_statics(slot, statics);
        Some(slot)
    }

    /// A static subobject that is offered no id gets one of this machine's own.
    fn insert_recorded_statics(&mut self, actor: Slot, offered: &[(usize, NetId)]) {
        let statics = self.static_subobjects(self.objects[actor].class);
        let mut ids = Vec::new();
        for declared in &statics.declared {
            let class = self.schema().index_by_id(declared.type_id).map(TypeIndex::index);
            let is_free = |&&(of, id): &&(usize, NetId)| {
                Some(of) == class && !ids.contains(&Some(id)) && !self.contains(id)
            };
            ids.push(offered.iter().find(is_free).map(|&(_, id)| id));
        }
        let mut ids = ids.into_iter();
        self.insert_statics(actor, statics, || ids.next().flatten());
    }
}
