//! The clock of a replay, which is known and need not be measured.

use std::time::Duration;

use netcore_runtime::world::World;

use super::samples::{PingSample, PingSamples};
use super::{Clock, SteeredClock, is_jumping};

/// Serves until the replay has had two frames.
const ASSUMED_FRAME: Duration = Duration::from_millis(17);

impl Clock {
    /// Has it read `server` once the world has been ticked by `dt`. The server's frames last `frame`.
    pub(crate) fn set_from_replay(
        world: &mut World,
        dt: Duration,
        server: Duration,
        frame: Duration,
    ) {
        let local = (world.elapsed() + dt).as_secs_f64();
        let server = server.as_secs_f64();
        let server_frame = if frame.is_zero() { ASSUMED_FRAME } else { frame }.as_secs_f64();
        let sent = local;
        let received = local;
        let mut samples = PingSamples::default();
        samples.add(PingSample { number: 0, sent, server, server_frame, received, frame: 0.0 });
        let has_jumped = is_jumping(world);
        let generation = Self::of(world).map_or(0, |last| last.generation + u64::from(has_jumped));
        world.insert_resource(Self {
            server: SteeredClock::new(local, server),
            samples,
            generation,
            has_left_server: false,
        });
    }
}
