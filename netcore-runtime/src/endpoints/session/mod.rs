//! One client at a server, from its first packet to its last, and the messages that it sends.

mod guard;
mod login;
mod passage;

use std::time::Duration;

use self::guard::Guard;
use self::login::Logins;
use self::passage::Passage;
use super::closing::Ending;
use super::farewell;
use super::handshake::{Control, OUT_OF_TURN, PROTOCOL};
use super::host::Host;
use super::setup::Setup;
use crate::connection::Connection;
use crate::limits::{Limit, ReceiveTime};
use crate::replication::{Message, Peer, Recipient};
use crate::schema::first_difference;
use crate::wire::{BitReader, DecodeError};
use crate::world::{ConnectionId, DisconnectReason, LevelIndex};

/// The most memory that one of a client's control messages may decode to.
const CONTROL_MEMORY: usize = 1 << 20;

#[expect(clippy::large_enum_variant, reason = "a box would be another cache miss in each pass")]
pub(super) enum Stage {
    Greeting,
    /// Its schema differs, and it has been asked for it.
    Comparing,
    /// Its schema is right, and it has yet to say who it is.
    Greeted,
    /// For the server to have a map, or for the verdict of `pre_login`.
    Waiting,
    Loading,
    Playing(Peer),
}

pub(super) struct Session {
    id: ConnectionId,
    is_replay: bool,
    /// When it connected, or was last welcomed.
    started: Duration,
    pub(super) connection: Connection,
    pub(super) stage: Stage,
    pub(super) ending: Option<Ending>,
    guard: Guard,
    logins: Logins,
    pub(super) passage: Passage,
    /// How many packets the present send may write, if the client is ready for it.
    pub(super) room: Option<usize>,
}

impl Session {
    pub(super) fn new(id: ConnectionId, is_replay: bool, setup: &Setup, now: Duration) -> Self {
        Self {
            id,
            is_replay,
            started: now,
            connection: Connection::new(now, setup.bandwidth).with_timeout(setup.timeout),
            stage: Stage::Greeting,
            ending: None,
            room: None,
            guard: Guard::new(setup),
            logins: Logins::new(id),
            passage: Passage::default(),
        }
    }

    /// Asks for all that it points to, which takes reading it.
    pub(super) fn prefetch_parts(&self) {
        self.connection.prefetch_buffers();
        if let Some(peer) = self.peer() {
            peer.prefetch_buffers();
        }
    }

    pub(super) fn peer(&self) -> Option<&Peer> {
        if let Stage::Playing(peer) = &self.stage { Some(peer) } else { None }
    }

    pub(super) fn playing(&mut self) -> Option<(&mut Peer, &mut Connection)> {
        let Stage::Playing(peer) = &mut self.stage else { return None };
        Some((peer, &mut self.connection))
    }

