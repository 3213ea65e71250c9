//! A client's open connection, and its half of the handshake.

use std::time::Duration;

use super::closing::Ending;
use super::farewell;
use super::handshake::{Control, OUT_OF_TURN, PROTOCOL};
use super::held_calls::HeldCalls;
use super::map::Loading;
use super::scene::Scene;
use super::setup::Setup;
use crate::connection::{Connection, Epoch, MAX_PACKET_BYTES, Pace};
use crate::limits::{Allowance, Beat, End, Inflow, Limit, Rates};
use crate::replication::{Mirroring, Tick, level_fingerprint};
use crate::schema::Checksum;
use crate::wire::{DecodeError, MAX_VALUE_BYTES, NetId};
use crate::world::{DisconnectReason, LevelIndex, ReconnectToken, Travel, TravelError, World};

/// The most memory that the control messages of one frame may decode to.
const CONTROL_MEMORY: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// It has yet to say hello.
    New,
    /// The server has left the map, and has yet to say what is carried.
    Crossing,
    Waiting,
    Loading,
    Playing,
}

pub(super) struct Uplink {
    pub(super) connection: Connection,
    /// That of a later map. It takes over when what this one has brought has run.
    next: Option<Box<Connection>>,
    inflow: Inflow,
    pub(super) last_receive: Duration,
    /// How many the server takes.
    unreliable_calls: Allowance,
    mirroring: Mirroring,
    stage: Stage,
    has_told_schema: bool,
    welcome: Welcome,
    held: HeldCalls,
    owed: Owed,
    pub(super) ending: Option<Ending>,
}

#[derive(Default)]
struct Welcome {
    map: String,
    /// The first id of each level.
    levels: Vec<NetId>,
}

/// What the server is yet to be told in this map.
#[derive(Default)]
struct Owed {
    /// `None` until it says that it is leaving, which is answered once.
    ready: Option<bool>,
    settled: bool,
    party: bool,
}

type Handled = Result<(), DisconnectReason>;

fn new_connection(setup: &Setup, now: Duration) -> Connection {
    let mut connection = Connection::new(now, setup.bandwidth);
    connection.reassemble_from(End::Server, &setup.limits);
    connection
}

impl Uplink {
    pub(super) fn new(setup: &Setup, now: Duration) -> Self {
        let (next, welcome, held, owed, ending) = Default::default();
        let rates = Rates::of(End::Server, &setup.limits);
        Self {
            connection: new_connection(setup, now).outliving(setup.timeout),
            next,
            inflow: Inflow::new(End::Server, rates, setup.timeout, MAX_PACKET_BYTES),
            last_receive: now,
            unreliable_calls: Allowance::of_sender(Rates::STRANGER.calls, 1),
            mirroring: Mirroring::within(&setup.limits),
            stage: Stage::New,
            has_told_schema: false,
            welcome,
            held,
            owed,
            ending,
        }
    }

    pub(super) fn is_playing(&self) -> bool {
        self.stage == Stage::Playing
    }

