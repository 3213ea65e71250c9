//! Makes a call: queues it for the machines that it goes to, and says whether it runs here.

use std::any::TypeId;

use super::dispatch::{Dispatch, DropReason};
use super::outbox::{OutgoingCall, Recipients};
use super::requests::RequestId;
use super::rpc::RpcId;
use crate::schema::{RpcKind, TypeIndex};
use crate::wire::{EncodeError, Encoder, NetId, Slot};
use crate::world::players::ConnectionId;
use crate::world::store::{Group, Topic};
use crate::world::{World, WorldInternals};

/// A call with its types erased.
pub(super) struct NewCall<'a> {
    pub(super) target: NetId,
    pub(super) params: TypeId,
    /// That of an RPC in a trait is `Trait::method`.
    pub(super) name: &'static str,
    pub(super) group: Option<Group>,
    pub(super) encode: Result<&'a dyn Fn(&mut Encoder), EncodeError>,
}

/// A call that runs on this machine.
pub(super) struct LocalRun {
    pub(super) slot: Slot,
    pub(super) rpc: RpcId,
    pub(super) caller: Option<NetId>,
}

pub(super) struct Posted {
    pub(super) dispatch: Dispatch,
    pub(super) local: Option<LocalRun>,
    /// Set if a reply will come from the network, with the client that it will come from and its RPC.
    pub(super) request: Option<(RequestId, Option<ConnectionId>, RpcId)>,
}

impl Posted {
    fn new(dispatch: Dispatch, local: Option<LocalRun>) -> Self {
        Self { dispatch, local, request: None }
    }
}

impl World {
    pub(super) fn post(&self, call: &NewCall<'_>) -> Posted {
        if self.outbox.borrow().is_replaying {
            return Posted::new(Dispatch::Dropped(DropReason::Replayed), None);
        }
        let found = self.store.find(call.target).and_then(|slot| {
            let class = self.store[slot].class;
            let index = self.store.catalog()[class].rpcs.find(call.params)?;
            Some((slot, RpcId { class, index }))
        });
        let Some((slot, rpc)) = found else {
            return Posted::new(self.drop_misdirected_call(call), None);
        };
        self.post_to(slot, rpc, call).unwrap_or_else(|reason| {
            Posted::new(self.drop_call(rpc, self.store[slot].id, reason), None)
        })
    }

    /// Drops a call whose target is absent, or does not have the RPC.
    #[cold]
    fn drop_misdirected_call(&self, call: &NewCall<'_>) -> Dispatch {
        let catalog = self.store.catalog();
        let slot = self.store.find(call.target);
        if let Some(slot) = slot {
            if let Some((trait_name, _)) = call.name.split_once("::") {
                self.store.warn_not_implemented(slot, trait_name);
                return Dispatch::Dropped(DropReason::NotImplemented);
            }
            if catalog[self.store[slot].class].rpcs.is_ambiguous(call.params) {
                let why = "it flattens the RPC's struct more than once; put the RPC on the actor";
                self.store.warn_misuse("rpc", slot, why);
                return Dispatch::Dropped(DropReason::Ambiguous);
            }
        }
        let reason = if slot.is_some() { DropReason::WrongType } else { DropReason::NoTarget };
        let meant = (0..)
            .map(TypeIndex)
            .zip(&catalog.classes)
            .find_map(|(class, known)| Some(RpcId { class, index: known.rpcs.find(call.params)? }));
        if let Some(rpc) = meant {
            return self.drop_call(rpc, call.target, reason);
        }
        if let Some(slot) = slot {
            let why = "the reference is to a type that the game does not list; check its `cast`";
            self.store.warn_misuse("rpc", slot, why);
        }
        Dispatch::Dropped(reason)
    }

    fn post_to(&self, slot: Slot, rpc: RpcId, call: &NewCall<'_>) -> Result<Posted, DropReason> {
        let RpcId { class, index } = rpc;
        // The server knows a confirmed spawn only by its second id.
        let target = self.store[slot].id;
        // Also for a call that stays here, so that a host's own player meets the same rule.
        let encode = call.encode.map_err(DropReason::Unsendable)?;

        let descriptor = &self.schema()[class].rpcs[index].descriptor;
        let dispatch = self.route(slot, descriptor);
        tracing::trace!(object = %self.store.label(slot), rpc = descriptor.name, %dispatch, "call made");
        let run_here = || {
            let caller = self.first_local_player().filter(|_| descriptor.kind == RpcKind::Server);
            let caller = caller.map(|first| self.players.caller_among(&self.store, first, slot));
            Some(LocalRun { slot, rpc, caller })
        };
        let (recipients, client) = match dispatch {
            Dispatch::Dropped(reason) => return Err(reason),
            Dispatch::Local => return Ok(Posted::new(dispatch, run_here())),
            Dispatch::ToServer => (Recipients::Server, None),
            Dispatch::ToClient(connection) => (Recipients::Client(connection), Some(connection)),
            Dispatch::Multicast => (Recipients::Everyone(call.group), None),
        };
        let reserve = || self.requests.borrow_mut().reserve(client);
        let request = match descriptor.has_reply {
            true => Some(reserve().ok_or(DropReason::TooManyRequests)?),
            false => None,
        };

        let outbox = &mut *self.outbox.borrow_mut();
        let is_multicast = dispatch == Dispatch::Multicast;
        let reliable = descriptor.reliable;
        let encoded = outbox.scratch.run(|out| {
            if let Some(request) = request {
                request.write(&mut out.bits);
            }
            encode(out);
        });
        encoded.map_err(DropReason::Unsendable)?;
        if is_multicast && !reliable && !outbox.admit_multicast(target, index) {
            let why = "it ran on the server only, as its target has sent all of these that it may in \
                       one frame. Batch the calls, make them reliable, or raise `Game::multicast_cap`";
            self.warn_call_dropped(rpc, target, "capped", why);
            return Ok(Posted::new(Dispatch::Local, run_here()));
        }
        if outbox.scratch.clamped
            && self.store.is_new_warning(Topic::Rpc { what: "clamped", class, rpc: index })
        {
            let type_name = self.schema()[class].name;
            let name = descriptor.name;
            tracing::warn!(
                "an argument of {type_name}::{name} was outside its range, and was clamped"
            );
        }
        let arguments = outbox.keep_scratch();
        outbox.calls.push(OutgoingCall {
            target,
            class,
            rpc: index,
            reliable,
            recipients,
            request,
            made_at: self.elapsed(),
            arguments,
        });
        let local = if is_multicast { run_here() } else { None };
        Ok(Posted { dispatch, local, request: request.map(|id| (id, client, rpc)) })
    }
}
