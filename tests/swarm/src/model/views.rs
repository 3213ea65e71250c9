//! What one client may have of one actor at one send, and what it does have.

use std::collections::BTreeMap;

use netcore::prelude::*;

use super::rules::{AudienceRules, Visibility};
use super::server::Links;
use crate::breach::{Compared, ensure};
use crate::game::fields::{Field, Fields};
use crate::game::types;

/// Whether an actor is relevant to a client. The model says `Perhaps` where it cannot know: in the
/// last frames of a grace time, while the client's report of a loaded level is in flight, and in
/// the one send for which a reliable call keeps its target relevant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Relevancy {
    No,
    Perhaps,
    Yes,
}

/// Whether a client owns an actor, and whether it controls it.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Standing {
    pub(crate) is_owned: bool,
    is_autonomous: bool,
}

/// One object of a view, with what the client gets of each field.
#[derive(Debug, PartialEq)]
pub(crate) struct ObjectView {
    pub(super) fields: Fields,
    pub(super) parent: Option<NetId>,
    visibilities: Vec<Visibility>,
    /// A subobject that was removed just before the send, which reaches a client only with a call.
    pub(super) is_removed: bool,
}

/// What one client may have of one actor at one send.
#[derive(Debug, PartialEq)]
pub(crate) struct View {
    pub(crate) relevancy: Relevancy,
    /// The client is between two maps.
    pub(super) is_gap: bool,
    pub(super) standing: Standing,
    pub(super) links: Links,
    /// Empty while the actor is not relevant.
    pub(super) objects: BTreeMap<NetId, ObjectView>,
}

impl View {
    pub(crate) fn new(rules: AudienceRules<'_>, actor: NetId, relevancy: Relevancy) -> Self {
        let server_model = rules.server_model;
        let mut objects = BTreeMap::new();
        for (&id, object) in server_model.objects.iter().filter(|(_, object)| object.actor == actor)
        {
            let most = rules.object_visibility(id);
            if most != Visibility::Hidden && relevancy != Relevancy::No {
                let visibility =
                    |field: &Field| rules.field_visibility(object, field.cond).min(most);
                let fields = object.fields.clone();
                let visibilities = object.fields.iter().map(visibility);
                let is_removed = object.is_removed;
                objects.insert(
                    id,
                    ObjectView {
                        fields,
                        parent: object.parent,
                        visibilities: visibilities.collect(),
                        is_removed,
                    },
                );
            }
        }
        let actor_model = &server_model.actors[&actor];
        let standing = Standing {
            is_owned: rules.owns(actor_model),
            is_autonomous: rules.controls(actor_model),
        };
        Self { relevancy, is_gap: false, standing, links: actor_model.links, objects }
    }

    pub(crate) fn gap(rules: AudienceRules<'_>, actor: NetId) -> Self {
        Self { is_gap: true, ..Self::new(rules, actor, Relevancy::No) }
    }

    /// A level actor as every machine builds it.
    pub(crate) fn built(copy: &Replica) -> Self {
        let shown = |id, fields: &Fields| ObjectView {
            fields: fields.clone(),
            parent: copy.parents.get(&id).copied(),
            visibilities: vec![Visibility::Current; fields.len()],
            is_removed: false,
        };
        let objects = copy.objects.iter().map(|(&id, fields)| (id, shown(id, fields))).collect();
        Self {
            relevancy: Relevancy::Perhaps,
            is_gap: false,
            standing: copy.standing,
            links: copy.links,
            objects,
        }
    }

    pub(super) fn visibility(&self, id: NetId, index: usize) -> Visibility {
        self.objects.get(&id).map_or(Visibility::Hidden, |shown| shown.visibilities[index])
    }

    /// Whether the client is sent this value of the field at `index`.
    pub(super) fn shows(&self, id: NetId, index: usize, field: &Field) -> bool {
        self.visibility(id, index) != Visibility::Hidden
            && self.objects[&id].fields[index] == *field
    }

    /// Whether every field that is kept current has the value of this view.
    pub(crate) fn agrees(&self, id: NetId, fields: &[Field]) -> Compared {
        let shown = self.objects.get(&id).ok_or_else(|| format!("{id} is not to be seen"))?;
        for ((ours, theirs), &visibility) in
            shown.fields.iter().zip(fields).zip(&shown.visibilities)
        {
            let Field { name, value, .. } = ours;
            let is_right = visibility != Visibility::Current || ours == theirs;
            ensure!(is_right, "`{name}` of {id} is {:?}, not {value:?}", theirs.value);
        }
        Ok(())
    }
}

/// A client's copy of an actor.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Replica {
    pub(crate) standing: Standing,
    pub(crate) is_torn_off: bool,
    pub(super) links: Links,
    pub(crate) objects: BTreeMap<NetId, Fields>,
    pub(super) parents: BTreeMap<NetId, NetId>,
}

impl Replica {
    pub(crate) fn read(world: &World, actor: NetId) -> Option<Self> {
        let mut objects = BTreeMap::from([(actor, types::read(world, actor)?)]);
        for part in world.subobjects::<types::Part>(actor) {
            objects.insert(part.id(), types::read(world, part.id())?);
        }
        let (standing, is_torn_off) = Self::read_role(world, actor);
        let parents = objects.keys().filter_map(|&id| Some((id, world.parent(id)?))).collect();
        Some(Self { standing, is_torn_off, links: Links::read(world, actor), objects, parents })
    }

    fn read_role(world: &World, actor: NetId) -> (Standing, bool) {
        let role = world.role(actor);
        let is_owned = world.is_locally_owned(actor);
        let standing = Standing { is_owned, is_autonomous: role == NetRole::AutonomousProxy };
        (standing, role == NetRole::Authority && !world.is_server())
    }

    /// Whether `read` would give this again.
    pub(crate) fn is_current(&self, world: &World, actor: NetId) -> bool {
        Self::read_role(world, actor) == (self.standing, self.is_torn_off)
            && Links::read(world, actor) == self.links
            && world.subobjects::<types::Part>(actor).count() + 1 == self.objects.len()
            && self.parents.iter().all(|(&id, &parent)| world.parent(id) == Some(parent))
            && self.objects.iter().all(|(&id, fields)| types::holds(world, id, fields))
    }
}
