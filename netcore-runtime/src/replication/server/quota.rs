//! How much work a client's calls may cause, whichever RPCs they are.

use crate::limits::{Allowance, Beat, Limits};

#[derive(Debug)]
pub(super) struct Quota {
    /// Unreliable ones are counted as they arrive.
    pub(super) reliable_calls: Allowance,
    /// For what the arguments of both kinds decode to.
    pub(super) memory: Allowance,
}

impl Quota {
    pub(super) fn new(limits: &Limits) -> Self {
        Self {
            reliable_calls: Allowance::of_receiver(limits.client_calls_per_second, 1),
            memory: Allowance::of_receiver(limits.client_memory_per_second, 1024),
        }
    }

    #[inline]
    pub(super) fn refill(&mut self, beat: Beat) {
        self.reliable_calls.refill(beat);
        self.memory.refill(beat);
    }

    #[inline(always)]
    pub(super) fn allows_reliable_call(&self) -> bool {
        self.reliable_calls.has_any() && self.memory.has_any()
    }
}
