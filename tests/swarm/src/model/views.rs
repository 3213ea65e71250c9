//! What one client may have of one actor at one send, and what it does have.

use std::collections::BTreeMap;

use netcore::prelude::*;

use super::rules::{Onlooker, Sight};
use super::scene::Links;
use crate::breach::{Compared, ensure};
use crate::game::cast;
use crate::game::fields::{Field, Fields};

/// The model leaves open the last frames of a grace time, when news of a level arrives, and the one
/// send for which a reliable call keeps its target.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Relevancy {
    No,
    Perhaps,
    Yes,
}

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Standing {
    pub(crate) is_owned: bool,
    is_autonomous: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Shown {
    pub(super) fields: Fields,
    sights: Vec<Sight>,
    /// A subobject that was removed just before the send, which only a call takes to a client.
    pub(super) is_removed: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) struct View {
    pub(crate) relevancy: Relevancy,
    /// The client is between two maps.
    pub(super) is_gap: bool,
    pub(super) standing: Standing,
    pub(super) links: Links,
    /// Empty while the actor is not relevant.
    pub(super) objects: BTreeMap<NetId, Shown>,
}

impl View {
    pub(crate) fn new(onlooker: Onlooker<'_>, actor: NetId, relevancy: Relevancy) -> Self {
        let scene = onlooker.scene;
        let mut objects = BTreeMap::new();
        for (&id, object) in scene.objects.iter().filter(|(_, object)| object.actor == actor) {
            let most = onlooker.sight_of_object(id);
            if most != Sight::Hidden && relevancy != Relevancy::No {
                let sight = |field: &Field| onlooker.sight_of_field(object, field.cond).min(most);
                let fields = object.fields.clone();
                let sights = object.fields.iter().map(sight);
                let is_removed = object.is_removed;
                objects.insert(id, Shown { fields, sights: sights.collect(), is_removed });
            }
        }
        let facts = &scene.actors[&actor];
        let standing =
            Standing { is_owned: onlooker.owns(facts), is_autonomous: onlooker.controls(facts) };
        Self { relevancy, is_gap: false, standing, links: facts.links, objects }
    }

    pub(crate) fn gap(onlooker: Onlooker<'_>, actor: NetId) -> Self {
        Self { is_gap: true, ..Self::new(onlooker, actor, Relevancy::No) }
    }

    /// A level actor as every machine builds it.
    pub(crate) fn built(copy: &Replica) -> Self {
        let shown = |fields: &Fields| Shown {
            fields: fields.clone(),
            sights: vec![Sight::Current; fields.len()],
            is_removed: false,
        };
        let objects = copy.objects.iter().map(|(&id, fields)| (id, shown(fields))).collect();
        Self {
            relevancy: Relevancy::Perhaps,
            is_gap: false,
            standing: copy.standing,
            links: copy.links,
            objects,
        }
    }

    pub(super) fn sight(&self, id: NetId, index: usize) -> Sight {
        self.objects.get(&id).map_or(Sight::Hidden, |shown| shown.sights[index])
    }

    /// Whether every field that is kept current has the value of this view.
    pub(crate) fn agrees(&self, id: NetId, fields: &[Field]) -> Compared {
        let shown = self.objects.get(&id).ok_or_else(|| format!("{id} is not to be seen"))?;
        for ((ours, theirs), &sight) in shown.fields.iter().zip(fields).zip(&shown.sights) {
            let Field { name, value, .. } = ours;
            let is_right = sight != Sight::Current || ours == theirs;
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
}

impl Replica {
    pub(crate) fn read(world: &World, actor: NetId) -> Option<Self> {
        let mut objects = BTreeMap::from([(actor, cast::read(world, actor)?)]);
        for part in world.subobjects::<cast::Part>(actor) {
            objects.insert(part.id(), cast::read(world, part.id())?);
        }
        let (standing, is_torn_off) = Self::read_role(world, actor);
        Some(Self { standing, is_torn_off, links: Links::read(world, actor), objects })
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
            && world.subobjects::<cast::Part>(actor).count() + 1 == self.objects.len()
            && self.objects.iter().all(|(&id, fields)| cast::holds(world, id, fields))
    }
}
