//! How much work a client's calls may cause, whichever RPCs they are.

use crate::limits::{Limits, ReceiveTime, TokenBucket};

#[derive(Debug)]
pub(super) struct Quota {
    /// Unreliable ones are counted as they arrive.
    pub(super) reliable_calls: TokenBucket,
    /// For what the arguments of both kinds decode to.
    pub(super) memory: TokenBucket,
}

impl Quota {
    pub(super) fn new(limits: &Limits) -> Self {
        Self {
            reliable_calls: TokenBucket::of_receiver(limits.client_calls_per_second, 1),
            memory: TokenBucket::of_receiver(limits.client_memory_per_second, 1024),
        }
    }

    #[inline]
    pub(super) fn refill(&mut self, receive_time: ReceiveTime) {
        self.reliable_calls.refill(receive_time);
        self.memory.refill(receive_time);
    }

    #[inline(always)]
    pub(super) fn allows_reliable_call(&self) -> bool {
        self.reliable_calls.has_any() && self.memory.has_any()
    }
}
