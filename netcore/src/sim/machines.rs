//! The simulated machines, and one frame of each.

use std::time::Duration;

use netcore_runtime::endpoints::{Client, Outlet, Server};

use super::Direction;
use super::wire::Wire;
use crate::{ConnectionId, DisconnectReason, NetId};

/// When a machine runs its frames.
#[derive(Debug, Clone, Copy)]
pub(super) struct Clock {
    /// `None` for one frame at the end of each step.
    pub(super) period: Option<Duration>,
    pub(super) is_stalled: bool,
    last_frame: Duration,
}

impl Clock {
    pub(super) fn new(now: Duration) -> Self {
        Self { period: None, is_stalled: false, last_frame: now }
    }

    /// The times of its frames in the step from `start` to `end`.
    pub(super) fn frames(self, start: Duration, end: Duration) -> impl Iterator<Item = Duration> {
        let first = self.period.map_or(end, |period| (self.last_frame + period).max(start));
        let times = std::iter::successors(Some(first), move |&time| Some(time + self.period?));
        times.take_while(move |&time| time <= end && !self.is_stalled)
    }

    /// Starts a frame, and returns its `dt`.
    fn advance(&mut self, now: Duration) -> Duration {
        now - std::mem::replace(&mut self.last_frame, now)
    }
}

pub(super) struct ServerMachine {
    pub(super) server: Server,
    pub(super) clock: Clock,
}

pub(super) struct ClientMachine {
    pub(super) client: Client,
    pub(super) clock: Clock,
    pub(super) wire: Wire,
    pub(super) connection: ConnectionId,
    pub(super) controller: Option<NetId>,
    /// Why the server closed the connection, if it has.
    pub(super) server_reason: Option<DisconnectReason>,
}

impl ServerMachine {
    pub(super) fn run_frame(&mut self, now: Duration, clients: &mut [ClientMachine]) {
        let server = &mut self.server;
        for ClientMachine { wire, connection, .. } in &mut *clients {
            wire.deliver(Direction::ToServer, now, |packet| {
                server.handle_datagram(now, *connection, packet)
            });
        }
        server.receive(now);
        for machine in clients.iter_mut().filter(|machine| machine.controller.is_none()) {
            machine.controller = server.controller_of(machine.connection);
        }
        server.update(self.clock.advance(now));
        server.send(now, &mut Wires { clients, now });
        self.note_departures(clients);
    }

    pub(super) fn shut_down(&mut self, now: Duration, clients: &mut [ClientMachine]) {
        self.server.shut_down(now, &mut Wires { clients, now });
        self.note_departures(clients);
    }

    fn note_departures(&mut self, clients: &mut [ClientMachine]) {
        for (connection, reason) in self.server.drain_departures() {
            clients[index_of(connection)].server_reason = Some(reason);
        }
    }
}

impl ClientMachine {
    pub(super) fn run_frame(&mut self, now: Duration) {
        let Self { client, wire, .. } = self;
        wire.deliver(Direction::ToClient, now, |packet| client.handle_datagram(now, packet));
        client.receive(now);
        client.update(self.clock.advance(now));
        client.send(now, wire.link.send_buffer, &mut |packet| {
            wire.send(Direction::ToServer, now, packet)
        });
    }

    /// The reason of the side that closed first. One that heard nothing more has only timed out.
    pub(super) fn disconnect_reason(&self) -> Option<&DisconnectReason> {
        let reasons = [self.client.disconnect_reason(), self.server_reason.as_ref()];
        reasons.into_iter().flatten().min_by_key(|&reason| *reason == DisconnectReason::TimedOut)
    }
}

/// The server numbers its connections from 1, in the order in which the clients were added.
fn index_of(connection: ConnectionId) -> usize {
    connection.get() as usize - 1
}

struct Wires<'a> {
    clients: &'a mut [ClientMachine],
    now: Duration,
}

impl Outlet for Wires<'_> {
    fn room(&self, connection: ConnectionId) -> usize {
        self.clients[index_of(connection)].wire.link.send_buffer
    }

    fn send(&mut self, connection: ConnectionId, datagram: &[u8]) {
        self.clients[index_of(connection)].wire.send(Direction::ToClient, self.now, datagram);
    }

    /// A simulated link has no close of its own: the farewell packets are all there is.
    fn close(&mut self, _: ConnectionId, _: &[u8]) {}
}
