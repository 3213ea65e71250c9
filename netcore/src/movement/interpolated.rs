//! The field that carries a value together with its time.

use std::fmt;
use std::ops::{Deref, DerefMut};

use glam::{Quat, Vec3};
use netcore_runtime::schema::Location;
use netcore_runtime::wire::{
    DecodeError, Decoder, Describer, Encoder, Format, GroupCoder, HasPrecision, HasRange, NetValue,
    Part, TimedCodec, WireType, prefetch, prefetch_whole,
};

use super::Interpolate;
use super::interpolation::install;
use super::playback::InterpolationBuffer;
use super::recording::FieldHistory;
use super::ticked::{Drawer, TickDrawing};
use super::timeline::Stamp;
use crate::game::FieldInstaller;

const WRONG_TYPE: &str = "a field's codec is for its own type";

/// A replicated field that is drawn smoothly.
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
/// let game = Game::new("lifts").actor::<Lift>();
/// let mut sim = Sim::dedicated(game, 1);
/// let client = sim.connect(Link::perfect().loss(0.1));
/// let lift = sim.server().spawn(Lift::default());
/// sim.run_for(Duration::from_secs(3));
///
/// let height = &sim.client(client).get(lift).unwrap().height;
/// assert!(2.7 < *height.shown() && *height.shown() < **height);
/// ```
#[derive(Default)]
pub struct Interpolated<T> {
    /// The server's value. On a client, the newest that has arrived.
    pub(super) value: T,
    pub(super) stamp: Stamp,
    /// On a client, the value has arrived since the last frame's playback.
    pub(super) is_unplayed: bool,
    /// It belongs to a client's copy, so its stamp and what is drawn of it come from the server.
    pub(super) is_played_back: bool,
    /// On a server, the actor does not replicate physics.
    pub(super) omits_physics: bool,
    /// Whether `local` may have a predicted or a shown value. On a dedicated server it seldom has,
    /// and reading or writing the field then need not fetch it from memory.
    may_differ: bool,
    local: Option<Box<Local<T>>>,
}

/// What stays on one machine.
pub(super) struct Local<T> {
    /// On the client that predicts the value, it stands in for the server's.
    pub(super) predicted: Option<T>,
    /// What playback has got to. `None` while that is the server's newest value.
    pub(super) played: Option<T>,
    /// What is drawn in place of that, if ticks or a moving platform decide it.
    pub(super) drawn: Option<T>,
    pub(super) ticks: Option<Box<TickDrawing<T>>>,
    pub(super) playback: InterpolationBuffer<T>,
    pub(super) recording: FieldHistory<T>,
}

impl<T> Default for Local<T> {
    fn default() -> Self {
        Self {
            predicted: None,
            played: None,
            drawn: None,
            ticks: None,
            playback: InterpolationBuffer::default(),
            recording: FieldHistory::default(),
        }
    }
}

impl<T> Interpolated<T> {
    /// A field that starts as `value`.
    pub fn new(value: T) -> Self {
        Self {
            value,
            stamp: Stamp::default(),
            is_unplayed: false,
            is_played_back: false,
            omits_physics: false,
            may_differ: false,
            local: None,
        }
    }

    /// The value to draw. A client shows the server's as it was a moment ago, or its own prediction
    /// with corrections smoothed.
    pub fn shown(&self) -> &T {
        let Some(local) = self.differing() else { return &self.value };
        local.drawn.as_ref().or(local.played.as_ref()).unwrap_or(self)
    }

    /// Sets a value that clients jump to, where an assignment would have them glide there. In a
    /// [`Tick`](super::Tick), the clients that predict the field jump too.
    pub fn teleport(&mut self, value: T) {
        **self = value;
        match self.local.as_mut().filter(|local| self.may_differ && local.predicted.is_some()) {
            Some(local) => local.ticks.get_or_insert_default().has_jumped = true,
            None if self.is_played_back => {}
            None => self.stamp.teleports = self.stamp.teleports.next(),
        }
    }

    /// As `deref_mut`, but what is drawn stays.
    pub(super) fn newest_mut(&mut self) -> &mut T {
        let local = self.local.as_mut().filter(|_| self.may_differ);
        local.and_then(|local| local.predicted.as_mut()).unwrap_or(&mut self.value)
    }

    pub(super) fn local(&self) -> Option<&Local<T>> {
        self.local.as_deref()
    }

