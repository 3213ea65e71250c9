//! Connections from join to disconnect, on simulated links and on real sockets.

pub(crate) mod disconnects;
mod endurance;
mod joins;
mod own_transport;
mod schema_check;
pub(crate) mod sockets;
mod url;
