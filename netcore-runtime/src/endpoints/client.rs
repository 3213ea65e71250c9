//! A copy of a server's world, and the one connection that feeds it.

use std::time::Duration;

use super::closing::{Closing, Ending};
use super::farewell;
use super::handshake::{Control, OUT_OF_TURN, PROTOCOL};
use super::setup::Setup;
use super::stats::{ConnectionStats, Stats};
use crate::connection::Connection;
use crate::replication::{Mirroring, Tick, level_fingerprint};
use crate::schema::Checksum;
use crate::wire::{DecodeError, MAX_SLOTS, MAX_VALUE_BYTES, Slot};
use crate::world::{Change, DisconnectReason, EndPlay, LevelIndex, NetMode, World};

/// The most that a client lets a server's reliable calls queue, whatever that server asks for.
const MAX_RELIABLE_LIMIT: usize = 256 << 20;

enum Link {
    /// The transport is still connecting.
    Waiting,
    Open(Box<Open>),
    Closing(Closing),
    Closed,
}

struct Open {
    connection: Connection,
    mirroring: Mirroring,
    welcome: Option<Welcome>,
    ending: Option<Ending>,
}

struct Welcome {
    reliable_limit: usize,
    /// The first slot of each level.
    levels: Vec<u32>,
}

/// A client's world and its connection.
pub struct Client {
    setup: Setup,
    world: World,
    link: Link,
    reason: Option<DisconnectReason>,
    marks: Vec<(Slot, u64)>,
}

impl Client {
    /// Starts the game. Nothing is sent until [`Client::open`].
    pub fn new(setup: Setup) -> Self {
        let mut world = setup.new_world(NetMode::Client);
        setup.on_start.iter().for_each(|hook| hook(&mut world));
        Self { setup, world, link: Link::Waiting, reason: None, marks: Vec::new() }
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

    /// The transport has reached the server.
    pub fn open(&mut self, now: Duration) {
        if matches!(self.link, Link::Waiting) {
            let mut connection = Connection::new(now, self.setup.bandwidth, true);
            let checksum = Checksum::of_lines(&self.setup.agreement(&self.world)).0;
            Control::Hello { protocol: PROTOCOL, checksum }.send(&mut connection);
            self.link = Link::Open(Box::new(Open {
                connection,
                mirroring: Mirroring::default(),
                welcome: None,
                ending: None,
            }));
        }
    }

    /// Takes in a datagram. No callback runs until [`Client::receive`], which must come next.
    pub fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        match &mut self.link {
            Link::Open(open) if open.ending.is_none() => {
                let Open { connection, mirroring, welcome, ending } = &mut **open;
                let received = connection.receive(now, datagram, &mut |payload| match welcome {
                    Some(_) => mirroring.apply(&mut self.world, payload),
                    None => Err(OUT_OF_TURN),
                });
                *ending = match received {
                    Ok(farewell) => {
                        farewell.map(|farewell| Ending::There(farewell::read(farewell)))
                    }
                    Err(error) => Some(Ending::Here(error.into())),
                };
            }
            Link::Closing(closing) => closing.handle_datagram(now, datagram),
            _ => {}
        }
    }

    /// The server has closed the transport, with these bytes.
    pub fn handle_close(&mut self, farewell: &[u8]) {
        self.handle_failure(farewell::read_close(farewell));
    }

    /// The transport has lost the server, or never found it.
    pub fn handle_failure(&mut self, reason: DisconnectReason) {
        match &mut self.link {
            Link::Waiting => self.close(&Ending::There(reason), Duration::ZERO),
            Link::Open(open) => _ = open.ending.get_or_insert(Ending::There(reason)),
            Link::Closing(closing) => closing.give_up(),
            Link::Closed => {}
        }
    }

    /// Runs the callbacks and calls of what has arrived. That includes the server's last calls.
    pub fn receive(&mut self, now: Duration) {
        let Link::Open(open) = &mut self.link else { return };
        if !matches!(open.ending, Some(Ending::Here(_)))
            && let Err(reason) = open.dispatch(&mut self.world, &self.setup)
        {
            open.ending.get_or_insert(Ending::Here(reason));
        }
        if open.connection.is_timed_out(now, self.setup.timeout) {
            open.ending.get_or_insert(Ending::Here(DisconnectReason::TimedOut));
        }
        if let Some(ending) = open.ending.take() {
            self.close(&ending, now);
        }
    }

    /// Runs the systems, and ticks the actors.
    pub fn update(&mut self, dt: Duration) {
        self.setup.update(&mut self.world, dt);
    }

    /// Sends the calls and the acks, in up to `room` datagrams.
    pub fn send(&mut self, now: Duration, room: usize, emit: &mut dyn FnMut(&[u8])) {
        self.report_local_writes();
        if let Err(reason) = self.queue_calls() {
            self.close(&Ending::Here(reason), now);
        }
        match &mut self.link {
            Link::Open(open) => {
                open.connection.detect_losses(now);
                open.connection.start_sending(now, room, emit).finish();
            }
            Link::Closing(closing) => {
                if closing.send(now, room, emit) {
                    self.link = Link::Closed;
                }
            }
            Link::Waiting | Link::Closed => {}
        }
    }

