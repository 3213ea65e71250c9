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
mod outline;
mod projector;
mod scene;
mod seating;
mod server;
mod session;
mod setup;
mod stats;
mod uplink;

pub use crate::replication::{LevelOutline, MapOutline, News, Outlet, Take};
pub use applicant::{Applicant, ApplicantId};
pub use client::Client;
pub use farewell::refusal;
pub use framework::{Framework, Verdict};
pub use map::{Loading, MapSetup, Phase};
pub use outline::{GameOutline, TypeOutline};
pub use projector::Projector;
pub use server::{Appetite, Server, Sink, attach_sink};
pub use setup::Setup;
pub use stats::{ConnectionStats, FieldStats, RpcStats, Stats, TypeStats};

pub use crate::connection::MAX_PACKET_BYTES;
pub use crate::replication::{Divergence, Explanation, FieldExplanation};
