//! What a listen server draws of a remote player's pawn.
//!
//! The pawn steps only when its inputs are there, and so unevenly on a bad link. The steps are played
//! back later by as much as inputs have lately been late. Times count the steps that have run.

use std::time::Duration;

use crate::movement::Interpolate;
use crate::movement::timeline::{Sample, Teleports, Timeline};

/// A difference from the wanted delay is made up in about this many seconds.
const STEERING_TIME: f64 = 0.2;
/// The most by which that changes the speed, as a share.
const MAX_STEERING: f64 = 0.25;
/// The speed while the steps are about to run out.
const SAVING_SPEED: f64 = 0.6;
/// What is further behind the wanted delay than this many seconds is skipped.
const LONGEST_CATCH_UP: f64 = 0.25;

/// How a remote player's inputs are coming.
#[derive(Debug, Clone, Copy)]
pub(super) struct InputTiming {
    /// How far the newest step is behind the server's clock.
    pub(super) behind: Duration,
    /// The most by which inputs have lately been late.
    pub(super) lateness: Duration,
}

pub(super) struct HostView<S> {
    step: f64,
    steps: Timeline<S>,
    newest: f64,
    teleports: Teleports,
    drawn: f64,
    /// The time of the newest step that was a jump.
    jumped_at: Option<f64>,
}

impl<S: Interpolate> HostView<S> {
    pub(super) fn new(state: S, step: Duration) -> Self {
        let teleports = Teleports::default();
        let mut steps = Timeline::default();
        steps.push(Sample { time: 0.0, teleports, value: state }, 0.0);
        Self {
            step: step.as_secs_f64(),
            steps,
            newest: 0.0,
            teleports,
            drawn: 0.0,
            jumped_at: None,
        }
    }

    pub(super) fn push(&mut self, state: S, is_jump: bool) {
        self.newest += self.step;
        if is_jump {
            self.teleports = self.teleports.next();
            self.jumped_at = Some(self.newest);
        }
        let sample = Sample { time: self.newest, teleports: self.teleports, value: state };
        self.steps.push(sample, self.step);
    }

    pub(super) fn has_undrawn_jump(&self) -> bool {
        self.jumped_at.is_some_and(|time| time > self.drawn)
    }

    /// Moves on by a frame, and returns the state to draw.
    pub(super) fn advance(&mut self, dt: Duration, timing: InputTiming) -> Option<S> {
        let dt = dt.as_secs_f64();
        let lateness = timing.lateness.as_secs_f64();
        let wanted = self.newest + timing.behind.as_secs_f64() - self.step - lateness;
        let error = wanted - (self.drawn + dt);
        let is_running_out = self.newest - self.drawn - dt < lateness / 2.0;
        let speed = if is_running_out && lateness > 0.0 {
            SAVING_SPEED
        } else {
            1.0 + (error / STEERING_TIME.max(dt)).clamp(-MAX_STEERING, MAX_STEERING)
        };
        self.drawn = (self.drawn + dt * speed).max(wanted - LONGEST_CATCH_UP).min(self.newest);
        self.steps.forget_before(self.drawn);
        Some(self.steps.at(self.drawn)?.value)
    }
}
