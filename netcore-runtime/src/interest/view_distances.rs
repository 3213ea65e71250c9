//! The distances that the score of an actor goes by.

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
