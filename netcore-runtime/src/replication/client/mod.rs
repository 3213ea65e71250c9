//! The client's half: applies updates as they arrive, and then tells game code.
//!
//! No game code runs while packets are applied, so it never sees half a state. Afterwards come, in
//! this order: the ends of subobjects, each actor's notifies and `begin_play`, the notifies of
//! references that now resolve, calls, and the ends of actors.

mod announce;
mod apply;
mod calls;
mod carried;
mod fields;
mod replica;
mod watches;

use rustc_hash::FxHashMap;

use super::Tick;
use super::newest_calls::NewestCalls;
use crate::interest::Standing;
use crate::wire::{BitWriter, Encoder, NetId, Slot};

/// What a client knows about one of the server's slots. It outlives the actor, so that a late
/// packet brings nothing back to life.
#[derive(Debug, Clone, Copy, Default)]
struct Entry {
    /// The tick of the newest record applied.
    latest: Tick,
    /// The tick at which the present stay began.
    since: Tick,
    /// The actor's slot in this world.
    copy: Option<Slot>,
    /// The newest standing heard of, with its tick. It may come before the spawn that it corrects.
    standing: (Tick, Standing),
}

impl Entry {
    /// Takes in the standing of some tick, and returns the newest.
    #[inline]
    fn hear(&mut self, tick: Tick, standing: Standing) -> Standing {
        if tick >= self.standing.0 {
            self.standing = (tick, standing);
        }
        self.standing.1
    }
}

#[derive(Default)]
pub(crate) struct Mirroring {
    /// The newest tick heard of.
    pub(crate) tick: Tick,
    /// Copies from the last map, which the server has yet to send or disown.
    carried: std::collections::BTreeSet<NetId>,
    entries: FxHashMap<Slot, Entry>,
    replicas: replica::Replicas,
    /// The actors that got an update in this frame.
    updated: Vec<Slot>,
    /// The actors that got a removal in this frame.
    leaving: Vec<Slot>,
    /// The objects that came in this frame.
    arrived: Vec<NetId>,
    watches: watches::Watches,
    newest_calls: NewestCalls,
    field_set: Vec<usize>,
    bits: BitWriter,
    encoders: [Encoder; 2],
}