    pub(super) fn recipient(&mut self) -> Option<Recipient<'_>> {
        let room = self.room?;
        let (peer, connection) = self.playing()?;
        Some(Recipient { peer, connection, room })
    }

    pub(super) fn end(&mut self, reason: DisconnectReason) {
        self.ending.get_or_insert(Ending::Here(reason));
    }

    /// The client says why it has gone. A verdict that only a server gives is not taken from it.
    pub(super) fn hear_farewell(&mut self, reason: DisconnectReason) {
        use DisconnectReason::*;
        self.ending.get_or_insert(Ending::There(match reason {
            ServerShutdown(_) | Kicked(_) | Mismatch(_) | ValidationFailed(_) | Refused(_)
            | Full | Banned(_) | Replaced => {
                Protocol("the client closed for a reason that only a server gives".into())
            }
            OverLimit(limit) if !limit.guards_clients() => {
                Protocol("the client closed for a limit that only a server has".into())
            }
            reason => reason,
        }));
    }

    pub(super) fn handle_datagram(&mut self, receive_time: ReceiveTime, datagram: &[u8]) {
        if self.ending.is_none()
            && let Err(reason) = self.take_in(receive_time, datagram)
        {
            self.end(reason);
        }
    }

    fn take_in(
        &mut self,
        receive_time: ReceiveTime,
        datagram: &[u8],
    ) -> Result<(), DisconnectReason> {
        if !self.guard.receive_limiter.admit(receive_time, datagram.len())? {
            return Ok(());
        }
        if self.peer().is_none() {
            self.passage.hear(datagram, &self.connection);
        }
        self.connection
            .unreliable
            .take_at_most(self.guard.receive_limiter.room_for_calls(receive_time));
        let no_state = &mut |_: BitReader<'_>| Err(DecodeError::Invalid("state from a client"));
        if let Some(farewell) = self.connection.receive(receive_time.now, datagram, no_state)? {
            self.hear_farewell(farewell::read(farewell));
        }
        Ok(self
            .guard
            .receive_limiter
            .count_calls(self.connection.unreliable.arrived, receive_time.now)?)
    }

    /// Runs what the client has sent. That includes its last calls before it left.
    pub(super) fn receive(&mut self, host: &mut Host, receive_time: ReceiveTime) {
        self.enter_crowd(host);
        if !matches!(self.ending, Some(Ending::Here(_)))
            && let Err(reason) = self
                .run_messages(host, receive_time)
                .and_then(|()| self.attend(host, receive_time.now))
        {
            self.end(reason);
        }
        if let Some(reason) = self.overdue(&host.setup, receive_time.now) {
            self.end(reason);
        }
    }

    fn run_messages(
        &mut self,
        host: &mut Host,
        receive_time: ReceiveTime,
    ) -> Result<(), DisconnectReason> {
        while self.connection.reliable.incoming.buffered() > 0 {
            if let Stage::Playing(peer) = &mut self.stage {
                let incoming = &mut self.connection.reliable.incoming;
                host.replicator.run_reliable(&mut host.world, peer, incoming, receive_time)?;
            }
            let incoming = &self.connection.reliable.incoming;
            let Some(message) =
                incoming.peek()?.filter(|_| !host.world.player_list().is_kicked(self.id))
            else {
                break;
            };
            let is_done = match Message::read(&host.world, host.replicator.tick, message)? {
                // It waits for its `rate`, or for the client's quota.
                Message::Call(_, _, None) if self.peer().is_some() => false,
                Message::Control(control)
                    if self.guard.admit_control(control.remaining() / 8, receive_time) =>
                {
                    let control = Control::read(control, &mut { CONTROL_MEMORY })?;
                    self.handle_control(host, control, receive_time.now)?
                }
                Message::Control(_) if incoming.buffered() > self.most_buffered(host) => {
                    return Err(Limit::ReliableQueueBytes.into());
                }
                Message::Control(_) => false,
                _ => return Err(OUT_OF_TURN.into()),
            };
            if !is_done {
                break;
            }
            self.connection.reliable.incoming.pop();
        }
        match &mut self.stage {
            _ if self.connection.unreliable.inbox.is_empty() => {}
            Stage::Playing(peer) => host.replicator.run_unreliable(
                &mut host.world,
                peer,
                &mut self.connection,
                receive_time,
            )?,
            _ => self.connection.unreliable.inbox.clear(),
        }
        Ok(())
    }

    /// How many bytes may wait behind a control message.
    fn most_buffered(&self, host: &Host) -> usize {
        if self.peer().is_some() { host.setup.limits.reliable_queue_bytes } else { 0 }
            .max(CONTROL_MEMORY)
    }

    /// False if the message must wait for the next frame.
    fn handle_control(
        &mut self,
        host: &mut Host,
        control: Control,
        now: Duration,
    ) -> Result<bool, DisconnectReason> {
        let mismatch = |text: String| Err(DisconnectReason::Mismatch(text));
        match (control, &self.stage) {
            (Control::Hello { protocol, .. }, Stage::Greeting) if protocol != PROTOCOL => {
                return mismatch(format!(
                    "netcore's protocol is version {PROTOCOL} on the server, but {protocol} on the client"
                ));
            }
            (Control::Hello { checksum, .. }, Stage::Greeting)
                if checksum != host.setup.checksum(&host.world).0 =>
            {
                Control::WantSchema {}.send(&mut self.connection);
                self.stage = Stage::Comparing;
            }
            (Control::Hello { .. }, Stage::Greeting) => self.stage = Stage::Greeted,
            (Control::Apply { .. }, Stage::Comparing) => {}
            (Control::Apply { options, token, players, rates, reliable_queue }, Stage::Greeted) => {
                self.logins.introduce(&options, token, players)?;
                self.keep_within(rates, reliable_queue);
                self.stage = Stage::Waiting;
            }
            (Control::Schema { lines }, Stage::Comparing) => {
                let ours = host.setup.agreement(&host.world);
                return mismatch(first_difference(&ours, &lines).ok_or(OUT_OF_TURN)?);
            }
            (Control::Loaded { levels }, Stage::Loading | Stage::Playing(_))
                if levels.len() <= host.levels.len() =>
            {
                levels
                    .iter()
                    .try_for_each(|&(level, checksum)| check_level(host, level, checksum))?;
                if self.peer().is_none() && !self.admit(host, now)? {
                    return Ok(false);
                }
                if let Stage::Playing(peer) = &mut self.stage {
                    levels.iter().for_each(|&(level, _)| {
                        host.replicator.load_level(peer, LevelIndex(level))
                    });
                }
            }
            (Control::Party { .. }, Stage::Playing(_)) if self.is_replay => {}
            (Control::Party { guests }, Stage::Playing(_)) => {
                self.logins.hear_party(guests, host.setup.limits.local_players)?
            }
            (Control::Ready {}, Stage::Playing(_)) if self.passage.is_told => {
                self.passage.is_ready = true
            }
            (Control::Settled {}, Stage::Playing(_)) => self.passage.carried.clear(),
            _ => return Err(OUT_OF_TURN.into()),
        }
        Ok(true)
    }

    /// Something that is not yet delivered or decided, if there is anything.
    pub(super) fn pending(&self) -> Option<&'static str> {
        let Some(peer) = self.peer() else { return Some("it is joining") };
        let is_applying = self.logins.is_applying().then_some("a local player is joining");
        let is_settling =
            (!self.passage.carried.is_empty()).then_some("carried actors are arriving");
        peer.pending().or(is_applying).or(is_settling)
    }
}

fn check_level(host: &Host, level: u16, checksum: u64) -> Result<(), DisconnectReason> {
    let (_, ours) =
        host.levels.get(usize::from(level)).ok_or(DecodeError::Invalid("a level's index"))?;
    if ours.0 == checksum {
        return Ok(());
    }
    let name = &host.world.store().catalog().levels[usize::from(level)].name;
    Err(DisconnectReason::Mismatch(format!(
        "level `{name}` is not built of the same actors with the same values on both, \
         so its builder must not read a clock, a random number or a file that differs"
    )))
}
