//! The client's half: applies updates as they arrive, and then tells game code.
//!
//! No game code runs while packets are applied, so it never sees half a state. Afterwards come, in
//! this order: the ends of subobjects, each actor's notifies and `begin_play`, the notifies of
//! references that now resolve, calls, and the ends of actors.

mod announce;
mod apply;
mod blobs;
mod calls;
mod carried;
mod entries;
mod fields;
mod held;
mod holdings;
mod projection;
mod replica;
mod watches;

use super::newest_calls::NewestCalls;
use super::{LastCall, Tick};
use crate::limits::Limits;
use crate::schema::FieldSet;
use crate::wire::{BitWriter, Encoder, NetId, Slot};

#[derive(Default)]
pub(crate) struct ClientReplicator {
    /// The newest tick heard of.
    pub(crate) tick: Tick,
    pub(crate) last_call: Option<LastCall>,
    /// Copies from the last map, which the server has yet to send or disown.
    carried: std::collections::BTreeSet<NetId>,
    entries: entries::Entries,
    held: held::Held,
    holdings: holdings::Holdings,
    replicas: replica::Replicas,
    /// The actors that got an update in this frame.
    updated: Vec<Slot>,
    /// The actors that got a removal in this frame.
    leaving: Vec<Slot>,
    /// The objects that came in this frame.
    arrived: Vec<NetId>,
    /// The fields whose wire form was patched in this frame.
    patched: Vec<(NetId, usize)>,
    watches: watches::Watches,
    newest_calls: NewestCalls,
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
    /// For a server that nobody vouches for.
    pub(crate) fn within(limits: &Limits) -> Self {
        Self { holdings: holdings::Holdings::new(limits), ..Self::default() }
    }
}
