//! The actors of `battle`, and its `Game`.

use std::time::Duration;

use netcore::prelude::*;
use netcore_harness::VIEW_DISTANCE;
use netcore_harness::battle::{BUDGET, PRECISION, priority};

/// A pawn, a unit or a projectile.
#[derive(Replicate, Default)]
pub(super) struct Combatant {
    #[replicated(location, precision = PRECISION)]
    pub(super) movement: Interpolated<Movement>,
    #[replicated]
    pub(super) number: u32,
    #[replicated(cond = OwnerOnly)]
    pub(super) orders: u16,
}

impl Actor for Combatant {
    fn settings() -> ActorSettings {
        ActorSettings::new().cull_distance(VIEW_DISTANCE)
    }

    fn score(&self, viewer: &Viewer<'_>, by_rules: f32) -> f32 {
        by_rules * priority(self.movement.location.distance_squared(viewer.location()))
    }
}

pub(super) fn game() -> Game {
    rules().actor::<Combatant>().interpolate(|combatant: &mut Combatant| &mut combatant.movement)
}

/// The game without its type.
pub(super) fn rules() -> Game {
    Game::new("battle")
        .bandwidth(Some(BUDGET))
        // The peers drop an entity as it leaves the view, and all must show the same ones.
        .relevancy_grace(Duration::ZERO)
        // All clients join in one tick.
        .limits(Limits::new().joining(usize::MAX))
}
