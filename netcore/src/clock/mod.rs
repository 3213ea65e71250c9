//! The server's clock, on every machine.
//!
//! A client pings its server through a subobject of its controller. Times are seconds of game time:
//! *local* ones are this world's `elapsed`, and an *offset* leads from those to the server's.

#[cfg(feature = "replay")]
mod dictated;
mod exchange;
mod samples;
mod steered;

use std::time::Duration;

use netcore_runtime::world::World;

use self::samples::PingSamples;

pub(crate) use self::exchange::ClockExchange;
pub(crate) use self::steered::SteeredClock;

/// The methods of [`World`] that tell the server's time. They need
/// [`Game::server_clock`](crate::Game::server_clock).
pub trait ServerClock: crate::sealed::WorldAccess {
    /// The server's [`World::elapsed`] at this moment, so it stands still while the server pauses.
    ///
    /// A client estimates it. The estimate moves smoothly, and never goes back while the client
    /// stays with one server. It is zero until the client has joined.
    fn server_time(&self) -> Duration;

    /// On a client, how long an answer from the server takes, counting each side's wait for its
    /// next frame. `None` on a server, and until the first answer.
    fn ping(&self) -> Option<Duration>;
}

impl ServerClock for World {
    fn server_time(&self) -> Duration {
        if self.is_server() {
            return self.elapsed();
        }
        let seconds = Clock::of(self).map_or(0.0, |clock| clock.server.at(local_time(self)));
        Duration::try_from_secs_f64(seconds).unwrap_or_default()
    }

    fn ping(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(Clock::of(self)?.samples.round_trip()?).ok()
    }
}

/// What a client knows of its server's clock.
pub(crate) struct Clock {
    pub(crate) server: SteeredClock,
    pub(crate) samples: PingSamples,
    /// Tells this server's clock from those of the servers before.
    pub(crate) generation: u64,
    /// The client has left this server. The clock runs on until another server's replaces it.
    has_left_server: bool,
}

/// Marks a world for which `ping_often` was called.
struct FrequentPings;

/// Has a client ping its server more often from now on. Interpolation needs that to follow the
/// link's jitter.
pub(crate) fn ping_often(world: &mut World) {
    world.insert_resource(FrequentPings);
}

/// Marks a world whose replay is seeking.
#[cfg_attr(not(feature = "replay"), allow(dead_code, reason = "only replays jump"))]
struct Jumping;

/// Says that a replay's time is about to jump. Until `end_jump`, each setting of the clock starts
/// a new generation, and interpolated fields show their newest values.
#[cfg(feature = "replay")]
pub(crate) fn begin_jump(world: &mut World) {
    world.insert_resource(Jumping);
}

/// Says that the world has caught up with the replay's new time.
#[cfg(feature = "replay")]
pub(crate) fn end_jump(world: &mut World) {
    world.remove_resource::<Jumping>();
}

/// Whether a replay is between `begin_jump` and `end_jump`.
pub(crate) fn is_jumping(world: &World) -> bool {
    world.resource::<Jumping>().is_some()
}

impl Clock {
    pub(crate) fn of(world: &World) -> Option<&Self> {
        world.resource::<Self>().filter(|_| !world.is_server())
    }
}

pub(crate) fn local_time(world: &World) -> f64 {
    world.elapsed().as_secs_f64()
}

/// On a client, the best guess at the server's time, which may jump. `None` before it has joined.
///
/// Until a ping is answered, the clock has the time of the join, which had been on its way for half of
/// `round_trip` and was read before the server's frame of about `dt`.
pub(crate) fn best_server_time(
    world: &World,
    round_trip: Duration,
    dt: Duration,
) -> Option<Duration> {
    let clock = Clock::of(world).filter(|clock| !clock.has_left_server)?;
    let local = local_time(world);
    let since_join = || clock.server.at(local) + (round_trip / 2 + dt).as_secs_f64();
    let seconds = clock.samples.offset().map_or_else(since_join, |offset| local + offset);
    Duration::try_from_secs_f64(seconds).ok()
}
