//! Steers the runners, pushes them off course, and sees where they are drawn and come to rest.

use fastrand::Rng;
use netcore::prelude::*;

use super::Run;
use crate::breach::{Checked, uphold};
use crate::features::Feature;
use crate::game::runner::{self, Runner};
use crate::tally::Event;

impl Run {
    /// Gives each client's runners and fighters the input for a frame and flies its kites, or stops them.
    pub(crate) fn steer(&mut self, frame: Option<u32>) {
        if self.has(Feature::Rollback) {
            self.steer_fighters(frame);
        }
        if let Some(frame) = frame.filter(|_| self.has(Feature::OwnerFields)) {
            self.fly_kites(frame);
        }
        if self.has(Feature::Prediction) {
            for machine in &self.machines {
                runner::steer(self.sim.client(machine.client), frame.map_or(0, |frame| frame + 1));
            }
        }
    }

    pub(super) fn push_a_runner(&mut self, rng: &mut Rng) {
        let world = self.sim.server();
        let Some(id) = rng.choice(world.refs::<Runner>()) else { return };
        if rng.bool() {
            runner::teleport(world, id, rng.i8(..));
        } else {
            world.get_mut(id).unwrap().at.x += 1.0;
        }
        self.log(format!("{id:?} is pushed"));
    }

    /// On every machine, each runner is on the floor that it says, and is not drawn between floors.
    pub(super) fn check_runner_floors(&self) -> Checked {
        let clients = self.machines.iter().map(|machine| self.sim.client_ref(machine.client));
        for world in clients.chain([self.sim.server_ref()]) {
            let mode = world.net_mode();
            for (id, Runner { at, floor }) in world.iter::<Runner>() {
                let is_whole = (at.z - f32::from(*floor)).abs() < 0.01;
                uphold!(Atomic, is_whole, "a {mode:?} has {id:?} at {at:?}, on floor {floor}");
                let shown = at.shown();
                let is_on_a_floor = (shown.z - shown.z.round()).abs() < 0.01;
                uphold!(Drawn, is_on_a_floor, "a {mode:?} draws {id:?} at {shown}");
            }
        }
        Ok(())
    }

    /// At rest, each player predicts their runner to be where it is.
    pub(super) fn check_runners_at_rest(&mut self) -> Checked {
        let server = self.sim.server_ref();
        for machine in &self.machines {
            if self.open_connection(machine).is_none() {
                continue;
            }
            let client = machine.client;
            let world = self.sim.client_ref(machine.client);
            let runners = runner::predicted(world);
            let players = world.local_controllers();
            let is_each = runners.len() == players.len();
            uphold!(Prediction, is_each, "{client:?} predicts {runners:?} for {players:?}");
            for id in runners {
                let [predicted, real] = [world, server].map(|it| it.get(id).map(|it| *it.at));
                let is_right = predicted.zip(real).is_some_and(|(a, b)| a.abs_diff_eq(b, 0.001));
                uphold!(
                    Prediction,
                    is_right,
                    "{client:?} has {id:?} at {predicted:?}, not {real:?}"
                );
                self.tally.add(Event::Correction, world.corrections(id));
            }
        }
        Ok(())
    }
}
