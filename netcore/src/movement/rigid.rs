//! [`Movement`], and its form on the wire.

use glam::{Quat, Vec3};
use netcore_runtime::schema::Location;
use netcore_runtime::wire::{
    DecodeError, Decoder, Describer, Encoder, Format, GroupCoder, HasPrecision, NetValue, Part,
    WireType,
};

use super::Interpolate;

const LINEAR: Format = Format::PLAIN.precision(0.01);
const ROTATION: Format = Format::PLAIN.range((-1.0, 1.0), (-1, 1)).precision(0.0005);
const ANGULAR: Format = Format::PLAIN.precision(0.01);

/// Where an actor is, how it is turned, and how that is changing.
///
/// Each number is sent only when it changes, as its difference. Location and velocity are rounded
/// to 0.01, or to the field's `precision`; the rotation to about a tenth of a degree.
///
/// ```
/// use netcore::prelude::*;
///
/// #[derive(Replicate, Default)]
/// struct Rocket {
///     #[replicated(location)]
///     movement: Interpolated<Movement>,
/// }
///
/// let movement = Movement { velocity: Vec3::X * 30.0, ..Movement::at(Vec3::Z) };
/// let rocket = Rocket { movement: movement.into() };
/// assert_eq!(rocket.movement.location, Vec3::Z);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Movement {
    /// The place.
    pub location: Vec3,
    /// Of length one.
    pub rotation: Quat,
    /// In units a second. Clients extrapolate by it.
    pub velocity: Vec3,
    /// The axis of the spin in the world, as long as its radians a second. An
    /// [`Interpolated`](super::Interpolated) field sends it only while its actor
    /// [replicates physics](crate::ActorSettings::replicates_physics).
    pub angular_velocity: Vec3,
    /// Whether a physics engine has put the body to rest, which stops extrapolation. It is sent
    /// when `angular_velocity` is.
    pub asleep: bool,
}

impl Movement {
    /// At rest at `location`, and not turned.
    pub fn at(location: Vec3) -> Self {
        Self { location, ..Self::default() }
    }
}

#[diagnostic::do_not_recommend]
impl Location for Movement {
    fn location(&self) -> Vec3 {
        self.location
    }

    fn shown_rotation(&self) -> Option<Quat> {
        Some(self.rotation)
    }
}

impl Interpolate for Movement {
    #[inline]
    fn interpolate(&self, to: &Self, t: f32) -> Self {
        Self {
            location: self.location.interpolate(&to.location, t),
            rotation: self.rotation.interpolate(&to.rotation, t),
            velocity: self.velocity.interpolate(&to.velocity, t),
            angular_velocity: self.angular_velocity.interpolate(&to.angular_velocity, t),
            asleep: to.asleep,
        }
    }

    #[inline]
    fn extrapolate(&self, seconds: f32) -> Option<Self> {
        let is_still = self.velocity == Vec3::ZERO && self.angular_velocity == Vec3::ZERO;
        (!is_still && !self.asleep).then(|| Self {
            location: self.location + self.velocity * seconds,
            rotation: Quat::from_scaled_axis(self.angular_velocity * seconds) * self.rotation,
            ..*self
        })
    }

    #[inline]
    fn without_physics(&self) -> Option<Self> {
        Some(Self { angular_velocity: Vec3::ZERO, asleep: false, ..*self })
    }
}

#[inline]
fn linear(of_field: &Format) -> &Format {
    if *of_field == Format::PLAIN { &LINEAR } else { of_field }
}

impl HasPrecision for Movement {}

// Written out, as a derived one would not heed the field's `precision`.
impl NetValue for Movement {
    #[inline]
    fn encode(&self, out: &mut Encoder, format: &Format) {
        let linear = linear(format);
        self.location.encode(out, linear);
        // Rounding may take a component of a unit quaternion just past one.
        let clamped = glam::Vec4::from(self.rotation).clamp(glam::Vec4::NEG_ONE, glam::Vec4::ONE);
        let rotation = if out.is_exact() { self.rotation } else { Quat::from_vec4(clamped) };
        rotation.encode(out, &ROTATION);
        self.velocity.encode(out, linear);
        self.angular_velocity.encode(out, &ANGULAR);
        self.asleep.encode(out, &Format::PLAIN);
    }

    #[inline]
    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
        let linear = linear(format);
        let is_exact = input.is_exact();
        let or_unturned =
            |quat: Quat| if is_exact || quat.is_normalized() { quat } else { Quat::IDENTITY };
        Ok(Self {
            location: Vec3::decode(input, linear)?,
            rotation: or_unturned(Quat::decode(input, &ROTATION)?),
            velocity: Vec3::decode(input, linear)?,
            angular_velocity: Vec3::decode(input, &ANGULAR)?,
            asleep: bool::decode(input, &Format::PLAIN)?,
        })
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        let parts = [
            Part::new("location", *linear(format), Vec3::describe),
            Part::new("rotation", ROTATION, Quat::describe),
            Part::new("velocity", *linear(format), Vec3::describe),
            Part::new("angular_velocity", ANGULAR, Vec3::describe),
            Part::new("asleep", Format::PLAIN, bool::describe),
        ];
        describer.structure::<Self>("Movement", &parts)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __groups<C: GroupCoder>(coder: &mut C, format: &Format) {
        Vec3::__groups(coder, format);
        Quat::__groups(coder, &ROTATION);
        Vec3::__groups(coder, format);
        Vec3::__groups(coder, &ANGULAR);
        bool::__groups(coder, &Format::PLAIN);
    }

    fn __shift(&mut self, from: &Self, to: &Self) {
        self.location.__shift(&from.location, &to.location);
        self.rotation.__shift(&from.rotation, &to.rotation);
    }

    fn floats_are_finite(&self) -> bool {
        (self.location, self.rotation, self.velocity, self.angular_velocity).floats_are_finite()
    }
}
