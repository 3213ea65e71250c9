//! The server's half of replication: it captures changes once, and writes them for each connection.
//!
//! | Folder | Job |
//! |---|---|
//! | [`replicator`] | The steps of a send, in their order. Start here. |
//! | [`shadow`] | Each object's last captured state, in wire form. |
//! | [`tracking`] | What one connection has of each actor, and what acks and losses do to that. |
//! | [`peer`] | One client: actors that come and go, dormancy, and the calls to and from it. |
//! | [`encoding`] | An update's bits, from a shadow and a baseline. Connections share them. |
//! | [`outgoing`] | Which updates one client gets in a send, and their layout in packets. |
//! | [`diagnostics`] | Explanations, and the costs by type and field. |
//!
//! A connection *tracks* an actor that needs more than the common update: one that it owns, is
//! behind on or has no room for, that a call waits for, that is not `Live`, or for which it has an
//! audience of its own. Any other actor
//! that it has is *in step*, which is cheaper. Such an actor is one bit on that connection. Its
//! baseline is the last tick whose packets are all acknowledged or lost, and its record is copied
//! from a *run*, together with its neighbours'.

mod diagnostics;
mod encoding;
mod outgoing;
mod peer;
mod replicator;
mod shadow;
mod tracking;

pub(crate) use self::diagnostics::{Costs, SendCounts};
pub(super) use self::diagnostics::{Expectation, explain_condition};
pub use self::diagnostics::{Explanation, FieldExplanation};
pub(crate) use self::peer::Peer;
pub use self::replicator::{LevelOutline, MapOutline, Outlet, ReplayEvent, ReplayFrame};
pub(crate) use self::replicator::{Recipient, ReplayTracker, ServerReplicator};
