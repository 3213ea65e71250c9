//! How urgent an actor is to a viewer, when a connection cannot carry everything.

use glam::Vec3;

use super::ViewDistances;
use super::graph::Graph;
use super::rules::Eye;
use super::sight::Sight;
use crate::wire::Slot;
use crate::world::{Viewer, World};

/// A type's own function can lower a score to this share of the rules' and no further.
const LEAST_SHARE: f32 = 0.01;
/// Counted in place of no wait at all, so that priorities still tell.
pub(crate) const LEAST_WAIT: f32 = 1e-6;

impl ViewDistances {
    fn factor(&self, world: &World, eye: &Eye, actor: Slot, location: Option<Vec3>) -> f32 {
        let links = &world.store().details(actor).links;
        if eye
            .target
            .is_some_and(|it| it == world.store()[actor].id || links.instigator == Some(it))
        {
            return 4.0;
        }
        let Some(direction) = eye.player.view_direction.filter(|_| !links.hidden) else {
            return 1.0;
        };
        let Some(location) = location else { return 1.0 };
        let offset = location.as_dvec3() - eye.location.as_dvec3();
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
    pub(super) sights: &'a [Sight],
}

impl Scorer<'_> {
    /// How urgent the actor is after `waited` seconds, which is finite and above zero. Beside it is
    /// the square of the actor's distance from the connection's first viewer.
    #[inline]
    pub(crate) fn score(&self, actor: Slot, waited: f32) -> (f32, f32) {
        let location = self.location(actor);
        let scores = self.sights.iter().map(|it| self.score_for(&it.eye, actor, location, waited));
        let distance_squared = location
            .zip(self.sights.first())
            .map_or(0.0, |(at, sight)| sight.eye.location.distance_squared(at));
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
    fn score_for(&self, eye: &Eye, actor: Slot, location: Option<Vec3>, waited: f32) -> f32 {
        let world = self.world;
        // The owner whose score the actor takes, or the actor itself.
        let scored_as = self.graph.record(actor).map_or(actor, |record| record.scored_as);
        let location = if scored_as == actor { location } else { self.location(scored_as) };
        let details = world.store().details(scored_as);
        let usual = if details.links.controller.is_some() { 3.0 } else { 1.0 };
        let factor = self.distances.factor(world, eye, scored_as, location);
        let weight = details.settings.priority.unwrap_or(usual) * factor;
        let by_rules = (weight * waited.max(LEAST_WAIT)).min(f32::MAX);
        // `max` also drops a NaN.
        let ask = |asked, score| {
            let answer = Viewer::new(world, asked, &eye.player).ask_score(score);
            answer.max(by_rules * LEAST_SHARE).min(f32::MAX)
        };
        ask(actor, if scored_as == actor { by_rules } else { ask(scored_as, by_rules) })
    }
}
