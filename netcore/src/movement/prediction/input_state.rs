//! The input of a pawn that this machine drives, and the turning of frames into steps.
//!
//! A step runs at the start of the time that it covers, so the state is a little ahead of the frame
//! and the shown state needs no guess.

use std::time::Duration;

use netcore_runtime::wire::NetId;

use super::Predict;
use super::stepper::{Packed, Stepper};
use crate::movement::ViewTime;

/// The most time that one frame simulates. The rest of a hitch is dropped.
pub(super) const LONGEST_FRAME: Duration = Duration::from_millis(250);

/// One frame's steps.
pub(super) struct DueSteps<I> {
    pub(super) inputs: Vec<Packed<I>>,
    pub(super) view: ViewTime,
    /// If the one step comes before the last was shown to its end: how far that had got.
    pub(super) cuts_in_at: Option<f64>,
}

pub(super) struct InputState<T: Predict> {
    held: T::Input,
    /// What was given since the last step, merged.
    unused: Option<T::Input>,
    /// The pawn's owner when the input was given.
    owner: Option<NetId>,
    view: Option<ViewTime>,
    last_used: Vec<u8>,
    /// How far the state is ahead of the frame.
    pub(super) ahead: Duration,
    /// How long the shown state takes to get there.
    span: Duration,
}

impl<T: Predict> Default for InputState<T> {
    fn default() -> Self {
        Self {
            held: T::Input::default(),
            unused: None,
            owner: None,
            view: None,
            last_used: Vec::new(),
            ahead: Duration::ZERO,
            span: T::STEP,
        }
    }
}

impl<T: Predict> InputState<T> {
    /// Lets go of the input if the pawn has changed hands.
    pub(super) fn follow(&mut self, owner: Option<NetId>) {
        if std::mem::replace(&mut self.owner, owner) != owner {
            self.held = T::Input::default();
            self.unused = None;
        }
    }

    pub(super) fn set(&mut self, input: T::Input, view: ViewTime) {
        let mut merged = input.clone();
        if let Some(earlier) = &self.unused {
            T::merge(earlier, &mut merged);
        }
        self.held = input;
        self.unused = Some(merged);
        self.view = Some(view);
    }

    /// The steps that are due in a frame of `dt`. `view` serves if no input was given in this
    /// frame.
    pub(super) fn advance(
        &mut self,
        stepper: &mut Stepper<T>,
        dt: Duration,
        view: ViewTime,
    ) -> DueSteps<T::Input> {
        let dt = dt.min(LONGEST_FRAME);
        let progress = self.progress();
        let view = self.view.take().unwrap_or(view);
        let first = stepper.pack_input(self.unused.as_ref().unwrap_or(&self.held));
        let mut steps = dt.saturating_sub(self.ahead).as_nanos().div_ceil(T::STEP.as_nanos());
        // A new input does not wait for the next step to be due.
        let is_early = steps == 0
            && !dt.is_zero()
            && self.ahead - dt < T::STEP
            && first.bytes != self.last_used;
        steps += u128::from(is_early);
        self.ahead = self.ahead + T::STEP * steps as u32 - dt;

        let mut inputs = Vec::new();
        if steps > 0 {
            self.span = if is_early { self.ahead + dt } else { T::STEP };
            self.unused = None;
            inputs.push(first);
            inputs.extend((1..steps).map(|_| stepper.pack_input(&self.held)));
            self.last_used.clone_from(&inputs[inputs.len() - 1].bytes);
        }
        DueSteps { inputs, view, cuts_in_at: is_early.then_some(progress) }
    }

    /// How far the shown state is on its way to the newest.
    pub(super) fn progress(&self) -> f64 {
        1.0 - self.ahead.div_duration_f64(self.span)
    }
}
