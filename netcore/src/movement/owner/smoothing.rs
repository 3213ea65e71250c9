//! What an `Interpolated` needs beyond a plain field when its owner decides it: the server blends between
//! the owner's values, and a client glides to a value that is not its own.

use std::any::Any;

use netcore_runtime::wire::NetValue;

use super::rules::Value;
use crate::movement::glide::Glide;
use crate::movement::timeline::{Sample, Teleports, Timeline};
use crate::movement::{Interpolate, Interpolated};

/// The most values of one field that wait on the server. An honest owner sends 67 a second.
const MAX_WAITING: usize = 128;

/// Why a client's field gets a value from the server.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// The object has arrived with this client as its owner, so nothing has been drawn of it.
    Arrival,
    /// The client has come to own it.
    Handover,
    /// With the teleports that the server had before it. The owner and the server count alike, so equal
    /// counts stand for the same teleports only if the owner's are confirmed.
    Correction { confirmed: Teleports },
}

impl Cause {
    /// How many seconds the glide takes. A handover bridges a round trip and the interpolation's delay, and
    /// takes about twice as long, so that what is drawn does not go backwards.
    fn glide_time(self) -> f64 {
        if self == Self::Handover { 0.5 } else { 0.2 }
    }
}

/// A [`Smoother`] of any type. Each `field` is an `Interpolated` of that type.
pub(super) trait Smoothing: Send {
    /// On the server, queues a value of the owner's.
    fn add_sample(&mut self, sample: Sample<Value>);

    /// The owner's value at `time`, which never falls.
    fn play(&mut self, time: f64) -> Option<Sample<Value>>;

    /// On the owner, starts the glide to a value that the field is about to be given.
    fn take(&mut self, field: &mut dyn Any, value: &dyn Any, teleports: Teleports, cause: Cause);

    /// On the owner, moves any glide on by `dt`, and updates what `shown()` gives.
    fn draw_owned(&mut self, field: &mut dyn Any, dt: f64);

    /// Hands the field back to the playback, unless the object is this client's own now.
    fn release(&mut self, field: &mut dyn Any, confirmed: Teleports, is_played_back: bool);

    /// As `draw_owned`, after `release`. Returns whether the glide goes on.
    fn draw_released(&mut self, field: &mut dyn Any, dt: f64) -> bool;
}

pub(super) struct Smoother<T> {
    samples: Timeline<T>,
    /// With the seconds that it takes.
    glide: Option<(Glide<T>, f64)>,
    /// What the owner last drew, as the update that ends its ownership replaces the value.
    last_drawn: Option<T>,
    teleports: Teleports,
}

impl<T> Default for Smoother<T> {
    fn default() -> Self {
        let teleports = Teleports::default();
        Self { samples: Timeline::default(), glide: None, last_drawn: None, teleports }
    }
}

impl<T: NetValue + Interpolate> Smoother<T> {
    /// What to draw in place of `target`. `None` without a glide.
    fn glide_to(&mut self, target: &T, teleports: Teleports, dt: f64) -> Option<T> {
        let has_jumped = std::mem::replace(&mut self.teleports, teleports) != teleports;
        self.glide.take_if(|(glide, time)| has_jumped || !glide.advance(dt / *time));
        self.glide.as_ref().map(|(glide, _)| glide.drawn_for(target))
    }
}

impl<T: NetValue + Interpolate> Smoothing for Smoother<T> {
    fn add_sample(&mut self, sample: Sample<Value>) {
        let Sample { time, teleports, value } = sample;
        if let Ok(value) = value.downcast() {
            // The owner says when a rest ends, so no gap is taken for one.
            self.samples.push(Sample { time, teleports, value: *value }, f64::INFINITY);
            self.samples.keep_last(MAX_WAITING);
        }
    }

    fn play(&mut self, time: f64) -> Option<Sample<Value>> {
        self.samples.forget_before(time);
        let Sample { teleports, value, .. } = self.samples.at(time)?;
        Some(Sample { time, teleports, value: Box::new(value) })
    }

    fn take(&mut self, field: &mut dyn Any, value: &dyn Any, teleports: Teleports, cause: Cause) {
        let Some(field) = field.downcast_mut::<Interpolated<T>>() else { return };
        let mut stamp = field.stamp;
        stamp.teleports = teleports;
        let glides = match cause {
            Cause::Handover => field.local().is_some_and(|local| {
                local.playback.has_started() && !local.playback.is_before_teleport(stamp)
            }),
            Cause::Correction { confirmed } => [confirmed, teleports] == [field.stamp.teleports; 2],
            Cause::Arrival => false,
        };
        let value = value.downcast_ref::<T>().filter(|_| glides);
        let glide = value.map(|value| Glide::new(field.shown().clone(), value.clone()));
        self.glide = glide.map(|glide| (glide, cause.glide_time()));
        self.teleports = teleports;
    }

    fn draw_owned(&mut self, field: &mut dyn Any, dt: f64) {
        let Some(field) = field.downcast_mut::<Interpolated<T>>() else { return };
        // The playback sets this whenever it looks at the object's role.
        field.is_played_back = false;
        let (value, stamp, local) = field.parts();
        // A write clears `drawn`, which would end the glide.
        local.played = self.glide_to(value, stamp.teleports, dt);
        local.drawn = None;
        self.last_drawn = Some(field.shown().clone());
    }

    fn release(&mut self, field: &mut dyn Any, confirmed: Teleports, is_played_back: bool) {
        let Some(field) = field.downcast_mut::<Interpolated<T>>() else { return };
        field.is_played_back = is_played_back;
        let has_servers_value = std::mem::take(&mut field.is_unplayed);
        let mut stamp = field.stamp;
        let (value, _, local) = field.parts();
        let is_confirmed = confirmed == self.teleports;
        let glides = is_played_back && is_confirmed && stamp.teleports == self.teleports;
        if !is_confirmed && !has_servers_value {
            stamp.teleports = stamp.teleports.unrelated();
        }
        local.playback.restart(value, stamp);
        local.played = None;
        local.drawn = self.last_drawn.take().filter(|_| glides);
        let glide = local.drawn.clone().map(|drawn| Glide::new(drawn, value.clone()));
        self.glide = glide.map(|glide| (glide, Cause::Handover.glide_time()));
    }

    fn draw_released(&mut self, field: &mut dyn Any, dt: f64) -> bool {
        let Some(field) = field.downcast_mut::<Interpolated<T>>() else { return false };
        let (value, _, local) = field.parts();
        // The little that is left of the glide may as well outlast a teleport.
        local.drawn = self.glide_to(local.played.as_ref().unwrap_or(value), self.teleports, dt);
        local.drawn.is_some()
    }
}
