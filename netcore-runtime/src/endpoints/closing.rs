//! The end of a connection: what is on the reliable stream gets a moment to arrive, and then the
//! farewell is repeated until the other side echoes it.

use std::time::Duration;

use super::farewell;
use crate::connection::{Applied, Connection, farewell_in};
use crate::replication::{LastCall, warn_of_waiting_calls};
use crate::world::{DisconnectReason, World};

const DRAIN_FOR: Duration = Duration::from_secs(2);
const REPEAT_FOR: Duration = Duration::from_secs(3);
const REPEAT_EVERY: Duration = Duration::from_millis(30);

/// So many datagrams are read in a frame, for their acks.
const READ_IN_A_FRAME: u32 = 256;
/// An end that sends so many more without echoing the farewell is not listening.
const MAX_IGNORED: u32 = 4096;

/// Why a connection is to end, and who said so.
#[derive(Debug, Clone)]
pub(super) enum Ending {
    /// This side ends it.
    Here(DisconnectReason),
    /// The other side or the transport has, so there is nobody to convince.
    There(DisconnectReason),
}

impl Ending {
    pub(super) fn reason(&self) -> DisconnectReason {
        let (Self::Here(reason) | Self::There(reason)) = self;
        farewell::as_told(reason.clone())
    }

    /// Somebody chose it, so the calls that were made before are still meant to run.
    fn is_orderly(&self) -> bool {
        use DisconnectReason::{Banned, Kicked, Left, ServerShutdown, Travelling};
        let (Self::Here(reason) | Self::There(reason)) = self;
        matches!(reason, Left | Kicked(_) | Banned(_) | ServerShutdown(_) | Travelling)
    }
}

#[derive(Debug)]
pub(super) struct Closing {
    /// Until its reliable stream has drained.
    connection: Option<Box<Connection>>,
    last_call: Option<LastCall>,
    pub(super) farewell: Vec<u8>,
    /// When the present stage is given up.
    deadline: Duration,
    next_repeat: Duration,
    is_answered: bool,
    /// The datagrams of this frame while it drains, and afterwards all.
    heard: u32,
}

impl Closing {
    pub(super) fn new(
        world: &World,
        (mut connection, last_call): (Connection, Option<LastCall>),
        ending: &Ending,
        now: Duration,
    ) -> Self {
        if ending.is_orderly() {
            warn_of_waiting_calls(world, &mut connection);
        }
        let drains = ending.is_orderly() && matches!(ending, Ending::Here(_));
        Self {
            connection: drains.then(|| Box::new(connection)),
            last_call,
            farewell: farewell::write(&ending.reason()),
            deadline: now + if drains { DRAIN_FOR } else { REPEAT_FOR },
            next_repeat: now,
            heard: 0,
            is_answered: matches!(
                ending,
                Ending::There(_) | Ending::Here(DisconnectReason::TimedOut)
            ),
        }
    }

    pub(super) fn handle_datagram(&mut self, world: &World, now: Duration, datagram: &[u8]) {
        self.heard = self.heard.saturating_add(1);
        let read =
            self.connection.as_mut().filter(|_| !self.is_answered && self.heard <= READ_IN_A_FRAME);
        let is_broken = read.is_some_and(|connection| {
            let received = connection.receive(now, datagram, &mut |_| Ok(Applied::TooLate));
            warn_of_waiting_calls(world, connection);
            connection.discard_incoming();
            received.is_err()
        });
        if is_broken || self.heard > MAX_IGNORED || farewell_in(datagram).is_some() {
            self.give_up();
        }
    }

    pub(super) fn give_up(&mut self) {
        self.deadline = Duration::ZERO;
        self.is_answered = true;
    }

    /// Call it as the reliable stream is given up.
    pub(super) fn warn_of_unconfirmed_calls(&self, world: &World) {
        if let Some((call, connection)) = self.last_call.zip(self.connection.as_ref()) {
            call.warn_if_unconfirmed(world, connection);
        }
    }

    /// True once there is no more to send.
    pub(super) fn send(
        &mut self,
        world: &World,
        now: Duration,
        room: usize,
        emit: &mut dyn FnMut(&[u8]),
    ) -> bool {
        if let Some(connection) = &mut self.connection {
            self.heard = 0;
            if connection.reliable.outgoing.unacked() > 0 && now < self.deadline {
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
