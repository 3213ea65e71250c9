//! Warnings about calls that do not run, or may not. Each is logged once for an RPC and a cause.

use super::outbox::OutgoingCall;
use super::response::CallError;
use super::rpc::RpcId;
use crate::wire::NetId;
use crate::world::World;
use crate::world::store::Topic;
use std::fmt::Display;

/// The type whose calls carry the values of fields with `authority = Owner`.
const OWNER_CHANNEL: &str = "NetcoreOwnerChannel";

impl World {
    /// Logs, once for each RPC and topic, that a call did not run.
    pub(crate) fn warn_call_dropped(
        &self,
        rpc: RpcId,
        target: NetId,
        topic: &'static str,
        why: impl Display,
    ) {
        self.warn_call(rpc, target, topic, format_args!("was dropped: {why}"));
    }

    /// As [`World::warn_call_dropped`], where this machine will never know whether it ran.
    pub(crate) fn warn_call_at_risk(
        &self,
        rpc: RpcId,
        target: NetId,
        topic: &'static str,
        why: &str,
    ) {
        // These calls are not the game's, and are made again for as long as the connection lasts.
        if self.schema()[rpc.class].name != OWNER_CHANNEL {
            self.warn_call(rpc, target, topic, format_args!("may be lost: {why}"));
        }
    }

    pub(super) fn warn_reply_dropped(&self, rpc: RpcId, why: &str) {
        let RpcId { class, index: rpc } = rpc;
        if self.store.is_new_warning(Topic::Rpc { what: "reply", class, rpc }) {
            let info = &self.schema()[class];
            tracing::warn!(
                "a reply of {}::{} was dropped: {why}",
                info.name,
                info.rpcs[rpc].name()
            );
        }
    }

    fn warn_call(&self, rpc: RpcId, target: NetId, topic: &'static str, fate: impl Display) {
        let RpcId { class, index: rpc } = rpc;
        if self.store.is_new_warning(Topic::Rpc { what: topic, class, rpc }) {
            let info = &self.schema()[class];
            let type_name = info.name;
            let name = info.rpcs[rpc].name();
            tracing::warn!("a call of {type_name}::{name} on {type_name}{target} {fate}");
        }
    }

    /// The reliable calls since the last send are too late for a map that is being left.
    pub(crate) fn warn_of_calls_behind_travel(&self) {
        if self.is_server()
            && self.players.present(&self.store).all(|player| player.connection.is_none())
        {
            return;
        }
        let why = "it was made while its map was being left. Make it before the order to travel, \
                   or in the next map";
        for call in self.outbox.borrow().calls.iter().filter(|call| call.reliable) {
            self.warn_call_at_risk(call.rpc_id(), call.target, "behind travel", why);
        }
    }

    pub(crate) fn warn_of_call_held_in_vain(&self, call: &OutgoingCall) {
        let why = "it waited for a client to load a map, and its target, that map or the connection \
                   ended first. Make it once `is_travelling` is false";
        self.warn_call_dropped(call.rpc_id(), call.target, "held in vain", why);
        self.fail_request(call, CallError::MapEnded);
    }

    /// Empties the outbox of a world that has no server, such as a replay's.
    pub(crate) fn discard_calls(&mut self) {
        for call in &self.outbox.borrow().calls {
            self.fail_request(call, CallError::Disconnected);
        }
        self.outbox_mut().clear();
    }

    /// The reliable calls since the last send have no connection to leave by.
    pub(crate) fn warn_of_calls_behind_close(&self) {
        let why = "its connection ended before it left. Make it earlier, and end an instance with `close`";
        for call in self.outbox.borrow().calls.iter().filter(|call| call.reliable) {
            self.warn_call_dropped(call.rpc_id(), call.target, "behind close", why);
            self.fail_request(call, CallError::Disconnected);
        }
    }
}
