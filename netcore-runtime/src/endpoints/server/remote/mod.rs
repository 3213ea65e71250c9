//! One client at a server, from its first packet to its last, and the messages that it sends.

mod application;
mod levels;
mod limits;
mod login;
mod travel;

use std::sync::Arc;
use std::time::Duration;

use self::levels::RemoteLevels;
use self::limits::RemoteLimits;
use self::login::Logins;
use self::travel::RemoteTravel;
use super::host::Host;
use crate::connection::Connection;
use crate::endpoints::NetworkPath;
use crate::endpoints::game::{ApplicantId, Setup};
use crate::endpoints::protocol::{
    Control, Ending, OUT_OF_TURN, PROTOCOL, ServerEvent, ServerStage, TravelNotice, farewell,
};
use crate::limits::{Limit, ReceiveTime};
use crate::replication::{Message, OlderBuild, Peer, Recipient};
use crate::schema::{Checksum, first_difference};
use crate::wire::{BitReader, DecodeError};
use crate::wire::{ChannelId, MAX_VALUE_BYTES};
use crate::world::{ConnectionId, DisconnectReason};

/// The most memory that one of a client's control messages may decode to.
const CONTROL_MEMORY: usize = 1 << 20;

/// One connection at a server, in any stage of its login.
pub(crate) struct RemoteClient {
    id: ConnectionId,
    is_replay: bool,
    /// `None` if it has the server's own build, and until it has said which it has.
    pub(crate) build: Option<Arc<OlderBuild>>,
    /// When it connected, or was last welcomed.
    started: Duration,
    pub(crate) connection: Connection,
    pub(crate) stage: ServerStage,
    pub(crate) ending: Option<Ending>,
    limits: RemoteLimits,
    logins: Logins,
    levels: RemoteLevels,
    pub(super) travel: RemoteTravel,
    /// How many packets the present send may write, if the client is ready for it.
    pub(crate) room: Option<usize>,
    pub(super) path: Option<NetworkPath>,
}

impl RemoteClient {
    pub(crate) fn new(
        id: ConnectionId,
        is_replay: bool,
        first_applicant: ApplicantId,
        setup: &Setup,
        now: Duration,
    ) -> Self {
        Self {
            id,
            is_replay,
            build: None,
            started: now,
            connection: Connection::new(now, setup.bandwidth).with_timeout(setup.timeout),
            stage: ServerStage::Greeting,
            ending: None,
            room: None,
            path: None,
            limits: RemoteLimits::new(setup),
            logins: Logins::new(id, first_applicant),
            levels: RemoteLevels::default(),
            travel: RemoteTravel::default(),
        }
    }

    /// Prefetches its buffers. It reads this struct, so prefetch that some time before.
    pub(super) fn prefetch_parts(&self) {
        self.connection.prefetch_buffers();
        if let Some(peer) = self.peer() {
            peer.prefetch_buffers();
        }
    }

    pub(crate) fn peer(&self) -> Option<&Peer> {
        if let ServerStage::Playing(peer) = &self.stage { Some(peer) } else { None }
    }

    pub(super) fn playing(&mut self) -> Option<(&mut Peer, &mut Connection)> {
        let ServerStage::Playing(peer) = &mut self.stage else { return None };
        Some((peer, &mut self.connection))
    }

