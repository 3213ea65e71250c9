//! Counts a server's connections, in all and by the address that each joined from.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use netcore_runtime::limits::{AddressGroup, ConnectionLimits, Limit};

/// How many there are of something, by address.
#[derive(Default)]
pub(super) struct Tally {
    total: usize,
    by_group: HashMap<AddressGroup, usize>,
}

impl Tally {
    pub(super) fn of(&self, group: AddressGroup) -> usize {
        self.by_group.get(&group).copied().unwrap_or(0)
    }

    pub(super) fn add(&mut self, group: AddressGroup) {
        self.total += 1;
        *self.by_group.entry(group).or_default() += 1;
    }

    pub(super) fn remove(&mut self, group: AddressGroup) {
        self.total -= 1;
        match self.by_group.get_mut(&group) {
            Some(count @ 2..) => *count -= 1,
            _ => _ = self.by_group.remove(&group),
        }
    }
}

#[derive(Clone)]
pub(super) struct Seats {
    limits: ConnectionLimits,
    taken: Arc<Mutex<Tally>>,
}

impl Seats {
    pub(super) fn new(limits: ConnectionLimits) -> Self {
        Self { limits, taken: Arc::default() }
    }

    fn taken(&self) -> MutexGuard<'_, Tally> {
        self.taken.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn take(&self, group: AddressGroup) -> Result<Seat, Limit> {
        let mut taken = self.taken();
        if taken.of(group) >= self.limits.connections_from(group) {
            return Err(Limit::ConnectionsPerAddress);
        }
        if taken.total >= self.limits.connections {
            return Err(Limit::Connections);
        }
        taken.add(group);
        Ok(Seat { seats: self.clone(), group })
    }
}

/// Dropping it frees it.
pub(super) struct Seat {
    seats: Seats,
    group: AddressGroup,
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.seats.taken().remove(self.group);
    }
}
