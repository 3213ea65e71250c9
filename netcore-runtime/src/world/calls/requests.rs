//! The calls of this machine that wait for a reply from another.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::outbox::OutgoingCall;
use super::response::{CallError, DueCallbacks, Resolver, lock};
use super::rpc::RpcId;
use crate::wire::{BitReader, BitWriter, DecodeError, Decoder, Format, NetValue};
use crate::world::World;
use crate::world::players::{ConnectionId, DisconnectReason};

/// How many requests may be open on one connection.
const MAX_OPEN: usize = 1024;

/// Counts a world's requests. It goes ahead of a call's arguments, and comes back with the reply.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RequestId(u64);

impl RequestId {
    const LOW_BITS: u32 = 30;

    pub(crate) fn write(self, out: &mut BitWriter) {
        out.write_small((self.0 >> Self::LOW_BITS) as u32, 0);
        out.write_small((self.0 & ((1 << Self::LOW_BITS) - 1)) as u32, 6);
    }

    pub(crate) fn read(input: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let high = u64::from(input.read_small(0)?);
        let low = u64::from(input.read_small(6)?);
        if (high | low) >> Self::LOW_BITS != 0 {
            return Err(DecodeError::Invalid("a request's number"));
        }
        Ok(Self(high << Self::LOW_BITS | low))
    }
}

/// A [`Resolver`] of any type.
pub(super) trait AnyResolver: Send {
    fn decode(&mut self, input: &mut Decoder<'_>, from_client: bool) -> Result<(), DecodeError>;
    fn fail(&mut self, error: CallError);
}

impl<T: NetValue> AnyResolver for Resolver<T> {
    fn decode(&mut self, input: &mut Decoder<'_>, from_client: bool) -> Result<(), DecodeError> {
        input.check_length()?;
        let value = T::decode(input, &Format::PLAIN)?;
        if from_client && !value.floats_are_finite() {
            return Err(DecodeError::NonFinite);
        }
        self.resolve(Ok(value));
        Ok(())
    }

    fn fail(&mut self, error: CallError) {
        self.resolve(Err(error));
    }
}

struct OpenRequest {
    /// `None` is the server.
    to: Option<ConnectionId>,
    rpc: RpcId,
    deadline: Duration,
    resolver: Box<dyn AnyResolver>,
}

#[derive(Default)]
pub(in crate::world) struct Requests {
    /// All have the same time-out, so the deadlines are in this order too.
    open: BTreeMap<RequestId, OpenRequest>,
    /// How many are open on each connection that has any.
    counts: FxHashMap<Option<ConnectionId>, usize>,
    next: RequestId,
    timeout: Duration,
    pub(super) due: Arc<DueCallbacks>,
}

impl Requests {
    /// The id of the next request, unless too many are open on that connection.
    pub(super) fn reserve(&mut self, to: Option<ConnectionId>) -> Option<RequestId> {
        if self.counts.get(&to).is_some_and(|&count| count >= MAX_OPEN) {
            return None;
        }
        let id = self.next;
        self.next.0 += 1;
        Some(id)
    }

    pub(super) fn open(
        &mut self,
        id: RequestId,
        to: Option<ConnectionId>,
        rpc: RpcId,
        now: Duration,
        resolver: Box<dyn AnyResolver>,
    ) {
        let deadline = now.saturating_add(self.timeout);
        *self.counts.entry(to).or_default() += 1;
        self.open.insert(id, OpenRequest { to, rpc, deadline, resolver });
    }

    fn close(&mut self, id: RequestId) -> Option<Box<dyn AnyResolver>> {
        let request = self.open.remove(&id)?;
        match self.counts.get_mut(&request.to) {
            Some(count @ 2..) => *count -= 1,
            _ => _ = self.counts.remove(&request.to),
        }
        Some(request.resolver)
    }

    fn fail(&mut self, id: RequestId, error: CallError) {
        if let Some(mut resolver) = self.close(id) {
            resolver.fail(error);
        }
    }
}

impl World {
    pub(crate) fn set_reply_timeout(&mut self, timeout: Duration) {
        self.requests.get_mut().timeout = timeout;
    }

    /// Ends a request with what the other end has answered, and runs its callback. A reply to a
    /// request that has timed out is ignored.
    pub(crate) fn receive_reply(
        &mut self,
        id: RequestId,
        from: Option<ConnectionId>,
        reply: Result<&mut Decoder<'_>, CallError>,
    ) -> Result<(), DecodeError> {
        let requests = self.requests.get_mut();
        if id >= requests.next || requests.open.get(&id).is_some_and(|open| open.to != from) {
            return Err(DecodeError::Invalid("a reply to a request that was not made"));
        }
        let Some(mut resolver) = requests.close(id) else { return Ok(()) };
        match reply {
            Ok(value) => resolver.decode(value, from.is_some())?,
            Err(error) => resolver.fail(error),
        }
        self.run_reply_callbacks();
        Ok(())
    }

    /// The RPC that an open request is of.
    pub(crate) fn rpc_of_request(&self, id: RequestId) -> Option<RpcId> {
        self.requests.borrow().open.get(&id).map(|open| open.rpc)
    }

    /// Ends the request of a call that will not leave, if it is one.
    pub(crate) fn fail_request(&self, call: &OutgoingCall, error: CallError) {
        if let Some(id) = call.request {
            self.requests.borrow_mut().fail(id, error);
        }
    }

    /// Ends the requests to a client whose connection ends.
    pub(crate) fn fail_requests_to(&mut self, client: ConnectionId, reason: &DisconnectReason) {
        let is_travel = *reason == DisconnectReason::Travelling;
        let error = if is_travel { CallError::MapEnded } else { CallError::Disconnected };
        if self.requests.get_mut().counts.contains_key(&Some(client)) {
            self.fail_requests_if(|open| open.to == Some(client), error);
        }
    }

    /// Ends every request, and runs the callbacks.
    pub(crate) fn fail_requests(&mut self, error: CallError) {
        self.fail_requests_if(|_| true, error);
    }

    fn fail_requests_if(&mut self, ends: impl Fn(&OpenRequest) -> bool, error: CallError) {
        let requests = self.requests.get_mut();
        let ending = requests.open.iter().filter(|(_, open)| ends(open)).map(|(&id, _)| id);
        for id in ending.collect::<Vec<_>>() {
            requests.fail(id, error);
        }
        self.run_reply_callbacks();
    }

    /// Ends the requests that have timed out, and runs the callbacks that are due. Call it once a
    /// frame.
    pub(crate) fn expire_requests(&mut self) {
        let now = self.elapsed();
        let requests = self.requests.get_mut();
        while let Some((&id, _)) =
            requests.open.first_key_value().filter(|(_, open)| open.deadline <= now)
        {
            requests.fail(id, CallError::TimedOut);
        }
        self.run_reply_callbacks();
    }

    /// Those that become due meanwhile wait, so that a callback which calls again cannot hang a frame.
    fn run_reply_callbacks(&mut self) {
        let due = std::mem::take(&mut *lock(&self.requests.get_mut().due));
        for callback in due {
            callback(self);
        }
    }
}
