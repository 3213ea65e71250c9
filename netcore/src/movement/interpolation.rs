//! Runs a game's interpolated fields: recording on a server, and playback on a client.

use std::sync::Arc;
use std::time::Duration;

use netcore_runtime::schema::{FieldKey, FoundField, find_field};
use netcore_runtime::wire::{NetValue, Packer};
use netcore_runtime::world::{
    HookPoint, NetRole, Replicate, UpdateVisitor, World, WorldHook, WorldInternals, Written,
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
    /// Checks that an [`Interpolated`] is a replicated field, which clients then draw smoothly. Listing
    /// its type with [`Game::actor`] or [`Game::subobject`] has that effect already.
    ///
    /// # Panics
    /// If the field is not `#[replicated]`.
    #[track_caller]
    pub fn interpolate<T: Replicate + Default, V: NetValue + Interpolate>(
        self,
        field: fn(&mut T) -> &mut Interpolated<V>,
    ) -> Self {
        install::<V>(self, replicated_field(field))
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

/// Has a server stamp a field at each send, and a client advance it before any system runs.
pub(super) fn install<V: NetValue + Interpolate>(game: Game, field: FoundField) -> Game {
    if game.setup.interpolation.iter().any(|(installed, _)| *installed == field.key) {
        return game;
    }
    let has_lanes = Packer::<V>::new(field.format).has_lanes();
    let hook: WorldHook = Arc::new(move |world| record::<V>(world, &field, has_lanes));
    let start = move |world: &mut World| {
        world.add_hook(HookPoint::BeforeSend, &hook);
        clock::ping_often(world);
    };
    let advance = move |world: &mut World, dt| {
        if world.is_server() {
            world.insert_resource(ServerFrameTime(dt))
        } else {
            play::<V>(world, field.key, dt)
        }
    };
    let mut game = game.server_clock().on_start(start);
    game.setup.render_clock = Some(Arc::new(InterpolationClock));
    game.setup.interpolation.push((field.key, Arc::new(advance)));
    game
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

fn record<V: NetValue + Interpolate>(world: &mut World, found: &FoundField, has_lanes: bool) {
    let now = local_time(world);
    let frame = world.resource().map_or(0.0, |ServerFrameTime(dt)| dt.as_secs_f64());
    let window = MovementSettings::of(world).rewind_window.map(|window| window.as_secs_f64());
    let mut packer = Packer::new(found.format);
    let record = |field: &mut Interpolated<V>, written: Written| {
        let period = written.period.as_secs_f64();
        let context = StampContext {
            now,
            frame,
            period,
            window,
            has_lanes,
            is_placed: written.is_placed,
            actor: written.actor,
        };
        // A client that predicts the value must have all of it.
        field.omits_physics = !written.replicates_physics && !found.is_predicted;
        let reduced = field.reduced();
        let (value, stamp, recording) = field.recording();
        recording.record(value, reduced.as_ref().unwrap_or(value), stamp, context, &mut packer);
    };
    world.visit_written(
        found.key,
        |field: &mut Interpolated<V>| field.prefetch_recording(),
        record,
    );
}

/// Advances the fields that have been updated, or still have something to draw.
fn play<V: NetValue + Interpolate>(world: &mut World, field: FieldKey, dt: Duration) {
    let view = RenderTime::of_frame(world);
    // A field at rest has times on its timeline too, which mean nothing by another clock.
    let clock = view.map(|view| view.generation);
    let mut playback = FieldPlayback { view, dt: dt.as_secs_f64() };
    world.visit_updated::<Interpolated<V>>(field, clock, &mut playback);
}

/// One frame's playback of one field of a type.
struct FieldPlayback {
    /// `None` without the server's clock.
    view: Option<RenderTime>,
    dt: f64,
}

impl<V: Interpolate> UpdateVisitor<Interpolated<V>> for FieldPlayback {
    #[inline]
    fn prefetch(&self, field: &mut Interpolated<V>) {
        field.prefetch_playback();
    }

    #[inline]
    fn prefetch_further(&self, field: &mut Interpolated<V>) {
        if let Some(local) = field.local() {
            local.playback.prefetch_samples();
        }
    }

    #[inline]
    fn visit(&mut self, field: &mut Interpolated<V>, role: Option<NetRole>) -> bool {
        let is_unplayed = std::mem::take(&mut field.is_unplayed);
        if let Some(role) = role {
            // A torn-off actor is this client's own.
            field.is_played_back = role != NetRole::Authority;
        }
        let view = self.view.as_ref().filter(|_| field.is_played_back);
        let (value, &mut stamp, local) = field.parts();
        let Some(view) = view else {
            local.playback.restart(value, stamp);
            local.played = None;
            return false;
        };
        let newest = Newest { value, stamp, is_unplayed };
        local.played = local.playback.advance(newest, local.played.as_ref(), view, self.dt);
        !local.playback.is_resting()
    }
}
