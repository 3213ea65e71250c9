//! Answers the requests of another machine.

use std::ops::Range;

use super::requests::RequestId;
use super::rpc::{Outcome, RpcId};
use super::{CallError, DropReason};
use crate::wire::{BitReader, DecodeError, Decoder, Encoder, Format, NetId, NetValue};
use crate::world::World;
use crate::world::players::ConnectionId;

/// Why a reply has no value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Refusal {
    TargetGone,
    NotOwner,
    Unsendable,
}

impl From<Refusal> for CallError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::TargetGone => Self::TargetGone,
            Refusal::NotOwner => Self::Dropped(DropReason::NotOwner),
            Refusal::Unsendable => Self::UnsendableReply,
        }
    }
}

/// Where a value is in `Outbox::arguments`.
pub(super) type ReplyValue = Result<Range<usize>, Refusal>;

#[derive(Debug, Clone)]
pub(crate) struct OutgoingReply {
    /// `None` is the server.
    pub(crate) to: Option<ConnectionId>,
    pub(crate) rpc: RpcId,
    pub(crate) request: RequestId,
    pub(crate) value: ReplyValue,
    /// The actors that the body wrote. The client gets their state before the reply.
    pub(crate) written: Vec<NetId>,
}

type RunBody<'a> = dyn FnMut(&mut World, &mut Decoder<'_>) -> Result<Outcome, DecodeError> + 'a;

impl World {
    /// Has `run` run a request, and queues the reply.
    #[inline(never)]
    pub(super) fn answer(
        &mut self,
        rpc: RpcId,
        to: Option<ConnectionId>,
        arguments: &mut Decoder<'_>,
        run: &mut RunBody<'_>,
    ) -> Result<Outcome, DecodeError> {
        let request = RequestId::read(&mut arguments.bits)?;
        if self.is_server() {
            self.store.set_marks_aside();
        }
        let outcome = run(self, arguments)?;
        if let Some(value) = self.outbox.get_mut().reply_value.take() {
            if value.is_err() {
                let why =
                    "its value is too large for a call, or has a NaN or an infinity for the server";
                self.warn_reply_dropped(rpc, why);
            }
            let written = if self.is_server() { self.written_actors() } else { Vec::new() };
            self.outbox.get_mut().replies.push(OutgoingReply { to, rpc, request, value, written });
        }
        Ok(outcome)
    }

    /// The actors with marks, but for those whose writes are not sent.
    fn written_actors(&self) -> Vec<NetId> {
        let store = &self.store;
        let is_sent = |&actor: &_| {
            let settings = &store.details(actor).settings;
            store.replicates_at(actor) && !(settings.manual_flush && settings.is_dormant())
        };
        let marked = store.marked();
        let written = marked.iter().filter(|&&slot| store.marks_of(slot) != 0);
        let actors = written.map(|&slot| store[slot].actor).filter(is_sent);
        let mut actors: Vec<NetId> = actors.map(|actor| store[actor].id).collect();
        actors.sort_unstable();
        actors.dedup();
        actors
    }

    /// Encodes what the body of a request has returned.
    pub(super) fn keep_reply<T: NetValue>(&mut self, reply: &T) {
        let is_allowed = self.is_server() || reply.floats_are_finite();
        let outbox = self.outbox.get_mut();
        let encode = |out: &mut Encoder| reply.encode(out, &Format::PLAIN);
        outbox.reply_value = Some(match is_allowed && outbox.scratch.run(encode).is_ok() {
            true => Ok(outbox.keep_scratch()),
            false => Err(Refusal::Unsendable),
        });
    }

    /// Tells the caller that a call will not run, if it waits for a reply.
    pub(crate) fn refuse_request(
        &mut self,
        rpc: RpcId,
        to: Option<ConnectionId>,
        mut arguments: BitReader<'_>,
        why: Refusal,
    ) -> Result<(), DecodeError> {
        if self.schema()[rpc.class].rpcs[rpc.index].descriptor.has_reply {
            let request = RequestId::read(&mut arguments)?;
            let reply = OutgoingReply { to, rpc, request, value: Err(why), written: Vec::new() };
            self.outbox.get_mut().replies.push(reply);
        }
        Ok(())
    }

    /// Call it on a server when the requests of a frame have run.
    pub(crate) fn end_answers(&mut self) {
        self.store.restore_marks();
        self.outbox.get_mut().replies.sort_by_key(|reply| reply.to);
    }
}
