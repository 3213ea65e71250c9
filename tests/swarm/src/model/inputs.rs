//! Checks the steps of predicted actors. The server may only run inputs that the owner has run, and
//! in the same order.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::Sim;

use crate::breach::{Checked, uphold};
use crate::game::runner::Runner;

#[derive(Default)]
struct Track {
    began: Duration,
    steps: u32,
    /// The inputs of the owner's steps, from the last that the server has run.
    predicted: VecDeque<u32>,
}

#[derive(Default)]
pub(crate) struct Inputs(BTreeMap<NetId, Track>);

impl Inputs {
    pub(crate) fn begin(&mut self, runner: NetId, now: Duration) {
        self.0.insert(runner, Track { began: now, ..Track::default() });
    }

    pub(crate) fn predict(&mut self, runner: NetId, input: u32) {
        let track = self.0.entry(runner).or_default();
        if input != 0 {
            track.predicted.push_back(input);
        }
    }

    /// Checks off a step on the server.
    pub(crate) fn confirm(&mut self, runner: NetId, input: u32, now: Duration) -> Checked {
        let track = self.0.entry(runner).or_default();
        track.steps += 1;
        let simulated = Runner::STEP * track.steps;
        let passed = now - track.began + Sim::FRAME;
        let is_in_time = simulated <= passed + Runner::STEP;
        uphold!(Prediction, is_in_time, "{runner} has run for {simulated:?} in {passed:?}");
        let mut unconfirmed = std::iter::from_fn(|| track.predicted.pop_front());
        let is_due = input == 0 || unconfirmed.any(|predicted| predicted == input);
        uphold!(Prediction, is_due, "input {input} of {runner} ran too often, or out of order");
        Ok(())
    }
}
