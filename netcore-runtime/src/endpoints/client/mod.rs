//! A copy of a server's world, and the one connection that feeds it.

mod link;

use std::time::Duration;

use tracing::span::EnteredSpan;

use self::link::ServerLink;
use super::NetworkPath;
use super::game::{MapState, Setup};
use super::protocol::{Closing, Ending, farewell};
use super::stats::{ConnectionStats, Stats};
use crate::replication::warn_of_unsent_call;
use crate::url::{TOKEN, Url};
use crate::wire::Slot;
use crate::world::CallError;
use crate::world::{CarriedState, Change, DisconnectReason, EndPlay, HookPoint, NetMode, World};

enum LinkState {
    /// The transport is still connecting.
    Waiting,
    Open(Box<ServerLink>),
    Closing(Closing),
    Closed,
}

/// A client's world and its connection.
pub struct Client {
    setup: Setup,
    world: World,
    map_state: MapState,
    link: LinkState,
    reason: Option<DisconnectReason>,
    path: Option<NetworkPath>,
    is_retiring: bool,
    marks: Vec<(Slot, u64)>,
}

impl Client {
    /// A client of the server at `url`. Nothing is sent until [`Client::open`].
    pub fn new(setup: Setup, mut url: Option<Url>, carried_state: CarriedState) -> Self {
        let mut world = setup.new_world(NetMode::Client, carried_state);
        let token = url.as_mut().and_then(|url| url.options.remove(TOKEN)?.parse().ok());
        world.instance_mut().set_server(url);
        if let Some(token) = token {
            world.instance_mut().hold_token(token);
        }

        let mut map_state = MapState::default();
        // With only one map to be in, there is no need to wait for the server to name it.
        if setup.has_map("") {
            map_state.open(&setup, &mut world, "");
            map_state.run_start_hooks(&setup, &mut world);
        }
        Self {
            setup,
            world,
            map_state,
            link: LinkState::Waiting,
            reason: None,
            path: None,
            is_retiring: false,
            marks: Vec::new(),
        }
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to change.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Why the connection ended, if it has.
    pub fn disconnect_reason(&self) -> Option<&DisconnectReason> {
        self.reason.as_ref()
    }

    /// Enters a span that names this client in every trace. A client does not know its server's
    /// number for it, so the name is its controller, which the server's trace of the login has too.
    fn span(&self) -> EnteredSpan {
        let controller =
            || self.world.player_list().local(self.world.store()).next().unwrap_or_default();
        tracing::trace_span!("client", controller = %controller()).entered()
    }

    /// The transport has reached the server.
    pub fn open(&mut self, now: Duration) {
        if matches!(self.link, LinkState::Waiting) {
            self.link = LinkState::Open(Box::new(ServerLink::new(&self.setup, now)));
        }
    }

    /// Says how the datagrams travel now, for the statistics.
    pub fn set_path(&mut self, path: Option<NetworkPath>) {
        self.path = path;
    }

    /// Takes in a datagram. No callback runs until [`Client::receive`], which must come next.
    pub fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        let _span = self.span();
        match &mut self.link {
            LinkState::Open(open) => {
                open.handle_datagram(&self.setup, &mut self.world, now, datagram)
            }
            LinkState::Closing(closing) => closing.handle_datagram(&self.world, now, datagram),
            LinkState::Waiting | LinkState::Closed => {}
        }
    }

    /// The server has closed the transport, with these bytes.
    pub fn handle_close(&mut self, farewell: &[u8]) {
        self.handle_failure(farewell::read_close(farewell));
    }

    /// The transport has lost the server, or never found it.
    pub fn handle_failure(&mut self, reason: DisconnectReason) {
        match &mut self.link {
            LinkState::Waiting => self.close(&Ending::There(reason), Duration::ZERO),
            LinkState::Open(open) => _ = open.ending.get_or_insert(Ending::There(reason)),
            LinkState::Closing(closing) => closing.give_up(),
            LinkState::Closed => {}
        }
    }

    /// Runs the callbacks and calls of what has arrived. That includes the server's last calls.
    pub fn receive(&mut self, now: Duration) {
        let _span = self.span();
        let LinkState::Open(open) = &mut self.link else { return };
        open.last_receive = now;
        if !matches!(open.ending, Some(Ending::Here(_)))
            && let Err(reason) = open.dispatch(&self.setup, &mut self.world, &mut self.map_state)
        {
            open.ending.get_or_insert(Ending::Here(reason));
        }
        if open.connection.is_timed_out(now, self.setup.timeout) {
            open.ending.get_or_insert(Ending::Here(DisconnectReason::TimedOut));
        }
        if let Some(ending) = open.ending.take() {
            self.close(&ending, now);
        }
        self.map_state.note_local_players(&self.setup, &mut self.world);
    }

    /// Runs the systems, and ticks the actors.
    pub fn update(&mut self, dt: Duration) {
        let _span = self.span();
        let mut link = if let LinkState::Open(open) = &mut self.link { Some(open) } else { None };
        let replicator = link.as_mut().map(|open| &mut open.replicator);
        let outcome = self.map_state.update(&self.setup, &mut self.world, replicator, dt);
        if let Some((open, reason)) = link.zip(outcome.err()) {
            open.ending.get_or_insert(Ending::Here(reason));
        }
    }

