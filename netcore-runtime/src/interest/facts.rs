//! What the rules of relevancy read about an actor, whoever is looking.

use super::node::ZoneKey;
use super::{GraphActor, InterestSettings, Placement};
use crate::wire::{NetId, Slot};
use crate::world::{ConnectionId, LevelIndex, Reach, World};

/// Why an actor is as relevant as another one, its *leader*.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tie {
    Owner,
    Attachment,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Range {
    Unlocated,
    Unlimited,
    /// A finite cull distance.
    Within(f32),
}

/// What decides for a viewer who has no claim on the actor, unless a leader does.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Rule {
    Controller,
    Everyone,
    Owner,
    Group,
    Hidden,
    Near(Range),
    /// By the node with this index.
    Placed(usize, Placement, Range),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Facts {
    pub(super) rule: Rule,
    pub(super) leader: Option<(Slot, Tie)>,
    pub(super) owner: Option<Slot>,
    pub(super) takes_owners_score: bool,
    pub(super) owning_player: Option<ConnectionId>,
    pub(super) instigator: Option<NetId>,
    pub(super) level: Option<LevelIndex>,
    pub(super) replicates: bool,
}

impl Facts {
    pub(super) fn of(world: &World, settings: &InterestSettings, actor: Slot) -> Self {
        let details = world.store().details(actor);
        let owner = linked(world, details.links.owner);
        let parent = linked(world, details.links.attached_to);
        let rule = match details.settings.reach {
            _ if details.is_player => Rule::Controller,
            Reach::Everyone => Rule::Everyone,
            Reach::Owner => Rule::Owner,
            Reach::Group => Rule::Group,
            Reach::ByRules if details.links.hidden && !details.settings.collides => Rule::Hidden,
            Reach::ByRules => spatial_rule(world, settings, actor),
        };
        let takes_owners_score = details.settings.use_owner_relevancy && owner.is_some();
        let leader = match rule {
            Rule::Controller | Rule::Everyone => None,
            _ if takes_owners_score => owner.map(|owner| (owner, Tie::Owner)),
            Rule::Owner | Rule::Group => None,
            _ => parent.map(|parent| (parent, Tie::Attachment)),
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
    pub(super) fn range(&self) -> Option<Range> {
        match self.rule {
            Rule::Placed(_, Placement::Zone(_), _) => None,
            Rule::Near(range) | Rule::Placed(_, _, range) => Some(range),
            _ => None,
        }
    }

    pub(super) fn zone(&self) -> Option<ZoneKey> {
        match self.rule {
            Rule::Placed(node, placement, _) => Some(placement.key(node)),
            _ => None,
        }
    }
}

/// The target of an owner or attachment link. It can be dead, if the actor died before it in this
/// frame, and still counts then: the actor's last calls must not reach a wider audience.
pub(super) fn linked(world: &World, link: Option<NetId>) -> Option<Slot> {
    link.filter(|id| world.store()[id.slot()].id == *id).map(NetId::slot)
}

fn spatial_rule(world: &World, settings: &InterestSettings, slot: Slot) -> Rule {
    let cull_distance = world.store().details(slot).settings.cull_distance;
    let range = if !settings.distance_culling || cull_distance == f32::INFINITY {
        Range::Unlimited
    } else if world.store().location_at(slot).is_some() {
        Range::Within(cull_distance)
    } else {
        Range::Unlocated
    };
    let actor = GraphActor { world, slot };
    let mut nodes = settings.nodes.iter().enumerate();
    let placed = nodes.find_map(|(at, node)| Some(Rule::Placed(at, node.place(&actor)?, range)));
    placed.unwrap_or(Rule::Near(range))
}
