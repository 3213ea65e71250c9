//! bevy_replicon. It has no transport of its own, so its messages travel as they are: it pays for
//! no packet headers, and for no resending on its reliable channels.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy_replicon::bytes::Bytes;
use bevy_replicon::prelude::*;
use bevy_replicon::server::visibility::client_visibility::ClientVisibility;
use bevy_replicon::server::visibility::filters_mask::FilterBit;
use bevy_replicon::server::visibility::registry::FilterRegistry;
use bevy_replicon::shared::replication::registry::ReplicationRegistry;
use netcore_harness::{Cost, Job, Library, Tally, Unit, Writes};

use crate::bevy_game::{self, Health, Identity, Pose, Report, Reports};
use crate::sight::{Crossing, Sight};
use crate::wire::{Way, Wires};

/// What replicon's own tests give a client.
const MAX_MESSAGE_LEN: usize = 1200;

/// A message, after the number of its channel.
type Packet = (usize, Bytes);

pub struct Replicon {
    job: Job,
    server: App,
    clients: Vec<App>,
    /// Each client's entity on the server, and the reverse.
    connections: Vec<Entity>,
    client_of: EntityHashMap<usize>,
    entities: Vec<Entity>,
    channels: RepliconChannels,
    wires: Wires<Packet>,
    sight: Sight,
    in_view: FilterBit,
}

fn app(plugins: impl PluginGroup) -> App {
    let mut app = bevy_game::app();
    app.add_plugins(plugins)
        .replicate::<Pose>()
        .replicate::<Health>()
        .replicate_once::<Identity>()
        .add_client_message::<Report>(Channel::Ordered);
    app
}

fn take_reports(mut reports: MessageReader<FromClient<Report>>, mut tally: ResMut<Reports>) {
    reports.read().for_each(|report| tally.0.add(report.at.into(), report.number));
}

fn send(way: &mut Way<Packet>, now: std::time::Duration, channels: &[Channel], packet: Packet) {
    match channels[packet.0] {
        Channel::Unreliable => way.send(now, packet),
        Channel::Unordered | Channel::Ordered => way.send_reliably(now, packet),
    }
}

impl Replicon {
    fn show(&mut self, crossings: impl IntoIterator<Item = Crossing>) {
        for Crossing { client, unit, is_visible } in crossings {
            let visibility =
                self.server.world_mut().get_mut::<ClientVisibility>(self.connections[client]);
            visibility.expect("it has joined").set(self.entities[unit], self.in_view, is_visible);
        }
    }
}

impl Library for Replicon {
    fn start(job: &Job) -> Self {
        let plugins = RepliconPlugins.build().set(ServerPlugin::new(PostUpdate));
        let mut server = app(plugins.disable::<ClientPlugin>().disable::<ClientMessagePlugin>());
        server.add_systems(Update, take_reports).finish();
        let world = server.world_mut();
        world.resource_mut::<NextState<ServerState>>().set(ServerState::Running);
        let in_view = world.resource_scope(|world, mut filters: Mut<FilterRegistry>| {
            world.resource_scope(|world, mut registry: Mut<ReplicationRegistry>| {
                filters.register_scope::<Entity>(world, &mut registry, ScopeLifetime::WhileVisible)
            })
        });
        Self {
            job: *job,
            channels: world.resource::<RepliconChannels>().clone(),
            server,
            clients: Vec::new(),
            connections: Vec::new(),
            client_of: EntityHashMap::new(),
            entities: Vec::new(),
            wires: Wires::new(job.workload),
            sight: Sight::default(),
            in_view,
        }
    }

    fn connect(&mut self) {
        let plugins = RepliconPlugins.build();
        let mut client = app(plugins.disable::<ServerPlugin>().disable::<ServerMessagePlugin>());
        client.finish();
        // Bevy builds its schedules in the first update, which is no part of a join.
        client.update();
        client.world_mut().resource_mut::<NextState<ClientState>>().set(ClientState::Connected);
        let connection = ConnectedClient { max_size: MAX_MESSAGE_LEN };
        let connection = self.server.world_mut().spawn(connection).id();
        self.client_of.insert(connection, self.clients.len());
        self.connections.push(connection);
        self.clients.push(client);
        self.wires.add_client();
    }

    fn are_all_connected(&mut self) -> bool {
        let world = self.server.world();
        self.connections.iter().all(|&client| world.get::<AuthorizedClient>(client).is_some())
    }

    fn spawn(&mut self, units: &[Unit]) {
        let bundles = units.iter().map(|unit| (Replicated, bevy_game::components(unit)));
        self.entities = self.server.world_mut().spawn_batch(bundles).collect();
        let mut sight = Sight::new(&self.job, units);
        sight.update(&[]);
        self.show(sight.hidden());
        self.sight = sight;
    }

    fn tick(&mut self, writes: &Writes, cost: &mut Cost) {
        let (now, crossings) = (self.wires.advance(), self.sight.update(&writes.walks));
        for call in &writes.calls {
            let report = Report { at: call.at.into(), number: call.number };
            self.clients[call.client].world_mut().write_message(report);
        }

        let arrived = self.wires.to_server.iter_mut().map(|way| way.arrived(now).collect());
        let mut arrived: Vec<Vec<Packet>> = arrived.collect();
        cost.server.add(|| {
            let mut messages = self.server.world_mut().resource_mut::<ServerMessages>();
            for (packets, &connection) in arrived.iter_mut().zip(&self.connections) {
                for (channel, message) in packets.drain(..) {
                    messages.insert_received(connection, channel, message);
                }
            }
            bevy_game::write(self.server.world_mut(), &self.entities, writes);
            self.show(crossings);
            self.server.update();
        });
        let mut messages = self.server.world_mut().resource_mut::<ServerMessages>();
        for (connection, channel, message) in messages.drain_sent() {
            self.wires.bytes_to_clients += message.len() as u64;
            let way = &mut self.wires.to_client[self.client_of[&connection]];
            send(way, now, self.channels.server_channels(), (channel, message));
        }

        for (index, client) in self.clients.iter_mut().enumerate() {
            let mut messages = client.world_mut().resource_mut::<ClientMessages>();
            for (channel, message) in self.wires.to_client[index].arrived(now) {
                messages.insert_received(channel, message);
            }
            cost.clients.add(|| client.update());
            for packet in client.world_mut().resource_mut::<ClientMessages>().drain_sent() {
                let way = &mut self.wires.to_server[index];
                send(way, now, self.channels.client_channels(), packet);
            }
        }
    }

    fn count(&mut self, client: usize) -> usize {
        bevy_game::count(&mut self.clients[client])
    }

    fn view(&mut self, client: usize) -> Vec<Unit> {
        bevy_game::view(&mut self.clients[client])
    }

    fn calls(&mut self) -> Tally {
        self.server.world().resource::<Reports>().0
    }

    fn bytes_sent(&self) -> u64 {
        self.wires.bytes_to_clients
    }
}
