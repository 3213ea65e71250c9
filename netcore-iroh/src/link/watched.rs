//! A connection that can tell when its path has stopped acknowledging what it sends.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use iroh::endpoint::{Connection, PathId};

use crate::endpoint::ACK_DELAY;

/// How much later than expected an acknowledgement may be. It covers a lost packet at 30 a second.
const LATE_AFTER: Duration = Duration::from_millis(50);
/// After this much more, and another round trip, TCP's first retry has failed too.
const STALLED_AFTER: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Health {
    Good,
    Late,
    Stalled,
}

/// The acknowledgements that have come over the path in use. Those on another do not count, as
/// iroh sends a heartbeat through the relay also while the direct path is broken.
#[derive(Clone, Copy)]
struct Acks {
    path: PathId,
    count: u64,
}

/// The first packet that was sent after the last acknowledgement.
struct Unanswered {
    sent: Instant,
    acks_before: Acks,
}

pub(crate) struct Watched {
    pub(crate) connection: Connection,
    unanswered: Mutex<Option<Unanswered>>,
}

impl Watched {
    pub(super) fn new(connection: Connection) -> Self {
        Self { connection, unanswered: Mutex::default() }
    }

    pub(crate) fn is_direct(&self) -> bool {
        self.connection.paths().iter().any(|path| path.is_selected() && path.is_ip())
    }

    pub(crate) fn health(&self) -> Health {
        self.look(&mut self.unanswered()).0
    }

    /// Notes that an acknowledgement is due, and returns the health.
    pub(super) fn before_sending(&self) -> Health {
        let mut unanswered = self.unanswered();
        let (health, acks) = self.look(&mut unanswered);
        if unanswered.is_none() {
            *unanswered = acks.map(|acks_before| Unanswered { sent: Instant::now(), acks_before });
        }
        health
    }

    fn unanswered(&self) -> MutexGuard<'_, Option<Unanswered>> {
        self.unanswered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn look(&self, unanswered: &mut Option<Unanswered>) -> (Health, Option<Acks>) {
        let paths = self.connection.paths();
        // There is none for a moment, when iroh has just given one up.
        let Some(path) = paths.iter().find(|path| path.is_selected()) else {
            return (Health::Late, None);
        };
        let stats = path.stats();
        let acks = Acks { path: path.id(), count: stats.frame_rx.acks + stats.frame_rx.path_acks };
        // A new path has yet to show that it works.
        if let Some(first) = unanswered.as_mut().filter(|it| it.acks_before.path != acks.path) {
            first.acks_before = acks;
        }
        unanswered.take_if(|first| first.acks_before.count < acks.count);

        let waited = unanswered.as_ref().map_or(Duration::ZERO, |first| first.sent.elapsed());
        let overdue = waited.saturating_sub(stats.rtt + ACK_DELAY);
        let health = if overdue >= STALLED_AFTER + stats.rtt {
            Health::Stalled
        } else if overdue >= LATE_AFTER {
            Health::Late
        } else {
            Health::Good
        };
        (health, Some(acks))
    }
}
