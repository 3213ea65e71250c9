//! The authority, with any number of clients. A standalone game is a server that nobody joins.

mod inspection;
mod taps;
mod travel;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

pub use self::taps::{Appetite, Sink, attach_sink};
use super::closing::{Closing, Ending};
use super::host::Host;
use super::inspection::{SendStep, Stopwatch};
use super::session::{Session, Stage};
use super::setup::Setup;
use super::stats::{ConnectionStats, Stats, type_stats};
use super::{Client, farewell};
use crate::limits::{Beat, LogThrottle};
use crate::replication::{
    Costs, Divergence, Explanation, Outlet, Peer, compare, warn_of_unsent_call,
};
use crate::wire::NetId;
use crate::world::{
    ConnectionId, Destination, DisconnectReason, EndPlay, Inheritance, NetMode, World,
};

/// How often game code is told each player's round trip.
const PING_EVERY: Duration = Duration::from_millis(250);

/// While so many connections are closing, one that never logged in is told only once.
const MAX_CLOSING: usize = 1024;

/// A server's world and its connections.
pub struct Server {
    host: Host,
    sessions: BTreeMap<ConnectionId, Session>,
    closing: BTreeMap<ConnectionId, Closing>,
    departures: Vec<(ConnectionId, DisconnectReason)>,
    last_id: u64,
    next_ping: Duration,
    last_receive: Duration,
    departure_log: LogThrottle,
    is_shut_down: bool,
    shutdown_message: String,
}

impl Server {
    /// Starts a map, and adds the local players if the mode has them.
    pub fn new(setup: Setup, mode: NetMode, to: Destination, inheritance: Inheritance) -> Self {
        assert!(mode != NetMode::Client, "a server's mode is not `Client`");
        let detailed_stats = setup.detailed_stats;
        let host = Host::new(setup, mode, to, inheritance);
        let (sessions, closing, departures, last_id, next_ping, last_receive, departure_log) =
            Default::default();
        let mut server = Self {
            host,
            sessions,
            closing,
            departures,
            last_id,
            next_ping,
            last_receive,
            departure_log,
            is_shut_down: false,
            shutdown_message: String::new(),
        };
        server.set_detailed_stats(detailed_stats);
        server
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.host.world
    }

