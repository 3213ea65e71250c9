//! The authority, with any number of clients. A standalone game is a server that nobody joins.

mod ending;

mod diagnostics;
mod host;
mod players;
mod prefetch;
mod recording;
mod remote;
mod sending;
mod tokens;
mod travel;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use self::host::Host;
use self::prefetch::{prefetch_after, prefetched};
pub use self::recording::{ReplaySink, SinkState, attach_sink};
use self::remote::RemoteClient;
use super::NetworkPath;
use super::game::Setup;
use super::protocol::{Closing, Ending, farewell};
use crate::limits::{LogThrottle, PeerIdentity, ReceiveTime};
use crate::replication::Peer;
use crate::wire::NetId;
use crate::world::{CarriedState, ConnectionId, Destination, DisconnectReason, NetMode, World};

/// How often game code is told each player's round trip.
const PING_EVERY: Duration = Duration::from_millis(250);

/// A server's world and its connections.
pub struct Server {
    host: Host,
    remotes: BTreeMap<ConnectionId, RemoteClient>,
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
    pub fn new(setup: Setup, mode: NetMode, to: Destination, carried_state: CarriedState) -> Self {
        assert!(mode != NetMode::Client, "a server's mode is not `Client`");
        let detailed_stats = setup.detailed_stats;
        let host = Host::new(setup, mode, to, carried_state);
        let mut server = Self {
            host,
            remotes: BTreeMap::new(),
            closing: BTreeMap::new(),
            departures: Vec::new(),
            last_id: 0,
            next_ping: Duration::ZERO,
            last_receive: Duration::ZERO,
            departure_log: LogThrottle::default(),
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
        let _span = id.span();
        tracing::trace!(is_replay, "connection accepted");
        let first_applicant = self.host.tokens.new_applicant_id();
        let mut remote = RemoteClient::new(id, is_replay, first_applicant, &self.host.setup, now);
        if self.is_shut_down {
            remote.end(self.shutdown_reason());
        }
        self.remotes.insert(id, remote);
        id
    }

    /// Says where a connection comes from, for the logins that have yet to start.
    pub fn set_address(&mut self, connection: ConnectionId, address: SocketAddr) {
        if let Some(remote) = self.remotes.get_mut(&connection) {
            remote.set_address(address);
        }
    }

    /// Says who a connection is, for the logins that have yet to start.
    pub fn set_identity(&mut self, connection: ConnectionId, identity: PeerIdentity) {
        if let Some(remote) = self.remotes.get_mut(&connection) {
            remote.set_identity(identity);
        }
    }

    /// Says how a connection's datagrams travel now, for the statistics.
    pub fn set_path(&mut self, connection: ConnectionId, path: Option<NetworkPath>) {
        if let Some(remote) = self.remotes.get_mut(&connection) {
            remote.path = path;
        }
    }

    /// Takes in a datagram. No game code runs until [`Server::receive`].
    pub fn handle_datagram(&mut self, now: Duration, connection: ConnectionId, datagram: &[u8]) {
        prefetch_after(&self.remotes, connection);
        let _span = connection.span();
        let receive_time = self.receive_time(now);
        if let Some(remote) = self.remotes.get_mut(&connection) {
            remote.handle_datagram(receive_time, datagram);
        } else if let Some(closing) = self.closing.get_mut(&connection) {
            closing.handle_datagram(&self.host.world, now, datagram);
        }
    }

    #[inline]
    fn receive_time(&self, now: Duration) -> ReceiveTime {
        ReceiveTime { now, gap: now.saturating_sub(self.last_receive) }
    }

    /// The client has closed the transport, with these bytes.
    pub fn handle_close(&mut self, connection: ConnectionId, farewell: &[u8]) {
        if let Some(remote) = self.remotes.get_mut(&connection) {
            remote.on_farewell(farewell::read_close(farewell));
        } else if let Some(closing) = self.closing.get_mut(&connection) {
            closing.give_up();
        }
    }

    /// The transport has lost the client.
    pub fn handle_failure(&mut self, connection: ConnectionId, reason: DisconnectReason) {
        if let Some(remote) = self.remotes.get_mut(&connection) {
            remote.ending.get_or_insert(Ending::There(reason));
        } else if let Some(closing) = self.closing.get_mut(&connection) {
            closing.give_up();
        }
    }

    /// Moves any travel on, and runs the joins, calls and leaves that have arrived.
    pub fn receive(&mut self, now: Duration) {
        if !self.is_shut_down {
            self.advance_travel(now);
            self.host.update_local_guests();
        } else {
            // The guests wait for the next map that the instance starts.
            self.host.world.player_list_mut().set_split_screen_changed(false);
        }
        self.host.load_wanted_levels();
        let receive_time = self.receive_time(now);
        self.last_receive = now;
        self.host.world.clear_progress();
        let mut has_ended = false;
        for (id, remote) in prefetched(&mut self.remotes) {
            let _span = id.span();
            remote.receive(&mut self.host, receive_time);
            has_ended |= remote.ending.is_some();
        }
        self.host.world.end_answers();
        for replaced in std::mem::take(&mut self.host.tokens.replaced) {
            if let Some(remote) = self.remotes.get_mut(&replaced) {
                remote.end(DisconnectReason::Replaced);
                has_ended = true;
            }
        }
        if has_ended {
            self.close_ended(now);
        }
        if now >= self.next_ping {
            self.next_ping = now + PING_EVERY;
            let ping_of = |id| Some(self.remotes.get(&id)?.connection.rtt.get());
            self.host.world.player_list_mut().update_pings(ping_of);
        }
    }

    /// Runs the systems, and ticks the actors.
    pub fn update(&mut self, dt: Duration) {
        let outcome = self.host.map_state.update(&self.host.setup, &mut self.host.world, None, dt);
        debug_assert!(outcome.is_ok(), "a server has no calls that wait to be shown");
    }

    fn peer(&self, connection: ConnectionId) -> Option<&Peer> {
        self.remotes.get(&connection)?.peer()
    }

    /// The controller of a connection's player, once it has joined.
    pub fn controller_of(&self, connection: ConnectionId) -> Option<NetId> {
        self.peer(connection)?.observer.controllers.first().copied()
    }
}
