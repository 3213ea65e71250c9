//! The rules of relevancy, for one actor and one viewer. There is no other copy of them.

use glam::Vec3;

use super::facts::{Facts, Range, Rule, Tie};
use super::node::ZoneKey;
use super::{InterestSettings, Placement, Zone};
use crate::wire::{NetId, Slot};
use crate::world::{LevelIndex, Player, Viewer, World};

/// In `f64`, where no pair of finite locations overflows.
#[inline]
pub(super) fn distance_squared(a: Vec3, b: Vec3) -> f64 {
    a.as_dvec3().distance_squared(b.as_dvec3())
}

/// Never true of a location that is not finite, for a finite `distance`.
#[inline]
pub(super) fn is_within(a: Vec3, b: Vec3, distance: f32) -> bool {
    distance_squared(a, b) <= f64::from(distance) * f64::from(distance)
}

/// What the rules read about a viewer.
#[derive(Debug)]
pub(super) struct Eye {
    pub(super) player: Player,
    pub(super) target: Option<NetId>,
    pub(super) location: Vec3,
    /// Sorted.
    pub(super) zones: Vec<ZoneKey>,
}

impl Eye {
    /// One that has yet to look.
    pub(super) fn new(player: Player) -> Self {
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
pub(super) enum Reason {
    NotReplicated,
    LevelMissing,
    Controller(bool),
    ByType(bool),
    Always,
    Owned,
    ViewTarget,
    OwnedByViewTarget,
    Instigated,
    Follows(bool, Tie),
    OnlyOwner,
    Group(bool),
    Hidden,
    Zone(bool, Zone),
    Unlocated,
    Unlimited,
    Distance { near: bool, squared: f64, cull_distance: f32 },
}

impl Reason {
    #[inline]
    pub(super) fn is_relevant(self) -> bool {
        match self {
            Self::NotReplicated | Self::LevelMissing | Self::OnlyOwner | Self::Hidden => false,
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

/// One actor before one viewer. The caller works out what takes a walk along a chain.
pub(super) struct Case<'a> {
    pub(super) world: &'a World,
    pub(super) eye: &'a Eye,
    pub(super) levels: &'a [LevelIndex],
    pub(super) actor: Slot,
    pub(super) facts: &'a Facts,
    /// Read only if the actor has a finite cull distance.
    pub(super) location: Vec3,
    pub(super) is_owned_by_target: bool,
    /// `None` without a leader, and on a cycle of leaders.
    pub(super) leader_is_relevant: Option<bool>,
}

impl Case<'_> {
    /// The answer that the actor passes on to its followers, even if it does not replicate.
    #[inline]
    pub(super) fn judge(&self, ask_type: bool) -> Reason {
        if lacks_level(self.facts, self.levels) {
            return Reason::LevelMissing;
        }
        let reason = self.by_rules();
        if !ask_type || matches!(reason, Reason::Controller(_)) {
            return reason;
        }
        let viewer = Viewer::new(self.world, self.actor, &self.eye.player);
        match viewer.ask_relevancy(reason.is_relevant()) {
            Some(answer) if answer != reason.is_relevant() => Reason::ByType(answer),
            _ => reason,
        }
    }

    #[inline]
    fn by_rules(&self) -> Reason {
        let facts = self.facts;
        let target = self.eye.target;
        let is_owned =
            facts.owning_player.is_some() && facts.owning_player == self.eye.player.connection;
        match (facts.rule, facts.leader.zip(self.leader_is_relevant)) {
            (Rule::Controller, _) => Reason::Controller(is_owned),
            (Rule::Everyone, _) => Reason::Always,
            _ if is_owned => Reason::Owned,
            _ if target.map(NetId::slot) == Some(self.actor) => Reason::ViewTarget,
            _ if self.is_owned_by_target => Reason::OwnedByViewTarget,
            _ if target.is_some() && facts.instigator == target => Reason::Instigated,
            (_, Some(((_, tie), relevant))) => Reason::Follows(relevant, tie),
            (Rule::Owner, _) => Reason::OnlyOwner,
            (Rule::Group, _) => Reason::Group(self.shares_group()),
            (Rule::Hidden, _) => Reason::Hidden,
            (Rule::Near(range), _) => self.by_range(range),
            (Rule::Placed(node, placement, range), _) => {
                let key = placement.key(node);
                match (placement, self.eye.zones.binary_search(&key).is_ok()) {
                    (Placement::ZoneOrNear(_), false) | (Placement::ZoneAndNear(_), true) => {
                        self.by_range(range)
                    }
                    (_, in_view) => Reason::Zone(in_view, key.zone),
                }
            }
        }
    }

    #[inline]
    fn by_range(&self, range: Range) -> Reason {
        match range {
            Range::Unlocated => Reason::Unlocated,
            Range::Unlimited => Reason::Unlimited,
            Range::Within(cull_distance) => Reason::Distance {
                near: is_within(self.location, self.eye.location, cull_distance),
                squared: distance_squared(self.location, self.eye.location),
                cull_distance,
            },
        }
    }

    fn shares_group(&self) -> bool {
        let groups = &self.world.store().details(self.actor).groups;
        self.world.groups(self.eye.player.controller).iter().any(|group| groups.contains(group))
    }
}

#[inline]
pub(super) fn lacks_level(facts: &Facts, levels: &[LevelIndex]) -> bool {
    facts.level.is_some_and(|level| !levels.contains(&level))
}
