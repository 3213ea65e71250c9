//! [`Server`] and [`Client`]: datagrams and time in, datagrams and events out.
//!
//! A frame is `handle_datagram` for each datagram, then `receive`, `update` and `send`. Time is
//! whatever the driver says it is, counted from any start.

mod admission;
mod applicant;
mod client;
mod closing;
mod farewell;
mod framework;
mod handshake;
mod held_calls;
mod host;
pub mod inspection;
mod map;
mod map_state;
mod outline;
mod replay_client;
mod seating;
mod server;
mod session;
mod setup;
mod stats;
mod uplink;

pub use crate::replication::{LevelOutline, MapOutline, Outlet, ReplayEvent, ReplayFrame};
pub use applicant::{Applicant, ApplicantId};
pub use client::Client;
pub use farewell::refusal;
pub use framework::{Framework, Verdict};
pub use map::{Loading, MapSetup, Phase};
pub use outline::{GameOutline, TypeOutline};
pub use replay_client::ReplayClient;
pub use server::{ReplaySink, Server, SinkState, attach_sink};
pub use setup::Setup;
pub use stats::{ConnectionStats, FieldStats, RpcStats, Stats, TypeStats};

pub use crate::connection::MAX_PACKET_BYTES;
pub use crate::replication::{Divergence, Explanation, FieldExplanation};
