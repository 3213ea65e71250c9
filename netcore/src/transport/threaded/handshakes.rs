//! The handshakes under way on a server.
//!
//! Their number is limited. When all places are taken, a newcomer may replace the oldest handshake
//! of the address that has the most.

use std::cmp::Reverse;
use std::time::Duration;

use netcore_runtime::limits::{AddressGroup, ConnectionLimits};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::timeout;

use super::peer::OpenedLink;
use super::rate_limit::{FairRateLimiter, Rate};
use super::slots::AddressCounts;

/// The longest that either side waits for a handshake.
pub(crate) const HANDSHAKE_LIMIT: Duration = Duration::from_secs(5);
/// After this many new handshakes, a server's task yields to the open links. Each costs a signature.
pub(crate) const HANDSHAKES_PER_TURN: u64 = 4;
/// How long a handshake cannot be replaced, unless its address has at least two more than the
/// newcomer's.
const GRACE: Duration = Duration::from_secs(1);

/// Limits how fast handshakes start, as each costs a signature.
pub fn signature_limiter() -> FairRateLimiter {
    FairRateLimiter::new(Rate::new(1000, 1024), Rate::new(2, 8))
}

/// Whether an address may start a handshake.
pub enum HandshakeRoom {
    Free,
    /// It may, once the handshake at this index has been ended.
    InPlaceOf(usize),
    NotYet,
    AddressHasTooMany,
}

struct PendingHandshake {
    group: AddressGroup,
    started: Duration,
    task: AbortHandle,
}

pub struct Handshakes {
    limits: ConnectionLimits,
    tasks: JoinSet<Option<OpenedLink>>,
    /// Oldest first.
    pending: Vec<PendingHandshake>,
    counts: AddressCounts,
}

impl Handshakes {
    pub fn new(limits: ConnectionLimits) -> Self {
        Self {
            limits,
            tasks: JoinSet::new(),
            pending: Vec::new(),
            counts: AddressCounts::default(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.pending.len()
    }

    pub fn room_for(&self, group: AddressGroup, now: Duration) -> HandshakeRoom {
        let own = self.counts.of(group);
        if own >= self.limits.joining_from(group) {
            return HandshakeRoom::AddressHasTooMany;
        }
        if self.pending.len() < self.limits.joining {
            return HandshakeRoom::Free;
        }
        let from_same_address = |handshake: &PendingHandshake| self.counts.of(handshake.group);
        // `min_by_key` gives the first of equals, which is the oldest.
        match self
            .pending
            .iter()
            .enumerate()
            .min_by_key(|(_, handshake)| Reverse(from_same_address(handshake)))
        {
            Some((index, handshake))
                if from_same_address(handshake) > own + 1 || handshake.started + GRACE <= now =>
            {
                HandshakeRoom::InPlaceOf(index)
            }
            _ => HandshakeRoom::NotYet,
        }
    }

    pub fn start(
        &mut self,
        group: AddressGroup,
        now: Duration,
        accepting: impl Future<Output = Option<OpenedLink>> + Send + 'static,
    ) {
        let task = self.tasks.spawn(async { timeout(HANDSHAKE_LIMIT, accepting).await.ok()? });
        self.pending.push(PendingHandshake { group, started: now, task });
        self.counts.add(group);
    }

    pub fn end(&mut self, index: usize) {
        let handshake = self.pending.remove(index);
        self.counts.remove(handshake.group);
        handshake.task.abort();
    }

    /// Waits for the next handshake to succeed. Returns `None` once none is under way. It is safe
    /// to cancel.
    pub async fn next(&mut self) -> Option<OpenedLink> {
        loop {
            let outcome = self.tasks.join_next_with_id().await?;
            let (id, opened) = outcome.unwrap_or_else(|error| (error.id(), None));
            if let Some(index) = self.pending.iter().position(|handshake| handshake.task.id() == id)
            {
                self.end(index);
            }
            if opened.is_some() {
                return opened;
            }
        }
    }

    pub async fn shutdown(&mut self) {
        self.tasks.shutdown().await;
    }
}
