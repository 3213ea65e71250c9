//! A client's open connection: what comes in, what runs, and what is queued to go out.

mod controls;
mod credentials;
mod levels;
mod loading;

use std::time::Duration;

use self::credentials::Credentials;
use self::levels::ServerLevel;
use crate::connection::{Connection, Epoch, MAX_PACKET_BYTES};
use crate::endpoints::game::{MapState, Setup};
use crate::endpoints::protocol::{ClientEvent, ClientStage, TravelNotice};
use crate::endpoints::protocol::{Closing, Control, Ending, HeldCalls, OUT_OF_TURN, farewell};
use crate::limits::{End, Limit, Rates, ReceiveLimiter, ReceiveTime, TokenBucket};
use crate::replication::ClientReplicator;
use crate::wire::MAX_VALUE_BYTES;
use crate::world::CallError;
use crate::world::{DisconnectReason, PacketCounts, World};

pub(crate) struct ServerLink {
    pub(crate) connection: Connection,
    /// The connection of a later epoch. It takes over when all that the present one has brought has
    /// run.
    next: Option<Box<Connection>>,
    receive_limiter: ReceiveLimiter,
    pub(crate) last_receive: Duration,
    /// How many unreliable calls the server accepts.
    unreliable_calls: TokenBucket,
    pub(super) replicator: ClientReplicator,
    stage: ClientStage,
    has_told_schema: bool,
    credentials: Credentials,
    welcome: Welcome,
    held: HeldCalls,
    owed: Owed,
    pub(crate) ending: Option<Ending>,
}

#[derive(Default)]
struct Welcome {
    map: String,
    levels: Vec<ServerLevel>,
    /// The server has loaded or unloaded a level since this client last looked for some to build.
    has_level_news: bool,
    /// The fields that a server of a later build lacks, by the indices of the type and the field.
    removed_fields: Vec<(u32, u32)>,
}

/// What the server is yet to be told in this map.
#[derive(Default)]
struct Owed {
    /// `Ready` is owed while the notice is given and not answered.
    notice: TravelNotice,
    /// The calls that `Ready` must come behind have been queued.
    has_marked_channels: bool,
    /// `Settled` is owed once every carried copy is accounted for.
    settled: bool,
    /// The list of guests has changed.
    guests: bool,
    /// Game code may have unloaded a level.
    unloads: bool,
}

type Handled = Result<(), DisconnectReason>;

fn new_connection(setup: &Setup, now: Duration) -> Connection {
    let mut connection = Connection::new(now, setup.bandwidth);
    connection.set_reassembly_limits(End::Server, &setup.limits, setup.channel_count());
    connection
}

impl ServerLink {
    pub(crate) fn new(setup: &Setup, now: Duration) -> Self {
        let rates = Rates::of(End::Server, &setup.limits);
        Self {
            connection: new_connection(setup, now).with_timeout(setup.timeout),
            next: None,
            receive_limiter: ReceiveLimiter::new(
                End::Server,
                rates,
                setup.timeout,
                MAX_PACKET_BYTES,
            ),
            last_receive: now,
            unreliable_calls: TokenBucket::of_sender(Rates::BEFORE_LOGIN.calls, 1),
            replicator: ClientReplicator::within(&setup.limits),
            stage: ClientStage::New,
            has_told_schema: false,
            credentials: Credentials::default(),
            welcome: Welcome::default(),
            held: HeldCalls::default(),
            owed: Owed::default(),
            ending: None,
        }
    }

    pub(super) fn is_playing(&self) -> bool {
        self.stage == ClientStage::Playing
    }

    pub(crate) fn handle_datagram(
        &mut self,
        setup: &Setup,
        world: &mut World,
        now: Duration,
        datagram: &[u8],
    ) {
        if self.ending.is_some() {
            return;
        }
        let receive_time = ReceiveTime { now, gap: now.saturating_sub(self.last_receive) };
        let admitted = self.receive_limiter.admit(receive_time, datagram.len());
        if admitted != Ok(true) {
            self.ending = admitted.err().map(|limit| Ending::Here(limit.into()));
            return;
        }
        let epoch = Epoch::of(datagram);
        let newest = self.next.as_deref_mut().unwrap_or(&mut self.connection);
        if let Some(epoch) = epoch.filter(|epoch| epoch.is_after(newest.epoch)) {
            self.next = Some(Box::new(new_connection(setup, now).inheriting_from(newest, epoch)));
        }
        let (connection, takes_state) = match &mut self.next {
            Some(next) if Some(next.epoch) == epoch => (&mut **next, false),
            _ => (&mut self.connection, self.stage == ClientStage::Playing),
        };
        let received = connection.receive(now, datagram, &mut |payload| match takes_state {
            true => self.replicator.apply(world, payload),
            false => Err(OUT_OF_TURN),
        });
        self.ending = match received {
            Ok(farewell) => farewell.map(|farewell| Ending::There(farewell::read(farewell))),
            Err(error) => Some(Ending::Here(error.into())),
        };
    }

