//! A bevy_replicon server and its clients. It has no transport of its own, so its messages travel
//! as they are: it pays for no packet headers, and for no resending on its reliable channels.

use std::time::Duration;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy_replicon::bytes::Bytes;
use bevy_replicon::prelude::*;
use bevy_replicon::server::visibility::filters_mask::FilterBit;
use bevy_replicon::server::visibility::registry::FilterRegistry;
use bevy_replicon::shared::replication::registry::ReplicationRegistry;
use bevy_replicon::shared::replication::visibility::FilterScope;
use netcore_harness::{Cost, FRAME, Workload};

use crate::bevy_game;
use crate::wire::{Way, Wires};

/// What replicon's own tests give a client.
const MAX_MESSAGE_LEN: usize = 1200;

/// A message, after the number of its channel.
type Packet = (usize, Bytes);

pub struct Machines {
    pub server: App,
    pub clients: Vec<App>,
    /// Each client's entity on the server, and the reverse.
    connections: Vec<Entity>,
    client_of: EntityHashMap<usize>,
    channels: RepliconChannels,
    pub wires: Wires<Packet>,
}

/// Gives a bit with which `ClientVisibility::set` hides an entity, or some of its components.
pub fn register_scope<S: FilterScope>(world: &mut World) -> FilterBit {
    world.resource_scope(|world, mut filters: Mut<FilterRegistry>| {
        world.resource_scope(|world, mut registry: Mut<ReplicationRegistry>| {
            filters.register_scope::<S>(world, &mut registry, ScopeLifetime::WhileVisible)
        })
    })
}

fn app(plugins: impl PluginGroup, set_up: fn(&mut App)) -> App {
    let mut app = bevy_game::app(FRAME);
    app.add_plugins(plugins);
    set_up(&mut app);
    app.finish();
    app
}

fn send(way: &mut Way<Packet>, now: Duration, channels: &[Channel], packet: Packet) {
    match channels[packet.0] {
        Channel::Unreliable => way.send(now, packet),
        Channel::Unordered | Channel::Ordered => way.send_reliably(now, packet),
    }
}

impl Machines {
    pub fn start(workload: Workload, set_up: fn(&mut App)) -> Self {
        let plugins = RepliconPlugins.build().set(ServerPlugin::new(PostUpdate));
        let mut server =
            app(plugins.disable::<ClientPlugin>().disable::<ClientMessagePlugin>(), set_up);
        server.world_mut().resource_mut::<NextState<ServerState>>().set(ServerState::Running);
        Self {
            channels: server.world().resource::<RepliconChannels>().clone(),
            server,
            clients: Vec::new(),
            connections: Vec::new(),
            client_of: EntityHashMap::new(),
            wires: Wires::new(workload),
        }
    }

    /// Returns the client's entity on the server.
    pub fn connect(&mut self, set_up: fn(&mut App)) -> Entity {
        let plugins = RepliconPlugins.build();
        let mut client =
            app(plugins.disable::<ServerPlugin>().disable::<ServerMessagePlugin>(), set_up);
        // Bevy builds its schedules in the first update, which is no part of a join.
        client.update();
        client.world_mut().resource_mut::<NextState<ClientState>>().set(ClientState::Connected);
        let connection = ConnectedClient { max_size: MAX_MESSAGE_LEN };
        let connection = self.server.world_mut().spawn(connection).id();
        self.client_of.insert(connection, self.clients.len());
        self.connections.push(connection);
        self.clients.push(client);
        self.wires.add_client();
        connection
    }

    pub fn are_all_connected(&self) -> bool {
        let world = self.server.world();
        self.connections.iter().all(|&client| world.get::<AuthorizedClient>(client).is_some())
    }

    /// Runs a frame on the server, which `write` is part of, and then one on each client.
    pub fn tick(&mut self, cost: &mut Cost, write: impl FnOnce(&mut World)) {
        let now = self.wires.advance();
        let arrived = self.wires.to_server.iter_mut().map(|way| way.arrived(now).collect());
        let mut arrived: Vec<Vec<Packet>> = arrived.collect();
        cost.server.add(|| {
            let mut messages = self.server.world_mut().resource_mut::<ServerMessages>();
            for (packets, &connection) in arrived.iter_mut().zip(&self.connections) {
                for (channel, message) in packets.drain(..) {
                    messages.insert_received(connection, channel, message);
                }
            }
            write(self.server.world_mut());
            self.server.update();
        });
        let mut messages = self.server.world_mut().resource_mut::<ServerMessages>();
        for (connection, channel, message) in messages.drain_sent() {
            let client = self.client_of[&connection];
            self.wires.count(client, message.len());
            let way = &mut self.wires.to_client[client];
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
}
