//! A character's step on and around moving platforms.
//!
//! The character's location and velocity stay in the world's frame, so relevancy and the game's rules
//! need know nothing of platforms. Which platform carries it is worked out from those in each step.

use std::time::Duration;

use glam::Vec3;

use super::Carrier;
use crate::movement::character::wrap;
use crate::movement::{Character, CharacterInput, Gait, Step};

/// A character this near a deck stands on it.
const TOLERANCE: f32 = 0.005;
/// A rider's place on the deck is kept on a grid. That is coarser than the rounding of a location, whose
/// errors would otherwise add up to a slide.
const GRID: f32 = 0.002;

impl Gait {
    /// As [`Gait::step`], and the character also lands on each [`MovingPlatform`](super::MovingPlatform),
    /// steps up onto it, and is carried by it. A [`CharacterMover`](crate::CharacterMover) does this.
    pub fn step_on_platforms(
        &self,
        character: &mut Character,
        input: &CharacterInput,
        step: Step<'_>,
        mut collide: impl FnMut(Vec3, Vec3) -> Vec3,
    ) {
        if step.platforms.is_empty() {
            return self.step(character, input, step.dt, collide);
        }
        let start = step.time.saturating_sub(step.length);
        let carrier = step.platforms.carrier(step.world, character, start, TOLERANCE);
        if let Some(carrier) = carrier {
            character.velocity -= carrier.velocity(start, step, character.grounded);
            carrier.carry(character, start..step.time, &mut collide);
        }

        let was_grounded = character.grounded;
        let step_up = if was_grounded { self.step_down } else { TOLERANCE };
        self.step(character, input, step.dt, |from, to| {
            let end = collide(from, to);
            let deck = (from.z != to.z).then(|| highest_deck(step, from, step_up)).flatten();
            deck.map_or(end, |deck| end.with_z(end.z.max(deck)))
        });

        let landed_on = step.platforms.carrier(step.world, character, step.time, TOLERANCE);
        let landed_on = landed_on.filter(|_| character.grounded);
        if let Some(carrier) = carrier {
            let velocity = carrier.velocity(step.time, step, was_grounded);
            // A jump takes the deck's upward speed with it, and a stand has the speed of what it is on.
            character.velocity += if character.grounded { velocity.with_z(0.0) } else { velocity };
        }
        if let Some(landed_on) = landed_on {
            character.velocity.z = landed_on.velocity(step.time, step, true).z;
        }
    }
}

impl Carrier<'_> {
    /// That of the character's point of the platform, in the step that ends at `time`. The deck's
    /// upward speed counts only for one who stands on it.
    fn velocity(&self, time: Duration, step: Step<'_>, is_standing: bool) -> Vec3 {
        let place_at = |time| self.platform.pose(time).to_world(self.local);
        let velocity = (place_at(time) - place_at(time.saturating_sub(step.length))) / step.dt;
        if is_standing { velocity } else { velocity.with_z(0.0) }
    }

    /// Moves the character as the platform moves in `span`. A wall can hold it back.
    fn carry(
        &self,
        character: &mut Character,
        span: std::ops::Range<Duration>,
        collide: &mut impl FnMut(Vec3, Vec3) -> Vec3,
    ) {
        let before = self.platform.pose(span.start);
        let after = self.platform.pose(span.end);
        let on_grid =
            ((self.local.truncate() / GRID).round() * GRID).extend(self.local.z - self.height);
        let on_deck = after.to_world(on_grid);
        let goal = if character.grounded { on_deck } else { on_deck.with_z(character.location.z) };
        character.location = collide(character.location, goal);
        character.yaw = wrap(character.yaw + wrap(after.yaw - before.yaw));
    }
}

/// The height at the end of the step of the highest deck under `from`. A deck that rises past the
/// character in this step counts, and so does one up to `step_up` above it.
fn highest_deck(step: Step<'_>, from: Vec3, step_up: f32) -> Option<f32> {
    let mut highest: Option<f32> = None;
    step.platforms.visit(step.world, |_, platform| {
        let pose = platform.pose(step.time);
        let Some(deck) = platform.deck_height(pose.to_local(from).truncate()) else { return };
        let height = pose.location.z + deck;
        let before = platform.pose(step.time.saturating_sub(step.length)).location.z + deck;
        if height.min(before) <= from.z + step_up {
            highest = Some(highest.map_or(height, |other| other.max(height)));
        }
    });
    highest
}
