//! The reliable calls that a client is not known to have run, by channel.

use std::collections::VecDeque;

use smallvec::SmallVec;

use crate::connection::{Connection, StreamOffset};
use crate::wire::{ChannelId, Slot, Tick};

/// A reliable call that is not known to have run.
#[derive(Debug)]
pub(crate) struct PendingCall {
    pub(super) end: StreamOffset,
    pub(crate) actor: Slot,
    /// The state that it waits for, or `NEVER`.
    pub(super) waits_for: Tick,
    /// Its target and the subobjects above that, if the target is one. A move adds more.
    pub(super) parts: SmallVec<[Slot; 2]>,
}

impl PendingCall {
    /// Whether the client may be waiting for its target's state.
    pub(crate) fn may_wait(&self) -> bool {
        self.waits_for != Tick::NEVER
    }
}

#[derive(Debug)]
pub(super) struct ChannelCalls {
    pub(super) calls: VecDeque<PendingCall>,
    /// The client has run everything in the channel before this.
    pub(super) run_up_to: StreamOffset,
}

#[derive(Debug)]
pub(crate) struct PendingCalls {
    pub(super) default: ChannelCalls,
    named: Vec<ChannelCalls>,
}

impl PendingCalls {
    pub(super) fn new(connection: &Connection) -> Self {
        let empty = |channel| ChannelCalls {
            calls: VecDeque::new(),
            run_up_to: connection.channel(channel).outgoing.acked(),
        };
        let named = connection.named_channels().map(empty).collect();
        Self { default: empty(ChannelId::DEFAULT), named }
    }

    #[inline]
    pub(super) fn of(&mut self, channel: ChannelId) -> &mut ChannelCalls {
        match channel.place() {
            None => &mut self.default,
            Some(place) => &mut self.named[place],
        }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.default.calls.is_empty() && self.named.iter().all(|named| named.calls.is_empty())
    }

    /// Whether a call that was queued in a named channel before its mark may have yet to run.
    pub(super) fn has_any_before(&self, marks: &[StreamOffset]) -> bool {
        let mut marked = self.named.iter().zip(marks);
        marked.any(|(named, &mark)| named.calls.front().is_some_and(|call| call.end <= mark))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &PendingCall> {
        self.default.calls.iter().chain(self.named.iter().flat_map(|named| &named.calls))
    }
}
