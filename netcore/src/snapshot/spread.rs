//! A snapshot of a world that is taken over several frames.

use std::time::Duration;

use netcore_runtime::world::World;
use netcore_runtime::world::saving::Spread;
use web_time::Instant;

use super::{Snapshot, SnapshotError};

/// Takes a world's snapshot a little in each frame. Needs the feature `snapshot`.
///
/// The result has what [`snapshot_world`](super::Snapshots::snapshot_world) would give at the last step,
/// as actors that change after they are copied are copied again. So the last step must copy all that
/// one frame writes, whatever the budget. Running a callback on an actor, such as `tick`, counts as a
/// write.
#[derive(Debug, Default)]
pub struct SpreadSnapshot {
    running: Option<Spread>,
}

impl SpreadSnapshot {
    /// One that starts at its first step.
    pub fn new() -> Self {
        Self::default()
    }

    /// Copies actors for about `budget` of real time, and at least a few. Returns the snapshot once it
    /// is complete. The step after that starts another, and so does a step in another map.
    ///
    /// # Errors
    /// As [`snapshot_world`](super::Snapshots::snapshot_world). The next step tries again from there.
    pub fn step(
        &mut self,
        world: &mut World,
        budget: Duration,
    ) -> Result<Option<Snapshot>, SnapshotError> {
        let start = Instant::now();
        let spread = match self.running.take().filter(|spread| spread.is_of(world)) {
            Some(spread) => spread,
            None => Spread::start(world)?,
        };
        if !self.running.insert(spread).step(world, budget, &|| start.elapsed())? {
            return Ok(None);
        }
        Ok(self.running.take().map(|spread| Snapshot::taken(spread.finish(world))))
    }

    /// Whether it has started, and is not complete.
    pub fn is_under_way(&self) -> bool {
        self.running.is_some()
    }
}