    /// Runs what has arrived, answers the handshake, and loads what is due.
    pub(super) fn dispatch(
        &mut self,
        setup: &Setup,
        world: &mut World,
        map_state: &mut MapState,
    ) -> Handled {
        if self.stage == ClientStage::New {
            self.send_hello(setup, world);
        }
        self.run_messages(setup, world, map_state)?;
        if let Some(next) = self.next.take() {
            self.replicator.run_all_unshown(world)?;
            self.leave_calls_behind(world);
            self.connection = *next;
            self.stage.advance(ClientEvent::EpochChanged);
            self.run_messages(setup, world, map_state)?;
        }
        let most_buffered = setup.limits.reliable_queue_bytes + 2 * MAX_VALUE_BYTES;
        let buffered = |channel| self.connection.channel(channel).incoming.buffered();
        if self.connection.channels().any(|channel| buffered(channel) > most_buffered) {
            return Err(Limit::ReliableQueueBytes.into());
        }
        if let Some(provider) = setup.credentials.as_deref().filter(|_| self.ending.is_none()) {
            self.credentials.poll(provider, world, &mut self.connection, self.last_receive)?;
        }
        world.clear_progress();
        self.replicator.sent_calls.report_progress(world, &self.connection, None, None);
        match self.stage {
            ClientStage::Loading if self.ending.is_none() => self.load(setup, world, map_state)?,
            ClientStage::Playing => {
                self.build_levels(world, false);
                world.player_list_mut().set_server_ping(Some(self.connection.rtt.get()));
                let sent = self.connection.traffic.packets_sent;
                world.instance_mut().uplink =
                    PacketCounts { sent, lost: self.connection.sent.lost };
                if world.player_list().all().len() > 1 {
                    world.player_list_mut().sort_by_local_index();
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Warns of calls that the server may never run, as it has left the map. It waited for the
    /// calls before an answer to its notice, and those behind the answer have had their warning.
    fn leave_calls_behind(&mut self, world: &World) {
        let has_answered = self.owed.notice == TravelNotice::Answered;
        let sent_calls = std::mem::take(&mut self.replicator.sent_calls);
        if !has_answered {
            sent_calls.warn_if_unconfirmed(world, &self.connection);
        }
    }

    pub(crate) fn close(mut self, world: &World, ending: &Ending, now: Duration) -> Closing {
        if matches!(ending, Ending::There(DisconnectReason::Travelling)) {
            self.leave_calls_behind(world);
        }
        self.held.discard(world);
        Closing::new(world, None, self.connection, self.replicator.sent_calls, ending, now)
    }

    /// The transport is about to go, with no time for what is still on its way.
    pub(crate) fn abandon(&mut self, world: &World) {
        self.held.discard(world);
        self.replicator.sent_calls.warn_if_unconfirmed(world, &self.connection);
    }

    /// Queues this frame's calls, and behind them what the server is owed.
    pub(super) fn queue(&mut self, setup: &Setup, world: &World, now: Duration) -> Handled {
        let Self { connection, owed, welcome, .. } = self;
        match self.stage {
            ClientStage::New => return Ok(()),
            // These are the old map's calls, which the server has left.
            ClientStage::BetweenMaps => {
                world.warn_of_calls_behind_travel();
                for call in &world.outbox().calls {
                    world.fail_request(call, CallError::MapEnded);
                }
                return Ok(());
            }
            ClientStage::Waiting | ClientStage::Loading => {
                let outbox = &*world.outbox();
                let mut calls = outbox.calls.iter();
                return calls.try_for_each(|call| {
                    self.held.hold(call, world.schema(), outbox, setup.limits.reliable_queue_bytes)
                });
            }
            ClientStage::Playing => {
                if owed.notice == TravelNotice::Answered {
                    world.warn_of_calls_behind_travel();
                }
                let reliable = setup.limits.reliable_queue_bytes;
                let unreliable = &mut self.unreliable_calls;
                unreliable.refill_at(now);
                self.replicator.queue_calls(world, connection, reliable, unreliable)?
            }
        }
        if std::mem::take(&mut owed.unloads) {
            welcome.ask_to_unload(world, connection);
        }
        owed.guests |= world.player_list().is_split_screen_changed();
        // Only the newest list matters, so none is queued behind a backlog.
        if owed.guests && connection.reliable.outgoing.unacked() < setup.limits.reliable_queue_bytes
        {
            let guests = world
                .player_list()
                .split_screen()
                .iter()
                .map(|(index, options)| (*index, options.to_string()));
            Control::Guests { guests: guests.collect() }.send(connection);
            owed.guests = false;
        }
        if owed.settled && !self.replicator.awaits_carried() {
            Control::Settled {}.send(connection);
            owed.settled = false;
        }
        if owed.notice == TravelNotice::Given {
            if !std::mem::replace(&mut owed.has_marked_channels, true) {
                connection.mark_channels();
            }
            if connection.has_delivered_marked() {
                Control::Ready {}.send(connection);
                owed.notice.answer();
            }
        }
        Ok(())
    }
}
