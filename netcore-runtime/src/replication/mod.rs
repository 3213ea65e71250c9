//! Keeps a client's world equal to its server's, and carries calls between them.
//!
//! One rule gives both recovery from loss and atomic states: an update holds every visible field
//! that changed since a tick that the client is known to have.

mod builds;
mod calls;
mod client;
mod convergence;
mod fingerprint;
mod lost_calls;
mod newest_calls;
mod record;
mod sent_calls;
mod server;
mod shown_at;

pub(crate) use builds::{AcceptedBuilds, MapLevels, OlderBuild};
pub use builds::{BuildOutline, Incompatibility};
pub(crate) use calls::{Message, control_message};
pub(crate) use client::ClientReplicator;
pub use client::RecordedMember;
pub use convergence::Divergence;
pub(crate) use convergence::compare;
pub(crate) use fingerprint::{Coverage, level_fingerprint};
pub(crate) use lost_calls::{warn_of_unsent_call, warn_of_waiting_calls};
pub(crate) use sent_calls::SentCalls;
pub(crate) use server::ReplayTracker;
pub(crate) use server::{Costs, Peer, Recipient, SendCounts, ServerReplicator};
pub use server::{Explanation, FieldExplanation, Outlet};
pub use server::{LevelOutline, MapOutline, ReplayEvent, ReplayFrame};

pub(crate) use crate::wire::Tick;
