//! The moment at which a client is to act on a spawn, a call or a destruction.

use std::time::Duration;

use crate::wire::{BitReader, BitWriter, DecodeError, Slot};
use crate::world::World;

/// No actor is drawn later than this for its update rate, as a time stamp holds no longer period.
const LONGEST_PERIOD: Duration = Duration::from_millis(2550);

/// A reading of a client's shown time, in milliseconds on the server's clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(crate) struct ShownAt(u64);

impl From<Duration> for ShownAt {
    fn from(time: Duration) -> Self {
        Self(u64::try_from(time.as_millis()).unwrap_or(u64::MAX))
    }
}

impl ShownAt {
    /// When a client draws the state that `actor` had at the server's `time`. Each actor is drawn
    /// one period of its update rate behind the shown time.
    pub(crate) fn of_actor(world: &World, actor: Slot, time: Duration) -> Self {
        let (period, _) = world.store().details(actor).settings.periods();
        time.saturating_add(period.min(LONGEST_PERIOD)).into()
    }

    /// On a server, when a client draws the state that `actor` has now.
    pub(crate) fn of_present(world: &World, actor: Slot) -> Self {
        Self::of_actor(world, actor, world.elapsed())
    }

    pub(crate) fn write(self, out: &mut BitWriter) {
        out.write_varying(self.0);
    }

    pub(crate) fn read(input: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        input.read_varying().map(Self)
    }
}
