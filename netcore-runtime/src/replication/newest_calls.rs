//! Keeps an unreliable call from running after a newer one of its kind.

use rustc_hash::FxHashMap;

use super::calls::IncomingCall;
use crate::connection::MessageNumber;
use crate::wire::NetId;
use crate::world::World;

/// The newest unreliable call of each RPC on each object, so that no older one runs after it.
#[derive(Debug, Default)]
pub(super) struct NewestCalls {
    numbers: FxHashMap<(NetId, usize), MessageNumber>,
    prune_at: usize,
}

impl NewestCalls {
    /// Whether this call or a newer one of its kind has run.
    pub(super) fn has_run(&self, call: &IncomingCall, number: MessageNumber) -> bool {
        self.numbers.get(&(call.target, call.rpc)).is_some_and(|&newest| newest >= number)
    }

    /// Whether the call, whose target is there, is newer than any that has run.
    pub(super) fn admit(
        &mut self,
        world: &World,
        call: &IncomingCall,
        number: MessageNumber,
    ) -> bool {
        if self.numbers.len() >= self.prune_at {
            self.numbers.retain(|&(target, _), _| world.contains(target));
            self.prune_at = 2 * self.numbers.len() + 1024;
        }
        let is_newest = !self.has_run(call, number);
        if is_newest {
            self.numbers.insert((call.target, call.rpc), number);
        }
        is_newest
    }
}
