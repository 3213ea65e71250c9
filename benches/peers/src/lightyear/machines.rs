//! A lightyear server and its clients, over raw links: with its own packets and acks, and with no
//! encryption or bandwidth cap.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use bevy::prelude::*;
use lightyear::link::{SendPayload, recv_payload_from_bytes};
use lightyear::prelude::client::{ClientPlugins, RawClient};
use lightyear::prelude::server::{RawServer, ServerPlugins};
use lightyear::prelude::*;
use mock_instant::global::MockClock;
use netcore_harness::{Cost, Workload};

use crate::bevy_game;
use crate::wire::Wires;

pub struct Machines {
    pub server: App,
    listener: Entity,
    /// Each with the entity of its link.
    pub clients: Vec<(App, Entity)>,
    /// Each client's link on the server.
    connections: Vec<Entity>,
    pub wires: Wires<SendPayload>,
}

fn app(plugins: impl PluginGroup, frame: Duration, set_up: fn(&mut App)) -> App {
    let mut app = bevy_game::app(frame);
    app.add_plugins(plugins);
    // With the feature `prediction`, a client that predicts nothing would panic for the lack of it.
    app.init_resource::<LastConfirmedInput>();
    set_up(&mut app);
    app.finish();
    app.cleanup();
    app
}

fn link(app: &mut App, entity: Entity) -> &mut Link {
    app.world_mut().get_mut::<Link>(entity).expect("no link is closed").into_inner()
}

/// As a socket does, so that the sender has its buffer back at once.
fn copy_out(packet: &[u8]) -> SendPayload {
    SendPayload::copy_from_slice(packet)
}

impl Machines {
    pub fn start(workload: Workload, set_up: fn(&mut App)) -> Self {
        Self::start_on(Wires::new(workload), set_up)
    }

    pub fn start_on(wires: Wires<SendPayload>, set_up: fn(&mut App)) -> Self {
        let mut server = app(ServerPlugins { tick_duration: wires.frame }, wires.frame, set_up);
        let listener = server.world_mut().spawn(RawServer).insert(Linked).id();
        server.update();
        Self { server, listener, clients: Vec::new(), connections: Vec::new(), wires }
    }

    /// Returns the client's link on the server.
    pub fn connect(&mut self, set_up: fn(&mut App)) -> Entity {
        // It only names the client: no socket is opened.
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, 1 + self.clients.len() as u16));
        let frame = self.wires.frame;
        let mut client = app(ClientPlugins { tick_duration: frame }, frame, set_up);
        // Bevy builds its schedules in the first update, which is no part of a join.
        client.update();
        let uplink = (RawClient, LocalAddr(address), ReplicationReceiver);
        let uplink = client.world_mut().spawn(uplink).insert(Linked).id();
        self.clients.push((client, uplink));

        let of_server = LinkOf { server: self.listener };
        let connection = (of_server, Link::default(), PeerAddr(address), ReplicationSender);
        let connection = self.server.world_mut().spawn(connection).insert(Linked).id();
        self.connections.push(connection);
        self.wires.add_client();
        connection
    }

    pub fn are_all_connected(&self) -> bool {
        let is_connected = |app: &App, link| app.world().get::<Connected>(link).is_some();
        self.connections.iter().all(|&connection| is_connected(&self.server, connection))
            && self.clients.iter().all(|(client, uplink)| is_connected(client, *uplink))
    }

    /// Runs a frame on the server, which `write` is part of, and then one on each client.
    pub fn tick(&mut self, cost: &mut Cost, write: impl FnOnce(&mut World)) {
        let now = self.wires.advance();
        MockClock::advance(self.wires.frame);

        for (way, &connection) in self.wires.to_server.iter_mut().zip(&self.connections) {
            let inbox = &mut link(&mut self.server, connection).recv;
            way.arrived(now).for_each(|packet| inbox.push_raw(recv_payload_from_bytes(packet)));
        }
        cost.server.add(|| {
            write(self.server.world_mut());
            self.server.update();
        });
        for (client, &connection) in self.connections.iter().enumerate() {
            for packet in link(&mut self.server, connection).send.drain() {
                self.wires.count(client, packet.len());
                self.wires.to_client[client].send(now, copy_out(&packet));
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
}
