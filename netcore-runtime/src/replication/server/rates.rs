//! Holds a client to the `rate` of each RPC.

use std::collections::VecDeque;
use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::replication::calls::IncomingCall;
use crate::schema::TypeIndex;

/// When each RPC with a `rate` last ran, for one connection.
#[derive(Debug, Default)]
pub(super) struct Rates(FxHashMap<(TypeIndex, usize), VecDeque<Duration>>);

impl Rates {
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
