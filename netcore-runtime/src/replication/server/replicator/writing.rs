//! Writes every client's packets.

use smallvec::SmallVec;

use super::ServerReplicator;
use super::recipient::{Outlet, Recipient};
#[cfg(feature = "rayon")]
use super::threads::Threads;
use crate::replication::server::diagnostics::Costs;
use crate::replication::server::encoding::{Runs, UpdateSource};
use crate::replication::server::outgoing::{ScoreSource, SendContext, WriteScratch};
use crate::replication::server::tracking::ChangedActors;
use crate::wire::SendTime;
use crate::world::World;

#[derive(Default)]
pub(super) struct Writers {
    scratch: WriteScratch,
    #[cfg(feature = "rayon")]
    pub(super) threads: Option<Threads>,
}

impl Writers {
    /// The threads go on, but nothing that they kept of another map.
    #[cfg(feature = "rayon")]
    pub(super) fn take_threads(&mut self, last: Self) {
        self.threads = last.threads.map(|threads| Threads::new(threads.pool));
    }

    /// Forgets the last send, after adding what it cost to `costs`.
    pub(super) fn reset(&mut self, runs: &mut Runs, mut costs: Option<&mut Costs>) {
        self.scratch.reset(runs, costs.as_deref_mut());
        #[cfg(feature = "rayon")]
        for scratch in self.threads.iter_mut().flat_map(Threads::scratch_spaces) {
            scratch.reset(runs, costs.as_deref_mut());
        }
        runs.reset(costs);
    }
}

impl ServerReplicator {
    pub(crate) fn write<'r>(
        &mut self,
        world: &World,
        recipients: impl Iterator<Item = Recipient<'r>> + Send,
        outlet: &mut dyn Outlet,
    ) {
        let source_for = |build| UpdateSource {
            schema: world.schema(),
            shadows: &self.shadows,
            tick: self.tick,
            time: SendTime::at(world.elapsed()),
            build,
        };
        let sources: SmallVec<[_; 4]> = self.builds.with_own().map(source_for).collect();
        self.runs.encode(&sources, &mut self.run_history);
        let shared = SendContext {
            sources: &sources,
            source: &sources[0],
            runs: &self.runs,
            changed: ChangedActors { words: &self.runs.changed, set: &self.frame.is_changed },
            now: self.now.into(),
            driver_time: self.now,
            frame_seconds: self.now.saturating_sub(self.previous_send).as_secs_f32(),
        };
        let scoring = ScoreSource { world, interest: &self.interest };
        let scratch = &mut self.writers.scratch;
        #[cfg(feature = "rayon")]
        if let Some(threads) =
            self.writers.threads.as_mut().filter(|_| self.frame.is_worth_threads())
        {
            return threads.write(shared, scoring, scratch, recipients, outlet);
        }
        for mut recipient in recipients {
            let emit = |id, packet: &[u8]| outlet.send(id, packet);
            recipient.write(shared, scratch, emit, |peer, remainder, scratch, sending| {
                peer.send_by_score(shared, scoring, remainder, scratch, sending);
            });
        }
    }
}
