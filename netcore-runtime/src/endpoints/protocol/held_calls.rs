//! Reliable calls on carried actors, made while the client is still loading the map.

use crate::schema::Schema;
use crate::wire::BitWriter;
use crate::world::{DisconnectReason, Outbox, OutgoingCall, World};

/// What a call costs beside its arguments.
const CALL_BYTES: usize = 8;

#[derive(Default)]
pub(crate) struct HeldCalls {
    calls: Vec<OutgoingCall>,
    arguments: BitWriter,
}

impl HeldCalls {
    /// Keeps a copy of one of the outbox's calls, if it is reliable.
    pub(crate) fn hold(
        &mut self,
        call: &OutgoingCall,
        schema: &Schema,
        outbox: &Outbox,
        reliable_limit: usize,
    ) -> Result<(), DisconnectReason> {
        if !call.reliable {
            return Ok(());
        }
        let start = self.arguments.len();
        if start / 8 + self.calls.len() * CALL_BYTES >= reliable_limit {
            let info = &schema[call.class];
            let name = format!("{}::{}", info.name, info.rpcs[call.rpc].name());
            return Err(DisconnectReason::ReliableOverflow(name));
        }
        self.arguments.append_range(&outbox.arguments, call.arguments.clone());
        self.calls.push(OutgoingCall { arguments: start..self.arguments.len(), ..call.clone() });
        Ok(())
    }

    /// Puts the calls whose targets can still be reached ahead of all others in the outbox.
    pub(crate) fn release(&mut self, world: &mut World) {
        let Self { mut calls, arguments } = std::mem::take(self);
        let is_lost = |call: &mut OutgoingCall| {
            !world.contains(call.target) || (world.is_server() && !world.replicates(call.target))
        };
        for call in calls.extract_if(.., is_lost) {
            world.warn_of_call_held_in_vain(&call);
        }
        let outbox = world.outbox_mut();
        let offset = outbox.arguments.len();
        outbox.arguments.append(&arguments);
        for call in &mut calls {
            call.arguments = call.arguments.start + offset..call.arguments.end + offset;
        }
        outbox.calls.splice(..0, calls);
    }

    /// Drops the calls with a warning, as the map that they waited for will not be reached.
    pub(crate) fn discard(&mut self, world: &World) {
        for call in &std::mem::take(self).calls {
            world.warn_of_call_held_in_vain(call);
        }
    }
}
