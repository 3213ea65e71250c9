//! The authority, with any number of clients. A standalone game is a server that nobody joins.

use std::collections::BTreeMap;
use std::time::Duration;

use super::closing::{Closing, Ending};
use super::host::Host;
use super::session::{Session, Stage};
use super::setup::Setup;
use super::stats::{ConnectionStats, Stats, type_stats};
use super::{Client, farewell};
use crate::replication::{Costs, Divergence, Explanation, Peer, compare};
use crate::wire::NetId;
use crate::world::{ConnectionId, DisconnectReason, EndPlay, Feed, NetMode, World};

/// Where a server's datagrams go.
pub trait Outlet {
    /// How many datagrams `send` takes for this connection now.
    fn room(&self, connection: ConnectionId) -> usize;
    /// Sends a datagram.
    fn send(&mut self, connection: ConnectionId, datagram: &[u8]);
    /// The server is done with the connection. `farewell` is its last packet once more.
    fn close(&mut self, connection: ConnectionId, farewell: &[u8]);
}

/// A server's world and its connections.
pub struct Server {
    host: Host,
    sessions: BTreeMap<ConnectionId, Session>,
    closing: BTreeMap<ConnectionId, Closing>,
    departures: Vec<(ConnectionId, DisconnectReason)>,
    last_id: u64,
    is_shut_down: bool,
}

impl Server {
    /// Builds the levels, starts the game, and adds the local player if the mode has one.
    pub fn new(setup: Setup, mode: NetMode) -> Self {
        assert!(mode != NetMode::Client, "a server's mode is not `Client`");
        let detailed_stats = setup.detailed_stats;
        let host = Host::new(setup, mode);
        let (sessions, closing, departures) = Default::default();
        let mut server =
            Self { host, sessions, closing, departures, last_id: 0, is_shut_down: false };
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
            session.end(DisconnectReason::ServerShutdown);
        }
        self.sessions.insert(id, session);
        id
    }

    /// Takes in a datagram. No game code runs until [`Server::receive`].
    pub fn handle_datagram(&mut self, now: Duration, connection: ConnectionId, datagram: &[u8]) {
        if let Some(session) = self.sessions.get_mut(&connection) {
            session.handle_datagram(now, datagram);
        } else if let Some(closing) = self.closing.get_mut(&connection) {
            closing.handle_datagram(now, datagram);
        }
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

    /// Runs the joins, calls and leaves that have arrived.
    pub fn receive(&mut self, now: Duration) {
        self.sessions.values_mut().for_each(|session| session.receive(&mut self.host, now));
        self.close_ended(now);
    }

    /// Runs the systems, and ticks the actors.
    pub fn update(&mut self, dt: Duration) {
        self.host.setup.update(&mut self.host.world, dt);
    }

    /// Sends the calls and the changes.
    pub fn send(&mut self, now: Duration, outlet: &mut dyn Outlet) {
        let Host { world, replicator, .. } = &mut self.host;
        replicator.begin(world, now);
        for session in self.sessions.values_mut() {
            match &mut session.stage {
                Stage::Playing(peer) => replicator.take_leave(world, peer, &mut session.connection),
                _ => session.connection.detect_losses(now),
            }
        }
        replicator.capture(world);
        for (&id, session) in &mut self.sessions {
            let (room, emit) = (outlet.room(id), &mut |datagram: &[u8]| outlet.send(id, datagram));
            let Stage::Playing(peer) = &mut session.stage else {
                session.connection.start_sending(now, room, emit).finish();
                continue;
            };
            let has_controller =
                peer.onlooker.controllers.iter().all(|&controller| world.contains(controller));
            if let Err(reason) = replicator.send(world, (peer, &mut session.connection), room, emit)
            {
                session.end(reason);
            } else if !has_controller && !world.is_kicked(id) {
                session
                    .end(DisconnectReason::Kicked("the player's controller was destroyed".into()));
            }
            world.warn_of_unsent_calls(session.connection.unreliable.dropped);
        }
        replicator.finish(world);

        // A kick waits until here, so that the calls that were made before it still leave.
        for (id, message) in std::mem::take(&mut world.players.kicks) {
            if let Some(session) = self.sessions.get_mut(&id) {
                session.end(DisconnectReason::Kicked(message));
            }
        }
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

    fn close_ended(&mut self, now: Duration) {
        let ended =
            self.sessions.iter().filter_map(|(&id, session)| Some((id, session.ending.clone()?)));
        for (id, ending) in ended.collect::<Vec<_>>() {
            let Some(Session { connection, stage, .. }) = self.sessions.remove(&id) else {
                continue;
            };
            let reason = ending.reason();
            tracing::info!("{id} is disconnected: {reason}");
            self.closing.insert(id, Closing::new(connection, &ending, now));
            if let Stage::Playing(peer) = stage {
                let controllers = peer.onlooker.controllers.clone();
                self.host.replicator.remove_peer(*peer);
                controllers
                    .into_iter()
                    .for_each(|controller| self.host.see_off(controller, &reason));
            }
            self.departures.push((id, reason));
        }
    }

    /// Sends what is waiting, closes every connection, and ends every actor. Keep calling `send`
    /// while [`Server::is_closing`].
    pub fn shut_down(&mut self, now: Duration, outlet: &mut dyn Outlet) {
        self.is_shut_down = true;
        self.send(now, outlet);
        self.sessions
            .values_mut()
            .for_each(|session| session.end(DisconnectReason::ServerShutdown));
        self.close_ended(now);
        self.host.world.end_all(EndPlay::Disconnected, |_, _| true);
        self.send(now, outlet);
    }

    /// Whether any client is still being told that its connection has ended.
    pub fn is_closing(&self) -> bool {
        !self.closing.is_empty()
    }

    /// Closes every connection at once, without running game code.
    pub fn abandon(&mut self, outlet: &mut dyn Outlet) {
        let farewell = farewell::write(&DisconnectReason::ServerShutdown);
        self.sessions.keys().for_each(|&id| outlet.close(id, &farewell));
        self.closing.iter().for_each(|(&id, closing)| outlet.close(id, &closing.farewell));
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
        let peer =
            peer.ok_or_else(|| Divergence("the client is not in this server's game".into()))?;
        compare(&self.host.replicator, peer, &self.host.world, client.world())
    }

    /// Something that is not yet delivered, if there is anything.
    pub fn pending(&self) -> Option<String> {
        let Host { world, replicator, .. } = &self.host;
        let on_connection = self.sessions.iter().find_map(|(id, session)| {
            let what = session.peer().map_or(Some("it is joining"), Peer::pending);
            Some(format!("{id}: {}", what.or(session.connection.pending())?))
        });
        on_connection
            .or_else(|| self.closing.keys().next().map(|id| format!("{id}: it is closing")))
            .or_else(|| world.has_unsent_orders().then(|| "game code keeps giving orders".into()))
            .or_else(|| replicator.pending(world))
    }

    /// Whether any unreliable call is on its way to a client.
    pub fn has_unreliable_in_flight(&self) -> bool {
        self.sessions.values().any(|session| session.connection.sent.has_unreliable_in_flight())
    }

    /// Turns the change feed on, and empties it.
    pub fn restart_feed(&mut self) {
        self.host.world.feed = Feed::new(true);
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
