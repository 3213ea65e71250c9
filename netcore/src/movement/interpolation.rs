//! Runs a game's interpolated fields: recording on a server, and playback on a client.

use std::sync::Arc;
use std::time::Duration;

use netcore_runtime::schema::format_of;
use netcore_runtime::wire::{Format, Packer};
use netcore_runtime::world::LastLook;

use super::recording::Take;
use super::view::{Tuning, View};
use super::{Interpolate, Interpolated};
use crate::clock::{CloseWatch, local_time};
use crate::{Game, NetRole, NetValue, Phase, Replicate, World};

/// Leads from an actor or a subobject to one of its fields.
pub(super) type Reach<T, V> = fn(&mut T) -> &mut Interpolated<V>;

/// The length of the server's last frame, as a resource.
struct Frame(Duration);

impl Game {
    /// Has clients draw a field of an actor or a subobject smoothly: see [`Interpolated`]. They do
    /// so in a [`Phase::PreTick`] system, so list it before those of yours that read it.
    ///
    /// # Panics
    /// If the field is not `#[replicated]`.
    #[track_caller]
    pub fn interpolate<T: Replicate + Default, V: NetValue + Interpolate>(
        self,
        field: fn(&mut T) -> &mut Interpolated<V>,
    ) -> Self {
        let format = format_of_field(field);
        let look: LastLook = Arc::new(move |world| record(world, field, format));
        let start = move |world: &mut World| {
            world.add_last_look(&look);
            world.insert_resource(CloseWatch);
        };
        self.server_clock().on_start(start).system(Phase::PreTick, move |world, dt| {
            if world.is_server() {
                world.insert_resource(Frame(dt))
            } else {
                play(world, field, dt)
            }
        })
    }

    /// How long a client goes on moving an actor whose updates are late: 250 ms by default.
    pub fn max_extrapolation(self, max_extrapolation: Duration) -> Self {
        self.tune(move |tuning| Tuning { max_extrapolation, ..tuning })
    }

    /// Has clients draw other actors this much later than their link calls for, which bridges longer
    /// gaps without a guess.
    pub fn extra_interpolation_delay(self, extra_delay: Duration) -> Self {
        self.tune(move |tuning| Tuning { extra_delay, ..tuning })
    }

    pub(super) fn tune(self, change: impl Fn(Tuning) -> Tuning + Send + Sync + 'static) -> Self {
        self.on_start(move |world| world.insert_resource(change(Tuning::of(world))))
    }
}

#[track_caller]
pub(super) fn format_of_field<T: Replicate + Default, V: 'static>(field: Reach<T, V>) -> Format {
    let Some(format) = format_of(field) else {
        panic!(
            "an `Interpolated` of `{}` is not one of its replicated fields: mark it `#[replicated]`, \
             and keep it out of any other value",
            T::NAME
        );
    };
    format
}

fn record<T: Replicate, V: NetValue + Interpolate>(
    world: &mut World,
    field: Reach<T, V>,
    format: Format,
) {
    let (now, mut packer) = (local_time(world), Packer::new(format));
    let frame = world.resource().map_or(0.0, |Frame(dt)| dt.as_secs_f64());
    let window = Tuning::of(world).rewind_window.map(|window| window.as_secs_f64());
    for written in world.written::<T>() {
        let Some(mut object) = world.get_mut(written.object) else { continue };
        let take = Take {
            now,
            frame,
            period: written.period.as_secs_f64(),
            window,
            replicates_physics: written.replicates_physics,
            is_placed: written.is_placed,
        };
        let (value, stamp, local) = field(&mut object).parts();
        local.recording.record((value, stamp), take, &mut packer);
    }
}

fn play<T: Replicate, V: Interpolate>(world: &mut World, field: Reach<T, V>, dt: Duration) {
    let view = View::update(world);
    for id in world.refs::<T>() {
        // A torn-off actor is this client's own, and there may be no clock.
        let role = world.role(id);
        let view = view.as_ref().filter(|_| role != NetRole::Authority);
        let Some(mut object) = world.get_mut(id) else { continue };
        let (value, &mut stamp, local) = field(&mut object).parts();
        if role == NetRole::SimulatedProxy && local.predicted.take().is_some() {
            local.playback.recover();
        }
        let Some(view) = view else {
            local.playback.restart(value, stamp);
            local.shown = None;
            continue;
        };
        let shown = local.shown.as_ref();
        let shown = local.playback.advance((value, stamp), shown, view, dt.as_secs_f64());
        if local.predicted.is_none() {
            local.shown = shown;
        }
    }
}
