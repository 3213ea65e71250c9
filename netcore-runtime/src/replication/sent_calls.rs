//! The reliable calls on one connection that are still of interest after they were queued: the large
//! ones for their progress, and the newest of each channel for a warning if it is cut off.

use smallvec::SmallVec;

use super::Tick;
use super::builds::OlderBuild;
use super::calls::{IncomingCall, Message};
use crate::connection::{Connection, MAX_PACKET_BYTES, StreamOffset};
use crate::wire::ChannelId;
use crate::world::{CallProgress, ConnectionId, OutgoingCall, World};

#[derive(Debug, Clone, Copy)]
struct SentCall {
    call: IncomingCall,
    channel: ChannelId,
    end: StreamOffset,
    bytes: usize,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct SentCalls {
    /// Once the newest call of a channel has arrived, all of its calls have.
    newest: SmallVec<[SentCall; 1]>,
    large: Vec<SentCall>,
}

impl SentCalls {
    /// Notes a call of `bytes` that ends at `end` in its channel.
    #[inline]
    pub(super) fn note(
        &mut self,
        call: &OutgoingCall,
        channel: ChannelId,
        end: StreamOffset,
        bytes: usize,
    ) {
        let call = IncomingCall { target: call.target, class: call.class, rpc: call.rpc };
        let sent = SentCall { call, channel, end, bytes };
        match self.newest.iter_mut().find(|newest| newest.channel == channel) {
            Some(newest) => *newest = sent,
            None => self.newest.push(sent),
        }
        if bytes > MAX_PACKET_BYTES {
            self.large.push(sent);
        }
    }

    /// Call it as this side stops resending, or its server leaves the map without notice.
    pub(crate) fn warn_if_unconfirmed(&self, world: &World, connection: &Connection) {
        for SentCall { call, channel, end, .. } in &self.newest {
            if connection.channel(*channel).outgoing.acked() < *end {
                let why = "its connection or its map ended before the other side confirmed it, and so may \
                           reliable calls before it. To end an instance, use `close`, which waits half a \
                           second, or `disconnect` and tick on, which waits two";
                world.warn_call_at_risk(call.rpc_id(), call.target, "unconfirmed", why);
            }
        }
    }

    /// Tells the world of the large calls in both directions. `client` is `None` on a client.
    /// `build` is the other end's, if that is an older one.
    #[inline]
    pub(crate) fn report_progress(
        &mut self,
        world: &mut World,
        connection: &Connection,
        client: Option<ConnectionId>,
        build: Option<&OlderBuild>,
    ) {
        if !self.large.is_empty() {
            self.report_outgoing(world, connection, client);
        }
        if connection.sum_channels(|stream| stream.incoming.buffered()) > 0 {
            report_incoming(world, connection, client, build);
        }
    }

    fn report_outgoing(
        &mut self,
        world: &mut World,
        connection: &Connection,
        client: Option<ConnectionId>,
    ) {
        self.large.retain(|&SentCall { call, channel, end, bytes }| {
            let left = end.bytes_since(connection.channel(channel).outgoing.acked());
            if left > 0 {
                let done = bytes.saturating_sub(left);
                world.add_progress(call.progress(world, client, true, done, bytes));
            }
            left > 0
        });
    }
}

fn report_incoming(
    world: &mut World,
    connection: &Connection,
    client: Option<ConnectionId>,
    build: Option<&OlderBuild>,
) {
    for channel in connection.channels() {
        let partial = connection.channel(channel).incoming.peek_partial();
        let Some((start, total)) = partial.filter(|&(_, total)| total > MAX_PACKET_BYTES) else {
            continue;
        };
        let done = start.remaining() / 8;
        if let Ok(Message::Call(call, ..)) = Message::read(world, build, Tick::FIRST, start) {
            world.add_progress(call.progress(world, client, false, done, total));
        }
    }
}

impl IncomingCall {
    fn progress(
        &self,
        world: &World,
        connection: Option<ConnectionId>,
        is_outgoing: bool,
        done: usize,
        total: usize,
    ) -> CallProgress {
        let descriptor = self.descriptor(world);
        CallProgress {
            rpc: descriptor.name,
            target: self.target,
            channel: descriptor.channel,
            connection,
            is_outgoing,
            done,
            total,
        }
    }
}
