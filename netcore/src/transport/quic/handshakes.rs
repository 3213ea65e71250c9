//! The handshakes under way. When there is no place for another, one that hangs or crowds gives way.

use std::cmp::Reverse;
use std::time::Duration;

use netcore_runtime::limits::{AddressGroup, ConnectionLimits};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::timeout;

use super::link::Opened;
use super::seats::Tally;
use super::settings::HANDSHAKE_LIMIT;

/// How long a handshake is safe from newcomers, unless its address has more than theirs.
const GRACE: Duration = Duration::from_secs(1);

/// Whether an address may start a handshake.
pub(super) enum Room {
    Free,
    /// If the handshake at this index is ended.
    InPlaceOf(usize),
    NotYet,
    AddressHasTooMany,
}

struct Place {
    group: AddressGroup,
    started: Duration,
    task: AbortHandle,
}

pub(super) struct Handshakes {
    limits: ConnectionLimits,
    tasks: JoinSet<Option<Opened>>,
    /// Oldest first.
    places: Vec<Place>,
    tally: Tally,
}

impl Handshakes {
    pub(super) fn new(limits: ConnectionLimits) -> Self {
        Self { limits, tasks: JoinSet::new(), places: Vec::new(), tally: Tally::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.places.len()
    }

    pub(super) fn room_for(&self, group: AddressGroup, now: Duration) -> Room {
        let own = self.tally.of(group);
        if own >= self.limits.joining_from(group) {
            return Room::AddressHasTooMany;
        }
        if self.places.len() < self.limits.joining {
            return Room::Free;
        }
        let crowd = |place: &Place| self.tally.of(place.group);
        match self.places.iter().enumerate().min_by_key(|(_, place)| Reverse(crowd(place))) {
            Some((index, place)) if crowd(place) > own + 1 || place.started + GRACE <= now => {
                Room::InPlaceOf(index)
            }
            _ => Room::NotYet,
        }
    }

    pub(super) fn start(
        &mut self,
        group: AddressGroup,
        now: Duration,
        greeting: impl Future<Output = Option<Opened>> + Send + 'static,
    ) {
        let task = self.tasks.spawn(async { timeout(HANDSHAKE_LIMIT, greeting).await.ok()? });
        self.places.push(Place { group, started: now, task });
        self.tally.add(group);
    }

    pub(super) fn end(&mut self, index: usize) {
        let place = self.places.remove(index);
        self.tally.remove(place.group);
        place.task.abort();
    }

    /// The next to succeed, or `None` once none is under way. It is safe to cancel.
    pub(super) async fn next(&mut self) -> Option<Opened> {
        loop {
            let outcome = self.tasks.join_next_with_id().await?;
            let (id, opened) = outcome.unwrap_or_else(|error| (error.id(), None));
            if let Some(index) = self.places.iter().position(|place| place.task.id() == id) {
                self.end(index);
            }
            if opened.is_some() {
                return opened;
            }
        }
    }

    pub(super) async fn shutdown(&mut self) {
        self.tasks.shutdown().await;
    }
}
