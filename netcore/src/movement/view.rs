//! The moment of the server's past that a client draws.
//!
//! It lies behind the newest updates by enough that the next one is nearly always there in time.

use std::time::Duration;

use netcore_derive::NetValue;
use netcore_runtime::endpoints::RenderClock;
use netcore_runtime::wire::NetId;
use netcore_runtime::world::{World, WorldInternals};

use super::timeline::time_near;
use crate::clock::{Clock, ServerClock, SteeredClock, is_jumping, local_time};

/// Serves until the server has told its own.
const ASSUMED_FRAME: f64 = 1.0 / 30.0;
const LONGEST_FRAME: f64 = 1.0;
/// The buffer holds the frame that is being drawn, and one to spare.
const FRAMES: f64 = 2.0;
/// From each of these shares of lost pings on, it holds one more.
const LOSS_STEPS: [f64; 2] = [0.05, 0.3];

/// The moment of the game that a player had on screen, for
/// [`LagCompensation::rewind`](super::LagCompensation::rewind). Send it as an argument of an RPC.
///
/// The default stands for the present, which is what a player at the server sees.
#[derive(NetValue, Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct ViewTime {
    pub(super) millis: Option<u64>,
    /// `Some` on a client that predicts.
    pub(super) predicted: Option<PredictedView>,
}

/// The later moment at which a client draws what it predicts.
#[derive(NetValue, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PredictedView {
    /// How much later it is.
    pub(super) lead_millis: u16,
    /// The controller of a player at that client, which decides what it predicts.
    pub(super) player: NetId,
}

/// The moment at which this client last drew what it predicts, as a resource of the map.
#[derive(Debug, Clone, Copy)]
pub(super) struct PredictedPresent(pub(super) Duration);

impl ViewTime {
    pub(super) fn of(world: &World) -> Self {
        let Some(view) = RenderTime::of(world) else { return Self::default() };
        let predicted = world.resource().zip(world.first_local_player());
        let predicted = predicted.map(|(PredictedPresent(present), player)| PredictedView {
            lead_millis: ((present.as_secs_f64() - view.time) * 1e3).round() as u16,
            player,
        });
        Self { millis: Some((view.time * 1e3).round() as u64), predicted }
    }
}

/// The method of [`World`] that tells which moment is drawn.
pub trait ShownClock: crate::sealed::WorldAccess {
    /// The moment that this machine draws, on the scale of [`ServerClock::server_time`].
    ///
    /// On a client that interpolates it lies a little in the past, and is where
    /// [`Interpolated::shown`](super::Interpolated::shown) stands. An actor with a low `update_hz` is
    /// drawn one of its periods later still. Anywhere else it is the server's time.
    fn shown_time(&self) -> Duration;
}

impl ShownClock for World {
    fn shown_time(&self) -> Duration {
        RenderTime::of_frame(self).map_or_else(|| self.server_time(), |view| view.duration())
    }
}

/// Tells the runtime which moment a client draws.
pub(super) struct InterpolationClock;

impl RenderClock for InterpolationClock {
    fn advance(&self, world: &mut World) -> Option<Duration> {
        RenderTime::update(world).map(|view| view.duration())
    }
}

/// The game's settings, as a resource.
#[derive(Debug, Clone, Copy)]
pub(super) struct MovementSettings {
    pub(super) max_extrapolation: Duration,
    pub(super) extra_delay: Duration,
    pub(super) rewind_window: Option<Duration>,
}

impl MovementSettings {
    pub(super) fn of(world: &World) -> Self {
        world.resource().copied().unwrap_or(Self {
            max_extrapolation: Duration::from_millis(250),
            extra_delay: Duration::ZERO,
            rewind_window: None,
        })
    }
}

/// What holds for every field in a client's frame, as a resource.
#[derive(Debug, Clone, Copy)]
pub(super) struct RenderTime {
    pub(super) time: f64,
    pub(super) now: f64,
    /// When the server sent the newest update that has arrived.
    pub(super) newest_send: f64,
    pub(super) last_heard: f64,
    pub(super) server_frame: f64,
    pub(super) max_extrapolation: f64,
    steered: SteeredClock,
    /// That of the clock.
    pub(super) generation: u64,
}

impl RenderTime {
    /// Zero in a server's first moments, when the time to draw lies before its start.
    fn duration(self) -> Duration {
        Duration::try_from_secs_f64(self.time).unwrap_or_default()
    }
    pub(super) fn of(world: &World) -> Option<Self> {
        let generation = Clock::of(world)?.generation;
        world.resource::<Self>().filter(|view| view.generation == generation).copied()
    }

    /// As `of`, but `None` while a replay jumps, when the newest values are shown.
    pub(super) fn of_frame(world: &World) -> Option<Self> {
        Self::of(world).filter(|_| !is_jumping(world))
    }

    /// Brings the view up to this frame. `None` without the server's clock.
    fn update(world: &mut World) -> Option<Self> {
        let Clock { server, samples, generation, .. } =
            Clock::of(world).filter(|_| !is_jumping(world))?;
        let local = local_time(world);
        let settings = MovementSettings::of(world);
        let now = server.at(local);
        let server_frame = samples.server_frame().unwrap_or(ASSUMED_FRAME).min(LONGEST_FRAME);
        let loss = samples.loss();
        let frames = FRAMES + LOSS_STEPS.iter().filter(|&&step| loss >= step).count() as f64;
        let arrived = samples.arrival_offset().map_or(now, |offset| local + offset);
        let target = arrived - frames * server_frame - settings.extra_delay.as_secs_f64();

        let mut steered =
            Self::of(world).map_or(SteeredClock::new(local, target), |view| view.steered);
        steered.steer(local, target);
        let view = Self {
            time: steered.at(local),
            now,
            newest_send: world.newest_send_millis().map_or(now, |millis| time_near(millis, now)),
            last_heard: samples.last_heard().unwrap_or(now),
            server_frame,
            max_extrapolation: settings.max_extrapolation.as_secs_f64(),
            steered,
            generation: *generation,
        };
        world.insert_resource(view);
        Some(view)
    }
}
