//! One pawn during one frame's steps.

use netcore_runtime::wire::NetRef;
use netcore_runtime::world::World;

use super::stepper::{Stepper, Track};
use super::{Predict, Stepped};
use crate::movement::ViewTime;

/// A pawn, its world, and the means to step it.
pub(super) struct PawnContext<'a, T: Predict> {
    pub(super) world: &'a mut World,
    pub(super) id: NetRef<T>,
    pub(super) stepper: &'a mut Stepper<T>,
}

impl<T: Predict> PawnContext<'_, T> {
    /// Advances `track` by one step.
    pub(super) fn step(&mut self, track: &mut Track<T::State>, input: &T::Input) {
        self.stepper.step(self.world, self.id, track, input);
    }

    /// As `step`, for the first time that an input runs on this machine. The result is for
    /// [`Predict::stepped`].
    pub(super) fn first_step(
        &mut self,
        track: &mut Track<T::State>,
        input: T::Input,
        view: ViewTime,
    ) -> Stepped<T> {
        self.step(track, &input);
        Stepped { input, before: track.from.clone(), after: track.state.value.clone(), view }
    }
}
