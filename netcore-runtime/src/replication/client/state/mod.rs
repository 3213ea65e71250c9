//! What a client keeps beside the copies in its world.

mod last_lanes;
mod memory;
mod replica;
mod server_slots;
mod watches;

pub(crate) use self::last_lanes::LastLanes;
pub(crate) use self::memory::MemoryAccount;
pub(crate) use self::replica::{OwnerAndRole, Replica, Replicas};
pub(crate) use self::server_slots::{ServerSlot, ServerSlots};
pub(crate) use self::watches::{Watcher, Watches};
