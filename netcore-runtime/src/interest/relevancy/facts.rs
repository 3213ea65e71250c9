//! What the rules of relevancy read about an actor, whoever is looking.

use super::node::ZoneKey;
use crate::interest::{GraphActor, InterestSettings, Placement};
use crate::wire::{NetId, Slot};
use crate::world::{ConnectionId, LevelIndex, Reach, World};

/// Why an actor is as relevant as another one, its *leader*.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LeaderLink {
    Owner,
    Attachment,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum CullRange {
    Unlocated,
    Unlimited,
    /// A finite cull distance.
    Within(f32),
}

/// The rule for a viewer who neither owns, views nor instigates the actor, unless a leader decides.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum RelevancyRule {
    Controller,
    Everyone,
    Owner,
    Group,
    Hidden,
    Near(CullRange),
    /// By the node with this index.
    Placed(usize, Placement, CullRange),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct RelevancyFacts {
    pub(super) rule: RelevancyRule,
    pub(super) leader: Option<(Slot, LeaderLink)>,
    pub(crate) owner: Option<Slot>,
    pub(super) takes_owners_score: bool,
    pub(crate) owning_player: Option<ConnectionId>,
    pub(crate) instigator: Option<NetId>,
    pub(crate) level: Option<LevelIndex>,
    pub(crate) replicates: bool,
}

impl RelevancyFacts {
    pub(crate) fn of(world: &World, settings: &InterestSettings, actor: Slot) -> Self {
        let details = world.store().details(actor);
        let owner = linked(world, details.links.owner);
        let parent = linked(world, details.links.attached_to);
        let rule = match details.settings.reach {
            _ if details.is_player => RelevancyRule::Controller,
            Reach::Everyone => RelevancyRule::Everyone,
            Reach::Owner => RelevancyRule::Owner,
            Reach::Group => RelevancyRule::Group,
            Reach::ByRules if details.links.hidden && !details.settings.collides => {
                RelevancyRule::Hidden
            }
            Reach::ByRules => spatial_rule(world, settings, actor),
        };
        let takes_owners_score = details.settings.use_owner_relevancy && owner.is_some();
        let leader = match rule {
            RelevancyRule::Controller | RelevancyRule::Everyone => None,
            _ if takes_owners_score => owner.map(|owner| (owner, LeaderLink::Owner)),
            RelevancyRule::Owner | RelevancyRule::Group => None,
            _ => parent.map(|parent| (parent, LeaderLink::Attachment)),
        };
        Self {
            rule,
            leader,
            owner,
            takes_owners_score,
            owning_player: details.owning_player.connection(),
            instigator: details.links.instigator,
            level: details.level,
            replicates: world.store().replicates_at(actor),
        }
    }

    pub(super) fn leader_slot(&self) -> Option<Slot> {
        self.leader.map(|(leader, _)| leader)
    }

    /// `None` if the actor's location has no say.
    pub(super) fn range(&self) -> Option<CullRange> {
        match self.rule {
            RelevancyRule::Placed(_, Placement::Zone(_), _) => None,
            RelevancyRule::Near(range) | RelevancyRule::Placed(_, _, range) => Some(range),
            _ => None,
        }
    }

    pub(super) fn zone(&self) -> Option<ZoneKey> {
        match self.rule {
            RelevancyRule::Placed(node, placement, _) => Some(placement.key(node)),
            _ => None,
        }
    }
}

/// The target of an owner or attachment link. It counts even if it was destroyed in this frame,
/// after the actor: the actor's last calls must not reach a wider audience.
pub(super) fn linked(world: &World, link: Option<NetId>) -> Option<Slot> {
    link.filter(|id| world.store()[id.slot()].id == *id).map(NetId::slot)
}

fn spatial_rule(world: &World, settings: &InterestSettings, slot: Slot) -> RelevancyRule {
    let cull_distance = world.store().details(slot).settings.cull_distance;
    let range = if !settings.distance_culling || cull_distance == f32::INFINITY {
        CullRange::Unlimited
    } else if world.store().location_at(slot).is_some() {
        CullRange::Within(cull_distance)
    } else {
        CullRange::Unlocated
    };
    let actor = GraphActor { world, slot };
    let mut nodes = settings.nodes.iter().enumerate();
    let placed =
        nodes.find_map(|(at, node)| Some(RelevancyRule::Placed(at, node.place(&actor)?, range)));
    placed.unwrap_or(RelevancyRule::Near(range))
}
