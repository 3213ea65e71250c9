//! Counts a server's connections, in all and by the address that each joined from.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use netcore_runtime::limits::{AddressGroup, ConnectionLimits, Limit};

/// A count of connections or handshakes, in all and by address.
#[derive(Default)]
pub(crate) struct AddressCounts {
    total: usize,
    by_group: HashMap<AddressGroup, usize>,
}

impl AddressCounts {
    pub(crate) fn of(&self, group: AddressGroup) -> usize {
        self.by_group.get(&group).copied().unwrap_or(0)
    }

    pub(crate) fn add(&mut self, group: AddressGroup) {
        self.total += 1;
        *self.by_group.entry(group).or_default() += 1;
    }

    pub(crate) fn remove(&mut self, group: AddressGroup) {
        debug_assert!(self.of(group) > 0, "only what was added is removed");
        self.total -= 1;
        match self.by_group.get_mut(&group) {
            Some(count @ 2..) => *count -= 1,
            _ => _ = self.by_group.remove(&group),
        }
    }
}

#[derive(Clone)]
pub(crate) struct ConnectionSlots {
    limits: ConnectionLimits,
    taken: Arc<Mutex<AddressCounts>>,
}

impl ConnectionSlots {
    pub(crate) fn new(limits: ConnectionLimits) -> Self {
        Self { limits, taken: Arc::default() }
    }

    fn taken(&self) -> MutexGuard<'_, AddressCounts> {
        self.taken.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn take(&self, group: AddressGroup) -> Result<ConnectionSlot, Limit> {
        let mut taken = self.taken();
        if taken.of(group) >= self.limits.connections_from(group) {
            return Err(Limit::ConnectionsPerAddress);
        }
        if taken.total >= self.limits.connections {
            return Err(Limit::Connections);
        }
        taken.add(group);
        Ok(ConnectionSlot { slots: self.clone(), group })
    }
}

/// One connection's place within the limits. Dropping it frees the place.
pub(crate) struct ConnectionSlot {
    slots: ConnectionSlots,
    group: AddressGroup,
}

impl Drop for ConnectionSlot {
    fn drop(&mut self) {
        self.slots.taken().remove(self.group);
    }
}
