//! The server's half: captures changes once, and writes them for each connection.
//!
//! Every update is written by [`update::UpdateWriter`], from the actor's [`shadow`] and a baseline.
//! Baselines are rounded ([`baseline`]), so that one encoding serves many connections, and records
//! are acknowledged by the packet ([`flights`]).
//!
//! A connection keeps a [`stay::Stay`] for each actor that it *tracks*: one that it owns, is behind
//! on, or has no room for. As a short cut, an actor that needs none of that is *in step*. It has one
//! bit on that connection, its baseline is the last tick whose packets are all accounted for, and
//! its record is copied from a [run](runs) together with its neighbours'.

mod baseline;
mod blob;
mod call_index;
mod capture;
mod collection_log;
mod costs;
mod edit_log;
mod encodings;
mod explain;
mod field_table;
mod flights;
mod handover;
mod incoming;
mod manifest;
mod outgoing;
mod peer;
mod presence;
mod quota;
mod rates;
mod replicator;
mod routing;
mod runs;
mod sections;
mod selection;
mod shadow;
mod sleep;
mod stay;
mod stay_table;
mod stays;
mod touch_index;
mod update;
mod urgency;
mod withdrawals;

pub(crate) use costs::{Costs, Counts};
pub(super) use explain::{Expectation, explain_condition};
pub use explain::{Explanation, FieldExplanation};
pub(crate) use peer::Peer;
pub use replicator::{LevelOutline, MapOutline, Outlet, ReplayEvent, ReplayFrame};
pub(crate) use replicator::{Recipient, ReplayTracker, ServerReplicator};
