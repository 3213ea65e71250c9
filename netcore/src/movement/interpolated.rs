//! The field that carries a value together with its time.

use std::fmt;
use std::ops::{Deref, DerefMut};

use netcore_runtime::wire::{
    DecodeError, Decoder, Describer, Encoder, Format, HasPrecision, HasRange, Part, WireType,
};

use super::Interpolate;
use super::playback::Playback;
use super::recording::Recording;
use super::timeline::Stamp;
use crate::{Location, NetValue, Quat, Vec3};

/// A replicated field that is drawn smoothly. List it with [`Game::interpolate`], or as the state
/// of a [`Predict`](super::Predict).
///
/// It derefs to the newest value, which is what game rules use and what the server writes to.
/// [`shown`](Self::shown) is the value to draw. The field's `range` and `precision` apply to `T`.
///
/// ```
/// use std::time::Duration;
/// use netcore::prelude::*;
/// use netcore::sim::{Link, Sim};
///
/// #[derive(Replicate, Default)]
/// struct Lift {
///     #[replicated(precision = 0.01)]
///     height: Interpolated<f32>,
/// }
///
/// impl Actor for Lift {
///     fn tick(&mut self, ctx: &mut Ctx<Self>, dt: Duration) {
///         if ctx.is_server() {
///             *self.height += dt.as_secs_f32();
///         }
///     }
/// }
///
/// let game = Game::new("lifts").actor::<Lift>().interpolate(|lift: &mut Lift| &mut lift.height);
/// let mut sim = Sim::dedicated(game, 1);
/// let client = sim.connect(Link::perfect().loss(0.1));
/// let lift = sim.server().spawn(Lift::default());
/// sim.run_for(Duration::from_secs(3));
///
/// let height = &sim.client(client).get(lift).unwrap().height;
/// assert!(2.7 < *height.shown() && *height.shown() < **height);
/// ```
///
/// [`Game::interpolate`]: crate::Game::interpolate
#[derive(Default)]
pub struct Interpolated<T> {
    /// The server's value. On a client, the newest that has arrived.
    pub(super) value: T,
    pub(super) stamp: Stamp,
    local: Option<Box<Local<T>>>,
}

/// What stays on one machine.
pub(super) struct Local<T> {
    /// On the client that predicts the value, it stands in for the server's.
    pub(super) predicted: Option<T>,
    /// `None` while the newest value is the one to draw.
    pub(super) shown: Option<T>,
    pub(super) playback: Playback<T>,
    pub(super) recording: Recording<T>,
}

impl<T> Default for Local<T> {
    fn default() -> Self {
        let (playback, recording) = Default::default();
        Self { predicted: None, shown: None, playback, recording }
    }
}

impl<T> Interpolated<T> {
    /// A field that starts as `value`.
    pub fn new(value: T) -> Self {
        Self { value, stamp: Stamp::default(), local: None }
    }

    /// The value to draw. A client shows the server's as it was a moment ago, or its own prediction
    /// with corrections smoothed.
    pub fn shown(&self) -> &T {
        self.local().and_then(|local| local.shown.as_ref()).unwrap_or(self)
    }

    /// Sets a value that clients jump to, where an assignment would have them glide there.
    pub fn teleport(&mut self, value: T) {
        **self = value;
        self.stamp.teleports = self.stamp.teleports.next();
    }

    pub(super) fn local(&self) -> Option<&Local<T>> {
        self.local.as_deref()
    }

    /// The server's value and its stamp, beside what stays on this machine.
    pub(super) fn parts(&mut self) -> (&mut T, &mut Stamp, &mut Local<T>) {
        (&mut self.value, &mut self.stamp, self.local.get_or_insert_default())
    }
}

impl<T> Deref for Interpolated<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.local().and_then(|local| local.predicted.as_ref()).unwrap_or(&self.value)
    }
}

impl<T> DerefMut for Interpolated<T> {
    fn deref_mut(&mut self) -> &mut T {
        let Some(local) = &mut self.local else { return &mut self.value };
        local.shown = None;
        local.predicted.as_mut().unwrap_or(&mut self.value)
    }
}

impl<T> From<T> for Interpolated<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

/// A new field with the same newest value, and no past.
impl<T: Clone> Clone for Interpolated<T> {
    fn clone(&self) -> Self {
        Self::new(T::clone(self))
    }
}

/// Compares the newest values.
impl<T: PartialEq> PartialEq for Interpolated<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: fmt::Debug> fmt::Debug for Interpolated<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Location> Location for Interpolated<T> {
    fn location(&self) -> Vec3 {
        T::location(self)
    }

    fn shown_location(&self) -> Vec3 {
        self.shown().shown_location()
    }

    fn shown_rotation(&self) -> Option<Quat> {
        self.shown().shown_rotation()
    }
}

impl<T: HasRange> HasRange for Interpolated<T> {
    const INTEGERS: Option<(i128, i128)> = T::INTEGERS;
}

impl<T: HasPrecision> HasPrecision for Interpolated<T> {}

impl<T: NetValue + Interpolate> NetValue for Interpolated<T> {
    fn encode(&self, out: &mut Encoder, format: &Format) {
        let reduced = self.local().and_then(|local| local.recording.reduce(&self.value));
        reduced.as_ref().unwrap_or(&self.value).encode(out, format);
        self.stamp.encode(out, &Format::PLAIN);
    }

    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
        let value = T::decode(input, format)?;
        Ok(Self { value, stamp: Stamp::decode(input, &Format::PLAIN)?, local: None })
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        let parts = [
            Part::new("value", *format, T::describe),
            Part::new("stamp", Format::PLAIN, Stamp::describe),
        ];
        describer.structure::<Self>("Interpolated", &parts)
    }

    fn floats_are_finite(&self) -> bool {
        self.value.floats_are_finite()
    }

    /// This runs for each update, so none is missed when several come in one frame.
    fn keep_local(&mut self, replaced: &mut Self) {
        self.value.keep_local(&mut replaced.value);
        self.local = replaced.local.take();
        let (value, stamp, local) = self.parts();
        local.playback.receive(*stamp, value.clone());
    }
}
