//! Warns of calls that were on their way, and that a full connection, travel or a close cut off.

use super::Tick;
use super::builds::OlderBuild;
use super::calls::{IncomingCall, Message, ReadCall};
use crate::connection::Connection;
use crate::world::World;

/// Warns if a connection has dropped an unreliable call before it left. `build` is the other end's, if
/// that is an older one.
#[inline]
pub(crate) fn warn_of_unsent_call(
    world: &World,
    build: Option<&OlderBuild>,
    connection: &mut Connection,
) {
    let start = &mut connection.unreliable.first_dropped;
    if start.len() == 0 {
        return;
    }
    if let Ok(ReadCall::Known(call)) =
        IncomingCall::read_unchecked(world.schema(), build, &mut start.reader())
    {
        let why = "its connection had no room for it. Make fewer or smaller unreliable calls, or raise \
                   `Game::bandwidth` or the receiver's `Limits`; `calls_dropped` in the statistics counts them";
        call.warn_dropped(world, "no room", why);
    }
    start.clear();
}

/// Warns of the reliable calls that have arrived and still wait, as their connection ends.
pub(crate) fn warn_of_waiting_calls(
    world: &World,
    build: Option<&OlderBuild>,
    connection: &mut Connection,
) {
    for channel in connection.channels() {
        let incoming = &mut connection.channel_mut(channel).incoming;
        while let Ok(Some(message)) = incoming.peek() {
            if let Ok(Message::Call(call, ..)) = Message::read(world, build, Tick::FIRST, message) {
                let why = "its connection ended before it ran: it came behind a kick, a leave or travel, or \
                       waited for a lost update, a `rate` or a limit. If it must run, close after an answer";
                call.warn_dropped(world, "closed while waiting", why);
            }
            incoming.pop();
        }
    }
}
