//! The pitch's measures, and the controls.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

/// Half the width and height.
pub(crate) const PITCH: Vec2 = Vec2::new(360.0, 210.0);
/// Half the width of a goal.
pub(crate) const GOAL: f32 = 70.0;
pub(crate) const PLAYER_RADIUS: f32 = 20.0;
pub(crate) const BALL_RADIUS: f32 = 12.0;
pub(crate) const KICK_OFF: Transform = Transform::IDENTITY;

/// On the server, where a player wants to go.
#[derive(Component, Default)]
pub(crate) struct Heading(pub(crate) Vec2);

/// Players start on the two sides in turn.
pub(crate) fn start_of(number: usize) -> Transform {
    let x = if number.is_multiple_of(2) { -150.0 } else { 150.0 };
    Transform::from_xyz(x, (number / 2 % 4) as f32 * 50.0, 0.0)
}

#[derive(SystemParam)]
pub(crate) struct Keys<'w>(Res<'w, ButtonInput<KeyCode>>);

impl Keys<'_> {
    pub(crate) fn heading(&self) -> Vec2 {
        let axis = |less, more| f32::from(self.0.pressed(more)) - f32::from(self.0.pressed(less));
        let x = axis(KeyCode::ArrowLeft, KeyCode::ArrowRight);
        Vec2::new(x, axis(KeyCode::ArrowDown, KeyCode::ArrowUp))
    }
}