    /// Sends the calls and the acks, in up to `room` datagrams.
    pub fn send(&mut self, now: Duration, room: usize, emit: &mut dyn FnMut(&[u8])) {
        let _span = self.span();
        self.world.run_hooks(HookPoint::BeforeClientSend);
        self.world.report_local_writes(&mut self.marks);
        if let Err(reason) = self.queue_calls(now) {
            self.close(&Ending::Here(reason), now);
        }
        match &mut self.link {
            LinkState::Open(open) => {
                open.connection.detect_losses(now);
                open.connection.start_sending(now, room, emit).finish();
                warn_of_unsent_call(&self.world, None, &mut open.connection);
            }
            LinkState::Closing(closing) => {
                if closing.send(&self.world, now, room, emit) {
                    self.link = LinkState::Closed;
                }
            }
            LinkState::Waiting | LinkState::Closed => {}
        }
    }

    fn queue_calls(&mut self, now: Duration) -> Result<(), DisconnectReason> {
        let queued = match &mut self.link {
            LinkState::Open(open) => open.queue(&self.setup, &self.world, now),
            _ => {
                self.world.warn_of_calls_behind_close();
                Ok(())
            }
        };
        self.world.outbox_mut().clear();
        self.world.player_list_mut().set_split_screen_changed(false);
        queued
    }

    /// Leaves the server. Reliable calls that were made before get a moment to arrive.
    pub fn disconnect(&mut self, now: Duration) {
        self.leave(DisconnectReason::Left, now);
    }

    /// Leaves for `reason`, in an instance that goes on in another endpoint. Keep calling `send`
    /// while [`Client::is_closing`].
    pub fn retire(&mut self, reason: DisconnectReason, now: Duration) -> CarriedState {
        self.is_retiring = true;
        self.leave(reason, now);
        self.map_state.clear(&self.setup, &mut self.world, EndPlay::Travel);
        self.world.take_carried_state()
    }

    fn leave(&mut self, reason: DisconnectReason, now: Duration) {
        let _span = self.span();
        let reason = self.queue_calls(now).err().unwrap_or(reason);
        self.close(&Ending::Here(reason), now);
    }

    /// Whether the server is still being told that the connection has ended.
    pub fn is_closing(&self) -> bool {
        matches!(self.link, LinkState::Closing(_))
    }

    /// Call it before closing the transport, unless `send` has finished the goodbye.
    pub fn abandon(&mut self) {
        self.world.warn_of_calls_behind_close();
        match &mut self.link {
            LinkState::Open(open) => open.abandon(&self.world),
            LinkState::Closing(closing) => closing.warn_of_unconfirmed_calls(&self.world),
            LinkState::Waiting | LinkState::Closed => {}
        }
    }

    /// What to close the transport with, if that happens now.
    pub fn farewell(&self) -> Vec<u8> {
        farewell::write(self.reason.as_ref().unwrap_or(&DisconnectReason::Left))
    }

    fn close(&mut self, ending: &Ending, now: Duration) {
        if self.reason.is_some() {
            return;
        }
        if let LinkState::Open(mut open) = std::mem::replace(&mut self.link, LinkState::Closed) {
            if !ending.is_refusal() {
                // The connection ends anyway, so a malformed call changes nothing.
                _ = open.replicator.run_all_unshown(&mut self.world);
            }
            self.link = LinkState::Closing(open.close(&self.world, ending, now));
        }
        let reason = ending.reason();
        if let Some(held_back) = self.world.instance_mut().admit_log_line() {
            tracing::info!("disconnected: {reason}{held_back}");
        }
        let goes_back =
            self.world.instance().way_back().is_open() && reason != DisconnectReason::Left;
        let is_travel = self.is_retiring || goes_back || reason == DisconnectReason::Travelling;
        let why = if is_travel { EndPlay::Travel } else { EndPlay::Disconnected };
        self.world.fail_requests(if is_travel {
            CallError::MapEnded
        } else {
            CallError::Disconnected
        });
        self.world.clear_progress();
        self.map_state.close(&self.setup, &mut self.world, false);
        self.world.end_all(why, |world, actor| !world.store().is_original(actor));
        self.map_state.note_local_players(&self.setup, &mut self.world);
        self.world.instance_mut().set_destination(None);
        self.world.player_list_mut().set_server_ping(None);
        if !is_travel {
            self.world.instance_mut().report(Change::Disconnected(reason.clone()));
        }
        self.reason = Some(reason);
    }

    /// Something that is not yet delivered, if there is anything.
    pub fn pending(&self) -> Option<&'static str> {
        match &self.link {
            LinkState::Open(open) if open.is_playing() => open
                .connection
                .pending()
                .or(open.replicator.has_unshown().then_some("something waits to be shown"))
                .or(self.world.has_unsent_orders().then_some("game code has given an order")),
            LinkState::Waiting | LinkState::Open(_) => Some("it is joining"),
            LinkState::Closing(_) => Some("it is closing"),
            LinkState::Closed => {
                self.world.instance().has_travel_orders().then_some("it is about to travel")
            }
        }
    }

    /// Whether any unreliable call is on its way to the server.
    pub fn has_unreliable_in_flight(&self) -> bool {
        matches!(&self.link, LinkState::Open(open) if open.connection.sent.has_unreliable_in_flight())
    }

    /// The figures of the connection, while it is open.
    pub fn stats(&self) -> Stats {
        let actors = self
            .world
            .store()
            .living_actors()
            .filter(|&actor| !self.world.store().is_original(actor))
            .count();
        self.stats_with(actors)
    }

    /// As [`Client::stats`], but it visits no actor, and so counts none.
    pub fn quick_stats(&self) -> Stats {
        self.stats_with(0)
    }

    fn stats_with(&self, actors: usize) -> Stats {
        let connection =
            if let LinkState::Open(open) = &self.link { Some(&open.connection) } else { None };
        let connections = connection.map(|connection| ConnectionStats {
            path: self.path,
            ..ConnectionStats::of_client(connection, actors)
        });
        Stats { connections: connections.into_iter().collect(), types: Vec::new() }
    }
}
