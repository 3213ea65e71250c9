//! How urgent an actor is to a viewer, when a connection cannot carry everything.

use std::time::Duration;

use super::ViewDistances;
use super::rules::Eye;
use crate::wire::Slot;
use crate::world::{Viewer, World};

/// A type's own function can lower a score to this share of the rules' and no further.
const LEAST_SHARE: f32 = 0.01;
/// Counted in place of no wait at all, so that priorities still tell.
const LEAST_WAIT: f32 = 1e-6;

impl ViewDistances {
    fn factor(&self, world: &World, eye: &Eye, actor: Slot) -> f32 {
        let links = &world.objects.details(actor).links;
        if eye
            .target
            .is_some_and(|it| it == world.objects[actor].id || links.instigator == Some(it))
        {
            return 4.0;
        }
        let Some(direction) = eye.player.view_direction.filter(|_| !links.hidden) else {
            return 1.0;
        };
        let Some(location) = world.location_at(actor) else { return 1.0 };
        let offset = location.as_dvec3() - eye.location.as_dvec3();
        let (along, squared) = (offset.dot(direction.as_dvec3()), offset.length_squared());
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

/// `scored_as` is the owner whose score the actor takes, or the actor itself.
pub(super) fn score(
    world: &World,
    distances: &ViewDistances,
    eye: &Eye,
    actor: Slot,
    scored_as: Slot,
    waited: Duration,
) -> f32 {
    let details = world.objects.details(scored_as);
    let usual = if details.links.controller.is_some() { 3.0 } else { 1.0 };
    let weight =
        details.settings.priority.unwrap_or(usual) * distances.factor(world, eye, scored_as);
    let by_rules = (weight * waited.as_secs_f32().max(LEAST_WAIT)).min(f32::MAX);
    // `max` also drops a NaN.
    let ask = |asked, score| {
        let answer = Viewer::new(world, asked, &eye.player).ask_score(score);
        answer.max(by_rules * LEAST_SHARE).min(f32::MAX)
    };
    ask(actor, if scored_as == actor { by_rules } else { ask(scored_as, by_rules) })
}