    /// The world, to change.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.host.world
    }

    /// Starts a connection. One that `is_replay` has no player, and meets the conditions of replays.
    pub fn accept(&mut self, now: Duration, is_replay: bool) -> ConnectionId {
        self.last_id += 1;
        let id = ConnectionId(self.last_id);
        let mut session = Session::new(id, is_replay, &self.host.setup, now);
        if self.is_shut_down {
            session.end(self.shutdown_reason());
        }
        self.sessions.insert(id, session);
        id
    }

    /// Says where a connection comes from, for the logins that have yet to start.
    pub fn set_address(&mut self, connection: ConnectionId, address: SocketAddr) {
        if let Some(session) = self.sessions.get_mut(&connection) {
            session.set_address(address);
        }
    }

    /// Takes in a datagram. No game code runs until [`Server::receive`].
    pub fn handle_datagram(&mut self, now: Duration, connection: ConnectionId, datagram: &[u8]) {
        let beat = self.beat(now);
        if let Some(session) = self.sessions.get_mut(&connection) {
            session.handle_datagram(beat, datagram);
        } else if let Some(closing) = self.closing.get_mut(&connection) {
            closing.handle_datagram(now, datagram);
        }
    }

    #[inline]
    fn beat(&self, now: Duration) -> Beat {
        Beat { now, gap: now.saturating_sub(self.last_receive) }
    }

    /// The client has closed the transport, with these bytes.
    pub fn handle_close(&mut self, connection: ConnectionId, farewell: &[u8]) {
        if let Some(session) = self.sessions.get_mut(&connection) {
            session.hear_farewell(farewell::read_close(farewell));
        } else if let Some(closing) = self.closing.get_mut(&connection) {
            closing.give_up();
        }
    }

    /// The transport has lost the client.
    pub fn handle_failure(&mut self, connection: ConnectionId, reason: DisconnectReason) {
        if let Some(session) = self.sessions.get_mut(&connection) {
            session.ending.get_or_insert(Ending::There(reason));
        } else if let Some(closing) = self.closing.get_mut(&connection) {
            closing.give_up();
        }
    }

    /// Moves any travel on, and runs the joins, calls and leaves that have arrived.
    pub fn receive(&mut self, now: Duration) {
        if !self.is_shut_down {
            self.advance_travel(now);
            self.host.seat_own_party();
        } else {
            // The party waits for the next map that the instance starts.
            self.host.world.seats.is_party_changed = false;
        }
        let beat = self.beat(now);
        self.last_receive = now;
        self.sessions.values_mut().for_each(|session| session.receive(&mut self.host, beat));
        for replaced in std::mem::take(&mut self.host.admission.replaced) {
            if let Some(session) = self.sessions.get_mut(&replaced) {
                session.end(DisconnectReason::Replaced);
            }
        }
        self.close_ended(now);
        if now >= self.next_ping {
            self.next_ping = now + PING_EVERY;
            for login in self.host.world.seats.logins.iter_mut() {
                let session = login.seat.connection.and_then(|id| self.sessions.get(&id));
                login.ping = session.map(|session| session.connection.rtt.get());
            }
        }
    }

    /// Runs the systems, and ticks the actors.
    pub fn update(&mut self, dt: Duration) {
        self.host.scene.update(&self.host.setup, &mut self.host.world, dt);
    }

    /// Sends the calls and the changes.
    pub fn send(&mut self, now: Duration, outlet: &mut dyn Outlet) {
        self.send_timed(now, outlet, None);
    }

    /// As [`Server::send`], and tells a stopwatch as each step ends.
    pub fn send_timed(
        &mut self,
        now: Duration,
        outlet: &mut dyn Outlet,
        mut stopwatch: Option<&mut dyn Stopwatch>,
    ) {
        let mut lap = |step| stopwatch.iter_mut().for_each(|stopwatch| stopwatch.lap(step));
        if self.host.admission.has_remote_guests {
            self.sessions
                .values_mut()
                .for_each(|session| session.see_off_destroyed_guests(&mut self.host));
        }
        self.host.replicator.begin(&mut self.host.world, now);
        if self.host.has_travellers {
            self.hold_calls_for_travellers();
        }
        let is_recording = self.ready_taps();
        let Host { world, replicator, .. } = &mut self.host;
        #[cfg(feature = "rayon")]
        replicator.take_news_together(self.sessions.values_mut().filter_map(Session::playing));
        for session in self.sessions.values_mut() {
            match &mut session.stage {
                Stage::Playing(peer) => replicator.take_leave(world, peer, &mut session.connection),
                _ => session.connection.detect_losses(now),
            }
        }
        lap(SendStep::Relevancy);
        replicator.capture(world);
        lap(SendStep::Capture);
        for (&id, session) in &mut self.sessions {
            session.room = None;
            let Stage::Playing(peer) = &mut session.stage else {
                let (room, emit) = (outlet.room(id), &mut |packet: &[u8]| outlet.send(id, packet));
                session.connection.start_sending(now, room, emit).finish();
                continue;
            };
            let has_controller =
                peer.onlooker.controllers.iter().all(|&controller| world.contains(controller));
            match replicator.prepare(world, peer, &mut session.connection) {
                Ok(()) => session.room = Some(outlet.room(id)),
                Err(reason) => session.end(reason),
            }
            if !has_controller && !world.is_kicked(id) {
                session
                    .end(DisconnectReason::Kicked("the player's controller was destroyed".into()));
            }
        }
        let recipients = self.sessions.values_mut().filter_map(Session::recipient);
        replicator.write(world, recipients, outlet);
        for session in self.sessions.values_mut() {
            warn_of_unsent_call(world, &mut session.connection);
        }
        if is_recording {
            self.feed_taps();
        }
        self.host.replicator.finish(&mut self.host.world);

        // Kicks and notices wait until here, so that the calls that were made before still leave.
        self.give_notices(now);
        self.end_kicked();
        self.close_ended(now);
        self.closing.retain(|&id, closing| {
            let is_done =
                closing.send(now, outlet.room(id), &mut |datagram| outlet.send(id, datagram));
            if is_done {
                outlet.close(id, &closing.farewell);
            }
            !is_done
        });
    }

    fn end_kicked(&mut self) {
        for (id, reason) in std::mem::take(&mut self.host.world.players.kicks) {
            if let Some(session) = self.sessions.get_mut(&id) {
                session.end(reason);
            }
        }
    }

    fn close_ended(&mut self, now: Duration) {
        let ended =
            self.sessions.iter().filter_map(|(&id, session)| Some((id, session.ending.clone()?)));
        for (id, ending) in ended.collect::<Vec<_>>() {
            let Some(mut session) = self.sessions.remove(&id) else { continue };
            let reason = ending.reason();
            if let Some(held_back) = self.departure_log.admit(now) {
                tracing::info!("{id} is disconnected: {reason}{held_back}");
            }
            let is_stranger = !session.has_players();
            session.leave_crowd(&mut self.host);
            session.withdraw_applications(&mut self.host);
            if let Stage::Playing(peer) = session.stage {
                self.host.replicator.remove_peer(*peer);
            }
            let mut closing = Closing::new(session.connection, &ending, now);
            if is_stranger && self.closing.len() >= MAX_CLOSING {
                closing.give_up();
            }
            self.closing.insert(id, closing);
            self.host.see_off_connection(id, &reason);
            self.departures.push((id, reason));
        }
    }

    /// Sends what is waiting, closes every connection, and ends every actor. Keep calling `send`
    /// while [`Server::is_closing`].
    pub fn shut_down(&mut self, now: Duration, outlet: &mut dyn Outlet) {
        self.stop(now, outlet, EndPlay::Disconnected);
    }

    /// As [`Server::shut_down`], for an instance that goes on in another endpoint.
    pub fn retire(&mut self, now: Duration, outlet: &mut dyn Outlet) -> Inheritance {
        self.stop(now, outlet, EndPlay::Travel);
        self.host.world.bequeath()
    }

    fn stop(&mut self, now: Duration, outlet: &mut dyn Outlet, why: EndPlay) {
        self.is_shut_down = true;
        self.send(now, outlet);
        let reason = self.shutdown_reason();
        self.sessions.values_mut().for_each(|session| session.end(reason.clone()));
        self.close_ended(now);
        self.host.stop(why);
        self.send(now, outlet);
    }

    /// What clients are told when this server stops.
    pub fn set_shutdown_message(&mut self, message: String) {
        self.shutdown_message = message;
    }

    fn shutdown_reason(&self) -> DisconnectReason {
        DisconnectReason::ServerShutdown(self.shutdown_message.clone())
    }

    /// Whether [`Server::shut_down`] has been called.
    pub fn is_shut_down(&self) -> bool {
        self.is_shut_down
    }

    /// Whether any client is still being told that its connection has ended.
    pub fn is_closing(&self) -> bool {
        !self.closing.is_empty()
    }

    /// Closes every connection at once, without running game code.
    pub fn abandon(&mut self, outlet: &mut dyn Outlet) {
        let farewell = farewell::write(&self.shutdown_reason());
        self.sessions.keys().for_each(|&id| outlet.close(id, &farewell));
        self.closing.iter().for_each(|(&id, closing)| outlet.close(id, &closing.farewell));
        self.closing.clear();
    }

    /// The connections that have ended since the last call. A driver must call it every frame.
    pub fn drain_departures(&mut self) -> impl Iterator<Item = (ConnectionId, DisconnectReason)> {
        self.departures.drain(..)
    }

    fn peer(&self, connection: ConnectionId) -> Option<&Peer> {
        self.sessions.get(&connection)?.peer()
    }

    /// The controller of a connection's player, once it has joined.
    pub fn controller_of(&self, connection: ConnectionId) -> Option<NetId> {
        self.peer(connection)?.onlooker.controllers.first().copied()
    }

    /// Why an actor does or does not replicate to a connection.
    pub fn explain(&self, object: NetId, connection: ConnectionId) -> Explanation {
        match self.peer(connection) {
            Some(peer) => self.host.replicator.explain(&self.host.world, peer, object),
            None => Explanation::without_fields(format!(
                "{connection} has not finished joining, or has left"
            )),
        }
    }

    /// Checks that the client on a connection has exactly what it should.
    pub fn compare(
        &self,
        connection: Option<ConnectionId>,
        client: &Client,
    ) -> Result<(), Divergence> {
        let peer = connection.and_then(|connection| self.peer(connection));
        let peer = peer.ok_or_else(Divergence::not_joined)?;
        compare(&self.host.replicator, peer, &self.host.world, client.world())
    }

    /// Something that is not yet delivered, if there is anything.
    pub fn pending(&self) -> Option<String> {
        let Host { world, replicator, .. } = &self.host;
        let on_connection = self.sessions.iter().find_map(|(id, session)| {
            let what = session.pending();
            Some(format!("{id}: {}", what.or(session.connection.pending())?))
        });
        on_connection
            .or_else(|| self.closing.keys().next().map(|id| format!("{id}: it is closing")))
            .or_else(|| self.host.is_on_its_way().then(|| "it is changing maps".into()))
            .or_else(|| world.has_unsent_orders().then(|| "game code keeps giving orders".into()))
            .or_else(|| replicator.pending(world))
    }

    /// Whether any unreliable call is on its way to a client.
    pub fn has_unreliable_in_flight(&self) -> bool {
        self.sessions.values().any(|session| session.connection.sent.has_unreliable_in_flight())
    }

    /// Starts or stops counting bytes by type, field and RPC. Stopping forgets the counts.
    pub fn set_detailed_stats(&mut self, on: bool) {
        let Host { world, replicator, .. } = &mut self.host;
        let costs = replicator.costs.take().filter(|_| on);
        replicator.set_costs(costs.or_else(|| on.then(|| Costs::new(world.schema()))));
    }

    /// The figures so far.
    pub fn stats(&self) -> Stats {
        let Host { world, replicator, .. } = &self.host;
        let connections = self.sessions.iter().filter_map(|(&id, session)| {
            let peer = session.peer()?;
            Some(ConnectionStats::of_server(
                id,
                &session.connection,
                peer.counts,
                replicator.census(world, peer),
            ))
        });
        let types = replicator.costs.as_ref().map(|costs| type_stats(world.schema(), costs));
        Stats { connections: connections.collect(), types: types.unwrap_or_default() }
    }
}
