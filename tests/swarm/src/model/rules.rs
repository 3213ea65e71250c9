//! The manual's tables of relevancy and conditions, written out once more in the plainest way.

use netcore::prelude::*;

use super::scene::{Facts, Object, Player, Scene};
use super::settings::Reach;
use crate::game::cast;

/// What a connection is sent of one field.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sight {
    Hidden,
    /// The value that it has when its object arrives.
    Initial,
    Current,
}

/// Whom the server sends to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Audience {
    /// The players at one machine.
    Players(ConnectionId),
    /// A client that meets the conditions of a replay, and sees from the origin.
    Bystander(ConnectionId),
    Recording,
}

#[derive(Clone, Copy)]
pub(crate) struct Viewpoint {
    controller: Option<NetId>,
    target: Option<NetId>,
}

/// One audience before the scene.
#[derive(Clone, Copy)]
pub(crate) struct Onlooker<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) audience: Audience,
}

impl Onlooker<'_> {
    fn is_replay(&self) -> bool {
        !matches!(self.audience, Audience::Players(_))
    }

    /// Its players, each with their controller.
    pub(crate) fn players(&self) -> impl Iterator<Item = (NetId, &Player)> {
        let is_ours = |player: &Player| {
            !player.has_left && player.connection.map(Audience::Players) == Some(self.audience)
        };
        self.scene.players.iter().filter(move |(_, it)| is_ours(it)).map(|(&id, it)| (id, it))
    }

    pub(crate) fn owns(&self, facts: &Facts) -> bool {
        self.scene.connection_of(facts).map(Audience::Players) == Some(self.audience)
    }

    pub(crate) fn controls(&self, facts: &Facts) -> bool {
        // A pawn of an AI stays simulated, even for the player who owns that AI.
        let is_possessed =
            facts.links.controller.is_some() && facts.links.controller == facts.holder;
        self.owns(facts) && (facts.is_autonomous || is_possessed)
    }

    pub(crate) fn is_in(&self, group: Group) -> bool {
        self.players().any(|(_, player)| player.groups.contains(&group))
    }

    fn shares_group(&self, object: &Object) -> bool {
        object.groups.iter().any(|&group| self.is_in(group))
    }

    /// One for each player, or the one from which a bystander sees.
    pub(crate) fn viewers(&self) -> Vec<Viewpoint> {
        let viewpoint = |(controller, player): (NetId, &Player)| {
            let is_alive = |id: &NetId| self.scene.is_alive(*id);
            let possessed =
                self.scene.actors.iter().filter(|(_, it)| it.links.controller == Some(controller));
            let pawn = || possessed.map(|(&id, _)| id).find(is_alive);
            let target = player.view_target.filter(is_alive).or_else(pawn);
            Viewpoint { controller: Some(controller), target }
        };
        let origin = self.is_replay().then_some(Viewpoint { controller: None, target: None });
        self.players().map(viewpoint).chain(origin).collect()
    }

    /// Whether a recording has the actor. It has no controller.
    pub(crate) fn is_public(&self, actor: NetId) -> bool {
        let Some(Facts { settings, links, .. }) = self.scene.actors.get(&actor) else {
            return false;
        };
        match (settings.reach, links.owner.filter(|_| settings.follows_owner)) {
            (Reach::Everyone, _) => true,
            (_, Some(owner)) => self.is_public(owner),
            (Reach::Owner | Reach::Group, None) => false,
            (Reach::ByRules, None) => links.parent.is_none_or(|parent| self.is_public(parent)),
        }
    }

    /// The seven rules, without the grace time.
    pub(crate) fn sees(&self, from: Viewpoint, actor: NetId, has_streamed_level: bool) -> bool {
        let actors = &self.scene.actors;
        let Some(facts) = actors.get(&actor) else { return Some(actor) == from.controller };
        let settings = facts.settings;
        let links = facts.links;
        let target = from.target;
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
            (Some(owner), ..) => self.sees(from, owner, has_streamed_level),
            (_, Reach::Owner, _) => false,
            (_, Reach::Group, _) => self.shares_group(&self.scene.objects[&actor]),
            (.., Some(parent)) => self.sees(from, parent, has_streamed_level),
            _ if links.is_hidden && !settings.collides => false,
            _ => facts.location.is_none_or(|at| at.as_dvec3().distance(eye.as_dvec3()) <= range),
        }
    }

    pub(crate) fn finds_asleep(&self, facts: &Facts) -> bool {
        match facts.settings.dormancy {
            Dormancy::Awake | Dormancy::Never => false,
            Dormancy::DormantPartial => match self.audience {
                Audience::Players(connection) => cast::dozes_for(connection),
                _ => true,
            },
            _ => true,
        }
    }

    /// What it gets of a subobject, given those above it.
    pub(crate) fn sight_of_object(&self, id: NetId) -> Sight {
        let sights = self.scene.lineage(id).map(|(_, object)| self.sight(object, object.cond));
        sights.min().unwrap()
    }

    pub(crate) fn sight_of_field(&self, object: &Object, declared: Cond) -> Sight {
        match declared {
            Cond::Custom if !object.is_custom_on => Sight::Hidden,
            Cond::Dynamic => self.sight(object, object.dynamic_cond),
            cond => self.sight(object, cond),
        }
    }

    fn sight(&self, object: &Object, cond: Cond) -> Sight {
        let facts = &self.scene.actors[&object.actor];
        let owner = self.owns(facts);
        let simulated = !self.controls(facts);
        let replay = self.is_replay();
        let physics = facts.settings.has_physics;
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
