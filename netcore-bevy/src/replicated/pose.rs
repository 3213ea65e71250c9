//! A `Transform` as it is sent.

use bevy_math::{Quat, Vec3};
use bevy_transform::components::Transform;
use netcore::{Interpolate, Location, NetValue};

use crate::math::ToNet;

/// By decimal places, from -6 on.
const STEPS_PER_UNIT: [f32; 13] =
    [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6];

#[derive(NetValue, Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Pose {
    /// The translation in units of the last decimal place, as a field's precision is fixed.
    #[net(precision = 1.0)]
    steps: Vec3,
    #[net(precision = 0.0005)]
    rotation: Quat,
    /// The scale less one, which is mostly zero and so short.
    #[net(precision = 0.0001)]
    stretch: Vec3,
    #[net(range = -6..=6)]
    decimals: i8,
    /// Counts changes of parent. Poses that differ in it are relative to different things.
    pub(crate) space: u8,
    /// Whether the entity has a `Transform`.
    pub(crate) is_present: bool,
}

impl Pose {
    /// That of an entity without a `Transform`.
    pub(crate) fn absent(decimals: i8) -> Self {
        Self::default().with_decimals(decimals)
    }

    #[inline]
    fn steps_per_unit(&self) -> f32 {
        STEPS_PER_UNIT[(self.decimals.clamp(-6, 6) + 6) as usize]
    }

    #[inline]
    fn translation(&self) -> Vec3 {
        self.steps / self.steps_per_unit()
    }

    #[inline]
    pub(crate) fn transform(&self) -> Option<Transform> {
        self.is_present.then(|| Transform {
            translation: self.translation(),
            rotation: self.rotation,
            scale: self.stretch + 1.0,
        })
    }

    #[inline]
    pub(crate) fn with_transform(self, transform: Option<&Transform>) -> Self {
        let Transform { translation, rotation, scale } = transform.copied().unwrap_or_default();
        Self {
            steps: translation * self.steps_per_unit(),
            rotation,
            stretch: scale - 1.0,
            is_present: transform.is_some(),
            ..self
        }
    }

    /// Whether `transform` was copied to or from this pose. Neither copy undoes the other exactly.
    #[inline]
    pub(crate) fn matches(&self, transform: Option<&Transform>) -> bool {
        self.transform().as_ref() == transform || self.with_transform(transform) == *self
    }

    pub(crate) fn with_decimals(self, decimals: i8) -> Self {
        Self { decimals: decimals.clamp(-6, 6), ..self }.with_transform(self.transform().as_ref())
    }
}

impl Interpolate for Pose {
    #[inline]
    fn interpolate(&self, to: &Self, t: f32) -> Self {
        if (self.space, self.decimals, self.is_present) != (to.space, to.decimals, to.is_present) {
            return *to;
        }
        Self {
            steps: self.steps.interpolate(&to.steps, t),
            rotation: self.rotation.lerp(to.rotation, t),
            stretch: self.stretch.interpolate(&to.stretch, t),
            ..*to
        }
    }
}

impl Location for Pose {
    #[inline]
    fn location(&self) -> netcore::Vec3 {
        self.translation().to_net()
    }

    fn shown_rotation(&self) -> Option<netcore::Quat> {
        Some(self.rotation.to_net())
    }
}
