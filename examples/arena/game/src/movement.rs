//! What a player asks for, and the part of a fighter that their own machine predicts from it.

use netcore::Location;
use netcore::glam::IVec2;
use netcore::prelude::*;

use crate::plan::{self, EXTENT};
use crate::terrain::Terrain;

const SPEED: f32 = 9.0;

/// A wish, not a position: the server works out what comes of it.
#[derive(NetValue, Clone, Copy, Default, PartialEq, Debug)]
pub struct Input {
    /// Which way to run. Each coordinate is -1, 0 or 1.
    #[net(range = -1.0..=1.0, precision = 1.0)]
    pub heading: Vec2,
    /// Which way to point the weapon. Zero leaves it as it is.
    #[net(range = -1.0..=1.0, precision = 0.01)]
    pub aim: Vec2,
    /// Whether the trigger is held.
    pub firing: bool,
}

#[derive(NetValue, Clone, Copy, Default, PartialEq, Debug)]
pub(crate) struct Body {
    #[net(range = 0.0..=EXTENT, precision = 0.015625)]
    pub(crate) position: Vec2,
    #[net(range = -1.0..=1.0, precision = 0.125)]
    pub(crate) facing: Vec2,
    /// Steps until the weapon can fire again.
    pub(crate) reload: u8,
    /// Counts round and round. It seeds the spread, so that the shooter can predict that too.
    pub(crate) shots: u8,
}

impl Interpolate for Body {
    fn interpolate(&self, to: &Self, t: f32) -> Self {
        Self { position: self.position.lerp(to.position, t), ..*to }
    }
}

impl Location for Body {
    fn location(&self) -> Vec3 {
        self.position.extend(0.0)
    }
}

impl Body {
    /// On an axis without a heading it drifts to the middle of its tile, which lines it up with
    /// the gaps in walls.
    pub(crate) fn walk(&mut self, heading: Vec2, dt: f32, terrain: &Terrain) {
        let stride = SPEED * dt / heading.length().max(1.0);
        for axis in 0..2 {
            let tile = plan::tile_at(self.position);
            let ahead = tile + IVec2::AXES[axis] * heading[axis] as i32;
            let goal = if terrain.is_solid(ahead) { tile } else { ahead };
            self.position[axis] += (goal[axis] as f32 - self.position[axis]).clamp(-stride, stride);
        }
    }
}