    pub(super) fn handle_datagram(
        &mut self,
        setup: &Setup,
        world: &mut World,
        now: Duration,
        datagram: &[u8],
    ) {
        if self.ending.is_some() {
            return;
        }
        let beat = Beat { now, gap: now.saturating_sub(self.last_receive) };
        let admitted = self.inflow.admit(beat, datagram.len());
        if admitted != Ok(true) {
            self.ending = admitted.err().map(|limit| Ending::Here(limit.into()));
            return;
        }
        let epoch = Epoch::of(datagram);
        let newest = self.next.as_deref_mut().unwrap_or(&mut self.connection);
        if let Some(epoch) = epoch.filter(|epoch| epoch.is_after(newest.epoch)) {
            self.next = Some(Box::new(new_connection(setup, now).succeeding(newest, epoch)));
        }
        let (connection, takes_state) = match &mut self.next {
            Some(next) if Some(next.epoch) == epoch => (&mut **next, false),
            _ => (&mut self.connection, self.stage == Stage::Playing),
        };
        let received = connection.receive(now, datagram, &mut |payload| match takes_state {
            true => self.mirroring.apply(world, payload),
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
        scene: &mut Scene,
    ) -> Handled {
        if self.stage == Stage::New {
            self.greet(setup, world);
        }
        self.run_messages(setup, world, scene)?;
        if let Some(next) = self.next.take() {
            (self.connection, self.stage) = (*next, Stage::Crossing);
            self.run_messages(setup, world, scene)?;
        }
        if self.connection.reliable.incoming.buffered()
            > setup.limits.reliable_queue_bytes + 2 * MAX_VALUE_BYTES
        {
            return Err(Limit::ReliableQueueBytes.into());
        }
        match self.stage {
            Stage::Loading if self.ending.is_none() => self.load(setup, world, scene)?,
            Stage::Playing => {
                self.build_levels(world, false);
                world.seats.ping = Some(self.connection.rtt.get());
                if world.players.list.len() > 1 {
                    world.sort_local_players();
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn greet(&mut self, setup: &Setup, world: &World) {
        let checksum = Checksum::of_lines(&setup.agreement(world)).0;
        Control::Hello { protocol: PROTOCOL, checksum }.send(&mut self.connection);
        Control::Apply {
            options: world.options().to_string(),
            token: world.reconnect_token().map(|token| token.0),
            players: world.seats.party.len() as u8 + 1,
            rates: Rates::of(End::Server, &setup.limits).to_wire(),
            reliable_queue: setup.limits.reliable_queue_bytes as u32,
        }
        .send(&mut self.connection);
        self.stage = Stage::Waiting;
    }

    fn run_messages(&mut self, setup: &Setup, world: &mut World, scene: &mut Scene) -> Handled {
        let (mut controls, mut memory) = (Vec::new(), CONTROL_MEMORY);
        self.mirroring.dispatch(world, &mut self.connection, &mut |message| {
            controls.push(Control::read(message, &mut memory)?);
            Ok(())
        })?;
        controls
            .into_iter()
            .try_for_each(|control| self.handle_control(setup, world, scene, control))
    }

    fn handle_control(
        &mut self,
        setup: &Setup,
        world: &mut World,
        scene: &mut Scene,
        control: Control,
    ) -> Handled {
        match (control, self.stage) {
            (Control::WantSchema {}, Stage::Waiting) if !self.has_told_schema => {
                self.has_told_schema = true;
                Control::Schema { lines: setup.agreement(world) }.send(&mut self.connection);
            }
            (Control::Welcome { map, tick, rates, levels }, Stage::Waiting)
                if setup.has_map(&map) =>
            {
                if !scene.is_open() {
                    scene.head_for(setup, world, &map);
                }
                if levels.len() != world.catalog.levels.len() {
                    return Err(DecodeError::Invalid("the list of levels").into());
                }
                let rates = Rates::from_wire(rates);
                self.connection.pace = Pace::new(rates);
                self.unreliable_calls = Allowance::of_sender(rates.calls, 1);
                (self.mirroring.tick, self.stage) = (Tick(tick), Stage::Loading);
                self.welcome = Welcome { map, levels };
            }
            (Control::Seats { token, seats }, Stage::Playing) if seats.len() <= u8::MAX.into() => {
                world.hold_token(ReconnectToken(token));
                world.take_seats(&seats);
            }
            (Control::Unseated { index, reason }, Stage::Playing) => {
                world.drop_from_party(index);
                world.fail_travel(TravelError::PlayerRefused(farewell::read_close(&reason)));
            }
            (Control::SendOff { url, is_relative }, _) => {
                world.obey_send_off(&Travel { is_relative, ..Travel::to(url) });
            }
            (Control::Leaving { map }, Stage::Playing) if setup.has_map(&map) => {
                world.journey.destination = Some(map);
                self.owed.ready.get_or_insert(true);
            }
            (Control::Transit { map, carried }, Stage::Crossing) if setup.has_map(&map) => {
                match &carried {
                    Some(copies) => scene.leave_seamlessly(setup, world, copies),
                    None => scene.leave(setup, world),
                }
                scene.head_for(setup, world, &map);
                self.mirroring.carry_over(world, &setup.limits);
                self.held = HeldCalls::default();
                self.owed =
                    Owed { ready: None, settled: carried.is_some(), party: carried.is_some() };
                self.stage = Stage::Waiting;
                if carried.is_some() {
                    scene.start_transition(setup, world);
                }
            }
            (Control::Gone { actors }, Stage::Playing) => {
                actors.into_iter().for_each(|actor| self.mirroring.disown(world, actor));
            }
            _ => return Err(OUT_OF_TURN.into()),
        }
        Ok(())
    }

    fn load(&mut self, setup: &Setup, world: &mut World, scene: &mut Scene) -> Handled {
        match scene.load(setup, world) {
            Loading::Pending => return Ok(()),
            Loading::Failed(cause) => return Err(DisconnectReason::LoadFailed(cause)),
            Loading::Done => self.stage = Stage::Playing,
        }
        let has_started = scene.is_open();
        if !has_started {
            scene.open(setup, world, &self.welcome.map);
        }
        self.held.release(world);
        self.build_levels(world, true);
        if !has_started {
            scene.run_start_hooks(setup, world);
        }
        self.owed.party |= !world.seats.party.is_empty();
        Ok(())
    }

    fn build_levels(&mut self, world: &mut World, is_joining: bool) {
        let mut levels = Vec::new();
        for (index, &first) in self.welcome.levels.iter().enumerate() {
            let level = LevelIndex(index as u16);
            if world.levels.is_requested(level)
                || (is_joining && !world.catalog.levels[index].streamed)
            {
                let actors = world.build_level(level, first, None);
                levels.push((level.0, level_fingerprint(world, &actors).0));
                self.mirroring.adopt_level(world, &actors);
            }
        }
        if is_joining || !levels.is_empty() {
            self.connection.excuse_silence();
            Control::Loaded { levels }.send(&mut self.connection);
            self.mirroring.announce_updates(world);
        }
    }

    /// Queues this frame's calls, and behind them what the server is owed.
    pub(super) fn queue(&mut self, setup: &Setup, world: &World, now: Duration) -> Handled {
        let Self { connection, owed, .. } = self;
        match self.stage {
            // These are the old map's calls, which the server has left.
            Stage::New | Stage::Crossing => return Ok(()),
            Stage::Waiting | Stage::Loading => {
                let outbox = &*world.outbox.borrow();
                let mut calls = outbox.calls.iter();
                return calls.try_for_each(|call| {
                    self.held.hold(
                        call,
                        (world.schema(), outbox),
                        setup.limits.reliable_queue_bytes,
                    )
                });
            }
            Stage::Playing => {
                let (reliable, unreliable) =
                    (setup.limits.reliable_queue_bytes, &mut self.unreliable_calls);
                unreliable.refill_at(now);
                self.mirroring.queue_calls(world, connection, reliable, unreliable)?
            }
        }
        owed.party |= world.seats.is_party_changed;
        // Only the newest list matters, so none is queued behind a backlog.
        if owed.party && connection.reliable.outgoing.unacked() < setup.limits.reliable_queue_bytes
        {
            let guests =
                world.seats.party.iter().map(|(index, options)| (*index, options.to_string()));
            Control::Party { guests: guests.collect() }.send(connection);
            owed.party = false;
        }
        if owed.settled && !self.mirroring.awaits_carried() {
            Control::Settled {}.send(connection);
            owed.settled = false;
        }
        if owed.ready == Some(true) {
            Control::Ready {}.send(connection);
            owed.ready = Some(false);
        }
        Ok(())
    }
}
