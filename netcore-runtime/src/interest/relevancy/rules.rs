//! The rules of relevancy, for one actor and one viewer. There is no other copy of them.

use glam::Vec3;

use super::facts::{CullRange, LeaderLink, RelevancyFacts, RelevancyRule};
use super::node::ZoneKey;
use crate::interest::{InterestSettings, Placement, Zone};
use crate::wire::{NetId, Slot};
use crate::world::{LevelIndex, Player, Viewer, World};

/// In `f64`, where no pair of finite locations overflows.
#[inline]
pub(crate) fn distance_squared(a: Vec3, b: Vec3) -> f64 {
    a.as_dvec3().distance_squared(b.as_dvec3())
}

/// Never true of a location that is not finite, for a finite `distance`.
#[inline]
pub(super) fn is_within(a: Vec3, b: Vec3, distance: f32) -> bool {
    distance_squared(a, b) <= f64::from(distance) * f64::from(distance)
}

/// What the rules read about a viewer.
#[derive(Debug)]
pub(crate) struct Viewpoint {
    pub(crate) player: Player,
    pub(crate) target: Option<NetId>,
    pub(crate) location: Vec3,
    /// Sorted.
    pub(crate) zones: Vec<ZoneKey>,
}

impl Viewpoint {
    /// It has no target or zones before `look`.
    pub(crate) fn new(player: Player) -> Self {
        Self { player, target: None, location: Vec3::ZERO, zones: Vec::new() }
    }

    pub(super) fn look(
        &mut self,
        world: &World,
        settings: &InterestSettings,
        scratch: &mut Vec<Zone>,
    ) {
        let target = self.player.view_target(world.store());
        self.target = target.map(|slot| world.store()[slot].id);
        self.location = target.and_then(|slot| world.store().location_at(slot)).unwrap_or_default();
        self.zones.clear();
        if !settings.nodes.is_empty() && world.contains(self.player.controller) {
            for (index, node) in settings.nodes.iter().enumerate() {
                node.view(world, self.player.controller, scratch);
                self.zones.extend(scratch.drain(..).map(|zone| ZoneKey { node: index, zone }));
            }
            self.zones.sort_unstable();
        }
    }
}

/// The rule that decided. A `bool` says whether it made the actor relevant.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum RelevancyReason {
    NotReplicated,
    LevelMissing,
    /// The client's build lacks the actor's type.
    TypeMissing,
    Controller(bool),
    ByType(bool),
    Always,
    Owned,
    ViewTarget,
    OwnedByViewTarget,
    Instigated,
    Follows(bool, LeaderLink),
    OnlyOwner,
    Group(bool),
    Hidden,
    Zone(bool, Zone),
    Unlocated,
    Unlimited,
    Distance {
        near: bool,
        squared: f64,
        cull_distance: f32,
    },
}

impl RelevancyReason {
    #[inline]
    pub(crate) fn is_relevant(self) -> bool {
        match self {
            Self::NotReplicated
            | Self::LevelMissing
            | Self::TypeMissing
            | Self::OnlyOwner
            | Self::Hidden => false,
            Self::Always
            | Self::Owned
            | Self::ViewTarget
            | Self::OwnedByViewTarget
            | Self::Instigated
            | Self::Unlocated
            | Self::Unlimited => true,
            Self::Controller(yes)
            | Self::ByType(yes)
            | Self::Follows(yes, _)
            | Self::Group(yes)
            | Self::Zone(yes, _)
            | Self::Distance { near: yes, .. } => yes,
        }
    }
}

/// The question whether one actor is relevant to one viewer. The caller works out the facts that
/// take a walk along a chain of links.
pub(crate) struct RelevancyTest<'a> {
    pub(crate) world: &'a World,
    pub(crate) viewpoint: &'a Viewpoint,
    pub(super) levels: &'a [LevelIndex],
    pub(crate) actor: Slot,
    pub(super) facts: &'a RelevancyFacts,
    /// Read only if the actor has a finite cull distance.
    pub(crate) location: Vec3,
    pub(super) is_owned_by_target: bool,
    /// `None` without a leader, and on a cycle of leaders.
    pub(super) leader_is_relevant: Option<bool>,
}

impl RelevancyTest<'_> {
    /// The answer that the actor passes on to its followers, even if it does not replicate.
    #[inline]
    pub(super) fn evaluate(&self, ask_type: bool) -> RelevancyReason {
        if lacks_level(self.facts, self.levels) {
            return RelevancyReason::LevelMissing;
        }
        let reason = self.by_rules();
        if !ask_type || matches!(reason, RelevancyReason::Controller(_)) {
            return reason;
        }
        let viewer = Viewer::new(self.world, self.actor, &self.viewpoint.player);
        match viewer.ask_relevancy(reason.is_relevant()) {
            Some(answer) if answer != reason.is_relevant() => RelevancyReason::ByType(answer),
            _ => reason,
        }
    }

    #[inline]
    fn by_rules(&self) -> RelevancyReason {
        let facts = self.facts;
        let target = self.viewpoint.target;
        let is_owned = facts.owning_player.is_some()
            && facts.owning_player == self.viewpoint.player.connection;
        match (facts.rule, facts.leader.zip(self.leader_is_relevant)) {
            (RelevancyRule::Controller, _) => RelevancyReason::Controller(is_owned),
            (RelevancyRule::Everyone, _) => RelevancyReason::Always,
            _ if is_owned => RelevancyReason::Owned,
            _ if target.map(NetId::slot) == Some(self.actor) => RelevancyReason::ViewTarget,
            _ if self.is_owned_by_target => RelevancyReason::OwnedByViewTarget,
            _ if target.is_some() && facts.instigator == target => RelevancyReason::Instigated,
            (_, Some(((_, tie), relevant))) => RelevancyReason::Follows(relevant, tie),
            (RelevancyRule::Owner, _) => RelevancyReason::OnlyOwner,
            (RelevancyRule::Group, _) => RelevancyReason::Group(self.shares_group()),
            (RelevancyRule::Hidden, _) => RelevancyReason::Hidden,
            (RelevancyRule::Near(range), _) => self.by_range(range),
            (RelevancyRule::Placed(node, placement, range), _) => {
                let key = placement.key(node);
                match (placement, self.viewpoint.zones.binary_search(&key).is_ok()) {
                    (Placement::ZoneOrNear(_), false) | (Placement::ZoneAndNear(_), true) => {
                        self.by_range(range)
                    }
                    (_, in_view) => RelevancyReason::Zone(in_view, key.zone),
                }
            }
        }
    }

    #[inline]
    fn by_range(&self, range: CullRange) -> RelevancyReason {
        match range {
            CullRange::Unlocated => RelevancyReason::Unlocated,
            CullRange::Unlimited => RelevancyReason::Unlimited,
            CullRange::Within(cull_distance) => RelevancyReason::Distance {
                near: is_within(self.location, self.viewpoint.location, cull_distance),
                squared: distance_squared(self.location, self.viewpoint.location),
                cull_distance,
            },
        }
    }

    fn shares_group(&self) -> bool {
        let groups = self.world.groups(self.viewpoint.player.controller);
        groups.iter().any(|&group| self.world.store().has_group(self.actor, group))
    }
}

#[inline]
pub(super) fn lacks_level(facts: &RelevancyFacts, levels: &[LevelIndex]) -> bool {
    facts.level.is_some_and(|level| !levels.contains(&level))
}
