//! Shares the writing of packets among threads.
//!
//! A connection's packets depend only on its own state and on what all threads read, so they are the
//! same whichever thread writes them. The world and the outlet stay with the thread that sends.

use std::sync::{Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};
use smallvec::SmallVec;

use super::recipient::{Outlet, Recipient};
use super::{ChangesSinceSend, ServerReplicator};
use crate::connection::{Connection, MAX_PACKET_BYTES, SendProgress};
use crate::replication::server::outgoing::{Remainder, ScoreSource, SendContext, WriteScratch};
use crate::replication::server::peer::Peer;
use crate::world::ConnectionId;

/// How many connections a thread takes at a time.
const BATCH: usize = 4;
/// A worker keeps buffers for this many packets between sends.
const KEEP_PACKETS: usize = 4096;

pub(super) struct Threads {
    pub(super) pool: ThreadPool,
    workers: Vec<Worker>,
}

/// What one of the pool's threads writes with.
#[derive(Default)]
struct Worker {
    scratch: WriteScratch,
    packets: Vec<(ConnectionId, Vec<u8>)>,
    written: usize,
}

impl ServerReplicator {
    /// `count` includes the thread that sends.
    pub(crate) fn with_threads(mut self, count: usize) -> Self {
        let workers = count.saturating_sub(1);
        let builder = ThreadPoolBuilder::new()
            .num_threads(workers)
            .thread_name(|at| format!("netcore-send-{at}"));
        let pool = (workers > 0).then(|| builder.build()).and_then(|pool| {
            pool.inspect_err(|error| tracing::warn!("`send_threads` has no effect: {error}")).ok()
        });
        self.writers.threads = pool.map(Threads::new);
        self
    }

    /// Takes in every client's acks and losses on all threads, so that [`ServerReplicator::process_departures`]
    /// finds that done.
    pub(crate) fn process_acks_in_parallel<'r>(
        &mut self,
        clients: impl Iterator<Item = (&'r mut Peer, &'r mut Connection)> + Send,
    ) {
        let Some(threads) = self.writers.threads.as_ref().filter(|_| self.frame.is_worth_threads())
        else {
            return;
        };
        let queue = &Mutex::new(clients.fuse());
        let shadows = &self.shadows;
        let run_history = &self.run_history;
        let tick = self.tick;
        let now = self.now;
        let work = move || {
            take_turns(queue, |(peer, connection)| {
                let _span = peer.observer.connection.span();
                connection.detect_losses(now);
                peer.process_acks(connection, shadows, run_history, tick);
                peer.actors.in_step.prefetch();
            });
        };
        threads.pool.in_place_scope(|scope| {
            for _ in &threads.workers {
                scope.spawn(move |_| work());
            }
            work();
        });
    }
}

impl ChangesSinceSend {
    /// Waking a thread takes longer than a frame in which nothing happened.
    pub(super) fn is_worth_threads(&self) -> bool {
        !self.is_empty
    }
}

/// Serves clients until none is left.
fn take_turns<T>(queue: &Mutex<impl Iterator<Item = T>>, mut serve: impl FnMut(T)) {
    loop {
        let batch: SmallVec<[_; BATCH]> =
            queue.lock().unwrap_or_else(PoisonError::into_inner).by_ref().take(BATCH).collect();
        if batch.is_empty() {
            return;
        }
        batch.into_iter().for_each(&mut serve);
    }
}

impl Threads {
    pub(super) fn new(pool: ThreadPool) -> Self {
        let workers = (0..pool.current_num_threads()).map(|_| Worker::default()).collect();
        Self { pool, workers }
    }

    pub(super) fn scratch_spaces(&mut self) -> impl Iterator<Item = &mut WriteScratch> {
        self.workers.iter_mut().map(|worker| &mut worker.scratch)
    }

    pub(super) fn write<'r>(
        &mut self,
        shared: SendContext<'_>,
        scoring: ScoreSource<'_>,
        scratch: &mut WriteScratch,
        recipients: impl Iterator<Item = Recipient<'r>> + Send,
        outlet: &mut dyn Outlet,
    ) {
        let queue = &Mutex::new(recipients.fuse());
        let unfinished = &Mutex::new(Vec::new());
        self.pool.in_place_scope(|scope| {
            for worker in &mut self.workers {
                scope.spawn(move |_| {
                    take_turns(queue, |mut recipient| {
                        if let Some(rest) = worker.write(shared, &mut recipient) {
                            unfinished
                                .lock()
                                .unwrap_or_else(PoisonError::into_inner)
                                .push((recipient, rest));
                        }
                    });
                });
            }
            take_turns(queue, |mut recipient| {
                let emit = |id, packet: &[u8]| outlet.send(id, packet);
                recipient.write(shared, scratch, emit, |peer, remainder, scratch, sending| {
                    peer.send_by_score(shared, scoring, remainder, scratch, sending);
                });
            });
        });
        for worker in &mut self.workers {
            worker.send_owned(outlet);
        }
        let unfinished =
            std::mem::take(&mut *unfinished.lock().unwrap_or_else(PoisonError::into_inner));
        for (Recipient { peer, connection, .. }, (remainder, paused)) in unfinished {
            let id = peer.observer.connection;
            let _span = id.span();
            let emit = &mut |packet: &[u8]| outlet.send(id, packet);
            peer.send_by_score(
                shared,
                scoring,
                remainder,
                scratch,
                paused.resume(connection, emit),
            );
        }
    }
}

impl Worker {
    /// Returns what is left for the thread that has the world.
    fn write(
        &mut self,
        shared: SendContext<'_>,
        recipient: &mut Recipient<'_>,
    ) -> Option<(Remainder, SendProgress)> {
        let Self { scratch, packets, written } = self;
        let keep = |id, packet: &[u8]| {
            if *written == packets.len() {
                packets.push((id, Vec::with_capacity(MAX_PACKET_BYTES)));
            }
            let (owner, buffer) = &mut packets[*written];
            *owner = id;
            *written += 1;
            buffer.clear();
            buffer.extend_from_slice(packet);
        };
        recipient
            .write(shared, scratch, keep, |_, remainder, _, sending| (remainder, sending.pause()))
    }

    fn send_owned(&mut self, outlet: &mut dyn Outlet) {
        for (id, packet) in &mut self.packets[..std::mem::take(&mut self.written)] {
            outlet.send_owned(*id, packet);
        }
        self.packets.truncate(KEEP_PACKETS);
    }
}
