//! Lag compensation: the server looks at a field as a client saw it.

use std::time::Duration;

use netcore_runtime::wire::NetId;
use netcore_runtime::world::World;

use super::platform::carry_rider;
use super::prediction::is_predicted_for;
use super::view::{MovementSettings, PredictedView};
use super::{Interpolate, Interpolated, ViewTime};
use crate::clock::local_time;
use crate::game::Game;

const LONGEST_WINDOW: Duration = Duration::from_secs(3);
/// A call can arrive before the tick that its player had predicted. This many seconds are guessed.
const LONGEST_GUESS: f64 = 0.25;

/// The methods of [`World`] that judge an action by what its player saw.
///
/// ```
/// use netcore::prelude::*;
///
/// #[derive(Replicate, Default)]
/// struct Hunter {
///     #[replicated(location)]
///     at: Interpolated<Vec2>,
///     #[replicated]
///     hits: u32,
/// }
///
/// #[rpcs]
/// impl Hunter {
///     // The client calls `world.rpc(hunter).shoot(aim, view)` with its `world.view_time()`.
///     #[rpc(server, reliable)]
///     fn shoot(&mut self, ctx: &mut Ctx<Self>, aim: Vec2, view: ViewTime) {
///         let is_hit = |other: &Hunter| ctx.rewind(&other.at, view).distance(aim) < 0.5;
///         self.hits += ctx.iter::<Hunter>().filter(|(_, other)| is_hit(other)).count() as u32;
///     }
/// }
/// ```
pub trait LagCompensation: crate::sealed::WorldAccess {
    /// The moment that [`Interpolated::shown`] stands at on this machine.
    fn view_time(&self) -> ViewTime;

    /// The value that `field` showed at `view`. Nothing in the world is changed.
    ///
    /// A `view` from before the window counts as its start, and one from the future as the present.
    /// For an actor that the player predicts, it is the server's value at the moment that they had
    /// predicted. On a client, it is what the field shows.
    ///
    /// # Panics
    /// On a server that lacks [`Game::lag_compensation`], if `view` is a client's.
    fn rewind<T: Interpolate>(&self, field: &Interpolated<T>, view: ViewTime) -> T;
}

impl LagCompensation for World {
    fn view_time(&self) -> ViewTime {
        ViewTime::of(self)
    }

    #[track_caller]
    fn rewind<T: Interpolate>(&self, field: &Interpolated<T>, view: ViewTime) -> T {
        let Some(millis) = view.millis.filter(|_| self.is_server()) else {
            return field.shown().clone();
        };
        let Some(window) = MovementSettings::of(self).rewind_window else {
            panic!(
                "`rewind` has no past to look at: add `.lag_compensation(window)` to the `Game`"
            );
        };
        let now = local_time(self);
        let start = now - window.as_secs_f64();
        let shown_at = (millis as f64 / 1e3 - field.stamp.period()).max(start);
        let Some(PredictedView { lead_millis, player }) = view.predicted else {
            return value_at(field, shown_at, now);
        };
        let predicted_at = (millis as f64 + f64::from(lead_millis)) / 1e3;
        let predicted_at = predicted_at.clamp(start, now + LONGEST_GUESS);
        let actor = field.local().map_or_else(NetId::default, |local| local.recording.actor);
        if is_predicted_for(self, actor, player) {
            let guess =
                (predicted_at > now).then(|| field.extrapolate((predicted_at - now) as f32));
            return guess.flatten().unwrap_or_else(|| value_at(field, predicted_at, now));
        }
        let mut seen = value_at(field, shown_at, now);
        if let Some(rider) = seen.__as_rider() {
            carry_rider(self, rider, shown_at.min(now)..predicted_at);
        }
        seen
    }
}

fn value_at<T: Interpolate>(field: &Interpolated<T>, time: f64, now: f64) -> T {
    let past = field.local().filter(|_| time < now);
    let seen = past.and_then(|local| local.recording.past.at(time));
    seen.map_or_else(|| T::clone(field), |sample| sample.value)
}

impl Game {
    /// Has the server keep this much of each interpolated field's past, for
    /// [`LagCompensation::rewind`]. No client can have it go back further.
    ///
    /// To serve a player in full, it must cover their round trip and about five server frames.
    ///
    /// # Panics
    /// If `window` is over 3 s.
    #[track_caller]
    pub fn lag_compensation(self, window: Duration) -> Self {
        assert!(
            window <= LONGEST_WINDOW,
            "a lag_compensation window of {window:?} is too long: give at most {LONGEST_WINDOW:?}"
        );
        self.tune(move |settings| MovementSettings { rewind_window: Some(window), ..settings })
    }
}
