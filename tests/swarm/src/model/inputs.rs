//! The steps of predicted actors: those on the server must be among those of the owner, in order.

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
        self.0.entry(runner).or_default().predicted.extend((input != 0).then_some(input));
    }

    /// Checks off a step on the server.
    pub(crate) fn confirm(&mut self, runner: NetId, input: u32, now: Duration) -> Checked {
        let track = self.0.entry(runner).or_default();
        track.steps += 1;
        let simulated = Runner::STEP * track.steps;
        let passed = now - track.began + Sim::FRAME;
        let is_paid = simulated <= passed + Runner::STEP;
        uphold!(Prediction, is_paid, "{runner} has run for {simulated:?} in {passed:?}");
        let mut unconfirmed = std::iter::from_fn(|| track.predicted.pop_front());
        let is_due = input == 0 || unconfirmed.any(|predicted| predicted == input);
        uphold!(Prediction, is_due, "input {input} of {runner} ran too often, or out of order");
        Ok(())
    }
}
