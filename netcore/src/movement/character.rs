//! The state and the input of the character mover.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3};
use netcore_derive::NetValue;
use netcore_runtime::schema::Location;

use super::Interpolate;

/// A body that a [`Gait`](super::Gait) moves. `z` is up.
#[derive(NetValue, Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Character {
    /// Rounded to 0.001.
    #[net(precision = 0.001)]
    pub location: Vec3,
    /// In units a second, rounded to 0.01.
    #[net(precision = 0.01)]
    pub velocity: Vec3,
    /// Radians about `z`, from the `x` axis.
    #[net(precision = 0.001)]
    pub yaw: f32,
    /// Whether it stands on something.
    pub grounded: bool,
}

impl Character {
    /// At rest at `location`.
    pub fn at(location: Vec3) -> Self {
        Self { location, ..Self::default() }
    }

    /// The yaw as a rotation.
    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_z(self.yaw)
    }
}

#[diagnostic::do_not_recommend]
impl Location for Character {
    fn location(&self) -> Vec3 {
        self.location
    }

    fn shown_rotation(&self) -> Option<Quat> {
        Some(self.rotation())
    }
}

impl Interpolate for Character {
    fn interpolate(&self, to: &Self, t: f32) -> Self {
        Self {
            location: self.location.interpolate(&to.location, t),
            velocity: self.velocity.interpolate(&to.velocity, t),
            yaw: wrap(self.yaw + wrap(to.yaw - self.yaw) * t),
            grounded: to.grounded,
        }
    }

    fn extrapolate(&self, seconds: f32) -> Option<Self> {
        let location = self.location + self.velocity * seconds;
        (self.velocity != Vec3::ZERO).then_some(Self { location, ..*self })
    }

    fn __as_rider(&mut self) -> Option<&mut Character> {
        Some(self)
    }
}

/// The same angle, from -π to π.
pub(super) fn wrap(angle: f32) -> f32 {
    if angle.abs() <= PI { angle } else { (angle + PI).rem_euclid(TAU) - PI }
}

/// What a player asks of a [`Character`]. The default is to stand still.
#[derive(NetValue, Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct CharacterInput {
    /// Where to walk, in the world. A length below one walks slower.
    #[net(range = -1.0..=1.0, precision = 0.01)]
    pub direction: Vec2,
    /// Where to face. `None` keeps the yaw.
    #[net(precision = 0.001)]
    pub yaw: Option<f32>,
    /// Jump whenever on the ground.
    pub jump: bool,
}

impl CharacterInput {
    /// Walks in `direction`, which is cut to a length of one.
    pub fn toward(direction: Vec2) -> Self {
        Self { direction: direction.clamp_length_max(1.0), ..Self::default() }
    }

    /// Turns to `yaw` as well.
    #[must_use]
    pub fn facing(self, yaw: f32) -> Self {
        Self { yaw: Some(wrap(yaw)), ..self }
    }

    /// Jumps as well, or not.
    #[must_use]
    pub fn jumping(self, jump: bool) -> Self {
        Self { jump, ..self }
    }
}
