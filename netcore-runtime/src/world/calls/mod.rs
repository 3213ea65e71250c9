//! RPCs on one machine: from a sender to the outbox, and from received arguments to a body.
//!
//! - `sender` and `post` make a call, and `dispatch` decides where it goes.
//! - `outbox` holds the calls and replies that leave with the next send.
//! - `rpc` is what the macros generate code against, and runs a call's body. `table` lists a type's.
//! - `response` and `requests` are the caller's end of an RPC that returns a value, and `replies`
//!   is the other end.
//! - `progress` tells how far large calls have got, and `lost` warns of the calls that do not run.

mod dispatch;
mod lost;
mod outbox;
mod post;
mod progress;
mod replies;
mod requests;
mod response;
mod rpc;
mod sender;
mod table;

pub use self::dispatch::{Dispatch, DropReason};
pub(crate) use self::outbox::{Outbox, OutgoingCall, Recipients};
pub use self::progress::CallProgress;
pub(crate) use self::replies::{OutgoingReply, Refusal};
pub(crate) use self::requests::RequestId;
pub(super) use self::requests::Requests;
pub use self::response::{CallError, Response};
pub(super) use self::rpc::Invocation;
pub use self::rpc::{Call, NoRpcs, Params, RpcEntry, RpcTarget, Rpcs};
pub(crate) use self::rpc::{Outcome, RpcId};
pub use self::sender::Sender;
pub use self::table::RpcTable;