    pub(super) fn recipient(&mut self) -> Option<Recipient<'_>> {
        let room = self.room?;
        let (peer, connection) = self.playing()?;
        Some(Recipient { peer, connection, room })
    }

    pub(crate) fn end(&mut self, reason: DisconnectReason) {
        self.ending.get_or_insert(Ending::Here(reason));
    }

    /// Notes why the client says that it has gone. A reason that only a server can give is not
    /// believed.
    pub(super) fn on_farewell(&mut self, reason: DisconnectReason) {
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

    pub(crate) fn handle_datagram(&mut self, receive_time: ReceiveTime, datagram: &[u8]) {
        if self.ending.is_none()
            && let Err(reason) = self.process_datagram(receive_time, datagram)
        {
            self.end(reason);
        }
    }

    fn process_datagram(
        &mut self,
        receive_time: ReceiveTime,
        datagram: &[u8],
    ) -> Result<(), DisconnectReason> {
        if !self.limits.receive_limiter.admit(receive_time, datagram.len())? {
            return Ok(());
        }
        if self.peer().is_none() {
            self.travel.on_datagram(datagram, &self.connection);
        }
        self.connection
            .unreliable
            .take_at_most(self.limits.receive_limiter.room_for_calls(receive_time));
        let no_state = &mut |_: BitReader<'_>| Err(DecodeError::Invalid("state from a client"));
        if let Some(farewell) = self.connection.receive(receive_time.now, datagram, no_state)? {
            self.on_farewell(farewell::read(farewell));
        }
        Ok(self
            .limits
            .receive_limiter
            .count_calls(self.connection.unreliable.arrived, receive_time.now)?)
    }

    /// Runs what the client has sent. That includes its last calls before it left.
    pub(crate) fn receive(&mut self, host: &mut Host, receive_time: ReceiveTime) {
        self.take_permit(host);
        if !matches!(self.ending, Some(Ending::Here(_)))
            && let Err(reason) = self
                .run_messages(host, receive_time)
                .and_then(|()| self.advance_logins(host, receive_time.now))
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
        // These come first, as the client answers a notice of travel only when they have arrived.
        for channel in self.connection.named_channels() {
            self.run_channel(host, channel, receive_time)?;
        }
        while self.connection.reliable.incoming.buffered() > 0 {
            if let ServerStage::Playing(peer) = &mut self.stage {
                let incoming = &mut self.connection.reliable.incoming;
                host.replicator.run_reliable(&mut host.world, peer, incoming, receive_time)?;
            }
            let incoming = &self.connection.reliable.incoming;
            let Some(message) =
                incoming.peek()?.filter(|_| !host.world.player_list().is_kicked(self.id))
            else {
                break;
            };
            let build = self.build.as_deref();
            let is_done = match Message::read(&host.world, build, host.replicator.tick, message)? {
                // It waits for its `rate`, or for the client's quota.
                Message::Call(_, _, None) | Message::Reply(..) | Message::RemovedCall(..)
                    if self.peer().is_some() =>
                {
                    false
                }
                Message::Control(control)
                    if self.limits.admit_control(control.remaining() / 8, receive_time) =>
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
        if let ServerStage::Playing(peer) = &mut self.stage {
            let build = self.build.as_deref();
            peer.sent_calls.report_progress(
                &mut host.world,
                &self.connection,
                Some(self.id),
                build,
            );
        }
        match &mut self.stage {
            _ if self.connection.unreliable.inbox.is_empty() => {}
            ServerStage::Playing(peer) => host.replicator.run_unreliable(
                &mut host.world,
                peer,
                &mut self.connection,
                receive_time,
            )?,
            _ => self.connection.unreliable.inbox.clear(),
        }
        Ok(())
    }

    /// Runs the calls and replies in a named channel. They can overtake the client's word that it has
    /// loaded the map, and then wait for that.
    fn run_channel(
        &mut self,
        host: &mut Host,
        channel: ChannelId,
        receive_time: ReceiveTime,
    ) -> Result<(), DisconnectReason> {
        let incoming = &mut self.connection.channel_mut(channel).incoming;
        if let ServerStage::Playing(peer) = &mut self.stage {
            host.replicator.run_reliable(&mut host.world, peer, incoming, receive_time)?;
        }
        let Some(message) = incoming.peek()? else { return Ok(()) };
        match Message::read(&host.world, self.build.as_deref(), host.replicator.tick, message)? {
            _ if incoming.buffered() > host.setup.limits.reliable_queue_bytes + MAX_VALUE_BYTES => {
                Err(Limit::ReliableQueueBytes.into())
            }
            Message::Call(_, _, None) | Message::Reply(..) | Message::RemovedCall(..) => Ok(()),
            _ => Err(OUT_OF_TURN.into()),
        }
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
        tracing::trace!(kind = %control.name(), "control message received");
        let mismatch = |text: String| Err(DisconnectReason::Mismatch(text));
        match (control, &self.stage) {
            (Control::Hello { protocol, .. }, ServerStage::Greeting) if protocol != PROTOCOL => {
                return mismatch(format!(
                    "netcore's protocol is version {PROTOCOL} on the server, but {protocol} on the client"
                ));
            }
            (Control::Hello { checksum, .. }, ServerStage::Greeting) => {
                self.greet(host, Checksum(checksum));
            }
            (Control::Apply { .. }, ServerStage::Comparing) => {}
            (
                Control::Apply {
                    options,
                    token,
                    players,
                    has_credentials,
                    came_back,
                    rates,
                    reliable_queue,
                },
                ServerStage::Greeted,
            ) => {
                self.logins.set_application(
                    &options,
                    token,
                    players,
                    has_credentials,
                    came_back,
                )?;
                self.set_peer_limits(rates, reliable_queue);
                self.stage.advance(ServerEvent::Applied);
            }
            (Control::Credential { request, bytes }, _) => {
                self.logins.on_credential(request, bytes, host.setup.limits.credential_bytes)?;
            }
            (Control::Schema { lines }, ServerStage::Comparing) => {
                let ours = host.setup.agreement(&host.world);
                return mismatch(first_difference(&ours, &lines).ok_or(OUT_OF_TURN)?);
            }
            (Control::Loaded { levels }, ServerStage::Loading | ServerStage::Playing(_))
                if levels.len() <= host.fingerprints.len() =>
            {
                let check =
                    |&(place, number, checksum)| self.check_level(host, place, number, checksum);
                let levels = levels.iter().map(check).collect::<Result<Vec<_>, _>>()?;
                if self.peer().is_none() && !self.admit(host, now)? {
                    return Ok(false);
                }
                if let ServerStage::Playing(peer) = &mut self.stage {
                    for level in levels.into_iter().flatten() {
                        host.replicator.load_level(peer, level);
                    }
                }
            }
            (Control::Unload { level, number }, ServerStage::Playing(_)) => {
                self.unload_level(host, level, number)?;
            }
            (Control::Guests { .. }, ServerStage::Playing(_)) if self.is_replay => {}
            (Control::Guests { guests }, ServerStage::Playing(_)) => {
                self.logins.set_wanted_guests(guests, host.setup.limits.local_players)?
            }
            (Control::Ready {}, ServerStage::Playing(_))
                if self.travel.notice != TravelNotice::NotGiven =>
            {
                self.travel.notice.answer();
            }
            (Control::Settled {}, ServerStage::Playing(_)) => self.travel.carried.clear(),
            _ => return Err(OUT_OF_TURN.into()),
        }
        Ok(true)
    }

    /// Finds the build that the client names. Of any other it asks the schema, to say what differs.
    fn greet(&mut self, host: &Host, checksum: Checksum) {
        self.build = host.replicator.builds.find(checksum).cloned();
        if let Some(build) = &self.build {
            tracing::trace!(version = %build.version, "the client has an older build");
            self.logins.set_older_build(&build.version);
        } else if checksum != host.setup.checksum(&host.world) {
            Control::WantSchema {}.send(&mut self.connection);
            return self.stage.advance(ServerEvent::SchemaDiffered);
        }
        self.stage.advance(ServerEvent::SchemaMatched);
    }

    /// Something that is not yet delivered or decided, if there is anything.
    pub(crate) fn pending(&self) -> Option<&'static str> {
        let Some(peer) = self.peer() else { return Some("it is joining") };
        let is_applying = self.logins.is_applying().then_some("a local player is joining");
        let is_settling =
            (!self.travel.carried.is_empty()).then_some("carried actors are arriving");
        peer.pending().or(is_applying).or(is_settling).or(self.levels.pending())
    }
}
