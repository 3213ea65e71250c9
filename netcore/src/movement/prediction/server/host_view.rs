//! When a listen server draws a remote player's `Predict`.
//!
//! The pawn steps only when its inputs are there, and so unevenly on a bad link. It is drawn later by as
//! much as inputs have lately been late. Times are in seconds.

use std::time::Duration;

use crate::movement::prediction::time::TickLength;

/// A difference from the wanted delay is made up in about this long.
const STEERING_TIME: f64 = 0.2;
/// The most by which that changes the speed, as a share.
const MAX_STEERING: f64 = 0.25;
/// The speed while the steps are about to run out.
const SAVING_SPEED: f64 = 0.6;
/// What is further behind the wanted delay than this is skipped.
const LONGEST_CATCH_UP: f64 = 0.25;
/// The most lateness of inputs that is allowed for.
const MAX_LATENESS: f64 = 0.2;
/// Lateness is forgotten at this share of the time that passes.
const LATENESS_DECAY: f64 = 0.002;

pub(super) struct HostView {
    tick: f64,
    /// The moment that was last drawn.
    drawn: Option<f64>,
    /// The client does not send its inputs early, so a gap between two of them holds the pawn up.
    expects_gaps: bool,
    /// The time since an input last came. `None` before the first.
    silence: Option<f64>,
    /// The most by which inputs have lately been late.
    lateness: f64,
}

impl HostView {
    /// For a new driver. It goes on from what was drawn `before`.
    pub(super) fn after(before: Option<Self>, tick: TickLength, expects_gaps: bool) -> Self {
        let drawn = before.and_then(|before| before.drawn);
        Self { tick: tick.seconds(), drawn, expects_gaps, silence: None, lateness: 0.0 }
    }

    pub(super) fn watch_arrivals(&mut self, dt: Duration, has_new_inputs: bool) {
        let dt = dt.as_secs_f64();
        self.lateness = (self.lateness - dt * LATENESS_DECAY).max(0.0);
        self.silence = self.silence.map(|silence| silence + dt);
        if has_new_inputs {
            let gap = self.silence.replace(0.0).filter(|_| self.expects_gaps).unwrap_or_default();
            self.lateness = self.lateness.max((gap - self.tick.max(dt)).min(MAX_LATENESS));
        }
    }

    /// Moves on by a frame, and returns the moment to draw. The pawn has stepped up to `newest`.
    pub(super) fn advance(&mut self, present: f64, newest: f64, dt: Duration) -> f64 {
        let dt = dt.as_secs_f64();
        let before = self.drawn.unwrap_or(present - dt);
        let wanted = present - self.lateness;
        let is_running_out = newest - before - dt < self.lateness / 2.0;
        let speed = if is_running_out && self.lateness > 0.0 {
            SAVING_SPEED
        } else {
            let error = wanted - (before + dt);
            1.0 + (error / STEERING_TIME.max(dt)).clamp(-MAX_STEERING, MAX_STEERING)
        };
        // Steering alone would never quite get there.
        let drawn = before + dt * speed;
        let drawn = if (wanted - drawn).abs() < dt / 10.0 { wanted } else { drawn };
        *self.drawn.insert(drawn.max(wanted - LONGEST_CATCH_UP).min(newest))
    }
}
