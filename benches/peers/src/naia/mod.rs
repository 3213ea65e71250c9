//! naia, with no engine, on its simulated clock.

mod protocol;
mod socket;
mod world;

use std::time::Duration;

use naia_client::{Client, ClientConfig, JitterBufferType};
use naia_server::{ConnectEvent, MessageEvent, RoomKey, Server, ServerConfig, UserKey};
use naia_shared::{Instant, TestClock};
use netcore_harness::{Cost, Job, Library, Tally, Unit, Writes};

use self::protocol::{Body, Report, ReportChannel, connection_config, protocol};
use self::socket::Socket;
use self::world::World;
use crate::sight::{Crossing, Sight};
use crate::wire::Wires;

/// An ack covers 33 packets, and naia sends again what falls out of it. So a client reads this many
/// at a time, and acknowledges in between.
const PACKETS_PER_ACK: usize = 30;
/// A world is filled in steps, so that the set-up leaves no backlog of resends.
const SPAWNS_PER_TICK: usize = 1_000;
/// naia's pongs all bear the number 0, so its real packet 0 counts as delivered even if it was lost.
/// After this long a ping has used up that number.
const QUIET_TICKS: usize = 60;

struct ClientMachine {
    client: Client<usize>,
    world: World,
    socket: Socket,
    /// The server's key for it, once it has joined.
    user: Option<UserKey>,
}

pub struct Naia {
    job: Job,
    server: Server<usize>,
    world: World,
    socket: Socket,
    /// It holds every entity, and every user who sees all.
    room: RoomKey,
    reports: Tally,
    clients: Vec<ClientMachine>,
    wires: Wires<Vec<u8>>,
    sight: Sight,
}

impl Naia {
    fn run_server_frame(&mut self, writes: &Writes, crossings: Vec<Crossing>) {
        let now = Instant::now();
        self.server.receive_all_packets();
        self.server.process_all_packets(&mut self.world, &now);
        let mut events = self.server.take_world_events();
        for user in events.read::<ConnectEvent>() {
            self.clients[usize::from(self.server.user(&user).address().port())].user = Some(user);
            if !self.job.workload.has_players() {
                self.server.room_mut(&self.room).add_user(&user);
            }
        }
        for (_, report) in events.read::<MessageEvent<ReportChannel, Report>>() {
            self.reports.add(report.at, report.number);
        }
        self.server.take_tick_events(&now);

        self.write(writes);
        for Crossing { client, unit, is_visible } in crossings {
            let user = self.clients[client].user.expect("it has joined");
            let mut scope = self.server.user_scope_mut(&user);
            _ = if is_visible { scope.include(&unit) } else { scope.exclude(&unit) };
        }
        self.server.send_all_packets(&mut self.world);
    }

    fn write(&mut self, writes: &Writes) {
        for walk in &writes.walks {
            let body = self.world.bodies[walk.unit].as_mut().expect("no unit is despawned");
            *body.x += walk.step[0];
            *body.y += walk.step[1];
            // naia sends whatever is written, changed or not.
            if *body.yaw != walk.yaw {
                *body.yaw = walk.yaw;
            }
        }
        for &unit in &writes.hurts {
            let body = self.world.bodies[unit].as_mut().expect("no unit is despawned");
            *body.health = body.health.wrapping_sub(1);
        }
    }
}

impl ClientMachine {
    fn run_frame(&mut self, packets: Vec<Vec<u8>>, cost: &mut Cost) {
        let Self { client, world, socket, .. } = self;
        let mut packets = packets.into_iter().map(|packet| (0, packet)).peekable();
        while packets.peek().is_some() {
            socket.inbox.packets().extend(packets.by_ref().take(PACKETS_PER_ACK));
            cost.clients.add(|| client.receive_all_packets());
        }
        cost.clients.add(|| {
            let now = Instant::now();
            // Each call acknowledges what the one before has read.
            client.receive_all_packets();
            client.take_tick_events(&now);
            client.process_all_packets(&mut *world, &now);
            client.take_world_events();
            client.send_all_packets(world);
        });
    }
}

