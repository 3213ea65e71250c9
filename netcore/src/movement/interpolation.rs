//! Runs a game's interpolated fields: recording on a server, and playback on a client.

use std::sync::Arc;
use std::time::Duration;

use netcore_runtime::schema::{FoundField, find_field};
use netcore_runtime::wire::{Format, NetValue, Packer};
use netcore_runtime::world::{
    NetRole, Replicate, SendHook, UpdateListKey, UpdateVisitor, World, WorldInternals, Written,
};

use super::playback::Newest;
use super::recording::StampContext;
use super::view::{InterpolationClock, MovementSettings, RenderTime};
use super::{Interpolate, Interpolated};
use crate::clock::{self, local_time};
use crate::game::Game;

/// Leads from an actor or a subobject to one of its fields.
pub(super) type FieldAccessor<T, V> = fn(&mut T) -> &mut Interpolated<V>;

/// The length of the server's last frame, as a resource.
struct ServerFrameTime(Duration);

impl Game {
    /// Has clients draw a field of an actor or a subobject smoothly: see [`Interpolated`]. They
    /// advance it at the start of each update, before any system runs.
    ///
    /// # Panics
    /// If the field is not `#[replicated]`.
    #[track_caller]
    pub fn interpolate<T: Replicate + Default, V: NetValue + Interpolate>(
        self,
        field: fn(&mut T) -> &mut Interpolated<V>,
    ) -> Self {
        let format = replicated_field(field).format;
        let has_lanes = Packer::<V>::new(format).has_lanes();
        let hook: SendHook = Arc::new(move |world| record(world, field, format, has_lanes));
        let start = move |world: &mut World| {
            world.add_send_hook(&hook);
            clock::ping_often(world);
        };
        let mut game = self.server_clock().on_start(start);
        game.setup.render_clock = Some(Arc::new(InterpolationClock));
        game.setup.interpolation.push(Arc::new(move |world, dt| {
            if world.is_server() {
                world.insert_resource(ServerFrameTime(dt))
            } else {
                play(world, field, dt)
            }
        }));
        game
    }

    /// How long a client goes on moving an actor whose updates are late: 250 ms by default.
    pub fn max_extrapolation(self, max_extrapolation: Duration) -> Self {
        self.tune(move |settings| MovementSettings { max_extrapolation, ..settings })
    }

    /// Has clients draw other actors this much later than their link calls for, which bridges longer
    /// gaps without a guess.
    pub fn extra_interpolation_delay(self, extra_delay: Duration) -> Self {
        self.tune(move |settings| MovementSettings { extra_delay, ..settings })
    }

    pub(super) fn tune(
        self,
        change: impl Fn(MovementSettings) -> MovementSettings + Send + Sync + 'static,
    ) -> Self {
        self.on_start(move |world| world.insert_resource(change(MovementSettings::of(world))))
    }
}

#[track_caller]
pub(super) fn replicated_field<T: Replicate + Default, V: 'static>(
    field: FieldAccessor<T, V>,
) -> FoundField {
    let Some(found) = find_field(field) else {
        panic!(
            "an `Interpolated` of `{}` is not one of its replicated fields: mark it `#[replicated]`, \
             and keep it out of any other value",
            T::NAME
        );
    };
    found
}

fn record<T: Replicate, V: NetValue + Interpolate>(
    world: &mut World,
    field: FieldAccessor<T, V>,
    format: Format,
    has_lanes: bool,
) {
    let now = local_time(world);
    let frame = world.resource().map_or(0.0, |ServerFrameTime(dt)| dt.as_secs_f64());
    let window = MovementSettings::of(world).rewind_window.map(|window| window.as_secs_f64());
    let mut packer = Packer::new(format);
    let record = |object: &mut T, written: Written| {
        let period = written.period.as_secs_f64();
        let context =
            StampContext { now, frame, period, window, has_lanes, is_placed: written.is_placed };
        let field = field(object);
        field.omits_physics = !written.replicates_physics;
        let reduced = field.reduced();
        let (value, stamp, recording) = field.recording();
        recording.record(value, reduced.as_ref().unwrap_or(value), stamp, context, &mut packer);
    };
    world.visit_written(|object| field(object).prefetch_recording(), record);
}

/// Advances the fields that have been updated, or still have something to draw.
fn play<T: Replicate, V: Interpolate>(world: &mut World, field: FieldAccessor<T, V>, dt: Duration) {
    let view = RenderTime::of_frame(world);
    // A field at rest has times on its timeline too, which mean nothing by another clock.
    let clock = view.map(|view| view.generation);
    let mut playback = FieldPlayback { field, view, dt: dt.as_secs_f64() };
    world.visit_updated(UpdateListKey(field as usize), clock, &mut playback);
}

/// One frame's playback of one field of a type.
struct FieldPlayback<T, V> {
    field: FieldAccessor<T, V>,
    /// `None` without the server's clock.
    view: Option<RenderTime>,
    dt: f64,
}

impl<T, V: Interpolate> UpdateVisitor<T> for FieldPlayback<T, V> {
    #[inline]
    fn prefetch(&self, object: &mut T) {
        (self.field)(object).prefetch_playback();
    }

    #[inline]
    fn prefetch_further(&self, object: &mut T) {
        if let Some(local) = (self.field)(object).local() {
            local.playback.prefetch_samples();
        }
    }

    #[inline]
    fn visit(&mut self, object: &mut T, role: Option<NetRole>) -> bool {
        let field = (self.field)(object);
        let is_unplayed = std::mem::take(&mut field.is_unplayed);
        let (value, &mut stamp, local) = field.parts();
        if role == Some(NetRole::SimulatedProxy) {
            local.stop_predicting();
        }
        // A torn-off actor is this client's own.
        let Some(view) = self.view.as_ref().filter(|_| role != Some(NetRole::Authority)) else {
            local.playback.restart(value, stamp);
            local.shown = None;
            return false;
        };
        let newest = Newest { value, stamp, is_unplayed };
        let shown = local.playback.advance(newest, local.shown.as_ref(), view, self.dt);
        if local.predicted.is_none() {
            local.shown = shown;
        }
        !local.playback.is_resting()
    }
}
