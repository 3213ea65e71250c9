//! The server's world as plain data. An object that dies stays as it was until the next send.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use netcore::prelude::*;

use super::cast::{self, Fields};

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(super) enum Reach {
    #[default]
    ByRules,
    Everyone,
    Owner,
    Group,
}

/// An actor's settings, which the library does not let anyone read back.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(super) struct Settings {
    pub(super) is_local: bool,
    pub(super) reach: Reach,
    pub(super) follows_owner: bool,
    pub(super) is_kept: bool,
    pub(super) collides: bool,
    pub(super) has_physics: bool,
    pub(super) dormancy: Dormancy,
    pub(super) manual_flush: bool,
    pub(super) cull_distance: Option<f32>,
    /// The greatest and the least update rate.
    pub(super) rates: Option<(f32, f32)>,
}

impl Settings {
    pub(super) fn build(self) -> ActorSettings {
        let (hz, min_hz) = self.rates.unwrap_or((100.0, 100.0));
        let settings = ActorSettings::new()
            .replicates(!self.is_local)
            .collides(self.collides)
            .replicates_physics(self.has_physics)
            .dormancy(self.dormancy)
            .cull_distance(self.cull_distance.unwrap_or(15_000.0))
            .update_hz(hz)
            .min_update_hz(min_hz);
        let settings = match self.reach {
            Reach::ByRules => settings,
            Reach::Everyone => settings.always_relevant(),
            Reach::Owner => settings.only_relevant_to_owner(),
            Reach::Group => settings.only_relevant_to_group(),
        };
        let settings = if self.follows_owner { settings.use_owner_relevancy() } else { settings };
        let settings = if self.is_kept { settings.keep_out_of_view() } else { settings };
        if self.manual_flush { settings.manual_flush() } else { settings }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(super) struct Links {
    pub(super) owner: Option<NetId>,
    pub(super) instigator: Option<NetId>,
    pub(super) parent: Option<NetId>,
    pub(super) controller: Option<NetId>,
    pub(super) is_hidden: bool,
}

impl Links {
    pub(super) fn read(world: &World, actor: NetId) -> Self {
        Self {
            owner: world.owner(actor),
            instigator: world.instigator(actor),
            parent: world.attached_to(actor),
            controller: world.controller_of(actor),
            is_hidden: world.is_hidden(actor),
        }
    }
}

/// The fields and switches of an actor or a subobject.
#[derive(Debug)]
pub(super) struct Object {
    /// The number of the move that made it, which stays the same while a failure is shrunk.
    pub(super) birth: u64,
    pub(super) actor: NetId,
    pub(super) parent: Option<NetId>,
    pub(super) is_static: bool,
    pub(super) is_dying: bool,
    /// It died while its actor lived on.
    pub(super) is_removed: bool,
    pub(super) fields: Fields,
    pub(super) cond: Cond,
    pub(super) is_custom_on: bool,
    pub(super) dynamic_cond: Cond,
    pub(super) groups: BTreeSet<Group>,
}

#[derive(Debug, Default)]
pub(super) struct Facts {
    pub(super) settings: Settings,
    pub(super) links: Links,
    /// The controller at the top of its chain of owners.
    pub(super) holder: Option<NetId>,
    pub(super) location: Option<Vec3>,
    pub(super) is_autonomous: bool,
    pub(super) is_placed: bool,
    pub(super) is_streamed: bool,
    pub(super) forced_at: Option<Duration>,
    pub(super) flushed_at: Option<Duration>,
}

#[derive(Debug, Default)]
pub(super) struct Player {
    pub(super) groups: BTreeSet<Group>,
    pub(super) view_target: Option<NetId>,
}

#[derive(Debug, Default)]
pub(super) struct Scene {
    pub(super) objects: BTreeMap<NetId, Object>,
    pub(super) actors: BTreeMap<NetId, Facts>,
    /// By controller. Those who have left stay.
    pub(super) players: BTreeMap<NetId, Player>,
    /// The send that tore off each actor.
    pub(super) tear_offs: BTreeMap<NetId, Duration>,
}

impl Scene {
    pub(super) fn add_actor(&mut self, world: &World, actor: NetId, birth: u64, facts: Facts) {
        self.actors.insert(actor, facts);
        self.add_object(world, actor, birth);
        for (index, part) in world.subobjects::<cast::Part>(actor).enumerate() {
            let object = self.add_object(world, part.id(), birth + 1 + index as u64);
            object.is_static = true;
            object.cond = if object.parent == Some(actor) { Cond::None } else { Cond::OwnerOnly };
        }
    }

    pub(super) fn add_object(&mut self, world: &World, id: NetId, birth: u64) -> &mut Object {
        self.objects.entry(id).or_insert(Object {
            birth,
            actor: world.actor_of(id).unwrap(),
            parent: world.parent(id),
            is_static: false,
            is_dying: false,
            is_removed: false,
            fields: cast::read(world, id).unwrap(),
            cond: Cond::None,
            is_custom_on: true,
            dynamic_cond: Cond::None,
            groups: BTreeSet::new(),
        })
    }

    pub(super) fn object(&mut self, id: NetId) -> &mut Object {
        self.objects.get_mut(&id).unwrap()
    }

    pub(super) fn facts(&mut self, actor: NetId) -> &mut Facts {
        self.actors.get_mut(&actor).unwrap()
    }

    /// Reads the links of the living, and notes who has died.
    pub(super) fn refresh(&mut self, world: &World) {
        for controller in world.controllers() {
            self.players.entry(controller.id()).or_default();
        }
        for (&id, object) in self.objects.iter_mut().filter(|(_, object)| !object.is_dying) {
            object.is_dying = !world.contains(id);
            object.is_removed = object.is_dying && world.contains(object.actor);
        }
        for (&actor, facts) in self.actors.iter_mut().filter(|(id, _)| world.contains(**id)) {
            let top = std::iter::successors(Some(actor), |&below| world.owner(below)).last();
            facts.holder = top.filter(|top| self.players.contains_key(top));
            (facts.links, facts.location) = (Links::read(world, actor), world.location(actor));
        }
    }

    pub(super) fn bury_the_dead(&mut self) {
        self.objects.retain(|_, object| !object.is_dying);
        self.actors.retain(|actor, _| self.objects.contains_key(actor));
    }

    /// The object, and those above it up to its actor.
    pub(super) fn lineage(&self, id: NetId) -> impl Iterator<Item = (NetId, &Object)> {
        std::iter::successors(Some(id), |id| self.objects[id].parent)
            .map(|id| (id, &self.objects[&id]))
    }

    pub(super) fn is_alive(&self, id: NetId) -> bool {
        self.objects.get(&id).is_some_and(|object| !object.is_dying)
    }
}
