//! Builds actors under the ids that a replay has for them. The game may have changed since, so a
//! level's actors and an actor's static subobjects are matched by type, in their order.

use std::collections::{BTreeMap, VecDeque};

use super::Store;
use super::levels::PlacedActor;
use super::links::Links;
use super::objects::Origin;
use crate::schema::{TypeIndex, TypeKind};
use crate::wire::{NetId, Slot};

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
    actors: BTreeMap<usize, VecDeque<(RecordedActor, bool)>>,
    builds_scenery: bool,
    has_unrecorded: bool,
}

impl RecordedIds {
    /// With `builds_scenery`, actors that have no id here are built if they do not replicate.
    pub fn new(actors: impl Iterator<Item = (RecordedActor, bool)>, builds_scenery: bool) -> Self {
        let mut ids = Self { builds_scenery, ..Self::default() };
        for (actor, is_built) in actors {
            ids.actors.entry(actor.class).or_default().push_back((actor, is_built));
        }
        ids
    }

    /// After the run, whether the level had just these actors.
    pub fn fits(&self) -> bool {
        !self.has_unrecorded && self.actors.values().all(VecDeque::is_empty)
    }

    /// Gives a level's actor the next recorded id of its type. Returns that id, and the actor's slot
    /// if it was built.
    pub(in crate::world) fn place(
        &mut self,
        store: &mut Store,
        actor: PlacedActor,
    ) -> (NetId, Option<Slot>) {
        let recorded = self.actors.get_mut(&actor.class.index()).and_then(VecDeque::pop_front);
        self.has_unrecorded |= recorded.is_none();
        let (id, statics) = match recorded {
            Some((RecordedActor { id, statics, .. }, true)) if !store.is_taken(id) => {
                (Some(id), statics)
            }
            Some((recorded, _)) => return (recorded.id, None),
            None if self.builds_scenery && !actor.settings.replicates => (None, Vec::new()),
            None => return (NetId::default(), None),
        };
        let slot = store.insert_placed(id, actor);
        store.insert_recorded_statics(slot, &statics);
        (store[slot].id, Some(slot))
    }
}

impl Store {
    /// Adds the default of an actor's type, unless its id is taken.
    pub(crate) fn insert_recorded_actor(&mut self, actor: &RecordedActor) -> Option<Slot> {
        let RecordedActor { id, class, statics } = actor;
        let is_actor = self.schema().types().get(*class)?.kind == TypeKind::Actor;
        if !is_actor || self.is_taken(*id) || self.objects.is_full() {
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
                Some(of) == class && !ids.contains(&Some(id)) && !self.is_taken(id)
            };
            ids.push(offered.iter().find(is_free).map(|&(_, id)| id));
        }
        let mut ids = ids.into_iter();
        self.insert_statics(actor, statics, || ids.next().flatten());
    }
}

/// An actor's ties to other actors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct Ties {
    /// The actor that owns it.
    pub owner: Option<NetId>,
    /// The actor that caused it.
    pub instigator: Option<NetId>,
    /// The actor that it is attached to.
    pub attached_to: Option<NetId>,
    /// The controller that possesses it.
    pub controller: Option<NetId>,
    /// The pawn that it possesses.
    pub pawn: Option<NetId>,
    /// Whether it is hidden.
    pub hidden: bool,
}

impl Ties {
    pub(crate) fn of(links: Links) -> Self {
        let Links { owner, instigator, attached_to, controller, pawn, hidden } = links;
        Self { owner, instigator, attached_to, controller, pawn, hidden }
    }

    pub(crate) fn links(self) -> Links {
        let Self { owner, instigator, attached_to, controller, pawn, hidden } = self;
        Links { owner, instigator, attached_to, controller, pawn, hidden }
    }
}

/// Why an object leaves a replay.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Removal {
    /// The server destroyed it.
    Destroyed,
    /// It lives on, but is now for some players only.
    NoLongerRelevant,
    /// The server left it to each machine.
    TornOff,
    /// The server unloaded its level.
    Unloaded,
}
