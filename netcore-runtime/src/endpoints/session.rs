//! One client at a server, from its first packet to its last, and the messages that it sends.

use std::time::Duration;

use super::closing::Ending;
use super::farewell;
use super::handshake::{Control, OUT_OF_TURN, PROTOCOL};
use super::host::Host;
use super::setup::Setup;
use crate::connection::Connection;
use crate::interest::Onlooker;
use crate::replication::{Message, Peer};
use crate::schema::first_difference;
use crate::wire::DecodeError;
use crate::world::{ConnectionId, DisconnectReason, LevelIndex};

/// A client may take this many time-outs to join, as it has levels to build.
const JOIN_TIMEOUTS: u32 = 3;

pub(super) enum Stage {
    Greeting,
    /// Its schema differs, and it has been asked for it.
    Comparing,
    Loading,
    Playing(Box<Peer>),
}

pub(super) struct Session {
    id: ConnectionId,
    is_replay: bool,
    started: Duration,
    pub(super) connection: Connection,
    pub(super) stage: Stage,
    pub(super) ending: Option<Ending>,
}

impl Session {
    pub(super) fn new(id: ConnectionId, is_replay: bool, setup: &Setup, now: Duration) -> Self {
        let connection = Connection::new(now, setup.bandwidth, false);
        Self { id, is_replay, started: now, connection, stage: Stage::Greeting, ending: None }
    }

    pub(super) fn peer(&self) -> Option<&Peer> {
        if let Stage::Playing(peer) = &self.stage { Some(peer) } else { None }
    }

    pub(super) fn end(&mut self, reason: DisconnectReason) {
        self.ending.get_or_insert(Ending::Here(reason));
    }

    /// The client says why it has gone. A verdict that only a server gives is not taken from it.
    pub(super) fn hear_farewell(&mut self, reason: DisconnectReason) {
        use DisconnectReason::{Kicked, Mismatch, Protocol, ServerShutdown, ValidationFailed};
        self.ending.get_or_insert(Ending::There(match reason {
            ServerShutdown | Kicked(_) | Mismatch(_) | ValidationFailed(_) => {
                Protocol("the client closed for a reason that only a server gives".into())
            }
            reason => reason,
        }));
    }

    pub(super) fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        if self.ending.is_some() {
            return;
        }
        match self
            .connection
            .receive(now, datagram, &mut |_| Err(DecodeError::Invalid("state from a client")))
        {
            Ok(None) => {}
            Ok(Some(farewell)) => self.hear_farewell(farewell::read(farewell)),
            Err(error) => self.end(error.into()),
        }
    }

    /// Runs what the client has sent. That includes its last calls before it left.
    pub(super) fn receive(&mut self, host: &mut Host, now: Duration) {
        if !matches!(self.ending, Some(Ending::Here(_)))
            && let Err(reason) = self.run_messages(host, now)
        {
            self.end(reason);
        }
        let timeout = host.setup.timeout;
        let is_overdue = self.peer().is_none()
            && now.saturating_sub(self.started) >= timeout.saturating_mul(JOIN_TIMEOUTS);
        let is_building = matches!(self.stage, Stage::Loading);
        if is_overdue || (!is_building && self.connection.is_timed_out(now, timeout)) {
            self.end(DisconnectReason::TimedOut);
        }
    }

    fn run_messages(&mut self, host: &mut Host, now: Duration) -> Result<(), DisconnectReason> {
        while !host.world.is_kicked(self.id) {
            let incoming = &self.connection.reliable.incoming;
            let Some(message) = incoming.peek()? else { break };
            match (Message::read(&host.world, host.replicator.tick, message)?, &mut self.stage) {
                (Message::Call(call, None), Stage::Playing(peer)) => {
                    if !host.replicator.run_reliable(
                        &mut host.world,
                        peer,
                        call,
                        (now, incoming.buffered()),
                    )? {
                        break;
                    }
                }
                (Message::Control(control), _) => {
                    self.handle_control(host, Control::read(control)?)?
                }
                _ => return Err(OUT_OF_TURN.into()),
            }
            self.connection.reliable.incoming.pop();
        }
        match &mut self.stage {
            Stage::Playing(peer) => {
                host.replicator.run_unreliable(&mut host.world, peer, &mut self.connection, now)?
            }
            _ => self.connection.unreliable.inbox.clear(),
        }
        Ok(())
    }

    fn handle_control(
        &mut self,
        host: &mut Host,
        control: Control,
    ) -> Result<(), DisconnectReason> {
        let mismatch = |text: String| Err(DisconnectReason::Mismatch(text));
        match (control, &self.stage) {
            (Control::Hello { protocol, .. }, Stage::Greeting) if protocol != PROTOCOL => {
                return mismatch(format!(
                    "netcore's protocol is version {PROTOCOL} on the server, but {protocol} on the client"
                ));
            }
            (Control::Hello { checksum, .. }, Stage::Greeting)
                if checksum != host.agreement.1.0 =>
            {
                Control::WantSchema.send(&mut self.connection);
                self.stage = Stage::Comparing;
            }
            (Control::Hello { .. }, Stage::Greeting) => {
                let (tick, reliable_limit) =
                    (host.replicator.tick.0, host.setup.reliable_limit as u64);
                let levels = host.levels.iter().map(|&(first, _)| first).collect();
                Control::Welcome { tick, reliable_limit, levels }.send(&mut self.connection);
                self.stage = Stage::Loading;
            }
            (Control::Schema(lines), Stage::Comparing) => {
                return mismatch(first_difference(&host.agreement.0, &lines).ok_or(OUT_OF_TURN)?);
            }
            (Control::Loaded(levels), Stage::Loading | Stage::Playing(_)) => {
                for &(level, checksum) in &levels {
                    let (_, ours) = host
                        .levels
                        .get(usize::from(level))
                        .ok_or(DecodeError::Invalid("a level's index"))?;
                    if ours.0 != checksum {
                        let name = &host.world.catalog.levels[usize::from(level)].name;
                        return mismatch(format!(
                            "level `{name}` is not built of the same actors with the same values on both, \
                             so its builder must not read a clock, a random number or a file that differs"
                        ));
                    }
                }
                self.admit(host, levels.iter().map(|&(level, _)| LevelIndex(level)));
            }
            _ => return Err(OUT_OF_TURN.into()),
        }
        Ok(())
    }

    /// Notes the levels that the client has, and logs it in if it was waiting for that.
    fn admit(&mut self, host: &mut Host, levels: impl Iterator<Item = LevelIndex>) {
        if self.peer().is_none() {
            self.connection.excuse_silence();
            let controller =
                (!self.is_replay).then(|| (host.setup.add_player)(&mut host.world, Some(self.id)));
            let onlooker = Onlooker {
                connection: self.id,
                replay: self.is_replay,
                controllers: controller.into_iter().collect(),
            };
            self.stage =
                Stage::Playing(Box::new(host.replicator.add_peer(onlooker, &self.connection)));
            tracing::info!("{} joined", self.id);
            controller.inspect(|&controller| host.greet(controller));
        }
        if let Stage::Playing(peer) = &mut self.stage {
            levels.for_each(|level| host.replicator.load_level(peer, level));
        }
    }
}
