//! A client's prediction of its own pawn.
//!
//! After a correction the mistaken prediction lives on as a *ghost*, which takes the same inputs.
//! The shown state glides from the ghost to the new prediction, so it keeps answering the player.

use std::time::Duration;

use netcore_runtime::wire::NetRef;
use netcore_runtime::world::World;

use super::channel::InputChannel;
use super::messages::Verdict;
use super::pedal::InputState;
use super::stepper::{Packed, Stepper, Track};
use super::unconfirmed::Unconfirmed;
use super::{Predict, Stepped};
use crate::movement::ViewTime;
use crate::movement::interpolate::blend;
use crate::movement::timeline::Teleports;

/// However many inputs wait on the server, the client keeps this share of its pace.
const SLOWEST_PACE: f64 = 0.25;

struct Ghost<S> {
    track: Track<S>,
    /// From 0 to 1.
    faded: f64,
}

pub(super) struct Owner<T: Predict> {
    track: Track<T::State>,
    ghost: Option<Ghost<T::State>>,
    pub(super) unconfirmed: Unconfirmed<T::Input>,
    teleports: Teleports,
    pace: f64,
}

impl<T: Predict> Owner<T> {
    /// Starts from the server's newest state, with the step numbered `first`. A pawn that was
    /// shown on its way there, in the past, glides on from where it was.
    pub(super) fn new(
        (world, pawn): (&mut World, NetRef<T>),
        stepper: &mut Stepper<T>,
        first: u64,
    ) -> Option<Self> {
        let mut actor = world.get_mut(pawn)?;
        let (value, stamp, local) = actor.state().parts();
        let seen = local.shown.clone().filter(|_| !local.playback.is_before_teleport(*stamp));
        let ghost =
            seen.map(|seen| Ghost { track: Track::new(stepper.pack_state(seen)), faded: 0.0 });
        let state = stepper.pack_state(value.clone());
        let unconfirmed = Unconfirmed::new(first, state.bytes.clone(), T::STEP);
        let track = Track::new(state);
        let teleports = stamp.teleports;
        Some(Self { track, ghost, unconfirmed, teleports, pace: 1.0 })
    }

    /// Takes in the server's word. True if that was a correction.
    pub(super) fn hear(
        &mut self,
        pawn: (&World, NetRef<T>),
        stepper: &mut Stepper<T>,
        verdict: Verdict,
    ) -> bool {
        let Some(is_right) = self.unconfirmed.confirm(&verdict) else { return false };
        // Each second of surplus is worked off in about a second.
        let surplus = T::STEP * verdict.surplus.saturating_sub(1).into();
        self.pace = (1.0 - surplus.as_secs_f64()).max(SLOWEST_PACE);
        let has_teleported =
            std::mem::replace(&mut self.teleports, verdict.teleports) != verdict.teleports;
        if is_right {
            return false;
        }
        let Some(value) = stepper.unpack_state(&verdict.state, &self.track.state.value) else {
            return false;
        };
        let mut track = Track::new(Packed { value, bytes: verdict.state });
        self.unconfirmed.replay(|input| {
            stepper.step(pawn, &mut track, input);
            track.state.bytes.clone()
        });

        let mistaken = std::mem::replace(&mut self.track, track);
        let seen = match self.ghost.take() {
            Some(Ghost { track, faded }) => Track {
                from: blend(&track.from, &mistaken.from, faded),
                state: stepper.pack_state(blend(&track.state.value, &mistaken.state.value, faded)),
            },
            None => mistaken,
        };
        self.ghost = (!has_teleported).then_some(Ghost { track: seen, faded: 0.0 });
        true
    }

    /// Runs a frame's steps, and sends their inputs.
    pub(super) fn drive(
        &mut self,
        (world, pawn): (&mut World, NetRef<T>),
        (stepper, pedal): (&mut Stepper<T>, &mut InputState<T>),
        dt: Duration,
    ) -> Option<Vec<Stepped<T>>> {
        let paced = if self.pace < 1.0 { dt.mul_f64(self.pace) } else { dt };
        let stride = pedal.advance(stepper, paced, ViewTime::of(world));
        let mut steps = Vec::new();
        for input in stride.inputs {
            let cut_in = |track: &Track<_>| stride.cuts_in_at.map(|progress| track.shown(progress));
            if let Some(Ghost { track, .. }) = &mut self.ghost {
                let from = cut_in(track);
                stepper.step((world, pawn), track, &input.value);
                from.into_iter().for_each(|from| track.from = from);
            }
            let from = cut_in(&self.track);
            let given = (input.value.clone(), stride.view);
            steps.push(stepper.first_step((world, pawn), &mut self.track, given));
            from.into_iter().for_each(|from| self.track.from = from);
            self.unconfirmed.push(input, stride.view, self.track.state.bytes.clone());
        }
        if let Some(channel) = InputChannel::of(world, pawn.id()).filter(|_| !steps.is_empty()) {
            world.rpc(channel).submit(pawn.id(), self.unconfirmed.batch(steps.len()));
        }

        let shown = self.fade(pedal.progress(), dt);
        let mut actor = world.get_mut(pawn)?;
        let (_, _, local) = actor.state().parts();
        local.predicted = Some(self.track.state.value.clone());
        local.shown = Some(shown);
        Some(steps)
    }

    /// Lets `dt` pass for the ghost, and returns what to show.
    fn fade(&mut self, progress: f64, dt: Duration) -> T::State {
        let shown = self.track.shown(progress);
        self.ghost.take_if(|ghost| {
            ghost.faded += dt.div_duration_f64(T::SMOOTHING);
            T::SMOOTHING.is_zero() || ghost.faded >= 1.0
        });
        match &self.ghost {
            Some(ghost) => blend(&ghost.track.shown(progress), &shown, ghost.faded),
            None => shown,
        }
    }
}
