//! Each kind of mistake is logged once, as game code repeats its mistakes every frame.

use std::cell::RefCell;
use std::fmt::Display;

use rustc_hash::FxHashSet;

use super::{OutgoingCall, World};
use crate::schema::TypeIndex;
use crate::wire::{NetId, Slot};

/// What a warning is about. There are only as many as the schema is large.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Topic {
    Misuse { operation: &'static str, why: &'static str, class: TypeIndex },
    Field { what: &'static str, class: TypeIndex, field: usize },
    Rpc { what: &'static str, class: TypeIndex, rpc: usize },
}

#[derive(Debug, Default)]
pub(crate) struct Warnings(RefCell<FxHashSet<Topic>>);

impl Warnings {
    /// True the first time that it is asked about a topic.
    pub(crate) fn is_new(&self, topic: Topic) -> bool {
        self.0.borrow_mut().insert(topic)
    }
}

impl World {
    /// `Door#41`.
    pub(crate) fn label(&self, slot: Slot) -> String {
        let object = &self.objects[slot];
        format!("{}{}", self.schema()[object.class].name, object.id)
    }

    pub(super) fn warn_misuse(&self, operation: &'static str, slot: Slot, why: &'static str) {
        if self.warnings.is_new(Topic::Misuse { operation, why, class: self.objects[slot].class }) {
            tracing::warn!("`{operation}` on {}: {why}", self.label(slot));
        }
    }

    /// Logs, once for each RPC and topic, that a call did not run.
    pub(crate) fn warn_call_dropped(
        &self,
        rpc: (TypeIndex, usize),
        target: NetId,
        topic: &'static str,
        why: impl Display,
    ) {
        self.warn_call(rpc, target, topic, format_args!("was dropped: {why}"));
    }

    /// As [`World::warn_call_dropped`], where this machine will never know whether it ran.
    pub(crate) fn warn_call_at_risk(
        &self,
        rpc: (TypeIndex, usize),
        target: NetId,
        topic: &'static str,
        why: &str,
    ) {
        self.warn_call(rpc, target, topic, format_args!("may be lost: {why}"));
    }

    fn warn_call(
        &self,
        (class, rpc): (TypeIndex, usize),
        target: NetId,
        topic: &'static str,
        fate: impl Display,
    ) {
        if self.warnings.is_new(Topic::Rpc { what: topic, class, rpc }) {
            let info = &self.schema()[class];
            let type_name = info.name;
            let name = info.rpcs[rpc].name();
            tracing::warn!("a call of {type_name}::{name} on {type_name}{target} {fate}");
        }
    }

    /// The reliable calls since the last send are too late for a map that is being left.
    pub(crate) fn warn_of_calls_behind_travel(&self) {
        if self.is_server() && self.viewers().all(|player| player.connection.is_none()) {
            return;
        }
        let why = "it was made while its map was being left. Make it before the order to travel, \
                   or in the next map";
        for call in self.outbox.borrow().calls.iter().filter(|call| call.reliable) {
            self.warn_call_at_risk((call.class, call.rpc), call.target, "behind travel", why);
        }
    }

    pub(crate) fn warn_of_call_held_in_vain(&self, call: &OutgoingCall) {
        let why = "it waited for a client to load a map, and its target, that map or the connection \
                   ended first. Make it once `is_travelling` is false";
        self.warn_call_dropped((call.class, call.rpc), call.target, "held in vain", why);
    }

    /// The reliable calls since the last send have no connection to leave by.
    pub(crate) fn warn_of_calls_behind_close(&self) {
        let why = "its connection ended before it left. Make it earlier, and end an instance with `close`";
        for call in self.outbox.borrow().calls.iter().filter(|call| call.reliable) {
            self.warn_call_dropped((call.class, call.rpc), call.target, "behind close", why);
        }
    }
}
