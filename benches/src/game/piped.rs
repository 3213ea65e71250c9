//! The game as separate instances, joined by queues, where memory is measured: unlike the
//! simulator's, this server can be dropped on its own. It runs by the real clock.

use std::sync::Arc;

use netcore::prelude::*;
use netcore_harness::{Cost, FRAME, Job, Library, Tally, Unit, Workload, Writes};

use super::entity::Lossless;
use super::network::Network;
use super::scene::{Scene, game, view};
use crate::metronome::Metronome;

/// For the workloads without loss and without calls.
pub(crate) struct Piped {
    pub(crate) server: GameInstance,
    clients: Vec<GameInstance>,
    network: Arc<Network>,
    workload: Workload,
    scene: Scene<Lossless>,
    metronome: Metronome,
}

impl Library for Piped {
    fn start(job: &Job) -> Self {
        let network = Arc::<Network>::default();
        Self {
            server: GameInstance::dedicated_over(game::<Lossless>(), network.add_machine())
                .expect("this build can host"),
            clients: Vec::new(),
            network,
            workload: job.workload,
            scene: Scene::default(),
            metronome: Metronome::start(),
        }
    }

    fn connect(&mut self) {
        let port = self.network.add_machine();
        self.clients.push(GameInstance::connect_over(game::<Lossless>(), port));
    }

    fn are_all_connected(&mut self) -> bool {
        self.clients.iter().all(GameInstance::is_connected)
    }

    fn spawn(&mut self, units: &[Unit]) {
        let own = |client: &GameInstance| client.world_ref().local_controller();
        let controllers: Vec<_> = self.clients.iter().filter_map(own).collect();
        self.scene.spawn(self.server.world(), self.workload, units, &controllers);
    }

    fn tick(&mut self, writes: &Writes, cost: &mut Cost) {
        self.metronome.wait();
        cost.server.add(|| {
            self.scene.write(self.server.world(), writes);
            self.server.tick(FRAME);
        });
        cost.clients.add(|| {
            for client in &mut self.clients {
                client.tick(FRAME);
            }
        });
    }

    fn count(&mut self, client: usize) -> usize {
        self.clients[client].world_ref().iter::<Lossless>().count()
    }

    fn view(&mut self, client: usize) -> Vec<Unit> {
        view::<Lossless>(self.clients[client].world_ref())
    }

    fn calls(&mut self) -> Tally {
        Tally::default()
    }

    fn bytes_sent(&self) -> u64 {
        self.network.bytes_from_server()
    }
}
