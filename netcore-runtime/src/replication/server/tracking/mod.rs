//! What one connection has of each actor, and what acks and losses do to that.
//!
//! A packet's ack or loss arrives in `Peer::process_acks`. [`in_flight`] says which actors the
//! packet carried, and [`TrackedActors::on_ack`] or [`TrackedActors::on_loss`] handles each.
//! [`phase`] is the state machine of one actor.

mod actor;
mod actors;
mod in_flight;
mod phase;
mod run_history;
mod table;
mod urgency;

pub(crate) use self::actor::{SendMethod, TrackedActor};
pub(crate) use self::actors::{ChangedActors, TrackedActors};
pub(crate) use self::in_flight::{PacketContents, PacketsInFlight};
pub(crate) use self::phase::{ActorPhase, PhaseEvent};
pub(crate) use self::run_history::{Position, RunHistory, RunSpan};
pub(crate) use self::table::TrackedIndex;
pub(crate) use self::urgency::{CoarseTime, Rank, Urgency};