impl Library for Naia {
    fn start(job: &Job) -> Self {
        TestClock::init(0);
        let connection = connection_config();
        let config = ServerConfig { require_auth: false, connection, ..Default::default() };
        let (mut server, socket) = (Server::new(config, protocol()), Socket::default());
        server.listen(Box::new(socket.clone()) as Box<dyn naia_server::transport::Socket>);
        Self {
            job: *job,
            room: server.create_room().key(),
            server,
            world: World::default(),
            socket,
            reports: Tally::default(),
            clients: Vec::new(),
            wires: Wires::new(job.workload),
            sight: Sight::default(),
        }
    }

    fn connect(&mut self) {
        let config = ClientConfig {
            connection: connection_config(),
            jitter_buffer: JitterBufferType::Bypass,
            send_handshake_interval: Duration::from_millis(30) + self.job.workload.latency() * 4,
            ..Default::default()
        };
        let (mut client, socket) = (Client::new(config, protocol()), Socket::default());
        client.connect(Box::new(socket.clone()) as Box<dyn naia_client::transport::Socket>);
        self.socket.admissions.packets().push_back((self.clients.len(), Vec::new()));
        self.clients.push(ClientMachine { client, world: World::default(), socket, user: None });
        self.wires.add_client();
    }

    fn are_all_connected(&mut self) -> bool {
        self.clients.iter().all(|machine| {
            machine.client.connection_status().is_connected()
                && machine.user.is_some_and(|user| self.server.user_exists(&user))
        })
    }

    fn spawn(&mut self, units: &[Unit]) {
        (0..QUIET_TICKS).for_each(|_| self.rest());
        for batch in units.chunks(SPAWNS_PER_TICK) {
            for unit in batch {
                let mut entity = self.server.spawn_entity(&mut self.world);
                entity.insert_component(Body::from(unit)).enter_room(&self.room);
            }
            self.rest();
        }
        self.sight = Sight::new(&self.job, units);
    }

    fn tick(&mut self, writes: &Writes, cost: &mut Cost) {
        let (now, crossings) = (self.wires.advance(), self.sight.update(&writes.walks));
        TestClock::advance(now.as_millis() as u64 - TestClock::current_time_ms());
        for call in &writes.calls {
            let report = Report { at: call.at, number: call.number };
            let sent = self.clients[call.client].client.send_message::<ReportChannel, _>(&report);
            sent.expect("the channel has room");
        }

        for (client, way) in self.wires.to_server.iter_mut().enumerate() {
            self.socket.inbox.packets().extend(way.arrived(now).map(|packet| (client, packet)));
        }
        cost.server.add(|| self.run_server_frame(writes, crossings));
        for token in self.socket.tokens.packets().drain(..) {
            self.clients[token.0].socket.admissions.packets().push_back(token);
        }
        for (client, packet) in self.socket.outbox.packets().drain(..) {
            self.wires.bytes_to_clients += packet.len() as u64;
            self.wires.to_client[client].send(now, packet);
        }

        for (index, machine) in self.clients.iter_mut().enumerate() {
            machine.run_frame(self.wires.to_client[index].arrived(now).collect(), cost);
            for (_, packet) in machine.socket.outbox.packets().drain(..) {
                self.wires.to_server[index].send(now, packet);
            }
        }
    }

    fn count(&mut self, client: usize) -> usize {
        self.clients[client].world.bodies.iter().flatten().count()
    }

    fn view(&mut self, client: usize) -> Vec<Unit> {
        self.clients[client].world.bodies.iter().flatten().map(Unit::from).collect()
    }

    fn calls(&mut self) -> Tally {
        self.reports
    }

    fn bytes_sent(&self) -> u64 {
        self.wires.bytes_to_clients
    }
}
