//! How urgent an actor is to a viewer, when a connection cannot carry everything.

use glam::Vec3;

use super::relevancy::{Graph, ViewerState, Viewpoint};
use crate::wire::Slot;
use crate::world::{Viewer, World};

/// A type's own function can lower a score to this share of the rules' and no further.
const LEAST_SHARE: f32 = 0.01;
/// A shorter wait counts as this long, so that priorities still make a difference.
pub(crate) const LEAST_WAIT: f32 = 1e-6;

impl ViewDistances {
    fn factor(
        &self,
        world: &World,
        viewpoint: &Viewpoint,
        actor: Slot,
        location: Option<Vec3>,
    ) -> f32 {
        let links = &world.store().details(actor).links;
        if viewpoint
            .target
            .is_some_and(|it| it == world.store()[actor].id || links.instigator == Some(it))
        {
            return 4.0;
        }
        let Some(direction) = viewpoint.player.view_direction.filter(|_| !links.hidden) else {
            return 1.0;
        };
        let Some(location) = location else { return 1.0 };
        let offset = location.as_dvec3() - viewpoint.location.as_dvec3();
        let along = offset.dot(direction.as_dvec3());
        let squared = offset.length_squared();
        let is_beyond = |distance: f32| squared > f64::from(distance) * f64::from(distance);
        match along < 0.0 {
            true if is_beyond(self.behind_far) => 0.2,
            true if is_beyond(self.behind_near) => 0.4,
            false if !is_beyond(self.focus) && along * along >= 0.5 * squared => 2.0,
            false if is_beyond(self.ahead) => 0.4,
            _ => 1.0,
        }
    }
}

/// Scores actors for one connection.
pub(crate) struct Scorer<'a> {
    pub(super) world: &'a World,
    pub(super) graph: &'a Graph,
    pub(super) distances: &'a ViewDistances,
    pub(super) viewers: &'a [ViewerState],
}

impl Scorer<'_> {
    /// How urgent the actor is after `waited` seconds, which is finite and above zero. Beside it is
    /// the square of the actor's distance from the connection's first viewer.
    #[inline]
    pub(crate) fn score(&self, actor: Slot, waited: f32) -> (f32, f32) {
        let location = self.location(actor);
        let scores =
            self.viewers.iter().map(|it| self.score_for(&it.viewpoint, actor, location, waited));
        let distance_squared = location
            .zip(self.viewers.first())
            .map_or(0.0, |(at, viewer)| viewer.viewpoint.location.distance_squared(at));
        (scores.fold(f32::MIN_POSITIVE, f32::max), distance_squared)
    }

    /// The grid has most locations, and is quicker to ask than the actor.
    #[inline]
    fn location(&self, actor: Slot) -> Option<Vec3> {
        let grid = &self.graph.grid;
        if grid.contains(actor) {
            Some(grid.location(actor))
        } else {
            self.world.store().location_at(actor)
        }
    }

    #[inline]
    fn score_for(
        &self,
        viewpoint: &Viewpoint,
        actor: Slot,
        location: Option<Vec3>,
        waited: f32,
    ) -> f32 {
        let world = self.world;
        // The owner whose score the actor takes, or the actor itself.
        let scored_as = self.graph.record(actor).map_or(actor, |record| record.scored_as);
        let location = if scored_as == actor { location } else { self.location(scored_as) };
        let details = world.store().details(scored_as);
        let usual = if details.links.controller.is_some() { 3.0 } else { 1.0 };
        let factor = self.distances.factor(world, viewpoint, scored_as, location);
        let weight = details.settings.priority.unwrap_or(usual) * factor;
        let by_rules = (weight * waited.max(LEAST_WAIT)).min(f32::MAX);
        // `max` also drops a NaN.
        let ask = |asked, score| {
            let answer = Viewer::new(world, asked, &viewpoint.player).ask_score(score);
            answer.max(by_rules * LEAST_SHARE).min(f32::MAX)
        };
        ask(actor, if scored_as == actor { by_rules } else { ask(scored_as, by_rules) })
    }
}

/// The distances at which an actor gets more or less urgent to a player who has a view direction.
///
/// A method panics when given a distance that is negative or NaN.
#[derive(Debug, Clone, Copy, PartialEq)]
#[must_use]
pub struct ViewDistances {
    pub(super) behind_near: f32,
    pub(super) behind_far: f32,
    pub(super) ahead: f32,
    pub(super) focus: f32,
}

impl Default for ViewDistances {
    fn default() -> Self {
        Self::new()
    }
}

impl ViewDistances {
    /// 500 and 2,000 behind, 3,162 ahead, and a focus of 8,000.
    pub const fn new() -> Self {
        Self { behind_near: 500.0, behind_far: 2_000.0, ahead: 3_162.0, focus: 8_000.0 }
    }

    /// Behind the viewer, a score is multiplied by 0.4 beyond `near`, and by 0.2 beyond `far`.
    #[track_caller]
    pub fn behind(self, near: f32, far: f32) -> Self {
        Self { behind_near: checked(near), behind_far: checked(far), ..self }
    }

    /// In front of the viewer but out of focus, a score is multiplied by 0.4 beyond `distance`.
    #[track_caller]
    pub fn ahead(self, distance: f32) -> Self {
        Self { ahead: checked(distance), ..self }
    }

    /// Within `distance`, and within 45° of the view direction, a score is doubled.
    #[track_caller]
    pub fn focus(self, distance: f32) -> Self {
        Self { focus: checked(distance), ..self }
    }
}

#[track_caller]
fn checked(distance: f32) -> f32 {
    assert!(distance >= 0.0, "a view distance must be zero or more, not {distance}");
    distance
}
