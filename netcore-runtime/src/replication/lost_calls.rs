//! Warns of calls that were on their way, and that a full connection, travel or a close cut off.

use super::Tick;
use super::calls::{IncomingCall, Message};
use crate::connection::{Connection, StreamOffset};
use crate::world::{OutgoingCall, RpcId, World};

/// Warns if a connection has dropped an unreliable call before it left.
#[inline]
pub(crate) fn warn_of_unsent_call(world: &World, connection: &mut Connection) {
    let start = &mut connection.unreliable.first_dropped;
    if start.len() == 0 {
        return;
    }
    if let Ok(call) = IncomingCall::read_unchecked(world.schema(), &mut start.reader()) {
        let why = "its connection had no room for it. Make fewer or smaller unreliable calls, or raise \
                   `Game::bandwidth` or the receiver's `Limits`; `calls_dropped` in the statistics counts them";
        call.warn_dropped(world, "no room", why);
    }
    start.clear();
}

/// Warns of the reliable calls that have arrived and still wait, as their connection ends.
pub(crate) fn warn_of_waiting_calls(world: &World, connection: &mut Connection) {
    let incoming = &mut connection.reliable.incoming;
    while let Ok(Some(message)) = incoming.peek() {
        if let Ok(Message::Call(call, ..)) = Message::read(world, Tick::FIRST, message) {
            let why = "its connection ended before it ran: it came behind a kick, a leave or travel, or \
                       waited for a lost update, a `rate` or a limit. If it must run, close after an answer";
            call.warn_dropped(world, "closed while waiting", why);
        }
        incoming.pop();
    }
}

/// The newest reliable call on a connection. Once it has arrived, all have.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LastCall {
    call: IncomingCall,
    end: StreamOffset,
}

impl LastCall {
    #[inline]
    pub(super) fn new(call: &OutgoingCall, end: StreamOffset) -> Self {
        Self { call: IncomingCall { target: call.target, class: call.class, rpc: call.rpc }, end }
    }

    /// Call it as this side stops resending, or its server leaves the map without notice.
    pub(crate) fn warn_if_unconfirmed(self, world: &World, connection: &Connection) {
        if connection.reliable.outgoing.acked() < self.end {
            let IncomingCall { target, class, rpc } = self.call;
            let why = "its connection or its map ended before the other side confirmed it, and so may \
                       reliable calls before it. To end an instance, use `close`, which waits half a \
                       second, or `disconnect` and tick on, which waits two";
            world.warn_call_at_risk(RpcId { class, index: rpc }, target, "unconfirmed", why);
        }
    }
}
