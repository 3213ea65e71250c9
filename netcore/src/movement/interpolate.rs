//! How to find a value between two others, and beyond the last.

use super::Character;
use glam::{DVec2, DVec3, Quat, Vec2, Vec3, Vec3A, Vec4};

/// A value that can be drawn between its updates. It is built in for floats, their vectors, `Quat`,
/// `bool`, and arrays and tuples of those.
///
/// ```
/// use netcore::prelude::*;
///
/// #[derive(NetValue, Clone, Default)]
/// struct Dial {
///     level: f32,
///     rising_by: f32,
///     colour: u8,
/// }
///
/// impl Interpolate for Dial {
///     fn interpolate(&self, to: &Self, t: f32) -> Self {
///         Self { level: self.level.interpolate(&to.level, t), ..*to }
///     }
///
///     fn extrapolate(&self, seconds: f32) -> Option<Self> {
///         let level = self.level + self.rising_by * seconds;
///         (self.rising_by != 0.0).then_some(Self { level, ..*self })
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be interpolated",
    note = "write `impl Interpolate for {Self}`, with `fn interpolate(&self, to: &Self, t: f32) -> Self`"
)]
pub trait Interpolate: Clone {
    /// The value at `t` on the way to `to`, where `t` is above 0 and below 1. Take the parts that
    /// cannot be blended from `to`.
    #[must_use]
    fn interpolate(&self, to: &Self, t: f32) -> Self;

    /// A guess at the value `seconds` later, for when updates are late. `None`, the default, means
    /// that it stays as it is.
    fn extrapolate(&self, _seconds: f32) -> Option<Self> {
        None
    }

    /// What is sent for an actor that does not replicate physics, if that differs.
    #[doc(hidden)]
    fn without_physics(&self) -> Option<Self> {
        None
    }

    /// The value as one that a moving platform can carry.
    #[doc(hidden)]
    fn __as_rider(&mut self) -> Option<&mut Character> {
        None
    }
}

/// As [`Interpolate::interpolate`] for any `t`, and exact at the ends.
pub(super) fn blend<T: Interpolate>(from: &T, to: &T, t: f64) -> T {
    match t as f32 {
        ..=0.0 => from.clone(),
        t @ ..1.0 => from.interpolate(to, t),
        _ => to.clone(),
    }
}

macro_rules! linear {
    ($scalar:ty: $($ty:ty),+) => {$(
        impl Interpolate for $ty {
            #[inline]
            fn interpolate(&self, to: &Self, t: f32) -> Self {
                *self + (*to - *self) * <$scalar>::from(t)
            }
        }
    )+};
}

linear!(f32: f32, Vec2, Vec3, Vec3A, Vec4);
linear!(f64: f64, DVec2, DVec3);

/// The short way round.
impl Interpolate for Quat {
    #[inline]
    fn interpolate(&self, to: &Self, t: f32) -> Self {
        self.slerp(*to, t)
    }
}

#[cfg(feature = "glam032")]
mod older_glam {
    use glam032::{DVec2, DVec3, Quat, Vec2, Vec3, Vec3A, Vec4};

    use super::Interpolate;

    linear!(f32: Vec2, Vec3, Vec3A, Vec4);
    linear!(f64: DVec2, DVec3);

    /// The short way round.
    impl Interpolate for Quat {
        #[inline]
        fn interpolate(&self, to: &Self, t: f32) -> Self {
            self.slerp(*to, t)
        }
    }
}

impl Interpolate for bool {
    fn interpolate(&self, to: &Self, _: f32) -> Self {
        *to
    }
}

impl<T: Interpolate, const N: usize> Interpolate for [T; N] {
    fn interpolate(&self, to: &Self, t: f32) -> Self {
        std::array::from_fn(|at| self[at].interpolate(&to[at], t))
    }

    fn extrapolate(&self, seconds: f32) -> Option<Self> {
        let mut guesses = self.each_ref().map(|part| part.extrapolate(seconds));
        guesses.iter().any(Option::is_some).then(|| {
            std::array::from_fn(|at| guesses[at].take().unwrap_or_else(|| self[at].clone()))
        })
    }
}

macro_rules! tuple {
    ($($name:ident $at:tt),+) => {
        impl<$($name: Interpolate),+> Interpolate for ($($name,)+) {
            fn interpolate(&self, to: &Self, t: f32) -> Self {
                ($(self.$at.interpolate(&to.$at, t),)+)
            }

            fn extrapolate(&self, seconds: f32) -> Option<Self> {
                let guesses = ($(self.$at.extrapolate(seconds),)+);
                let is_moving = $(guesses.$at.is_some())||+;
                is_moving.then(|| ($(guesses.$at.unwrap_or_else(|| self.$at.clone()),)+))
            }
        }
    };
}

tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);