    fn queue_calls(&mut self) -> Result<(), DisconnectReason> {
        let queued = match &mut self.link {
            Link::Open(open) => open.mirroring.queue_calls(
                &self.world,
                &mut open.connection,
                self.setup.reliable_limit,
            ),
            _ => Ok(()),
        };
        self.world.outbox.get_mut().clear();
        queued
    }

    fn report_local_writes(&mut self) {
        self.world.marks.drain_into(&mut self.marks);
        for (slot, _) in self.marks.drain(..) {
            if self.world.is_original(slot) {
                self.world.feed.push(Change::Changed(self.world.objects[slot].id));
            }
        }
    }

    /// Leaves the server. Reliable calls that were made before get a moment to arrive.
    pub fn disconnect(&mut self, now: Duration) {
        let reason = self.queue_calls().err().unwrap_or(DisconnectReason::Left);
        self.close(&Ending::Here(reason), now);
    }

    /// Whether the server is still being told that the connection has ended.
    pub fn is_closing(&self) -> bool {
        matches!(self.link, Link::Closing(_))
    }

    /// What to close the transport with, if that happens now.
    pub fn farewell(&self) -> Vec<u8> {
        farewell::write(self.reason.as_ref().unwrap_or(&DisconnectReason::Left))
    }

    fn close(&mut self, ending: &Ending, now: Duration) {
        if self.reason.is_some() {
            return;
        }
        if let Link::Open(open) = std::mem::replace(&mut self.link, Link::Closed) {
            self.link = Link::Closing(Closing::new(open.connection, ending, now));
        }
        let reason = ending.reason();
        tracing::info!("disconnected: {reason}");
        self.world.end_all(EndPlay::Disconnected, |world, actor| !world.is_original(actor));
        self.world.feed.push(Change::Disconnected(reason.clone()));
        self.reason = Some(reason);
    }

    /// Something that is not yet delivered, if there is anything.
    pub fn pending(&self) -> Option<&'static str> {
        match &self.link {
            Link::Open(open) if open.welcome.is_some() => open
                .connection
                .pending()
                .or(self.world.has_unsent_orders().then_some("a level is to be built")),
            Link::Waiting | Link::Open(_) => Some("it is joining"),
            Link::Closing(_) => Some("it is closing"),
            Link::Closed => None,
        }
    }

    /// The figures of the connection, while it is open.
    pub fn stats(&self) -> Stats {
        let connection =
            if let Link::Open(open) = &self.link { Some(&open.connection) } else { None };
        let actors = self
            .world
            .objects
            .living_actors()
            .filter(|&actor| !self.world.is_original(actor))
            .count();
        let connections =
            connection.map(|connection| ConnectionStats::of_client(connection, actors));
        Stats { connections: connections.into_iter().collect(), types: Vec::new() }
    }
}

impl Open {
    fn dispatch(&mut self, world: &mut World, setup: &Setup) -> Result<(), DisconnectReason> {
        let mut answer = None;
        self.mirroring.dispatch(world, &mut self.connection, &mut |message| {
            // A server says one thing, and then only calls.
            match answer.replace(Control::read(message)?) {
                None if self.welcome.is_none() => Ok(()),
                _ => Err(OUT_OF_TURN.into()),
            }
        })?;
        let is_joining = answer.is_some();
        match answer {
            None => {}
            Some(Control::WantSchema)
                if self.connection.reliable.outgoing.unacked() < MAX_VALUE_BYTES =>
            {
                Control::Schema(setup.agreement(world)).send(&mut self.connection);
            }
            Some(Control::Welcome { tick, reliable_limit, levels }) => {
                if levels.len() != world.catalog.levels.len()
                    || levels.iter().any(|&first| first > MAX_SLOTS)
                {
                    return Err(DecodeError::Invalid("the list of levels").into());
                }
                self.mirroring.tick = Tick(tick);
                self.welcome = Some(Welcome {
                    reliable_limit: reliable_limit.min(MAX_RELIABLE_LIMIT as u64) as usize,
                    levels,
                });
            }
            Some(_) => return Err(OUT_OF_TURN.into()),
        }
        let Some(welcome) = &self.welcome else { return Ok(()) };
        if self.connection.reliable.incoming.buffered()
            > welcome.reliable_limit + 2 * MAX_VALUE_BYTES
        {
            return Err(DecodeError::OverLimit("reliable calls that wait for their targets").into());
        }

        let mut loaded = Vec::new();
        for (index, &first) in welcome.levels.iter().enumerate() {
            let level = LevelIndex(index as u16);
            if world.levels.is_requested(level)
                || (is_joining && !world.catalog.levels[index].streamed)
            {
                let actors = world.build_level(level, Slot(first));
                loaded.push((level.0, level_fingerprint(world, &actors).0));
                self.mirroring.adopt_level(world, &actors);
            }
        }
        if is_joining || !loaded.is_empty() {
            Control::Loaded(loaded).send(&mut self.connection);
            self.mirroring.announce_updates(world);
        }
        Ok(())
    }
}
