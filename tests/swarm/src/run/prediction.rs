//! Steers the runners, pushes them off course, and sees where they come to rest.

use fastrand::Rng;
use netcore::prelude::*;

use super::Run;
use crate::breach::{Checked, uphold};
use crate::features::Feature;
use crate::game::runner::{self, Runner};
use crate::tally::Event;

impl Run {
    /// Gives each client's runners the input for a frame, or stops them.
    pub(crate) fn steer(&mut self, frame: Option<u32>) {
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
            world.get_mut(id).unwrap().at.teleport(Vec2::splat(rng.i8(..).into()))
        } else {
            world.get_mut(id).unwrap().at.x += 1.0
        }
        self.log(format!("{id:?} is pushed"));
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
