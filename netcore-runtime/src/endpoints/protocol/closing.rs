//! The end of a connection: what is on the reliable stream gets a moment to arrive, and then the
//! farewell is repeated until the other side echoes it.

use std::sync::Arc;
use std::time::Duration;

use super::farewell;
use crate::connection::{Connection, PayloadOutcome, farewell_in};
use crate::replication::{OlderBuild, SentCalls, warn_of_waiting_calls};
use crate::world::{DisconnectReason, World};

const DRAIN_FOR: Duration = Duration::from_secs(2);
const REPEAT_FOR: Duration = Duration::from_secs(3);
const REPEAT_EVERY: Duration = Duration::from_millis(30);

/// At most this many datagrams are read in a frame, for their acks.
const READ_IN_A_FRAME: u32 = 256;
/// An end that sends this many more without echoing the farewell is not listening.
const MAX_IGNORED: u32 = 4096;

/// Why a connection is to end, and who said so.
#[derive(Debug, Clone)]
pub(crate) enum Ending {
    /// This side ends it.
    Here(DisconnectReason),
    /// The other side or the transport has ended it, so no answer is awaited.
    There(DisconnectReason),
}

impl Ending {
    pub(crate) fn reason(&self) -> DisconnectReason {
        let (Self::Here(reason) | Self::There(reason)) = self;
        farewell::as_told(reason.clone())
    }

    /// Whether this side has refused something that it was sent, and may have applied half of it.
    pub(crate) fn is_refusal(&self) -> bool {
        matches!(self, Self::Here(reason) if *reason != DisconnectReason::TimedOut)
            && !self.is_orderly()
    }

    /// Whether somebody chose to end it, so that the calls that were made before should still run.
    fn is_orderly(&self) -> bool {
        use DisconnectReason::{Banned, Kicked, Left, ServerShutdown, Travelling};
        let (Self::Here(reason) | Self::There(reason)) = self;
        matches!(reason, Left | Kicked(_) | Banned(_) | ServerShutdown(_) | Travelling)
    }
}

#[derive(Debug)]
pub(crate) struct Closing {
    /// Until its reliable stream has drained.
    connection: Option<Box<Connection>>,
    /// The other end's, if that is an older one.
    build: Option<Arc<OlderBuild>>,
    sent_calls: SentCalls,
    pub(crate) farewell: Vec<u8>,
    /// When the present stage is given up.
    deadline: Duration,
    next_repeat: Duration,
    is_answered: bool,
    /// Counts the datagrams of this frame while the stream drains, and afterwards all of them.
    received_count: u32,
}

impl Closing {
    pub(crate) fn new(
        world: &World,
        build: Option<Arc<OlderBuild>>,
        mut connection: Connection,
        sent_calls: SentCalls,
        ending: &Ending,
        now: Duration,
    ) -> Self {
        if ending.is_orderly() {
            warn_of_waiting_calls(world, build.as_deref(), &mut connection);
        }
        let drains = ending.is_orderly() && matches!(ending, Ending::Here(_));
        Self {
            connection: drains.then(|| Box::new(connection)),
            build,
            sent_calls,
            farewell: farewell::write(&ending.reason()),
            deadline: now + if drains { DRAIN_FOR } else { REPEAT_FOR },
            next_repeat: now,
            received_count: 0,
            is_answered: matches!(
                ending,
                Ending::There(_) | Ending::Here(DisconnectReason::TimedOut)
            ),
        }
    }

    pub(crate) fn handle_datagram(&mut self, world: &World, now: Duration, datagram: &[u8]) {
        self.received_count = self.received_count.saturating_add(1);
        let read = self
            .connection
            .as_mut()
            .filter(|_| !self.is_answered && self.received_count <= READ_IN_A_FRAME);
        let is_broken = read.is_some_and(|connection| {
            let received = connection.receive(now, datagram, &mut |_| Ok(PayloadOutcome::TooLate));
            warn_of_waiting_calls(world, self.build.as_deref(), connection);
            connection.discard_incoming();
            received.is_err()
        });
        if is_broken || self.received_count > MAX_IGNORED || farewell_in(datagram).is_some() {
            self.give_up();
        }
    }

    pub(crate) fn give_up(&mut self) {
        self.deadline = Duration::ZERO;
        self.is_answered = true;
    }

    /// Call it as the reliable stream is given up.
    pub(crate) fn warn_of_unconfirmed_calls(&self, world: &World) {
        if let Some(connection) = &self.connection {
            self.sent_calls.warn_if_unconfirmed(world, connection);
        }
    }

    /// True once there is no more to send.
    pub(crate) fn send(
        &mut self,
        world: &World,
        now: Duration,
        room: usize,
        emit: &mut dyn FnMut(&[u8]),
    ) -> bool {
        if let Some(connection) = &mut self.connection {
            self.received_count = 0;
            if connection.sum_channels(|stream| stream.outgoing.unacked()) > 0
                && now < self.deadline
            {
                connection.detect_losses(now);
                connection.start_sending(now, room, emit).finish();
                return false;
            }
            self.warn_of_unconfirmed_calls(world);
            self.connection = None;
            self.deadline = now + REPEAT_FOR;
        }
        if room > 0 && (self.is_answered || now >= self.next_repeat) {
            emit(&self.farewell);
            self.next_repeat = now + REPEAT_EVERY;
        }
        self.is_answered || now >= self.deadline
    }
}
