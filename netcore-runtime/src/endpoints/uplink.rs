//! A client's open connection, and its half of the handshake.

use std::time::Duration;

use super::closing::Ending;
use super::farewell;
use super::handshake::{Control, OUT_OF_TURN, PROTOCOL};
use super::setup::Setup;
use crate::connection::Connection;
use crate::replication::{Mirroring, Tick, level_fingerprint};
use crate::schema::Checksum;
use crate::wire::{DecodeError, MAX_SLOTS, MAX_VALUE_BYTES, Slot};
use crate::world::{DisconnectReason, LevelIndex, World};

/// The most that a client lets a server's reliable calls queue, whatever that server asks for.
const MAX_RELIABLE_LIMIT: usize = 256 << 20;

pub(super) struct Uplink {
    pub(super) connection: Connection,
    pub(super) mirroring: Mirroring,
    welcome: Option<Welcome>,
    pub(super) ending: Option<Ending>,
}

struct Welcome {
    reliable_limit: usize,
    /// The first slot of each level.
    levels: Vec<u32>,
}

impl Uplink {
    /// Says hello.
    pub(super) fn new(setup: &Setup, world: &World, now: Duration) -> Self {
        let mut connection = Connection::new(now, setup.bandwidth, true);
        let checksum = Checksum::of_lines(&setup.agreement(world)).0;
        Control::Hello { protocol: PROTOCOL, checksum }.send(&mut connection);
        Self { connection, mirroring: Mirroring::default(), welcome: None, ending: None }
    }

    pub(super) fn is_welcome(&self) -> bool {
        self.welcome.is_some()
    }

    pub(super) fn handle_datagram(&mut self, world: &mut World, now: Duration, datagram: &[u8]) {
        if self.ending.is_some() {
            return;
        }
        let received = self.connection.receive(now, datagram, &mut |payload| match self.welcome {
            Some(_) => self.mirroring.apply(world, payload),
            None => Err(OUT_OF_TURN),
        });
        self.ending = match received {
            Ok(farewell) => farewell.map(|farewell| Ending::There(farewell::read(farewell))),
            Err(error) => Some(Ending::Here(error.into())),
        };
    }

    /// Runs what has arrived, answers the handshake, and builds the levels that are due.
    pub(super) fn dispatch(
        &mut self,
        world: &mut World,
        setup: &Setup,
    ) -> Result<(), DisconnectReason> {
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
            self.connection.excuse_silence();
            Control::Loaded(loaded).send(&mut self.connection);
            self.mirroring.announce_updates(world);
        }
        Ok(())
    }
}
