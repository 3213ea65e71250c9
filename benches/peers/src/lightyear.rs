//! lightyear, over raw links: with its own packets and acks, and with no encryption, prediction,
//! interpolation or bandwidth cap.

use std::net::{Ipv4Addr, SocketAddr};

use bevy::prelude::*;
use lightyear::link::{SendPayload, recv_payload_from_bytes};
use lightyear::prelude::client::{ClientPlugins, RawClient};
use lightyear::prelude::server::{RawServer, ServerPlugins};
use lightyear::prelude::*;
use mock_instant::global::MockClock;
use netcore_harness::{Cost, FRAME, Job, Library, Tally, Unit, Writes};

use crate::bevy_game::{self, Health, Identity, Pose, Report, Reports};
use crate::sight::{Crossing, Sight};
use crate::wire::Wires;

/// An ack covers 33 packets, and lightyear sends the rest of a larger burst again and again. So a
/// world that all see is filled in steps, and the set-up leaves no such backlog.
const SPAWNS_PER_TICK: usize = 500;

struct ReportChannel;

pub struct Lightyear {
    job: Job,
    server: App,
    listener: Entity,
    /// Each with the entity of its link.
    clients: Vec<(App, Entity)>,
    /// Each client's link on the server.
    connections: Vec<Entity>,
    entities: Vec<Entity>,
    wires: Wires<SendPayload>,
    sight: Sight,
}

fn app(plugins: impl PluginGroup) -> App {
    let mut app = bevy_game::app();
    app.add_plugins(plugins);
    app.component::<Pose>().replicate();
    app.component::<Health>().replicate();
    app.component::<Identity>().replicate_once();
    app.register_message::<Report>().add_direction(NetworkDirection::ClientToServer);
    let mode = ChannelMode::OrderedReliable(ReliableSettings::default());
    app.add_channel::<ReportChannel>(ChannelSettings { mode, ..default() })
        .add_direction(NetworkDirection::ClientToServer);
    app
}

fn take_reports(receivers: Query<&mut MessageReceiver<Report>>, mut tally: ResMut<Reports>) {
    for mut receiver in receivers {
        receiver.receive().for_each(|report| tally.0.add(report.at.into(), report.number));
    }
}

fn link(app: &mut App, entity: Entity) -> &mut Link {
    app.world_mut().get_mut::<Link>(entity).expect("no link is closed").into_inner()
}

impl Lightyear {
    fn show(&mut self, crossings: impl IntoIterator<Item = Crossing>) {
        let world = self.server.world_mut();
        for Crossing { client, unit, is_visible } in crossings {
            if is_visible {
                world.gain_visibility(self.entities[unit], self.connections[client]);
            } else {
                world.lose_visibility(self.entities[unit], self.connections[client]);
            }
        }
    }
}

impl Library for Lightyear {
    fn start(job: &Job) -> Self {
        let mut server = app(ServerPlugins { tick_duration: FRAME });
        server.add_systems(Update, take_reports).finish();
        server.cleanup();
        let listener = server.world_mut().spawn(RawServer).insert(Linked).id();
        server.update();
        Self {
            job: *job,
            server,
            listener,
            clients: Vec::new(),
            connections: Vec::new(),
            entities: Vec::new(),
            wires: Wires::new(job.workload),
            sight: Sight::default(),
        }
    }

    fn connect(&mut self) {
        // It only names the client: no socket is opened.
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, 1 + self.clients.len() as u16));
        let mut client = app(ClientPlugins { tick_duration: FRAME });
        client.finish();
        client.cleanup();
        // Bevy builds its schedules in the first update, which is no part of a join.
        client.update();
        let uplink = (RawClient, LocalAddr(address), ReplicationReceiver);
        let uplink = client.world_mut().spawn(uplink).insert(Linked).id();
        self.clients.push((client, uplink));

        let of_server = LinkOf { server: self.listener };
        let connection = (of_server, Link::default(), PeerAddr(address), ReplicationSender);
        self.connections.push(self.server.world_mut().spawn(connection).insert(Linked).id());
        self.wires.add_client();
    }

    fn are_all_connected(&mut self) -> bool {
        let is_connected = |app: &App, link| app.world().get::<Connected>(link).is_some();
        self.connections.iter().all(|&connection| is_connected(&self.server, connection))
            && self.clients.iter().all(|(client, uplink)| is_connected(client, *uplink))
    }

    fn spawn(&mut self, units: &[Unit]) {
        let is_seen_by_all = !self.job.workload.has_players();
        for batch in units.chunks(SPAWNS_PER_TICK) {
            for unit in batch {
                let to_all = Replicate::to_clients(NetworkTarget::All);
                let entity = self.server.world_mut().spawn((to_all, bevy_game::components(unit)));
                self.entities.push(entity.id());
            }
            if is_seen_by_all {
                self.rest();
            }
        }
        let mut sight = Sight::new(&self.job, units);
        sight.update(&[]);
        self.show(sight.hidden());
        self.sight = sight;
    }

    fn tick(&mut self, writes: &Writes, cost: &mut Cost) {
        let (now, crossings) = (self.wires.advance(), self.sight.update(&writes.walks));
        MockClock::advance(FRAME);
        for call in &writes.calls {
            let (client, uplink) = &mut self.clients[call.client];
            let sender = client.world_mut().get_mut::<MessageSender<Report>>(*uplink);
            let report = Report { at: call.at.into(), number: call.number };
            sender.expect("every client has one").send::<ReportChannel>(report);
        }

        for (way, &connection) in self.wires.to_server.iter_mut().zip(&self.connections) {
            let inbox = &mut link(&mut self.server, connection).recv;
            way.arrived(now).for_each(|packet| inbox.push_raw(recv_payload_from_bytes(packet)));
        }
        cost.server.add(|| {
            bevy_game::write(self.server.world_mut(), &self.entities, writes);
            self.show(crossings);
            self.server.update();
        });
        for (way, &connection) in self.wires.to_client.iter_mut().zip(&self.connections) {
            for packet in link(&mut self.server, connection).send.drain() {
                self.wires.bytes_to_clients += packet.len() as u64;
                way.send(now, copy_out(&packet));
            }
        }

        for (index, (client, uplink)) in self.clients.iter_mut().enumerate() {
            for packet in self.wires.to_client[index].arrived(now) {
                link(client, *uplink).recv.push_raw(recv_payload_from_bytes(packet));
            }
            cost.clients.add(|| client.update());
            for packet in link(client, *uplink).send.drain() {
                self.wires.to_server[index].send(now, copy_out(&packet));
            }
        }
    }

    fn count(&mut self, client: usize) -> usize {
        bevy_game::count(&mut self.clients[client].0)
    }

    fn view(&mut self, client: usize) -> Vec<Unit> {
        bevy_game::view(&mut self.clients[client].0)
    }

    fn calls(&mut self) -> Tally {
        self.server.world().resource::<Reports>().0
    }

    fn bytes_sent(&self) -> u64 {
        self.wires.bytes_to_clients
    }
}

/// As a socket does, so that the sender has its buffer back at once.
fn copy_out(packet: &[u8]) -> SendPayload {
    SendPayload::copy_from_slice(packet)
}
