//! Limits on a client's calls: the work that they cause in all, and the `rate` of each RPC.

use crate::limits::{Limits, ReceiveTime, TokenBucket};
use crate::replication::calls::IncomingCall;
use crate::schema::TypeIndex;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::time::Duration;

#[derive(Debug)]
pub(crate) struct CallQuota {
    /// Unreliable ones are counted as they arrive.
    pub(super) reliable_calls: TokenBucket,
    /// For what the arguments of both kinds decode to.
    pub(super) memory: TokenBucket,
}

impl CallQuota {
    pub(crate) fn new(limits: &Limits) -> Self {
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

/// When each RPC with a `rate` last ran, for one connection.
#[derive(Debug, Default)]
pub(crate) struct RpcRates(FxHashMap<(TypeIndex, usize), VecDeque<Duration>>);

impl RpcRates {
    /// Counts a call, unless that would make more than `rate` in a second.
    pub(super) fn admit(&mut self, call: &IncomingCall, rate: f64, now: Duration) -> bool {
        let most = rate.ceil();
        let runs = self.0.entry((call.class, call.rpc)).or_default();
        // Frames that add up to a second may fall short of it by rounding.
        let window = most / rate - 0.000_5;
        while runs.front().is_some_and(|&ran| now.saturating_sub(ran).as_secs_f64() >= window) {
            runs.pop_front();
        }
        let has_room = (runs.len() as f64) < most;
        if has_room {
            runs.push_back(now);
        }
        has_room
    }
}
