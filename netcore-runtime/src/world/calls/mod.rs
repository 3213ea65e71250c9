//! RPCs on one machine: from a sender to the outbox, and from received arguments to a body.
//!
//! - `sender` makes a call, and `dispatch` decides where it goes.
//! - `outbox` holds the calls that leave with the next send.
//! - `rpc` is what the macros generate code against, and runs a call's body.
//! - `lost` warns of the calls that do not run.

mod dispatch;
mod lost;
mod outbox;
mod rpc;
mod sender;

pub use self::dispatch::{Dispatch, DropReason};
pub(crate) use self::outbox::{Outbox, OutgoingCall, Recipients};
pub use self::rpc::{Call, NoRpcs, RpcEntry, Rpcs};
pub(crate) use self::rpc::{Outcome, RpcId};
pub use self::sender::Sender;
