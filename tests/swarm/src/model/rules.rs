//! The manual's tables of relevancy and conditions, written out once more in the plainest way.

use netcore::prelude::*;

use super::server::{ActorModel, ObjectModel, Player, ServerModel};
use super::settings::Reach;
use crate::game::types;

/// What a connection is sent of one field.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Visibility {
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

/// Applies the rules to the server's world, for one audience.
#[derive(Clone, Copy)]
pub(crate) struct AudienceRules<'a> {
    pub(crate) server_model: &'a ServerModel,
    pub(crate) audience: Audience,
}

impl AudienceRules<'_> {
    fn is_replay(&self) -> bool {
        !matches!(self.audience, Audience::Players(_))
    }

    /// The audience's players, each with their controller.
    pub(crate) fn players(&self) -> impl Iterator<Item = (NetId, &Player)> {
        let is_ours = |player: &Player| {
            !player.has_left && player.connection.map(Audience::Players) == Some(self.audience)
        };
        self.server_model
            .players
            .iter()
            .filter(move |(_, it)| is_ours(it))
            .map(|(&id, it)| (id, it))
    }

    pub(crate) fn owns(&self, actor_model: &ActorModel) -> bool {
        self.server_model.connection_of(actor_model).map(Audience::Players) == Some(self.audience)
    }

    pub(crate) fn controls(&self, actor_model: &ActorModel) -> bool {
        // A pawn of an AI stays simulated, even for the player who owns that AI.
        let is_possessed = actor_model.links.controller.is_some()
            && actor_model.links.controller == actor_model.owning_controller;
        self.owns(actor_model) && (actor_model.is_autonomous || is_possessed)
    }

    pub(crate) fn is_in(&self, group: Group) -> bool {
        self.players().any(|(_, player)| player.groups.contains(&group))
    }

    fn shares_group(&self, object: &ObjectModel) -> bool {
        object.groups.iter().any(|&group| self.is_in(group))
    }

    /// One viewpoint for each player. An audience without players sees from the origin.
    pub(crate) fn viewers(&self) -> Vec<Viewpoint> {
        let viewpoint = |(controller, player): (NetId, &Player)| {
            let is_alive = |id: &NetId| self.server_model.is_alive(*id);
            let possessed = self
                .server_model
                .actors
                .iter()
                .filter(|(_, it)| it.links.controller == Some(controller));
            let pawn = || possessed.map(|(&id, _)| id).find(is_alive);
            let target = player.view_target.filter(is_alive).or_else(pawn);
            Viewpoint { controller: Some(controller), target }
        };
        let origin = self.is_replay().then_some(Viewpoint { controller: None, target: None });
        self.players().map(viewpoint).chain(origin).collect()
    }

    /// Whether a recording has the actor. A recording has no controller, and so owns nothing.
    pub(crate) fn is_public(&self, actor: NetId) -> bool {
        let Some(ActorModel { settings, links, .. }) = self.server_model.actors.get(&actor) else {
            return false;
        };
        match (settings.reach, links.owner.filter(|_| settings.follows_owner)) {
            (Reach::Everyone, _) => true,
            (_, Some(owner)) => self.is_public(owner),
            (Reach::Owner | Reach::Group, None) => false,
            (Reach::ByRules, None) => links.parent.is_none_or(|parent| self.is_public(parent)),
        }
    }

    /// Whether the actor is relevant by the manual's seven rules, leaving out the grace time.
    pub(crate) fn sees(&self, from: Viewpoint, actor: NetId, has_streamed_level: bool) -> bool {
        let actors = &self.server_model.actors;
        let Some(actor_model) = actors.get(&actor) else { return Some(actor) == from.controller };
        let settings = actor_model.settings;
        let links = actor_model.links;
        let target = from.target;
        let mut owners = std::iter::successors(Some(actor), |id| actors.get(id)?.links.owner);
        if actor_model.is_streamed && !has_streamed_level {
            return false;
        }
        if settings.reach == Reach::Everyone
            || self.owns(actor_model)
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
            (_, Reach::Group, _) => self.shares_group(&self.server_model.objects[&actor]),
            (.., Some(parent)) => self.sees(from, parent, has_streamed_level),
            _ if links.is_hidden && !settings.collides => false,
            _ => actor_model
                .location
                .is_none_or(|at| at.as_dvec3().distance(eye.as_dvec3()) <= range),
        }
    }

    /// Whether a copy that is not relevant is too far away to be kept.
    pub(crate) fn forgets(&self, actor: NetId) -> bool {
        let actors = &self.server_model.actors;
        let ActorModel { settings, is_placed, .. } = &actors[&actor];
        let leader = |below: &&ActorModel| {
            let owner = below.links.owner.filter(|_| below.settings.follows_owner);
            match below.settings.reach {
                Reach::Everyone => None,
                Reach::Owner | Reach::Group => actors.get(&owner?),
                Reach::ByRules => actors.get(&owner.or(below.links.parent)?),
            }
        };
        let location = std::iter::successors(actors.get(&actor), leader).find_map(|it| it.location);
        let Some((at, range)) = location.zip(settings.forget_distance) else { return false };
        let is_near = |from: Viewpoint| {
            let eye = from.target.and_then(|target| actors[&target].location).unwrap_or(Vec3::ZERO);
            at.as_dvec3().distance(eye.as_dvec3()) <= f64::from(range)
        };
        !is_placed && !settings.is_local && !self.viewers().into_iter().any(is_near)
    }

    pub(crate) fn is_dormant(&self, actor_model: &ActorModel) -> bool {
        match actor_model.settings.dormancy {
            Dormancy::Awake | Dormancy::Never => false,
            Dormancy::DormantPartial => match self.audience {
                Audience::Players(connection) => types::is_dormant_for_connection(connection),
                _ => true,
            },
            _ => true,
        }
    }

    /// What the audience gets of an object: no more than of any object above it.
    pub(crate) fn object_visibility(&self, id: NetId) -> Visibility {
        let visibilities =
            self.server_model.lineage(id).map(|(_, object)| self.visibility(object, object.cond));
        visibilities.min().unwrap()
    }

    pub(crate) fn field_visibility(&self, object: &ObjectModel, declared: Cond) -> Visibility {
        match declared {
            Cond::Custom if !object.is_custom_on => Visibility::Hidden,
            Cond::Dynamic => self.visibility(object, object.dynamic_cond),
            cond => self.visibility(object, cond),
        }
    }

    fn visibility(&self, object: &ObjectModel, cond: Cond) -> Visibility {
        let actor_model = &self.server_model.actors[&object.actor];
        let owner = self.owns(actor_model);
        let simulated = !self.controls(actor_model);
        let replay = self.is_replay();
        let physics = actor_model.settings.has_physics;
        let qualifies = match cond {
            Cond::None | Cond::Custom | Cond::Dynamic => true,
            Cond::InitialOrOwner if owner => true,
            Cond::InitialOnly | Cond::InitialOrOwner => return Visibility::Initial,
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
        if qualifies { Visibility::Current } else { Visibility::Hidden }
    }
}
