//! The client's half of replication: it applies updates as they arrive, and then tells game code.
//!
//! [`apply`] reads packets into the world. No game code runs meanwhile, so it never sees half a
//! state. Afterwards `ClientReplicator::dispatch` runs, in this order: the hooks by which
//! prediction takes in the updates, the ends of subobjects, each
//! actor's notifies and `begin_play`, the notifies of references that now resolve, calls, and the
//! ends of actors.

mod announce;
mod apply;
mod calls;
mod carried;
mod levels;
mod moves;
mod playback;
mod shown;
mod state;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

pub use self::playback::RecordedMember;
use self::shown::ShownQueue;
use self::state::{LastLanes, MemoryAccount, Replicas, ServerSlots, Watches};
use super::newest_calls::NewestCalls;
use super::shown_at::ShownAt;
use super::{SentCalls, Tick};
use crate::limits::Limits;
use crate::schema::FieldSet;
use crate::wire::{BitWriter, Encoder, NetId, Slot};

#[derive(Default)]
pub(crate) struct ClientReplicator {
    /// The newest tick heard of.
    pub(crate) tick: Tick,
    /// The server has given up on every payload up to this tick that has not arrived.
    resolved: Tick,
    /// `resolved` has risen in this frame.
    is_newly_resolved: bool,
    pub(crate) sent_calls: SentCalls,
    /// Copies from the last map, which the server has yet to send or disown.
    carried: BTreeSet<NetId>,
    server_slots: ServerSlots,
    last_lanes: LastLanes,
    memory: MemoryAccount,
    replicas: Replicas,
    /// Whether any payload has been applied in this frame.
    has_updates: bool,
    /// The actors that got an update in this frame.
    updated: Vec<Slot>,
    /// The subobjects that got an update in this frame, of which only the feed is to hear.
    fed_parts: Vec<Slot>,
    /// What the last record had, which the next ones are likely to have too.
    last_content: apply::RecordContent,
    /// The actors that got a removal in this frame.
    leaving: Vec<Slot>,
    /// The objects that came in this frame.
    arrived: Vec<NetId>,
    /// The subobjects that moved in this frame, each with the parent that it had before.
    moved: BTreeMap<NetId, NetId>,
    /// The fields whose wire form was patched in this frame.
    patched: Vec<(NetId, usize)>,
    watches: Watches,
    newest_calls: NewestCalls,
    shown: ShownQueue,
    /// The destructions in shown time that came in this frame.
    shown_ends: Vec<(NetId, ShownAt)>,
    /// The actors whose events no longer wait to be shown: unshown ones that became autonomous proxies
    /// in this frame, and those that a subobject's move concerns.
    shown_early: Vec<Slot>,
    /// In a replay, the server's time of the frame that is being played. `None` during a jump.
    pub(crate) recorded_at: Option<Duration>,
    /// The slots of the section that is being read.
    section: Vec<Slot>,
    /// The fields of the object that is being read, and those of them to read past.
    field_set: FieldSet,
    ignored_fields: FieldSet,
    /// The watched fields of the object that is being read, with the ids that came in them.
    watched: Vec<(usize, Vec<NetId>)>,
    bits: BitWriter,
    encoders: [Encoder; 2],
}

impl ClientReplicator {
    /// One that holds its server to `limits`. The default has none, which suits a replay.
    pub(crate) fn within(limits: &Limits) -> Self {
        Self { memory: MemoryAccount::new(limits), ..Self::default() }
    }
}
