//! The calls made since the last send, with their arguments encoded once for all recipients.

use std::ops::Range;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::replies::{OutgoingReply, ReplyValue};
use super::requests::RequestId;
use super::rpc::RpcId;
use crate::schema::TypeIndex;
use crate::wire::{BitWriter, Encoder, NetId};
use crate::world::players::ConnectionId;
use crate::world::store::Group;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Recipients {
    Server,
    Client(ConnectionId),
    /// Each client that has the target, and is in the group if there is one.
    Everyone(Option<Group>),
}

#[derive(Debug, Clone)]
pub(crate) struct OutgoingCall {
    pub(crate) target: NetId,
    pub(crate) class: TypeIndex,
    pub(crate) rpc: usize,
    pub(crate) reliable: bool,
    pub(crate) recipients: Recipients,
    /// Set if it waits for a reply. The arguments start with it too.
    pub(crate) request: Option<RequestId>,
    /// The world's `elapsed` at the call.
    pub(crate) made_at: Duration,
    /// Where in [`Outbox::arguments`].
    pub(crate) arguments: Range<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct Outbox {
    pub(crate) calls: Vec<OutgoingCall>,
    /// On a server, sorted by recipient.
    pub(crate) replies: Vec<OutgoingReply>,
    /// What the body of the request that is running has returned.
    pub(super) reply_value: Option<ReplyValue>,
    pub(crate) arguments: BitWriter,
    /// How many unreliable multicasts of one RPC an object may send in a frame.
    pub(crate) multicast_cap: u32,
    pub(super) multicasts: FxHashMap<(NetId, usize), u32>,
    pub(crate) scratch: Encoder,
    /// The memory of the values that the running call has decoded out of its arguments' bytes.
    pub(crate) unpacked_bytes: usize,
    /// A tick is running again, and made its calls when it first ran.
    pub(in crate::world) is_replaying: bool,
}

impl Outbox {
    pub(crate) fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.replies.is_empty()
    }

    /// The replies for one client, in order.
    #[inline]
    pub(crate) fn replies_to(&self, client: ConnectionId) -> impl Iterator<Item = &OutgoingReply> {
        let first = self.replies.partition_point(|reply| reply.to < Some(client));
        self.replies[first..].iter().take_while(move |reply| reply.to == Some(client))
    }

    /// Appends what `scratch` has encoded to the arguments, and says where it is.
    #[inline]
    pub(super) fn keep_scratch(&mut self) -> Range<usize> {
        let start = self.arguments.len();
        self.arguments.append(&self.scratch.bits);
        start..self.arguments.len()
    }

    pub(crate) fn clear(&mut self) {
        self.replies.clear();
        self.calls.clear();
        self.arguments.clear();
        self.multicasts.clear();
    }

    /// Counts an unreliable multicast, and says whether it is within the cap.
    pub(super) fn admit_multicast(&mut self, target: NetId, rpc: usize) -> bool {
        let count = self.multicasts.entry((target, rpc)).or_default();
        *count = count.saturating_add(1);
        *count <= self.multicast_cap
    }
}

impl OutgoingCall {
    pub(crate) fn rpc_id(&self) -> RpcId {
        RpcId { class: self.class, index: self.rpc }
    }
}
