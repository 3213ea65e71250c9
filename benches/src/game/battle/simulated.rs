//! `battle` on the simulator, where time is measured.

use netcore::sim::{ClientId, Sim};
use netcore::{Game, Players};
use netcore_harness::battle::{Crossing, Entity, Library, Replica, Writes};
use netcore_harness::{Cost, FRAME, Job, SEED, Workload};

use super::actors::game;
use super::scene::{Scene, view};
use crate::game::simulated::link;

pub(crate) struct SimulatedBattle {
    pub(super) sim: Sim,
    pub(super) clients: Vec<ClientId>,
    scene: Scene,
}

impl SimulatedBattle {
    pub(super) fn of(game: Game) -> Self {
        Self { sim: Sim::dedicated(game, SEED), clients: Vec::new(), scene: Scene::default() }
    }
}

impl Library for SimulatedBattle {
    fn start(_: &Job) -> Self {
        Self::of(game())
    }

    fn connect(&mut self) {
        self.clients.push(self.sim.connect(link(Workload::Battle, self.clients.len())));
    }

    fn are_all_connected(&mut self) -> bool {
        self.clients.iter().all(|&client| self.sim.disconnect_reason(client).is_none())
            && self.sim.server().controllers().len() == self.clients.len()
    }

    fn spawn(&mut self, entities: &[Entity], _: &[Crossing]) {
        let controllers = self.clients.iter().map(|&client| self.sim.controller(client)).collect();
        self.scene = Scene::new(self.sim.server(), controllers, entities);
    }

    fn tick(&mut self, writes: &Writes, cost: &mut Cost) {
        cost.server.add(|| self.scene.write(self.sim.server(), writes));
        self.sim.step_observed(FRAME, |client, frame| match client {
            Some(_) => cost.clients.add(frame),
            None => cost.server.add(frame),
        });
    }

    fn view(&mut self, client: usize) -> Vec<Replica> {
        view(self.sim.client_ref(self.clients[client]))
    }

    fn bytes_sent(&self) -> u64 {
        self.clients.iter().map(|&client| self.sim.bytes_to(client)).sum()
    }
}
