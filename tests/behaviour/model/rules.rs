//! The manual's tables of relevancy and conditions, written out once more in the plainest way.

use netcore::prelude::*;

use super::cast;
use super::scene::{Facts, Object, Reach, Scene};

/// What a connection is sent of one field.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sight {
    Hidden,
    /// The value that it has when its object arrives.
    Initial,
    Current,
}

/// One connection before the scene.
#[derive(Clone, Copy)]
pub(super) struct Onlooker<'a> {
    pub(super) scene: &'a Scene,
    pub(super) connection: ConnectionId,
    /// `None` for a replay.
    pub(super) controller: Option<NetId>,
}

impl Onlooker<'_> {
    pub(super) fn owns(&self, facts: &Facts) -> bool {
        self.controller.is_some() && facts.holder == self.controller
    }

    pub(super) fn controls(&self, facts: &Facts) -> bool {
        self.owns(facts) && (facts.is_autonomous || facts.links.controller.is_some())
    }

    pub(super) fn is_in(&self, group: Group) -> bool {
        self.controller.is_some_and(|id| self.scene.players[&id].groups.contains(&group))
    }

    fn shares_group(&self, object: &Object) -> bool {
        object.groups.iter().any(|&group| self.is_in(group))
    }

    fn view_target(&self) -> Option<NetId> {
        let is_alive = |id: &NetId| self.scene.is_alive(*id);
        let chosen = self.scene.players[&self.controller?].view_target.filter(is_alive);
        let mut actors = self.scene.actors.keys().copied().filter(is_alive);
        chosen
            .or_else(|| actors.find(|id| self.scene.actors[id].links.controller == self.controller))
    }

    /// The seven rules, without the grace time.
    pub(super) fn sees(&self, actor: NetId, has_streamed_level: bool) -> bool {
        let actors = &self.scene.actors;
        let Some(facts) = actors.get(&actor) else { return Some(actor) == self.controller };
        let (settings, links, target) = (facts.settings, facts.links, self.view_target());
        let mut owners = std::iter::successors(Some(actor), |id| actors.get(id)?.links.owner);
        if facts.is_streamed && !has_streamed_level {
            return false;
        }
        if settings.reach == Reach::Everyone
            || self.owns(facts)
            || owners.any(|owner| Some(owner) == target)
            || (target.is_some() && links.instigator == target)
        {
            return true;
        }
        let eye = target.and_then(|target| actors[&target].location).unwrap_or(Vec3::ZERO);
        let range = f64::from(settings.cull_distance.unwrap_or(15_000.0));
        match (links.owner.filter(|_| settings.follows_owner), settings.reach, links.parent) {
            (Some(owner), ..) => self.sees(owner, has_streamed_level),
            (_, Reach::Owner, _) => false,
            (_, Reach::Group, _) => self.shares_group(&self.scene.objects[&actor]),
            (.., Some(parent)) => self.sees(parent, has_streamed_level),
            _ if links.is_hidden && !settings.collides => false,
            _ => facts.location.is_none_or(|at| at.as_dvec3().distance(eye.as_dvec3()) <= range),
        }
    }

    pub(super) fn finds_asleep(&self, facts: &Facts) -> bool {
        match facts.settings.dormancy {
            Dormancy::Awake | Dormancy::Never => false,
            Dormancy::DormantPartial => {
                self.controller.is_none() || cast::dozes_for(self.connection)
            }
            _ => true,
        }
    }

    /// What it gets of a subobject, given those above it.
    pub(super) fn sight_of_object(&self, id: NetId) -> Sight {
        let sights = self.scene.lineage(id).map(|(_, object)| self.sight(object, object.cond));
        sights.min().unwrap()
    }

    pub(super) fn sight_of_field(&self, object: &Object, declared: Cond) -> Sight {
        match declared {
            Cond::Custom if !object.is_custom_on => Sight::Hidden,
            Cond::Dynamic => self.sight(object, object.dynamic_cond),
            cond => self.sight(object, cond),
        }
    }

    fn sight(&self, object: &Object, cond: Cond) -> Sight {
        let facts = &self.scene.actors[&object.actor];
        let (owner, simulated) = (self.owns(facts), !self.controls(facts));
        let (replay, physics) = (self.controller.is_none(), facts.settings.has_physics);
        let qualifies = match cond {
            Cond::None | Cond::Custom | Cond::Dynamic => true,
            Cond::InitialOrOwner if owner => true,
            Cond::InitialOnly | Cond::InitialOrOwner => return Sight::Initial,
            Cond::OwnerOnly => owner,
            Cond::SkipOwner => !owner,
            Cond::SimulatedOnly => simulated,
            Cond::AutonomousOnly => !simulated,
            Cond::SimulatedOrPhysics => simulated || physics,
            Cond::ReplayOrOwner => replay || owner,
            Cond::ReplayOnly => replay,
            Cond::SimulatedOnlyNoReplay => simulated && !replay,
            Cond::SimulatedOrPhysicsNoReplay => (simulated || physics) && !replay,
            Cond::SkipReplay => !replay,
            Cond::NetGroup => self.shares_group(object),
            Cond::Never => false,
            _ => unimplemented!("the model does not know {cond:?}"),
        };
        if qualifies { Sight::Current } else { Sight::Hidden }
    }
}
