//! What a player asks for, and how that moves a fighter. It needs no world, so any machine can run it.

use netcore::glam::IVec2;
use netcore::prelude::*;

use super::map;

const SPEED: f32 = 9.0;
/// Under half a tile, so that no step skips one.
const LONGEST_STEP: f32 = 0.4;

/// A wish, not a position: the server works out what comes of it.
#[derive(NetValue, Clone, Copy, PartialEq, Debug)]
pub struct Input {
    /// Each coordinate is -1, 0 or 1.
    #[net(range = -1.0..=1.0, precision = 1.0)]
    pub heading: Vec2,
    /// Of length one.
    #[net(range = -1.0..=1.0, precision = 0.01)]
    pub aim: Vec2,
    pub firing: bool,
}

impl Default for Input {
    fn default() -> Self {
        Self { heading: Vec2::ZERO, aim: Vec2::X, firing: false }
    }
}

impl Input {
    /// The ranges have bounded each number already. The aim's length scales a bullet's speed, so
    /// it may differ from one only by rounding.
    pub fn is_valid(&self) -> bool {
        (self.aim.length() - 1.0).abs() < 0.02
    }
}

/// Where a fighter is after walking for `dt`. On an axis without a heading it drifts to the middle
/// of its tile, which lines it up with the gaps in walls.
pub fn walk(mut position: Vec2, heading: Vec2, dt: f32, is_solid: impl Fn(IVec2) -> bool) -> Vec2 {
    let distance = SPEED * dt / heading.length().max(1.0);
    let steps = (distance / LONGEST_STEP).ceil();
    for _ in 0..steps as u32 {
        for axis in 0..2 {
            let tile = map::tile_at(position);
            let ahead = tile + IVec2::AXES[axis] * heading[axis] as i32;
            let goal = if is_solid(ahead) { tile } else { ahead };
            let step = distance / steps;
            position[axis] += (goal[axis] as f32 - position[axis]).clamp(-step, step);
        }
    }
    position
}
