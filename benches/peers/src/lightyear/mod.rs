//! The flat workloads on lightyear, with nothing interpolated.

mod machines;
pub mod rollback;

use bevy::prelude::*;
use lightyear::prelude::*;
use netcore_harness::{Cost, Job, Library, Tally, Unit, Writes};

pub use self::machines::Machines;
use crate::bevy_game::{self, Health, Identity, Pose, Report, Reports};
use crate::sight::{Crossing, Sight};

/// An ack covers 33 packets, and lightyear sends the rest of a larger burst again and again. So a
/// world that all see is filled in steps, and the set-up leaves no such backlog.
const SPAWNS_PER_TICK: usize = 500;

struct ReportChannel;

pub struct Lightyear {
    job: Job,
    machines: Machines,
    scene: Scene,
    sight: Sight,
}

/// The server's entities.
#[derive(Default)]
struct Scene {
    units: Vec<Entity>,
    connections: Vec<Entity>,
}

impl Scene {
    fn show(&self, world: &mut World, crossings: impl IntoIterator<Item = Crossing>) {
        for Crossing { client, unit, is_visible } in crossings {
            if is_visible {
                world.gain_visibility(self.units[unit], self.connections[client]);
            } else {
                world.lose_visibility(self.units[unit], self.connections[client]);
            }
        }
    }
}

fn protocol(app: &mut App) {
    app.component::<Pose>().replicate();
    app.component::<Health>().replicate();
    app.component::<Identity>().replicate_once();
    app.register_message::<Report>().add_direction(NetworkDirection::ClientToServer);
    let mode = ChannelMode::OrderedReliable(ReliableSettings::default());
    app.add_channel::<ReportChannel>(ChannelSettings { mode, ..default() })
        .add_direction(NetworkDirection::ClientToServer);
}

fn server_protocol(app: &mut App) {
    protocol(app);
    app.add_systems(Update, take_reports);
}

fn take_reports(receivers: Query<&mut MessageReceiver<Report>>, mut tally: ResMut<Reports>) {
    for mut receiver in receivers {
        receiver.receive().for_each(|report| tally.0.add(report.at.into(), report.number));
    }
}

impl Library for Lightyear {
    fn start(job: &Job) -> Self {
        let machines = Machines::start(job.workload, server_protocol);
        Self { job: *job, machines, scene: Scene::default(), sight: Sight::default() }
    }

    fn connect(&mut self) {
        self.scene.connections.push(self.machines.connect(protocol));
    }

    fn are_all_connected(&mut self) -> bool {
        self.machines.are_all_connected()
    }

    fn spawn(&mut self, units: &[Unit]) {
        let is_seen_by_all = !self.job.workload.has_players();
        for batch in units.chunks(SPAWNS_PER_TICK) {
            for unit in batch {
                let bundle =
                    (Replicate::to_clients(NetworkTarget::All), bevy_game::components(unit));
                self.scene.units.push(self.machines.server.world_mut().spawn(bundle).id());
            }
            if is_seen_by_all {
                self.rest();
            }
        }
        self.sight = Sight::new(&self.job, units);
        self.sight.update(&[]);
        self.scene.show(self.machines.server.world_mut(), self.sight.hidden());
    }

    fn tick(&mut self, writes: &Writes, cost: &mut Cost) {
        let crossings = self.sight.update(&writes.walks);
        for call in &writes.calls {
            let (client, uplink) = &mut self.machines.clients[call.client];
            let sender = client.world_mut().get_mut::<MessageSender<Report>>(*uplink);
            let report = Report { at: call.at.into(), number: call.number };
            sender.expect("every client has one").send::<ReportChannel>(report);
        }
        self.machines.tick(cost, |world| {
            bevy_game::write(world, &self.scene.units, writes);
            self.scene.show(world, crossings);
        });
    }

    fn count(&mut self, client: usize) -> usize {
        bevy_game::count(&mut self.machines.clients[client].0)
    }

    fn view(&mut self, client: usize) -> Vec<Unit> {
        bevy_game::view(&mut self.machines.clients[client].0)
    }

    fn calls(&mut self) -> Tally {
        self.machines.server.world().resource::<Reports>().0
    }

    fn bytes_sent(&self) -> u64 {
        self.machines.wires.bytes_to_clients
    }
}
