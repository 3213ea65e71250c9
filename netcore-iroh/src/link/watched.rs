//! A connection that can tell when its path has stopped acknowledging what it sends.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use iroh::endpoint::{Connection, PathId};

use crate::endpoint::ACK_DELAY;

/// How much later than expected an acknowledgement may be. It covers a lost packet at 30 a second.
const LATE_AFTER: Duration = Duration::from_millis(50);
/// After this much more, and another round trip, TCP's first retry has failed too.
const STALLED_AFTER: Duration = Duration::from_millis(300);
/// Just after its handshake, iroh 1.4 can hold acknowledgements back until it has 33 packets. So
/// until a path has brought this many, any packet on it counts as an answer.
const FIRST_ACKS: u64 = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Health {
    Good,
    Late,
    Stalled,
}

/// What is known of the path in use. Acknowledgements on another do not count, as iroh sends a
/// heartbeat through the relay also while the direct path is broken.
struct PathRecord {
    id: PathId,
    answers: u64,
    /// QUIC's own estimate grows with each stall.
    least_round_trip: Duration,
}

#[derive(Default)]
struct Watch {
    path: Option<PathRecord>,
    /// When the first packet after the last answer was sent.
    unanswered_since: Option<Instant>,
}

impl Watch {
    fn update(&mut self, connection: &Connection) -> Health {
        let paths = connection.paths();
        // There is none for a moment, when iroh has just given one up.
        let Some(selected) = paths.iter().find(|path| path.is_selected()) else {
            return Health::Late;
        };
        let id = selected.id();
        let stats = selected.stats();
        let acks = stats.frame_rx.acks + stats.frame_rx.path_acks;
        let answers = if acks < FIRST_ACKS { stats.udp_rx.datagrams } else { acks };
        // A new path has yet to show that it works, so its earlier answers do not count.
        self.path.take_if(|path| path.id != id);
        let path = self.path.get_or_insert(PathRecord { id, answers, least_round_trip: stats.rtt });
        if path.answers != answers {
            path.answers = answers;
            self.unanswered_since = None;
        }
        path.least_round_trip = path.least_round_trip.min(stats.rtt);

        let waited = self.unanswered_since.map_or(Duration::ZERO, |since| since.elapsed());
        let overdue = waited.saturating_sub(path.least_round_trip + ACK_DELAY);
        if overdue >= STALLED_AFTER + path.least_round_trip {
            Health::Stalled
        } else if overdue >= LATE_AFTER {
            Health::Late
        } else {
            Health::Good
        }
    }
}

pub(crate) struct Watched {
    pub(crate) connection: Connection,
    watch: Mutex<Watch>,
}

impl Watched {
    pub(super) fn new(connection: Connection) -> Self {
        Self { connection, watch: Mutex::default() }
    }

    pub(crate) fn is_direct(&self) -> bool {
        self.connection.paths().iter().any(|path| path.is_selected() && path.is_ip())
    }

    pub(crate) fn health(&self) -> Health {
        self.watch().update(&self.connection)
    }

    /// Notes that an acknowledgement is due, and returns the health.
    pub(super) fn before_sending(&self) -> Health {
        let mut watch = self.watch();
        let health = watch.update(&self.connection);
        watch.unanswered_since.get_or_insert_with(Instant::now);
        health
    }

    fn watch(&self) -> MutexGuard<'_, Watch> {
        self.watch.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
