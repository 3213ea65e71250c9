//! Keeps a rider on the deck while they are drawn at an earlier moment than their platform.
//!
//! A client draws platforms in its predicted present, and other players in the past. So it moves each
//! rider by as much as their platform has moved in between.

use std::ops::Range;
use std::time::Duration;

use netcore_runtime::wire::NetId;
use netcore_runtime::world::World;

use super::{AnyPlatform, Platforms};
use crate::movement::character::wrap;
use crate::movement::interpolate::blend;
use crate::movement::prediction::Rules;
use crate::movement::view::RenderTime;
use crate::movement::{Character, Interpolate, Interpolated, Predict};

/// A blend of two samples lies a little off a deck that speeds up.
const TOLERANCE: f32 = 0.05;
/// The seconds over which that move begins and ends, when a rider gets on or off.
const BLEND_TIME: f64 = 0.4;

/// The platform that a rider is drawn on.
#[derive(Debug, Clone, Copy)]
pub(in crate::movement) struct Ride {
    platform: NetId,
    /// How much of the platform's move is applied, from 0 to 1.
    weight: f64,
}

/// What holds for all riders in one frame. Times are in seconds.
pub(in crate::movement) struct RiderFrame<'a> {
    pub(in crate::movement) platforms: &'a Platforms,
    /// The moment at which the platforms are drawn.
    pub(in crate::movement) present: f64,
    pub(in crate::movement) dt: f64,
    /// Room for the list of riders.
    pub(in crate::movement) riders: &'a mut Vec<NetId>,
}

/// What is drawn of a rider before any platform is allowed for.
struct PastRider<S> {
    state: S,
    time: f64,
    ride: Option<Ride>,
}

pub(in crate::movement) fn draw_riders<T: Predict>(world: &mut World, frame: &mut RiderFrame<'_>) {
    let view = RenderTime::of_frame(world).map(|view| view.time);
    frame.riders.clear();
    frame.riders.extend(world.iter::<T>().map(|(pawn, _)| pawn.id()));
    for &pawn in frame.riders.iter() {
        let past = world.get_mut(pawn.cast::<T>()).and_then(|mut it| past_of(it.state(), view));
        let Some(PastRider { mut state, time, ride }) = past else { continue };
        let Some(character) = state.__as_rider() else { return };

        let carrier = frame.platforms.carrier(world, character, duration(time), TOLERANCE);
        let ride = next_ride(ride, carrier.map(|it| it.id), frame.dt / BLEND_TIME);
        frame.platforms.visit(world, |id, platform| {
            if let Some(ride) = ride.filter(|ride| ride.platform == id) {
                let moved = carried(character, platform, time..frame.present);
                *character = blend(character, &moved, ride.weight);
            }
        });

        let Some(mut pawn) = world.get_mut(pawn.cast::<T>()) else { continue };
        let local = pawn.state().parts().2;
        local.ticks.get_or_insert_default().ride = ride;
        local.drawn = Some(state);
    }
}

/// `None` for a pawn that this client predicts, as that is drawn in the present.
fn past_of<S: Interpolate>(field: &mut Interpolated<S>, view: Option<f64>) -> Option<PastRider<S>> {
    let is_played_back = field.is_played_back;
    let (value, stamp, local) = field.parts();
    if local.predicted.is_some() {
        return None;
    }
    let ride = local.ticks.as_ref().and_then(|ticks| ticks.ride);
    if is_played_back {
        local.drawn = None;
        let state = local.played.as_ref().unwrap_or(value).clone();
        Some(PastRider { state, time: view? - stamp.period(), ride })
    } else {
        Some(PastRider { state: local.drawn.clone()?, time: local.ticks.as_ref()?.drawn_at, ride })
    }
}

/// The ride on one platform fades out before that on the next fades in.
fn next_ride(ride: Option<Ride>, carrier: Option<NetId>, step: f64) -> Option<Ride> {
    let ride = ride.or(carrier.map(|platform| Ride { platform, weight: 0.0 }))?;
    let is_aboard = carrier == Some(ride.platform);
    let weight = if is_aboard { (ride.weight + step).min(1.0) } else { ride.weight - step };
    (weight >= 0.0).then_some(Ride { weight, ..ride })
}

/// On a server, moves a rider as a client did that drew them and their platform at these two times.
pub(in crate::movement) fn carry_rider(world: &World, rider: &mut Character, times: Range<f64>) {
    let Some(rules) = Rules::of(world) else { return };
    if let Some(carrier) = rules.platforms.carrier(world, rider, duration(times.start), TOLERANCE) {
        *rider = carried(rider, carrier.platform, times);
    }
}

fn carried(rider: &Character, platform: &dyn AnyPlatform, times: Range<f64>) -> Character {
    let before = platform.pose(duration(times.start));
    let after = platform.pose(duration(times.end));
    Character {
        location: after.to_world(before.to_local(rider.location)),
        yaw: wrap(rider.yaw + wrap(after.yaw - before.yaw)),
        ..*rider
    }
}

fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}