    fn differing(&self) -> Option<&Local<T>> {
        self.local().filter(|_| self.may_differ)
    }

    #[inline]
    pub(super) fn prefetch_recording(&self) {
        if let Some(local) = self.local() {
            local.recording.prefetch();
        }
    }

    #[inline]
    pub(super) fn prefetch_playback(&self) {
        if let Some(local) = self.local() {
            prefetch(&local.played);
            local.playback.prefetch();
        }
    }

    #[inline]
    pub(crate) fn prefetch_shown(&self) {
        if let Some(local) = self.differing() {
            prefetch_whole(&local.drawn);
            prefetch_whole(&local.played);
        }
    }

    /// The server's value and its stamp, beside what stays on this machine.
    pub(super) fn parts(&mut self) -> (&mut T, &mut Stamp, &mut Local<T>) {
        self.may_differ = true;
        (&mut self.value, &mut self.stamp, self.local.get_or_insert_default())
    }

    /// As `parts`, for a server that stamps the value.
    #[inline]
    pub(super) fn recording(&mut self) -> (&T, &mut Stamp, &mut FieldHistory<T>) {
        (&self.value, &mut self.stamp, &mut self.local.get_or_insert_default().recording)
    }
}

impl<T: Interpolate> Interpolated<T> {
    /// What to send in place of the value, if not all of it is.
    #[inline]
    pub(super) fn reduced(&self) -> Option<T> {
        self.omits_physics.then(|| self.value.without_physics())?
    }
}

impl<T> Deref for Interpolated<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.differing().and_then(|local| local.predicted.as_ref()).unwrap_or(&self.value)
    }
}

impl<T> DerefMut for Interpolated<T> {
    fn deref_mut(&mut self) -> &mut T {
        if let Some(local) = self.local.as_mut().filter(|_| self.may_differ && !self.is_played_back)
            && local.predicted.is_none()
        {
            local.drawn = None;
        }
        self.newest_mut()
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

impl<T: NetValue + Interpolate> Interpolated<T> {
    const TIMED: TimedCodec = TimedCodec {
        encode: |field, out, format| {
            T::encode(field.downcast_ref::<Self>().expect(WRONG_TYPE), out, format);
        },
        decode_into: |field, input, format| {
            let value = field.downcast_mut::<Self>().expect(WRONG_TYPE).newest_mut();
            let mut old = std::mem::replace(value, T::decode(input, format)?);
            value.keep_local(&mut old);
            Ok(())
        },
        describe: T::describe,
        installer: &FieldInstaller(install::<T>),
        drawer: &Drawer(|field| field.downcast_mut::<Self>().expect(WRONG_TYPE)),
    };
}

impl<T: NetValue + Interpolate> NetValue for Interpolated<T> {
    const __TIMED: Option<&'static TimedCodec> = Some(&Self::TIMED);
    #[inline]
    fn encode(&self, out: &mut Encoder, format: &Format) {
        self.reduced().as_ref().unwrap_or(&self.value).encode(out, format);
        self.stamp.encode(out, &Format::PLAIN);
    }

    #[inline]
    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
        let value = T::decode(input, format)?;
        let stamp = Stamp::decode(input, &Format::PLAIN)?;
        Ok(Self { stamp, ..Self::new(value) })
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        let parts = [
            Part::new("value", *format, T::describe),
            Part::new("stamp", Format::PLAIN, Stamp::describe),
        ];
        describer.structure::<Self>("Interpolated", &parts)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __groups<C: GroupCoder>(coder: &mut C, format: &Format) {
        T::__groups(coder, format);
        Stamp::__groups(coder, &Format::PLAIN);
    }

    fn floats_are_finite(&self) -> bool {
        self.value.floats_are_finite()
    }

    /// This runs for each update, so none is missed when several come in one frame. The last of
    /// them stays where it is until it is played, which spares a visit to `local`.
    #[inline]
    fn keep_local(&mut self, replaced: &mut Self) {
        self.local = replaced.local.take();
        self.may_differ = replaced.may_differ;
        self.is_played_back = replaced.is_played_back;
        self.is_unplayed = true;
        if replaced.is_unplayed {
            let (.., local) = self.parts();
            local.playback.set_aside(replaced.stamp, replaced.value.clone());
        }
        self.value.keep_local(&mut replaced.value);
    }
}
