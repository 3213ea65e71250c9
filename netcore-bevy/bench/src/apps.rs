//! A server and its clients, each a whole app with the plugins that the peers' apps have.

use bevy_app::{App, TaskPoolPlugin};
use bevy_diagnostic::FrameCountPlugin;
use bevy_ecs::prelude::*;
use netcore::sim::Link;
use netcore::{Game, Limits, Players};
use netcore_bevy::sim::{AppId, AppSim};
use netcore_harness::{Cost, FRAME, SEED, Workload};

pub(crate) struct Apps {
    sim: AppSim,
    workload: Workload,
    server: AppId,
    clients: Vec<AppId>,
}

/// `AppSim` adds the plugins for time, states and netcore.
fn app() -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), FrameCountPlugin));
    app
}

impl Apps {
    pub(crate) fn start(game: Game, workload: Workload) -> Self {
        // All clients join in one tick.
        let mut sim = AppSim::new(game.limits(Limits::new().joining(usize::MAX)), SEED);
        Self { server: sim.dedicated(app()), sim, workload, clients: Vec::new() }
    }

    pub(crate) fn connect(&mut self) {
        let link = self.workload.link(self.clients.len());
        let link = Link::perfect().latency(link.latency).jitter(link.jitter).loss(link.loss);
        self.clients.push(self.sim.connect(app(), link));
    }

    pub(crate) fn are_all_connected(&mut self) -> bool {
        self.clients.iter().all(|&client| self.sim.instance(client).is_connected())
    }

    /// Each client's player, on the server.
    pub(crate) fn players(&mut self) -> Vec<Entity> {
        let player = |&client| {
            let controller = self.sim.world(client).local_controller()?;
            self.sim.entity(self.server, controller)
        };
        self.clients.iter().map(player).collect::<Option<_>>().expect("all have joined")
    }

    pub(crate) fn server(&mut self) -> &mut World {
        self.sim.app(self.server).world_mut()
    }

    pub(crate) fn client(&mut self, client: usize) -> &mut World {
        self.sim.app(self.clients[client]).world_mut()
    }

    /// Runs a frame on the server, which `write` is part of, and then one on each client.
    pub(crate) fn tick(&mut self, cost: &mut Cost, write: impl FnOnce(&mut World)) {
        self.sim.instance(self.server).advance_clock(FRAME);
        let server = self.sim.app(self.server);
        cost.server.add(|| {
            write(server.world_mut());
            server.update();
        });
        for &client in &self.clients {
            self.sim.instance(client).advance_clock(FRAME);
            cost.clients.add(|| self.sim.app(client).update());
        }
    }

    pub(crate) fn bytes_sent(&self) -> u64 {
        let stats = self.sim.instance_ref(self.server).stats();
        stats.connections.iter().map(|connection| connection.bytes_sent).sum()
    }
}
